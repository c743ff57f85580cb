//! The system's name services. A static executable crashes when the C library loads one of their
//! modules, so `aish` never calls the likes of `getpwnam` or `getaddrinfo`.

use std::net::IpAddr;
use std::process::{Command, Stdio};

pub(crate) fn entries(database: &str, key: &str) -> Option<Vec<u8>> {
    let mut getent = Command::new("/usr/bin/getent");
    Some(getent.args(["--", database, key]).stdin(Stdio::null()).output().ok()?.stdout)
}

/// The addresses of a host, the preferred first.
pub fn addresses(host: &str) -> Vec<IpAddr> {
    if let Ok(address) = host.parse() {
        return vec![address];
    }
    let entries = entries("ahosts", host).unwrap_or_default();
    let mut addresses: Vec<IpAddr> = String::from_utf8_lossy(&entries)
        .lines()
        .filter_map(|line| line.split_whitespace().next()?.parse().ok())
        .collect();
    addresses.dedup();
    addresses
}
