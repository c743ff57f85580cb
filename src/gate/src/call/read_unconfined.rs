//! Reading, by aish's own code, what the sandbox hides from commands.

use super::GatedCall;
use crate::child::{OUTPUT_LIMIT, Work, start, wait};
use aish_sandbox::Launch;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(10);

impl GatedCall<'_, '_> {
    /// Runs `read` unconfined, and in a fork, since `/proc` can hang whoever reads it.
    pub fn read_unconfined(&mut self, read: &dyn Fn() -> String) -> Option<Vec<u8>> {
        let launch = Launch { cell: None, keeps_terminal: false, output_limit: OUTPUT_LIMIT };
        let running =
            start(self.shell, launch, Work::Native(&|| Ok(read().into())), None, &[]).ok()?;
        wait(&running, Some(TIME_LIMIT), self.front, &mut |_| {});
        running.stop();
        let finished = running.finish().ok()?;
        (finished.status == Some(0)).then_some(finished.output)
    }
}
