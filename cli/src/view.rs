//! The flags that choose a revision.

use std::path::PathBuf;

use boardcache::{Board, Cache, Revision};
use clap::Args;

use crate::Outcome;

/// `git commit --verbose` puts the diff below this line, and drops both.
const SCISSORS: &str = "# ------------------------ >8 ------------------------";

#[derive(Args)]
pub struct View {
    /// Look at this commit, with no checkout
    #[arg(long, value_name = "REV", conflicts_with = "staged")]
    rev: Option<String>,
    /// Look at the staged changes, as if they were committed
    #[arg(long)]
    pub staged: bool,
    /// With --staged, the file with the commit message, so that a Spec-OK line in it counts
    #[arg(long, value_name = "FILE", requires = "staged", conflicts_with = "rev")]
    pub message_file: Option<PathBuf>,
}

impl View {
    /// HEAD, if no flag is given.
    pub fn revision(&self) -> Outcome<Revision> {
        let mut message = None;
        if let Some(path) = &self.message_file {
            let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
            message = Some(without_comments(&String::from_utf8_lossy(&bytes)));
        }
        Ok(Revision::from_arguments(self.rev.as_deref(), self.staged, message.as_deref())?)
    }

    pub fn is_of_disk(&self) -> bool {
        self.rev.is_none() && !self.staged
    }

    /// The board of the files on disk, if no flag is given.
    pub fn board(&self, cache: &Cache) -> Outcome<Board> {
        Ok(if self.is_of_disk() { cache.get_board()? } else { cache.board_at(&self.revision()?)? })
    }
}

/// A hook gets the message as the editor left it.
fn without_comments(message: &str) -> String {
    let lines = message.lines().take_while(|line| *line != SCISSORS).filter(|line| !line.starts_with('#'));
    lines.flat_map(|line| [line, "\n"]).collect()
}
