//! The course of a turn.

use crate::install::{Install, Said, said, serving};
use aish_testkit::model_server::{ModelServer, Step, say};
use aish_testkit::terminal::Terminal;
use aish_testkit::web_server::Response;
use serde_json::{Value, json};
use std::process::Command;
use tempfile::TempDir;

/// A reply that is not streamed, and the probability that the model gave it.
fn written(text: &str, sureness: f64) -> Step {
    let logprobs = json!({"content": [{"logprob": sureness.ln()}]});
    let choice =
        json!({"message": {"content": text}, "finish_reason": "stop", "logprobs": logprobs});
    Step::Raw(Response::json(200, &json!({"choices": [choice], "calls_tools": true})))
}

fn drafts(commands: &[&str]) -> Vec<Step> {
    commands.iter().map(|command| written(&format!("{command}`"), 0.2)).collect()
}

fn aish(install: &Install, runtime: &TempDir, course: &str) -> Command {
    let mut command = install.command(runtime);
    command.env("AISH_LOCAL_COURSE", course).arg("--model").arg(install.path("own.gguf"));
    command
}

/// What aish said, and what it asked of a model that gives these replies.
fn ask(install: &Install, mode: &str, request: &str, replies: Vec<Step>) -> (Said, Vec<Value>) {
    let (runtime, server) = serving(replies);
    let said = said(aish(install, &runtime, "commands").args(["--mode", mode, "--ask", request]));
    (said, server.requests())
}

fn with_logs() -> Install {
    let install = Install::new();
    for name in ["web", "db", "mail"] {
        install.write(&format!("logs/{name}.log"), &format!("{name} is up\nERROR in {name}\n"));
    }
    install
}

fn logs_left(install: &Install) -> Vec<&'static str> {
    let exists = |name: &&str| install.path(&format!("work/logs/{name}.log")).exists();
    ["db", "mail", "web"].into_iter().filter(exists).collect()
}

#[test]
fn a_change_is_made_once_two_drafts_have_the_same_effect() {
    let install = with_logs();
    let commands = ["rm logs/db.log logs/mail.log", "find logs -type f ! -name 'w*' -delete"];
    let (said, _) =
        ask(&install, "yolo", "remove the logs that are not about the web", drafts(&commands));
    assert!(
        said.succeeded && said.answer.contains("deleted logs/db.log, logs/mail.log"),
        "{}{}",
        said.rest,
        said.answer
    );
    assert_eq!(logs_left(&install), ["web"]);
}

#[test]
fn a_second_draft_that_only_lacks_the_i_of_sed_still_agrees() {
    let install = with_logs();
    let commands = ["sed -i 's/^/: /' logs/db.log", "sed 's/.*/: &/' logs/db.log", "false"];
    let (said, _) = ask(&install, "yolo", "change logs/db.log to look quoted", drafts(&commands));
    assert!(said.succeeded && said.answer.contains("changed logs/db.log"), "{}", said.answer);
}

#[test]
fn drafts_that_disagree_change_nothing() {
    let install = with_logs();
    // The last two agree, but are no likelier than the first.
    let commands = ["rm logs/db.log", "rm -r logs", "rm logs/mail.log", "rm logs/m*"];
    let (said, _) = ask(&install, "yolo", "remove the dullest of the logs", drafts(&commands));
    assert!(
        !said.succeeded && said.answer.contains("I am not sure"),
        "{}{}",
        said.rest,
        said.answer
    );
    assert_eq!(logs_left(&install).len(), 3);
}

