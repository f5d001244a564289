use std::process::ExitCode;

/// A run takes a few milliseconds, and the system's allocator would spend a quarter of them on asking for memory page by
/// page. Only this executable has it: the library leaves that choice to its host.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(boardcache_cli::main(std::env::args_os().skip(1).collect()))
}
