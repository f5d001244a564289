//! Reading blobs where a missing one costs an entry and not the board.

use super::History;
use crate::base::{Result, Run};
use crate::git::objects::Unread;
use crate::git::tree::{Item, Mode};
use crate::git::{Oid, RepoPath};

/// A blob that was needed and could not be read.
#[derive(Clone, Debug)]
pub struct UnreadBlob {
    pub path: Box<RepoPath>,
    pub too_large: bool,
}

pub struct Blobs<'a> {
    pub(super) history: &'a History,
    run: &'a Run,
    complete: bool,
}

impl<'a> Blobs<'a> {
    pub fn of(history: &'a History, run: &'a Run) -> Self {
        Self { history, run, complete: true }
    }

    pub fn all_were_read(&self) -> bool {
        self.complete
    }

    /// What a diff sees: nothing for an absent file, and one line for a submodule.
    pub fn text(&mut self, item: Option<Item>, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        match item {
            None => Ok(Some(Vec::new())),
            Some(Item { mode: Mode::Submodule, id }) => Ok(Some(format!("Subproject commit {id}\n").into())),
            Some(Item { id, .. }) => {
                self.note(&id, path, self.history.objects.read(self.run, &id).map(|object| object.data))
            }
        }
    }

    pub fn size(&mut self, id: &Oid, path: &RepoPath) -> Result<Option<u64>> {
        self.note(id, path, self.history.objects.size(id))
    }

    pub fn refuse_as_too_large(&mut self, id: &Oid, path: &RepoPath) {
        let _ = self.note::<()>(id, path, Err(Unread::TooLarge));
    }

    fn note<T>(&mut self, id: &Oid, path: &RepoPath, outcome: Result<T, Unread>) -> Result<Option<T>> {
        let too_large = match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(Unread::Fault(error)) => return Err(error),
            Err(unread) => matches!(unread, Unread::TooLarge),
        };
        self.complete = false;
        self.history.unread_blobs.lock().insert(*id, UnreadBlob { path: path.into(), too_large });
        Ok(None)
    }
}

impl History {
    pub fn unread_blobs(&self) -> Vec<(Oid, UnreadBlob)> {
        self.unread_blobs.lock().iter().map(|(id, blob)| (*id, blob.clone())).collect()
    }

    pub fn unread_blob_count(&self) -> usize {
        self.unread_blobs.lock().len()
    }
}
