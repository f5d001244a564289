use tree_sitter::Node;

use super::{Found, Inside, after_word, children, joined};

/// Inside a type, only its body and the types directly in that are searched.
pub fn visit(found: &mut Found, node: Node, _: Node, scope: &str) -> Inside {
    match node.kind() {
        "class_declaration" | "interface_declaration" | "enum_declaration" => {
            return found.add_named(scope, node).map_or(Inside::Skip, Inside::SearchAs);
        }
        _ if scope.is_empty() => return Inside::Search,
        "class_body" | "interface_body" => return Inside::Search,
        "method_declaration" => drop(found.add_named(scope, node)),
        "constructor_declaration" => found.add(&joined(scope, "constructor"), node),
        "field_declaration" if after_word(found.text(node), "final").next().is_some() => {
            for declarator in children(node).into_iter().filter(|child| child.kind() == "variable_declarator") {
                if let Some(name) = found.field(declarator, "name") {
                    found.add(&joined(scope, name), node);
                }
            }
        }
        _ => {}
    }
    Inside::Skip
}
