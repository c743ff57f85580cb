//! Keeping text within a message's bounds.

const GAP: &str = "\n[... a part is left out here, for lack of room ...]\n";

/// Keeps about `head` bytes of a text's start and `tail` of its end, if that makes it shorter.
pub fn leave_out_middle(text: &mut String, head: usize, tail: usize) {
    if text.len() > head + GAP.len() + tail {
        let middle = text.floor_char_boundary(head)..text.ceil_char_boundary(text.len() - tail);
        text.replace_range(middle, GAP);
    }
}
