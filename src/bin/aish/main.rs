//! The shell's entry point: options and wiring.

#![no_main]

mod about;
mod host;
mod options;
mod routes;

use aish_gate::{escape, trace};
use aish_shell::{Flow, Input, Invocation, Opt, Persona, Shell, Status, Unwind};
use aish_store::Home;
use aish_sys::fd;
use options::Options;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::rc::Rc;

const FAILURE: Status = 1;
const MISUSE: Status = 2;

aish_sys::entry!(start);

fn start(arguments: Vec<&[u8]>, environment: Vec<&[u8]>) -> Status {
    let (options, mut invocation) = match options::parse(&arguments) {
        Ok(parsed) => parsed,
        Err(message) => return fail(MISUSE, format_args!("{message}; see --help")),
    };
    if invocation.help {
        return print(&about::help(invocation.persona));
    }
    if invocation.version || options.route || options.ask.is_some() {
        invocation.interactive = Some(false);
    }
    let temporary = match options.profile.enter() {
        Ok(temporary) => temporary,
        Err(error) => return fail(FAILURE, error),
    };
    let mut shell = Shell::new(&invocation, &environment);
    if let Some(folder) = temporary {
        let _ = shell.export_var("TMPDIR", folder.into_os_string().into_vec());
    }
    if invocation.version {
        return print(&about::version(&shell));
    }
    let status = run(&mut shell, &invocation, &options).unwrap_or_else(Unwind::status);
    shell.exit(status)
}

fn run(shell: &mut Shell, invocation: &Invocation, options: &Options) -> Flow<Status> {
    let misuse = |message| Unwind::Exit(fail(MISUSE, message) as u8);
    let has_additions = shell.persona == Persona::Aish && !shell.option(Opt::Posix);
    if shell.persona == Persona::Aish {
        open_trace(shell, invocation, options, false).map_err(misuse)?;
        shell.host = Some(Rc::new(host::Additions::new(options, &invocation.input)));
    }
    if options.route {
        return Ok(routes::print_for_each_line(shell));
    }
    if has_additions && invocation.login {
        let _ = shell.export_var("SHELL", shell.own_path());
    }
    shell.load_startup_files(invocation)?;
    Ok(shell.run_input(&invocation.input))
}

fn open_trace(
    shell: &mut Shell,
    invocation: &Invocation,
    options: &Options,
    is_task: bool,
) -> Result<(), String> {
    const VARIABLE: &str = "AISH_TRACE_FD";
    let explicit = options.trace_fd.clone().or_else(|| Some(shell.var(VARIABLE)?.into_owned()));
    if explicit.is_some() {
        shell.erase_var(VARIABLE.as_bytes());
    }
    let may_take = explicit.is_none()
        && !invocation.login
        && !shell.option(Opt::Posix)
        && trace::is_candidate();
    // Commands that cannot be read beforehand might use descriptor 3 themselves.
    let text = match &invocation.input {
        _ if !may_take => None,
        _ if is_task => Some(Vec::new()),
        Input::Text(text) => Some(text.clone()),
        Input::Script(path) => regular_file(OsStr::from_bytes(path)),
        Input::Standard if shell.interactive => Some(Vec::new()),
        Input::Standard => regular_file("/proc/self/fd/0".as_ref()),
    };
    trace::open(trace::Request {
        explicit: explicit.as_deref(),
        implicit: text.is_some(),
        pipe_allowed: is_task || matches!(invocation.input, Input::Text(_)),
        text: text.as_deref().unwrap_or_default(),
    })
}

fn regular_file(path: &OsStr) -> Option<Vec<u8>> {
    std::fs::metadata(path).ok()?.is_file().then(|| std::fs::read(path).ok())?
}

fn home(shell: &Shell) -> aish_store::Result<Home> {
    Home::locate(&|name| Some(OsString::from_vec(shell.var(name)?.into_owned())))
}

fn print(text: &str) -> Status {
    fd::write_all(1, text.as_bytes()).map_or_else(|errno| fail(FAILURE, errno.desc()), |()| 0)
}

fn fail(status: Status, message: impl Display) -> Status {
    let _ = fd::write_all(
        2,
        format!("aish: {}\n", escape::line(message.to_string().as_bytes())).as_bytes(),
    );
    status
}
