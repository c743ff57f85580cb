use crate::machine::Machine;
use aish_route::{Choice, Doubt, Meaning, Route, at_prompt};

fn route(line: &str) -> Route<'_> {
    at_prompt(line.as_bytes(), false, &Machine::default())
}

fn on(machine: &Machine, line: &str) -> &'static str {
    at_prompt(line.as_bytes(), false, machine).name()
}

#[test]
fn a_question_after_a_command_keeps_it_from_running() {
    for line in ["echo x > notes.txt would that overwrite it?", "rm -rf build; is that safe?"] {
        assert_eq!(route(line).name(), "agent", "{line}");
    }
    assert_eq!(route("echo would that overwrite it? > notes.txt").name(), "shell");
}

#[test]
fn prefixes_overrule_the_guess() {
    assert_eq!(route("? ls -l "), Route::Agent { request: b"ls -l", guessed: false });
    assert_eq!(route("!who is that man"), Route::Shell(b"who is that man"));
    assert_eq!(route("!echo 'open"), Route::Unfinished);
}

#[test]
fn negation_and_history_keep_their_meaning() {
    for line in
        ["! grep -q x notes", "!!", "!$", "!12", "!-2", "sudo !!", "!(false)", "^old^new", "%1"]
    {
        assert_eq!(route(line), Route::Shell(line.as_bytes()));
    }
}

#[test]
fn blank_lines_and_comments_are_the_shells() {
    for line in ["", "  ", "# what is this for?"] {
        assert_eq!(route(line), Route::Shell(line.as_bytes()));
    }
}

#[test]
fn a_typo_comes_with_the_mended_line() {
    for (typed, meant) in [
        ("gti status", "git status"),
        ("  sl -la", "  ls -la"),
        ("LS", "ls"),
        ("cd..", "cd .."),
        ("ls-la src", "ls -la src"),
        ("gitstatus", "git status"),
        ("ehco how are you", "echo how are you"),
        ("frobnicatro -v", "frobnicator -v"),
        ("# first\nmkae all", "# first\nmake all"),
    ] {
        assert_eq!(route(typed), Route::Ask(Doubt::Typo { corrected: meant.into() }), "{typed}");
    }
}

#[test]
fn a_folder_or_a_program_here_is_offered_for_its_bare_name() {
    let machine = Machine { files: "../ sl/ deploy.sh", ..Machine::default() };
    for (typed, meant) in
        [("..", "cd .."), ("sl", "cd sl"), ("sl -l", "ls -l"), ("deploy.sh -n", "./deploy.sh -n")]
    {
        let offer = Route::Ask(Doubt::Typo { corrected: meant.into() });
        assert_eq!(at_prompt(typed.as_bytes(), false, &machine), offer, "{typed}");
    }
}

#[test]
fn a_script_may_take_a_sentence() {
    let machine = Machine { files: "ask.py", ..Machine::default() };
    for line in ["python ask.py what is the weather in Paris", "./ask.py why is it not working"] {
        assert_eq!(at_prompt(line.as_bytes(), false, &machine), Route::Ask(Doubt::Ambiguous));
        assert_eq!(
            aish_route::in_script(line.as_bytes(), &machine),
            aish_route::Strict::Shell(line.as_bytes())
        );
    }
    assert_eq!(route("python ask.py fails with a syntax error").name(), "agent");
}

#[test]
fn a_host_and_its_colon_are_a_path() {
    for line in ["scp notes.txt work:", "rsync src backup:"] {
        assert_eq!(route(line).name(), "shell", "{line}");
    }
}

#[test]
fn a_sum_after_a_command_is_its_operand() {
    let machine = Machine { defined: vec![("calc", Meaning::Program)], ..Machine::default() };
    for line in ["calc 2 * 3", "calc 10 / 4 + 1", "calc 2 ^ 10"] {
        assert_eq!(at_prompt(line.as_bytes(), false, &machine).name(), "shell", "{line}");
    }
}

