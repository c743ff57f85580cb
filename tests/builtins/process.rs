use crate::check;

#[test]
fn umask_takes_octal_and_symbolic_modes() {
    check(
        "umask 027; umask -S; umask go=r,u-x; umask -p; umask 8 || umask u=z || umask",
        "u=rwx,g=rx,o=\numask 0133\n0133",
    );
    check("set -o posix; umask 077; umask g=u-w,o+X; umask", "0026");
}

#[test]
fn ulimit_sets_soft_and_hard_limits() {
    check(
        "ulimit -n 200; ulimit -Sn 100; ulimit -n; ulimit -Hn; ulimit -Sn 300 || ulimit -n hard; $AISH -c 'ulimit -n'",
        "100\n200\n200",
    );
    check("ulimit -f 1000; set -o posix; ulimit; ulimit -f x; echo $?", "2000\n1");
}

#[test]
fn kill_names_signals_in_every_way() {
    check(
        "trap 'echo got' USR1; kill -USR1 $$; kill -s usr1 $$; kill -n $(kill -l SIGUSR1) $$; kill -l 143 1",
        "got\ngot\ngot\nTERM\nHUP",
    );
    check(
        "sleep 60 & kill %1; wait $!; echo $?; kill -NONE $$; echo $?; kill x; echo $?",
        "143\n1\n1",
    );
}

#[test]
fn times_prints_two_pairs() {
    check(r"times | grep -Ec '^[0-9]+m[0-9]+\.[0-9]{3}s [0-9]+m[0-9]+\.[0-9]{3}s$'", "2");
}

#[test]
fn suspend_needs_job_control() {
    check("suspend; echo $?", "1");
}
