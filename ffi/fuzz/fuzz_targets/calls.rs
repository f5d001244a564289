//! Sequences of C calls on a small real project. Handles are valid or NULL; all else is arbitrary.

#![no_main]

mod host;
mod values;

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::SeqCst;

use ffi::{board::*, cache::*, error::*, frame::*, options::*, read::*, subscription::*, text::*};
use host::{Host, LIVE_HOSTS, PROJECT};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use values::{Claimed, bytes, number, pointer, string};

const MOST_CALLS: usize = 40;

/// The live handles of one type.
struct Pool<T>(Vec<*mut T>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    fn place(&self, input: &mut Unstructured) -> Result<Option<usize>> {
        let byte = usize::from(input.arbitrary::<u8>()?);
        Ok(byte.checked_rem(self.0.len()).filter(|_| byte < 240))
    }

    fn pick<'a>(&self, input: &mut Unstructured) -> Result<Option<&'a T>> {
        Ok(self.place(input)?.and_then(|place| unsafe { self.0[place].as_ref() }))
    }

    fn take(&mut self, input: &mut Unstructured) -> Result<*mut T> {
        Ok(self.place(input)?.map_or(null_mut(), |place| self.0.swap_remove(place)))
    }

    /// Makes a call with outputs, sometimes NULL ones, and keeps what it made.
    fn fill(
        &mut self,
        input: &mut Unstructured,
        call: impl FnOnce(*mut *mut T, *mut *mut boardcache_error) -> boardcache_status,
    ) -> Result<()> {
        let (mut out, has_out) = (null_mut(), input.arbitrary::<u8>()? < 250);
        let status = checked(input, |error| call(if has_out { &raw mut out } else { null_mut() }, error))?;
        assert!(status == BOARDCACHE_OK || out.is_null(), "a failed call set its output");
        assert!(has_out || status != BOARDCACHE_OK);
        self.0.extend((!out.is_null()).then_some(out));
        Ok(())
    }
}

fn checked(
    input: &mut Unstructured,
    call: impl FnOnce(*mut *mut boardcache_error) -> boardcache_status,
) -> Result<boardcache_status> {
    let (mut error, has_error) = (null_mut(), !input.arbitrary::<bool>()?);
    let status = call(if has_error { &raw mut error } else { null_mut() });
    let message = unsafe { CStr::from_ptr(boardcache_error_message(error.as_ref())) }.to_str().unwrap();
    assert_ne!(status, BOARDCACHE_INTERNAL, "{message}");
    if has_error {
        assert_eq!(boardcache_error_status(unsafe { error.as_ref() }), status);
        assert_eq!(message.is_empty(), status == BOARDCACHE_OK);
    }
    boardcache_error_free(owned(error));
    Ok(status)
}

fn owned<T>(handle: *mut T) -> Option<Box<T>> {
    (!handle.is_null()).then(|| unsafe { Box::from_raw(handle) })
}

#[derive(Default)]
struct Handles {
    caches: Pool<boardcache_cache>,
    boards: Pool<boardcache_board>,
    reads: Pool<boardcache_read>,
    subscriptions: Pool<boardcache_subscription>,
    frames: Pool<boardcache_frame>,
    texts: Pool<boardcache_text>,
}

impl Handles {
    /// The index always lies in the scratch folder, since an arbitrary path would be written to.
    unsafe fn open(&mut self, input: &mut Unstructured) -> Result<()> {
        let (home, issues_dir, json) = (PROJECT.path(input)?, PROJECT.path(input)?, string(input)?);
        let root = if input.arbitrary::<u8>()? < 230 { Some(PROJECT.root.clone()) } else { PROJECT.path(input)? };
        let hooks = input.arbitrary::<u8>()?;
        let host = Host::new(input)?;
        let options = boardcache_options {
            struct_size: 0,
            flags: number(input, 8)? as u32,
            index_path: PROJECT.index.as_ptr(),
            home: pointer(&home),
            issues_dir: pointer(&issues_dir),
            json: pointer(&json),
            log: (hooks & 1 != 0).then_some(host::log as _),
            provider: (hooks & 2 != 0).then_some(host::respond as _),
            summariser: (hooks & 4 != 0).then_some(host::respond as _),
            user_data: host,
            destroy: Some(host::destroy),
        };
        let options = Claimed::new(input, options);
        if !options.is_readable() {
            unsafe { host::destroy(host) };
        }
        self.caches.fill(input, |out, error| unsafe { boardcache_open(pointer(&root), options.get(), out, error) })
    }

