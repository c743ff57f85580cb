//! cnt, pk and frq, and how all feats read text.

use crate::place::{Place, feat};

const CLEAN: &str = "red fox\nblue jay\nred fox\n\nowl\n";

fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let utf16: Vec<u16> = format!("\u{feff}{windows}").encode_utf16().collect();
    vec![
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
        utf16.iter().flat_map(|unit| unit.to_be_bytes()).collect(),
        windows.into(),
    ]
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let cases: [(&str, &[&str], &str); 11] = [
        (CLEAN, &["cnt"], "5\n"),
        (CLEAN, &["cnt", "-w"], "7\n"),
        (CLEAN, &["pk", "-n2"], "red fox\nblue jay\n"),
        (CLEAN, &["pk", "-t2"], "\nowl\n"),
        (CLEAN, &["pk", "-t9"], CLEAN),
        (CLEAN, &["pk", "-r2:3"], "blue jay\nred fox\n"),
        (CLEAN, &["frq"], "2\tred fox\n1\t\n1\tblue jay\n1\towl\n"),
        (CLEAN, &["frq", "-f2"], "2\tfox\n1\tjay\n"),
        (CLEAN, &["para", "printf", "<%s>"], "<red fox><blue jay><red fox><owl>"),
        ("1+1\n\n2*3\n", &["calc"], "2\n6\n"),
        ("{\"a\":1}\n\n{\"a\":\"é\"}\n", &["jls", "-sa"], "1\né\n"),
    ];
    let place = Place::new();
    for (text, words, expected) in cases {
        for variant in as_people_save(text) {
            assert_eq!(place.feat(words, &variant).success(), expected, "{words:?} on {variant:?}");
            place.write("file", &variant);
            let from_file = place.pipeline(&format!("\"$FEATS\" '{}' <file", words.join("' '")));
            assert_eq!(from_file.success(), expected, "{words:?} on a file of {variant:?}");
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_pass_through() {
    let input = b"\xff\xfecaf\xe9\nx\ry\n\xff\xfecaf\xe9\n";
    assert_eq!(feat(&["pk"], input).bytes, input);
    assert_eq!(feat(&["frq", "-n1"], input).bytes, b"2\t\xff\xfecaf\xe9\n");
    assert_eq!(feat(&["cnt"], input).success(), "3\n");
    assert_eq!(feat(&["para", "printf", "%s"], b"caf\xe9").bytes, b"caf\xe9");
}

#[test]
fn empty_input_is_no_error() {
    for (words, expected) in
        [(&["cnt"][..], "0\n"), (&["cnt", "-w"], "0\n"), (&["pk", "-t1"], ""), (&["frq"], "")]
    {
        assert_eq!(feat(words, "").success(), expected);
        assert_eq!(feat(words, "\u{feff}").success(), expected);
    }
}

#[test]
fn random_texts_across_block_boundaries_agree_with_a_plain_model() {
    let (place, mut random) = (Place::new(), fastrand::Rng::with_seed(7));
    for _ in 0..6 {
        let longest = random.choice([3, 40, 300_000]).unwrap();
        let line = |random: &mut fastrand::Rng| "ab c".repeat(random.usize(..longest));
        let lines: Vec<String> = (0..400_000 / longest + 2).map(|_| line(&mut random)).collect();
        let text = lines.join(random.choice(["\n", "\r\n"]).unwrap()) + "\r\n";
        place.write("file", &text);
        let printed =
            |lines: &[String]| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
        let (from, count) = (random.usize(1..=lines.len()), lines.len());
        let to = random.usize(from..=count);
        for (words, expected) in [
            (format!("pk -n {from}"), printed(&lines[..from])),
            (format!("pk -t {from}"), printed(&lines[count - from..])),
            (format!("pk -r {from}:{to}"), printed(&lines[from - 1..to])),
            ("cnt".to_owned(), format!("{count}\n")),
            ("cnt -w".to_owned(), format!("{}\n", text.split_whitespace().count())),
            ("cnt -b".to_owned(), format!("{}\n", text.len())),
            ("frq | awk '{ n += $1 } END { print n }'".to_owned(), format!("{count}\n")),
        ] {
            for script in
                [format!("<file \"$FEATS\" {words}"), format!("cat file | \"$FEATS\" {words}")]
            {
                assert!(place.pipeline(&script).success() == expected, "{script}");
            }
        }
    }
}

#[test]
fn a_huge_line_needs_no_memory() {
    let script = "ulimit -v 200000; head -c 300M /dev/zero | \"$FEATS\" pk -n1 | \"$FEATS\" cnt";
    assert_eq!(Place::new().pipeline(script).success(), "1\n");
}

#[test]
fn a_closed_pipe_ends_a_feat_quietly() {
    for words in ["pk -r 1:", "calc", "jls -s .", "para echo"] {
        let ran =
            Place::new().pipeline(&format!("yes 1 2>/dev/null | \"$FEATS\" {words} | head -n 1"));
        assert_eq!(ran.success(), "1\n", "{words}");
    }
}

#[test]
fn a_full_disk_or_a_closed_output_is_reported() {
    for words in ["pk", "calc", "jls", "cnt", "frq"] {
        Place::new()
            .pipeline(&format!("echo 1 | \"$FEATS\" {words} >/dev/full"))
            .fails_with(1, "No space left on device\n");
        Place::new()
            .pipeline(&format!("echo 1 | \"$FEATS\" {words} >&-"))
            .fails_with(1, "Bad file");
    }
}

#[test]
fn several_files_are_counted_together() {
    let place = Place::new();
    place.write("a", "x");
    place.write("b", "\u{feff}x\ny\n");
    assert_eq!(place.feat(&["cnt", "a", "-", "b"], "z\n").success(), "4\n");
    assert_eq!(place.feat(&["cnt", "-b", "a", "b"], "").success(), "8\n");
    assert_eq!(place.feat(&["frq", "a", "b"], "").success(), "2\tx\n1\ty\n");
    assert_ne!(place.feat(&["cnt", "-b", "/proc/self/status"], "").success(), "0\n");
}

#[test]
fn ranges_may_be_open_or_bare() {
    for (words, expected) in
        [(&["pk", "2:3"][..], "b\nc\n"), (&["pk", "-r", "3-"], "c\nd\n"), (&["pk", "-r2"], "b\n")]
    {
        assert_eq!(feat(words, "a\nb\nc\nd\n").success(), expected);
    }
    assert_eq!(feat(&["pk", "-n0"], "a\n").success(), "");
    assert_eq!(feat(&["pk", "-12"], "a\n".repeat(20)).success(), "a\n".repeat(12));
    assert_eq!(feat(&["frq", "-1"], "a\nb\nb\n").success(), "2\tb\n");
}

#[test]
fn fields_are_split_on_the_delimiter() {
    assert_eq!(feat(&["frq", "-d,", "-f2"], "a,x y\nb,\nc,x y\nd\n").success(), "2\tx y\n1\t\n");
    assert_eq!(feat(&["frq", "-d", "\\t", "-f1"], "a b\tc\n").success(), "1\ta b\n");
    assert_eq!(feat(&["frq", "-d::", "-f2", "-n1"], "a::z\nb::y\n").success(), "1\ty\n");
}

#[test]
fn mistakes_are_named() {
    feat(&["cnt", "nothing"], "").fails_with(1, "cnt: nothing: No such file");
    feat(&["cnt", "."], "").fails_with(1, "cnt: .: Is a directory");
    feat(&["cnt", "-w", "-b"], "").fails_with(2, "only one of");
    feat(&["cnt", "-z"], "").fails_with(2, "invalid option '-z'; see cnt --help");
    feat(&["pk", "-n", "ten"], "").fails_with(2, "\"ten\" is not a whole number");
    feat(&["pk", "-r", "5:2"], "").fails_with(2, "not a range");
    feat(&["frq", "-f0"], "").fails_with(2, "fields count from 1");
}

#[test]
fn a_tally_is_ordered_by_count_and_then_by_bytes() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut line = |_| {
        let tail: String =
            (0..random.usize(..12)).map(|_| random.choice(['a', 'b', '\0']).unwrap()).collect();
        "x".repeat(random.choice([0, 7, 300]).unwrap()) + &tail + "\n"
    };
    let lines: Vec<String> = (0..100_000).map(&mut line).collect();
    let mut counts = std::collections::BTreeMap::new();
    lines.iter().for_each(|line| *counts.entry(line.trim_end()).or_insert(0) += 1);
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by_key(|row| -row.1);
    let expected: String =
        rows.iter().map(|(value, count)| format!("{count}\t{value}\n")).collect();
    assert!(feat(&["frq"], lines.concat()).success() == expected);
}
