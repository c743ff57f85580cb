//! The known sentences and the model's examples: `examples.txt`, `idioms/` and `phrases.txt`.

use super::command::{Command, path};
use super::pattern::{Form, Matcher, Pattern, Phrases};
use super::slot::{Scene, Slot};
use super::tree::Tree;
use super::words::Word;
use std::sync::LazyLock;

/// The command of a sentence that is there to keep later ones from matching.
const UNCLEAR: &str = "unclear";
/// The samples that stand for a file which is there already.
const FILES: &str = "poem.txt memo.txt daemon.log web.log daemon.conf cars.csv manifest.json \
    readings.txt one.dat zoo.py launch.sh";
/// The sample for the folder that a command works in.
const FOLDER: &str = "vendor";
const TEXTS: [&str; 5] = [
    include_str!("examples.txt"),
    include_str!("idioms/knowledge.txt"),
    include_str!("idioms/machine.txt"),
    include_str!("idioms/text.txt"),
    include_str!("idioms/trees.txt"),
];

static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
    let mut phrases = Phrases::new();
    for line in lines(include_str!("phrases.txt")) {
        let (name, rest) = line.split_once(" =").expect("a phrase has a name");
        let (pattern, text) = rest.split_once("=>").unzip();
        let pattern = Pattern::parse(pattern.unwrap_or(rest));
        phrases.entry(name).or_default().push(Form { pattern, text: text.map(str::trim) });
    }
    phrases
});

static SENTENCES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let (mut examples, mut waiting) = (Vec::new(), Vec::new());
    for line in TEXTS.into_iter().flat_map(lines) {
        match line.split_at_checked(2) {
            Some((mark @ ("= " | "# " | "~ "), sentence)) => waiting.push((mark, sentence)),
            _ => examples.extend(waiting.drain(..).map(|(mark, sentence)| Example {
                pattern: Pattern::parse(sentence),
                is_instant: mark != "# ",
                is_shown: mark != "~ ",
                command: line,
            })),
        }
    }
    examples
});

pub struct Example {
    pattern: Pattern,
    /// Whether a request that it matches gets the command without the model.
    pub is_instant: bool,
    /// Whether the model may see it.
    is_shown: bool,
    pub command: &'static str,
}

fn lines(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('%'))
}

/// Those for the model.
pub fn all() -> impl Iterator<Item = &'static Example> {
    SENTENCES.iter().filter(|example| example.is_shown)
}

fn lengths(name: &'static str, words: &[Word]) -> Vec<usize> {
    Matcher { phrases: &PHRASES, scene: &Scene::of(&Tree::default()) }.lengths(name, words)
}

/// How many of the first words make the named phrase, if any do.
pub fn phrase(name: &'static str, words: &[Word]) -> Option<usize> {
    lengths(name, words).into_iter().max().filter(|&length| length > 0)
}

/// Whether the named phrase is anywhere among the words.
pub fn has_phrase(name: &'static str, words: &[Word]) -> bool {
    (0..words.len()).any(|start| phrase(name, &words[start..]).is_some())
}

/// The command of the first sentence that accounts for every word of the request, courtesies apart.
pub fn command_for(request: &[Word], scene: &Scene) -> Option<String> {
    let matcher = Matcher { phrases: &PHRASES, scene };
    let is_closing = |&length: &usize| {
        lengths("<closing>", &request[request.len() - length..]).contains(&length)
    };
    let ends = Vec::from_iter((0..=request.len()).filter(is_closing));
    let command = lengths("<greeting>", request).into_iter().find_map(|start| {
        let mut instants = SENTENCES.iter().filter(|example| example.is_instant);
        instants.find_map(|it| matcher.command((&it.pattern, it.command), &request[start..], &ends))
    });
    command.filter(|command| command != UNCLEAR)
}

impl Example {
    pub fn sentence(&self, mut slot: impl FnMut(&Slot) -> String) -> String {
        self.pattern.sentence(&PHRASES, &mut slot)
    }

    /// The request and the command as the model is shown them. It copies an example's paths more
    /// readily than it takes the user's, so `file` or else `folder` is put in their place.
    pub fn about(&self, file: Option<&str>, folder: Option<&str>) -> [String; 2] {
        let both = [self.sentence(|slot| slot.shown.to_owned()), self.command.to_owned()];
        let swap = self.file().zip(file).or(folder.map(|folder| (FOLDER, folder)));
        let Some((sample, own)) = swap else { return both };
        both.map(|text| text.replace(sample, &path(own)))
    }

    /// The sample for the file that it works on.
    pub fn file(&self) -> Option<&'static str> {
        self.samples().into_iter().find(|sample| FILES.split(' ').any(|file| file == *sample))
    }

    /// The request with the kinds of its names in their place, which is all that likeness should go by.
    pub fn outline(&self) -> String {
        let sentence = self.sentence(|slot| match slot.sample {
            _ if slot.is_folder() => "folder/".into(),
            own if own.contains('.') || own.parse::<u32>().is_ok() => own.into(),
            _ => "xyz".into(),
        });
        sentence.split(", where ").next().unwrap_or_default().into()
    }

    /// What is particular to the example, and must not reach a real command.
    pub fn samples(&self) -> Vec<&'static str> {
        let mut samples = Vec::new();
        self.sentence(|slot| {
            samples.push(slot.sample);
            String::new()
        });
        samples
    }

    /// Whether its programs are installed.
    pub fn can_run(&self) -> bool {
        let missing = Command::parse(self.command).and_then(|command| command.missing_program());
        missing.is_none_or(|program| self.samples().contains(&program))
    }
}

#[cfg(test)]
mod tests {
    use super::super::words::words;
    use super::*;
    use std::fs;

    #[test]
    fn a_command_refers_only_to_what_its_sentence_fills() {
        let forms = PHRASES.values().flatten().filter_map(|it| Some((&it.pattern, it.text?)));
        let instants = SENTENCES.iter().filter(|it| it.is_instant);
        let all = Vec::from_iter(forms.chain(instants.map(|it| (&it.pattern, it.command))));
        let mut keys = Vec::from_iter(all.iter().flat_map(|it| it.0.filled(&PHRASES, false)));
        keys.retain(|key| key.len() > 3 && *key != ".git");
        keys.extend(PHRASES.keys());
        keys.sort_by_key(|key| (usize::MAX - key.len(), *key));
        keys.dedup();
        for (pattern, text) in all {
            let filled = [false, true].map(|always| pattern.filled(&PHRASES, always));
            keys.iter().fold(text.to_owned(), |rest, key| {
                let is_filled = filled[usize::from(!key.starts_with('<'))].contains(key);
                assert!(is_filled || !rest.contains(key), "{key} in {text}");
                rest.replace(key, "")
            });
        }
    }

    #[test]
    fn every_example_parses_and_one_that_is_instant_gives_its_own_command() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["poem.txt", "memo.txt", "daemon.log", "one.dat", "two.dat"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        for name in ["vendor", "attic"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        let tree = Tree::survey(folder.path());
        for example in all() {
            assert!(Command::parse(example.command).is_some(), "{}", example.command);
            let [request, command] =
                example.about(None, None).map(|it| it.replace("ffmpeg", "env"));
            if example.is_instant {
                assert_eq!(command_for(&words(&request), &Scene::of(&tree)), Some(command));
            }
        }
    }
}
