//! Jobs, signals, and the state of the terminal.

use crate::fixture::*;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::os::unix::process::ExitStatusExt;

#[test]
fn ctrl_c_stops_a_loop_of_builtins_or_of_programs() {
    both_ways(&Home::new(), |mut shell| {
        for (number, body) in [(41, ":"), (42, "sleep 100")] {
            shell.enter(&format!("echo $(({number})); while :; do {body}; done; echo later"));
            shell.wait_for_line(&number.to_string());
            assert_eq!(shell.cancel().run("echo $?"), "130");
        }
        assert!(!shell.screen().lines().any(|line| line == "later"));
    });
}

#[test]
fn a_pipeline_is_stopped_and_continued() {
    both_ways(&Home::new(), |mut shell| {
        shell.enter("cat | sed -u s/in/out/").enter("in 1").wait_for("out 1").send("\x1a");
        assert!(shell.printed().contains("[1]+  Stopped                 cat | sed -u s/in/out/"));
        assert_eq!(shell.run("echo $?"), "148");
        shell
            .enter("fg")
            .wait_for_line("cat | sed -u s/in/out/")
            .enter("in 2")
            .wait_for("out 2")
            .send("\x04");
        assert_eq!(shell.next_prompt().run("echo $?; jobs"), "0");

        shell.enter("sleep 100 | { echo $((6 * 7)); exec cat; }").wait_for_line("42").send("\x1a");
        assert!(shell.next_prompt().run("bg; jobs").contains("Running"), "{}", shell.screen());
        let ending = shell.run("kill %1; wait") + &shell.run("jobs");
        assert!(ending.contains("Terminated") && !ending.contains("Running"), "{ending}");
    });
}

#[test]
fn a_finished_job_is_reported_at_the_next_prompt_or_with_notify_at_once() {
    let home = Home::with_rc("waiter() { until rm go 2>&-; do sleep 0.01; done; }");
    let mut shell = home.shell();
    let pid = shell.run("waiter &").strip_prefix("[1] ").unwrap().to_owned();
    home.write("go", "");
    assert!(!shell.wait_until("its end", |_| !is_running(&pid)).screen().contains("Done"));
    assert_eq!(shell.run(""), "[1]+  Done                    waiter");
    shell.run("set -b; waiter &");
    shell.edit("echo kept", "echo kept|");
    home.write("go", "");
    shell.wait_until("the notice", |terminal| terminal.screen().matches("Done").count() == 2);
    shell.edit("", "echo kept|");
}

#[test]
fn leaving_with_a_stopped_job_takes_two_tries() {
    for leave in ["exit\r", "\x04", ":quit\r"] {
        let home = Home::new();
        let mut shell = home.shell();
        shell.run("sh -c 'kill -STOP $$'");
        shell.send(leave).wait_for("There are stopped jobs.");
        shell.next_prompt().send(leave).wait_for_exit();
    }
}

#[test]
fn ignoreeof_counts_ctrl_d() {
    let home = Home::with_rc("IGNOREEOF=1");
    let mut shell = home.shell();
    shell.send("\x04").wait_for("Use \"exit\" to leave the shell.");
    shell.next_prompt().send("\x04").wait_for_exit();
}

#[test]
fn closing_the_terminal_ends_the_shell_and_its_jobs_and_runs_no_half_typed_line() {
    let home = Home::with_rc("trap 'echo >>exited' EXIT");
    both_ways(&home, |mut shell| {
        let pids = shell.run("sleep 100 & echo $$ $!");
        shell.edit("touch half", "touch half|").hang_up().wait_for_exit();
        let pids: Vec<_> = pids.lines().last().unwrap().split(' ').collect();
        shell.wait_until("their end", |_| !pids.iter().any(|pid| is_running(pid)));
    });
    assert!(!home.path("half").exists());
    assert_eq!(home.read("exited"), b"\n\n");
}

