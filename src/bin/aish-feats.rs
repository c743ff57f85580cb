//! The feats, as one program: `aish-feats FEAT [ARG]...`.

// Setting up Rust's runtime would be a tenth of a short feat's time.
#![no_main]

aish_sys::entry!(start, threaded);

fn start(arguments: Vec<&[u8]>, _environment: Vec<&[u8]>) -> i32 {
    aish_feats::main(arguments.get(1..).unwrap_or_default()).into()
}
