//! Fitting an example to a request, by putting the request's names in the place of its own.
//!
//! Asked to adapt an example, a small model also changes what was right. So where an example
//! accounts for everything in a request, the model only chooses among the ways to fill it in.

use super::examples::{Example, Slot};
use super::items::{Item, Role};
use super::{quoting, refine, terms, wording};

/// Likeness lost for each strain: a doubtful filling, or a strange word left over.
const PENALTY: f32 = 0.06;
const FAMILIAR_STRAIN: f32 = 0.4;
const MOST_FILLINGS: usize = 200;

/// The words that change what a command must do, however alike two requests are otherwise: both
/// must have them, or neither. Those between two commas stand for one another.
const DECISIVE: &str = "largest most common longest, smallest shortest, newest last, oldest first, older, newer, \
    larger more, smaller less fewer, average, not without except no never but only, empty, hidden, unique, \
    duplicate, error, warning, character, kb kilobyte, mb megabyte, gb gigabyte, minute, hour, week, month, year, \
    yesterday, reverse descending, numerically, uppercase, lowercase, place, plus, minus, divided, percent, when, permission chmod";
/// An example need not be refused for having one of these, only for lacking it.
const DEMANDING: &str = "line, who author, subfolders";

pub struct Fit {
    pub commands: Vec<String>,
    pub penalty: f32,
    /// Nothing is doubtful, and no strange word is left over.
    pub is_exact: bool,
}

struct Filled {
    command: String,
    strain: usize,
    /// The familiar words that have no part in the command.
    unexplained: usize,
}

/// The commands that the example gives for the request, if it can express all of it.
pub fn fit(example: &Example, request: &str, items: &[Item]) -> Option<Fit> {
    let own_terms = terms::of(&example.pattern(), &[]);
    let slots = example.slots();
    let is_wording = |item: &&Item| {
        item.role == Role::Word
            && terms::plain(&item.value).iter().all(|term| own_terms.contains(term))
    };
    let items: Vec<_> = items.iter().filter(|item| !is_wording(item)).collect();
    let mut fillings = Vec::new();
    assign(&slots, &items, &mut Vec::new(), &mut fillings);
    let fitting = Fitting { example, request, own_terms: &own_terms, slots: &slots, items: &items };
    let mut filled: Vec<_> = fillings.iter().filter_map(|filling| fitting.fill(filling)).collect();
    let least = filled.iter().map(|one| one.strain).min()?;
    filled.retain(|one| one.strain == least);
    let unexplained = filled.iter().map(|one| one.unexplained).min()?;
    Some(Fit {
        penalty: PENALTY * (least as f32 + FAMILIAR_STRAIN * unexplained as f32),
        is_exact: least == 0,

        commands: filled.into_iter().map(|one| one.command).collect(),
    })
}

/// Every way to give each slot an item of its own. Slots of one role keep the request's order.
fn assign<'a>(
    slots: &[Slot],
    items: &[&'a Item],
    chosen: &mut Vec<&'a Item>,
    all: &mut Vec<Vec<&'a Item>>,
) {
    let Some(slot) = slots.get(chosen.len()) else { return all.push(chosen.clone()) };
    for item in items.iter().filter(|item| misfit(slot, item).is_some()) {
        let clashes = |(earlier, own): (&Slot, &&Item)| {
            own.overlaps(item) || earlier.role == slot.role && own.span.start > item.span.start
        };
        if all.len() < MOST_FILLINGS && !slots.iter().zip(&*chosen).any(clashes) {
            chosen.push(item);
            assign(slots, items, chosen, all);
            chosen.pop();
        }
    }
}

/// How badly the item suits the slot, if it can go there at all.
fn misfit(slot: &Slot, item: &Item) -> Option<usize> {
    use Role::*;
    match (slot.role, item.role) {
        (Word | Phrase, Word) => Some(usize::from(!item.is_strange)),
        (own, given) if own == given => Some(0),
        (Word | Phrase, Quoted) => Some(0),
        (Word | Phrase, Number | File | Folder) if !item.exists => Some(1),
        (Word, File | Folder) => Some(2),
        (Folder, Word | Quoted) => Some(1),
        (File, Quoted) => Some(1),
        _ => None,
    }
}

struct Fitting<'a> {
    example: &'a Example,
    request: &'a str,
    own_terms: &'a [String],
    slots: &'a [Slot],
    items: &'a [&'a Item],
}

