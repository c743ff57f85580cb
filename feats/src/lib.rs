//! Small commands that answer one question each.
