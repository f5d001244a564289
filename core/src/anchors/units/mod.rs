//! The named units of a syntax tree. The gaps and oddities of these rules are kept, since selectors rest on them.

mod go;
mod java;
mod python;
mod ruby;
mod rust;
mod script;

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::Grammar;
use crate::base::{limits, text};

/// Lines are counted from 0, and both ends are inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// Names are only ever compared, so their hashes will do.
    #[serde(with = "postcard::fixint::le")]
    pub name: u64,
    pub first_line: u32,
    pub last_line: u32,
}

pub fn name_key(name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes())
}

/// `None` for a tree that is nested past the limit.
pub fn of(grammar: Grammar, root: Node, text: &str) -> Option<Vec<Unit>> {
    let mut found = Found { text, units: Vec::new() };
    match grammar {
        Grammar::TypeScript | Grammar::Tsx | Grammar::JavaScript => script::collect(&mut found, root),
        Grammar::Python => found.walk(root, python::visit)?,
        Grammar::Go => found.walk(root, go::visit)?,
        Grammar::Rust => found.walk(root, rust::visit)?,
        Grammar::Java => found.walk(root, java::visit)?,
        Grammar::Ruby => found.walk(root, ruby::visit)?,
    }
    Some(found.units)
}

struct Found<'a> {
    text: &'a str,
    units: Vec<Unit>,
}

/// What a visit says of the node's inside.
enum Inside {
    Search,
    SearchAs(String),
    Skip,
}

impl<'a> Found<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn field(&self, node: Node, field: &str) -> Option<&'a str> {
        Some(self.text(node.child_by_field_name(field)?))
    }

    fn add(&mut self, name: &str, node: Node) {
        let (first_line, last_line) = (node.start_position().row as u32, node.end_position().row as u32);
        self.units.push(Unit { name: name_key(name), first_line, last_line });
    }

    /// Adds the node under its `name` field, and gives the name with its scope.
    fn add_named(&mut self, scope: &str, node: Node) -> Option<String> {
        let name = joined(scope, self.field(node, "name")?);
        self.add(&name, node);
        Some(name)
    }

    /// Visits every named node with its parent, and the scope that the visits above it have set.
    fn walk(&mut self, root: Node, visit: fn(&mut Self, Node, Node, &str) -> Inside) -> Option<()> {
        let mut cursor = root.walk();
        let mut scopes: Vec<(Node, Rc<str>)> = vec![(root, "".into())];
        while let Some((parent, scope)) = scopes.last() {
            let node = cursor.node();
            let inner = match if node.is_named() { visit(self, node, *parent, scope) } else { Inside::Skip } {
                Inside::Search => Some(scope.clone()),
                Inside::SearchAs(scope) => Some(scope.into()),
                Inside::Skip => None,
            };
            if let Some(inner) = inner.filter(|_| cursor.goto_first_child()) {
                scopes.push((node, inner));
                (scopes.len() <= limits::SYNTAX_DEPTH).then_some(())?;
                continue;
            }
            while !cursor.goto_next_sibling() && scopes.pop().is_some() && cursor.goto_parent() {}
        }
        Some(())
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn joined(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.into() } else { format!("{scope}.{name}") }
}

/// A type's bare name: `List[T]` gives `List`.
fn shortened(type_text: &str) -> String {
    let head =
        type_text.split(|c| matches!(c, '.' | '[' | ']' | '<' | '>') || text::is_space(c)).next().unwrap_or_default();
    head.chars().filter(|c| c.is_alphanumeric() || matches!(c, '_' | '$')).collect()
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The text after each occurrence of `word` that is not part of a longer word.
fn after_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let starts = text.match_indices(word).filter(|(at, _)| !text[..*at].ends_with(is_word));
    starts.map(|(at, _)| &text[at + word.len()..]).filter(|rest| !rest.starts_with(is_word))
}
