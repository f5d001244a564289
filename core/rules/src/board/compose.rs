//! Joins the products of the two lanes into a board. It reads nothing, so a splice and a build end in the same bytes.

use std::sync::Arc;

use super::dashboard_tag;
use super::nodes::{self, Additions};
use super::overlays::Overlays;
use super::snapshot::{Board, Snapshot};
use super::structure::{Structure, counts_of};
use super::units::{List, Outline, Position, Unit, Units};
use crate::base::json::Opaque;
use crate::base::{Result, Run, Shared, SortedMap};
use crate::issues::catalogue::{self, ForgeThreads, IssueCatalogue, NodeIssues};
use crate::issues::forge::ForgeIssues;
use crate::issues::local::Threads;
use crate::memo::{Cx, Diagnostics, Graph, Input, Join, Table};
use crate::sessions::listed::ListedSession;
use crate::sessions::session_list::{Author, SessionList};
use crate::types::{BoardMeta, HostSession, Op, Overlay, Session, SessionRow};
use crate::version::Version;

pub struct Parts {
    pub structure: Arc<Structure>,
    /// The structure's HEAD is a commit that stands for the staged changes, and exists only in memory.
    pub is_staged: bool,
    pub session_list: Shared<SessionList>,
    /// One for each session, if the version has evals.
    pub summaries: Option<Shared<[Opaque]>>,
    pub forge: Shared<ForgeIssues>,
    pub diagnostics: Vec<Diagnostics>,
    /// Called when review rows or diagnostics have been derived.
    pub after_deferred_work: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
pub struct Composer {
    graph: Graph,
    tables: Shared<Tables>,
}

/// What the memos read from outside the graph.
#[derive(Default)]
struct Tables {
    structure: Input<Shared<Structure>>,
    authors: Input<Shared<[Author]>>,
    sessions: Input<Shared<SessionList>>,
    summaries: Input<Option<Shared<[Opaque]>>>,
    threads: Input<(Threads, ForgeThreads, Version)>,
    /// What units take from elsewhere on the board. The first two go by a node's id, and the last by a session's path.
    overlays: Table<Arc<str>, Arc<[Overlay]>>,
    issues: Table<Arc<str>, NodeIssues>,
    ops: Table<Arc<str>, Arc<[Op]>>,
}

/// A session with its eval summary.
type Row = (Shared<ListedSession>, Option<Opaque>);

impl Composer {
    /// Calls must not overlap.
    pub fn compose(&self, run: &Run, parts: Parts, previous: Option<&Board>) -> Result<Board> {
        let Parts { structure, session_list, summaries, .. } = &parts;
        let version = structure.version;
        self.tables.structure.set_value(Shared(structure.clone()));
        self.tables.authors.set_value(session_list.authors.clone());
        self.tables.sessions.set_value(session_list.clone());
        self.tables.summaries.set_value(summaries.clone());
        let composed = self.graph.evaluate(run, |cx| {
            let (overlays, rows) = (overlays(cx, &self.tables)?, rows(cx, &self.tables)?);
            let forge = forge_threads(cx, structure, &parts.forge, &overlays)?;
            self.tables.threads.set_value((structure.threads.clone(), forge.clone(), version));
            let catalogue = issue_catalogue(cx, &self.tables)?.0;
            self.tables.overlays.set(&overlays.by_node);
            self.tables.issues.set(&catalogue.by_node);
            self.tables.ops.set(&overlays.ops);

            let stamp = catalogue::stamp(cx, &structure.threads, &forge)?;
            let meta = cx.memo((structure.identity.clone(), stamp, version), |cx, (identity, stamp, version)| {
                let meta = BoardMeta { identity: (**identity).clone(), issues_stamp: stamp.clone() };
                Ok(Unit::new(cx.run, "".into(), &meta, *version))
            })?;
            let nodes = List::join(vec![self.real_nodes(cx, structure)?, self.ghosts(cx, structure, &overlays)?]);
            let sessions = self.sessions(cx, &rows, version)?;
            let is_keyed =
                structure.layout.has_usable_ids() && overlays.ghost("").is_none() && session_list.has_usable_ids;
            let tag = version.rules().has_dashboard_tag.then(|| dashboard_tag::of(cx, &nodes, &sessions, &meta));
            Ok((Units::new(run, Outline::new(nodes, sessions, is_keyed, meta, tag.transpose()?)), overlays, catalogue))
        })?;
        let (units, overlays, catalogue) = composed.value;
        let unchanged = previous.map(Board::units).filter(|old| old.is_same(&units));
        let units = unchanged.cloned().unwrap_or_else(|| Arc::new(units));
        Ok(Board::new(Snapshot::new(run, units, parts, overlays, catalogue)))
    }

    fn real_nodes(&self, cx: &mut Cx, structure: &Structure) -> Result<List> {
        cx.memo((self.tables.clone(), structure.nodes.by_address()), |cx, (tables, nodes)| {
            cx.by_parts(tables, nodes, |cx, tables, nodes| {
                let units = nodes.iter().map(|(folder, node)| {
                    let additions = tables.additions(cx, &node.fields.place.id);
                    let unit = nodes::node(cx, &node.fields, counts_of(node.evals.as_ref()), additions)?;
                    Ok((Position::Node(folder.clone()), unit))
                });
                Ok(List::of(units.collect::<Result<_>>()?))
            })
        })
    }

