use tree_sitter::Node;

use super::{Found, Inside, children, shortened};

pub fn visit(found: &mut Found, node: Node, _: Node, _: &str) -> Inside {
    match node.kind() {
        "function_declaration" | "const_spec" | "type_spec" => found.add_named("", node),
        "method_declaration" => found.add_named(&receiver(found, node).unwrap_or_default(), node),
        _ => None,
    };
    Inside::Search
}

fn receiver(found: &Found, method: Node) -> Option<String> {
    let parameters = children(method.child_by_field_name("receiver")?);
    let text = parameters.into_iter().find_map(|parameter| found.field(parameter, "type"))?;
    let text = text.strip_prefix('(').unwrap_or(text);
    Some(shortened(text.strip_suffix(')').unwrap_or(text).trim_start_matches(['*', '&'])))
}
