//! What all caches of a process share. It starts with the first cache, and ends with the last.

use std::sync::Arc;
use std::time::Instant;

use super::repositories::Repositories;
use crate::base::Result;
use crate::base::pool::Pool;
use crate::base::sync::Mutex;
use crate::inputs::ParsedFiles;
use crate::watch::{self, Watcher};

#[derive(Clone)]
pub struct Process {
    pub pool: Arc<Pool>,
    pub watcher: Option<Arc<dyn Watcher>>,
    pub repositories: Arc<Repositories>,
    pub parsed_files: Arc<ParsedFiles>,
}

struct Current {
    process: Process,
    id: u32,
    open_caches: usize,
}

static CURRENT: Mutex<Option<Current>> = Mutex::new(None);

impl Process {
    /// Each call has to be matched by one of [`Process::leave`].
    pub fn join() -> Result<Self> {
        let (mut current, id) = (CURRENT.lock(), std::process::id());
        // The child of a fork has its parent's locks and descriptors, and none of its threads. It must touch none.
        std::mem::forget(current.take_if(|current| current.id != id));
        if let Some(current) = &mut *current {
            current.open_caches += 1;
            return Ok(current.process.clone());
        }
        let (pool, watcher) = (Pool::start()?, watch::of_platform());
        let process = Self { pool, watcher, repositories: Arc::default(), parsed_files: Arc::default() };
        *current = Some(Current { process: process.clone(), id, open_caches: 1 });
        Ok(process)
    }

    /// The same threads and watcher, with histories and parsed files of its own.
    pub fn unshared(self) -> Self {
        Self { repositories: Arc::default(), parsed_files: Arc::default(), ..self }
    }

    /// The last to leave waits for the threads, but not past `deadline`.
    pub fn leave(deadline: Instant) {
        let ended = CURRENT.lock().take_if(|current| {
            current.open_caches -= 1;
            current.open_caches == 0
        });
        if let Some(Current { process, .. }) = ended {
            if let Some(watcher) = process.watcher {
                watcher.close();
            }
            process.pool.close(deadline);
        }
    }
}
