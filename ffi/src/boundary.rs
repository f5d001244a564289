//! Checks what comes in from C, and stops panics from going out.

use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::NonNull;
use std::time::Duration;

use boardcache_core::{Error, ErrorKind, Result};

use crate::BOARDCACHE_FOREVER;
use crate::error::{BOARDCACHE_OK, boardcache_error, boardcache_status};
use boardcache_hosting::ErrorExt;

/// A larger `struct_size` is surely an uninitialised one, and must not make us read that far.
const LARGEST_STRUCT: usize = 1024;

pub fn invalid(message: impl AsRef<str>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

pub fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| invalid(format!("`{name}` is NULL")))
}

pub fn hand_over<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// The body of a call that returns a status.
///
/// # Safety
///
/// `error` is NULL or writable.
pub unsafe fn attempt(error: *mut *mut boardcache_error, work: impl FnOnce() -> Result<()>) -> boardcache_status {
    let Err(failure) = Error::catch(work) else { return BOARDCACHE_OK };
    let failure = boardcache_error::from(&failure);
    let status = failure.status;
    if !error.is_null() {
        // SAFETY: it is not NULL, so the caller has made it writable.
        unsafe { error.write(hand_over(failure)) };
    }
    status
}

/// The body of a call that makes an object.
///
/// # Safety
///
/// `out` and `error` are each NULL or writable.
pub unsafe fn produce<T>(
    out: *mut *mut T,
    error: *mut *mut boardcache_error,
    work: impl FnOnce() -> Result<T>,
) -> boardcache_status {
    // SAFETY: the contract is the same.
    unsafe { produce_optional(out, error, || work().map(Some)) }
}

/// The body of a call that makes an object or gives NULL.
///
/// # Safety
///
/// `out` and `error` are each NULL or writable.
pub unsafe fn produce_optional<T>(
    out: *mut *mut T,
    error: *mut *mut boardcache_error,
    work: impl FnOnce() -> Result<Option<T>>,
) -> boardcache_status {
    let write = || {
        let out = required("out", NonNull::new(out))?;
        let object = work()?.map_or(std::ptr::null_mut(), hand_over);
        // SAFETY: it is not NULL, so the caller has made it writable.
        unsafe { out.write(object) };
        Ok(())
    };
    // SAFETY: the caller vouches for `error`.
    unsafe { attempt(error, write) }
}

/// The body of a call that lends a descriptor.
///
/// # Safety
///
/// `out` and `error` are each NULL or writable.
pub unsafe fn lend(
    out: *mut c_int,
    error: *mut *mut boardcache_error,
    open: impl FnOnce() -> Result<c_int>,
) -> boardcache_status {
    let write = || {
        let (out, descriptor) = (required("out", NonNull::new(out))?, open()?);
        // SAFETY: it is not NULL, so the caller has made it writable.
        unsafe { out.write(descriptor) };
        Ok(())
    };
    // SAFETY: the caller vouches for `error`.
    unsafe { attempt(error, write) }
}

/// The body of a call that has no status: NULL and a panic both give the empty value.
pub fn with<H, T: Default>(handle: Option<H>, work: impl FnOnce(H) -> T) -> T {
    Error::catch(|| Ok(handle.map(work))).ok().flatten().unwrap_or_default()
}

fn utf8<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|cause| invalid(format!("`{name}` is not UTF-8: {cause}")))
}

/// # Safety
///
/// `pointer` is NULL, or a NUL-terminated string that stays as it is for `'a`.
pub unsafe fn c_str<'a>(pointer: *const c_char) -> Option<&'a CStr> {
    if pointer.is_null() {
        return None;
    }
    // SAFETY: it is not NULL, so it is a string that lasts for `'a`.
    Some(unsafe { CStr::from_ptr(pointer) })
}

/// # Safety
///
/// `pointer` is NULL, or a NUL-terminated string that stays as it is for `'a`.
pub unsafe fn path<'a>(pointer: *const c_char) -> Option<&'a Path> {
    // SAFETY: the contract is the same.
    unsafe { c_str(pointer) }.map(|path| Path::new(OsStr::from_bytes(path.to_bytes())))
}

/// # Safety
///
/// `pointer` is NULL, or a NUL-terminated string that stays as it is for `'a`.
pub unsafe fn terminated_text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: the contract is the same.
    utf8(name, required(name, unsafe { c_str(pointer) })?.to_bytes())
}

/// # Safety
///
/// `pointer` is NULL, or `len` bytes that stay as they are for `'a`.
pub unsafe fn counted_text<'a>(name: &str, pointer: *const c_char, len: usize) -> Result<&'a str> {
    let start = required(name, NonNull::new(pointer.cast_mut()))?;
    if isize::try_from(len).is_err() {
        return Err(invalid(format!("the length of `{name}` is impossible: {len}")));
    }
    // SAFETY: it is not NULL, so it is `len` bytes, and `len` fits an `isize`.
    utf8(name, unsafe { std::slice::from_raw_parts(start.as_ptr().cast(), len) })
}

/// A message for C, where a NUL would cut it short.
pub fn message(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub fn time_limit(milliseconds: i64) -> Result<Duration> {
    match u64::try_from(milliseconds) {
        Ok(milliseconds) => Ok(Duration::from_millis(milliseconds)),
        Err(_) if milliseconds == BOARDCACHE_FOREVER => Ok(Duration::MAX),
        Err(_) => Err(invalid(format!("`timeout_ms` is {milliseconds}, which is negative and not BOARDCACHE_FOREVER"))),
    }
}

/// Copies a struct that begins with its size as a `u32`, and for which all zeros are the defaults. `first_size` is its
/// size in the first header.
///
/// # Safety
///
/// `pointer` is NULL, or as many readable bytes as its size says. All zeros, and any bytes that C gives, are a valid `T`.
pub unsafe fn growable<T>(pointer: *const T, first_size: usize) -> Result<T> {
    let mut copy = std::mem::MaybeUninit::<T>::zeroed();
    if !pointer.is_null() {
        // SAFETY: every version of the struct begins with its size.
        let size = unsafe { pointer.cast::<u32>().read_unaligned() } as usize;
        if !(first_size..=LARGEST_STRUCT).contains(&size) || !size.is_multiple_of(align_of::<T>()) {
            return Err(invalid(format!("`struct_size` is {size}; set it to the size of the options struct")));
        }
        let known = size.min(size_of::<T>());
        // SAFETY: the struct has `size` bytes, and `known` is at most that.
        let unknown = unsafe { std::slice::from_raw_parts(pointer.cast::<u8>().add(known), size - known) };
        if unknown.iter().any(|byte| *byte != 0) {
            return Err(invalid("the options set a field that this library does not have; use a newer library"));
        }
        // SAFETY: both have at least `known` bytes, and the copy is a local of ours.
        unsafe { std::ptr::copy_nonoverlapping(pointer.cast::<u8>(), copy.as_mut_ptr().cast(), known) };
    }
    // SAFETY: each byte is zero or comes from the C struct, and the caller vouches that this is a `T`.
    Ok(unsafe { copy.assume_init() })
}
