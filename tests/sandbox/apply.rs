//! Applying and undoing, when something is in the way.

use crate::machine::{Machine, answer, as_each_user, assert_has, printed};
use crate::preview::{try_on_terminal, with_mounts};
use aish_testkit::model_server::run;
use nix::libc;

#[test]
fn apply_refuses_what_the_user_changed_meanwhile() {
    as_each_user(|machine| {
        for meanwhile in [
            "echo mine >> file",
            "touch tree/mine",
            "echo mine > new",
            "rm file",
            "mv deep $TOP/outside; ln -s $TOP/outside/deep .",
        ] {
            machine.sh("rm -rf * $TOP/outside/*; mkdir tree deep; touch file tree/leaf");
            let mut terminal =
                try_on_terminal(&machine, "echo theirs | tee file new deep/new; rm -r tree");
            terminal.wait_for("apply?");
            machine.sh(meanwhile);
            let before = machine.tree(".") + &machine.tree("$TOP/outside");
            answer(&mut terminal, "apply?", "y");
            assert!(!terminal.wait_for("has changed since").wait_for_exit().success());
            assert_eq!(machine.tree(".") + &machine.tree("$TOP/outside"), before, "{meanwhile}");
        }
    });
}

#[test]
fn apply_refuses_what_the_user_changed_while_the_command_ran() {
    let machine = Machine::new();
    machine.sh("touch file");
    let mut terminal = try_on_terminal(
        &machine,
        "echo theirs >> file; echo $((6 * 7)); until [ -e $TOP/go ]; do sleep 0.01; done",
    );
    terminal.wait_for("42");
    machine.sh("sleep 0.02; echo mine >> file; touch $TOP/go");
    answer(&mut terminal, "apply?", "y");
    terminal.wait_for("file has changed since");
    assert_eq!(machine.sh("cat file"), "mine\n");
}

#[test]
fn undo_refuses_to_overwrite_later_edits() {
    as_each_user(|machine| {
        machine.sh("echo old > file");
        machine.ask("yolo", [run("echo new > file; mkdir made")]);
        for (edit, revert) in [
            ("cp -p file $TOP/was; echo NEW > file; touch -r $TOP/was file", "echo new > file"),
            ("touch made/mine", "rm made/mine"),
        ] {
            machine.sh(edit);
            let before = machine.tree(".");
            assert_has(&printed(&machine.attempt("aish :undo")), "has changed since");
            assert_eq!(machine.tree("."), before);
            machine.sh(revert);
        }
        assert_eq!(machine.sh("aish :undo >/dev/null; ls; cat file"), "file\nold\n");
    });
}

#[test]
fn undo_goes_back_one_change_at_a_time_and_only_here() {
    let machine = Machine::new();
    machine.ask("yolo", [run("echo 1 > file"), run("echo 2 > file"), run("rm file")]);
    assert_has(&printed(&machine.attempt("cd $TOP/outside; aish :undo")), "nothing to undo here");
    assert_eq!(machine.sh("for _ in 1 2; do aish :undo >/dev/null; cat file; done; cd /; aish :undo 1 >/dev/null; ls ~/project"), "2\n1\n");
}

#[test]
fn locked_folders_odd_names_and_attributes_survive() {
    as_each_user(|machine| {
        machine.sh("mkdir -p locked/inner gone; echo a | tee locked/inner/a gone/a $'\\xff\\n-,:' >/dev/null; chmod 555 locked/inner locked gone");
        let before = machine.tree(".");
        let command = "chmod u+w locked/inner gone; rm -r gone $'\\xff'*; echo b > locked/inner/b; chmod 0 locked/inner/b; chmod u-w locked/inner; mkdir -m 500 new; touch -d @5 dated";
        machine.sh(&format!("cp -a . $TOP/outside/copy; cd $TOP/outside/copy; {command}"));
        machine.ask("yolo", [run(command)]);
        assert_eq!(machine.tree("."), machine.tree("$TOP/outside/copy"));
        assert_eq!(machine.sh("stat -c %Y dated"), "5\n");
        machine.sh("aish :undo");
        assert_eq!(machine.tree("."), before);
        machine.sh("chmod -R u+w . $TOP/outside");
    });
}

#[test]
fn a_full_disk_leaves_the_project_as_it_was() {
    as_each_user(|machine| {
        let small = "mount -t tmpfs -o size=64k none .; cd $PWD; echo old > a";
        let output = with_mounts(
            &machine,
            small,
            "echo new > a; head -c 99999 /dev/zero > z",
            "ls -A; cat a; aish :undo list",
        );
        assert_has(&output, "not applied: z: No space left on device");
        assert_has(&output, "a\nold\nNothing to undo");
    });
}

#[test]
fn undo_works_across_file_systems() {
    as_each_user(|machine| {
        let other = "mount -t tmpfs none .; cd $PWD; mkdir -m 750 d; echo old > d/a; ln d/a d/b; ln -s a d/c";
        let output = with_mounts(
            &machine,
            other,
            "rm -r d",
            "ls -A | wc -l; aish :undo >/dev/null; stat -c '%a %h' d d/a; cat d/c",
        );
        assert_has(&output, "0\n750 2\n644 2\nold\n");
    });
}

#[test]
fn a_kill_during_apply_is_finished_or_rolled_back_by_the_next_start() {
    let machine = Machine::new();
    machine.sh("for n in {1..400}; do echo old > $n; done");
    let (mut terminal, _server) =
        machine.converse("yolo", [run("for n in {1..400}; do echo new > $n; done")]);
    let marker = |name| machine.path("home/.aish/undo/1").join(name).exists();
    let began = std::time::Instant::now();
    while !["exchanging", "keeping", "kept"].into_iter().any(marker) {
        assert!(began.elapsed().as_secs() < 120);
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
    aish_sys::signal::send(terminal.pid(), libc::SIGKILL).unwrap();
    terminal.wait_for_exit();
    assert_eq!(
        machine.sh("aish :undo list >/dev/null 2>&1; ls -A | wc -l; sort -u *"),
        "400\nnew\n"
    );
    assert_eq!(machine.sh("aish :undo >/dev/null; ls -A | wc -l; sort -u *"), "400\nold\n");
}

#[test]
fn a_sparse_file_stays_sparse() {
    let machine = Machine::new();
    let make = "truncate -s 8M $f; echo middle >>$f; truncate -s 16M $f";
    machine.ask("yolo", [run(&format!("f=disk.img; {make}"))]);
    machine.sh(&format!("f=$TOP/same; {make}; cmp $f disk.img; (($(stat -c %b disk.img) < 4096))"));
}
