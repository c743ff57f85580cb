//! The prompt, and what the line looks like.

use crate::fixture::*;
use aish_testkit::terminal::Terminal;

fn wait_for_prompt(terminal: &mut Terminal, prompt: &str) {
    terminal.wait_until(prompt, |terminal| terminal.before_cursor() == prompt);
}

#[test]
fn the_default_prompt_shows_the_place_the_status_and_the_mode() {
    let home = Home::empty();
    home.write("a $(touch x)\x1b/file", "");
    let mut terminal = Terminal::spawn(home.command(AISH));
    wait_for_prompt(&mut terminal, "~ ❯ ");
    wait_for_prompt(terminal.enter("(exit 3)"), "~ ✘ 3 ❯ ");
    wait_for_prompt(terminal.enter("cd a*"), "~/a $(touch x)^[ ❯ ");
    wait_for_prompt(terminal.enter("cd; PS1=\"(venv) $PS1\""), "(venv) ~ ❯ ");
    wait_for_prompt(terminal.enter(":yolo"), "(venv) ~ [yolo] ❯ ");
    terminal.enter("sleep 3").wait_for("s ❯");
    assert!(!home.path("a $(touch x)\x1b/x").exists());
}

#[test]
fn git_state_is_shown_without_running_what_the_repository_configures() {
    let home = Home::empty();
    home.write("r/a", "1\n").write("r/deep/name", "1\n").write("r/.gitattributes", "* filter=f\n");
    home.write(".gitconfig", "[user]\nname = T\nemail = t@example.invalid\n");
    let mut terminal = Terminal::spawn(home.command(AISH));
    wait_for_prompt(
        terminal.enter("cd r; git init -qb main; git add .; git commit -qm 1"),
        "~/r main ❯ ",
    );
    for version in [2, 4] {
        let line = format!("git update-index --index-version {version}; echo 2 >deep/name");
        wait_for_prompt(terminal.enter(&line), "~/r main* ❯ ");
        wait_for_prompt(terminal.enter("echo 1 >deep/name"), "~/r main ❯ ");
    }
    wait_for_prompt(terminal.enter("git rev-parse HEAD >.git/MERGE_HEAD"), "~/r main merging ❯ ");
    let trap = "for k in core.fsmonitor filter.f.clean; do git config $k 'touch ~/ran; cat'; done";
    wait_for_prompt(
        terminal.enter(&format!("{trap}; rm .git/MERGE_HEAD; echo 3 >a")),
        "~/r main* ❯ ",
    );
    assert!(!home.path("ran").exists());
    wait_for_prompt(terminal.enter("rm .git/index; mkfifo .git/index"), "~/r main ❯ ");
}

#[test]
fn the_prompt_variables_work_as_in_bash() {
    let home = Home::with_rc(
        r#"PROMPT_COMMAND='echo "was $?"'; PS0='go\n'; PS1="top\n\[\e[1m\]$PS1\[\e[m\]""#,
    );
    let mut shell = home.shell();
    assert_eq!(shell.run("echo out; false"), "go\nout\nwas 1\ntop");
    shell.edit("echo ab\x02x", "echo ax|b").edit("\x0c", "echo ax|b");
    shell.wait_until("a cleared screen", |terminal| {
        terminal.screen().starts_with("top\n2> echo axb")
    });
}

#[test]
fn output_without_a_final_newline_is_not_overwritten() {
    assert_eq!(Home::new().shell().run("printf partial"), "partial%");
}

#[test]
fn the_terminal_is_told_of_directories_and_commands() {
    let home = Home::new();
    home.write("a b/file", "");
    let mut shell = home.shell();
    shell.run("cd 'a b'; echo out; false");
    let output = shell.raw_output();
    for mark in [
        "/a%20b\x07",
        "\x1b]7;file://",
        "\x1b]133;A\x072> \x1b]133;B\x07",
        "\x1b]133;C\x07out",
        "\x1b]133;D;1\x07",
    ] {
        assert!(output.contains(mark), "{mark:?} in {output:?}");
    }
}

#[test]
fn commands_unknown_names_and_requests_look_different_before_enter() {
    let home = Home::new();
    let mut shell = home.shell();
    let mut colours = Vec::new();
    for (line, shown) in
        [("ls 'a'", "ls 'a'|"), ("nosuchname", "nosuchname|"), ("?hello", "?hello|  → agent")]
    {
        let cells = shell.edit(line, shown).cells();
        colours.extend(
            [3, 7].map(|column| cells.cell(cells.cursor_position().0, column).unwrap().fgcolor()),
        );
        shell.cancel();
    }
    colours.dedup();
    assert_eq!(colours.len(), 4, "{colours:?}");
}

#[test]
fn no_color_and_plain_send_no_colours() {
    let home = Home::empty();
    let (mut no_color, mut plain) = (home.command(AISH), home.command(AISH));
    no_color.env("NO_COLOR", "1");
    plain.arg("--plain");
    for (command, prompt, forbidden) in [(no_color, "~ ❯ ", ";3"), (plain, "~ > ", "\x1b]")] {
        let mut terminal = Terminal::spawn(command);
        wait_for_prompt(terminal.enter("echo 'a' $((6 * 7))").wait_for_line("a 42"), prompt);
        let output = String::from_utf8_lossy(terminal.output());
        assert!(!output.contains("\x1b[3") && !output.contains(forbidden), "{output:?}");
    }
}

#[test]
fn a_line_wraps_and_may_be_taller_than_the_screen() {
    let home = Home::new();
    let mut shell = Shell::on(Terminal::with_size(home.command(AISH), 6, 20));
    let word = "abcdefghi日".repeat(20);
    shell.send(format!("cho {word} >out")).wait_for(">out");
    shell.send("\x01e").wait_for("1> echo abcdefghi日");
    shell.run("");
    assert_eq!(home.read("out"), format!("{word}\n").as_bytes());
}

#[test]
fn a_new_size_reaches_the_shell_and_its_programs() {
    both_ways(&Home::new(), |mut shell| {
        shell.edit("stty size; echo $COLUMNS", "stty size; echo $COLUMNS|").resize(30, 50);
        assert_eq!(shell.run(""), "30 50\n50");
    });
}
