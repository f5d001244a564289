//! Whether any of many tips reaches a commit, without adding all their histories to the graph.

use super::SharedHistory;
use crate::base::{Result, Run, Set};
use crate::git::Oid;
use crate::git::commit::Commit;
use crate::git::objects::{Object, ObjectKind, Unread};

/// A commit is taken to be dated no more than this many seconds before any of its ancestors.
const CLOCK_SKEW: i64 = 24 * 60 * 60;

impl SharedHistory {
    pub fn parents_of(&self, run: &Run, id: &Oid) -> Result<Vec<Oid>> {
        Ok(self.read_header(run, id)?.parents)
    }

    /// The earliest date that a commit can have if it reaches one of these.
    pub fn earliest_date_above(&self, run: &Run, commits: &[Oid]) -> Result<i64> {
        let mut earliest = i64::MAX;
        for id in commits {
            earliest = earliest.min(self.read_header(run, id)?.time.saturating_sub(CLOCK_SKEW));
        }
        Ok(earliest)
    }

    /// Those of `commits` that none of `tips` reaches. A tip that cannot be read reaches nothing.
    pub fn not_reached_from(&self, run: &Run, mut tips: Vec<Oid>, mut commits: Vec<Oid>) -> Result<Vec<Oid>> {
        let (earliest, mut seen) = (self.earliest_date_above(run, &commits)?, Set::default());
        while let Some(id) = tips.pop().filter(|_| !commits.is_empty()) {
            run.proceed()?;
            if !seen.insert(id) {
                continue;
            }
            if let Some(known) = self.find(&id) {
                // The graph holds all ancestors of each of its commits.
                let graph = self.graph.read();
                commits.retain(|it| graph.find(it).is_none_or(|commit| !graph.ancestry.precedes(commit, known)));
                continue;
            }
            commits.retain(|it| *it != id);
            match self.objects.read(run, &id) {
                Ok(Object { kind: ObjectKind::Commit, data }) => {
                    let recent = Commit::parse(&id, &data).ok().filter(|commit| commit.committer_time() >= earliest);
                    tips.extend(recent.into_iter().flat_map(|commit| commit.parents));
                }
                Ok(Object { kind: ObjectKind::Tag, data }) => {
                    tips.extend(gix_object::TagRefIter::from_bytes(&data, id.kind()).target_id().ok());
                }
                Err(Unread::Fault(error)) => return Err(error),
                _ => {}
            }
        }
        Ok(commits)
    }
}
