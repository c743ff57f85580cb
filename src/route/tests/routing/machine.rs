use aish_route::{Choice, Meaning, Syntax, View};

const BUILTINS: &str = ": . [ alias break cd command continue echo enable eval exec exit export false \
    help history kill let printf pwd read return set source test true type unset wait";
const PROGRAMS: &str = "apt at cargo cat chmod chown clear code compare convert cp curl cut date dd df \
    diff du edit file find free gh git go grep head htop install ip join just killall last less ln \
    logger look ls mail make man mkdir more mount mv node nohup npm open patch ping pip pkill print ps \
    python reboot rename rg rm rmdir rsync say scp screen sed see service shred shutdown sleep sort split \
    ssh sudo systemctl tail tar top touch tree truncate umount unzip vim wall watch wc what whatis \
    which who write yes zip frobnicator";

#[derive(Default)]
pub struct Machine {
    /// Separated by spaces.
    pub files: &'static str,
    pub defined: Vec<(&'static str, Meaning)>,
    pub choice: Option<Choice>,
}

fn lists(names: &str, name: &[u8]) -> bool {
    names
        .split(' ')
        .any(|listed| [listed, listed.trim_end_matches('/')].map(str::as_bytes).contains(&name))
}

impl View for Machine {
    fn meaning(&self, name: &[u8]) -> Option<Meaning> {
        if let Some((_, meaning)) = self.defined.iter().find(|entry| entry.0.as_bytes() == name) {
            Some(meaning.clone())
        } else if lists(BUILTINS, name) || aish_syntax::is_reserved_word(name) {
            Some(Meaning::Builtin)
        } else {
            let is_script = name.strip_prefix(b"./").is_some_and(|file| self.file_exists(file));
            (is_script || lists(PROGRAMS, name)).then_some(Meaning::Program)
        }
    }

    fn file_exists(&self, path: &[u8]) -> bool {
        lists(self.files, path)
    }

    fn each_command(&self, visit: &mut dyn FnMut(&[u8])) {
        BUILTINS.split(' ').chain(PROGRAMS.split(' ')).for_each(|name| visit(name.as_bytes()));
    }

    fn syntax(&self, text: &[u8]) -> Syntax {
        Syntax::of(text, &aish_syntax::Options::default())
    }

    fn remembered(&self, _line: &[u8]) -> Option<Choice> {
        self.choice
    }
}
