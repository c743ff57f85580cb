//! Requests that a known sentence accounts for, and their near relations, which it must not.

use crate::install::{Install, Said, said, serving};
use std::process::Command;

const FIXTURE: &str = r#"
mkdir -p logs/old pics/trip bin conf empty
printf 'INFO up\nERROR a.b failed\nDEBUG aXb\n\nERROR [disk] full\n' >logs/web.log
echo up | tee logs/db.log logs/old/web.log logs/notes.txt >top.log
head -c 900 /dev/zero >pics/a.jpg; head -c 3000 /dev/zero >pics/B.JPG; head -c 1500 /dev/zero >pics/c.png
echo x >pics/trip/d.jpg
touch -d '40 days ago' pics/a.jpg; touch -d '2 days ago' pics/c.png
printf '#!/bin/sh\n# TODO\n' >bin/backup.sh; echo 'not a script' >bin/README
printf '# port = 1\ndebug = yes\nmax_size = 10 # kB\n[a]\nhost = x\n[b]\nhost = y\n' >conf/app.ini
printf 'id,town,Unit Price,state\n1,Oslo,100000.25,open\n2,Rome,20.5,shut\n3,Oslo,3,shut\n' >sales.csv
printf 'id,town,cost\n1,"Oslo, N",5\n' >quoted.csv
printf 'invoice,buyer,sum\n1,Ada,9\n2,Bo,9\n3,Cy,2\n' >invoices.csv
{ echo town,cost; yes Oslo,5 | head -2000; echo '"Rome, 7",'; } >long.csv
printf 'milk\r\nbread.com\r\neggs' >list.txt
echo odd | tee ./-rf >'$(x) y.txt'
"#;

/// What aish said, whether it turned to the model, and the files that differ afterwards.
fn ask(install: &Install, request: &str) -> (Said, bool, String) {
    let shell = |script: &str| {
        said(Command::new("sh").args(["-ec", script]).current_dir(install.path("work"))).answer
    };
    shell(&format!("find . -mindepth 1 -delete; umask 022; {FIXTURE}"));
    let state = || shell("find . -type f -printf '%P|%m ' -exec cksum {} \\;");
    let (before, (runtime, server)) = (state(), serving([]));
    let mut aish = install.command(&runtime);
    aish.env("AISH_LOCAL_COURSE", "commands").arg("--model").arg(install.path("own.gguf"));
    let said = said(aish.args(["--mode", "yolo", "--ask", request]));
    let after = state();
    let only_in = |one: &str, other: &str, mark: &str| {
        let lines = one.lines().filter(|line| !other.lines().any(|own| own == *line));
        let mut names = Vec::from_iter(lines.map(|it| it.split('|').next().unwrap()));
        names.sort_unstable();
        String::from_iter(names.iter().map(|name| format!("{mark}{name} ")))
    };
    let changes = only_in(&before, &after, "-") + &only_in(&after, &before, "+");
    (said, !server.requests().is_empty(), changes.trim_end().into())
}

#[test]
fn questions_are_answered() {
    let install = Install::new();
    for (request, answer) in [
        ("Could you tell me how many lines are in logs/web.log? Thanks", "5"),
        ("count the jpgs in pics", "3"),
        ("which files in pics are smaller than 2 KB and not jpgs", "pics/c.png"),
        ("which scripts in bin aren't executable", "bin/backup.sh"),
        ("find the files that contain TODO, except the logs", "./bin/backup.sh"),
        ("what's the second largest image", "1500 bytes  ./pics/c.png"),
        ("how many words are in each script", "3 ./bin/backup.sh"),
        ("search pics for files between 1 KB and 2 KB and count them", "1"),
        ("find the folders whose names start with tr", "./pics/trip"),
        ("first line of the backup script", "#!/bin/sh"),
        ("how many lines of logs/web.log don't say ERROR", "3"),
        ("what is max size set to in the app config", "max_size = 10 # kB"),
        ("total unit price of the sales, excluding Rome", "100003.25"),
        ("how many sales are shut and not from Oslo", "1"),
        ("which buyer has the highest sum in invoices.csv", "2,Bo,9\n1,Ada,9"),
        ("what is the most common word in bin/README", "      1 script\n      1 not\n      1 a"),
    ] {
        let (said, used_model, changes) = ask(&install, request);
        let own = said.answer.trim_matches(['`', '\n']);
        assert_eq!((own, used_model, &*changes), (answer, false, ""), "{request}: {}", said.rest);
    }
}

#[test]
fn a_repository_is_asked_and_told() {
    let install = Install::new();
    let setup = "git init -q; git config user.name Ines; git config user.email i@example.test
        mkdir scripts; echo 'import csv' >scripts/a.py; printf old >.gitignore; git add .
        git commit -qm First; git tag v1; git commit -qm Second --allow-empty; touch draft.txt";
    assert!(
        said(Command::new("sh").args(["-ec", setup]).current_dir(install.path("work"))).succeeded
    );
    for (request, answer) in [
        ("who wrote a.py", "Ines"),
        ("which scripts import csv", "scripts/a.py"),
        ("what's been committed since the last tag?", " Second"),
        ("which files have I changed but not committed yet", "?? draft.txt"),
        ("have git ignore draft.txt", "changed .gitignore (+2 -1)."),
    ] {
        let (runtime, _server) = serving([]);
        let mut aish = install.command(&runtime);
        aish.arg("--model").arg(install.path("own.gguf"));
        let said = said(aish.args(["--mode", "yolo", "--ask", request]));
        assert!(said.answer.trim_end().ends_with(answer), "{request}: {}", said.answer);
    }
}

