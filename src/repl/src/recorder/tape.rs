//! A bounded record of what was written to the terminal.

use memchr::memmem;

/// The last this many bytes are kept.
const CAPACITY: usize = 256 * 1024;

const PRIVATE_MODE: &[u8] = b"\x1b[?";
const ALTERNATE_SCREENS: [&[u8]; 3] = [b"1049", b"1047", b"47"];
const LONGEST_SWITCH: usize = b"\x1b[?1049h".len();

#[derive(Default)]
pub struct Tape {
    bytes: Vec<u8>,
    /// Where a full-screen program began, whose output is not kept.
    full_screen: Option<usize>,
}

impl Tape {
    pub fn record(&mut self, chunk: &[u8]) {
        // A switch may have been split between two chunks.
        let mut at = self.bytes.len().saturating_sub(LONGEST_SWITCH - 1);
        self.bytes.extend_from_slice(chunk);
        while let Some(found) = memmem::find(&self.bytes[at..], PRIVATE_MODE) {
            let start = at + found;
            at = start + PRIVATE_MODE.len();
            let Some((length, enters)) = screen_switch(&self.bytes[at..]) else { continue };
            let from = self.full_screen.unwrap_or(start).min(start);
            self.bytes.drain(from..at + length);
            (at, self.full_screen) = (from, enters.then_some(from));
        }
        if let Some(from) = self.full_screen {
            self.bytes.drain(from..self.bytes.len().saturating_sub(LONGEST_SWITCH).max(from));
        } else if self.bytes.len() > 2 * CAPACITY {
            self.bytes.drain(..self.bytes.len() - CAPACITY);
        }
    }

    pub fn take(&mut self) -> Vec<u8> {
        let Tape { mut bytes, full_screen } = std::mem::take(self);
        bytes.truncate(full_screen.unwrap_or(usize::MAX));
        bytes.split_off(bytes.len().saturating_sub(CAPACITY))
    }
}

/// The length of a mode's number and letter, and whether they enter the alternate screen.
fn screen_switch(text: &[u8]) -> Option<(usize, bool)> {
    let number = ALTERNATE_SCREENS.iter().find(|number| text.starts_with(number))?;
    let letter = text.get(number.len()).filter(|letter| b"hl".contains(letter))?;
    Some((number.len() + 1, *letter == b'h'))
}

/// What a reader would have seen, without final newlines. Of a line that was rewritten, as a
/// progress bar's is, only the last form stays.
pub fn plain_text(recorded: &[u8]) -> Vec<u8> {
    let mut reader = Reader::default();
    vte::Parser::new().advance(&mut reader, crate::text::decode(recorded).as_bytes());
    crate::text::encode(reader.text.trim_end_matches('\n'))
}

#[derive(Default)]
struct Reader {
    text: String,
    line_start: usize,
    returned: bool,
}

impl vte::Perform for Reader {
    fn print(&mut self, character: char) {
        if std::mem::take(&mut self.returned) {
            self.text.truncate(self.line_start);
        }
        self.text.push(character);
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\r' => self.returned = true,
            b'\t' => self.print('\t'),
            b'\x08' if self.text.len() > self.line_start => drop(self.text.pop()),
            b'\n' => {
                self.text.push('\n');
                (self.line_start, self.returned) = (self.text.len(), false);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_screen_program_is_left_out_wherever_the_chunks_fall() {
        let output =
            b"before\r\n\x1b[?1049h\x1b[?25lthe editor's screen\x1b[?1049lafter\r\n\x1b[?47hmore";
        for size in 1..output.len() {
            let mut tape = Tape::default();
            output.chunks(size).for_each(|chunk| tape.record(chunk));
            assert_eq!(tape.take(), b"before\r\nafter\r\n", "chunks of {size}");
        }
    }

    #[test]
    fn only_the_end_of_a_long_output_is_kept() {
        let mut tape = Tape::default();
        (0..1000).for_each(|_| tape.record(&[b'x'; 4096]));
        tape.record(b"end");
        assert!(tape.bytes.len() <= 2 * CAPACITY);
        let kept = tape.take();
        assert!(kept.len() == CAPACITY && kept.ends_with(b"xend"));
    }

    #[test]
    fn colours_and_progress_are_removed_and_other_bytes_stay() {
        let recorded = b"\x1b[1;31mred\x1b[m\tcaf\xe9\r\n10%\r100%\r\n_\x08a\r\n";
        assert_eq!(plain_text(recorded), b"red\tcaf\xe9\n100%\na");
    }
}
