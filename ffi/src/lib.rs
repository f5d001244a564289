//! The C interface. `include/boardcache.h` is made from these sources by `ffi/header`, comments included.
//!
//! "The header's rules" are those of its opening comment, in `cbindgen.toml`. Above all, a pointer is NULL or valid for
//! the call. Most handles arrive as `Option<&T>` or `Option<Box<T>>`, which says just that.

#![allow(non_camel_case_types, reason = "the types bear their C names")]

pub mod board;
mod boundary;
pub mod cache;
pub mod cancel;
pub mod details;
pub mod error;
pub mod frame;
pub mod lint;
pub mod options;
pub mod read;
pub mod request;
pub mod revisions;
pub mod subscription;
pub mod text;
mod user_data;

use std::ffi::c_char;

/// The version of the interface in this header. It rises with each addition, and nothing is ever changed or removed.
pub const BOARDCACHE_ABI_VERSION: u32 = 3;

/// As a time limit: none.
pub const BOARDCACHE_FOREVER: i64 = -1;

/// The library's `BOARDCACHE_ABI_VERSION`. A program works with a library whose number is at least its header's.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_abi_version() -> u32 {
    BOARDCACHE_ABI_VERSION
}

/// The release, such as "0.3.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
