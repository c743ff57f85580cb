use crate::check;

#[test]
fn an_installed_locale_decides_order_numbers_and_dates() {
    // The C library takes LOCPATH from the environment that the shell started with.
    let script = r#"mkdir .l; localedef -i de_DE -f UTF-8 .l/de_DE.UTF-8; touch a B ä c
        LOCPATH=~/.l LC_ALL=de_DE.UTF-8 TZ=UTC0 $AISH -s <<'END'
        echo *; [[ a < B && b =~ ^[a-c]$ && ä =~ ^[a-c]$ ]] && printf "%'d %.1f %(%A)T\n" 12345 0,5 0
        LC_ALL=C; echo *; printf "%'d %.1f %(%A)T\n" 12345 0.5 0
END"#;
    check(script, "a ä B c\n12.345 0,5 Donnerstag\nB a c ä\n12345 0.5 Thursday");
}
