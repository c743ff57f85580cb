//! The home and its database, which is opened on first use and then kept.

use aish_store::{Database, Home, Result};
use std::cell::OnceCell;

pub struct Storage {
    pub home: Home,
    database: OnceCell<Database>,
}

impl Storage {
    pub fn new(home: Home) -> Storage {
        Storage { home, database: OnceCell::new() }
    }

    pub fn database(&self) -> Result<&Database> {
        if let Some(database) = self.database.get() {
            return Ok(database);
        }
        aish_sys_vec::register()?;
        let database = Database::open(&self.home)?;
        Ok(self.database.get_or_init(|| database))
    }
}
