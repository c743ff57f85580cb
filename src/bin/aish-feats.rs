//! The feats, as one program: `aish-feats FEAT [ARG]...`.

fn main() -> std::process::ExitCode {
    aish_feats::main(std::env::args_os().skip(1).collect())
}
