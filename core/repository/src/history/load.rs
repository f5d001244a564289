//! Reads commits into the graph.

use super::graph::Header;
use super::{CommitId, SharedHistory};
use crate::base::{Error, ErrorExt, Result, Run, Set};
use crate::git::Oid;
use crate::git::commit::Commit;
use crate::git::objects::ObjectKind;

/// The graph is locked for adding this many commits at a time, and never for reading them from git.
const BATCH: usize = 1024;

impl SharedHistory {
    pub(super) fn read_header(&self, run: &Run, id: &Oid) -> Result<Header> {
        let data = self.objects.require(run, id, ObjectKind::Commit)?;
        let commit = Commit::parse(id, &data)?;
        Ok(Header {
            tree: commit.tree,
            time: commit.committer_time(),
            labels: (self.labels_of)(&commit, &self.trailer_rules),
            parents: self.grafts.parents.get(id).cloned().unwrap_or(commit.parents),
            changes: None,
        })
    }

    /// Adds the commit and those of its ancestors that are not in the graph yet. Other threads go on meanwhile, and may
    /// add the same commits.
    pub fn load(&self, run: &Run, tip: &Oid) -> Result<CommitId> {
        // Views that open together want nearly the same commits, so the first walk is not done twice.
        let is_first = self.graph.read().len() == 0 || self.first_load.is_held(&());
        let _working = if is_first { Some(self.first_load.hold(run, ())?) } else { None };
        let commit = match self.find(tip) {
            Some(commit) => commit,
            None => self.walk(run, tip)?,
        };
        self.tips.lock().note(&self.graph.read(), commit);
        Ok(commit)
    }

    /// Goes depth first, and along first parents first, which is the order that [`Ancestry`](super::ancestry) wants.
    fn walk(&self, run: &Run, tip: &Oid) -> Result<CommitId> {
        // Each commit on the way down, with how many of its parents are done.
        let mut trail = vec![(*tip, self.header(run, tip)?, 0)];
        // The commits whose parents are all done, and which are not in the graph yet.
        let (mut ready, mut ready_ids) = (Vec::new(), Set::default());
        // Object ids cannot form a loop, but grafts and replacements can.
        let mut rewritten = Set::from_iter([*tip]);
        while let Some((_, header, done)) = trail.last_mut() {
            run.proceed()?;
            let Some(&parent) = header.parents.get(*done) else {
                ready.extend(trail.pop());
                ready_ids.extend(ready.last().map(|(id, ..)| *id));
                if ready.len() == BATCH || trail.is_empty() {
                    let mut graph = self.graph.write();
                    for (id, header, _) in ready.drain(..) {
                        assert!(graph.try_push(id, header).is_ok(), "parents come first");
                    }
                    ready_ids.clear();
                }
                continue;
            };
            *done += 1;
            if ready_ids.contains(&parent) || self.find(&parent).is_some() {
                continue;
            }
            let is_rewritten =
                self.grafts.parents.contains_key(&parent) || self.objects.replacements.contains_key(&parent);
            if is_rewritten && !rewritten.insert(parent) {
                let message = format!("grafts or replace refs make commit {parent} its own ancestor; remove them");
                return Err(Error::repository(message));
            }
            trail.push((parent, self.header(run, &parent)?, 0));
        }
        self.restored.lock().shrink_to_fit();
        Ok(self.find(tip).expect("the tip is added last"))
    }

    fn header(&self, run: &Run, id: &Oid) -> Result<Header> {
        let restored = self.restored.lock().remove(id);
        restored.map_or_else(|| self.read_header(run, id), Ok)
    }
}