    fn read_options(input: &mut Unstructured, timeout_ms: i64) -> Result<Claimed<boardcache_read_options>> {
        let (consistency, forge_revision) = (number(input, 3)? as i32, number(input, 2)? as u64);
        Ok(Claimed::new(input, boardcache_read_options { struct_size: 0, consistency, forge_revision, timeout_ms }))
    }

    unsafe fn call(&mut self, input: &mut Unstructured) -> Result<()> {
        let (cache, board) = (self.caches.pick(input)?, self.boards.pick(input)?);
        // A call that waits gets a short limit, or one that is refused.
        let brief = match number(input, 10)? {
            refused @ ..-1 => refused,
            other => 1 + other.rem_euclid(10),
        };
        unsafe {
            match input.int_in_range(0..=26)? {
                0 if self.caches.0.len() < 3 => self.open(input)?,
                1 | 2 => {
                    let options = Self::read_options(input, brief)?;
                    self.boards.fill(input, |out, error| boardcache_get_board(cache, options.get(), out, error))?;
                }
                3 => {
                    let timeout_ms = number(input, 3)?;
                    let options = Self::read_options(input, timeout_ms)?;
                    let options = if input.arbitrary()? { null() } else { options.get() };
                    self.reads.fill(input, |out, error| boardcache_begin_read(cache, options, out, error))?;
                }
                4 => {
                    let read = self.reads.pick(input)?;
                    checked(input, |error| boardcache_read_fd(read, &mut 0, error))?;
                    boardcache_read_cancel(read);
                    boardcache_read_is_ready(read);
                    self.boards.fill(input, |out, error| boardcache_read_finish(read, out, error))?;
                }
                5 => {
                    let scope = number(input, 2)? as i32;
                    checked(input, |error| boardcache_invalidate(cache, scope, error))?;
                }
                6 => {
                    let json = bytes(input)?;
                    let (start, len) = json.as_ref().map_or((null(), 1), |json| (json.as_ptr().cast(), json.len()));
                    let len = *input.choose(&[len, len, len, len / 2, usize::MAX])?;
                    checked(input, |error| boardcache_set_host_inputs(cache, start, len, error))?;
                }
                7 => self.texts.fill(input, |out, error| boardcache_stats(cache, out, error))?,
                8 => {
                    let action = number(input, 4)? as i32;
                    self.texts.fill(input, |out, error| boardcache_index(cache, action, out, error))?;
                }
                9 => self.subscriptions.fill(input, |out, error| boardcache_subscribe_deltas(cache, out, error))?,
                10 => {
                    let on_frame = (input.arbitrary::<u8>()? < 240).then_some(host::on_frame as _);
                    let host: *mut c_void = Host::new(input)?;
                    self.subscriptions.fill(input, |out, error| {
                        boardcache_subscribe_callback(cache, on_frame, host, Some(host::destroy), out, error)
                    })?;
                }
                11 => {
                    let subscription = self.subscriptions.pick(input)?;
                    self.frames
                        .fill(input, |out, error| boardcache_subscription_next(subscription, brief, out, error))?;
                }
                12 => {
                    let subscription = self.subscriptions.pick(input)?;
                    checked(input, |error| boardcache_subscription_fd(subscription, &mut 0, error))?;
                }
                13 => {
                    let other = self.boards.pick(input)?;
                    boardcache_board_is_same_snapshot(board, other);
                    self.frames.fill(input, |out, error| boardcache_board_frame_since(board, other, out, error))?;
                }
                14 => {
                    let calls = [
                        boardcache_board_review,
                        boardcache_board_issues,
                        boardcache_board_diagnostics,
                        boardcache_board_all_diagnostics,
                        boardcache_board_commit,
                        boardcache_board_review_tag,
                        boardcache_board_diagnostics_tag,
                    ];
                    let call = input.choose(&calls)?;
                    self.texts.fill(input, |out, error| call(board, out, error))?;
                }
                15 => {
                    let id = string(input)?;
                    let calls = [boardcache_board_node_review, boardcache_board_node];
                    let call = input.choose(&calls)?;
                    self.texts.fill(input, |out, error| call(board, pointer(&id), out, error))?;
                }
                16 => PROJECT.retitle(&bytes(input)?.unwrap_or_default()),
                17 => {
                    self.boards.0.push(boardcache_board_clone(board));
                    self.frames.0.push(boardcache_frame_clone(self.frames.pick(input)?));
                    CStr::from_ptr(boardcache_status_name(number(input, 14)? as i32)).to_str().unwrap();
                }
                18 => boardcache_close(cache.map_or(null(), std::ptr::from_ref)),
                19 => boardcache_subscription_close(self.subscriptions.pick(input)?.map_or(null(), std::ptr::from_ref)),
                20 => boardcache_free(self.caches.take(input)?),
                21 => boardcache_subscription_free(self.subscriptions.take(input)?),
                22 => boardcache_read_free(owned(self.reads.take(input)?)),
                23 => boardcache_board_free(owned(self.boards.take(input)?)),
                24 => {
                    let all = c"{\"review\":true,\"diagnostics\":true,\"lint\":true}".to_owned();
                    let request = if input.arbitrary()? { Some(all) } else { string(input)? };
                    self.subscriptions
                        .fill(input, |out, error| boardcache_subscribe_notices(cache, pointer(&request), out, error))?;
                }
                25 => {
                    let subscription = self.subscriptions.pick(input)?;
                    self.texts.fill(input, |out, error| {
                        boardcache_subscription_next_notice(subscription, brief, out, error)
                    })?;
                }
                _ => boardcache_frame_free(owned(self.frames.take(input)?)),
            }
        }
        Ok(())
    }

