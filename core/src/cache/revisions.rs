use super::Cache;
use crate::base::run::Cancel;
use crate::base::{Error, ErrorExt, Result};
use crate::board::Board;
use crate::engine::{OnDemand, Wanted};

/// The subject of the staged changes, where the caller gives no message.
const NO_MESSAGE: &str = "(staged changes)";

/// A state of the project other than its files on disk: a commit, or the staged changes.
#[derive(Clone, Debug)]
pub struct Revision {
    pub(super) wanted: Wanted,
    pub(super) cancel: Cancel,
}

impl Revision {
    /// The commit that git knows by this name, such as `main~3`, a tag or an id.
    pub fn named(name: impl Into<String>) -> Self {
        Self { wanted: Wanted::Named(name.into()), cancel: Cancel::default() }
    }

    /// Git's index, as if it were committed now. It is the file that `GIT_INDEX_FILE` named when the cache was opened, if
    /// that was set, as it is in a hook.
    pub fn staged() -> Self {
        Self::staged_with_message(NO_MESSAGE)
    }

    /// [`Revision::staged`] with the commit's message, so that its `Spec-OK` trailers count.
    pub fn staged_with_message(message: impl Into<String>) -> Self {
        Self { wanted: Wanted::Staged { message: message.into() }, cancel: Cancel::default() }
    }

    /// The revision that a command line or another language describes. With neither `rev` nor `staged`, it is HEAD.
    pub fn from_arguments(rev: Option<&str>, staged: bool, message: Option<&str>) -> Result<Self> {
        match (rev, staged, message) {
            (Some(_), true, _) => Err(Error::invalid("give either `rev` or `staged`, and not both")),
            (_, false, Some(_)) => {
                Err(Error::invalid("`message` is the commit message for the staged changes, so it needs `staged`"))
            }
            (None, true, message) => Ok(Self::staged_with_message(message.unwrap_or(NO_MESSAGE))),
            (rev, false, None) => Ok(Self::named(rev.unwrap_or("HEAD"))),
        }
    }

    /// Makes a call about this revision fail with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) soon after
    /// `cancel` is cancelled.
    #[must_use]
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }
}

impl Cache {
    /// The board that a checkout of the revision would have, without sessions or host inputs. It needs no work tree, and
    /// does not change what [`Cache::get_board`] gives.
    ///
    /// The work is done on the calling thread, one call at a time, and each call derives only what differs from the last.
    /// A name that means no commit fails with [`ErrorKind::InvalidArgument`](crate::ErrorKind::InvalidArgument).
    pub fn board_at(&self, revision: &Revision) -> Result<Board> {
        self.on_demand(|views| views.board(&revision.wanted, &revision.cancel))
    }

    /// The message that `git commit` will make of `draft`, which is the text of the file that a `commit-msg` hook is given.
    /// It follows git's settings for comments, and whether an editor has run.
    pub fn commit_message(&self, draft: &str) -> Result<String> {
        self.on_demand(|views| views.commit_message(draft))
    }

    pub(super) fn on_demand<T>(&self, work: impl FnOnce(&OnDemand) -> Result<T>) -> Result<T> {
        let parts = self.parts()?;
        let views = parts.engine()?.on_demand.clone();
        let result = work(&views);
        // Closing cancels the work too.
        parts.scheduler.require_open()?;
        result
    }
}
