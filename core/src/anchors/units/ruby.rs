use tree_sitter::Node;

use super::{Found, Inside, joined};

pub fn visit(found: &mut Found, node: Node, _: Node, scope: &str) -> Inside {
    let (scope, name) = match node.kind() {
        "class" | "module" | "method" => (scope, found.field(node, "name")),
        "singleton_method" => {
            (found.field(node, "object").filter(|object| *object != "self").unwrap_or(scope), found.field(node, "name"))
        }
        "assignment" => (
            scope,
            node.child_by_field_name("left").filter(|left| left.kind() == "constant").map(|left| found.text(left)),
        ),
        _ => return Inside::Search,
    };
    let Some(name) = name else { return Inside::Search };
    let name = joined(scope, name).replace("::", ".");
    found.add(&name, node);
    if matches!(node.kind(), "class" | "module") { Inside::SearchAs(name) } else { Inside::Skip }
}
