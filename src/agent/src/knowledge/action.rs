//! Matching a call against the patterns of a rule.

use aish_protocol::ToolCall;

/// A call as words: the tool's name, and then those of its command, path or address.
pub struct Action {
    words: Vec<String>,
    is_one_command: bool,
}

const OPERATORS: &str = ";&|()`<>\n";

impl Action {
    pub fn of(call: &ToolCall) -> Action {
        let subjects =
            ["command", "path", "url"].iter().filter_map(|name| call.arguments[name].as_str());
        let text = Vec::from_iter(subjects).join(" ").replace("\\\n", "").replace("2>&1", "");
        let is_one_command = !text.trim().contains(|c| OPERATORS.contains(c));
        let unquoted = text.replace(['\'', '"', '\\'], "");
        let words = unquoted.split(|c: char| c.is_whitespace() || OPERATORS.contains(c));
        let words = [call.name.as_str()].into_iter().chain(words).filter(|word| !word.is_empty());
        Action { words: words.map(Into::into).collect(), is_one_command }
    }

    /// The first pattern whose words all occur, in order. It errs towards matching, so that options,
    /// quotes, a full path or `sh -c` do not hide a command.
    pub fn may_use<'a>(&self, patterns: &'a [String]) -> Option<&'a String> {
        patterns.iter().find(|pattern| {
            let mut words = self.words.iter();
            pattern.split_whitespace().all(|wanted| words.any(|word| matches(wanted, word)))
        })
    }

    /// Whether the call is that pattern and nothing else. This errs the other way: neither
    /// `echo make test` nor `make test || true` shows that the tests pass.
    pub fn is_just(&self, pattern: &str) -> bool {
        let wanted: Vec<_> = pattern.split_whitespace().collect();
        let begins = |words: &[String]| {
            words.len() >= wanted.len()
                && wanted.iter().zip(words).all(|(wanted, word)| matches(wanted, word))
        };
        self.is_one_command
            && (begins(&self.words) || self.words[0] == "run_command" && begins(&self.words[1..]))
    }
}

fn matches(pattern: &str, word: &str) -> bool {
    let pattern = wildmatch::WildMatch::new(pattern);
    pattern.matches(word) || word.rsplit_once('/').is_some_and(|(_, name)| pattern.matches(name))
}
