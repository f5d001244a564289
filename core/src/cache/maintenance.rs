use std::time::{Duration, Instant};

use super::{Cache, Options};
use crate::base::{Error, ErrorKind, Result};
use crate::engine::index_status;
use crate::index::Outcome;
use crate::types::{IndexAction, IndexStatus};

/// How long an explicit update tries for the lock that another writer has.
const PATIENCE: Duration = Duration::from_secs(5);

impl Cache {
    /// Looks at the index or writes it, on the calling thread, and gives its status afterwards. A write can take as long
    /// as a first build, and fails if the index is read-only, newer than this library, or not an index at all.
    pub fn index(&self, action: IndexAction) -> Result<IndexStatus> {
        let parts = self.parts()?;
        parts.scheduler.claim(&[], Default::default())?;
        let context = &parts.engine.context;
        Error::catch(|| {
            if matches!(action, IndexAction::Update | IndexAction::Rebuild) {
                // A cache of its own, so that a rebuild takes nothing over from the old file.
                let options = Options { plain: parts.options.plain.clone(), ..Options::default() };
                let options =
                    options.watch(false).track_summaries(false).timeout(Duration::MAX).build_timeout(Duration::MAX);
                let options = context.options.index_path.iter().fold(options, Options::index_path);
                Self::open(&context.start, options)?.write_index(action == IndexAction::Rebuild)?;
            }
            index_status(context, action == IndexAction::IntegrityCheck)
        })
    }

    fn write_index(&self, rebuild: bool) -> Result<()> {
        let keeper = &self.0.parts.engine.keeper;
        if rebuild {
            keeper.rebuild();
        }
        let board = self.get_board()?;
        board.node_reviews()?;
        board.all_diagnostics()?;
        let started = Instant::now();
        while keeper.save()? == Outcome::Busy {
            if started.elapsed() > PATIENCE {
                return Err(Error::new(ErrorKind::Index, "another process keeps the index locked; try again"));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}
