//! The feats, through the real programs.

mod agents;
mod calc;
mod fallback;
mod jls;
mod lines;
mod manage;
mod para;
mod place;
mod qry;
mod snf;
