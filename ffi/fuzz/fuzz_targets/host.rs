//! The scratch project, and the host's callbacks.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

use ffi::{frame::*, request::*, text::boardcache_str};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

use crate::values::{bytes, string};

pub static LIVE_HOSTS: AtomicIsize = AtomicIsize::new(0);
pub static PROJECT: LazyLock<Project> = LazyLock::new(Project::new);

pub struct Project {
    folder: tempfile::TempDir,
    pub root: CString,
    pub index: CString,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let maker = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/make-project");
        assert!(Command::new(maker).arg(folder.path().join("project")).status().unwrap().success());
        unsafe { std::env::set_var("SPEXCODE_HOME", folder.path().join("home")) };
        let inside = |name| CString::new(folder.path().join(name).as_os_str().as_bytes()).unwrap();
        Self { root: inside("project"), index: inside("index.db"), folder }
    }

    /// NULL, or a path that stays in the scratch folder.
    pub fn path(&self, input: &mut Unstructured) -> Result<Option<CString>> {
        let tail = string(input)?.filter(|tail| !tail.as_bytes().windows(2).any(|pair| pair == b".."));
        Ok(tail.map(|tail| CString::new([self.root.as_bytes(), b"/", tail.as_bytes()].concat()).unwrap()))
    }

    pub fn retitle(&self, title: &[u8]) {
        let spec = self.folder.path().join("project/.spec/shop/search/spec.md");
        std::fs::write(spec, [b"---\ntitle: ", title, b"\n---\n"].concat()).unwrap();
    }
}

/// What the callbacks answer. It is on the heap, so that the sanitiser sees a callback after the destructor.
pub struct Host {
    answer: Option<Vec<u8>>,
    refuses: bool,
}

impl Host {
    #[allow(clippy::new_ret_no_self)]
    pub fn new(input: &mut Unstructured) -> Result<*mut c_void> {
        let host = Self { answer: bytes(input)?, refuses: input.arbitrary()? };
        LIVE_HOSTS.fetch_add(1, SeqCst);
        Ok(Box::into_raw(Box::new(host)).cast())
    }
}

pub unsafe fn assert_json(text: boardcache_str) {
    let text = str::from_utf8(unsafe { std::slice::from_raw_parts(text.data.cast(), text.len) }).unwrap();
    serde_json::from_str::<serde::de::IgnoredAny>(text).expect(text);
}

pub unsafe extern "C" fn destroy(host: *mut c_void) {
    drop(unsafe { Box::from_raw(host.cast::<Host>()) });
    LIVE_HOSTS.fetch_sub(1, SeqCst);
}

pub unsafe extern "C" fn log(host: *mut c_void, kind: *const c_char, message: *const c_char) {
    unsafe {
        std::hint::black_box((*host.cast::<Host>()).refuses);
        assert!([kind, message].iter().all(|text| CStr::from_ptr(*text).to_str().is_ok_and(|text| !text.is_empty())));
    }
}

pub unsafe extern "C" fn respond(host: *mut c_void, request: *mut boardcache_request) {
    unsafe {
        let (host, request) = (&*host.cast::<Host>(), Box::from_raw(request));
        assert_json(boardcache_request_json(Some(&request)));
        boardcache_request_is_cancelled(Some(&request));
        if host.refuses {
            return boardcache_request_fail(Some(request), std::ptr::null());
        }
        let (json, len) = host.answer.as_ref().map_or((std::ptr::null(), 0), |json| (json.as_ptr().cast(), json.len()));
        boardcache_request_answer(Some(request), json, len, std::ptr::null_mut());
    }
}

pub unsafe extern "C" fn on_frame(host: *mut c_void, frame: *const boardcache_frame) -> c_int {
    unsafe {
        assert_json(boardcache_frame_json(frame.as_ref()));
        (*host.cast::<Host>()).refuses.into()
    }
}
