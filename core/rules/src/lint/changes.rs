//! The paths that a branch or a commit changes.

use std::collections::BTreeSet;
use std::ops::Bound;

use bstr::ByteSlice;

use crate::base::{Result, Run};
use crate::git::objects::Objects;
use crate::git::presence::Store;
use crate::git::{Oid, RepoPath, tree};
use crate::memo::Cx;
use crate::spec::relations::claims;
use crate::types::LintChanges;
use crate::worktrees::local::{self, Reach};

#[derive(Default)]
pub struct Changes(BTreeSet<String>);

impl Changes {
    pub fn for_report(&self, base: Oid) -> LintChanges {
        LintChanges { base: base.to_string(), paths: self.0.len() }
    }

    /// From each of the trees `before` to the tree `after`. A rename is a change at both its ends.
    pub fn between(run: &Run, objects: &Objects, before: &[Oid], after: Oid) -> Result<Self> {
        let mut changes = Self::default();
        for &tree in before {
            let differences = tree::compare(objects, run, b"", Some(tree), Some(after))?;
            changes.extend(differences.iter().map(|it| &*it.path));
        }
        Ok(changes)
    }

    /// From the tree `base` to the disk, with the untracked files.
    pub fn on_disk(cx: &mut Cx, store: &Store, base: Oid) -> Result<Self> {
        let staged = local::staged(cx, store, Reach::Everything, Some(base))?;
        let (unstaged, mut changes) = (local::unstaged(cx, store, Reach::Everything)?, Self::default());
        changes.extend(local::chain(&staged, &unstaged.changes).iter().map(|it| &*it.path));
        changes.extend(unstaged.untracked.keys().map(|path| &**path));
        Ok(changes)
    }

    fn extend<'a>(&mut self, paths: impl Iterator<Item = &'a RepoPath>) {
        self.0.extend(paths.map(|path| path.to_str_lossy().into_owned()));
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether an entry with this path claims any of them.
    pub fn any_claimed_by(&self, claim: &str) -> bool {
        let start = claim.split('*').next().unwrap_or_default().trim_end_matches('/');
        let from_start = self.0.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        from_start.take_while(|path| path.starts_with(start)).any(|path| claims(claim, path))
    }
}
