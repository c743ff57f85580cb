//! Under tmux, the output is read back from the pane, and only when it is wanted.

use aish_shell::Shell;

const CAPTURE: &str = r#"command tmux capture-pane -p -J -S -5000 -t "$TMUX_PANE""#;

/// The pane's lines between the one on which `command` was entered and that of `current`.
pub fn output_between(shell: &mut Shell, command: &str, current: &str) -> Option<Vec<u8>> {
    shell.var("TMUX")?;
    let pane = crate::aside::output(shell, CAPTURE)?;
    Some(between(&String::from_utf8_lossy(&pane), command, current)?.into_bytes())
}

fn between(pane: &str, command: &str, current: &str) -> Option<String> {
    let rows: Vec<&str> = pane.lines().map(str::trim_end).collect();
    let entered = |rows: &[&str], line: &str| {
        let line = line.trim();
        rows.iter().rposition(|row| row.len() > line.len() && row.ends_with(line))
    };
    let end = entered(&rows, current.lines().next()?)?;
    let start = entered(&rows[..end], command.lines().last()?).map_or(0, |at| at + 1);
    Some(rows[start..end].join("\n"))
}
