use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Frame;
use super::compose::Parts;
use super::overlays::Overlays;
use super::units::Units;
use crate::anchors;
use crate::base::run::Cancel;
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Result, Run, Set, Shared};
use crate::issues::issue_index::IssueIndex;

/// One immutable board, with its review rows and diagnostics. A clone is cheap, and stays valid after the cache is
/// closed.
#[derive(Clone)]
pub struct Board(pub(super) Arc<Snapshot>);

pub struct Snapshot {
    units: Arc<Units>,
    pub(super) parts: Parts,
    pub(super) overlays: Shared<Overlays>,
    pub(super) issue_index: Shared<IssueIndex>,
    diagnostics: OnceLock<Vec<Diagnostic>>,
    run: Run,
    /// Callers who want the same deferred work wait for the first.
    deferred: Mutex<()>,
}

impl Snapshot {
    pub(super) fn new(
        run: &Run,
        units: Arc<Units>,
        parts: Parts,
        overlays: Shared<Overlays>,
        issue_index: Shared<IssueIndex>,
    ) -> Self {
        let run = run.with_cancel(Cancel::default());
        Self { units, parts, overlays, issue_index, diagnostics: OnceLock::new(), run, deferred: Mutex::default() }
    }

    /// Does work that the refresh left for later.
    pub(super) fn derive<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        self.run.refuse_after_fork()?;
        let _only_one = self.deferred.lock();
        let result = self.run.stats.review_us.time(|| crate::Error::catch(|| work(&self.run)));
        (self.parts.on_new_facts)();
        result
    }
}

fn sorted(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_unstable();
    diagnostics.dedup();
    diagnostics
}

impl Board {
    pub(super) fn new(snapshot: Snapshot) -> Self {
        Self(Arc::new(snapshot))
    }

    pub(super) fn units(&self) -> &Arc<Units> {
        &self.0.units
    }

    /// The board as compact JSON: `{nodes, sessions, identity, issuesStamp}`. It is joined on first use, once.
    pub fn json(&self) -> &str {
        self.0.units.json()
    }

    /// Names the content: equal boards have equal tags, in any process.
    pub fn tag(&self) -> &str {
        self.0.units.tag()
    }

    /// The tag in quotes, for an `ETag` header.
    pub fn etag(&self) -> &str {
        &self.0.units.etag
    }

    /// The revision of the forge slice that this board was made with.
    pub fn forge_revision(&self) -> u64 {
        self.0.parts.forge.revision
    }

    /// Whether the two are one snapshot. Two snapshots with one tag can still differ in their review rows.
    pub fn is_same_snapshot(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The frame that holds this whole board.
    pub fn full_frame(&self) -> Frame {
        Frame::full(&self.0.units)
    }

    /// The frame that leads from `earlier` to this board: a patch, unless the full frame is no longer. `None` if the
    /// tags are equal.
    pub fn frame_since(&self, earlier: &Self) -> Option<Frame> {
        (self.etag() != earlier.etag()).then(|| Frame::between(&earlier.0.units, &self.0.units))
    }

    /// What the refresh found wrong in the project, in order of path.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.0.diagnostics.get_or_init(|| {
            let mut found: Vec<_> = self.0.parts.structure.selector_faults().cloned().collect();
            let Parts { structure, session_list, diagnostics, .. } = &self.0.parts;
            let roots = Set::from_iter(session_list.roots.iter());
            let of_sessions = structure.worktree_diagnostics.iter().filter(|(root, _)| roots.contains(root));
            diagnostics
                .iter()
                .chain(of_sessions.map(|(_, diagnostics)| diagnostics))
                .for_each(|diagnostics| diagnostics.collect_into(&mut found));
            sorted(found)
        })
    }

    /// [`Board::diagnostics`], and also each dead or ambiguous selector that no count depends on yet. This parses every
    /// file that selectors point into, so it can take as long as a first build.
    pub fn all_diagnostics(&self) -> Result<Vec<Diagnostic>> {
        let structure = &self.0.parts.structure;
        let entries = structure.nodes().flat_map(|node| node.selector_entries()).collect();
        let faults = self.0.derive(|run| anchors::check(run, &structure.history, entries))?;
        Ok(sorted([self.diagnostics(), &faults].concat()))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Board").field("tag", &self.tag()).finish_non_exhaustive()
    }
}
