//! The words of a request that say what it is about.

/// English words that any request may hold.
const COMMON: &str = "a about ago all also am an and any are as at be been but by can command \
    could did do does for from had has have here how i if in into is it its just last me month my \
    of on one or our please ran s should so some t that the their them then there these this those \
    to up us use used user using was we week were what when where which who why will with would \
    yesterday you your";

/// Every word, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

pub fn keywords(text: &str) -> impl Iterator<Item = String> {
    static SORTED: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| COMMON.split(' ').collect());
    words(text).filter(|word| SORTED.binary_search(&word.as_str()).is_err())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_words_are_left_out() {
        assert!(COMMON.split(' ').is_sorted());
        assert!(keywords("That FFmpeg command I used last month?").eq(["ffmpeg"]));
    }
}
