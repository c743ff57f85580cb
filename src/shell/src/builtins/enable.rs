//! `enable`.

use super::{Args, BUILTINS, find, for_each_operand, options};
use crate::{Flow, Opt, Shell, Status};
use bstr::ByteSlice;

pub fn enable(shell: &mut Shell, args: &Args) -> Flow<Status> {
    let parsed = options::parse(shell, args, "adf:nps")?;
    let enabling = !parsed.has(b'n');
    if parsed.has(b'f') || parsed.has(b'd') {
        return Err(shell.error("builtins cannot be loaded from files"));
    }
    if parsed.operands.is_empty() || parsed.has(b'p') {
        for builtin in BUILTINS.iter().filter(|builtin| !parsed.has(b's') || builtin.special) {
            let enabled = shell.commands.builtin(builtin.name.as_bytes()).is_some();
            if enabled == enabling || parsed.has(b'a') {
                shell.print_line(format!(
                    "enable {}{}",
                    if enabled { "" } else { "-n " },
                    builtin.name
                ));
            }
        }
        return Ok(0);
    }
    for_each_operand(shell, parsed.operands, |shell, name| {
        if find(name).is_none() {
            return Err(shell.error(format_args!("{}: not a shell builtin", name.as_bstr())));
        }
        if enabling && shell.option(Opt::RestrictedShell) && shell.commands.builtin(name).is_none()
        {
            return Err(shell.error("restricted"));
        }
        shell.commands.set_builtin_enabled(name, enabling);
        Ok(())
    })
}
