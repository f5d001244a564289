use tree_sitter::Node;

use super::{Found, Inside, joined};

pub fn visit(found: &mut Found, node: Node, parent: Node, scope: &str) -> Inside {
    let is_definition = matches!(node.kind(), "function_definition" | "class_definition");
    let Some(name) = is_definition.then(|| found.field(node, "name")).flatten() else { return Inside::Search };
    let name = joined(scope, name);
    found.add(&name, if parent.kind() == "decorated_definition" { parent } else { node });
    Inside::SearchAs(name)
}