#[test]
fn a_draft_that_goes_against_the_request_is_refused_however_often_it_comes() {
    let install = with_logs();
    for (request, command, fault) in [
        ("remove the dull logs but web.log", "rm logs/web.log", "web.log must stay"),
        ("remove the dull logs but web.log", "rm logs/*", "leaves out web.log"),
        ("remove what is dull, except those in logs", "rm logs/db.log", "logs must stay"),
        ("remove dull things, but not from web.log", "rm logs/web.log", "web.log must stay"),
        ("remove the dull logs, not web.log", "rm logs/web.log", "web.log must stay"),
        ("remove what is dull, except the mail", "rm logs/*", "mail.log must stay"),
        ("clone what is dull, except the mail", "cp logs/* .", "mail.log must stay"),
        ("it is late, so take out the dull lines", "grep up logs/db.log", "changed no file"),
        ("don't delete web.log", "rm logs/web.log", "web.log must stay"),
        ("purge db.log of lines without ERROR", "sed -i /ERROR/d logs/db.log", "with ERROR must"),
        ("purge db.log, except lines with ERROR", "sed -i 2d logs/db.log", "with ERROR must"),
        ("jot down what isn't ERROR in db.log", "grep ERROR logs/db.log >x", "with ERROR must"),
        ("which dull lines don't say ERROR", "grep -r ERROR logs", "not leave out ERROR"),
        ("which logs are dull, other than mail.log", "ls logs/mail.log", "not leave out mail.log"),
        (
            "rename db.log to x and fix what names it",
            "mv logs/db.log logs/x",
            "second step, to fix",
        ),
        ("remove what is duller than db.log", "rm logs/db.log", "db.log must still exist"),
        ("reset db.log but keep the file", "rm logs/db.log", "db.log must still exist"),
        ("compress db.log, and don't delete it", "gzip logs/db.log", "db.log must still exist"),
        ("clean logs, keeping the folder", "rm -r logs", "logs must still exist"),
        ("purge the two oldest dull logs", "rm logs/db.log", "not the number"),
        ("purge the dull logs but the 2 newest", "rm logs/db.log logs/web.log", "not the number"),
        ("clone only db somewhere", "cp -r logs x", "leaves out db"),
        ("remove the vowels from 'db.log'", "echo db.log | tr -d o", "changed no file"),
        ("in db.log set the mood to dull", "grep mood logs/db.log", "changed no file"),
        ("shuffle db.log in place", "shuf logs/db.log", "changed no file"),
        ("db.log should be duller", "sed -i s/zz/y/ logs/db.log", "changed no file"),
        ("remove dull things ending in 'bak'", "ls logs | grep -v bak", "changed no file"),
        ("forget the dull variable", "unset dull", "a copy of the shell"),
        ("how much do the dull logs cost", "seq 3", "not their total"),
        ("point latest at the dullest", "ln -sfn dullest-log latest", "There is no dullest-log"),
        ("how do the dull two differ", "git diff --no-index one two", "Could not access"),
        ("which log is dullest", "rm logs/db.log", "no file may change"),
        ("which log is dullest", "no-such-program logs", "is not installed"),
        ("which log is dullest", "cd logs", "shows nothing"),
        ("how many logs are dull", "ls logs", "no count"),
        ("copy db.log somewhere, with port 8088", "cp logs/db.log x", "leaves out 8088"),
        ("note DB_PASSWORD=correct-horse", "echo 'DB_PASSWORD=[redacted]' >x", "a secret"),
        ("delete gone.txt", "rm -f gone.txt", "changed no file"),
        ("is a dull program running", "echo yes", "about this machine"),
        ("is a dull program running", "answer", "about this machine"),
    ] {
        let (said, requests) = ask(&install, "yolo", request, drafts(&[command; 6]));
        assert!(
            !said.succeeded && said.answer.contains("could not"),
            "{command}: {}{}",
            said.rest,
            said.answer
        );
        assert!(requests[1].to_string().contains(fault), "{}", requests[1]);
        assert_eq!(logs_left(&install).len(), 3);
    }
}

