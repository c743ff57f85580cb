//! Policy, approval, the agent's tools and the trace.

pub mod escape;
pub mod redact;
pub mod session;
pub mod trace;

pub use redact::Redactor;
