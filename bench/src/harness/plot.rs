//! Speed-ups as a bar chart on a logarithmic axis, worst first.

use super::Comparison;

const WIDTH: f64 = 800.0;
const LABELS: f64 = 210.0;
const AXIS: f64 = 460.0;
const TOP: usize = 50;
const ROW: usize = 18;

pub fn svg(area: &str, comparisons: &[Comparison]) -> String {
    let mut bars: Vec<&Comparison> = comparisons.iter().collect();
    bars.sort_by(|a, b| a.speedup().total_cmp(&b.speedup()));
    let lowest = bars[0].speedup().log2().floor().min(-1.0);
    let highest = bars[bars.len() - 1].speedup().log2().ceil().max(2.0);
    let x = |ratio: f64| (LABELS + (ratio.log2() - lowest) / (highest - lowest) * AXIS).round();
    let bottom = TOP + ROW * bars.len();

    let mut shapes = vec![r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned()];
    shapes.push(text(
        WIDTH / 2.0,
        18,
        "middle",
        &format!("{area}: speed relative to the fastest peer"),
    ));
    for ratio in (lowest as i32..=highest as i32).map(|power| 2f64.powi(power)) {
        let colour = if ratio == 1.0 { "#333" } else { "#ddd" };
        shapes.push(format!(r#"<path d="M{} {TOP}V{bottom}" stroke="{colour}"/>"#, x(ratio)));
        shapes.push(text(x(ratio), TOP - 6, "middle", &format!("{ratio}x")));
    }
    for (index, bar) in bars.iter().enumerate() {
        let (y, ratio) = (TOP + ROW * index + ROW / 2, bar.speedup());
        let colour = if ratio < 1.0 { "#d55e00" } else { "#0072b2" };
        shapes.push(format!(
            r#"<path d="M{} {y}H{}" stroke="{colour}" stroke-width="12"/>"#,
            x(1.0),
            x(ratio)
        ));
        shapes.push(text(LABELS - 8.0, y + 4, "end", &bar.name));
        let caption = format!("{ratio:.2}x {}", bar.fastest_peer().program);
        shapes.push(text(x(ratio.max(1.0)) + 6.0, y + 4, "start", &caption));
    }
    let size = format!(
        r#"width="{WIDTH}" height="{}" font-family="sans-serif" font-size="12""#,
        bottom + 10
    );
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size}>\n{}\n</svg>\n", shapes.join("\n"))
}

fn text(x: f64, y: usize, anchor: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{content}</text>"#)
}
