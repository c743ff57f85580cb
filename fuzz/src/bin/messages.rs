//! The messages between `aish` and `aish-agent`.

#![no_main]

use aish_protocol::{FromAgent, ToAgent, frame};
use serde::{Serialize, de::DeserializeOwned};

fn check<T: Serialize + DeserializeOwned>(data: &[u8]) {
    let _ = frame::take::<T>(&mut data.to_vec());
    let mut framed = [&(data.len() as u32).to_le_bytes(), data].concat();
    if let Ok(Some(message)) = frame::take::<T>(&mut framed) {
        let encoded = frame::encode(&message).unwrap();
        assert!(frame::read::<T>(&mut encoded.as_slice()).is_ok());
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check::<ToAgent>(data);
    check::<FromAgent>(data);
});
