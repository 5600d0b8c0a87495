//! The `sampline` command.

fn main() -> std::process::ExitCode {
    sampline::cli::main()
}
