//! Sums in words, as awk's expressions. A small model gets them wrong.

use crate::local::harness::english::Sentence;
use crate::local::harness::scene::Scene;

const OPERATORS: &[(&str, &str)] = &[
    ("plus|+", "+"),
    ("minus|-", "-"),
    ("times|multiplied by|x|*|×", "*"),
    ("divided by|/|÷", "/"),
    ("to the power of|to the power|^|**", "^"),
    ("mod|modulo", "%"),
    ("percent of|% of", "/ 100 *"),
    ("squared", "^ 2"),
    ("cubed", "^ 3"),
];

/// The names of a unit, what it measures, and its size.
const UNITS: &[(&str, &str, f64)] = &[
    ("second|sec", "time", 1.0),
    ("minute|min", "time", 60.0),
    ("hour", "time", 3600.0),
    ("day", "time", 86_400.0),
    ("week", "time", 604_800.0),
    ("byte", "size", 1.0),
    ("kib|kibibyte|kb|kilobyte", "size", 1024.0),
    ("mib|mebibyte|mb|megabyte", "size", 1_048_576.0),
    ("gib|gibibyte|gb|gigabyte", "size", 1_073_741_824.0),
    ("mm|millimetre|millimeter", "length", 0.001),
    ("cm|centimetre|centimeter", "length", 0.01),
    ("metre|meter", "length", 1.0),
    ("km|kilometre|kilometer", "length", 1000.0),
    ("inch", "length", 0.0254),
    ("foot|feet|ft", "length", 0.3048),
    ("mile", "length", 1609.344),
    ("gram", "mass", 1.0),
    ("kg|kilogram|kilo", "mass", 1000.0),
    ("ounce|oz", "mass", 28.349_523_125),
    ("pound|lb|lbs", "mass", 453.592_37),
];

pub fn expression(scene: &Scene) -> Option<String> {
    let based = scene.sentence.words.iter().find_map(|word| {
        u64::from_str_radix(word.text.strip_prefix("0x")?, 16).ok().map(|_| word.text.clone())
    });
    if let Some(number) = based.filter(|_| scene.sentence.has("decimal")) {
        return Some(u64::from_str_radix(&number[2..], 16).ok()?.to_string());
    }
    let is_mode = |text: &&str| {
        text.len() == 9
            && text.bytes().zip(b"rwxrwxrwx").all(|(own, set)| own == *set || own == b'-')
    };
    if let Some(mode) = scene.sentence.words.iter().map(|word| word.text.as_str()).find(is_mode) {
        return Some(format!(
            "{:o}",
            mode.bytes().fold(0, |bits, own| bits << 1 | u32::from(own != b'-'))
        ));
    }
    // Units come apart from their numbers, and operators from both.
    let spaced = regex::Regex::new(r"([0-9])([^0-9., ])|([+*/^×÷%])([0-9])")
        .ok()?
        .replace_all(&scene.sentence.text, "$1$3 $2$4");
    let sentence = Sentence::new(&spaced.replace(" - ", " minus "));
    (scene.sources().next().is_none() && !sentence.has("file|folder"))
        .then(|| conversion(&sentence).or_else(|| calculation(&sentence)))?
}

fn calculation(sentence: &Sentence) -> Option<String> {
    let numbers =
        sentence.words.iter().filter_map(|word| Some((word.index, word.quantity()?.0.to_string())));
    let operators = OPERATORS.iter().flat_map(|(cues, sign)| {
        sentence.all(cues).into_iter().map(|found| (found.start, (*sign).to_owned()))
    });
    let mut tokens: Vec<_> = numbers.chain(operators).collect();
    tokens.sort();
    let text = tokens.into_iter().map(|(_, token)| token).collect::<Vec<_>>().join(" ");
    if sentence.has("square root|sqrt") {
        return text.parse::<f64>().ok().map(|number| format!("sqrt({number})"));
    }
    regex::Regex::new(r"^[0-9.]+( [-+*/^%] [0-9.]+)+$").ok()?.is_match(&text).then_some(text)
}

fn conversion(sentence: &Sentence) -> Option<String> {
    let given = sentence
        .words
        .iter()
        .find(|word| word.quantity().is_some())
        .or_else(|| sentence.words.iter().rfind(|word| word.is("a|an")))?;
    let number = given.quantity().map_or(1.0, |(number, _)| number);
    let unit = sentence.words[given.index + 1..].iter().find(|word| !word.is("degree|°"))?;
    match (
        unit.is("fahrenheit|f|°f") && sentence.has("celsius|c"),
        unit.is("celsius|c|°c") && sentence.has("fahrenheit|f"),
    ) {
        (true, _) => return Some(format!("({number} - 32) / 1.8")),
        (_, true) => return Some(format!("{number} * 1.8 + 32")),
        _ => {}
    }
    let from = UNITS.iter().find(|own| unit.is(own.0))?;
    let to = UNITS.iter().find(|own| own.1 == from.1 && own.0 != from.0 && sentence.has(own.0))?;
    Some(format!("{number} * {} / {}", from.2, to.2))
}
