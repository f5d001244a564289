//! Parses a file in pieces, and remembers them. The versions of a file share most of theirs, so a version costs about
//! what has changed in it.
//!
//! A file is cut before each line that starts with a word such as `export`. If all that precedes a cut is valid by
//! itself, then the cut is in no bracket, comment or template, and the word after it can only start a new statement. So
//! the pieces' definitions are the file's. Where to cut depends on the text alone, so the result never depends on what was
//! parsed before.

use std::collections::HashMap;

use oxc_allocator::Allocator;
use oxc_span::SourceType;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::parse_as;
use crate::{Definition, Failure, located};

/// Few, since a file can have very many pieces.
const SPARE_STEPS: usize = 200;
/// Past this many, all are forgotten. It keeps the memory at a few megabytes.
const MOST_REMEMBERED: usize = 50_000;

#[derive(Default)]
pub struct Pieces {
    /// By the hash of the text and its dialect. Lines are counted from the start of the piece.
    known: HashMap<u128, Box<[Definition]>, foldhash::fast::RandomState>,
    allocator: Allocator,
}

#[derive(Clone, Copy)]
struct Cut {
    position: usize,
    line: u32,
}

impl Pieces {
    /// `None` if some part of the text is not valid under this goal.
    pub fn definitions(&mut self, goal: SourceType, text: &str) -> Option<Vec<Definition>> {
        if self.known.len() > MOST_REMEMBERED {
            self.known.clear();
        }
        let (cuts, mut definitions) = (cuts(text), Vec::new());
        let (mut first, mut count, last) = (0, 1, cuts.len() - 1);
        while first < last {
            let next = last.min(first + count);
            let Cut { position, line } = cuts[first];
            match self.of_piece(goal, &text[position..cuts[next].position]) {
                Ok(found) => {
                    let shifted = |it: &Definition| Definition {
                        first_line: it.first_line + line,
                        last_line: it.last_line + line,
                        ..*it
                    };
                    definitions.extend(found.iter().map(shifted));
                    (first, count) = (next, 1);
                }
                // The cut may have been in a template or a comment. Doubling keeps all the attempts linear.
                Err(Failure::SyntaxAt(_)) if next < last => count *= 2,
                Err(_) => return None,
            }
        }
        Some(definitions)
    }

    fn of_piece(&mut self, goal: SourceType, piece: &str) -> Result<&[Definition], Failure> {
        let dialect = u64::from(goal.is_typescript()) * 2 + u64::from(goal.is_jsx());
        let key = xxh3_128_with_seed(piece.as_bytes(), dialect);
        if !self.known.contains_key(&key) {
            let declarations = parse_as(&mut self.allocator, goal, piece, SPARE_STEPS)?;
            self.known.insert(key, located(piece, Ok(declarations)).unwrap_or_default().into());
        }
        Ok(&self.known[&key])
    }
}

/// They include the start and the end of the text.
fn cuts(text: &str) -> Vec<Cut> {
    const WORDS: [&[u8]; 9] =
        [b"export ", b"function ", b"const ", b"class ", b"let ", b"var ", b"async ", b"interface ", b"type "];
    let (bytes, mut cuts) = (text.as_bytes(), vec![Cut { position: 0, line: 0 }]);
    for (line_end, line) in memchr::memchr_iter(b'\n', bytes).zip(1..) {
        let rest = &bytes[line_end + 1..];
        if rest.first().is_some_and(u8::is_ascii_lowercase) && WORDS.iter().any(|word| rest.starts_with(word)) {
            cuts.push(Cut { position: line_end + 1, line });
        }
    }
    cuts.push(Cut { position: text.len(), line: 0 });
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::parse_whole;

    #[test]
    fn a_version_adds_only_the_pieces_that_changed_and_has_the_definitions_of_a_whole_parse() {
        let tricky = "const t = `\nconst no = 1\n`\n/*\nclass No {}\n*/\n@d\nexport class A {\nasync m() {}\n}\nif (a) {\nvar no\n}\n";
        let functions = String::from_iter((0..100).map(|number| format!("function f{number}() {{\n}}\n")));
        let mut pieces = Pieces::default();
        let mut new_pieces = |text: String| {
            let before = pieces.known.len();
            let whole = located(&text, parse_whole(SourceType::ts(), &text)).unwrap();
            assert_eq!(pieces.definitions(SourceType::ts().with_module(true), &text), Some(whole));
            pieces.known.len() - before
        };
        assert!(new_pieces(format!("{tricky}{functions}")) > 90);
        assert_eq!(new_pieces(format!("{tricky}{}", functions.replace("f50() {", "f50() {\n  edited()"))), 1);
    }
}
