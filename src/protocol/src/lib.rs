//! The messages between aish's programs.
