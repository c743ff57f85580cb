//! Telling the user what a command found or did. No model words it, so it claims nothing more.

use super::check::asks_for_change;
use super::turn::{Called, Finding};
use super::words::Word;
use crate::conversation::Reply;
use crate::local::session::Session;
use aish_protocol::{FromAgent, ToolResult};

const MOST_LINES: usize = 200;

pub fn said(session: &Session, text: String) -> Reply {
    session.link.text(&text);
    Reply { text, ..Reply::default() }
}

/// The shell offers `candidate` for editing, or a larger backend.
pub fn gave_up(session: &Session, text: String, candidate: Option<&str>) -> Reply {
    session.link.send(&FromAgent::Unsure(candidate.map(String::from)));
    Reply { gave_up: true, ..said(session, text) }
}

/// Reports a command that was run in earnest, or that was tried and only looked.
pub fn outcome(session: &Session, request: &[Word], run: &Called) -> Reply {
    let (command, output) = (run.command(), shown(run));
    match run.finding() {
        Finding::Declined => {
            let text = match run.result.remark.split_once(ToolResult::APPLIED_IN_PART) {
                Some((_, summary)) => {
                    format!("Done only in part: {summary} The rest needs approval.")
                }
                None => format!("I did not run `{command}`, so that is not done."),
            };
            Reply { gave_up: true, ..said(session, text) }
        }
        Finding::Failed(why) => {
            gave_up(session, format!("`{command}` failed: {why}"), Some(command))
        }
        Finding::Changed(summary) => said(
            session,
            format!("Done: {}\n{output}", summary.replace("   ", "; ")).trim_end().into(),
        ),
        _ if !output.is_empty() => said(session, output),
        // Outside the preview, there is only the exit status to go by.
        _ if run.arguments["untried"] == true => said(session, format!("`{command}` succeeded.")),
        _ if asks_for_change(request) => said(session, format!("`{command}` changed nothing.")),
        _ => said(session, format!("I found nothing: `{command}` printed no output.")),
    }
}

/// Gives up, with the best of the commands that were tried.
pub fn unsure(session: &Session, best: Option<&Called>) -> Reply {
    let Some(best) = best else {
        return gave_up(session, "I could not work out a command for that.".into(), None);
    };
    let command = best.command();
    let text = match best.finding() {
        Finding::Printed(output) if !output.trim().is_empty() => {
            format!("I am not sure. My best try, `{command}`, printed:\n{}", shown(best))
        }
        Finding::Failed(why) => format!("I could not do that. `{command}` failed: {why}"),
        _ => format!("I am not sure, so I changed nothing. My best try is `{command}`."),
    };
    gave_up(session, text, Some(command))
}

fn shown(run: &Called) -> String {
    let mut lines = run.result.output.trim_end().lines();
    let shown = Vec::from_iter(lines.by_ref().take(MOST_LINES)).join("\n");
    let more = if lines.next().is_some() || run.result.remark.contains("read_output") {
        "\nThere is more; run the command to see all of it."
    } else {
        ""
    };
    if shown.contains(['\n', '*', '`', '#']) {
        format!("```\n{shown}\n```{more}")
    } else {
        shown.trim().to_owned()
    }
}
