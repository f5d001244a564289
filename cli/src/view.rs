//! The flags that choose a revision.

use std::path::PathBuf;

use boardcache::{Board, Cache, Revision};
use clap::Args;

use crate::Outcome;

#[derive(Args)]
pub struct View {
    /// Look at this commit, with no checkout
    #[arg(long, value_name = "REV", conflicts_with = "staged")]
    pub rev: Option<String>,
    /// Look at the staged changes, as if they were committed
    #[arg(long)]
    pub staged: bool,
    /// With --staged, the file with the commit message, so that a Spec-OK line in it counts
    #[arg(long, value_name = "FILE", requires = "staged", conflicts_with = "rev")]
    pub message_file: Option<PathBuf>,
}

impl View {
    /// The message that git will make of the file, if one is given.
    pub fn message(&self, cache: &Cache) -> Outcome<Option<String>> {
        let Some(path) = &self.message_file else { return Ok(None) };
        let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        Ok(Some(cache.commit_message(&String::from_utf8_lossy(&bytes))?))
    }

    pub fn is_of_disk(&self) -> bool {
        self.rev.is_none() && !self.staged
    }

    /// The board of the files on disk, if no flag is given.
    pub fn board(&self, cache: &Cache) -> Outcome<Board> {
        if self.is_of_disk() {
            return Ok(cache.get_board()?);
        }
        let message = self.message(cache)?;
        Ok(cache.board_at(&Revision::from_arguments(self.rev.as_deref(), self.staged, message.as_deref())?)?)
    }
}
