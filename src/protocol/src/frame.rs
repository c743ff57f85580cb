//! A frame is a four-byte little-endian length, then that much JSON.

use serde::{Serialize, de::DeserializeOwned};
use std::io::{self, Read};

/// The largest message. It has room for a document or several images.
pub const LIMIT: usize = 64 << 20;

const HEADER: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a message of {0} bytes is over the limit of {mib} MiB", mib = LIMIT >> 20)]
    TooLarge(usize),
    #[error("a malformed message: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, Error> {
    let mut frame = vec![0; HEADER];
    serde_json::to_writer(&mut frame, message)?;
    let length = within_limit(frame.len() - HEADER)? as u32;
    frame[..HEADER].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// Removes the first message from the bytes received so far, if all of it has arrived.
pub fn take<T: DeserializeOwned>(received: &mut Vec<u8>) -> Result<Option<T>, Error> {
    let Some((header, rest)) = received.split_first_chunk() else { return Ok(None) };
    let length = body_length(*header)?;
    let Some(body) = rest.get(..length) else { return Ok(None) };
    let message = serde_json::from_slice(body)?;
    received.drain(..HEADER + length);
    Ok(Some(message))
}

/// Waits for the next message.
pub fn read<T: DeserializeOwned>(source: &mut impl Read) -> Result<T, Error> {
    let mut header = [0; HEADER];
    source.read_exact(&mut header)?;
    let mut body = vec![0; body_length(header)?];
    source.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}

fn body_length(header: [u8; HEADER]) -> Result<usize, Error> {
    within_limit(u32::from_le_bytes(header) as usize)
}

fn within_limit(length: usize) -> Result<usize, Error> {
    if length <= LIMIT { Ok(length) } else { Err(Error::TooLarge(length)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_survive_arriving_a_byte_at_a_time() {
        let sent = ["one", "twö\n", ""];
        let (mut received, mut messages) = (Vec::new(), Vec::new());
        for byte in sent.iter().flat_map(|text| encode(text).unwrap()) {
            received.push(byte);
            messages.extend(take::<String>(&mut received).unwrap());
        }
        assert_eq!(messages, sent);
        assert!(received.is_empty());
    }

    #[test]
    fn an_oversized_frame_is_refused_from_its_header() {
        assert!(matches!(take::<String>(&mut b"text".to_vec()), Err(Error::TooLarge(_))));
        assert!(matches!(read::<String>(&mut &b"text"[..]), Err(Error::TooLarge(_))));
    }
}
