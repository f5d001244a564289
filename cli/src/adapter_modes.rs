//! What the adapter for SpexCode has recorded about a repository. `bindings/node/lib/spexcode/records.ts` writes it.

use std::fs;
use std::path::PathBuf;

use boardcache::IndexStatus;
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all(deserialize = "camelCase"))]
pub struct AdapterMode {
    #[serde(skip_serializing)]
    git_folder: PathBuf,
    /// `backend` or `lint`.
    pub part: String,
    pub mode: String,
    /// SpexCode's version.
    pub spexcode: String,
    pub reason: Option<String>,
    /// A backend's.
    pub pid: Option<i32>,
}

/// Those of a backend that is still running, and of the lint. The records lie in a folder beside the index.
pub fn of(status: &IndexStatus) -> Vec<AdapterMode> {
    let files = fs::read_dir(status.path.with_file_name("adapter")).into_iter().flatten().flatten();
    let records = files.filter_map(|file| serde_json::from_slice::<AdapterMode>(&fs::read(file.path()).ok()?).ok());
    let is_running = |pid: i32| pid > 0 && Pid::from_raw(pid).is_some_and(|pid| test_kill_process(pid).is_ok());
    let mut modes =
        Vec::from_iter(records.filter(|it| it.git_folder == status.git_folder && it.pid.is_none_or(is_running)));
    modes.sort_by(|a, b| a.part.cmp(&b.part));
    modes
}
