//! All the nodes of a session's worktree, in outline, for a page that groups the session's changed files by node.

use serde::Serialize;

use super::sides::Side;
use crate::base::json;
use crate::types::Hue;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NodeOutline<'a> {
    id: &'a str,
    folder: &'a str,
    title: &'a str,
    hue: Hue,
    desc: &'a str,
    has_eval_file: bool,
    code: Vec<&'a str>,
}

/// In board order.
pub fn json(side: &Side) -> String {
    let nodes = side.nodes.values().map(|node| NodeOutline {
        id: &node.id,
        folder: &node.folder,
        title: node.declared.title.as_deref().unwrap_or(&node.id),
        hue: Hue(node.declared.hue),
        desc: &node.declared.desc,
        has_eval_file: node.has_evals,
        code: node.declared.code.iter().map(|entry| &*entry.path).collect(),
    });
    json::to_string(&nodes.collect::<Vec<_>>())
}
