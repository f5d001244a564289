//! Ruby, through Prism, which is Ruby's own parser. Definitions are classes, modules, methods and constants, outside methods.

use ruby_prism::{ClassNode, ConstantWriteNode, DefNode, Location, ModuleNode, Node, Options, Visit};

use crate::{Declaration, Failure, Name, Parsed, stack};

/// Prism gives up at this depth of its own recursion.
const DEEPEST_PARSE: usize = 10_000;
const STACK_PER_PARSE_LEVEL: usize = stack::scaled(4 << 10);
/// A chain such as `a.b.c` is parsed in a loop, but walked by recursion. Each level of it takes at least two bytes.
const STACK_PER_BYTE: usize = stack::scaled(256);

pub fn parse(text: &str) -> Parsed {
    let stack_bytes = text.len().min(DEEPEST_PARSE) * STACK_PER_PARSE_LEVEL + text.len() * STACK_PER_BYTE;
    stack::with_at_least(stack_bytes, || match parse_as("utf-8", text) {
        // A file that declares another encoding may hold escapes such as `/\xa4/`, which are errors in UTF-8.
        Err(failure) => parse_as("binary", text).or(Err(failure)),
        found => found,
    })
}

fn parse_as(encoding: &str, text: &str) -> Parsed {
    // The text has been decoded, so a comment that names an encoding no longer holds. A partial script may `yield` or
    // `break` outside a method, as templates do.
    let options = Options::default().encoding(encoding).encoding_locked(true).partial_script(true).build();
    let parsed = ruby_prism::parse_with_options(text.as_bytes(), &options);
    if let Some(error) = parsed.errors().next() {
        return Err(Failure::SyntaxAt(error.location().start() as usize));
    }
    let mut finder = Finder { scope: Name::TOP, found: Vec::new() };
    finder.visit(&parsed.node());
    Ok(finder.found)
}

struct Finder {
    scope: Name,
    found: Vec<Declaration>,
}

fn member(scope: Name, name: &Location) -> Name {
    scope.member(&String::from_utf8_lossy(name.as_slice()).replace("::", "."))
}

impl Finder {
    fn add(&mut self, name: Name, location: &Location) {
        self.found.push(Declaration::new(name, location.start() as usize..location.end() as usize));
    }

    fn add_scope(&mut self, path: &Node, location: &Location, body: Option<Node>) {
        let outer = self.scope;
        self.scope = member(outer, &path.location());
        self.add(self.scope, location);
        if let Some(body) = body {
            self.visit(&body);
        }
        self.scope = outer;
    }
}

impl<'pr> Visit<'pr> for Finder {
    fn visit_class_node(&mut self, node: &ClassNode<'pr>) {
        self.add_scope(&node.constant_path(), &node.location(), node.body());
    }

    fn visit_module_node(&mut self, node: &ModuleNode<'pr>) {
        self.add_scope(&node.constant_path(), &node.location(), node.body());
    }

    fn visit_def_node(&mut self, node: &DefNode<'pr>) {
        let receiver = node.receiver().map(|it| it.as_parentheses_node().and_then(|inner| inner.body()).unwrap_or(it));
        let scope = match receiver {
            Some(object) if object.as_self_node().is_none() => member(Name::TOP, &object.location()),
            _ => self.scope,
        };
        self.add(member(scope, &node.name_loc()), &node.location());
    }

    fn visit_constant_write_node(&mut self, node: &ConstantWriteNode<'pr>) {
        self.add(member(self.scope, &node.name_loc()), &node.location());
    }
}
