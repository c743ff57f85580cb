//! The gate through which every call of the agent's passes.

use crate::errand::{Errand, Watcher};
use crate::grants::Grant;
use crate::show::Paint;
use crate::tools::{self, Outputs};
use crate::{Redactor, shell_state};
use aish_protocol::{Caution, Outcome, ToolCall, ToolResult};
use aish_sandbox::Sandbox;
use aish_shell::Shell;
use aish_store::{Home, Mode};
use std::path::{Path, PathBuf};

const MOST_DECLINES: u32 = 3;

/// What the gate remembers from one turn to the next.
#[derive(Default)]
pub struct Gate {
    pub(crate) chat: Chat,
    pub(crate) outputs: Outputs,
}

/// What the user has allowed for as long as the chat lasts.
#[derive(Default)]
pub(crate) struct Chat {
    pub readable: Vec<PathBuf>,
    pub grants: Vec<Grant>,
    /// The roots that cannot be previewed, and in which `yolo` may write all the same.
    pub unpreviewed: Vec<PathBuf>,
    /// The words of the user's requests that may be hosts.
    pub hosts: Vec<String>,
}

pub struct Turn<'g> {
    pub(crate) gate: &'g mut Gate,
    pub(crate) mode: Mode,
    pub(crate) home: Result<Home, String>,
    pub(crate) sandbox: Sandbox,
    pub(crate) redactor: Redactor,
    /// The variables that no confined command sees.
    pub(crate) hidden: Vec<Vec<u8>>,
    pub(crate) paint: Paint,
    pub(crate) commands: Vec<String>,
    declines: u32,
}

impl Gate {
    pub fn new_chat(&mut self) {
        self.chat = Chat::default();
    }

    /// Makes the shell's directory the working root. The hosts that `request` names need no approval.
    pub fn begin_turn(&mut self, shell: &mut Shell, mode: Mode, request: &str) -> Turn<'_> {
        self.chat.hosts.extend(tools::hosts_named_in(request));
        let (home, redactor) = (shell_state::home(shell), Redactor::new(shell));
        if let Ok(home) = &home {
            // Made now, so that the sandbox hides it from the first command on.
            let _ = home.create();
            crate::recover(shell);
        }
        Turn {
            sandbox: shell_state::sandbox(shell),
            hidden: shell_state::secret_variables(shell, &redactor),
            paint: Paint::for_stderr(shell),
            commands: Vec::new(),
            declines: 0,
            gate: self,
            mode,
            home,
            redactor,
        }
    }
}

impl Turn<'_> {
    /// Decides on a call and, if the tool is the gate's own, runs it. For any other tool, success
    /// means that the agent may go ahead.
    pub fn call(
        &mut self,
        shell: &mut Shell,
        call: &ToolCall,
        watcher: &mut dyn Watcher,
    ) -> ToolResult {
        if self.is_over() {
            return ToolResult::declined("Three calls were declined, so this turn is over.");
        }
        let mut errand = Errand::new(self, shell, watcher, call);
        let result = tools::dispatch(&mut errand).unwrap_or_else(|result| result);
        errand.trace();
        self.declines += u32::from(result.outcome == Outcome::Declined);
        ToolResult {
            output: self.redactor.redact(&result.output),
            remark: self.redactor.redact(&result.remark),
            ..result
        }
    }

    /// Reads a document or an image under the rules of `read_file`.
    pub fn read_bytes(
        &mut self,
        shell: &mut Shell,
        path: impl AsRef<Path>,
    ) -> Result<Vec<u8>, ToolResult> {
        let (name, arguments) = (tools::READ_FILE.into(), serde_json::Value::Null);
        let call = ToolCall { id: String::new(), name, arguments, caution: Caution::Usual };
        let mut watcher = ();
        let mut errand = Errand::new(self, shell, &mut watcher, &call);
        let bytes = tools::read_bytes(&mut errand, &path.as_ref().to_string_lossy());
        errand.trace();
        bytes
    }

    /// Whether so many calls were declined that the turn must end.
    pub fn is_over(&self) -> bool {
        self.declines >= MOST_DECLINES
    }

    /// The commands proposed so far, whether or not they ran.
    pub fn commands(&self) -> &[String] {
        &self.commands
    }
}
