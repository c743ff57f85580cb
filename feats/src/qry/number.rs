//! Numbers as spreadsheets and statistics programs save them.

/// A float holds no more.
const MOST_DIGITS: usize = 15;
const UNITS: [char; 6] = ['$', '€', '£', '¥', '₹', '%'];
const STAND_FOR_NONE: &[&str] = &["-", "na", "n/a", "#n/a", "nan", "null"];

/// Not a code such as `007` or `+31`, which would lose a part of itself.
pub fn is_plain(cell: &str) -> bool {
    let is_code = matches!(cell.as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..])
        || cell.len() > MOST_DIGITS && !cell.contains('.');
    !is_code && cell.parse::<f64>().is_ok_and(f64::is_finite)
}

pub fn is_missing(cell: &str) -> bool {
    STAND_FOR_NONE.iter().any(|it| it.eq_ignore_ascii_case(cell))
}

pub fn unit(cell: &str) -> Option<&str> {
    cell.matches(UNITS).next()
}

/// `$1,200.50` is `1200.50`, and so is `1.200,50 €` where the decimal mark is a comma.
pub fn made_plain(cell: &str, decimal_mark: char) -> Option<String> {
    let (sign, rest) = cell.strip_prefix('-').map_or(("", cell), |rest| ("-", rest));
    let rest = rest.trim_matches(UNITS).trim();
    let (whole, fraction) = rest.split_at(rest.find(decimal_mark).unwrap_or(rest.len()));
    let groups = Vec::from_iter(whole.split(if decimal_mark == '.' { ',' } else { '.' }));
    let are_thousands = groups.len() == 1
        || matches!(groups[0].trim_start_matches('-').len(), 1..=3)
            && groups[1..].iter().all(|group| group.len() == 3);
    let plain = format!("{sign}{}{}", groups.concat(), fraction.replacen(decimal_mark, ".", 1));
    (are_thousands && is_plain(&plain)).then_some(plain)
}
