//! Lays the sessions' ops over the nodes. An addition that names no node makes a ghost.

use std::sync::Arc;

use crate::base::{Map, Result, Set, Shared, stringify};
use crate::memo::Cx;
use crate::sessions::session_list::Author;
use crate::spec::layout::Layout;
use crate::types::{Op, OpKind, Overlay};
use crate::version::Version;
use crate::worktrees::ops;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ghost {
    pub id: Arc<str>,
    pub path: String,
    pub parent: Option<String>,
}

#[derive(Default, PartialEq, Eq)]
pub struct Overlays {
    pub by_node: Map<String, Arc<[Overlay]>>,
    pub ghosts: Vec<Ghost>,
    /// The `nodeId` of every op.
    pub named: Set<String>,
}

#[derive(PartialEq, Eq)]
struct RealNodes {
    by_folder: Map<String, Arc<str>>,
    ids: Set<Arc<str>>,
}

fn real_nodes(cx: &mut Cx, layout: &Shared<Layout>) -> Result<Arc<RealNodes>> {
    cx.memo(layout.clone(), |_, layout| {
        let by_folder = layout.places().map(|place| (folder_of(&place.path()).into(), place.id.clone())).collect();
        Ok(Arc::new(RealNodes { by_folder, ids: layout.places().map(|place| place.id.clone()).collect() }))
    })
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn folder_name(path: &str) -> &str {
    folder_of(path).rsplit('/').next().unwrap_or_default()
}

/// Gives each op the id of its node.
pub fn named(cx: &mut Cx, layout: &Shared<Layout>, ops: &Shared<[ops::Op]>) -> Result<Shared<[Op]>> {
    cx.memo((layout.clone(), ops.clone()), |cx, (layout, ops)| {
        let real = real_nodes(cx, layout)?;
        let name = |op: &ops::Op| {
            let kept_name = op
                .from
                .as_ref()
                .filter(|from| from.ends_with("/spec.md") && folder_name(from) == folder_name(&op.path));
            let id =
                [Some(&op.path), kept_name].into_iter().flatten().find_map(|path| real.by_folder.get(folder_of(path)));
            Op {
                node_id: id.map_or(folder_name(&op.path), |id| id).into(),
                op: op.kind,
                path: op.path.clone(),
                from_path: op.from.clone(),
                to_path: op.from.as_ref().map(|_| op.path.clone()),
                committed: op.committed,
                dirty: op.dirty,
            }
        };
        cx.intern(ops.iter().map(name).collect())
    })
}

/// `ops` has each author's ops, where they are known.
pub fn lay(
    cx: &mut Cx,
    layout: &Shared<Layout>,
    authors: &Shared<[Author]>,
    ops: Vec<Option<Shared<[Op]>>>,
    branch_prefix: &Option<String>,
    version: Version,
) -> Result<Shared<Overlays>> {
    let overlays = cx.memo(
        (layout.clone(), authors.clone(), ops, branch_prefix.clone(), version),
        |cx, (layout, authors, ops, prefix, version)| {
            let real = real_nodes(cx, layout)?;
            let with_ops = || authors.iter().zip(ops).filter_map(|(author, ops)| Some((author, ops.as_ref()?)));
            let additions = with_ops().flat_map(|(_, ops)| ops.iter()).filter(|op| op.op == OpKind::Added);
            let added: Map<&str, &str> = additions.map(|op| (folder_of(&op.path), op.node_id.as_str())).collect();
            let owner = |path: &str| {
                let mut above =
                    std::iter::successors(Some(folder_of(path)), |folder| Some(folder.rsplit_once('/')?.0)).skip(1);
                let node_in =
                    |folder| added.get(folder).copied().or_else(|| real.by_folder.get(folder).map(|id| &**id));
                above.find_map(node_in).map(String::from)
            };

            let (mut all, mut by_node) = (Overlays::default(), Map::<String, Vec<Overlay>>::default());
            for (author, ops) in with_ops() {
                let label = label(author, prefix.as_deref(), *version);
                for op in ops.iter() {
                    all.named.insert(op.node_id.clone());
                    if !real.ids.contains(op.node_id.as_str()) {
                        if op.op != OpKind::Added {
                            continue;
                        } else if !by_node.contains_key(&op.node_id) {
                            all.ghosts.push(Ghost {
                                id: op.node_id.as_str().into(),
                                path: op.path.clone(),
                                parent: owner(&op.path),
                            });
                        }
                    }
                    by_node.entry(op.node_id.clone()).or_default().push(Overlay {
                        op: op.op,
                        source: author.path.to_string(),
                        label: label.clone(),
                        branch: author.naming.branch.clone().map(Into::into),
                        seed: author.seed.to_string(),
                        committed: op.committed,
                        dirty: op.dirty,
                        to_parent: op.to_path.as_deref().and_then(owner),
                    });
                }
            }
            // JavaScript lists an object's array indexes first, and boards show that order.
            all.ghosts.sort_by_key(|ghost| stringify::array_index(&ghost.id).unwrap_or(u32::MAX));
            all.by_node = by_node.into_iter().map(|(id, overlays)| (id, overlays.into())).collect();
            Ok(Arc::new(all))
        },
    )?;
    Ok(Shared(overlays))
}

fn label(author: &Author, prefix: Option<&str>, version: Version) -> String {
    let branch = author.naming.branch.as_ref().and_then(|branch| branch.value().text());
    let node = author.naming.node.as_deref().or_else(|| branch.as_deref()?.strip_prefix(prefix?));
    let node = node.filter(|_| version.rules().has_session_node);
    [node, branch.as_deref()].into_iter().flatten().find(|text| !text.is_empty()).unwrap_or(&author.path).into()
}
