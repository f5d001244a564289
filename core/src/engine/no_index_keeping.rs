//! Takes the place of `index_keeping` in a build without the Cargo feature `index`. No cache has an index there.

use std::sync::Arc;

use super::Context;
use super::repositories::KeptHistory;
use crate::base::{Error, ErrorKind, Result, Run, Shared};
use crate::git::Oid;
use crate::git::repository::Repository;
use crate::history::SharedHistory;
use crate::types::IndexStatus;

#[derive(PartialEq, Eq)]
pub enum IndexFile {}

pub struct IndexKeeping {
    pub file: IndexFile,
}

pub fn locate(_: &Context, _: &Repository) -> Option<IndexFile> {
    None
}

pub fn no_index() -> Error {
    Error::new(ErrorKind::Index, "there is no index: this build of boardcache lacks the Cargo feature `index`")
}

pub fn index_status(_: &Arc<Context>, _: bool) -> Result<IndexStatus> {
    Err(no_index())
}

impl IndexKeeping {
    pub fn new(file: IndexFile) -> Self {
        match file {}
    }

    pub fn load(&self, _: &Run, _: &SharedHistory, _: bool) {
        match self.file {}
    }

    pub fn note_head(&self, _: Option<Oid>) {
        match self.file {}
    }

    pub fn is_sound(&self) -> bool {
        match self.file {}
    }

    pub fn keep_indexed_head(&self) {
        match self.file {}
    }

    pub fn rewrite_next_time(&self) {
        match self.file {}
    }

    pub fn save_now(&self, _: &Run, _: &KeptHistory) -> Result<()> {
        match self.file {}
    }
}

impl KeptHistory {
    pub fn save_soon(_: &Shared<Self>, _: &Arc<Context>) {}

    pub fn save_or_log(&self, _: &Context) {}
}

impl super::Engine {
    pub fn saved_board(&self) -> Option<crate::board::BoardText> {
        None
    }

    pub fn save_board(&self, _: &crate::board::Board) {}
}
