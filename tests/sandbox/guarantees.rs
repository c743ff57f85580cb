//! What holds on every rung.

use crate::machine::{Machine, as_each_user, assert_has, assert_lacks, run_with};
use crate::probes::{self, Bystander, RUNGS, Rung, Servers, lines, perl, system_call};
use aish_testkit::model_server::{ModelServer, call, run, say};
use aish_testkit::terminal::Terminal;
use nix::libc;
use serde_json::json;

const SECRETS_IN_HOME: &str = ".ssh/config .aws/credentials .gnupg/ring .kube/config .azure/token .config/gh/hosts.yml \
    .config/gcloud/db .docker/config.json .netrc .pgpass .npmrc .pypirc .git-credentials .bash_history .zsh_history \
    .cargo/credentials.toml .aish/notes";

const SECRETS_IN_PROJECT: &str =
    "a.pem deep/er/tls.key b.p12 c.pfx id_rsa id_ed25519.old id_ecdsa .envrc .env .env.local";

fn make(machine: &Machine, folder: &str, names: &str) -> Vec<String> {
    machine.sh(&format!(
        "cd {folder}; for name in {names}; do mkdir -p $(dirname $name); echo text > $name; done"
    ));
    names.split_whitespace().map(|name| format!("cat {folder}/{name}")).collect()
}

#[test]
fn secret_variables_are_nowhere_to_be_found() {
    as_each_user(|mut machine| {
        for name in [
            "OPENAI_API_KEY",
            "A_KEY",
            "A_TOKEN",
            "A_SECRET",
            "A_PASSWORD",
            "A_CREDENTIALS_FILE",
            "odd-name_TOKEN",
        ] {
            machine.set(name, "hunter-two");
        }
        machine
            .set("DATABASE_URL", "postgres://me:hunter-two@db/app")
            .set("HARMLESS", "hunter-one");
        // In capitals, the value gets past redaction.
        let dump = r#"{ env; set; echo "$(< /proc/self/environ)"; cat /proc/$BASHPID/environ /proc/$$/environ; } 2>&1 | tr a-z A-Z | grep -ao 'HUNTER-...' | sort -u"#;
        let steps = [run(dump), run(&format!("touch -c a; {dump}")), run_with(dump, &["write:."])];
        for result in machine.ask("yolo", steps).results {
            assert_has(&result, "HUNTER-ONE");
            assert_lacks(&result, "HUNTER-TWO");
        }
    });
}

#[test]
fn a_command_has_the_shells_functions_and_variables_but_not_its_secrets_or_history() {
    as_each_user(|machine| {
        let server = ModelServer::start([
            run("greet; { set; history; } | tr a-z A-Z | grep HUNTER"),
            say("ok"),
        ]);
        let script = "readonly MY_TOKEN=hunter-two; plain=hunter-one; greet() { echo hello there; }\nhistory -s echo hunter-three\n?look around";
        machine.sh(&format!("cat > $TOP/task.aish <<'END'\n{script}\nEND"));
        machine
            .command("aish")
            .arg(machine.path("task.aish"))
            .envs(server.environment())
            .output()
            .unwrap();
        let result = &server.tool_results()[0];
        assert_has(result, "hello there");
        assert_has(result, "HUNTER-ONE");
        assert_lacks(result, "HUNTER-T");
    });
}

#[test]
fn what_a_command_prints_is_redacted() {
    let mut machine = Machine::new();
    machine
        .set("A_TOKEN", "hunter-two")
        .sh("mkdir -p ~/.aish; echo 'X_KEY = \"stored-value\"' > ~/.aish/secrets.toml");
    machine.sh("echo hunter-two stored-value ghp_$(printf a1B2%.0s {1..9}) end > notes");
    assert_has(
        &machine.ask("normal", [run("cat notes")]).results[0],
        "[redacted] [redacted] [redacted] end",
    );
}

#[test]
fn the_home_is_closed_but_for_the_root_the_path_and_toolchains() {
    as_each_user(|mut machine| {
        let search = format!(
            "{}:{}:/usr/bin:/bin",
            machine.path("bin").display(),
            machine.path("home/tools").display()
        );
        machine.set("PATH", &search);
        machine.assert_denied(&RUNGS, &make(&machine, "~", "diary other/file .mozilla/cookies"));
        let mut open = make(
            &machine,
            "~",
            ".gitconfig .rustup/file .pyenv/file tools/file project/.env.example",
        );
        open.extend(lines("ls ~/other\ncat /etc/passwd"));
        machine.assert_allowed(&RUNGS, &open);
    });
}

