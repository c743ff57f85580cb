//! Links sqlite-vec into SQLite. It is a crate apart so that the interpreter depends on neither.

#![allow(unsafe_code)]

use rusqlite::auto_extension::{RawAutoExtension, register_auto_extension};

/// Gives sqlite-vec's functions to every connection that this process opens from now on.
pub fn register() -> rusqlite::Result<()> {
    // SAFETY: the crate declares the function without parameters, but in C it is an extension's
    // entry point. It opens and closes no database.
    unsafe {
        let entry = sqlite_vec::sqlite3_vec_init as *const ();
        register_auto_extension(std::mem::transmute::<*const (), RawAutoExtension>(entry))
    }
}
