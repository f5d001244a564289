//! All of the board that does not come from session records or from the host.

use std::path::PathBuf;
use std::sync::Arc;

use crate::anchors::{self, SourceFile};
use crate::base::{Diagnostic, ErrorExt, PathKey, Result, Shared, SortedMap};
use crate::evals::capture::{self, Evals, Owner};
use crate::evals::counts;
use crate::evals::evidence::{self, Evidence};
use crate::git::repository::Folders;
use crate::history::{CommitId, History, Timeline};
use crate::inputs::Entry;
use crate::issues::local::{self, Threads};
use crate::issues::remarks::{self, Remarked, Remarks};
use crate::memo::{Cx, Table};
use crate::spec::fields::{self, Fields};
use crate::spec::layout::{self, Layout, Place};
use crate::spec::settings::{self, Identity, MainBranch, Settings};
use crate::spec::work_tree::repository;
use crate::types::ScenarioCounts;
use crate::version::Version;
use crate::worktrees::main_line::MainLine;
use crate::worktrees::ops::{self, Proposal, Served};

#[derive(Clone, PartialEq, Eq)]
pub struct Node {
    pub fields: Shared<Fields>,
    pub evals: Option<Shared<Evals>>,
    /// The file of each `code` entry that has selectors, by the entry's place.
    sources: Vec<(usize, Shared<SourceFile>)>,
}

impl Node {
    pub fn selector_entries(&self) -> impl Iterator<Item = (&Shared<SourceFile>, &[String])> {
        let own = self.sources.iter().map(|(place, source)| (source, &self.fields.declared.code[*place].selectors[..]));
        own.chain(self.evals.iter().flat_map(|evals| evals.selector_entries()))
    }
}

/// In board order, by the path of each one's folder.
pub type Nodes = SortedMap<PathKey, Node>;

/// By id.
pub type StrayEvals = SortedMap<Arc<str>, Shared<Evals>>;

#[derive(PartialEq)]
pub struct Structure {
    pub root: PathBuf,
    pub version: Version,
    pub history: Shared<History>,
    pub head: Option<CommitId>,
    pub main_checkout: PathBuf,
    pub main_branch: String,
    pub settings: Arc<Settings>,
    pub identity: Shared<Identity>,
    pub layout: Shared<Layout>,
    pub nodes: Nodes,
    /// The evals that a ghost of each id would have.
    pub strays: StrayEvals,
    pub threads: Threads,
    pub evidence: Evidence,
    /// By the session's path. Their diagnostics are on behalf of that path, so that they leave the board with the session.
    pub proposals: SortedMap<Arc<str>, Proposal>,
}

/// What one graph of memos keeps from one structure to the next.
#[derive(Default)]
pub struct StructureBuilder {
    remarks: Shared<Table<Arc<str>, Arc<Remarked>>>,
}

/// What every node is derived from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Sources {
    timeline: Timeline,
    remarks: Shared<Table<Arc<str>, Arc<Remarked>>>,
}

impl StructureBuilder {
    /// `roots` are the sessions' paths, and `issues` is the folder of local threads. Only the root of a run may call it.
    pub fn derive(
        &self,
        cx: &mut Cx,
        timeline: &Timeline,
        issues: &Option<Entry>,
        roots: &Shared<[Arc<str>]>,
        version: Version,
    ) -> Result<Structure> {
        let (folders, stats, has_evals) = (repository(timeline), &cx.run.stats, version.rules().has_evals);
        let settings = settings::settings(cx, folders.main_checkout(), version)?;
        let remarks = if has_evals { remarks::of(cx, issues)? } else { Remarks::default() };
        self.remarks.set(&remarks);
        let sources = Sources { timeline: timeline.clone(), remarks: self.remarks.clone() };
        let layout = stats.nodes_us.time(|| layout::of_work_tree(cx, folders, version))?;
        // Checking `counted` would bring these up to date too, but outside the time of any stage.
        stats.nodes_us.time(|| nodes_and_strays(cx, &sources, &layout))?;
        let (nodes, strays) = counted(cx, sources, version)?;
        Ok(Structure {
            version,
            root: folders.root.path().into(),
            history: timeline.history.clone(),
            head: timeline.head(),
            main_checkout: folders.main_checkout().path().into(),
            main_branch: crate::worktrees::main_branch(cx, &timeline.store, &settings.main_branch)?,
            identity: Shared(settings::identity(cx, &folders.root, version)?),
            threads: stats.nodes_us.time(|| local::threads(cx, issues, version))?,
            evidence: if has_evals { evidence::stored(cx, &folders.common)? } else { Evidence::default() },
            proposals: stats.worktrees_us.time(|| proposals(cx, timeline, roots, &settings.main_branch))?,
            settings,
            layout,
            nodes,
            strays,
        })
    }
}

