use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Frame;
use super::compose::Parts;
use super::overlays::Overlays;
use super::units::{Outline, Position, Units};
use crate::anchors;
use crate::base::in_progress::InProgress;
use crate::base::run::Cancel;
use crate::base::{Diagnostic, Error, ErrorExt, Result, Run, Shared, json};
use crate::issues::catalogue::IssueCatalogue;
use crate::memo::Diagnostics;
use crate::types::{BoardData, BoardNode, SpexcodeVersion};

/// One immutable board, with its review rows and diagnostics. A clone is cheap, and stays valid after the cache is
/// closed.
#[derive(Clone)]
pub struct Board {
    pub(super) snapshot: Arc<Snapshot>,
    /// Ends the deferred work that is asked for through this handle.
    cancel: Option<Cancel>,
}

pub struct Snapshot {
    units: Arc<Units>,
    pub(super) parts: Parts,
    pub(super) overlays: Shared<Overlays>,
    pub(super) catalogue: Arc<IssueCatalogue>,
    diagnostics: OnceLock<Vec<Diagnostic>>,
    /// Its `cancel` is that of the refresh, and is replaced for deferred work.
    run: Run,
    /// Callers who want the same deferred work wait for the first.
    deferred: InProgress<()>,
}

impl Snapshot {
    pub(super) fn new(
        run: &Run,
        units: Arc<Units>,
        parts: Parts,
        overlays: Shared<Overlays>,
        catalogue: Arc<IssueCatalogue>,
    ) -> Self {
        let run = run.clone();
        Self { units, parts, overlays, catalogue, diagnostics: OnceLock::new(), run, deferred: InProgress::default() }
    }
}

impl Board {
    pub(super) fn new(snapshot: Snapshot) -> Self {
        Self { snapshot: Arc::new(snapshot), cancel: None }
    }

    /// The same board, whose review rows and [`Board::all_diagnostics`] fail with
    /// [`ErrorKind::Cancelled`](crate::base::ErrorKind::Cancelled) soon after `cancel` is cancelled, whether they are at work or
    /// wait for another caller's. Other handles on the board are not affected.
    #[must_use]
    pub fn with_cancel(&self, cancel: &Cancel) -> Self {
        Self { snapshot: self.snapshot.clone(), cancel: Some(cancel.clone()) }
    }

    /// Does work for all nodes that the refresh left for later. A second caller waits, and then finds it done.
    pub(super) fn derive_for_all<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        self.derive(|run| {
            let _only_one = self.snapshot.deferred.hold(run, ())?;
            work(run)
        })
    }

    /// Does work that the refresh left for later. It does not wait for the work on all nodes, which takes far longer.
    pub(super) fn derive<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        let run = self.snapshot.run.with_cancel(self.cancel.clone().unwrap_or_default());
        run.refuse_after_fork()?;
        run.proceed()?;
        let result = run.stats.review_us.time(|| Error::catch(|| work(&run)));
        (self.snapshot.parts.after_deferred_work)();
        result
    }

    pub(super) fn units(&self) -> &Arc<Units> {
        &self.snapshot.units
    }

    /// The board as compact JSON: `{nodes, sessions, identity, issuesStamp}`. It is joined on first use, once.
    pub fn json(&self) -> &str {
        self.snapshot.units.json()
    }

    /// [`Board::json`], parsed anew with each call.
    pub fn data(&self) -> Result<BoardData> {
        json::parse_own(self.json())
    }

    /// One item of the board's `nodes` as JSON, or `None` if none has this id. It costs the same on a board of any size.
    pub fn node_json(&self, id: &str) -> Option<&str> {
        let of_node = self.snapshot.parts.structure.layout.folders_with_id(id).next().cloned().map(Position::Node);
        let position = of_node.or_else(|| self.snapshot.overlays.ghost_order(id).map(Position::Ghost))?;
        Some(self.outline().nodes.units.get(&position)?.json.get())
    }

    /// [`Board::node_json`], parsed anew with each call.
    pub fn node(&self, id: &str) -> Result<Option<BoardNode>> {
        self.node_json(id).map(json::parse_own).transpose()
    }

    /// The id of the commit that this is the board of. For the files on disk it is HEAD, and the board has the uncommitted
    /// edits too. It is `None` for the staged changes, and before the first commit.
    pub fn commit(&self) -> Option<String> {
        let Parts { structure, is_staged, .. } = &self.snapshot.parts;
        structure.head.filter(|_| !is_staged).map(|head| structure.history.oid(head).to_string())
    }

    /// A hash of the content: equal boards have equal tags, in any process.
    pub fn tag(&self) -> &str {
        self.snapshot.units.tag()
    }

    /// The tag in quotes, for an `ETag` header. It is empty for a board of SpexCode 0.7 in which an id is empty or
    /// repeated: that version's tag skips such nodes and sessions, so it must not be used to validate the board.
    pub fn etag(&self) -> &str {
        self.snapshot.units.etag()
    }

    /// The version of SpexCode whose board this is.
    pub fn spexcode(&self) -> SpexcodeVersion {
        self.snapshot.parts.structure.version
    }

    pub(crate) fn outline(&self) -> &Arc<Outline> {
        &self.snapshot.units.outline
    }

    /// The revision of the host's forge data that this board was made with.
    pub fn forge_revision(&self) -> u64 {
        self.snapshot.parts.forge.revision
    }

    /// Whether the two are one snapshot. Two snapshots with one tag can still differ in their review rows.
    pub fn is_same_snapshot(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.snapshot, &other.snapshot)
    }

    /// The frame that holds this whole board.
    pub fn full_frame(&self) -> Frame {
        Frame::full(&self.snapshot.units)
    }

    /// The frame that leads from `earlier` to this board: a patch, or the full frame if that is as short. `None` if the
    /// boards are equal.
    pub fn frame_since(&self, earlier: &Self) -> Option<Frame> {
        (!self.outline().is_same(earlier.outline()))
            .then(|| Frame::between(&earlier.snapshot.units, &self.snapshot.units))
    }

    /// What the refresh found wrong in the project, in order of path.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.snapshot.diagnostics.get_or_init(|| {
            let Parts { structure, session_list, diagnostics, .. } = &self.snapshot.parts;
            let has_left = |path: &str| session_list.roots.binary_search_by(|root| (**root).cmp(path)).is_err();
            Diagnostics::gather(structure.selector_faults().cloned().collect(), diagnostics.clone())
                .list_unless(has_left)
        })
    }

    /// A hash of [`Board::diagnostics`]: equal lists have equal tags, in any process.
    pub fn diagnostics_tag(&self) -> String {
        json::tag_of(self.diagnostics())
    }

    /// [`Board::diagnostics`], and the result of checking every selector. This parses every
    /// file that selectors point into, so it can take as long as a first build.
    pub fn all_diagnostics(&self) -> Result<Vec<Diagnostic>> {
        let structure = &self.snapshot.parts.structure;
        let entries = structure.nodes().flat_map(|node| node.selector_entries()).collect();
        let faults = self.derive_for_all(|run| anchors::check(run, &structure.history, entries))?;
        Ok(Diagnostics::gather([self.diagnostics(), &faults].concat().into(), Vec::new()).list())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Board").field("tag", &self.tag()).finish_non_exhaustive()
    }
}