#[test]
fn a_draft_that_heeds_a_negation_is_taken() {
    for (request, command, left) in [
        ("purge db.log of lines without ERROR", "sed -i '/ERROR/!d' logs/db.log", "ERROR in db\n"),
        ("purge db.log, keeping lines without ERROR", "sed -i /ERROR/d logs/db.log", "db is up\n"),
    ] {
        let install = with_logs();
        let (said, _) = ask(&install, "yolo", request, drafts(&[command; 2]));
        let text = std::fs::read_to_string(install.path("work/logs/db.log")).unwrap();
        assert_eq!(text, left, "{request}: {}{}", said.rest, said.answer);
    }
}

#[test]
fn a_condition_that_is_seen_to_be_heeded_needs_less_weight() {
    let install = with_logs();
    for (request, command, sureness, is_taken) in [
        ("what of db.log is dull, except ERROR", "grep -v ERROR logs/db.log", 0.02, true),
        ("what of db.log is dull, except ERROR", "head -1 logs/db.log", 0.02, false),
        ("how many lines of db.log are not dull", "grep -c up logs/db.log", 0.1, true),
        ("how many lines of db.log are not dull", "grep -c db logs/db.log", 0.1, false),
    ] {
        let mut replies = vec![written(&format!("{command}`"), sureness); 3];
        replies.extend(drafts(&["false"; 3]));
        let (said, _) = ask(&install, "yolo", request, replies);
        assert_eq!(said.succeeded, is_taken, "{command}: {}{}", said.rest, said.answer);
    }
}

#[test]
fn the_model_is_shown_the_file_and_its_error() {
    let install = Install::new();
    install.write("deep/a.csv", "\u{feff}Item,Price\r\nx,10\r\n");
    let commands = ["wc --widest deep/a.csv", "wc -L <deep/a.csv"];
    let (said, requests) =
        ask(&install, "normal", "maximum display width of the lines of a.csv", drafts(&commands));
    assert_eq!(said.answer, "10\n", "{}", said.rest);
    for part in ["$1 is Item, $2 is Price", "unrecognized option"] {
        assert!(requests[1].to_string().contains(part), "{}", requests[1]);
    }
}

#[test]
fn a_look_is_taken_by_how_likely_the_model_found_it() {
    let install = with_logs();
    let sure = |command: &str| vec![written(&format!("{command}`"), 0.99); 2];
    assert_eq!(ask(&install, "yolo", "what is kept around", sure("ls")).1.len(), 1);
    let unlikely = vec![written("ls`", 0.005); 3];
    assert!(!ask(&install, "yolo", "what is kept around", unlikely).0.succeeded);
    assert_eq!(ask(&install, "yolo", "what is not kept around", sure("ls")).1.len(), 2);
    let mut mixed = vec![written("rm logs/db.log`", 0.005)];
    mixed.extend([written("ls`", 0.5), written("false`", 0.5), written("false`", 0.5)]);
    assert!(!ask(&install, "yolo", "tidy up", mixed).0.succeeded);
    assert_eq!(ask(&install, "yolo", "tidy up", sure("rm logs/db.log")).1.len(), 2);
}

#[test]
fn different_commands_that_agree_count_for_more_than_one_written_again() {
    let is_done = |request, commands: &[(&str, f64)]| {
        let replies =
            commands.iter().map(|(command, sureness)| written(&format!("{command}`"), *sureness));
        ask(&with_logs(), "yolo", request, replies.collect()).0.succeeded
    };
    let (plain, doubtful) = ("tidy up", "tidy up, but not much");
    assert!(!is_done(plain, &[("rm logs/db.log", 0.015); 4]));
    assert!(is_done(plain, &[("rm logs/db.log", 0.03), ("rm logs/d*", 0.03)]));
    assert!(!is_done(plain, &[("rm logs/db.log", 0.015), ("rm  'logs/db.log'", 0.015)].repeat(2)));
    assert!(!is_done(doubtful, &[("rm logs/db.log", 0.03); 4]));
    assert!(is_done(doubtful, &[("rm logs/db.log", 0.07); 4]));
    // The repeat is still counted after another command has been tried.
    let commands = [("rm logs/db.log", 0.04), ("rm logs/db.log", 0.04), ("rm logs/d*", 0.02)];
    assert!(is_done(doubtful, &commands));
}

