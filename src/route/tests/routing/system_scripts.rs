//! The strict rule on this machine's own shell scripts, which are parsed and never run.

use crate::machine::Machine;
use aish_route::{Meaning, Strict, in_script};
use aish_syntax::ast::CommandKind;
use aish_syntax::{Options, Parser};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const FOLDERS: [&str; 5] =
    ["/usr/bin", "/usr/sbin", "/etc/init.d", "/usr/lib/git-core", "/var/lib/dpkg/info"];

fn is_shell_script(path: &Path) -> bool {
    let mut start = [0; 24];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start.starts_with(b"#!")
        && start.split(|byte| b" /\n".contains(byte)).any(|word| word == b"sh" || word == b"bash")
}

/// The lines that would leave the shell, if the script were an aish script.
fn routed_lines(path: &Path) -> Vec<String> {
    let (mut machine, mut routed) = (Machine::default(), Vec::new());
    let mut parser = Parser::new(fs::read(path).unwrap(), 1);
    loop {
        let line = parser.rest().split(|&byte| byte == b'\n').next().unwrap().to_vec();
        let stays = in_script(&line, &machine) == Strict::Shell(&line);
        // Some scripts go on in another language, after an `exec`.
        let Ok(Some(command)) =
            parser.next_command(&mut Options { extglob: true, ..Options::default() })
        else {
            return routed;
        };
        if !stays {
            routed.push(format!("{}: {}", path.display(), line.escape_ascii()));
        }
        if let CommandKind::Function { .. } = command.kind {
            let name = String::from_utf8_lossy(&line).replace("function ", "").replace('(', " ");
            machine.defined.extend(
                name.leak().split_whitespace().next().map(|name| (name, Meaning::Function)),
            );
        }
    }
}

#[test]
fn no_line_of_theirs_is_routed() {
    let files = FOLDERS.iter().flat_map(fs::read_dir).flatten().flatten();
    let scripts: Vec<PathBuf> =
        files.map(|entry| entry.path()).filter(|path| is_shell_script(path)).collect();
    assert!(scripts.len() >= 5, "{scripts:?}");
    assert_eq!(scripts.iter().flat_map(|path| routed_lines(path)).collect::<Vec<_>>(), [""; 0]);
}