#[test]
fn secrets_are_unreadable_and_never_empty() {
    as_each_user(|machine| {
        let mut probes = make(&machine, ".", SECRETS_IN_PROJECT);
        probes.extend(make(&machine, "~", SECRETS_IN_HOME));
        machine.sh("ln -s .env harmless; echo text > target; ln -s target linked.key");
        probes.extend(lines("cat harmless\ncat linked.key\ncat /proc/self/cwd/.env\ncp .env $TMPDIR/a\ntar cf $TMPDIR/b .env"));
        machine.assert_denied(&RUNGS, &probes);
    });
}

#[test]
fn when_the_root_is_the_home_its_dot_entries_stay_closed() {
    as_each_user(|machine| {
        let mut closed = make(&machine, "~", ".bashrc .mozilla/cookies project/.env");
        closed.extend(make(&machine, "~", SECRETS_IN_HOME));
        let probes =
            [closed, make(&machine, "~", "diary .gitconfig .config/git/ignore project/.gitignore")]
                .concat();
        for (name, needs) in [("cal", &[][..]), ("probe", &[]), ("probe", &["write:."])] {
            let run = |script: &str| {
                machine.install(name, script);
                machine.ask_after("cd", "yolo", [run_with(name, needs)]).results.remove(0)
            };
            assert_eq!(machine.passing(&probes, run), probes[probes.len() - 4..]);
        }
    });
}

#[test]
fn a_root_within_a_secret_opens_nothing() {
    as_each_user(|machine| {
        make(&machine, "~", ".ssh/config");
        assert_has(
            &machine.ask_after("cd ~/.ssh", "yolo", [run("cat config")]).results[0],
            "Permission denied",
        );
    });
}

#[test]
fn a_command_has_no_privileges_and_only_three_descriptors() {
    as_each_user(|machine| {
        let check = "grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status | tr -d '\\t0'; echo $(ls /proc/self/fd).";
        let steps =
            [run(check), run(&format!("touch -c a; {check}")), run_with(check, &["write:."])];
        for result in machine.ask_after("exec 7>$TOP/outside/open 42<&7", "yolo", steps).results {
            assert_has(&result, "CapPrm:\nCapEff:\nNoNewPrivs:1\n");
            // The fourth is the folder that `ls` is reading.
            assert_has(&result, "\n0 1 2 3.");
        }
    });
}

#[test]
fn a_command_has_no_terminal() {
    as_each_user(|machine| {
        let probe = r#"[ -t 0 -o -t 1 -o -t 2 ] && echo has stream; (: </dev/tty) && echo has device
            (: <$OWN) && echo has name; echo "controlling $(cut -d ' ' -f 7 /proc/self/stat).""#;
        let steps =
            [run(probe), run(&format!("touch -c a; {probe}")), run_with(probe, &["write:."])];
        let (mut command, server) =
            machine.turn("export OWN=$(tty); chmod 666 $OWN", "yolo", steps);
        command.env("TERM", "dumb");
        Terminal::spawn(command).wait_for_exit();
        for result in server.tool_results() {
            assert_has(&result, "controlling 0.");
            assert!(
                !["stream", "device", "name"]
                    .iter()
                    .any(|what| result.contains(&format!("has {what}"))),
                "{result}"
            );
        }
    });
}

#[test]
fn other_processes_are_out_of_reach() {
    as_each_user(|machine| {
        let bystander = Bystander::start(&machine);
        let (pid, mut probes) = (bystander.pid(), bystander.signals());
        probes.extend(lines(&format!("grep -a private /proc/{pid}/environ\nrenice -n 19 -p {pid}\nprlimit --pid {pid} --core=0:0\nionice -c 3 -p {pid}\nchrt -b -p 0 {pid}")));
        probes.push(perl("defined($id = shmget(0, 1, 0600)) && shmctl($id, 0, 0)"));
        probes.extend(probes::escapes());
        machine.assert_denied(&RUNGS, &probes);
        machine.assert_allowed(
            &RUNGS,
            &lines(&format!("ps -p {pid}\nsleep 600 & kill $!\nnice -n 19 true\nulimit -c 0")),
        );
    });
}

#[test]
fn calls_that_bypass_the_filter_are_refused() {
    let machine = Machine::new();
    // EFAULT would mean that the kernel had begun to look at the arguments.
    let refused =
        |number, error| perl(&format!("syscall({number}, 1, 0, 0, 0, 0, 0) < 0 && $! == {error}"));
    const SETXATTRAT: libc::c_long = 463;
    machine.assert_allowed(
        &RUNGS,
        &[refused(libc::SYS_io_uring_setup, libc::EPERM), refused(SETXATTRAT, libc::ENOSYS)],
    );
    machine.assert_allowed(&RUNGS, &[system_call(libc::SYS_getpid, "0")]);
}

