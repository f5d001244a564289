use boardcache::Cancel;
use boardcache_rules::board::internal;
use napi::Env;
use napi::bindgen_prelude::{Buffer, BufferSlice, ObjectFinalize, ToNapiValue};
use napi_derive::napi;

use crate::failure::{Result, thrown, to_json};
use crate::frame::Frame;
use crate::port::Port;
use crate::review::Review;

/// What V8 is told that a snapshot weighs. It sees only the small handle, and would otherwise let thousands pile up.
const NOMINAL_BYTES: i64 = 512 << 10;

#[napi(custom_finalize)]
pub struct Board {
    pub(crate) snapshot: boardcache::Board,
    weight: i64,
}

impl From<boardcache::Board> for Board {
    fn from(snapshot: boardcache::Board) -> Self {
        Self { snapshot, weight: 0 }
    }
}

impl ObjectFinalize for Board {
    fn finalize(self, env: Env) -> napi::Result<()> {
        // It can fail only while the environment ends, when nobody counts.
        let _ = env.adjust_external_memory(-self.weight);
        Ok(())
    }
}

/// Work on a board that is under way.
#[napi]
pub struct Work {
    pub(crate) cancel: Cancel,
}

#[napi]
impl Work {
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.cancel.cancel();
    }
}

impl Board {
    pub(crate) fn defer<T: ToNapiValue + Send + 'static>(
        &self,
        port: &Port,
        id: f64,
        work: impl FnOnce(&boardcache::Board) -> boardcache::Result<T> + Send + 'static,
    ) -> Work {
        let cancel = Cancel::default();
        let board = self.snapshot.with_cancel(&cancel);
        port.spawn(id, move || work(&board));
        Work { cancel }
    }
}

#[napi]
impl Board {
    /// Tells V8 that this handle is kept.
    #[napi(catch_unwind)]
    pub fn weigh(&mut self, env: Env) -> napi::Result<()> {
        env.adjust_external_memory(NOMINAL_BYTES - self.weight)?;
        self.weight = NOMINAL_BYTES;
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn is_same_snapshot(&self, other: &Board) -> bool {
        self.snapshot.is_same_snapshot(&other.snapshot)
    }

    #[napi(catch_unwind)]
    pub fn json(&self) -> &str {
        self.snapshot.json()
    }

    /// A copy, since a `Buffer` is writable.
    #[napi(catch_unwind)]
    pub fn bytes(&self, env: &Env) -> napi::Result<BufferSlice<'_>> {
        BufferSlice::copy_from(env, self.snapshot.json())
    }

    #[napi(catch_unwind)]
    pub fn node_json(&self, id: String) -> Option<&str> {
        self.snapshot.node_json(&id)
    }

    #[napi(catch_unwind)]
    pub fn sessions_json(&self) -> String {
        internal::sessions_json(&self.snapshot)
    }

    #[napi(catch_unwind)]
    pub fn commit(&self) -> Option<String> {
        self.snapshot.commit()
    }

    #[napi(catch_unwind)]
    pub fn diagnostics_tag(&self) -> String {
        self.snapshot.diagnostics_tag()
    }

    #[napi(catch_unwind)]
    pub fn review_tag(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| board.review_tag())
    }

    #[napi(catch_unwind)]
    pub fn full_frame(&self) -> Frame {
        self.snapshot.full_frame().into()
    }

    #[napi(catch_unwind)]
    pub fn frame_since(&self, earlier: &Board) -> Option<Frame> {
        self.snapshot.frame_since(&earlier.snapshot).map(Frame::from)
    }

    #[napi(catch_unwind)]
    pub fn diagnostics_json(&self) -> Result<String> {
        to_json(self.snapshot.diagnostics()).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn all_diagnostics_json(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| to_json(&board.all_diagnostics()?))
    }

    #[napi(catch_unwind)]
    pub fn issues_json(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| Ok(board.issues_json()))
    }

    #[napi(catch_unwind)]
    pub fn node_review_json(&self, port: &Port, id: f64, node: String) -> Work {
        self.defer(port, id, move |board| Ok(board.node_review(&node)?.map(|rows| rows.json())))
    }

    #[napi(catch_unwind)]
    pub fn review_bytes(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| Ok(Buffer::from(board.review_json()?.into_bytes())))
    }

    #[napi(catch_unwind)]
    pub fn review(&self, port: &Port, id: f64, earlier: Option<&Review>) -> Work {
        let earlier = earlier.cloned();
        self.defer(port, id, move |board| Review::derive(board, earlier))
    }
}
