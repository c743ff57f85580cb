//! What the `team` feat and its members say to each other. Each member is an `aish --ask` whose
//! trace goes to a socket, and these messages share that socket, as JSON lines.

use crate::Step;
use serde::{Deserialize, Serialize};

/// The first line that a member reads.
#[derive(Debug, Serialize, Deserialize)]
pub struct Brief {
    /// Is asked in place of the user's task. A model may have written it, so it allows nothing that
    /// the user's own words would.
    pub question: String,
    pub role: String,
    pub material: Option<String>,
    pub has_tools: bool,
}

/// The team answers each with `true` or `false`.
#[derive(Debug, Serialize, Deserialize)]
pub enum FromMember {
    /// The model has replied. The answer is whether to go on.
    Step(Step),
    /// Answered when no other member has the terminal.
    TakeTerminal,
    LeaveTerminal,
}
