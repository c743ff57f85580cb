//! What a turn shows. The answer goes to standard output, and all else to standard error.

use super::activity::Activity;
use super::{Markdown, Paint, lines};
use crate::screen::{self, Styling};
use aish_protocol::front::Event;
use aish_protocol::{Progress, Step, escape};
use aish_sys::{Errno, fd, terminal};
use nix::sys::stat::fstat;
use std::os::fd::RawFd;
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthChar;

const STDOUT: RawFd = 1;
const STDERR: RawFd = 2;

/// How long each of the spinner's frames lasts.
const FRAME: Duration = Duration::from_millis(120);

const SPINNER: [char; 8] = ['⠋', '⠙', '⠸', '⢰', '⣠', '⣄', '⡆', '⠇'];
const BAR_WIDTH: u64 = 20;
const KEYS: &str = " · esc stops · ctrl-o shows all · ctrl-b sends it to the background";

pub struct Transcript {
    /// Present if standard output takes styles.
    markdown: Option<Markdown>,
    /// Present if the answer is captured. A step's text then waits here until it is known to be
    /// the answer, so that `x=$(aish --ask ...)` gets no remark made on the way.
    held: Option<String>,
    has_status_line: bool,
    paint: Paint,
    /// Blank space that is written only if text follows it, or `None` before a step's first text.
    blanks: Option<String>,
    mid_line: bool,
    /// The rows under the transcript that are redrawn. The cursor is on the last.
    status: Vec<String>,
    progress: Option<Progress>,
    waiting_since: Instant,
    /// A step's time and tokens, which follow its first call.
    step: Option<Step>,
    pub ends_in_a_question: bool,
    pub write_error: Option<Errno>,
}

impl Transcript {
    pub fn new(paint: Paint) -> Transcript {
        let identity = |fd| fstat(fd::borrow(fd)).ok().map(|stat| (stat.st_dev, stat.st_ino));
        let is_captured = !fd::is_terminal(STDOUT) && identity(STDOUT) != identity(STDERR);
        // In a pipeline, the terminal's line may be another program's to draw on.
        let owns_terminal = fd::is_terminal(STDERR) && fd::is_terminal(STDOUT);
        Transcript {
            markdown: (paint.styling == Styling::Colour && fd::is_terminal(STDOUT))
                .then(Markdown::default),
            held: is_captured.then(String::new),
            has_status_line: paint.styling > Styling::Dumb && owns_terminal,
            paint,
            blanks: None,
            mid_line: false,
            status: Vec::new(),
            progress: None,
            waiting_since: Instant::now(),
            step: None,
            ends_in_a_question: false,
            write_error: None,
        }
    }

    /// The next piece of the model's text.
    pub fn text(&mut self, piece: &str) {
        let piece = escape::prose(piece.replace('\r', "").as_bytes());
        let blanks = self.blanks.take();
        if blanks.is_none() && piece.trim().is_empty() {
            return;
        }
        self.show_step();
        let mut text = blanks.map_or_else(|| piece.trim_start_matches('\n').into(), |b| b + &piece);
        self.blanks = Some(text.split_off(text.trim_end().len()));
        if !text.is_empty() {
            self.ends_in_a_question = text.trim_end_matches(['*', ')']).ends_with(['?', '？', '؟']);
        }
        self.progress = None;
        match (&mut self.held, &mut self.markdown) {
            (Some(held), _) => held.push_str(&text),
            (None, Some(markdown)) => {
                let shown = markdown.push(&text);
                self.write(STDOUT, &shown);
            }
            (None, None) => self.write(STDOUT, &text),
        }
    }

    pub fn end_step(&mut self, step: Step) {
        self.end_text(step.is_answer);
        self.show_step();
        self.step = Some(step).filter(lines::has_cost);
    }

    fn end_text(&mut self, is_answer: bool) {
        let held = self.held.as_mut().map(std::mem::take).unwrap_or_default();
        let rest = held + &self.markdown.as_mut().map(Markdown::finish).unwrap_or_default();
        let fd = if is_answer || self.held.is_none() { STDOUT } else { STDERR };
        self.write(fd, &rest);
        if self.mid_line {
            self.write(fd, "\n");
        }
        (self.blanks, self.progress, self.waiting_since) = (None, None, Instant::now());
    }

    /// Leaves the cursor on an empty line, for the gate or the prompt.
    pub fn yield_line(&mut self) {
        self.end_text(false);
        self.erase_status();
    }

    /// Ends what a step has to show.
    pub fn pause(&mut self) {
        self.yield_line();
        self.show_step();
    }

    fn show_step(&mut self) {
        let Some(step) = self.step.take() else { return };
        self.write_lines(lines::of_event(&Event::Step(step), self.paint));
        self.waiting_since = Instant::now();
    }

