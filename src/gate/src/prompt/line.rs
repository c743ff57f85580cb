//! Editing one line: an answer, or a command that the user wants to change.

use super::Terminal;
use crate::escape;
use std::os::fd::AsRawFd;
use std::time::Duration;
use unicode_width::UnicodeWidthStr;

pub const INTERRUPT: u8 = 3;
const ESCAPE: u8 = 0x1b;

/// The rest of a key's sequence follows its Esc sooner than this.
const SEQUENCE: Duration = Duration::from_millis(50);

const fn control(letter: u8) -> u8 {
    letter & 0x1f
}

struct Line {
    before: String,
    after: String,
    /// The cursor's row, counted from the label's.
    row: usize,
}

/// `None` for Ctrl-C, Esc, or a terminal that has gone.
pub fn edit(terminal: &mut Terminal, label: &str, text: &str) -> Option<String> {
    let mut line = Line { before: text.into(), after: String::new(), row: 0 };
    let mut unfinished = Vec::new();
    terminal.write(&format!("{label}{}", escape::line(text.as_bytes())));
    loop {
        match read_key(terminal)? {
            INTERRUPT => return None,
            key if matches!(key, b'\r' | b'\n')
                || key == control(b'D') && line.before.is_empty() && line.after.is_empty() =>
            {
                terminal.write(&escape::line(line.after.as_bytes()));
                return Some(line.before + &line.after);
            }
            key if key.is_ascii_control() => {
                line.row = line.cursor_row(terminal, label);
                line.apply(key);
                line.redraw(terminal, label);
            }
            byte => {
                unfinished.push(byte);
                if str::from_utf8(&unfinished).is_err_and(|error| error.error_len().is_none()) {
                    continue;
                }
                line.insert(
                    terminal,
                    label,
                    &String::from_utf8_lossy(&std::mem::take(&mut unfinished)),
                );
            }
        }
    }
}

/// Gives the arrows and their like as the control keys that do the same.
fn read_key(terminal: &mut Terminal) -> Option<u8> {
    let first = terminal.read_byte(None).ok()??;
    if first != ESCAPE {
        return Some(first);
    }
    let mut sequence = vec![terminal.read_byte(Some(SEQUENCE)).ok()??];
    while matches!(sequence[..], [b'[' | b'O'] | [b'[', .., 0x20..0x40]) {
        sequence.push(terminal.read_byte(Some(SEQUENCE)).ok()?.unwrap_or_default());
    }
    Some(control(match &sequence[1..] {
        b"D" => b'B',
        b"C" => b'F',
        b"H" | b"1~" => b'A',
        b"F" | b"4~" => b'E',
        b"3~" => b'D',
        _ => b'@',
    }))
}

impl Line {
    fn insert(&mut self, terminal: &Terminal, label: &str, text: &str) {
        self.row = self.cursor_row(terminal, label);
        self.before.push_str(text);
        // Plain appending needs no escape sequence, so an answer works on any terminal.
        if self.after.is_empty() {
            terminal.write(&escape::line(text.as_bytes()))
        } else {
            self.redraw(terminal, label)
        }
    }

    fn apply(&mut self, key: u8) {
        let Line { before, after, .. } = self;
        let first = |text: &mut String| (!text.is_empty()).then(|| text.remove(0));
        match key ^ 0x40 {
            b'?' | b'H' => drop(before.pop()),
            b'D' => drop(first(after)),
            b'B' => after.insert_str(0, &String::from_iter(before.pop())),
            b'F' => before.extend(first(after)),
            b'A' => after.insert_str(0, &std::mem::take(before)),
            b'E' => before.push_str(&std::mem::take(after)),
            b'U' => before.clear(),
            b'K' => after.clear(),
            b'W' => before
                .truncate(before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len()),
            _ => {}
        }
    }

    /// Draws the whole line, and then the part before the cursor again, which leaves the cursor there.
    fn redraw(&self, terminal: &Terminal, label: &str) {
        let [before, after] = [&self.before, &self.after].map(|text| escape::line(text.as_bytes()));
        let up = |rows: usize| if rows > 0 { format!("\r\x1b[{rows}A") } else { "\r".into() };
        let last_row = row_after(terminal, &format!("{label}{before}{after}"));
        terminal.write(&format!(
            "{}\x1b[J{label}{before}{after}{}{label}{before}",
            up(self.row),
            up(last_row)
        ));
    }

    fn cursor_row(&self, terminal: &Terminal, label: &str) -> usize {
        row_after(terminal, &format!("{label}{}", escape::line(self.before.as_bytes())))
    }
}

/// The row on which the cursor stands once `text` is written. It stays on a row that is just full.
fn row_after(terminal: &Terminal, text: &str) -> usize {
    let columns = aish_sys::terminal::size(terminal.file.as_raw_fd()).map_or(0, |size| size.ws_col);
    text.width().saturating_sub(1) / if columns == 0 { 80 } else { usize::from(columns) }
}
