//! Text that is lent to C, and text that is given to it.

use std::ffi::c_char;

use boardcache_core::{Error, ErrorKind, Result};

use crate::boundary::with;

/// UTF-8 that is lent by an object, and valid until that is freed. It is NOT NUL-terminated: print it with `%.*s` or
/// `fwrite`. `data` is never NULL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct boardcache_str {
    pub data: *const c_char,
    pub len: usize,
}

impl From<&str> for boardcache_str {
    fn from(text: &str) -> Self {
        if text.is_empty() { Self::default() } else { Self { data: text.as_ptr().cast(), len: text.len() } }
    }
}

impl Default for boardcache_str {
    fn default() -> Self {
        Self { data: c"".as_ptr(), len: 0 }
    }
}

/// Text that the caller owns. It is JSON, unless its call says otherwise.
pub struct boardcache_text {
    terminated: String,
}

impl From<String> for boardcache_text {
    fn from(mut text: String) -> Self {
        text.reserve_exact(1);
        text.push('\0');
        Self { terminated: text }
    }
}

pub(crate) fn json_of(value: &impl serde::Serialize) -> Result<boardcache_text> {
    serde_json::to_string(value).map(Into::into).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))
}

/// The text, NUL-terminated and valid until it is freed.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_text_data(text: Option<&boardcache_text>) -> *const c_char {
    text.map_or(c"".as_ptr(), |text| text.terminated.as_ptr().cast())
}

/// The text's length in bytes, without the NUL.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_text_len(text: Option<&boardcache_text>) -> usize {
    text.map_or(0, |text| text.terminated.len() - 1)
}

/// Frees the text.
#[unsafe(no_mangle)]
pub extern "C" fn boardcache_text_free(text: Option<Box<boardcache_text>>) {
    with(text, drop);
}
