//! What only the adapter asks of a session.

use boardcache::Cancel;
use napi_derive::napi;

use crate::board::Work;
use crate::cache::Cache;

#[napi]
impl Cache {
    /// A pair: the session's evals, and the nodes of the same state of its worktree. The caller has made a fresh read.
    #[napi(catch_unwind)]
    pub fn session_evals_with_outline_json(&self, id: f64, session: String) -> Work {
        let (core, cancel) = (self.core.clone(), Cancel::default());
        let work = Work { cancel: cancel.clone() };
        self.port.spawn(id, move || {
            let evals = core.get()?.session_evals_after_read(&session, &cancel)?;
            Ok(evals
                .map(|evals| format!("[{},{}]", evals.json(), boardcache_rules::session_evals::outline_json(&evals))))
        });
        work
    }
}
