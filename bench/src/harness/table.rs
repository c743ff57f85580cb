//! Comparisons as a Markdown table.

use std::time::Duration;

use super::{Comparison, Options};

pub fn markdown(comparisons: &[Comparison], options: &Options) -> String {
    let mut peers: Vec<&str> = Vec::new();
    for peer in comparisons.iter().flat_map(|comparison| &comparison.peers) {
        if !peers.contains(&peer.program.as_str()) {
            peers.push(&peer.program);
        }
    }
    let (clock, other_clock) =
        if options.cpu { ("processor", "elapsed") } else { ("elapsed", "processor") };
    let ours = comparisons[0].ours.program.as_str();
    let header =
        [&["case", "speed-up", ours], &peers[..], &[other_clock, "MiB", "reference MiB"]].concat();

    let mut rows = vec![header.into_iter().map(str::to_owned).collect::<Vec<_>>()];
    rows.extend(comparisons.iter().map(|comparison| row(comparison, &peers, options)));
    format!("Median {clock} milliseconds; the fastest peer is in bold.\n\n{}", align(rows))
}

fn row(comparison: &Comparison, peers: &[&str], options: &Options) -> Vec<String> {
    let ours = &comparison.ours;
    let mut cells = vec![
        comparison.name.clone(),
        format!("{:.2}x", comparison.speedup()),
        milliseconds(ours.time),
    ];
    cells.extend(peers.iter().map(|&name| {
        match comparison.peers.iter().find(|peer| peer.program == name) {
            Some(peer) if name == comparison.fastest_peer().program => {
                format!("**{}**", milliseconds(peer.time))
            }
            Some(peer) => milliseconds(peer.time),
            None => "-".to_owned(),
        }
    }));
    cells.push(milliseconds(if options.cpu { ours.wall } else { ours.cpu }));
    cells.extend(
        [ours, comparison.reference()]
            .map(|timing| format!("{:.1}", timing.peak_kib as f64 / 1024.0)),
    );
    cells
}

fn milliseconds(time: Duration) -> String {
    let value = time.as_secs_f64() * 1000.0;
    format!("{value:.*}", if value < 10.0 { 2 } else { 0 })
}

/// Pads the cells, so that the table also reads well in a terminal.
fn align(rows: Vec<Vec<String>>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let mut text = String::new();
    for (number, row) in rows.iter().enumerate() {
        text += &format!("| {:<1$} |", row[0], widths[0]);
        text.extend(
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |")),
        );
        if number == 0 {
            text += &format!("\n|{}|", "-".repeat(widths[0] + 2));
            text.extend(widths[1..].iter().map(|width| format!("{}:|", "-".repeat(width + 1))));
        }
        text.push('\n');
    }
    text
}
