//! The shell's entry point: options and wiring.

#![no_main]

mod about;
mod host;
mod options;
mod routes;
mod task;
mod tracing;

use aish_gate::session::Session;
use aish_gate::{escape, trace};
use aish_repl::Recorder;
use aish_shell::{Flow, Input, Invocation, Opt, Persona, Shell, Status, Unwind};
use aish_store::Home;
use aish_sys::fd;
use options::Options;
use std::ffi::OsString;
use std::fmt::Display;
use std::os::unix::ffi::OsStringExt;
use std::rc::Rc;
use task::Task;

const FAILURE: Status = 1;
const MISUSE: Status = 2;

aish_sys::entry!(start);

fn start(arguments: Vec<&[u8]>, mut environment: Vec<&[u8]>) -> Status {
    let (mut options, invocation) = match options::parse(&arguments) {
        Ok(parsed) => parsed,
        Err(message) => return fail(MISUSE, format_args!("{message}; see --help")),
    };
    if invocation.help {
        return print(&about::help(invocation.persona));
    }
    if invocation.version {
        return print(&about::version(&Shell::new(&invocation, &[])));
    }
    let is_aish = invocation.persona == Persona::Aish;
    if is_aish && let Err(message) = tracing::open(&options, &invocation, &mut environment) {
        return fail(MISUSE, message);
    }
    if options.wraps {
        options.profile.guarded.extend(trace::file());
    }
    // Only a shell with a prompt pays for these system calls.
    let has_prompt = invocation.input == Input::Standard
        && invocation.interactive != Some(false)
        && fd::is_terminal(0)
        && (invocation.interactive.is_some() || fd::is_terminal(2));
    let is_posix = invocation.options.contains(&(Opt::Posix, true));
    let records = has_prompt && is_aish && !is_posix && !options.wraps;
    let recorder =
        has_prompt.then(|| if records { Recorder::start() } else { Recorder::default() });
    if has_prompt {
        aish_repl::rescue_from_panics();
    }
    let temporary = match options.profile.enter() {
        Ok(temporary) => temporary,
        Err(error) => return fail(FAILURE, error),
    };
    let mut shell = Shell::new(&invocation, &environment);
    if let Some(folder) = temporary {
        let _ = shell.export_var("TMPDIR", folder.into_os_string().into_vec());
    }
    shell.host = Some(match is_aish {
        true => Rc::new(host::Additions::new(&options, &invocation.input)),
        false => Rc::new(host::EditorOnly),
    });
    let status = run(&mut shell, &invocation, &options, recorder).unwrap_or_else(Unwind::status);
    shell.exit(status)
}

/// There is a `recorder` if there is to be a prompt.
fn run(
    shell: &mut Shell,
    invocation: &Invocation,
    options: &Options,
    recorder: Option<Recorder>,
) -> Flow<Status> {
    if options.route {
        return Ok(routes::print_for_each_line(shell));
    }
    let has_additions = shell.persona == Persona::Aish && !shell.option(Opt::Posix);
    let task = match Task::of(shell, invocation, options, has_additions && !options.wraps) {
        Ok(task) => task,
        Err(message) => return Ok(fail(MISUSE, message)),
    };
    if has_additions && invocation.login {
        let _ = shell.export_var("SHELL", shell.own_path());
    }
    shell.load_startup_files(invocation)?;
    let mut session = Session::new(options.overrides.clone());
    if let Some(chat) = &options.resume {
        let status = session.resume(shell, Some(&chat[..]).filter(|chat| !chat.is_empty()));
        if status != 0 {
            return Ok(status);
        }
    }
    if let Some(task) = task {
        return Ok(task.run(shell, &mut session, options));
    }
    if let Some(recorder) = recorder {
        let session = (has_additions && !options.wraps).then_some(session);
        aish_repl::run(shell, aish_repl::Options { plain: options.plain, session, recorder });
    }
    Ok(shell.run_input(&invocation.input))
}

fn home(shell: &Shell) -> aish_store::Result<Home> {
    Home::locate(&|name| Some(OsString::from_vec(shell.var(name)?.into_owned())))
}

fn print(text: &str) -> Status {
    fd::write_all(1, text.as_bytes()).map_or_else(|errno| fail(FAILURE, errno.desc()), |()| 0)
}

fn fail(status: Status, message: impl Display) -> Status {
    let line = escape::line(message.to_string().as_bytes());
    let _ = fd::write_all(2, format!("aish: {line}\n").as_bytes());
    status
}
