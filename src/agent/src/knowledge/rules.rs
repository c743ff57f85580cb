//! Rules: `rules/*.md`. They are enforced whatever the model concludes, and can only restrict.

use super::action::Action;
use super::document::{self, Loaded, one_or_many};
use super::likeness::Topic;
use aish_protocol::ToolCall;
use aish_store::Home;
use serde::Deserialize;
use std::path::Path;

/// A question is like an example if it has this part of the example's words.
const LIKE: f64 = 0.5;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub body: String,
    #[serde(deserialize_with = "one_or_many")]
    when_prompt: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    when_action: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    never_use: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    must_first: Vec<String>,
    must_ask: bool,
    #[serde(deserialize_with = "one_or_many")]
    answer_includes: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    answer_excludes: Vec<String>,
}

impl Rule {
    fn load(path: &Path) -> Result<Rule, String> {
        let (rule, body) = document::load(path)?;
        Ok(Rule { name: path.file_stem().unwrap_or_default().display().to_string(), body, ..rule })
    }

    /// For the model and for `:rules`.
    pub fn summary(&self) -> String {
        let clauses = [
            ("for prompts like", &self.when_prompt),
            ("on using", &self.when_action),
            ("never use", &self.never_use),
            ("first use", &self.must_first),
            ("the answer must include", &self.answer_includes),
            ("the answer must not include", &self.answer_excludes),
        ];
        let clauses = clauses.iter().filter(|(_, texts)| !texts.is_empty());
        let mut clauses: Vec<_> =
            clauses.map(|(what, texts)| format!("{what} {texts:?}")).collect();
        clauses.extend(self.must_ask.then(|| "the user is asked".into()));
        format!("{}: {}. {}", self.name, clauses.join("; "), self.body).trim_end().into()
    }
}

pub fn load_all(home: &Home) -> Loaded<Rule> {
    let paths = document::entries(&home.path("rules")).into_iter();
    let paths =
        paths.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md")));
    paths.map(|path| Rule::load(&path)).collect()
}

pub enum Verdict {
    Allow,
    Ask(String),
    /// The call may be made once something else is done.
    NotYet(String),
    Never(String),
}

/// The rules that apply to one turn, and what that turn has done.
#[derive(Default)]
pub struct Rules {
    pub rules: Vec<Rule>,
    /// Each call that ran, and whether it succeeded.
    done: Vec<(Action, bool)>,
}

impl Rules {
    pub fn for_prompt(mut rules: Vec<Rule>, prompt: &str) -> Rules {
        let (topic, lowered) = (Topic::of(prompt), prompt.to_lowercase());
        let is_like = |example: &String| {
            Topic::of(example).part_in(&topic) >= LIKE || lowered.contains(&example.to_lowercase())
        };
        rules.retain(|rule| rule.when_prompt.is_empty() || rule.when_prompt.iter().any(is_like));
        Rules { rules, done: Vec::new() }
    }

    pub fn judge(&self, call: &ToolCall) -> Verdict {
        let (action, mut verdict) = (Action::of(call), Verdict::Allow);
        for rule in &self.rules {
            let is_subject =
                rule.when_action.is_empty() || action.may_use(&rule.when_action).is_some();
            let said = |what: &str| format!("the rule {} says {what}", rule.name);
            if let Some(banned) = action.may_use(&rule.never_use)
                && (is_subject || self.is_triggered(rule))
            {
                return Verdict::Never(said(&format!("never to use {banned:?}")));
            }
            let is_preparation = rule.must_first.iter().any(|first| action.is_just(first));
            match self.undone(rule) {
                Some(first) if is_subject && !is_preparation => {
                    verdict = Verdict::NotYet(said(&format!(
                        "that {first:?} must first succeed, as a call of its own"
                    )));
                }
                _ if is_subject && rule.must_ask && matches!(verdict, Verdict::Allow) => {
                    verdict = Verdict::Ask(said("to ask"));
                }
                _ => {}
            }
        }
        verdict
    }

    pub fn record(&mut self, call: &ToolCall, succeeded: bool) {
        self.done.push((Action::of(call), succeeded));
    }

    /// Whether the model's text must be checked before it is shown.
    pub fn concern_text(&self) -> bool {
        self.rules.iter().any(|rule| {
            let must_act = rule.when_action.is_empty() && !rule.must_first.is_empty();
            must_act || !rule.answer_includes.is_empty() || !rule.answer_excludes.is_empty()
        })
    }

    /// Why a text may not be shown.
    pub fn objection(&self, text: &str, is_answer: bool) -> Option<String> {
        let text = text.to_lowercase();
        let has = |phrase: &&String| text.contains(&phrase.to_lowercase());
        self.rules.iter().filter(|rule| self.is_triggered(rule)).find_map(|rule| {
            let banned =
                rule.answer_excludes.iter().find(has).map(|_| "includes what it must not".into());
            let missing = rule.answer_includes.iter().find(|phrase| !has(phrase));
            let missing = missing.map(|phrase| format!("must include {phrase:?}"));
            let early =
                self.undone(rule).map(|first| format!("must wait until {first:?} has succeeded"));
            let fault: String = banned.or(missing.or(early).filter(|_| is_answer))?;
            Some(format!("by the rule {}, the answer {fault}", rule.name))
        })
    }

    fn is_triggered(&self, rule: &Rule) -> bool {
        rule.when_action.is_empty()
            || self.done.iter().any(|(action, _)| action.may_use(&rule.when_action).is_some())
    }

    fn undone<'a>(&self, rule: &'a Rule) -> Option<&'a String> {
        let is_done =
            |first| self.done.iter().any(|(action, succeeded)| *succeeded && action.is_just(first));
        rule.must_first.iter().find(|first| !is_done(first.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(header: &str, prompt: &str) -> Rules {
        Rules::for_prompt(vec![document::parse(&format!("---\n{header}\n---")).unwrap().0], prompt)
    }

    fn command(text: &str) -> ToolCall {
        let arguments = serde_json::json!({"command": text});
        ToolCall {
            id: "1".into(),
            name: "run_command".into(),
            arguments,
            caution: Default::default(),
        }
    }

    #[test]
    fn a_banned_command_is_found_however_it_is_dressed() {
        let rules = rules("never_use: [git push, mcp__*]", "");
        for text in
            ["git -C x push", "true&&/bin/git 'pu'sh", "sh -c \"git push\"", "echo $(g\\it push)"]
        {
            assert!(matches!(rules.judge(&command(text)), Verdict::Never(_)), "{text}");
        }
        assert!(matches!(rules.judge(&command("git status")), Verdict::Allow));
    }

    #[test]
    fn only_a_real_success_counts_as_done_first() {
        let mut rules = rules("when_action: git push\nmust_first: make test", "");
        for (text, succeeded) in
            [("echo make test", true), ("make test || true", true), ("make test", false)]
        {
            rules.record(&command(text), succeeded);
        }
        for text in ["git push", "make test; git push"] {
            assert!(matches!(rules.judge(&command(text)), Verdict::NotYet(_)));
        }
        rules.record(&command("make test 2>&1"), true);
        assert!(matches!(rules.judge(&command("git push")), Verdict::Allow));
    }

    #[test]
    fn a_rule_with_examples_applies_to_prompts_like_them() {
        let applies = |prompt| rules("when_prompt: deploy to production", prompt).rules.len() == 1;
        assert!(applies("I'm deploying the site now") && !applies("list the files"));
    }
}
