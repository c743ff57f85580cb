//! The shell language, from bytes to a tree and back. Nothing here does I/O.

pub mod ast;
