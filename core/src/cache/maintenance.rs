use std::time::Duration;

use super::Cache;
use crate::base::{Error, ErrorExt, Result};
#[cfg(feature = "index")]
use crate::engine::{index_status, no_index};
use crate::types::{IndexAction, IndexStatus};

impl Cache {
    /// Looks at the index or writes it, on the calling thread, and gives its status afterwards. A write can take as long
    /// as a first build, and fails if the index is read-only, newer than this library, or not an index at all.
    pub fn index(&self, action: IndexAction) -> Result<IndexStatus> {
        self.parts()?.scheduler.require_open()?;
        #[cfg(feature = "index")]
        return self.maintain_index(action);
        #[cfg(not(feature = "index"))]
        Err(Error::new(
            crate::ErrorKind::Index,
            "there is no index: this build of boardcache lacks the Cargo feature `index`",
        ))
    }
}

#[cfg(feature = "index")]
impl Cache {
    fn maintain_index(&self, action: IndexAction) -> Result<IndexStatus> {
        let parts = self.parts()?;
        let context = &parts.context;
        Error::catch(|| {
            if matches!(action, IndexAction::Update | IndexAction::Rebuild) {
                // A cache of its own, so that a rebuild takes nothing over from the old file.
                let options = parts.options.clone().share(false).watch(false);
                let mut options = options.timeout(Duration::MAX).build_timeout(Duration::MAX);
                if let Some(path) = &context.options.index_path {
                    options = options.index_path(path);
                }
                Self::open_for(&context.start, options, action == IndexAction::Rebuild)?.write_index()?;
            }
            let status = index_status(context, action == IndexAction::IntegrityCheck)?;
            Ok(IndexStatus { unwatched: parts.engine()?.watch_diagnostics(), ..status })
        })
    }

    fn write_index(&self) -> Result<()> {
        let board = self.get_board()?;
        board.node_reviews()?;
        board.all_diagnostics()?;
        let parts = &self.0.parts;
        let history = parts.engine()?.history().ok_or_else(no_index)?;
        let index = history.index.as_ref().ok_or_else(no_index)?;
        index.save_now(&parts.context.run, &history)
    }
}
