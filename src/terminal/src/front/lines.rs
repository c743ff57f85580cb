//! Events and questions as lines for standard error, with all that is untrusted escaped.

use super::Paint;
use aish_protocol::front::{Call, Containment, Event, Question, RunRequest, Subject};
use aish_protocol::{Step, escape};
use nu_ansi_term::{Color, Style};

/// Nothing for the events that belong to the answer or to the status line.
pub fn of_event(event: &Event, paint: Paint) -> Vec<String> {
    vec![match event {
        Event::CallBegan(call) if call.tool == "review" => {
            return vec![String::new(), paint.with(Style::new().bold(), &heading(call, paint))];
        }
        Event::CallBegan(call) => heading(call, paint),
        Event::Note(text) => note(text),
        Event::Applying(changes) => note(&changes.summary),
        Event::Step(step) => paint.dim(&format!("    {}", cost(step))),
        Event::Steered(line) => paint.dim(&note(&format!("› {line}"))),
        Event::Notice(line) => paint.dim(&format!("aish: {}", escape::line(line.as_bytes()))),
        Event::Error(line) => format!("aish: {}", escape::line(line.as_bytes())),
        Event::Diff(diff) => {
            let diff = escape::text(diff.as_bytes());
            return diff.lines().map(|line| format!("  {}", of_diff(line, paint))).collect();
        }
        _ => return Vec::new(),
    }]
}

/// One indented line of any text.
pub(super) fn note(text: &str) -> String {
    format!("  {}", escape::line(text.as_bytes()))
}

/// Colours a line, already escaped, that begins as a unified diff's do.
pub(super) fn of_diff(line: &str, paint: Paint) -> String {
    match line.as_bytes() {
        [b'+', ..] => paint.with(Color::Green, line),
        [b'-', ..] => paint.with(Color::Red, line),
        [b'@', ..] => paint.with(Color::Cyan, line),
        _ => line.into(),
    }
}

/// False for a step of the local backend that needed no model. A server may report no tokens.
pub(super) fn has_cost(Step { milliseconds, usage, .. }: &Step) -> bool {
    usage.input > 0 || usage.output > 0 || *milliseconds >= 1000
}

pub(super) fn cost(Step { milliseconds, usage, .. }: &Step) -> String {
    let mut line = format!("model {:.1} s", *milliseconds as f64 / 1000.0);
    if usage.input > 0 || usage.output > 0 {
        line += &format!(" · {} tokens in, {} out", usage.input, usage.output);
    }
    if usage.cached > 0 {
        line += &format!(", {} cached", usage.cached);
    }
    line
}

/// Such as `⚙ ls      (look)`.
fn heading(call: &Call, paint: Paint) -> String {
    let label = match call.containment {
        Containment::None => return format!("  ⚙ {}", block(&call.title)),
        Containment::Granted => {
            let names = Vec::from_iter(call.needs.iter().map(|need| &need.name[..]));
            escape::line(names.join(", ").as_bytes())
        }
        other => other.name().into(),
    };
    format!("  ⚙ {}      {}", block(&call.title), paint.dim(&format!("({label})")))
}

/// The heading of the call that a question is about, if it is about one.
pub(super) fn call_heading(question: &Question, paint: Paint) -> Option<String> {
    match &question.subject {
        Subject::Run(request) => Some(heading(&request.call, paint)),
        Subject::Apply(request) => Some(heading(&request.call, paint)),
        _ => None,
    }
}

/// What stands between a call's heading and "run it?".
pub(super) fn explanation(request: &RunRequest, paint: Paint) -> Vec<String> {
    let field = |name: &str, text: &String| {
        format!("    {} {}", paint.dim(&format!("{name}:")), escape::line(text.as_bytes()))
    };
    let needs = request.call.needs.iter().map(|need| format!("{} ({})", need.name, need.meaning));
    let mut lines =
        Vec::from_iter(request.detail.iter().map(|detail| format!("  │ {}", block(detail))));
    lines.extend(needs.map(|need| field("needs", &need)));
    lines.extend(request.reason.iter().map(|reason| field("reason", reason)));
    lines.extend(request.asking_because.iter().map(|why| field("asking because", why)));
    lines.extend(risks(&request.risks, paint));
    lines.extend(request.lasting_grant.iter().map(|grant| field("chat or always allows", grant)));
    lines
}

pub(super) fn risks(risks: &[String], paint: Paint) -> Option<String> {
    let line = note(&format!("  risk: {}", risks.join(", ")));
    (!risks.is_empty()).then(|| paint.with(Color::Red, &line))
}

/// Text of several lines, with a bar before each but the first, so that none can pass for aish's.
fn block(text: &str) -> String {
    escape::text(text.trim_end_matches('\n').as_bytes()).replace('\n', "\n  │ ")
}