    fn ghosts(&self, cx: &mut Cx, structure: &Structure, overlays: &Overlays) -> Result<List> {
        let context = (self.tables.clone(), structure.strays.by_address(), structure.version);
        cx.memo((context, overlays.ghosts.by_address()), |cx, (context, ghosts)| {
            cx.by_parts(context, ghosts, |cx, (tables, strays, version), ghosts| {
                let units = ghosts.iter().map(|(order, ghost)| {
                    let (counts, additions) = (counts_of(strays.get(&ghost.id)), tables.additions(cx, &ghost.id));
                    Ok((Position::Ghost(*order), nodes::ghost(cx, ghost, counts, additions, *version)?))
                });
                Ok(List::of(units.collect::<Result<_>>()?))
            })
        })
    }

    fn sessions(&self, cx: &mut Cx, rows: &SortedMap<usize, Row>, version: Version) -> Result<List> {
        cx.memo(((self.tables.clone(), version), rows.by_address()), |cx, (context, rows)| {
            cx.by_parts(context, rows, |cx, context, rows| {
                let unit = |(place, row): &(usize, Row)| Ok((Position::Session(*place), session(cx, context, row)?));
                Ok(List::of(rows.iter().map(unit).collect::<Result<_>>()?))
            })
        })
    }
}

impl Tables {
    fn additions(&self, cx: &mut Cx, id: &Arc<str>) -> Additions {
        Additions { overlays: self.overlays.get(cx, id), issues: self.issues.get(cx, id).map(|issues| issues.counts) }
    }
}

fn overlays(cx: &mut Cx, tables: &Shared<Tables>) -> Result<Shared<Overlays>> {
    cx.memo_with_previous(tables.clone(), |cx, tables, previous: Option<&Shared<Overlays>>| {
        let (structure, authors) = (tables.structure.value(cx), tables.authors.value(cx));
        Ok(Shared::new(Overlays::of(&structure, &authors, previous.map(|previous| &**previous))))
    })
}

/// By their places. It shares all that it can with the map before.
fn rows(cx: &mut Cx, tables: &Shared<Tables>) -> Result<SortedMap<usize, Row>> {
    cx.memo_with_previous(tables.clone(), |cx, tables, previous: Option<&SortedMap<usize, Row>>| {
        let (session_list, summaries) = (tables.sessions.value(cx), tables.summaries.value(cx));
        let previous = previous.cloned().unwrap_or_default();
        let (sessions, mut old_rows) = (&session_list.sessions, previous.values());
        let mut edits = Vec::from_iter((sessions.len()..previous.len()).map(|place| (place, None)));
        for (place, session) in sessions.iter().enumerate() {
            let summary = summaries.as_ref().map(|summaries| &summaries[place]);
            if old_rows.next().is_none_or(|old| (&old.0, old.1.as_ref()) != (session, summary)) {
                edits.push((place, Some((session.clone(), summary.cloned()))));
            }
        }
        Ok(previous.edited(edits))
    })
}

fn issue_catalogue(cx: &mut Cx, tables: &Shared<Tables>) -> Result<Shared<IssueCatalogue>> {
    cx.memo_with_previous(tables.clone(), |cx, tables, previous: Option<&Shared<IssueCatalogue>>| {
        let (local, forge, version) = tables.threads.value(cx);
        Ok(Shared::new(match previous.filter(|previous| previous.version == version) {
            Some(previous) => previous.updated(local, forge),
            None => IssueCatalogue::empty(version).updated(local, forge),
        }))
    })
}

/// They are linked again only when an id that they mention comes or goes.
fn forge_threads(
    cx: &mut Cx,
    structure: &Structure,
    forge: &Shared<ForgeIssues>,
    overlays: &Overlays,
) -> Result<ForgeThreads> {
    if forge.is_empty() {
        return Ok(ForgeThreads::default());
    }
    let key = (forge.clone(), structure.layout.clone(), overlays.by_id.by_address(), structure.version);
    cx.memo(key, |cx, (forge, layout, ops, version)| {
        let mentioned: Arc<[Arc<str>]> =
            cx.memo(forge.clone(), |_, forge| Ok(forge.mentioned_ids().into_iter().map(Arc::from).collect()))?;
        let known = mentioned.iter().filter(|id| layout.has_id(id) || ops.group(*id).next().is_some());
        cx.memo((forge.clone(), Vec::from_iter(known.cloned()), *version), |_, (forge, known, version)| {
            Ok(forge.threads(&known.iter().map(|id| &**id).collect(), *version).into_iter().enumerate().collect())
        })
    })
}

fn session(cx: &mut Cx, context: &(Shared<Tables>, Version), row: &Row) -> Result<Shared<Unit>> {
    cx.memo((context.clone(), row.clone()), |cx, ((tables, version), (session, summary))| {
        let ops = if session.has_ops { tables.ops.get(cx, &session.path) } else { None };
        let (ops, eval_summary) = (ops.as_deref().unwrap_or_default().to_vec(), summary.clone().map(Into::into));
        let id = session.id.clone();
        Ok(match session.row.clone() {
            SessionRow::Full(row) => Unit::new(cx.run, id, &Session { ops, eval_summary, ..row }, *version),
            // Its keys are the host's, so the whole row counts as somebody else's JSON.
            SessionRow::Host(row) => {
                Unit::new(cx.run, id, &Opaque::of(&HostSession { ops, eval_summary, ..row }), *version)
            }
        })
    })
}
