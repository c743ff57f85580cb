//! Runs a program to its end, away from any terminal.

use std::io::Write;
use std::process::{Command, Stdio};

#[derive(Debug)]
pub struct Ran {
    /// -1 if a signal ended it.
    pub status: i32,
    pub out: String,
    pub err: String,
    /// The output as it was written.
    pub bytes: Vec<u8>,
}

/// In a session of its own, so that no question can reach the terminal of whoever runs the tests.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    aish_sys::daemon::detach(command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let done = std::thread::scope(|scope| {
        // A program may rightly stop reading early.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let [out, err] =
        [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ran { status: done.status.code().unwrap_or(-1), out, err, bytes: done.stdout }
}

impl Ran {
    /// The output of a run that had no complaint.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!((self.status, &self.err[..]), (0, ""), "{}", self.out);
        self.out
    }

    #[track_caller]
    pub fn succeeds_with(&self, out: &str) {
        assert_eq!((self.status, &self.out[..]), (0, out), "{}", self.err);
    }

    #[track_caller]
    pub fn fails_with(&self, status: i32, message: &str) {
        assert!(self.status == status && self.err.contains(message), "{self:?}");
    }
}
