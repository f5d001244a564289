use tree_sitter::Node;

use super::{Found, Inside, after_word, children, is_word, shortened};
use crate::base::text;

/// The scope is the prefix of the nearest `impl`.
pub fn visit(found: &mut Found, node: Node, _: Node, scope: &str) -> Inside {
    match node.kind() {
        "function_item" => found.add_named(scope, node),
        "const_item" | "struct_item" | "enum_item" | "trait_item" => found.add_named("", node),
        "impl_item" => return Inside::SearchAs(prefix(found, node)),
        _ => None,
    };
    Inside::Search
}

fn prefix(found: &Found, node: Node) -> String {
    let header = found.text(node).split('{').next().unwrap_or_default();
    let candidates = after_word(header, "for").filter(|rest| rest.starts_with(text::is_space)).map(text::trim_start);
    if let Some(rest) =
        candidates.into_iter().find(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
    {
        let path = rest.split(|c| !is_word(c) && c != ':').next().unwrap_or_default();
        return path.split("::").last().unwrap_or_default().into();
    }
    let named_type =
        children(node).into_iter().find(|child| matches!(child.kind(), "type_identifier" | "scoped_type_identifier"));
    named_type.map(|node| shortened(found.text(node))).unwrap_or_default()
}
