//! Finds the definitions in the parser's flat list of steps, without building a tree.

use std::ops::Range;

use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{LexedStr, Output, StrStep};

use crate::name::{after_word, is_word, shortened};
use crate::{Declaration, Failure, Name, Parsed};

const PRIMITIVE_TYPES: [&str; 17] = [
    "bool", "char", "f32", "f64", "i128", "i16", "i32", "i64", "i8", "isize", "str", "u128", "u16", "u32", "u64", "u8",
    "usize",
];

/// Names are taken from `text`, which has the same positions as what was lexed.
pub fn declarations(text: &str, lexed: &LexedStr, output: &Output) -> Parsed {
    let mut finder = Finder { text, ..Finder::default() };
    lexed.intersperse_trivia(output, &mut |step| finder.step(step));
    match finder.first_error {
        Some(position) => Err(Failure::SyntaxAt(position)),
        None => Ok(finder.found),
    }
}

/// A node of the syntax tree whose end has not come yet.
struct OpenNode {
    kind: SyntaxKind,
    /// The start of its first token that is in no attribute.
    start: Option<usize>,
    /// Its name. For an `impl`, the first plain path in its header.
    name: Option<Range<usize>>,
    has_body: bool,
    /// For a path or a segment of one: it ends in generic arguments.
    is_generic: bool,
    /// The prefix of the nearest `impl`.
    prefix: Name,
}

#[derive(Default)]
struct Finder<'a> {
    text: &'a str,
    open: Vec<OpenNode>,
    position: usize,
    /// The end of the last token that is neither white space nor a comment.
    token_end: usize,
    first_error: Option<usize>,
    found: Vec<Declaration>,
}

impl Finder<'_> {
    fn step(&mut self, step: StrStep) {
        match step {
            StrStep::Enter { kind } => self.enter(kind),
            StrStep::Exit => self.exit(),
            StrStep::Error { pos, .. } => _ = self.first_error.get_or_insert(pos),
            StrStep::Token { kind, text } => {
                let start = self.position;
                self.position += text.len();
                if !kind.is_trivia() {
                    self.token_end = self.position;
                    if let Some(node) = self.open.last_mut() {
                        node.start.get_or_insert(start);
                        if (node.kind, kind) == (CONST, UNDERSCORE) {
                            node.name = Some(start..self.position);
                        }
                    }
                }
            }
        }
    }

    fn enter(&mut self, kind: SyntaxKind) {
        let prefix = match self.open.last() {
            Some(parent) if parent.kind == IMPL && kind == ASSOC_ITEM_LIST => self.prefix_of(parent),
            Some(parent) => parent.prefix,
            None => Name::TOP,
        };
        self.open.push(OpenNode { kind, start: None, name: None, has_body: false, is_generic: false, prefix });
    }

    fn exit(&mut self) {
        let Some(node) = self.open.pop() else { return };
        let Some(start) = node.start else { return };
        let range = start..self.token_end;
        let scope = match node.kind {
            FN if node.has_body => Some(node.prefix),
            CONST | STRUCT | ENUM | TRAIT => Some(Name::TOP),
            _ => None,
        };
        if let Some((scope, name)) = scope.zip(node.name) {
            self.found.push(Declaration::new(scope.member(&self.text[name]), range.clone()));
        }

        let Some(parent) = self.open.last_mut() else { return };
        if node.kind != ATTR {
            parent.start.get_or_insert(start);
        }
        match node.kind {
            NAME => parent.name = Some(range),
            BLOCK_EXPR => parent.has_body = true,
            GENERIC_ARG_LIST | PARENTHESIZED_ARG_LIST => parent.is_generic = true,
            PATH_SEGMENT | PATH => parent.is_generic = node.is_generic,
            PATH_TYPE
                if parent.kind == IMPL && !node.is_generic && !PRIMITIVE_TYPES.contains(&&self.text[range.clone()]) =>
            {
                parent.name.get_or_insert(range);
            }
            _ => {}
        }
    }

    /// The prefix of the functions in an `impl` whose header has just ended.
    fn prefix_of(&self, node: &OpenNode) -> Name {
        let header = &self.text[node.start.unwrap_or(self.position)..self.position];
        let header = header.split('{').next().unwrap_or_default();
        let after_for = after_word(header, "for").filter(|rest| rest.starts_with(char::is_whitespace));
        let mut targets = after_for.map(str::trim_start);
        match targets.find(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')) {
            Some(target) => {
                let path = target.split(|c| !is_word(c) && c != ':').next().unwrap_or_default();
                Name::prefix(path.split("::").last().unwrap_or_default())
            }
            None => Name::prefix(&shortened(&self.text[node.name.clone().unwrap_or_default()])),
        }
    }
}
