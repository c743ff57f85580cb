//! Telling the user what a command found or did, and nothing that it did not.

use super::condense::one_line;
use super::english::Sentence;
use super::scene::Scene;
use super::session::{Request, SYSTEM, Session};
use super::turn::{Finding, Run};
use crate::Result;
use aish_protocol::ToolResult;

const EXAMPLES: &[(&str, &str, &str)] = &[
    (
        "which file is the smallest",
        "1.4K clips/tour.srt",
        "The smallest is clips/tour.srt, at 1.4K.",
    ),
    ("how many tests are in suite.js", "37", "There are 37 tests in suite.js."),
    ("who sent the most mail", "12 omar", "omar sent the most, 12."),
];
/// At least three words, since the model may otherwise reply with a command.
const GRAMMAR: &str = r"start: /[^\n ]+( [^\n ]+){2,}/";
/// Longer output is given as it is: a small model drops things when it retells them.
const LONGEST_RETOLD: usize = 60;
const MOST_LINES: usize = 200;

/// What the server should read before the first question comes.
pub fn warming_request() -> Request {
    Request { max_tokens: 0, ..request("", "") }
}

pub async fn of(session: &mut Session<'_>, run: &Run<'_>, terse: bool) -> Result<String> {
    let output = run.result.output.trim_end();
    let command = &run.command;
    Ok(match run.finding() {
        Finding::Declined => format!("I did not run `{command}`, so that is not done."),
        Finding::Error if run.result.remark.contains(ToolResult::UNALTERED) => {
            format!("I could not do that. `{command}` changed nothing.")
        }
        Finding::Error => format!("I could not do that. `{command}` failed: {}", run.complaint()),
        Finding::Nothing if command.ends_with("status --short") => {
            "Nothing has changed since the last commit: the working tree is clean.".into()
        }
        Finding::Nothing => format!("I found nothing: `{command}` printed no output."),
        Finding::Success if run.changes_things() => change(command, output),
        Finding::Success if !terse && confirms(run) => format!("Yes:\n{}", verbatim(output)),
        Finding::Success if terse || !is_retold(&run.reason, output) => verbatim(output),
        Finding::Success => {
            let sentence = session.draft(&request(&run.reason, output)).await?;
            let sentence = sentence.filter(|sentence| is_faithful(sentence, &run.reason, output));
            sentence.unwrap_or_else(|| output.trim().to_owned())
        }
    })
}

/// Whether the question was if there are any, and the output lists some.
fn confirms(run: &Run) -> bool {
    let question = Sentence::new(&run.reason);
    let lists = ["grep ", "find ", "git "].iter().any(|start| run.command.starts_with(start))
        && !question.has("count");
    lists
        && question.is_at(0, "is|are|do|does|did|has|have|was|were|any|anything")
        && question.has("exists|mention|contain")
        && !question.has("clean")
}

fn change(command: &str, output: &str) -> String {
    match output.lines().count() {
        0 if command.contains(" -print ") => {
            format!("Nothing matched `{command}`, so nothing changed.")
        }
        0 => format!("Done: `{command}` succeeded."),
        1 => format!("Done ({output})."),
        _ if command.starts_with("git ") => format!("Done:\n{}", verbatim(output)),
        count => format!("Done, {count} in all:\n{}", verbatim(output)),
    }
}

/// Whether the step only asks what the step before did, which that one's report says.
pub fn is_told_already(scene: &Scene) -> bool {
    let request = scene.sentence;
    let is_reported = scene.earlier.run.is_some_and(|run| {
        run.changes_things()
            && !run.result.output.trim().is_empty()
            && !run.command.starts_with("git ")
    });
    let has_own_subject =
        scene.mentions.iter().any(|own| request.words[own.words.start].is_literal());
    is_reported
        && request.is_at(0, "tell|show|list|let me know|count|report|question")
        && !has_own_subject
        && !request.has("contain|left|size|now|line|checksum|permission|word|contents|total")
}

