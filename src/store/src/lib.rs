//! Settings, paths and the database.

mod chats;
mod choice;
mod database;
mod error;
pub mod feats;
mod history;
mod home;
mod program;
mod secrets;
mod settings;
mod toml_file;
mod vendor;

pub use chats::StoredMessage;
pub use choice::{Backend, Mode};
pub use database::Database;
pub use error::{Error, Result};
pub use history::HistoryEntry;
pub use home::{Home, Variables, process_variables, read_text, write_private};
pub use program::sibling_program;
pub use secrets::Secrets;
pub use settings::{Config, Overrides, Settings};
pub use vendor::{Vendor, host_and_port, is_on_this_machine};