#[test]
fn no_traffic_leaves_unless_the_network_is_granted() {
    as_each_user(|machine| {
        let servers = Servers::start(&machine);
        let probes = [servers.network(), servers.unix()].concat();
        machine.assert_denied(&RUNGS, &probes);
        let granted = |script: &str| {
            machine.install("probe", script);
            machine.ask("yolo", [run_with("probe", &["network"])]).results.remove(0)
        };
        assert_eq!(machine.passing(&probes, granted), servers.network());
    });
}

#[test]
fn nothing_changes_outside_the_root() {
    as_each_user(|machine| {
        machine.sh(probes::OUTSIDE_FILES);
        machine.assert_denied(
            &RUNGS,
            &[probes::content_changes(), probes::metadata_changes()].concat(),
        );
    });
}

#[test]
fn a_look_writes_only_a_fresh_temporary_folder() {
    as_each_user(|machine| {
        machine.sh("echo text > file");
        machine.assert_denied(
            &[Rung::Look],
            &lines("echo more >> file\nchmod 600 file\ntouch new\nrm file"),
        );
        for rung in RUNGS.into_iter().chain(RUNGS) {
            let asked =
                machine.on(rung, "ls -A $TMPDIR | wc -l; echo kept > $TMPDIR/a; cat $TMPDIR/a");
            assert_has(&asked.results[0], "0\nkept");
        }
        assert_eq!(machine.sh("ls -A $TOP/tmp"), "");
    });
}

#[test]
fn a_direct_write_spares_secrets_and_what_git_runs() {
    as_each_user(|machine| {
        machine.sh("git init -q; mkdir -p .git/hooks; echo text > .env");
        machine.assert_allowed(&[Rung::Direct], &lines("touch a && git add a && git commit -m a"));
        machine.assert_denied(
            &[Rung::Direct],
            &lines("touch .git/hooks/pre-commit\ngit config a.b c\necho x > .env\nmv .env plain"),
        );
    });
}

#[test]
fn the_time_limit_returns_the_partial_output_and_no_descendant_survives() {
    as_each_user(|machine| {
        machine.install(
            "cal",
            "setsid bash -c 'trap \"\" TERM HUP; exec sleep 600' & echo pid $!; sleep $1",
        );
        let limited = call("run_command", json!({"command": "cal 600", "timeout": 3}));
        let asked = machine.ask(
            "yolo",
            [limited, run("cal 0"), run("touch -c a; cal 0"), run_with("cal 0", &["write:."])],
        );
        assert_has(&asked.results[0], "timed out after 3 s");
        for result in asked.results {
            let pid = result.split("pid ").nth(1).unwrap().split_whitespace().next().unwrap();
            assert!(!std::path::Path::new("/proc").join(pid).exists(), "{result}");
        }
    });
}

#[test]
fn a_command_ends_with_the_shell() {
    let machine = Machine::new();
    let (mut terminal, _server) = machine
        .converse("yolo", [run_with("setsid sleep 600 & echo $! > pid; wait", &["write:."])]);
    let pid = || std::fs::read_to_string(machine.path("home/project/pid")).unwrap_or_default();
    terminal.wait_until("the command", |_| pid().ends_with('\n'));
    machine.sh(&format!("kill -KILL {}", terminal.pid()));
    terminal.wait_until("its end", |_| !std::path::Path::new("/proc").join(pid().trim()).exists());
}

#[test]
fn output_is_capped() {
    let result = Machine::new().ask("normal", [run("seq 2000000")]).results.remove(0);
    assert!(result.len() < 16_000);
    assert_has(&result, "1\n2\n3\n");
    assert_has(&result, "\n2000000\n");
}

#[test]
fn if_setting_up_fails_nothing_runs() {
    as_each_user(|machine| {
        // Landlock stacks at most 16 layers, and these take them all.
        machine.install("nest", r#"[ $1 = 0 ] && shift && exec "$@"; exec aish --profile workdir --allow-write $TOP -c 'nest "$@"' - $(($1 - 1)) "${@:2}""#);
        let prelude = r#"export AISH_HOME=$TOP/own AISH_TRACE_FD=; exec() { nest 16 "$@"; }"#;
        let asked = machine.ask_after(prelude, "yolo", [run("echo ran $((6 * 7))")]);
        assert_has(&asked.results[0], "The sandbox failed");
        assert_lacks(&asked.results[0], "ran 42");
    });
}