/// Whether the user wants the output read for them, and not shown.
pub fn needs_reading(run: &Run) -> bool {
    let request = Sentence::new(&run.reason);
    let is_whole_file = ["cat ", "head -n 60 ", "head -n 80 ", "head -n 200 "]
        .iter()
        .any(|start| run.command.starts_with(start))
        && !run.command.contains('|');
    let asks_for_sense = request.has("explain")
        || !request.has("show|say|list") && run.result.output.lines().count() > 1;
    is_whole_file && asks_for_sense && run.finding() == Finding::Success
}

fn is_retold(question: &str, output: &str) -> bool {
    let question = Sentence::new(question);
    let is_verdict = Sentence::new(output).is_at(0, "yes|no|not");
    let wants_the_text =
        question.has("say|message|commit") || question.has("line") && !question.has("count");
    let is_short = output.len() <= LONGEST_RETOLD && !output.contains('\n');
    // `facts` cannot see a name like "." go missing.
    let is_checkable =
        !output.split_whitespace().any(|word| word.trim_matches(['.', '/']).is_empty());
    question.is_question() && is_short && is_checkable && !is_verdict && !wants_the_text
}

fn request(question: &str, output: &str) -> Request {
    let asked = |question: &str, output: &str| {
        let output: Vec<_> =
            output.split_whitespace().map(|word| word.trim_start_matches("./")).collect();
        ("user", format!("{}\nOutput: {}", one_line(question, 300), output.join(" ")))
    };
    let mut messages = vec![("system", SYSTEM.to_owned())];
    for (question, output, answer) in EXAMPLES {
        messages.extend([asked(question, output), ("assistant", (*answer).to_owned())]);
    }
    let fixed = messages.len();
    messages.push(asked(question, output));
    Request { messages, fixed, grammar: Some(GRAMMAR.into()), max_tokens: 50 }
}

/// Whether the sentence has all that the output says, and no number or name from anywhere else.
fn is_faithful(sentence: &str, question: &str, output: &str) -> bool {
    let (said, asked, seen) = (facts(sentence), facts(question), facts(output));
    let is_particular =
        |fact: &&String| fact.contains(|one: char| one.is_ascii_digit() || one == '.');
    let is_known = |fact: &String| seen.contains(fact) || asked.contains(fact);
    // To "which" and "who", a count beside the name is only the evidence.
    let is_evidence = |fact: &String| {
        seen.len() > 1
            && Sentence::new(question).is_at(0, "which|who")
            && fact.parse::<u64>().is_ok()
    };
    seen.iter().all(|fact| said.contains(fact) || is_evidence(fact))
        && said.iter().filter(is_particular).all(is_known)
}

fn facts(text: &str) -> Vec<String> {
    let pieces = text.split(|one: char| one.is_whitespace() || ",:;=\"'`()?".contains(one));
    let facts = pieces
        .map(|piece| piece.trim_start_matches("./").trim_end_matches(['.', '/']).to_lowercase());
    facts.filter(|fact| !fact.is_empty()).collect()
}

fn verbatim(output: &str) -> String {
    let mut lines = output.lines();
    let shown = lines.by_ref().take(MOST_LINES).collect::<Vec<_>>().join("\n");
    let more = match lines.count() {
        0 => String::new(),
        more => format!("\nand {more} more lines"),
    };
    if shown.contains('\n') { format!("```\n{shown}\n```{more}") } else { shown.trim().to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_may_neither_add_nor_drop_a_fact() {
        let is_faithful =
            |sentence| is_faithful(sentence, "what is biggest in a.d", "293K\t./dump.bin");
        assert!(is_faithful("In a.d it is `dump.bin`, at 293K."));
        assert!(!is_faithful("dump.bin, at 293 MB."));
        assert!(!is_faithful("dump.bin, at 293K, ahead of core.1"));
        assert!(!is_faithful("It takes 293K."));
    }
}