#[test]
fn a_closed_terminal_ends_even_a_shell_that_ignores_the_signal() {
    both_ways(&Home::with_rc("trap '' HUP"), |mut shell| _ = shell.hang_up().wait_for_exit());
}

#[test]
fn traps_run_while_the_prompt_waits() {
    both_ways(&Home::with_rc("trap 'echo trapped' USR1; trap 'echo broke' INT"), |mut shell| {
        shell.edit("echo kept", "echo kept|");
        for signal in [Signal::SIGTERM, Signal::SIGQUIT, Signal::SIGUSR1] {
            kill(Pid::from_raw(shell.pid()), signal).unwrap();
        }
        shell.wait_for_line("trapped");
        assert_eq!(shell.edit("", "echo kept|").run(""), "kept");
        shell.cancel().wait_for_line("broke");
    });
}

#[test]
fn the_shells_ending_is_seen_by_whoever_started_it() {
    let home = Home::new();
    assert_eq!(home.shell().enter("exec sh -c 'exit 7'").wait_for_exit().code(), Some(7));
    assert_eq!(home.shell().enter("kill -KILL $$").wait_for_exit().signal(), Some(9));
}

#[test]
fn a_killed_full_screen_program_leaves_a_usable_terminal_but_stty_stays() {
    both_ways(&Home::new(), |mut shell| {
        shell.run("stty -ixon");
        let modes = shell.run("stty -g");
        shell.run(
            r#"sh -c 'stty raw -echo; printf "\033[?1049h\033[?25l\033[?1000h"; kill -KILL $$'"#,
        );
        assert!(!shell.cells().alternate_screen() && !shell.cells().hide_cursor());
        assert_eq!(shell.run("stty -g"), modes);
        assert_eq!(shell.run("stty -a | grep -o -- -ixon"), "-ixon");
    });
}

#[test]
fn a_program_that_leaves_the_terminal_non_blocking_does_no_harm() {
    let home = Home::new();
    let mut shell = home.shell();
    shell.run("dd iflag=nonblock count=0");
    shell
        .enter("echo $((6 * 7)); head -n 1 | tr a-z A-Z")
        .wait_for_line("42")
        .enter("typed")
        .wait_for_line("TYPED");
}

#[test]
fn a_nested_shell_gives_the_terminal_back() {
    let home = Home::new();
    let mut shell = home.shell();
    let outer = shell.run("echo $$ $(stty -g)");
    shell.enter(AISH).wait_until("its prompt", |terminal| terminal.before_cursor() == "1> ");
    shell.enter("suspend").wait_for("Stopped");
    shell
        .next_prompt()
        .enter("fg")
        .wait_until("its next", |terminal| terminal.before_cursor() == "2> ");
    shell.enter("exit 4");
    assert_eq!(shell.next_prompt().run("echo $? $$ $(stty -g)"), format!("4 {outer}"));
}

#[test]
fn tmout_logs_an_idle_user_out() {
    let home = Home::new();
    home.shell().enter("TMOUT=1").wait_for("auto-logout").wait_for_exit();
}

#[test]
fn a_background_reader_stops_even_if_the_terminal_left_that_signal_ignored() {
    let home = Home::new();
    let mut command = home.command("sh");
    command.args(["-c", "trap '' TTIN TTOU; exec \"$0\"", AISH]);
    let mut shell = Shell::start(command);
    shell.run("cat & wait");
    assert!(shell.run("jobs").contains("Stopped"), "{}", shell.screen());
}

#[test]
fn a_jobs_name_alone_resumes_it() {
    let home = Home::new();
    let mut shell = home.shell();
    shell.run("sh -c 'kill -STOP $$; echo first; kill -STOP $$; echo >second'");
    assert!(shell.run("%sh").contains("\nfirst\n"));
    assert!(shell.run("%1 &").starts_with("[1]+ sh"));
    shell.wait_until("the job", |_| home.path("second").exists());
}
