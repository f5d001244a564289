//! The native half of the npm package. `lib/native.ts` declares it, and the rest of `lib` makes promises and iterators of it.
//!
//! No export waits, except [`cache::Cache::close_now`] and [`run_command`]. One that takes an `id` answers later
//! through the [`port::Port`].

mod board;
mod cache;
mod details;
mod failure;
mod frame;
mod host;
mod port;
mod review;
mod revisions;
mod session_outline;
mod subscription;

use napi_derive::napi;

#[napi]
pub const VERSION: &str = boardcache::VERSION;

/// The `boardcache` command. Node already treats Ctrl-C and a closed pipe as a Rust executable does.
#[napi]
pub fn run_command(words: Vec<String>) -> u8 {
    boardcache_cli::main(words.into_iter().map(Into::into).collect())
}
