use super::{Cache, Revision};
use crate::base::run::Cancel;
use crate::base::{Error, ErrorExt, Result};
use crate::engine::Wanted;
use crate::lint::check::FailOn;
use crate::types::{CheckReport, CheckRequest, LintReport, LintRequest, OwnersReport, OwnersRequest};

/// These calls work on the calling thread, one at a time, and derive only what has changed since the last one. They build
/// no board. Each fails with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) soon after `cancel` is cancelled.
impl Cache {
    /// The findings of SpexCode's lint. Those on disk include every write that finished before the call.
    pub fn lint(&self, request: &LintRequest, cancel: &Cancel) -> Result<LintReport> {
        let LintRequest { evals, changed, pre_commit, pending, only_if_claimed, rev, staged, message } = request;
        let choices = [*changed, *pre_commit, pending.is_some(), rev.is_some(), *staged];
        let refusal = if choices.iter().filter(|is_chosen| **is_chosen).count() > 1 {
            "give only one of `changed`, `preCommit`, `pending`, `rev` and `staged`"
        } else if (*changed || *pre_commit) && !evals {
            "`changed` and `preCommit` choose among evals, so they need `evals`"
        } else if pending.is_some() && *evals {
            "`pending` is for the lint of specs; for the evals of a commit, give `rev`"
        } else if *only_if_claimed && pending.is_none() {
            "`onlyIfClaimed` needs `pending`"
        } else {
            let wanted = wanted(rev.as_deref(), *staged, message.as_deref())?;
            return self.on_demand(|views| views.lint(request, wanted.as_ref(), cancel));
        };
        Err(Error::invalid(refusal))
    }

    /// The nodes that govern and reference each path, and the scenarios that depend on it. It reads no history.
    pub fn owners(&self, request: &OwnersRequest, cancel: &Cancel) -> Result<OwnersReport> {
        let wanted = wanted(request.rev.as_deref(), request.staged, None)?;
        self.on_demand(|views| views.owners(request, wanted.as_ref(), cancel))
    }

    /// The findings that the revision adds to those of its merge base with `base`. By default, `base` is HEAD for the
    /// staged changes and the project's main branch for a commit.
    ///
    /// It fails with [`ErrorKind::Repository`](crate::ErrorKind::Repository) if there is no merge base, or the clone is too
    /// shallow to tell.
    pub fn check(&self, base: Option<&str>, revision: &Revision) -> Result<CheckReport> {
        self.on_demand(|views| views.check(base, &revision.wanted, &FailOn::new(&[])?, &revision.cancel))
    }

    /// [`Cache::check`] with all its choices.
    pub fn check_with(&self, request: &CheckRequest, cancel: &Cancel) -> Result<CheckReport> {
        let CheckRequest { base, rev, staged, message, ref_transaction, fail_on } = request;
        let (revision, fail_on) =
            (Revision::from_arguments(rev.as_deref(), *staged, message.as_deref())?, FailOn::new(fail_on)?);
        match ref_transaction {
            None => self.on_demand(|views| views.check(base.as_deref(), &revision.wanted, &fail_on, cancel)),
            Some(_) if base.is_some() || rev.is_some() || *staged => {
                Err(Error::invalid("`refTransaction` names its own commits, so it takes no `base`, `rev` or `staged`"))
            }
            Some(input) => self.on_demand(|views| views.check_transaction(input, &fail_on, cancel)),
        }
    }
}

/// `None` is the disk.
fn wanted(rev: Option<&str>, staged: bool, message: Option<&str>) -> Result<Option<Wanted>> {
    let revision = Revision::from_arguments(rev, staged, message)?;
    Ok((rev.is_some() || staged).then_some(revision.wanted))
}
