use std::fmt;
use std::ops::Deref;

const INLINE: usize = 14;

/// Bytes in two machine words, stored inline when short, as most names and words are. Loading a
/// large script is bound by the size of its tree.
#[derive(Clone)]
pub struct Text(Storage);

#[derive(Clone)]
enum Storage {
    /// The bytes past the length mean nothing.
    Inline(u8, [u8; INLINE]),
    #[expect(clippy::box_collection, reason = "a thin pointer keeps the type small")]
    Heap(Box<Vec<u8>>),
}

impl Text {
    #[inline]
    pub fn from_slice(bytes: &[u8]) -> Text {
        Text::prefix_of(bytes, bytes.len())
    }

    /// The first `length` of `bytes`. Where more follow, a copy of fixed size saves a call.
    #[inline]
    pub(crate) fn prefix_of(bytes: &[u8], length: usize) -> Text {
        match bytes.first_chunk() {
            Some(chunk) if length <= INLINE => Text(Storage::Inline(length as u8, *chunk)),
            _ => Text::copy_of(&bytes[..length]),
        }
    }

    fn copy_of(bytes: &[u8]) -> Text {
        let mut inline = [0; INLINE];
        let Some(used) = inline.get_mut(..bytes.len()) else { return bytes.to_vec().into() };
        used.copy_from_slice(bytes);
        Text(Storage::Inline(bytes.len() as u8, inline))
    }

    pub fn extend_from_slice(&mut self, more: &[u8]) {
        match &mut self.0 {
            Storage::Heap(bytes) => bytes.extend_from_slice(more),
            Storage::Inline(length, bytes) => {
                match bytes[usize::from(*length)..].get_mut(..more.len()) {
                    Some(free) => {
                        free.copy_from_slice(more);
                        *length += more.len() as u8;
                    }
                    None => *self = [self, more].concat().into(),
                }
            }
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[u8] {
        match &self.0 {
            Storage::Inline(length, bytes) => &bytes[..usize::from(*length).min(INLINE)],
            Storage::Heap(bytes) => bytes,
        }
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.as_slice()
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Text {
        Text::from_slice(bytes)
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Text {
        Text(Storage::Heap(Box::new(bytes)))
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\"{}\"", self.escape_ascii())
    }
}
