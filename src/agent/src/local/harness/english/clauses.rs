//! Splitting a request into the steps that each take a command.

use super::Sentence;

const JOINTS: &str = "and|then|also|finally|afterwards|after that|and after|please|just|now";

pub fn clauses(request: &str) -> Vec<Sentence> {
    let whole = Sentence::new(request);
    let joints = whole.all(JOINTS);
    let is_joint = |index: usize| joints.iter().any(|joint| joint.contains(&index));
    let mut clauses = Vec::new();
    let mut start = 0;
    for word in whole.words.iter().filter(|word| !is_joint(word.index)) {
        let Some(last) = whole.words[..word.index].iter().rfind(|word| !is_joint(word.index))
        else {
            continue;
        };
        let is_joined = (last.index + 1..word.index).any(|index| whole.is_at(index, "and|then"));
        if is_joined || last.ends_phrase {
            let before = Sentence::new(&whole.text[start..last.place.end]);
            if is_step(&before, &Sentence::new(&whole.text[word.place.start..]), is_joined) {
                clauses.push(before);
                start = word.place.start;
            }
        }
    }
    clauses.push(Sentence::new(&whole.text[start..]));
    clauses.into_iter().flat_map(spelt_out).collect()
}

/// Two steps with one verb: "set a to 1 and b to 2 in x.ini".
fn spelt_out(clause: Sentence) -> Vec<Sentence> {
    let halves = || {
        let verb = clause.order("move|copy|rename|set|replace")?;
        let joints = clause.all("to|into|with");
        let [first, second] =
            &joints.iter().filter(|joint| joint.start > verb.end).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let and = (first.end + 1..second.start.checked_sub(1)?)
            .find(|&index| clause.is_at(index, "and"))?;
        let place = clause.all("in").into_iter().find(|found| {
            found.start > second.end && !(first.end..and).any(|index| clause.is_at(index, "in"))
        });
        let from = |index: usize| &clause.text[clause.words[index].place.start..];
        let up_to = |index: usize| &clause.text[..clause.words[index].place.start];
        let place = place.map_or("", |found| from(found.start));
        Some([format!("{}{place}", up_to(and)), format!("{}{}", up_to(verb.end), from(and + 1))])
    };
    halves().map_or_else(
        || vec![Sentence::new(&clause.text)],
        |halves| halves.iter().map(|half| Sentence::new(half)).collect(),
    )
}

/// Whether `after` is a step of its own, and not the rest of what `before` began.
fn is_step(before: &Sentence, after: &Sentence, is_joined: bool) -> bool {
    let opens = |cues| after.order(cues).is_some_and(|found| found.start == 0);
    let asks = opens("looking") || after.is_at(0, "what|which|how|who|when|where");
    let saves_result = opens("save|append")
        && after.has("pronoun|result|output|number|total|list")
        && (!before.wants_change() || before.orders("sort|filter|combine|dedupe"))
        && !before.has("most|largest|smallest");
    let is_one_edit = before.orders("keep") && opens("delete")
        || before.orders("sort") && after.has("duplicate")
        || before.has("duplicate") && after.has("sort|alphabetical");
    let has_substance = after.topics().iter().any(|word| !word.is("hash|name|id|why"))
        || after.has("count|total|largest|smallest|newest|oldest|size");
    let is_whole = before.wants_change() || before.orders("looking") || before.is_question();
    let begins = opens("changing") && !opens("keep|call it|name it")
        || asks && (is_joined && has_substance || before.wants_change());
    before.words.len() > 1 && is_whole && begins && !saves_result && !is_one_edit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_split_only_between_steps() {
        let split = |request| {
            clauses(request).into_iter().map(|one| one.text).collect::<Vec<_>>().join(" / ")
        };
        assert_eq!(
            split("make a folder x, move a.txt into it and then list it"),
            "make a folder x / move a.txt into it / list it"
        );
        assert_eq!(
            split("how many files are here and which is biggest?"),
            "how many files are here / which is biggest?"
        );
        assert_eq!(
            split("set a to 1 and b to 2 in x.ini"),
            "set a to 1 in x.ini / set b to 2 in x.ini"
        );
        for whole in [
            "copy a.txt and b.txt to x",
            "sort a.txt and save it as b.txt",
            "in a.txt, replace x with y",
            "append \"stop, then delete it\" to a.txt",
            "did it fail? if so why",
            "",
        ] {
            assert_eq!(split(whole), whole);
        }
    }
}