#[test]
fn an_order_may_be_met_by_printing_or_in_one_step() {
    for (request, command, expected) in [
        ("remove the vowels from 'a heron'", "echo 'a heron' | tr -d aeiou", "hrn"),
        ("create a nest and create an egg in it", "mkdir -p nest/egg", "created nest"),
    ] {
        let (said, _) = ask(&with_logs(), "yolo", request, drafts(&[command; 2]));
        assert!(said.succeeded && said.answer.contains(expected), "{}{}", said.rest, said.answer);
    }
}

#[test]
fn two_ways_to_make_one_commit_agree_and_it_gets_the_true_date() {
    let install = with_logs();
    let git = |script: &str| {
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-ec", script]).current_dir(install.path("work")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    git("git init -q; git config user.name A; git config user.email a@example.com; git add .");
    let commands = ["git commit -qm logs", "sleep 1; git commit -m logs"];
    let (said, _) = ask(&install, "yolo", "record how things stand", drafts(&commands));
    assert_eq!(git("git log --since=yesterday --format=%s"), "logs\n", "{}", said.answer);
}

#[test]
fn examples_are_about_the_users_folder_and_fit_what_its_file_speaks_of() {
    let install = with_logs();
    install.write("app.yml", "database:\n  port: 5432\n");
    for (request, expected) in [
        ("tally the dull files under logs", "find logs "),
        ("which port does the database use, going by app.yml", "grep -i 'walrus' app.yml"),
    ] {
        let (_, requests) = ask(&install, "yolo", request, drafts(&["false"; 6]));
        assert!(requests[0].to_string().contains(expected), "{}", requests[0]);
    }
}

#[test]
fn a_question_about_a_tables_rows_is_put_in_sql() {
    let install = Install::new();
    install.write("shop/deliveries.csv", "Item,Price\n\"tea, green\",10\nrye,4\nfig,7\n");
    let query = |sql: &str, sureness| written(&format!(" {sql};\n"), sureness);
    let (dearest, cheapest) =
        ("item\nFROM deliveries ORDER BY -price LIMIT 1", "MIN(price) FROM deliveries");
    let request = "which of the delivreies has the dearest price";
    let (said, requests) = ask(&install, "normal", request, vec![query(dearest, 0.5)]);
    assert_eq!(said.answer, "tea, green\n", "{}", said.rest);
    assert!(requests[0].to_string().contains("item TEXT, -- 'tea, green', 'rye', 'fig'"));

    // An unlikely query needs another that finds the same, and awk is asked for if they differ.
    let request = "which row of shop/deliveries.csv has the dearest price";
    let (said, requests) = ask(&install, "normal", request, vec![query(dearest, 0.05); 2]);
    assert!(said.succeeded && !requests[1].to_string().contains(".csv"), "{}", requests[1]);
    let mut replies = vec![query(dearest, 0.05), query(cheapest, 0.05)];
    replies.extend(drafts(&["false"; 5]));
    let (said, requests) = ask(&install, "normal", request, replies);
    assert!(!said.succeeded && requests[2].to_string().contains("$2 is Price"), "{}", said.answer);

    install.write("ragged.csv", "a,b\n1\n");
    for request in [
        "which lines of deliveries.csv are dull",
        "the rye in deliveries.csv has come, so mark it",
        "which row of ragged.csv is dull",
    ] {
        let (_, requests) = ask(&install, "normal", request, drafts(&["false"; 6]));
        assert!(!requests[0].to_string().contains("SELECT"), "{request}");
    }
}

#[test]
fn sql_is_not_misled_by_empty_cells_or_text() {
    let install = Install::new();
    install
        .write("stock.csv", "item,price,state,age\ntea,,,1y 2m\nrye,4,sold,3m\nfig,7,fresh,2m\n");
    let request = "which row of stock.csv is dull";
    for (sql, answer) in [
        ("item FROM stock ORDER BY price LIMIT 1", "rye"),
        ("item FROM stock WHERE state <> 'Sold'", "tea\nfig"),
        ("item FROM stock WHERE state != ''", "rye\nfig"),
        ("item FROM stock WHERE state = ''", "tea"),
    ] {
        let (said, _) = ask(&install, "normal", request, vec![written(&format!(" {sql};\n"), 0.9)]);
        assert_eq!(said.answer.trim_matches(['`', '\n']), answer, "{sql}: {}", said.rest);
    }
    for sql in [" SUM(age) FROM stock;\n", " SUM(price) FROM stock WHERE item != 'sold';\n"] {
        let replies = [vec![written(sql, 0.9); 2], drafts(&["false"; 5])];
        let (said, _) = ask(&install, "normal", request, replies.into_iter().flatten().collect());
        assert!(!said.succeeded && !said.rest.contains("SUM"), "{}", said.rest);
    }
}

#[test]
fn a_result_is_judged_by_more_than_its_status() {
    let install = with_logs();
    install.write("half.sh", "echo half done; exit 1");
    install.write(".env", "KEY=1\n");
    for (command, expected) in [
        ("grep -c x logs/db.log", "0\n"),
        ("grep x gone", "failed: grep: gone: No such file"),
        ("cat logs | wc -l", "failed: cat: logs: Is a directory"),
        ("bash half.sh", "failed: half done"),
        // The sandbox hides `.env`.
        ("grep -rh up --include=db.log --include=.e* .", "db is up"),
        ("cat logs/db.log | grep -vf .env", "failed: grep: .env: Permission denied"),
        ("cat logs/db.log <(cut -c1 .env)", "failed: cut: .env: Permission denied"),
        ("cut -c1-9 .env logs/db.log", "failed: cut: .env: Permission denied"),
    ] {
        let (said, _) = ask(&install, "yolo", "what is kept around", drafts(&[command; 6]));
        assert!(said.answer.contains(expected), "{command}: {}", said.answer);
        assert_eq!(said.succeeded, !expected.starts_with("failed"), "{command}");
    }
}

#[test]
fn a_change_that_is_held_back_in_part_is_not_called_done() {
    let install = Install::new();
    ["pyproject.toml", "a.txt"].iter().for_each(|name| install.write(name, "old\n"));
    let (said, _) = ask(&install, "yolo", "freshen things", drafts(&["sed -i s/old/new/ *"; 2]));
    let expected = "Done only in part: changed a.txt";
    assert!(!said.succeeded && said.answer.starts_with(expected), "{}", said.answer);
}

#[test]
fn a_count_of_files_that_is_heeded_is_taken() {
    for request in ["purge the two oldest dull logs", "purge the dull logs but the 1 newest"] {
        let install = with_logs();
        ask(&install, "yolo", request, drafts(&["rm logs/db.log logs/mail.log"; 2]));
        assert_eq!(logs_left(&install), ["web"], "{request}");
    }
}

#[test]
fn a_slip_in_a_path_is_mended_but_a_path_that_the_user_typed_is_not() {
    let install = with_logs();
    install.write("old notes/to do.txt", "x\n");
    for (request, drafted, tried) in [
        ("is logs/db.log dull", "wc /var/log/db.log", "wc logs/db.log"),
        ("is db.log dull", "wc db.log | wc - db.log", "wc logs/db.log | wc - logs/db.log"),
        ("is db.log dull", "find . -name db.log", "find . -name db.log"),
        ("clone db.log up here", "cp db.log ./db.log", "cp logs/db.log ./db.log"),
        ("jot a dull word on db.log", "echo x >> db.log", "echo x >> logs/db.log"),
        (
            "copy it and change x",
            "cp logs/db.log a && sed 's/x/y/' a",
            "cp logs/db.log a && sed -i 's/x/y/' a",
        ),
        ("is db.log dull", "wc <db.log", "wc <logs/db.log"),
        ("are logs dull", "find logs -size +1K", "find logs -size +1k"),
        ("are logs dull", "grep -i dull logs/", "grep -r -i dull logs/"),
        ("are logs dull", "grep -ir dull logs", "grep -ir dull logs"),
        ("what is dull, except the web", "find logs ! -name 'web'", "find logs ! -iname '*web*'"),
        ("is all but db.log dull", "git diff ':!db.log'", "git diff ':!logs/db.log'"),
        (
            "is db.log dull at [ERROR]",
            "grep '[ERROR]' logs/db.log",
            r"grep '\[ERROR\]' logs/db.log",
        ),
        (
            "is db.log dull at [ERROR]",
            "grep -F '[ERROR]' logs/db.log",
            "grep -F '[ERROR]' logs/db.log",
        ),
        ("is db.log dull at [aeiou]", "grep '[aeiou]' logs/db.log", "grep '[aeiou]' logs/db.log"),
        (
            "is db.log dull",
            "awk -F, '$2 > 5 {print $1}' logs/db.log",
            "awk -F, '$2+0> 5 {print $1}' logs/db.log",
        ),
        ("is a.gz dull", "grep -c dull a.gz", "zgrep -c dull a.gz"),
        ("is the to do list dull", "wc old notes/to do.txt", "wc 'old notes/to do.txt'"),
        (
            "is the to do list dull",
            "grep 'x' old notes/to do.txt",
            "grep 'x' 'old notes/to do.txt'",
        ),
        ("is the to do list dull", "wc <'old notes/to do.txt'", "wc <'old notes/to do.txt'"),
        (
            "is logs/db.log duller than gone/db.log",
            "wc gone/db.log logs/*",
            "wc gone/db.log logs/*",
        ),
    ] {
        let (said, _) = ask(&install, "normal", request, drafts(&[drafted; 6]));
        assert!(said.rest.contains(&format!("⚙ {tried} ")), "{request}: {}", said.rest);
    }
}

#[test]
fn a_search_for_words_of_the_file_answers_only_if_its_lines_bear_on_the_request() {
    let install = Install::new();
    install.write("pond.conf", "fish:\n  carp\ndepth = 40\n");
    for (request, search, is_answer) in [
        ("how deep a depth does pond.conf want", "grep -i 'depth' pond.conf", true),
        ("which fish does pond.conf want", "grep -i 'fish' pond.conf", false),
        ("which heron does pond.conf want", "grep -i 'carp' pond.conf", false),
        ("which depth does pond.conf want", "grep -i '40' pond.conf", false),
    ] {
        let blank = written("grep zebra pond.conf`", 0.001);
        let replies = [vec![blank.clone(), written(search, 0.5)], vec![blank; 3]].concat();
        let (said, requests) = ask(&install, "normal", request, replies);
        assert_eq!(said.succeeded, is_answer, "{request}: {}", said.answer);
        assert!(requests[1]["grammar"].as_str().unwrap().contains(r#""depth = 40""#));
        // The examples are about the user's own file.
        assert!(requests[0]["messages"][2].to_string().matches("pond.conf").count() > 1);
    }
}

#[test]
fn what_cannot_be_tried_is_proposed_only_when_drafted_twice() {
    let install = Install::new();
    let outside = install.path("outside");
    let command = format!("touch {}", outside.display());
    let (said, requests) =
        ask(&install, "yolo", "leave a mark upstairs", drafts(&[&command, &command]));
    assert_eq!((requests.len(), said.rest.matches('⚙').count()), (2, 1), "{}", said.rest);
    assert!(!said.succeeded && said.answer.contains("did not run") && !outside.exists());
}

#[test]
fn knowledge_needs_no_command_and_memories_reach_it() {
    let install = Install::new();
    assert!(
        ask(&install, "yolo", "remember that my tortoise's called Achilles", vec![]).0.succeeded
    );
    let replies = [drafts(&["answer"]), vec![say("Achilles.")]].concat();
    let (said, requests) = ask(&install, "normal", "what is my tortoise called", replies);
    assert_eq!((said.answer.as_str(), said.rest.contains('⚙')), ("Achilles.\n", false));
    assert!(
        requests.iter().all(|request| request.to_string().contains("tortoise's called Achilles"))
    );
}

#[test]
fn a_general_question_is_answered_after_a_draft_that_led_nowhere() {
    let replies = [drafts(&["false", "false", "answer"]), vec![say("Lima.")]].concat();
    let (said, _) = ask(&with_logs(), "normal", "what is the capital of Peru", replies);
    assert_eq!(said.answer, "Lima.\n", "{}", said.rest);
}

#[test]
fn a_larger_model_runs_the_loop_and_each_step_only_adds_to_its_prompt() {
    let install = with_logs();
    let calling = |tool: &str, arguments: Value| {
        written(
            &format!(
                "<tool_call>\n{}\n</tool_call>",
                json!({"name": tool, "arguments": arguments})
            ),
            0.5,
        )
    };
    let (runtime, server) = serving([
        written("", 1.0),
        calling("change_directory", json!({"path": "logs"})),
        calling("run_command", json!({"command": "head -1 db.log", "reason": "to see"})),
        written("It is up.", 0.5),
    ]);
    let said =
        said(aish(&install, &runtime, "").args(["--ask", "step into logs and see how the db is"]));
    assert_eq!(said.answer, "It is up.\n", "{}", said.rest);
    let requests = server.requests();
    let messages = |step: usize| requests[step]["messages"].as_array().unwrap();
    assert!(messages(3).starts_with(messages(2)) && messages(2).starts_with(messages(1)));
    assert!(messages(3).last().unwrap().to_string().contains("db is up"));
    assert!((2..7).contains(&requests[1]["tools"].as_array().unwrap().len()));
}

fn at_prompt(mut command: Command) -> Terminal {
    command.env("PS1", "$ ").env("TERM", "xterm");
    let mut terminal = Terminal::spawn(command);
    wait_for_line(&mut terminal, "$ ");
    terminal
}

fn wait_for_line(terminal: &mut Terminal, line: &str) {
    terminal.wait_until(line, |terminal| terminal.before_cursor() == line);
}

/// Keys that come too soon after a question are ignored, as type-ahead.
fn reply(terminal: &mut Terminal, question: &str, key: &str) {
    terminal.wait_for(question);
    std::thread::sleep(std::time::Duration::from_millis(500));
    terminal.enter(key);
}

#[test]
fn the_shell_moves_and_an_approved_command_becomes_an_example() {
    let install = with_logs();
    let (runtime, server) = serving(drafts(&["rm db.log", "rm db.log", "touch x", "touch x"]));
    let mut terminal = at_prompt(aish(&install, &runtime, "commands"));
    wait_for_line(terminal.enter("?go to the logs folder").wait_for("is now"), "$ ");
    reply(terminal.enter("?prune the dullest"), "apply?", "y");
    wait_for_line(terminal.wait_for("Done: deleted"), "$ ");
    terminal.enter(":memory").wait_for("example-prune-the-dullest: prune the dullest → rm db.log");
    said(aish(&install, &runtime, "commands").args(["--ask", "prune the dullest again"]));
    assert!(server.requests()[2].to_string().contains("approved: prune the dullest => rm db.log"));
}

#[test]
fn giving_up_offers_a_larger_backend_and_then_the_best_command() {
    let install = with_logs();
    let commands = drafts(&["rm logs/db.log", "rm logs/mail.log", "rm logs/*"]);
    let script = [commands, vec![written("rm logs/web.log`", 0.5)]].concat();
    let (runtime, _server) = serving([script.clone(), script].concat());
    let larger = ModelServer::start([say("None is dull.")]);
    let mut command = aish(&install, &runtime, "commands");
    command
        .envs(larger.environment())
        .env("AISH_BACKEND", "local")
        .env("OPENAI_API_KEY", "sk-test-key");
    let mut terminal = at_prompt(command);
    reply(terminal.enter("?remove the dullest of the logs"), "ask openai instead?", "n");
    wait_for_line(&mut terminal, "$ rm logs/web.log");
    wait_for_line(terminal.send("\x15\x0c"), "$ ");
    terminal.wait_until("a clear screen", |terminal| !terminal.screen().contains("instead?"));
    assert!(larger.requests().is_empty());
    reply(terminal.enter("?remove the dullest of the logs"), "ask openai instead?", "y");
    wait_for_line(terminal.wait_for("None is dull."), "$ ");
    assert_eq!(logs_left(&install).len(), 3);
}

#[test]
fn a_variable_is_exported_in_the_users_shell() {
    let (install, (runtime, _server)) = (Install::new(), serving([]));
    let mut terminal = at_prompt(aish(&install, &runtime, "commands"));
    reply(terminal.enter("?set the environment variable SEASON to 'late spring'"), "run it?", "y");
    wait_for_line(terminal.wait_for("Exported."), "$ ");
    terminal.enter("printenv SEASON | tr a-z A-Z").wait_for("LATE SPRING");
}

#[test]
fn a_long_fact_is_remembered_whole() {
    let install = Install::new();
    let request =
        format!("remember that my tortoise is {}old and called Achilles", "very ".repeat(220));
    assert!(ask(&install, "yolo", &request, vec![]).0.succeeded);
    let (runtime, _server) = serving([]);
    let recalled = said(install.command(&runtime).arg(":memory"));
    assert!(recalled.answer.contains("Achilles"), "{}{}", recalled.answer, recalled.rest);
}

#[test]
fn a_dead_or_missing_server_is_one_line() {
    let (install, runtime) = (Install::new(), TempDir::new().unwrap());
    let ask = || {
        said(
            install
                .command(&runtime)
                .arg("--model")
                .arg(install.path("own.gguf"))
                .args(["--ask", "hello"]),
        )
    };
    let dead = ask();
    assert!(!dead.succeeded && dead.rest.contains("the local model stopped"), "{}", dead.rest);
    std::fs::remove_file(install.path("bin/aish-model")).unwrap();
    let missing = ask();
    assert!(
        !missing.succeeded && missing.rest.contains("aish-model is missing"),
        "{}",
        missing.rest
    );
    assert_eq!((dead.rest.lines().count(), missing.rest.lines().count()), (1, 1));
}

#[test]
fn a_command_for_the_users_line_is_written_and_never_tried() {
    let install = with_logs();
    let (runtime, server) = serving(drafts(&["rm logs/db.log", "wc -l logs/db.log", "answer"]));
    let mut terminal = Terminal::spawn(aish(&install, &runtime, "commands"));
    let mut offers = |keys: &str, line: &str| {
        terminal.send(keys).wait_until(line, |terminal| terminal.before_cursor().ends_with(line));
    };
    offers("", "> ");
    offers("remove the dullest of the logs\x1bg", "> rm logs/db.log");
    offers("\x15wc -l logs/database.log\r", "status 1 > ");
    offers("\x1ba", "> wc -l logs/db.log");
    assert!(server.requests().pop().unwrap().to_string().contains("No such file"));
    terminal.send("\x15why is the sky so blue\x1bg").wait_for("I could not work out a command");
    assert_eq!(logs_left(&install).len(), 3);
}
