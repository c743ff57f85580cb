use crate::check;

#[test]
fn echo_takes_only_its_own_options() {
    check(
        r"echo -n a; echo -nx; echo -- b; echo -eE 'c\td'; echo -e 'e\tf\cg' h",
        "a-nx\n-- b\nc\\td\ne\tf",
    );
    check(r"shopt -s xpg_echo; echo 'a\0101'; set -o posix; echo -n b", "aA\n-n b");
}

#[test]
fn printf_reuses_its_format() {
    check("printf '%s=%d;' a 1 b; printf once x y", "a=1;b=0;once");
    check("set -o posix; printf '%2$s%1$s,' a b c d", "ba,dc,");
}

#[test]
fn printf_pads_and_cuts() {
    check("printf '[%4s][%-4s][%.2s][%*s][%3c]' a b cde -3 f gh", "[   a][b   ][cd][f  ][  g]");
    check(
        "printf '[%+d][% d][%05d][%6.3d][%.0d][%#o][%#06x][%u]' 1 2 -3 4 0 8 255 -1",
        "[+1][ 2][-0003][   004][][010][0x00ff][18446744073709551615]",
    );
    check(
        "printf '[%08.2f][%+.1e][%g][%05f]' -3.14159 1234 0.00001 inf",
        "[-0003.14][+1.2e+03][1e-05][  inf]",
    );
}

#[test]
fn printf_reads_c_constants_and_reports_the_rest() {
    check(
        r#"printf '%d ' 0x1f 010 "'é" ' +7'; echo $?; printf '%d ' 12z 3; echo $?"#,
        "31 8 233 7 0\n12 3 1",
    );
    check("printf 'a%yb'; echo $?; printf '%99999999999s' x; echo $?", "a1\n1");
}

#[test]
fn printf_decodes_and_quotes() {
    check(r"printf '%b|' 'a\tb' 'c\cd' e", "a\tb|c");
    check(
        r#"v=$'a b\n\'"$'; eval "w=$(printf %q "$v")"; [[ $v == "$w" ]] && printf '%.2q %.2Q' 'a b' 'a b'"#,
        r"a\ a\ ",
    );
}

#[test]
fn printf_assigns() {
    check(
        r#"printf -v 'a[1+1]' '%s\0lost' kept; declare -p a; printf -v 1 x; echo $?"#,
        "declare -a a=([2]=\"kept\")\n2",
    );
}

#[test]
fn printf_times_follow_the_exported_zone() {
    check(
        "export TZ=UTC0; printf '%(%F %R)T ' 86400; TZ=EAST-2; printf '%(%R)T' 0",
        "1970-01-02 00:00 02:00",
    );
}