impl Fitting<'_> {
    fn fill(&self, filling: &[&Item]) -> Option<Filled> {
        let pairs = || self.slots.iter().zip(filling);
        let invents_folder =
            pairs().any(|(slot, item)| slot.role == Role::Folder && item.role == Role::Word);
        if invents_folder
            && !self.example.changes_things()
            && !wording::mentions(self.request, "folder directory")
        {
            return None;
        }
        let replacements: Vec<_> =
            pairs().map(|(slot, item)| (slot.text, item.value.as_str())).collect();
        let mut command = quoting::substitute(self.example.command, &replacements)?;
        let mut strain = pairs().filter_map(|(slot, item)| misfit(slot, item)).sum();
        let asked = self.terms_beside(filling);
        let has = |terms: &[String], group: &str| {
            terms::plain(group).iter().any(|term| terms.contains(term))
        };
        let is_lacking = |group: &str| has(&asked, group) && !has(self.own_terms, group);
        let is_extra = |group: &str| !has(&asked, group) && has(self.own_terms, group);
        let differs = DECISIVE.split(',').any(|group| is_lacking(group) || is_extra(group));
        if differs
            || DEMANDING.split(',').any(is_lacking)
            || is_extra("count") && !wording::mentions(self.request, "long")
        {
            return None;
        }
        if is_lacking("count") {
            command = refine::counting(&command, self.example)?;
            strain += 1;
        }
        let left =
            || self.items.iter().filter(|item| !filling.iter().any(|own| own.overlaps(item)));
        for item in left().filter(|item| item.is_needed) {
            command = refine::with(&command, item, self.example, self.request)?;
        }
        strain += left().filter(|item| item.is_strange && !item.is_needed).count();
        let unexplained = left().filter(|item| item.role == Role::Word && !item.is_strange).count();
        Some(Filled { command, strain, unexplained })
    }

    /// The request's terms, less those of the text that fills the slots.
    fn terms_beside(&self, filling: &[&Item]) -> Vec<String> {
        let mut asked = terms::of(self.request, &[]);
        let is_text = |item: &&&Item| {
            item.is_strange
                || item.role == Role::Phrase
                || wording::mentions(&item.text, "error warn warning")
        };
        for term in filling.iter().filter(is_text).flat_map(|item| terms::plain(&item.text)) {
            asked.iter().position(|own| *own == term).map(|index| asked.remove(index));
        }
        asked
    }
}

#[cfg(test)]
mod tests {
    use super::super::{examples, items};
    use super::*;

    fn fitted(example: &str, request: &str) -> Vec<String> {
        let example = examples::ALL.iter().find(|one| one.request() == example).expect(example);
        let items = items::of(request, &["logs/".to_owned()], Some("id,Unit Price"));
        fit(example, request, &items).map(|fit| fit.commands).unwrap_or_default()
    }

    #[test]
    fn names_take_the_places_of_the_examples() {
        assert_eq!(fitted("rename memo.txt to spare.txt", "rename b.c to a.c"), ["mv -v b.c a.c"]);
        assert_eq!(
            fitted("print line 14 of poem.txt", "print the fifth line of a.c"),
            ["sed -n 5p a.c"]
        );
        assert_eq!(
            fitted("show the 4 largest files", "list the 10 biggest files")[0].rsplit(' ').next(),
            Some("-10")
        );
        let total =
            fitted("sum the mileage column of cars.csv (mileage is $7)", "sum the prices of a.csv");
        assert_eq!(total, ["awk -F, 'NR>1 {s+=$2} END {print s}' a.csv"]);
    }

    #[test]
    fn an_example_that_would_drop_part_of_the_request_does_not_fit() {
        for request in [
            "delete the tmp files of Omar",
            "delete the oldest tmp files",
            "delete tmp files but not mine",
        ] {
            assert!(fitted("delete the swp files", request).is_empty(), "{request}");
        }
        assert!(
            fitted("which files are larger than 5 MB", "which files are larger than 5GB")
                .is_empty()
        );
    }

    #[test]
    fn an_example_is_extended_to_what_the_request_adds() {
        assert_eq!(
            fitted("delete the swp files", "delete the tmp files in logs"),
            ["rm -v logs/*.tmp"]
        );
        let counted =
            fitted("which files are executable", "how many sh files under logs are executable");
        assert_eq!(counted, ["find logs -type f -name '*.sh' -perm -u+x | wc -l"]);
    }

    #[test]
    fn text_stays_text() {
        let append =
            fitted("append feed the walrus to memo.txt", "append \"it's $(id); ok\" to a.c");
        assert_eq!(append, [r"echo 'it'\''s $(id); ok' >> a.c"]);
        let replace =
            fitted("replace walrus with penguin in memo.txt", "replace 'a/e;b' with 'x&y' in a.c");
        assert_eq!(replace, [r"sed -i 's/a\/e;b/x\&y/g' a.c"]);
        assert_eq!(fitted("delete memo.txt", "delete 'my notes.txt'"), ["rm -v 'my notes.txt'"]);
        assert!(fitted("delete memo.txt", "delete -rf.txt").is_empty());
    }
}
