//! Every way in which a command can end other than by reaching its end.

/// An exit status, from 0 to 255.
pub type Status = i32;

pub type Flow<T> = Result<T, Unwind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// Leave this many loops.
    Break(u16),
    /// Go on with the loop this many levels out.
    Continue(u16),
    /// Leave the function or sourced file with this status.
    Return(u8),
    /// End the shell or subshell with this status.
    Exit(u8),
    /// An error that has been reported. Raised inside a builtin, it becomes the builtin's status.
    /// Anywhere else it ends the complete command that was read, and in POSIX mode a script too.
    Error(u8),
    /// Give up the command that was read at the top level. At a prompt, this is what Ctrl-C does,
    /// and any error that would end a script.
    Abandon(u8),
}

impl Unwind {
    /// The status that it leaves behind.
    pub fn status(self) -> Status {
        match self {
            Unwind::Break(_) | Unwind::Continue(_) => 0,
            Unwind::Return(status)
            | Unwind::Exit(status)
            | Unwind::Error(status)
            | Unwind::Abandon(status) => status.into(),
        }
    }
}

/// Turns a reported error into a status, and lets everything else pass.
pub fn error_to_status(result: Flow<Status>) -> Flow<Status> {
    match result {
        Err(Unwind::Error(status)) => Ok(status.into()),
        other => other,
    }
}

pub fn status_of(success: bool) -> Status {
    Status::from(!success)
}
