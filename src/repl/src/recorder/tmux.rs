//! Under tmux, the output is read back from the pane, and only when it is wanted.

use aish_shell::Shell;

const CAPTURE: &str = r#"command tmux capture-pane -p -J -S -5000 -t "$TMUX_PANE""#;

/// The pane's rows between two entered lines, each given as it was shown, with its prompts.
pub fn output_between(shell: &mut Shell, earlier: &str, current: &str) -> Option<Vec<u8>> {
    shell.var("TMUX")?;
    let pane = crate::aside::output(shell, CAPTURE)?;
    Some(between(&String::from_utf8_lossy(&pane), earlier, current)?.into_bytes())
}

/// The earlier line may have scrolled away, or been cleared.
fn between(pane: &str, earlier: &str, current: &str) -> Option<String> {
    let rows: Vec<&str> = pane.lines().map(str::trim_end).collect();
    let find =
        |rows: &[&str], shown: &str| rows.iter().rposition(|row| row.ends_with(shown.trim_end()));
    let end = find(&rows, current.lines().next()?)?;
    let start = find(&rows[..end], earlier.lines().last()?).map_or(0, |at| at + 1);
    Some(rows[start..end].join("\n"))
}

#[cfg(test)]
mod tests {
    use super::between;

    #[test]
    fn output_that_looks_like_the_command_is_still_output() {
        let pane = "$ ls\nold\n$ ls\nutils\nls\n$ echo $LAST\n\n";
        assert_eq!(between(pane, "$ ls", "$ echo $LAST").unwrap(), "utils\nls");
        assert_eq!(between("tail\n$ a\n> b\n", "$ seq 9999", "$ a\n> b").unwrap(), "tail");
    }
}
