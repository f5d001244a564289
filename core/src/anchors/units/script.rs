//! TypeScript, TSX and JavaScript: the statements at the top of the file, and the methods of its classes.

use tree_sitter::Node;

use super::{Found, children, is_word};

pub fn collect(found: &mut Found, root: Node) {
    for statement in children(root) {
        match statement.kind() {
            "export_statement" => children(statement).into_iter().for_each(|inner| declaration(found, inner)),
            _ => declaration(found, statement),
        }
    }
}

fn declaration(found: &mut Found, node: Node) {
    match node.kind() {
        "function_declaration" | "enum_declaration" | "interface_declaration" | "type_alias_declaration" => {
            found.add_named("", node);
        }
        "class_declaration" => {
            let Some((class, body)) = found.add_named("", node).zip(node.child_by_field_name("body")) else { return };
            for member in children(body) {
                if member.kind() == "method_definition" && member.child_by_field_name("body").is_some() {
                    found.add_named(&class, member);
                }
            }
        }
        "lexical_declaration" | "variable_declaration" => {
            for declarator in children(node).into_iter().filter(|child| child.kind() == "variable_declarator") {
                if let Some(name) =
                    found.field(declarator, "name").filter(|name| name.chars().all(|c| is_word(c) || c == '$'))
                {
                    found.add(name, node);
                }
            }
        }
        _ => {}
    }
}
