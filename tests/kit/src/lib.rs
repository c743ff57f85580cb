//! What the integration tests share.

pub mod grammar;
pub mod model_server;
pub mod terminal;
pub mod web_server;