    /// Says how a call ended. The step's time and tokens share the line.
    pub fn conclude(&mut self, tail: Vec<String>, verdict: String) {
        let cost = self.step.take().map(|step| format!(" · {}", lines::cost(&step)));
        let verdict = verdict + &cost.map(|cost| self.paint.dim(&cost)).unwrap_or_default();
        let tail = tail.iter().map(|line| self.paint.dim(&shortened(line)));
        self.say(tail.chain([verdict]).collect());
    }

    /// A `:command`'s output.
    pub fn print(&mut self, lines: &str) {
        self.write(STDOUT, &escape::text(lines.as_bytes()));
    }

    /// Writes lines that are already escaped.
    pub fn say(&mut self, lines: Vec<String>) {
        self.yield_line();
        self.write_lines(lines);
    }

    fn write_lines(&mut self, lines: Vec<String>) {
        self.write(STDERR, &String::from_iter(lines.into_iter().map(|line| line + "\n")));
    }

    pub fn progress(&mut self, progress: Progress) {
        let is_new = self.progress.as_ref().is_none_or(|old| old.label != progress.label);
        // With no line to redraw, a long wait is still announced once.
        if is_new && !self.has_status_line && progress.bytes.is_some() {
            self.say(lines::of_event(&Event::Notice(progress.label.clone()), self.paint));
        }
        self.progress = Some(progress);
    }

    /// Shows that the agent or its command is at work, and what the user is typing. `typed` is `None`
    /// if no keys are read.
    pub fn draw_status(&mut self, running: Option<&Activity>, typed: Option<&str>) {
        let waited = running.map_or(self.waiting_since, |running| running.since).elapsed();
        let mut rows = Vec::new();
        if waited >= FRAME {
            rows.extend(running.filter(|it| !it.is_followed).iter().flat_map(|it| it.tail()));
            let frame = (waited.as_millis() / FRAME.as_millis()) as usize;
            let keys = if running.is_some() && typed.is_some() { KEYS } else { "" };
            let indent = if running.is_some() { "    " } else { "  " };
            rows.push(format!(
                "{indent}{} {}{keys}",
                SPINNER[frame % SPINNER.len()],
                self.wait(waited)
            ));
        }
        let mut rows = Vec::from_iter(rows.iter().map(|row| self.paint.dim(&shortened(row))));
        if let Some(typed) = typed.filter(|typed| !typed.is_empty()) {
            let line = escape::line(format!("  › {typed}").as_bytes());
            rows.push(String::from_iter(fitting(line.chars().rev()).chars().rev()));
        }
        if self.has_status_line && !self.mid_line {
            self.draw(rows);
        }
    }

    fn wait(&self, waited: Duration) -> String {
        let text = match &self.progress {
            Some(Progress { label, bytes: Some((done, total)) }) => {
                format!("{} {label}", bar(*done, *total))
            }
            Some(Progress { label, .. }) => format!("{label}, {} s", waited.as_secs()),
            None => format!("{} s", waited.as_secs()),
        };
        escape::line(text.as_bytes())
    }

    /// Writes over the old rows, since erasing them first would flicker.
    fn draw(&mut self, mut rows: Vec<String>) {
        // The cursor cannot go back to a row that has left the screen.
        rows.drain(..rows.len().saturating_sub(screen::size().rows - 1));
        if rows != self.status {
            let up = "\x1b[A".repeat(self.status.len().saturating_sub(1));
            let text = format!("\r{up}{}\x1b[J", rows.join("\x1b[K\n"));
            let _ = fd::write_all(STDERR, text.as_bytes());
            self.status = rows;
        }
    }

    fn erase_status(&mut self) {
        if !self.status.is_empty() {
            self.draw(Vec::new());
        }
    }

    fn write(&mut self, fd: RawFd, text: &str) {
        if text.is_empty() {
            return;
        }
        self.erase_status();
        self.mid_line = !text.ends_with('\n');
        let error = fd::write_all(fd, text.as_bytes()).err().filter(|_| fd == STDOUT);
        self.write_error = self.write_error.or(error);
    }
}

fn bar(done: u64, total: u64) -> String {
    let filled = (done.saturating_mul(BAR_WIDTH) / total.max(1)).min(BAR_WIDTH);
    let (full, empty) = ("█".repeat(filled as usize), "░".repeat((BAR_WIDTH - filled) as usize));
    format!("{full}{empty} {} of {} MB", done / 1_000_000, total / 1_000_000)
}

fn shortened(line: &str) -> String {
    let mut shown = fitting(line.chars());
    if shown.len() < line.len() {
        shown.pop();
        shown.push('…');
    }
    shown
}

/// The first characters, up to the terminal's width. A line that wrapped could not be erased.
fn fitting(characters: impl Iterator<Item = char>) -> String {
    let columns = terminal::size(STDERR).map_or(0, |size| usize::from(size.ws_col));
    let mut room = if columns == 0 { 80 } else { columns };
    let fits = |character: &char| {
        room = room.saturating_sub(character.width().unwrap_or(0));
        room > 0
    };
    characters.take_while(fits).collect()
}
