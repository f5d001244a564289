//! Joins the products of the two lanes into a board. It reads nothing, so a splice and a build end in the same bytes.

use std::sync::Arc;

use super::dashboard_tag;
use super::nodes::{self, Additions};
use super::overlays::{self, Overlays};
use super::snapshot::{Board, Snapshot};
use super::structure::{Structure, counts_of};
use super::units::{Chunk, List, Order, Outline, Unit, Units};
use crate::base::json::Opaque;
use crate::base::{Map, Result, Run, Shared};
use crate::issues::forge::ForgeIssues;
use crate::issues::issue_index::IssueIndex;
use crate::memo::{Cx, Diagnostics, Graph};
use crate::sessions::session_list::{ListedSession, SessionList};
use crate::spec::layout::Place;
use crate::types::{BoardMeta, HostSession, Op, Session, SessionRow};
use crate::version::Version;

pub struct Parts {
    pub structure: Arc<Structure>,
    pub session_list: Shared<SessionList>,
    /// One for each session, if the version has evals.
    pub summaries: Option<Vec<Opaque>>,
    pub forge: Shared<ForgeIssues>,
    pub diagnostics: Vec<Diagnostics>,
    /// Called when review rows or diagnostics have been derived.
    pub after_deferred_work: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
pub struct Composer(Graph);

impl Composer {
    pub fn compose(&self, run: &Run, parts: Parts, previous: Option<&Board>) -> Result<Board> {
        let composed = self.0.evaluate(run, |cx| {
            let Parts { structure, session_list, .. } = &parts;
            let version = structure.version;
            let mut ops: Map<Arc<str>, Shared<[Op]>> = Map::default();
            for (root, found) in session_list.roots.iter().filter_map(|root| structure.ops.get_key_value(root)) {
                ops.insert(root.clone(), overlays::named(cx, &structure.layout, found)?);
            }
            let by_author = session_list.authors.iter().map(|author| ops.get(&*author.path).cloned()).collect();
            let overlays = overlays::lay(
                cx,
                &structure.layout,
                &session_list.authors,
                by_author,
                &structure.settings.branch_prefix,
                version,
            )?;
            let issue_index = issue_index(cx, structure, &parts.forge, &overlays)?;
            let meta = cx.memo(
                (structure.identity.clone(), issue_index.stamp.clone(), version),
                |cx, (identity, stamp, version)| {
                    let meta = BoardMeta { identity: (**identity).clone(), issues_stamp: stamp.clone() };
                    Ok(Unit::new(cx.run, "".into(), &meta, *version))
                },
            )?;
            let (nodes, sessions) =
                (node_units(cx, structure, &overlays, &issue_index)?, session_units(cx, &parts, &ops)?);
            let tag = version.rules().has_dashboard_tag.then(|| dashboard_tag::of(cx, &nodes, &sessions, &meta));
            Ok((Units::new(run, Outline::new(nodes, sessions, meta, tag.transpose()?)), overlays, ops, issue_index))
        })?;
        let (units, overlays, ops, issue_index) = composed.value;
        let unchanged = previous.map(Board::units).filter(|old| old.is_same(&units));
        let units = unchanged.cloned().unwrap_or_else(|| Arc::new(units));
        Ok(Board::new(Snapshot::new(run, units, parts, overlays, ops, issue_index)))
    }
}

fn issue_index(
    cx: &mut Cx,
    structure: &Structure,
    forge: &Shared<ForgeIssues>,
    overlays: &Shared<Overlays>,
) -> Result<Shared<IssueIndex>> {
    let linking = (!forge.is_empty()).then(|| (forge.clone(), structure.layout.clone(), overlays.clone()));
    let issue_index =
        cx.memo((structure.threads.clone(), linking, structure.version), |_, (local, linking, version)| {
            let mut threads = local.to_vec();
            if let Some((forge, layout, overlays)) = linking {
                let ids = layout.places().map(|place| &*place.id).chain(overlays.named.iter().map(String::as_str));
                threads.extend(forge.threads(&ids.collect(), *version));
            }
            Ok(Arc::new(IssueIndex::of(threads, *version)))
        })?;
    Ok(Shared(issue_index))
}

fn additions(id: &str, overlays: &Overlays, issue_index: &IssueIndex) -> Additions {
    Additions { overlays: overlays.by_node.get(id).cloned(), issues: issue_index.by_node.get(id).cloned() }
}

fn order(cx: &mut Cx, ids: Vec<Arc<str>>) -> Result<Order> {
    cx.memo(ids, |cx, ids| Ok(Order::of(cx.run, ids)))
}

fn node_units(
    cx: &mut Cx,
    structure: &Structure,
    overlays: &Shared<Overlays>,
    issue_index: &Shared<IssueIndex>,
) -> Result<List> {
    let (added, order) = cx.memo(
        (structure.layout.clone(), overlays.clone(), issue_index.clone()),
        |cx, (layout, overlays, issue_index)| {
            let of_group = |group: &Shared<[Arc<Place>]>| {
                cx.intern(group.iter().map(|place| additions(&place.id, overlays, issue_index)).collect::<Arc<[_]>>())
            };
            let added = layout.groups.iter().map(of_group).collect::<Result<Arc<[_]>>>()?;
            let ids = layout.places().map(|place| &place.id).chain(overlays.ghosts.iter().map(|ghost| &ghost.id));
            Ok((added, order(cx, ids.cloned().collect())?))
        },
    )?;
    let groups: Vec<_> = structure.groups.iter().zip(added.iter()).collect();
    let mut chunks = cx.map(&groups, |cx, (group, added)| {
        cx.memo(((*group).clone(), (*added).clone()), |cx, (group, added)| {
            let units = group
                .nodes
                .iter()
                .zip(added.iter())
                .map(|(node, added)| nodes::node(cx, &node.fields, counts_of(node.evals.as_ref()), added));
            Ok(Chunk::new(units.collect::<Result<_>>()?))
        })
    })?;
    let stray_counts: Vec<_> =
        structure.strays.iter().map(|(id, evals)| (id.clone(), counts_of(Some(evals)))).collect();
    chunks.push(cx.memo(
        (overlays.clone(), issue_index.clone(), stray_counts, structure.version),
        |cx, (overlays, issue_index, stray_counts, version)| {
            let counts = |id| {
                stray_counts.binary_search_by(|(other, _)| other.cmp(id)).ok().and_then(|index| stray_counts[index].1)
            };
            let units = overlays.ghosts.iter().map(|ghost| {
                nodes::ghost(cx, ghost, counts(&ghost.id), additions(&ghost.id, overlays, issue_index), *version)
            });
            Ok(Chunk::new(units.collect::<Result<_>>()?))
        },
    )?);
    Ok(List { chunks, order })
}

/// A session with its ops and its eval summary.
type Row = (Shared<ListedSession>, Option<Shared<[Op]>>, Option<Opaque>);

fn session_units(cx: &mut Cx, parts: &Parts, ops: &Map<Arc<str>, Shared<[Op]>>) -> Result<List> {
    let rows = parts.session_list.sessions.iter().enumerate().map(|(place, session)| {
        let summary = parts.summaries.as_ref().map(|summaries| summaries[place].clone());
        (session.clone(), ops.get(&*session.path).filter(|_| session.has_ops).cloned(), summary)
    });
    let (chunk, order) = cx.memo((rows.collect::<Vec<Row>>(), parts.structure.version), |cx, (rows, version)| {
        let chunk = Chunk::new(rows.iter().map(|row| session_unit(cx, row, *version)).collect::<Result<_>>()?);
        Ok((chunk, order(cx, rows.iter().map(|(session, ..)| session.id.clone()).collect())?))
    })?;
    Ok(List { chunks: vec![chunk], order })
}

fn session_unit(cx: &mut Cx, row: &Row, version: Version) -> Result<Shared<Unit>> {
    cx.memo((row.clone(), version), |cx, ((session, ops, summary), version)| {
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
