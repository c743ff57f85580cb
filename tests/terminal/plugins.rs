//! Real programs, from an unchanged `~/.bashrc`, under the name aish with routing on.

use crate::fixture::*;
use aish_testkit::terminal::Terminal;

fn home(bashrc: &str) -> Home {
    let home = Home::empty();
    home.write(".bashrc", [NUMBERED, bashrc].concat()).write("deep target/needle file.txt", "");
    home
}

/// At less than full height, fzf would ask this terminal where its cursor is.
#[test]
fn fzf_picks_files_history_and_directories() {
    let home = home("FZF_TMUX_HEIGHT=100%; . /usr/share/doc/fzf/examples/key-bindings.bash");
    let mut shell = home.shell();
    let pick = |shell: &mut Shell, keys: &str, query: &str| {
        let counts = |terminal: &mut Terminal, count: &str| {
            terminal
                .screen()
                .lines()
                .any(|line| line.get(1..).is_some_and(|l| l.trim().starts_with(count)))
        };
        shell.send(keys).wait_until("fzf", |t| t.before_cursor() == "> ").send(query);
        shell
            .wait_for(&format!("> {query}"))
            .wait_until("one match", |t| counts(t, "1/"))
            .send("\r");
    };
    pick(&mut shell, &format!("echo  end{}\x14", LEFT.repeat(4)), "needle");
    assert_eq!(
        shell.edit("", r"echo deep\ target/needle\ file.txt | end").run(""),
        "deep target/needle file.txt end"
    );
    pick(&mut shell, "\x12", "end");
    shell.edit("", r"echo deep\ target/needle\ file.txt  end|").cancel();
    pick(&mut shell, "echo in\x1bc", "target");
    shell.wait_for("4> echo in").enter(" ${PWD##*/}").wait_for_line("in deep target");
}

#[test]
fn zoxide_and_direnv_run_from_the_prompt_hook() {
    let home = home("eval \"$(zoxide init bash)\"\neval \"$(direnv hook bash)\"");
    home.write("deep target/.envrc", "export GREETING=hello");
    let mut shell = home.shell();
    shell.run("direnv allow deep*; cd deep*");
    assert_eq!(shell.run("echo $GREETING"), "hello");
    shell.run("cd");
    assert_eq!(shell.run("echo ${GREETING-unset}"), "unset");
    shell.run("z deep target");
    assert_eq!(shell.run("echo ${PWD##*/} $GREETING"), "deep target hello");
}

/// Debian 12 has no package of it, so `.ci/run` fetches it and runs this test.
#[test]
#[ignore = "needs starship on PATH"]
fn starship_draws_the_prompt() {
    let home = home("eval \"$(starship init bash)\"");
    let config = "format = '$directory$status$cmd_duration$line_break$character'\n\
                  status = { disabled = false, format = '<$status> ' }\ncmd_duration.min_time = 100";
    home.write(".config/starship.toml", config);
    let mut command = home.command(AISH);
    command.env("PATH", std::env::var_os("PATH").unwrap());
    let mut terminal = Terminal::spawn(command);
    terminal.enter("cd deep*; sleep 0.2; (exit 3)").wait_for("~/deep target <3> took");
    terminal
        .send("echo b\x02a")
        .wait_until("the edit", |terminal| terminal.before_cursor() == "❯ echo a");
}

#[test]
fn tmux_keeps_the_panes_path_and_command_and_serves_last() {
    let home = home("");
    let tmux = |arguments: &[&str]| {
        let mut command = home.command("tmux");
        command.arg("-S").arg(home.path("socket")).args(["-f", "/dev/null"]).args(arguments);
        command
    };
    let mut terminal = Terminal::spawn(tmux(&["new-session", AISH, "-i"]));
    terminal.wait_for("1>").enter("cd deep*; seq 2 3").wait_for("2>");
    terminal.enter("echo \"<$LAST>\"; cat").wait_for("<2\n3>").wait_until(
        "the pane's state",
        |_| {
            let shown =
                tmux(&["display", "-p", "#{b:pane_current_path}:#{pane_current_command}"]).output();
            shown.unwrap().stdout == b"deep target:cat\n"
        },
    );
    terminal.send("\x04").wait_for("3>").send("\x04").wait_for_exit();
}

#[test]
fn vim_runs_commands_through_the_shell() {
    let home = home("");
    let mut command = home.command("vim");
    command.env("SHELL", AISH).args(["-u", "NONE", "-i", "NONE", "-n", "out"]);
    let mut terminal = Terminal::spawn(command);
    terminal.wait_for("~").enter(":!echo $((6 * 7))").wait_for_line("42").wait_for("Press ENTER");
    terminal
        .enter(":0r !echo ${AISH_VERSION:+aish} | tr a-z A-Z")
        .wait_for("AISH\n")
        .enter(":wq")
        .wait_for_exit();
    assert_eq!(home.read("out"), b"AISH\n\n");
}

#[test]
fn the_example_rc_file_loads_bashrc_once_and_takes_the_prompt_back() {
    let home = home("echo >>loaded; . ~/.aishrc");
    home.write(".aishrc", include_str!("../../example.aishrc"));
    let mut terminal = Terminal::spawn(home.command(AISH));
    assert_eq!(terminal.wait_for("❯").screen().trim(), "~ ❯");
    assert_eq!(home.read("loaded"), b"\n");
}