#[test]
fn a_command_that_is_not_installed_is_no_typo() {
    for (line, name) in
        [("helm list", "helm"), ("./absent.sh now", "./absent.sh"), ("zzyzx -v", "zzyzx")]
    {
        assert_eq!(route(line), Route::Ask(Doubt::Missing { name: name.into() }));
    }
}

#[test]
fn an_unfinished_command_continues() {
    for line in [
        "for f in a b c",
        "if true; then",
        "ls |",
        "make \\",
        "git commit -m 'it is",
        "cat <<end\nwhy not",
        "greet() {",
    ] {
        assert_eq!(route(line), Route::Unfinished, "{line}");
    }
    assert_eq!(route("for f in this is it\ndo echo $f\ndone").name(), "shell");
}

#[test]
fn an_apostrophe_in_a_sentence_never_continues() {
    for line in ["what's that", "find bob's old photos", "don't", "cat bob's", "cd bob's notes"] {
        assert_ne!(route(line), Route::Unfinished, "{line}");
    }
}

#[test]
fn a_broken_command_comes_with_its_error() {
    assert!(
        matches!(route("ls -l | | sort"), Route::Ask(Doubt::Broken { error }) if error.contains('|'))
    );
}

#[test]
fn files_that_exist_make_words_operands() {
    let line = "rm all the logs";
    assert_eq!(on(&Machine::default(), line), "agent");
    assert_eq!(on(&Machine { files: "logs/", ..Machine::default() }, line), "agent");
    assert_eq!(on(&Machine { files: "all the logs", ..Machine::default() }, line), "shell");
}

#[test]
fn a_vague_destructive_line_never_runs() {
    for line in
        ["rm those", "rm everything", "kill them", "rm -rf all of it", "sudo rm -r the rest"]
    {
        assert_ne!(route(line).name(), "shell", "{line}");
    }
}

#[test]
fn the_users_own_commands_take_any_words_unless_they_destroy() {
    let alias = |text: &str| Meaning::Alias(text.into());
    let defined = vec![
        ("note", Meaning::Function),
        ("please", alias("sudo")),
        ("del", alias("rm -r")),
        ("rm", alias("rm -i")),
    ];
    let machine = Machine { defined, ..Machine::default() };
    assert_eq!(on(&machine, "note remember to call the bank"), "shell");
    assert_eq!(on(&machine, "please make install"), "shell");
    assert_eq!(on(&machine, "del all the old logs"), "agent");
    assert_eq!(on(&machine, "rm all the old logs"), "agent");
    assert_eq!(on(&machine, "del build"), "shell");
}

#[test]
fn after_a_question_an_answer_goes_to_the_agent_and_a_command_runs() {
    let reply = |line: &'static str| at_prompt(line.as_bytes(), true, &Machine::default());
    for line in
        ["yes", "Y", "no", "2", "main", "notes.txt", "the second", "continue", "yes please", "sí"]
    {
        assert_eq!(reply(line), Route::Agent { request: line.as_bytes(), guessed: false });
    }
    for line in ["ls", "git status", "yes | head -1", ""] {
        assert_eq!(reply(line), Route::Shell(line.as_bytes()));
    }
    assert_eq!(reply("gti status").name(), "ask");
    assert_eq!(route("yes").name(), "shell");
}

#[test]
fn a_remembered_choice_settles_only_a_doubt() {
    let chose = |choice| Machine { choice: Some(choice), ..Machine::default() };
    assert_eq!(on(&chose(Choice::Agent), "hello"), "agent");
    assert_eq!(on(&chose(Choice::Shell), "hello"), "shell");
    assert_eq!(on(&chose(Choice::Agent), "ls"), "shell");
    assert_eq!(on(&chose(Choice::Shell), "why is that"), "agent");
}

#[test]
fn a_huge_line_is_routed_like_a_small_one() {
    assert_eq!(route(&format!("ls {}", "-l x ".repeat(20_000))).name(), "shell");
    assert_eq!(route(&"why is this so slow ".repeat(10_000)).name(), "agent");
}
