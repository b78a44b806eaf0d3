//! The `transom-relay` program.

fn main() -> std::process::ExitCode {
    transom_relay::cli::main()
}