/// The nodes and the strays, with their scenarios counted. Those that have changed are counted together, so that each version
/// of a source file is parsed once.
fn counted(cx: &mut Cx, sources: Sources, version: Version) -> Result<(Nodes, StrayEvals)> {
    cx.memo_with_previous((sources, version), |cx, (sources, version), previous: Option<&(Nodes, StrayEvals)>| {
        let (layout, stats) = (layout::of_work_tree(cx, repository(&sources.timeline), *version)?, &cx.run.stats);
        let (nodes, strays) = nodes_and_strays(cx, sources, &layout)?;
        if version.rules().has_evals {
            let (old_nodes, old_strays) = previous.cloned().unwrap_or_default();
            let (of_nodes, of_strays) = (old_nodes.changes_to(&nodes), old_strays.changes_to(&strays));
            let changed = of_nodes.iter().filter_map(|change| change.new?.evals.as_ref());
            let changed = changed.chain(of_strays.iter().filter_map(|change| change.new));
            let uncounted: Vec<&Evals> =
                changed.filter(|evals| evals.counted.get().is_none()).map(|it| &**it).collect();
            stats.evals_us.time(|| counts::count_all(cx.run, &sources.timeline.history, &uncounted))?;
        }
        Ok((nodes, strays))
    })
}

impl Structure {
    /// This and the next derive memos that need no commits, so that they can go on while those are read.
    pub fn parse_specs(cx: &mut Cx, tree: &Folders, version: Version) -> Result<()> {
        let layout = layout::of_work_tree(cx, tree, version)?;
        cx.map(&Vec::from_iter(layout.places()), |cx, place| fields::declared(cx, place)).map(drop)
    }

    pub fn parse_evals(cx: &mut Cx, history: &Shared<History>, tree: &Folders, version: Version) -> Result<()> {
        let layout = layout::of_work_tree(cx, tree, version)?;
        let folders = Vec::from_iter(layout.places().filter_map(|place| place.evals.as_ref()));
        cx.map(&folders, |cx, folder| capture::parsed_files(cx, history, &tree.root, folder)).map(drop)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values()
    }

    /// In board order. Nearly always there is at most one.
    pub fn nodes_with_id(&self, id: &str) -> impl Iterator<Item = &Node> {
        self.layout.folders_with_id(id).filter_map(|folder| self.nodes.get(folder))
    }

    /// The broken selectors that have made a reading stale.
    pub fn selector_faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.nodes().filter_map(|node| node.evals.as_ref()?.counted.get()).flat_map(|counted| &counted.faults)
    }
}

pub fn counts_of(evals: Option<&Shared<Evals>>) -> Option<ScenarioCounts> {
    Some(evals?.counted.get()?.counts)
}

fn nodes_and_strays(cx: &mut Cx, sources: &Sources, layout: &Layout) -> Result<(Nodes, StrayEvals)> {
    Ok((nodes(cx, sources, layout)?, strays(cx, sources, layout)?))
}

fn nodes(cx: &mut Cx, sources: &Sources, layout: &Layout) -> Result<Nodes> {
    cx.memo((sources.clone(), layout.places.by_address()), |cx, (sources, places)| {
        cx.map_values(sources, places, |cx, sources, _, place| node(cx, sources, place).map(Some))
    })
}

fn node(cx: &mut Cx, sources: &Sources, place: &Arc<Place>) -> Result<Node> {
    cx.memo((sources.clone(), place.clone()), |cx, (sources, place)| {
        let (fields, root) = (Shared(fields::of(cx, &sources.timeline, place)?), &repository(&sources.timeline).root);
        let code = &fields.declared.code;
        let evals = Owner::of_node(place, code).map(|owner| evals_of(cx, sources, owner)).transpose()?;
        let has_evals = place.version.rules().has_evals;
        let with_selectors = code.iter().enumerate().filter(|(_, entry)| has_evals && !entry.selectors.is_empty());
        let files = with_selectors.map(|(place, entry)| Ok((place, anchors::source(cx, root, &entry.path)?)));
        Ok(Node { sources: files.collect::<Result<_>>()?, evals, fields })
    })
}

fn strays(cx: &mut Cx, sources: &Sources, layout: &Layout) -> Result<StrayEvals> {
    cx.memo((sources.clone(), layout.strays.by_address()), |cx, (sources, strays)| {
        cx.map_values(sources, strays, |cx, sources, id, folder| {
            evals_of(cx, sources, Owner { id: id.clone(), folder: folder.clone(), code: [].into() }).map(Some)
        })
    })
}

fn evals_of(cx: &mut Cx, sources: &Sources, owner: Owner) -> Result<Shared<Evals>> {
    let threads = sources.remarks.get(cx, &owner.id).unwrap_or_default();
    capture::of(cx, &sources.timeline, threads, owner)
}

fn proposals(
    cx: &mut Cx,
    timeline: &Timeline,
    roots: &Shared<[Arc<str>]>,
    main_branch: &MainBranch,
) -> Result<SortedMap<Arc<str>, Proposal>> {
    // Asked for even with no sessions, for its diagnostic.
    let tip = crate::worktrees::main_tip(cx, &timeline.store, main_branch);
    if roots.is_empty() {
        return tip.map(drop).or_else(|error| error.unless_damage(())).map(|()| SortedMap::default());
    }
    let main_line =
        cx.memo(timeline.clone(), |_, timeline| Ok(Shared::new(MainLine::new(timeline.history.clone()))))?;
    main_line.advance(cx.run, tip)?;
    let served = Served { timeline: timeline.clone(), main_line, main_branch: main_branch.clone() };
    cx.memo((served, roots.clone()), |cx, (served, roots)| {
        let roots = crate::worktrees::as_map(cx, roots)?;
        cx.map_values(served, &roots, |cx, served, root, ()| {
            cx.on_behalf_of(root, |cx| ops::of(cx, served, root)).map(Some)
        })
    })
}
