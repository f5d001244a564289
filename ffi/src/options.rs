//! How a cache is opened.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;
use std::sync::Arc;

use boardcache_core::{HostRequest, OptionValue, Options, Result};

use crate::boundary::{growable, hand_over, invalid, message, path, terminated_text};
use crate::request::boardcache_request;
use crate::user_data::UserData;

/// A flag: notice only the changes that `boardcache_invalidate` announces.
pub const BOARDCACHE_NO_WATCH: u32 = 1;
/// A flag: neither read nor write an index.
pub const BOARDCACHE_NO_INDEX: u32 = 2;
/// A flag: use the index, and never write it.
pub const BOARDCACHE_READ_ONLY: u32 = 4;

/// Releases `user_data`. It is called exactly once, on any thread, after the last callback has returned.
pub type boardcache_destroy_fn = Option<unsafe extern "C" fn(user_data: *mut c_void)>;

/// Receives one log record. `kind` is a word such as "failure". Both strings last for the call.
pub type boardcache_log_fn =
    Option<unsafe extern "C" fn(user_data: *mut c_void, kind: *const c_char, message: *const c_char)>;

/// Receives a question, and owns it until it calls `boardcache_request_answer` or `boardcache_request_fail`.
pub type boardcache_request_fn = Option<unsafe extern "C" fn(user_data: *mut c_void, request: *mut boardcache_request)>;

/// How to open a cache. Zero the struct and set `struct_size`; zero is each field's default.
///
/// The callbacks run on the cache's threads with no lock held, and several can run at once. They may call this library,
/// but a read that would have to wait fails there.
#[repr(C)]
pub struct boardcache_options {
    /// `sizeof(boardcache_options)`.
    pub struct_size: u32,
    /// Any of `BOARDCACHE_NO_WATCH`, `BOARDCACHE_NO_INDEX` and `BOARDCACHE_READ_ONLY`.
    pub flags: u32,
    /// The index file. By default it is in the user's cache folder.
    pub index_path: *const c_char,
    /// SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`.
    pub home: *const c_char,
    /// The folder of local issues. By default `SPEXCODE_ISSUES_DIR`, or else the project's own.
    pub issues_dir: *const c_char,
    /// Any plain options as a JSON object, such as `{"threads": 2, "timeoutMs": 5000}`. The fields above override it.
    pub json: *const c_char,
    /// The log sink. Without one, nothing is logged.
    pub log: boardcache_log_fn,
    /// Is asked for host inputs whenever sessions are listed. The answer is as for `boardcache_set_host_inputs`.
    pub provider: boardcache_request_fn,
    /// Is asked for a session's eval summary while there is a subscriber. The answer is `{"revision", "value"}`.
    pub summariser: boardcache_request_fn,
    /// Is passed to the three callbacks.
    pub user_data: *mut c_void,
    /// Is called when the cache closes, or when opening fails for any reason but the struct's size.
    pub destroy: boardcache_destroy_fn,
}

impl boardcache_options {
    /// # Safety
    ///
    /// `options` is NULL, or as many readable bytes as its `struct_size` says.
    pub(crate) unsafe fn copy_of(options: *const Self) -> Result<Self> {
        // SAFETY: the caller vouches for the bytes. The fields are integers and nullable pointers, so zeros are valid.
        unsafe { growable(options, offset_of!(Self, destroy) + size_of::<boardcache_destroy_fn>()) }
    }

    /// # Safety
    ///
    /// The strings are NULL or NUL-terminated, and the callbacks may be called with `user_data` until it is closed.
    pub(crate) unsafe fn translate(&self, user_data: &Arc<UserData>) -> Result<Options> {
        let unknown = self.flags & !(BOARDCACHE_NO_WATCH | BOARDCACHE_NO_INDEX | BOARDCACHE_READ_ONLY);
        if unknown != 0 {
            return Err(invalid(format!("`flags` has the unknown bits {unknown:#x}")));
        }
        let mut options = Options::new();
        if !self.json.is_null() {
            // SAFETY: the caller vouches for the strings.
            options = Options::from_json(unsafe { terminated_text("json", self.json) }?)?;
        }
        if self.flags & BOARDCACHE_NO_WATCH != 0 {
            options = options.watch(false);
        }
        if self.flags & BOARDCACHE_NO_INDEX != 0 {
            options = options.index(false);
        }
        if self.flags & BOARDCACHE_READ_ONLY != 0 {
            options = options.read_only(true);
        }
        for (name, pointer) in [("index_path", self.index_path), ("home", self.home), ("issues_dir", self.issues_dir)] {
            // SAFETY: the caller vouches for the strings.
            if let Some(path) = unsafe { path(pointer) } {
                options = options.set(name, OptionValue::Path(path.into()))?;
            }
        }
        if let Some(callback) = self.log {
            let user_data = user_data.clone();
            options = options.log(move |record| {
                let (kind, text) = (message(record.kind.name()), message(&record.message));
                // SAFETY: `call` runs this only until `user_data` is closed, and both strings outlive the callback.
                user_data.call(|pointer| unsafe { callback(pointer, kind.as_ptr(), text.as_ptr()) });
            });
        }
        let responder = |callback: unsafe extern "C" fn(*mut c_void, *mut boardcache_request)| {
            let user_data = user_data.clone();
            move |request: HostRequest| {
                // SAFETY: `call` runs this only until `user_data` is closed. The request is new, and now the host's.
                user_data.call(|pointer| unsafe { callback(pointer, hand_over(request.into())) });
            }
        };
        if let Some(callback) = self.provider {
            options = options.provider(responder(callback));
        }
        if let Some(callback) = self.summariser {
            options = options.summariser(responder(callback));
        }
        Ok(options)
    }
}
