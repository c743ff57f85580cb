//! Settings, paths and the database.
