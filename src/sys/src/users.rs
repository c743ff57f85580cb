//! The user database.

use std::process::{Command, Stdio};

pub struct User {
    pub name: Vec<u8>,
    pub home: Vec<u8>,
    pub shell: Vec<u8>,
}

pub fn current() -> Option<User> {
    find(2, nix::unistd::getuid().to_string().as_bytes())
}

pub fn named(name: &[u8]) -> Option<User> {
    find(0, name)
}

/// A static executable cannot load NSS modules, so accounts that are not local come from `getent`.
fn find(field: usize, key: &[u8]) -> Option<User> {
    let search = |database: Vec<u8>| {
        database.split(|&byte| byte == b'\n').find_map(|line| {
            let fields: Vec<_> = line.split(|&byte| byte == b':').collect();
            let [name, _, _, _, _, home, shell] = fields[..] else { return None };
            (fields[field] == key).then(|| User {
                name: name.to_vec(),
                home: home.to_vec(),
                shell: shell.to_vec(),
            })
        })
    };
    std::fs::read("/etc/passwd").ok().and_then(search).or_else(|| {
        let mut getent = Command::new("/usr/bin/getent");
        getent.args(["--", "passwd", str::from_utf8(key).ok()?]).stdin(Stdio::null());
        search(getent.output().ok()?.stdout)
    })
}
