//! Where an entered line goes: to a `:command`, the shell or the agent; and the questions between.

use crate::additions::Additions;
use crate::repl::{Context, Repl};
use crate::{aside, commands, prompt, screen, text};
use aish_route::{Doubt, Route};
use aish_shell::history::Expansion;
use aish_shell::{Opt, Shell};
use aish_sys::signal;
use nu_ansi_term::Style;
use std::time::Instant;

pub const INTERRUPTED: i32 = 130;
const NOT_FOUND: i32 = 127;

/// Debian's and Ubuntu's, which their bash is told of in a file that aish may not have read.
const SYSTEM_HOOK: &str = "/usr/lib/command-not-found";

enum Task {
    Shell(String),
    /// Shell that is expected to fail, after which one key asks the agent about it.
    Doomed {
        problem: String,
        missing: Option<String>,
    },
    Agent {
        request: String,
        guessed: bool,
    },
    Colon,
    /// The user chose neither; with the status to leave.
    Nothing(i32),
}

impl Repl<'_> {
    pub fn submit(&mut self, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        let Some(mut line) = self.expand_history(line) else { return };
        let task = self.decide(&mut line);
        let Context { shell, additions, .. } = &mut self.context;
        let kept = shell.remember_line(&text::encode(&line));
        if let Some(additions) = additions {
            (additions.replying, additions.warmed) = (false, false);
            if kept {
                additions.saved.begin(&line, &shell.directory);
            }
        }
        if self.marks() {
            screen::write(prompt::OUTPUT_STARTS);
        }
        self.perform(task, &line);
        let status = self.context.shell.status;
        if self.marks() {
            screen::write(prompt::output_ends(status));
        }
        let deleted = self.context.shell.history.take_deleted();
        if let Some(Additions { saved, .. }) = &mut self.context.additions {
            saved.finish(status);
            for command in deleted {
                saved.read(|database| database.forget_last_use(&text::decode(&command)));
            }
        }
    }

    /// English is left alone, whatever exclamation marks it has. `None` if there is nothing to run.
    fn expand_history(&mut self, line: &str) -> Option<String> {
        let (Context { shell, additions, .. }, bytes) = (&mut self.context, text::encode(line));
        let route = additions
            .as_ref()
            .filter(|_| line.contains(['!', '^']))
            .map(|a| a.route(shell, &bytes));
        let command = match route {
            Some(Route::Agent { .. } | Route::Ask(Doubt::Ambiguous)) => return Some(line.into()),
            Some(Route::Shell(command)) => command,
            _ => &bytes[..],
        };
        let (expanded, runs) = match shell.expand_history(command) {
            Expansion::Unchanged => return Some(line.into()),
            Expansion::Failed => return None,
            Expansion::Changed(expanded) => (expanded, true),
            Expansion::PrintOnly(expanded) => (expanded, false),
        };
        let expanded = text::decode(&[&bytes[..bytes.len() - command.len()], &expanded].concat());
        if runs && shell.option(Opt::HistVerify) {
            self.editor.prefill(&expanded);
            return None;
        }
        screen::write(aish_gate::escape::text(&text::encode(&expanded)) + "\n");
        if !runs {
            shell.remember_line(&text::encode(&expanded));
        }
        runs.then_some(expanded)
    }

    /// May mend `line`, if the user agrees that it has a typo.
    fn decide(&mut self, line: &mut String) -> Task {
        let (Context { shell, additions, .. }, bytes) = (&mut self.context, text::encode(line));
        let Some(additions) = additions else { return Task::Shell(line.clone()) };
        let follow_up = additions.follow_up.take();
        if is_colon_command(shell, line) {
            return Task::Colon;
        }
        match additions.route(shell, &bytes) {
            Route::Shell(command) => Task::Shell(text::decode(command)),
            Route::Unfinished => Task::Shell(line.clone()),
            Route::Agent { request: [], .. } => match follow_up {
                Some(request) => Task::Agent { request, guessed: false },
                None => {
                    crate::say("write a question after the ?");
                    Task::Nothing(2)
                }
            },
            Route::Agent { request, guessed } => {
                Task::Agent { request: text::decode(request), guessed }
            }
            Route::Ask(Doubt::Broken { error }) => Task::Doomed { problem: error, missing: None },
            Route::Ask(Doubt::Missing { name }) => {
                let name = text::decode(&name);
                Task::Doomed { problem: format!("{name}: command not found"), missing: Some(name) }
            }
            Route::Ask(Doubt::Typo { corrected }) => {
                self.settle_doubt(line, Some(text::decode(&corrected)))
            }
            Route::Ask(Doubt::Ambiguous) => self.settle_doubt(line, None),
        }
    }

    fn settle_doubt(&mut self, line: &mut String, corrected: Option<String>) -> Task {
        let (question, choices, keys) = match &corrected {
            Some(corrected) => {
                let shown = text::printable(&text::encode(corrected));
                (
                    format!("command not found; did you mean `{shown}`?"),
                    "[y] yes  [a] ask the agent  [n] no",
                    &b"yan!?"[..],
                )
            }
            None => (
                "is that a command, or a request?".into(),
                "[r] run it  [a] ask the agent  [n] neither",
                &b"ran!?"[..],
            ),
        };
        let looks = self.looks();
        let question =
            format!("aish: {question}  {} ", looks.paint(Style::new().dimmed(), choices));
        let to_agent = match (self.editor.ask(&mut self.context, &question, keys, looks), corrected)
        {
            (Some(b'y'), Some(corrected)) => {
                *line = corrected;
                return Task::Shell(line.clone());
            }
            (Some(b'a' | b'?'), _) => true,
            (Some(b'r' | b'!'), _) => false,
            (_, corrected) => {
                self.context.run_traps();
                return Task::Nothing(corrected.map_or(1, |_| NOT_FOUND));
            }
        };
        if let Some(additions) = &self.context.additions {
            additions.saved.read(|database| database.save_route_choice(line, to_agent));
        }
        if to_agent {
            Task::Agent { request: line.clone(), guessed: false }
        } else {
            Task::Shell(line.clone())
        }
    }

    fn perform(&mut self, task: Task, line: &str) {
        let Context { shell, additions, .. } = &mut self.context;
        match (task, additions) {
            (Task::Shell(command), _) => self.run_command(&command, line),
            (Task::Doomed { problem, missing }, _) => self.run_doomed(line, &problem, missing),
            (Task::Agent { request, guessed }, Some(additions)) => {
                shell.status = additions.ask(shell, line, &request, guessed);
            }
            (Task::Colon, Some(Additions { session, .. })) => {
                let (name, arguments) = commands::split(line).unwrap_or_default();
                shell.status =
                    commands::run(&mut commands::Context { shell, session }, name, arguments);
            }
            (Task::Nothing(status), _) => shell.status = status,
            (_, None) => {}
        }
        if let Some(additions) = &mut self.context.additions {
            self.editor.unread(&additions.session.take_typed_ahead());
        }
        // A Ctrl-C that stopped the agent must not also cancel the next line.
        signal::take(nix::libc::SIGINT);
        // The terminal's own `^C` is not output that lacks a newline.
        let mark = if self.context.shell.status == INTERRUPTED { ' ' } else { screen::UNFINISHED };
        screen::start_fresh_line(self.looks(), mark);
    }

    fn run_command(&mut self, command: &str, line: &str) {
        self.context.note_size();
        screen::write(text::encode(
            &self.context.expand_prompt("PS0").replace(['\x01', '\x02'], ""),
        ));
        let (looks, Context { shell, additions, .. }) = (self.looks(), &mut self.context);
        let lent = additions.as_mut().and_then(|additions| {
            additions.recorder.command_starts();
            lend_last_output(shell, additions, line)
        });
        let started = Instant::now();
        aside::or_exit(shell, |shell| shell.run_interactive(&text::encode(command)));
        self.took = started.elapsed();
        if lent.is_some_and(|lent| shell.var("LAST").as_deref() == Some(&lent)) {
            shell.erase_var(b"LAST");
        }
        if let Some(additions) = additions {
            additions.recorder.command_ended(line);
            additions.note_command(command, shell.status);
            let status = shell.status;
            additions.follow_up = Some(
                if status == 0 {
                    "Explain the last command's output."
                } else {
                    "Why did the last command fail?"
                }
                .into(),
            );
        }
        let stopped = [nix::libc::SIGSTOP, nix::libc::SIGTSTP].contains(&(shell.status - 128));
        if shell.status > 128 && !stopped {
            screen::recover(looks);
        }
    }

    fn run_doomed(&mut self, line: &str, problem: &str, missing: Option<String>) {
        self.run_command(line, line);
        let (looks, Context { shell, additions, .. }) = (self.looks(), &mut self.context);
        let Some(additions) = additions.as_mut().filter(|_| shell.status != 0) else { return };
        let has_hook = shell.command_kind(b"command_not_found_handle").is_some();
        if let Some(name) =
            missing.filter(|_| !has_hook && shell.command_kind(SYSTEM_HOOK.as_bytes()).is_some())
        {
            let hook = format!("{SYSTEM_HOOK} --no-failure-msg -- {} 2>&1", aside::quote(&name));
            screen::write(aside::output(shell, &hook).unwrap_or_default());
        }
        additions.follow_up =
            Some(format!("I entered `{line}` and got: {problem}. What should I do?"));
        screen::write(looks.paint(Style::new().dimmed(), "Alt-A asks the agent about it.") + "\n");
    }
}

/// A function's name may begin with a colon too.
pub fn is_colon_command(shell: &Shell, line: &str) -> bool {
    commands::split(line).is_some_and(|(name, _)| {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '-');
        is_plain && shell.command_kind(format!(":{name}").as_bytes()).is_none()
    })
}

/// Sets `LAST` for a line that uses it, unless the user has a variable of that name.
fn lend_last_output(shell: &mut Shell, additions: &Additions, line: &str) -> Option<Vec<u8>> {
    if !line.contains("LAST") || shell.var("LAST").is_some() {
        return None;
    }
    let output = additions.recorder.last_output(shell, line)?;
    shell.set_var("LAST", output.clone()).ok().map(|()| output)
}
