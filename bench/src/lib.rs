//! Timings beside other programs.
