//! Parses versions of one file, each from the one before.

use std::ops::ControlFlow;

use bstr::ByteSlice;
use tree_sitter::{InputEdit, ParseOptions, ParseState, Point, Tree};

use super::Grammar;
use super::units::{self, Unit};
use crate::base::{Error, ErrorKind, Result, Run};
use crate::git::diff::lines::{self, Algorithm};

#[derive(Default)]
pub struct Parser {
    parser: Option<tree_sitter::Parser>,
    last: Option<(Grammar, String, Tree)>,
}

impl Parser {
    /// `None` for a text with a syntax error.
    pub fn units(&mut self, run: &Run, grammar: Grammar, bytes: &[u8]) -> Result<Option<Vec<Unit>>> {
        run.stats.parses.bump();
        run.stats.source_parses.bump();
        let text = bytes.to_str_lossy().into_owned();
        let mut tree = None;
        if let Some((_, old_text, old_tree)) = self.last.as_ref().filter(|(last, ..)| *last == grammar) {
            let mut old_tree = old_tree.clone();
            edits(run, old_text, &text)?.iter().rev().for_each(|edit| old_tree.edit(edit));
            tree = self.parse(run, grammar, &text, Some(&old_tree))?;
        }
        // Reuse of a tree can bring an error that a fresh parse does not have.
        let Some(tree) = tree.map_or_else(|| self.parse(run, grammar, &text, None), |tree| Ok(Some(tree)))? else {
            return Ok(None);
        };
        let units = units::of(grammar, tree.root_node(), &text);
        self.last = Some((grammar, text, tree));
        Ok(units)
    }

    fn parse(&mut self, run: &Run, grammar: Grammar, text: &str, old: Option<&Tree>) -> Result<Option<Tree>> {
        let parser = self.parser.get_or_insert_default();
        parser.set_language(&grammar.language()).map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
        // Recovery from an error is slow, and one error settles the matter.
        let mut progress = |state: &ParseState| {
            if state.has_error() || run.cancel.is_cancelled() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree =
            parser.parse_with_options(&mut read, old, Some(ParseOptions::new().progress_callback(&mut progress)));
        run.proceed()?;
        Ok(tree.filter(|tree| !tree.root_node().has_error()))
    }
}

/// Each edit is in the positions of the old text, so they are to be applied last first.
fn edits(run: &Run, old: &str, new: &str) -> Result<Vec<InputEdit>> {
    let starts = |text: &str| {
        [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)).collect::<Vec<_>>()
    };
    let (old_starts, new_starts) = (starts(old), starts(new));
    // The start of a line. Past a last line with no LF, it is the end of that line.
    let locate = |starts: &[usize], text: &str, line: usize| match starts.get(line) {
        Some(&start) => (start, Point::new(line, 0)),
        None => (text.len(), Point::new(line - 1, text.len() - starts[line - 1])),
    };
    let edit = |hunk: lines::Hunk| {
        let (start_byte, start_position) = locate(&old_starts, old, hunk.removed.start);
        let (old_end_byte, old_end_position) = locate(&old_starts, old, hunk.removed.end);
        let ((from, first), (to, last)) =
            (locate(&new_starts, new, hunk.added.start), locate(&new_starts, new, hunk.added.end));
        let new_end_position = Point::new(start_position.row + last.row - first.row, last.column);
        InputEdit {
            start_byte,
            old_end_byte,
            new_end_byte: start_byte + to - from,
            start_position,
            old_end_position,
            new_end_position,
        }
    };
    Ok(lines::diff(run, Algorithm::Histogram, old.as_bytes(), new.as_bytes())?.into_iter().map(edit).collect())
}