    /// All that is lent has to be whole once the caches are gone.
    unsafe fn free(self) {
        unsafe {
            self.caches.0.into_iter().for_each(|cache| boardcache_free(cache));
            self.subscriptions.0.into_iter().for_each(|subscription| boardcache_subscription_free(subscription));
            self.reads.0.into_iter().for_each(|read| boardcache_read_free(owned(read)));
            for board in self.boards.0.into_iter().filter_map(owned) {
                host::assert_json(boardcache_board_json(Some(&board)));
            }
            for frame in self.frames.0.into_iter().filter_map(owned) {
                host::assert_json(boardcache_frame_json(Some(&frame)));
            }
            for text in self.texts.0.into_iter().filter_map(owned) {
                let data = boardcache_text_data(Some(&text));
                assert_eq!(CStr::from_ptr(data).count_bytes(), boardcache_text_len(Some(&text)));
                host::assert_json(boardcache_str { data, len: boardcache_text_len(Some(&text)) });
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut input, mut handles) = (Unstructured::new(data), Handles::default());
    PROJECT.retitle(b"Search");
    unsafe {
        let _ = handles.open(&mut input);
        for _ in 0..MOST_CALLS {
            if input.is_empty() || handles.call(&mut input).is_err() {
                break;
            }
        }
        handles.free();
    }
    assert_eq!(LIVE_HOSTS.load(SeqCst), 0, "a destructor did not run exactly once");
});
