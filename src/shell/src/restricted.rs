//! The restricted shell: `rbash`, `-r` and `set -r`. Each command that it limits refuses for itself.

use crate::variables::Attributes;
use crate::{Flow, Opt, Shell};
use bstr::ByteSlice;

/// Those that decide what runs, or which files are read and written unasked.
const FROZEN: [&str; 6] = ["SHELL", "PATH", "HISTFILE", "ENV", "BASH_ENV", "BASH_CMDS"];

impl Shell {
    pub(crate) fn restrict(&mut self) {
        for name in FROZEN {
            let id = self.variables.intern(name.as_bytes());
            self.add_attributes(id, Attributes::READONLY);
        }
    }

    /// For the name of a command, or of a file to read or write.
    #[inline]
    pub(crate) fn refuse_slash_if_restricted(&mut self, name: &[u8]) -> Flow<()> {
        if self.option(Opt::RestrictedShell) && name.contains(&b'/') {
            let name = name.as_bstr();
            return Err(self.error(format_args!("{name}: restricted: a name cannot hold `/'")));
        }
        Ok(())
    }
}
