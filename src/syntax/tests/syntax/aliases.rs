use crate::*;
use std::rc::Rc;

struct Aliases<'a>(&'a [(&'a str, &'a str)], Options);

impl Source for Aliases<'_> {
    fn alias(&self, name: &[u8]) -> Option<Rc<[u8]>> {
        self.0
            .iter()
            .find(|alias| alias.0.as_bytes() == name)
            .map(|alias| alias.1.as_bytes().into())
    }

    fn options(&self) -> Options {
        self.1
    }
}

fn with(aliases: &[(&str, &str)], script: &str) -> String {
    shown_with(script, &mut Aliases(aliases, POSIX))
}

#[test]
fn only_an_unquoted_command_name_is_replaced() {
    assert_eq!(with(&[("a", "b")], r"a a; \a; x=1 >y a | a"), r"b a; \a; x=1 b > y | b");
}

#[test]
fn an_alias_is_not_used_inside_itself() {
    assert_eq!(with(&[("a", "b 1"), ("b", "a 2; a 3")], "a; a"), "a 2; a 3 1; a 2; a 3 1");
    assert_eq!(with(&[("a", "x $(a) `a`")], "a"), "x $(a) `a`");
    assert_eq!(with(&[("a", "a -l")], "$(($(a)) )"), "$( ( $(a -l) ))");
}

#[test]
fn a_final_blank_exposes_the_next_word() {
    let aliases = [("run", "env "), ("b", "c"), ("c", "d"), ("to", "x > ")];
    assert_eq!(with(&aliases, "run run b b"), "env env d b");
    assert_eq!(with(&aliases, "to b"), "x > d");
}

#[test]
fn a_value_may_hold_any_tokens() {
    let aliases = [("loop", "for i "), ("over", "in 1\n"), ("end", "done"), ("none", "")];
    assert_eq!(with(&aliases, "loop over do a | none\nb; end"), "for i in 1; do a | b; done");
    assert_eq!(with(&[("doc", "cat <<E\nx\nE")], "doc\na"), "cat <<E x E a");
    assert_eq!(with(&[("two", "echo 2")], "two>x"), "echo 2 > x");
}

#[test]
fn reserved_words_are_aliases_only_for_bash() {
    let aliases = [("done", "echo")];
    assert_eq!(with(&aliases, "while a; do b; done"), "while a; do b; done");
    assert_eq!(
        with(&[("loop", "for a; "), ("if", "do")], "loop if b; done"),
        with(&[], "for a do b; done")
    );
    assert_eq!(shown_with("done", &mut Aliases(&aliases, BASH)), "echo");
}