#[test]
fn files_are_chosen_by_every_word() {
    let install = Install::new();
    for (request, expected) in [
        ("remove every log but web.log", "-logs/db.log -top.log"),
        ("delete all the log files in this folder", "-top.log"),
        ("delete the log files in logs, but not those in old", "-logs/db.log -logs/web.log"),
        ("delete the files in pics older than a month", "-pics/a.jpg"),
        ("delete the files smaller than 5 bytes, except the logs", "-$(x) y.txt --rf"),
        ("delete the two largest files in pics", "-pics/B.JPG -pics/c.png"),
        ("keep only the 2 newest files in pics", "-pics/a.jpg"),
        ("move the files in pics over 1 KB to empty, except the pngs", "-pics/B.JPG +empty/B.JPG"),
        ("copy all files except c.png from pics to empty", "+empty/B.JPG +empty/a.jpg"),
        ("delete every jpg in pics except the newest", "-pics/a.jpg"),
        (
            "copy everything in pics but a.jpg to empty",
            "+empty/B.JPG +empty/c.png +empty/trip/d.jpg",
        ),
        ("copy all pngs to pics/trip", "+pics/trip/c.png"),
        ("rename db.log to data.log", "-logs/db.log +logs/data.log"),
        ("make the backup script executable", "-bin/backup.sh +bin/backup.sh"),
        ("delete -rf", "--rf"),
        ("delete \"$(x) y.txt\"", "-$(x) y.txt"),
    ] {
        let (said, used_model, changes) = ask(&install, request);
        assert_eq!((&*changes, used_model), (expected, false), "{request}: {}", said.rest);
    }
}

#[test]
fn lines_are_edited_and_text_stays_text() {
    let install = Install::new();
    let (log, errors) = ("logs/web.log", "ERROR a.b failed\nERROR [disk] full\n");
    for (request, file, expected) in [
        ("drop the lines without ERROR from logs/web.log", log, errors),
        ("delete the lines of logs/web.log that are not ERROR", log, errors),
        ("keep only the lines with '[disk]' in logs/web.log", log, "ERROR [disk] full\n"),
        ("keep only the a.b lines in logs/web.log", log, "ERROR a.b failed\n"),
        ("trim logs/web.log to its last 2 lines", log, "\nERROR [disk] full\n"),
        ("delete the last 4 lines of logs/web.log", log, "INFO up\n"),
        ("replace 'up' with 'a&b/e;w' in top.log", "top.log", "a&b/e;w\n"),
        ("remove the lines that don't end in '.com' from list.txt", "list.txt", "bread.com\r\n"),
        ("add \"$tea\" to list.txt", "list.txt", "milk\r\nbread.com\r\neggs\n$tea\n"),
        ("remove everything but the first line of logs/web.log", log, "INFO up\n"),
        (
            "replace 'e' with 'E' in list.txt, except on the last line",
            "list.txt",
            "milk\r\nbrEad.com\r\neggs",
        ),
        ("drop the shut sales", "sales.csv", "id,town,Unit Price,state\n1,Oslo,100000.25,open\n"),
        ("save the Rome sales to r.csv", "r.csv", "id,town,Unit Price,state\n2,Rome,20.5,shut\n"),
    ] {
        let (said, ..) = ask(&install, request);
        let text = std::fs::read_to_string(install.path("work").join(file)).unwrap_or_default();
        assert_eq!(text, expected, "{request}: {}", said.rest);
    }
    for (request, line) in [
        ("turn debug off in conf/app.ini", "\ndebug = no\n"),
        ("raise max_size to 20 in app.ini", "\nmax_size = 20 # kB\n"),
    ] {
        let (said, ..) = ask(&install, request);
        let text = std::fs::read_to_string(install.path("work/conf/app.ini")).unwrap();
        assert!(text.contains(line), "{request}: {}", said.rest);
    }
}

#[test]
fn what_is_unclear_or_has_a_word_too_many_goes_to_the_model() {
    let install = Install::new();
    let unclear = [
        "delete the files",
        "delete the jpgs",
        "delete the log file",
        "delete web.log",
        "delete sales",
        "delete the backup file",
        "remove every log but wbe.log",
        "create a hidden folder",
        "move everything in pics to empty, except the pngs",
        "move the jpgs in pics",
        "replace tabs with dots in list.txt",
        "replace 'milk' with \"it's\" in list.txt",
        "delete the lines that are bread from list.txt",
        "keep only the fresh lines in list.txt",
        "remove the comments from backup.sh",
        "change host to z in app.ini",
        "add 'DB_PASSWORD=correct-horse' to list.txt",
        "total cost in quoted.csv",
        "total state in sales.csv",
        "average cost in long.csv",
        "biggest invoice in invoices.csv",
        "how many haskell processes are running",
    ];
    let words = Vec::from_iter("delete all jpgs in pics older than 3 days".split(' '));
    let longer = (0..=words.len()).flat_map(|at| {
        let (start, end) = (words[..at].join(" "), words[at..].join(" "));
        ["never", "haskell"].map(|extra| format!("{start} {extra} {end}"))
    });
    for request in unclear.map(String::from).into_iter().chain(longer) {
        let (said, used_model, changes) = ask(&install, &request);
        assert_eq!((used_model, &*changes), (true, ""), "{request}: {}", said.rest);
    }
}
