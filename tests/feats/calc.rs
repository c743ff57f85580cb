use crate::place::feat;

#[test]
fn expressions_follow_the_rules_of_arithmetic() {
    let cases = [
        ("2^0.5", "1.4142135623730951"),
        ("3/2", "1.5"),
        ("1 + 2 * 3 - 4", "3"),
        ("(1 + 2) * -3", "-9"),
        ("-2**2", "-4"),
        ("2^3^2", "512"),
        ("2^-1", "0.5"),
        ("8/2/2", "2"),
        ("7.5 % 2", "1.5"),
        ("0xFF + 0b101 + 0o17 + 010", "285"),
        ("0x1e+1", "31"),
        ("1.5e3 + .5 + 1E-1", "1500.6"),
        ("2^64", "18446744073709551616"),
        ("10^30", "1e30"),
        ("1/2^30", "9.313225746154785e-10"),
        ("-0", "0"),
        ("cos(PI) + ln(e)", "0"),
        ("log(1000, 10) + log(8, 2) + log10(100)", "8"),
        ("round(2.567, 2)", "2.57"),
        ("max(1, min(9, 4), sqrt(9))", "4"),
    ];
    let (expressions, values): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    assert_eq!(
        feat(&["calc"], expressions.join("\n")).success().lines().collect::<Vec<_>>(),
        values
    );
}

#[test]
fn arguments_are_one_expression() {
    assert_eq!(feat(&["calc", "-3", "+", "5"], "9").success(), "2\n");
}

#[test]
fn a_bad_expression_is_named_with_its_column() {
    for (expression, complaint) in [
        ("1 +", "column 4: expected a number, but found the end"),
        ("2 3", "column 3: expected an operator, but found '3'"),
        ("(1", "column 3: expected an operator or )"),
        ("1 + 2/0", "column 6: division by zero"),
        ("1.2.3", "column 1: 1.2.3 is not a number"),
        ("1 + foo(2)", "column 5: unknown function foo"),
        ("pow(2)", "pow takes two arguments"),
        ("sqrt(-1)", "not a real number"),
        ("9^9^9", "column 2: the result is infinite"),
        ("2 × 3", "found '×'"),
        ("", "expected a number"),
    ] {
        let ran = feat(&["calc", expression], "");
        ran.fails_with(1, complaint);
        assert_eq!(ran.out, "");
    }
}

#[test]
fn a_bad_line_does_not_stop_the_others() {
    let ran = feat(&["calc"], b"1\n# a note\n2*\xff\n3\n");
    ran.fails_with(1, "calc: line 3, column 3:");
    assert_eq!(ran.out, "1\n3\n");
}

#[test]
fn nesting_is_limited_but_length_is_not() {
    for piece in ["(", "-", "2^", "abs("] {
        feat(&["calc"], piece.repeat(100_000)).fails_with(1, "nested more than 1000 deep");
    }
    assert_eq!(feat(&["calc"], "1+".repeat(200_000) + "0").success(), "200000\n");
}
