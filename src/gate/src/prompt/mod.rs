//! Questions to the user. An answer is a line typed after the question appeared; anything that is
//! not one of the choices means no, and so does having no terminal.

mod line;

use aish_sys::signal::Signals;
use aish_sys::{fd, terminal};
use nix::poll::{PollFd, PollFlags};
use nix::sys::termios::{
    self, FlushArg, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices, Termios,
};
use nix::unistd::{getpgrp, tcgetpgrp};
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, AsRawFd};
use std::time::Duration;

/// How long the keyboard must be still before a question appears: at first, and after a key.
const STILL: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(500)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Diff,
    Edit,
    Chat,
    Always,
    /// Ctrl-C or Esc.
    Stop,
}

impl Answer {
    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Answer::Yes => ("yes", "y"),
            Answer::No | Answer::Stop => ("no", "N"),
            Answer::Diff => ("diff", "d(iff)"),
            Answer::Edit => ("edit", "e(dit)"),
            Answer::Chat => ("chat", "c(hat)"),
            Answer::Always => ("always", "a(lways)"),
        }
    }
}

/// The user's terminal. Its modes are put back when this is dropped.
pub struct Terminal {
    file: File,
    modes: Termios,
}

impl Terminal {
    /// `None` if nobody is there to answer.
    pub fn open() -> Option<Terminal> {
        let file = find()?;
        Some(Terminal { modes: termios::tcgetattr(&file).ok()?, file })
    }

    pub fn is_there() -> bool {
        find().is_some()
    }

    /// Repeats here what was said on stderr, if that went elsewhere.
    pub fn remind(&self, lines: &str) {
        if !fd::is_terminal(2) {
            self.show(lines);
        }
    }

    pub fn show(&self, lines: &str) {
        self.write(&format!("{lines}\n"));
    }

    /// Offers yes, no, and the `extra` answers.
    pub fn ask(&mut self, question: &str, extra: &[Answer]) -> Answer {
        let choices: Vec<_> = [Answer::Yes, Answer::No].iter().chain(extra).copied().collect();
        let hints: Vec<_> = choices.iter().map(|choice| choice.spelling().1).collect();
        let Some(typed) = self.read_line(&format!("  {question} [{}] ", hints.join("/")), "")
        else {
            return Answer::Stop;
        };
        let typed = typed.trim().to_lowercase();
        let is_meant =
            |choice: &Answer| typed == choice.spelling().0 || typed == choice.spelling().0[..1];
        choices.into_iter().find(is_meant).unwrap_or(Answer::No)
    }

    /// `None` if the user gives up.
    pub fn edit(&mut self, command: &str) -> Option<String> {
        self.read_line("  edit: ", command).filter(|text| !text.trim().is_empty())
    }

    fn read_line(&mut self, label: &str, text: &str) -> Option<String> {
        let mut raw = self.modes.clone();
        raw.local_flags -=
            LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG | LocalFlags::IEXTEN;
        raw.input_flags -= InputFlags::IGNCR;
        raw.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
        raw.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        termios::tcsetattr(&self.file, SetArg::TCSANOW, &raw).ok()?;
        let line = self.discard_type_ahead().and_then(|()| line::edit(self, label, text));
        let _ = termios::tcflush(&self.file, FlushArg::TCIFLUSH);
        self.restore();
        self.write("\n");
        line
    }

    /// Waits out whatever is being typed, since the end of a sentence might be `y` and Enter.
    fn discard_type_ahead(&mut self) -> Option<()> {
        let mut patience = STILL[0];
        while let Some(byte) = self.read_byte(Some(patience)).ok()? {
            (byte != line::INTERRUPT).then_some(())?;
            patience = STILL[1];
        }
        Some(())
    }

    /// `None` when the time is up. A hang-up or a signal to stop is an error.
    fn read_byte(&mut self, limit: Option<Duration>) -> Result<Option<u8>, ()> {
        let stopping = Signals::of(&[libc::SIGINT, libc::SIGHUP]);
        loop {
            match terminal::poll(
                &mut [PollFd::new(self.file.as_fd(), PollFlags::POLLIN)],
                limit,
                stopping,
            ) {
                Ok(0) => return Ok(None),
                Ok(_) => {
                    let mut byte = [0];
                    return self.file.read_exact(&mut byte).map(|()| Some(byte[0])).map_err(drop);
                }
                Err(nix::Error::EINTR)
                    if !aish_sys::signal::pending().any(|signal| stopping.contains(signal)) => {}
                Err(_) => return Err(()),
            }
        }
    }

    fn write(&self, text: &str) {
        let _ = fd::write_all(self.file.as_raw_fd(), text.as_bytes());
    }

    fn restore(&self) {
        let _ = termios::tcsetattr(&self.file, SetArg::TCSADRAIN, &self.modes);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.restore();
    }
}

fn find() -> Option<File> {
    let stream = (0..3).find(|&stream| fd::is_terminal(stream))?;
    let own = File::options().read(true).write(true).open("/dev/tty");
    let file = own.or_else(|_| fd::borrow(stream).try_clone_to_owned().map(File::from)).ok()?;
    let is_in_background = tcgetpgrp(&file).is_ok_and(|foreground| foreground != getpgrp());
    (!is_in_background).then_some(file)
}

/// Asks a question whose answer is no unless the user says yes.
pub fn confirm(question: &str) -> bool {
    let question = crate::escape::line(question.as_bytes());
    Terminal::open().is_some_and(|mut terminal| terminal.ask(&question, &[]) == Answer::Yes)
}
