//! The local model's server, which `aish-agent` starts when it is needed.

fn main() -> std::process::ExitCode {
    aish_model::main()
}
