use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(boardcache_cli::main(std::env::args_os().skip(1).collect()))
}
