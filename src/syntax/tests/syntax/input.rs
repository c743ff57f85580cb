use crate::*;
use aish_syntax::Parser;

/// Hands out one line at a time, and notes the prompts that a terminal would show.
#[derive(Default)]
struct Lines {
    left: &'static str,
    prompts: String,
    warnings: Vec<u32>,
}

impl Source for Lines {
    fn read_line(&mut self, into: &mut Vec<u8>, continuation: bool) -> bool {
        self.prompts.push(if continuation { '>' } else { '$' });
        let Some(line) = self.left.split_inclusive('\n').next() else { return false };
        into.extend_from_slice(line.as_bytes());
        self.left = &self.left[line.len()..];
        true
    }

    fn options(&self) -> Options {
        BASH
    }

    fn warn(&mut self, line: u32, _message: &str) {
        self.warnings.push(line);
    }
}

#[test]
fn no_line_past_the_command_is_read() {
    let mut lines =
        Lines { left: "a\n\nif b\nthen c <<E; fi\nd\nE\ne \\\nf\n", ..Lines::default() };
    let mut parser = Parser::new(Vec::new(), 1);
    for command in ["a\n", "\n", "if b\nthen c <<E; fi\nd\nE\n", "e \\\nf\n"] {
        parser.next_command(&mut lines).unwrap().unwrap();
        assert_eq!((text(parser.consumed()), parser.rest()), (command.into(), b"".as_slice()));
    }
    assert!(parser.next_command(&mut lines).unwrap().is_none());
    assert_eq!(lines.prompts, "$$$>>>$>$");
}

#[test]
fn the_end_is_asked_for_once_and_ends_a_here_document() {
    let mut lines = Lines { left: "a <<E\nb\n", ..Lines::default() };
    Parser::new(Vec::new(), 1).next_command(&mut lines).unwrap().unwrap();
    assert_eq!((lines.prompts.as_str(), lines.warnings), ("$>>", vec![2]));
}

#[test]
fn lines_are_counted_through_skips_and_errors() {
    let mut parser = Parser::new(b"not shell (\n!a\n) b\nc\0d\n".to_vec(), 10);
    parser.skip("not shell (\n!".len());
    assert_eq!(parser.line(), 11);
    assert_eq!(parser.next_command(&mut { BASH }).unwrap().unwrap().line, 11);
    assert_eq!(parser.next_command(&mut { BASH }).unwrap_err().line, 12);
    let last = parser.next_command(&mut { BASH }).unwrap().unwrap();
    assert_eq!((last.line, text(&print::command(&last))), (13, "cd".into()));
}

#[test]
fn a_command_of_several_lines_has_the_number_that_bash_gives_it() {
    let line = |script: &str| parse_program(script.as_bytes(), &mut { BASH }).unwrap().line;
    assert_eq!(line("a b \\\n c"), 1);
    assert_eq!(line("a '\n' '\n'"), 2);
    assert_eq!(line("a='\n' b='\n'"), 2);
    assert_eq!(line("for a in \\\n b; do c; done"), 1);
    assert_eq!(line("[[ a &&\nb ]]"), 2);
}

#[test]
fn tokens_may_straddle_the_pieces_of_a_long_line() {
    let tail = "'a b' \"$c\" ${d:-e} >> f && g";
    for padding in 4060..4100 {
        let script = format!("{} {tail}", "x".repeat(padding));
        assert_eq!(shown(&script), script);
    }
}
