//! The interactive shell, on a real pseudo-terminal that answers no queries.

mod completion;
mod display;
mod emacs;
mod faults;
mod fixture;
mod history;
mod input;
mod jobs;
mod plugins;
mod routing;
mod survival;
mod vi;
