//! All of the board that does not come from session records or from the host.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::anchors::{self, SourceFile};
use crate::base::{Diagnostic, Result, Run, Shared};
use crate::evals::capture::{self, Evals, Owner};
use crate::evals::counts::{self, Counts};
use crate::evals::evidence::{self, Evidence};
use crate::git::repository::Folders;
use crate::history::{CommitId, History};
use crate::inputs::Entry;
use crate::issues::local;
use crate::issues::thread::Thread;
use crate::memo::{Cx, Diagnostics};
use crate::spec::fields::{self, Fields};
use crate::spec::layout::{self, Layout, Place};
use crate::spec::settings::{self, Identity, Settings};
use crate::spec::view::{View, repository};
use crate::version::Version;
use crate::worktrees::ops::{self, Op};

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

pub struct Group {
    pub nodes: Vec<Node>,
    is_counted: AtomicBool,
}

impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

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
    pub groups: Vec<Shared<Group>>,
    /// The evals that a ghost of each id would have.
    pub strays: BTreeMap<Arc<str>, Shared<Evals>>,
    pub threads: Shared<[Arc<Thread>]>,
    pub evidence: Evidence,
    pub ops: BTreeMap<Arc<str>, Shared<[Op]>>,
    /// By the session's path, so that a splice which drops the session drops its diagnostics too.
    pub worktree_diagnostics: Vec<(Arc<str>, Diagnostics)>,
}

impl Structure {
    /// `roots` are the sessions' paths, and `issues` is the folder of local threads.
    pub fn derive(
        cx: &mut Cx,
        view: &View,
        issues: &Option<Entry>,
        roots: &[Arc<str>],
        version: Version,
    ) -> Result<Self> {
        let (folders, stats) = (repository(view), &cx.run.stats);
        let settings = settings::settings(cx, folders.main_checkout(), version)?;
        let mut structure = stats.nodes_us.time(|| {
            let layout = layout::of_work_tree(cx, folders, version)?;
            let stray = |(id, folder): &(Arc<str>, layout::Folder)| {
                let owner = Owner { id: id.clone(), folder: folder.clone(), code: [].into() };
                Ok((id.clone(), evals_of(cx, view, issues, owner)?))
            };
            Ok(Self {
                version,
                strays: layout.strays.iter().map(stray).collect::<Result<_>>()?,
                root: folders.root.path().into(),
                history: view.history.clone(),
                head: view.head(),
                main_checkout: folders.main_checkout().path().into(),
                main_branch: crate::worktrees::main_branch(cx, view, &settings.main_branch)?,
                settings,
                identity: Shared(settings::identity(cx, &folders.root, version)?),
                threads: Shared(local::threads(cx, issues, version)?),
                groups: cx.map(&layout.groups, |cx, places| group(cx, view, issues, places))?,
                evidence: if version.rules().has_evals {
                    evidence::stored(cx, &folders.common)?
                } else {
                    evidence::none(cx)?
                },
                ops: BTreeMap::new(),
                worktree_diagnostics: Vec::new(),
                layout,
            })
        })?;
        if version.rules().has_evals {
            stats.evals_us.time(|| structure.count(cx.run))?;
        }
        let by_root = stats.worktrees_us.time(|| {
            let main_branch = &structure.settings.main_branch;
            // For its diagnostic alone, which belongs to no one session.
            crate::worktrees::main_tip(cx, view, main_branch).or_else(|error| error.unless_damage(None))?;
            cx.map(roots, |cx, root| cx.apart(|cx| ops::of(cx, view, root, main_branch)))
        })?;
        for (root, (ops, diagnostics)) in roots.iter().zip(by_root) {
            structure.ops.insert(root.clone(), ops);
            structure.worktree_diagnostics.push((root.clone(), diagnostics));
        }
        Ok(structure)
    }

    /// Derives the memos that need no history, so that this can go on while history is read.
    pub fn parse_files(cx: &mut Cx, tree: &Folders, issues: &Option<Entry>, version: Version) -> Result<()> {
        let layout = layout::of_work_tree(cx, tree, version)?;
        cx.map(&Vec::from_iter(layout.places()), |cx, place| {
            fields::declared(cx, place)?;
            place.evals.as_ref().map(|folder| capture::parsed_files(cx, &tree.root, folder)).transpose()
        })?;
        local::threads(cx, issues, version).map(drop)
    }

    fn count(&self, run: &Run) -> Result<()> {
        let groups: Vec<_> = self.groups.iter().filter(|group| !group.is_counted.load(Relaxed)).collect();
        let of_nodes = groups.iter().flat_map(|group| &group.nodes).filter_map(|node| node.evals.as_ref());
        let uncounted: Vec<&Evals> = of_nodes
            .chain(self.strays.values())
            .filter(|evals| evals.counted.get().is_none())
            .map(|it| &**it)
            .collect();
        counts::count_all(run, &self.history, &uncounted)?;
        groups.iter().for_each(|group| group.is_counted.store(true, Relaxed));
        Ok(())
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.groups.iter().flat_map(|group| &group.nodes)
    }

    /// The broken selectors that have made a reading stale.
    pub fn selector_faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.nodes().filter_map(|node| node.evals.as_ref()?.counted.get()).flat_map(|counted| &counted.faults)
    }
}

pub fn counts_of(evals: Option<&Shared<Evals>>) -> Option<Counts> {
    Some(evals?.counted.get()?.counts)
}

fn group(cx: &mut Cx, view: &View, issues: &Option<Entry>, places: &Shared<[Arc<Place>]>) -> Result<Shared<Group>> {
    let group = cx.memo((view.clone(), issues.clone(), places.clone()), |cx, (view, issues, places)| {
        let nodes = cx.map(places, |cx, place| node(cx, view, issues, place))?;
        Ok(Arc::new(Group { nodes, is_counted: AtomicBool::new(false) }))
    })?;
    Ok(Shared(group))
}

fn node(cx: &mut Cx, view: &View, issues: &Option<Entry>, place: &Arc<Place>) -> Result<Node> {
    cx.memo((view.clone(), issues.clone(), place.clone()), |cx, (view, issues, place)| {
        let fields = Shared(fields::of(cx, view, place)?);
        let code = &fields.declared.code;
        let evals = Owner::of_node(place, code).map(|owner| evals_of(cx, view, issues, owner)).transpose()?;
        let has_evals = place.version.rules().has_evals;
        let with_selectors = code.iter().enumerate().filter(|(_, entry)| has_evals && !entry.selectors.is_empty());
        let sources =
            with_selectors.map(|(place, entry)| Ok((place, anchors::source(cx, &repository(view).root, &entry.path)?)));
        Ok(Node { sources: sources.collect::<Result<_>>()?, evals, fields })
    })
}

fn evals_of(cx: &mut Cx, view: &View, issues: &Option<Entry>, owner: Owner) -> Result<Shared<Evals>> {
    let threads = local::remarked(cx, issues, &owner.id)?;
    capture::of(cx, view, threads, owner)
}
