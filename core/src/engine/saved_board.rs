//! A board's text, saved with the record that it was derived from. While nothing in that record has changed, a new process
//! would derive the same board, so it can take the saved one.

use std::hash::Hash;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Context, Engine};
use crate::base::json;
use crate::board::{Board, BoardText, internal};
use crate::git::os_path;
use crate::index::BoardFile;
use crate::inputs::{Disk, SavedRecord, Source, Stamp, Validity};

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    /// A board is taken only while the index is as it was left, so that a read still mends or replaces the index.
    index_path: &'a [u8],
    index_stamp: Stamp,
    #[serde(borrow)]
    record: SavedRecord<'a>,
    /// As JSON.
    diagnostics: &'a str,
    json: &'a str,
}

/// Stands for all that a board depends on and that is in no record.
fn key(Context { start, options, environment, .. }: &Context) -> u128 {
    use rustix::process::{getegid, geteuid, getgroups};
    let mut hasher = Xxh3Default::new();
    (env!("BOARDCACHE_BUILD"), boardcache_syntax::RELEASES, start.as_os_str(), &**environment).hash(&mut hasher);
    (options.spexcode, &options.home, &options.issues_dir).hash(&mut hasher);
    (geteuid(), getegid(), getgroups().ok()).hash(&mut hasher);
    hasher.digest128()
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    Some(Disk.sample(path).ok()?.stamp)
}

impl Engine {
    /// `None` if the board depends on more than files.
    fn board_file(&self) -> Option<BoardFile> {
        let Context { start, options, environment, .. } = &*self.context;
        if !(options.single_read && options.index && self.sessions.has_only_files() && self.summaries.has_none()) {
            return None;
        }
        BoardFile::locate(options.index_path.as_deref(), start, environment)
    }

    /// `None` if there is none, or something that it was derived from has changed.
    pub fn saved_board(&self) -> Option<BoardText> {
        let (file, key, Context { run, options, .. }) = (self.board_file()?, key(&self.context), &*self.context);
        let bytes = file.read(key)?;
        let mut saved: Saved = postcard::from_bytes(&bytes).ok()?;
        if stamp_of(os_path(saved.index_path))? != saved.index_stamp {
            return None;
        }
        match run.stats.check_us.time(|| saved.record.check(run)) {
            Validity::Outdated => return None,
            Validity::Restamped if !options.read_only => write(&file, key, &saved),
            _ => {}
        }
        run.stats.saved_boards_used.bump();
        Some(internal::text(saved.json, serde_json::from_str(saved.diagnostics).ok()?))
    }

    /// Does nothing unless the board is the latest, and no file changed while it was derived.
    pub fn save_board(&self, board: &Board) {
        let Some((file, kept)) = self.board_file().zip(self.history()) else { return };
        let (Some(_), Some(index)) = (kept.save_or_log(&self.context), &kept.index) else { return };
        let (parts, mut record) = (internal::parts(board), SavedRecord::default());
        if self.structure.save_record(&parts.structure, &mut record)
            && self.sessions.save_record(parts, &mut record)
            && let Some(index_stamp) = stamp_of(&index.file.path)
        {
            let (index_path, diagnostics) =
                (index.file.path.as_os_str().as_bytes(), &json::to_string(board.diagnostics()));
            write(
                &file,
                key(&self.context),
                &Saved { index_path, index_stamp, record, diagnostics, json: board.json() },
            );
        }
    }
}

/// A failure costs the next process only time.
fn write(file: &BoardFile, key: u128, saved: &Saved) {
    if let Ok(bytes) = postcard::to_extend(saved, Vec::with_capacity(2 * saved.json.len())) {
        let _ = file.write(key, &bytes);
    }
}
