//! What the running kernel can enforce.

use crate::confine::enter_namespaces;
use aish_sys::confine::{exit_child, fork, landlock_abi};
use nix::sys::wait::waitpid;
use std::io::{Read, Write};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// The Landlock ABI; 0 without Landlock.
    pub landlock: u32,
}

impl Kernel {
    /// `AISH_LANDLOCK_ABI`, in the environment that aish was started with, can lower the ABI.
    pub fn detect() -> Kernel {
        let limit = std::env::var("AISH_LANDLOCK_ABI").ok().and_then(|abi| abi.parse().ok());
        Kernel { landlock: landlock_abi().min(limit.unwrap_or(u32::MAX)) }
    }

    pub fn has_landlock(self) -> bool {
        self.landlock >= 1
    }

    /// Whether files can be renamed and linked from one folder to another under Landlock.
    pub fn allows_moves(self) -> bool {
        self.landlock >= 2
    }

    pub(crate) fn guards_truncation(self) -> bool {
        self.landlock >= 3
    }

    /// Whether Landlock tells signals that leave the sandbox from those that stay in it.
    pub fn scopes_signals(self) -> bool {
        self.landlock >= 6
    }

    /// Whether Landlock tells unix sockets that lead outside from those that do not.
    pub fn scopes_sockets(self) -> bool {
        self.landlock >= 9
    }

    /// Whether this user can have a mount namespace. The first call tries it in a child.
    pub fn has_namespaces(self) -> bool {
        static ANSWER: OnceLock<bool> = OnceLock::new();
        namespaces_are_wanted() && *ANSWER.get_or_init(|| try_namespaces().unwrap_or(false))
    }

    /// Like [`Kernel::has_namespaces`], but spares the child where a refusal would come at the
    /// first step. AppArmor and an outer sandbox refuse later, when there is no way back.
    pub(crate) fn may_have_namespaces(self) -> bool {
        let restricted = std::fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
        let doubtful = restricted.is_ok_and(|setting| !setting.starts_with(b"0"))
            || nix::sys::prctl::get_no_new_privs().unwrap_or(true);
        if doubtful { self.has_namespaces() } else { namespaces_are_wanted() }
    }
}

fn namespaces_are_wanted() -> bool {
    std::env::var_os("AISH_NAMESPACES").is_none_or(|setting| setting != "0")
}

fn try_namespaces() -> std::io::Result<bool> {
    // The answer comes through a pipe, since the status is lost where SIGCHLD is ignored.
    let (mut reader, mut writer) = std::io::pipe()?;
    let Some(child) = fork()? else {
        if matches!(enter_namespaces(), Ok(true)) {
            let _ = writer.write_all(b"y");
        }
        exit_child(0)
    };
    drop(writer);
    let works = reader.read_exact(&mut [0]).is_ok();
    let _ = waitpid(child, None);
    Ok(works)
}
