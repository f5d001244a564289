//! Diffs of two texts by lines, with no context.

use std::ops::Range;

use super::{histogram, slide};
use crate::base::{Error, ErrorKind, Map, Result, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Git's default, with the indent heuristic.
    Myers,
    /// `--histogram --no-indent-heuristic`.
    Histogram,
}

/// Lines are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

/// The lines, each with its LF.
pub fn split(text: &[u8]) -> Vec<&[u8]> {
    bstr::ByteSlice::lines_with_terminator(text).collect()
}

pub fn diff(run: &Run, algorithm: Algorithm, before: &[u8], after: &[u8]) -> Result<Vec<Hunk>> {
    let (before, after) = without_common_tail(before, after);
    let (before, after) = (split(before), split(after));
    let mut tokens = Tokens::with_room(before.len());
    let (old, new) = (tokens.of(&before), tokens.of(&after));
    if algorithm == Algorithm::Myers {
        return myers(&tokens.sketch(&old), &tokens.sketch(&new), true);
    }
    let fall_back = |region: &Hunk| myers(&tokens.sketch(&old[region.removed.clone()]), &tokens.sketch(&new[region.added.clone()]), false);
    let [mut removed, mut added] = histogram::changed_lines(run, &old, &new, tokens.lines.len(), fall_back)?;
    slide::settle(&old, &mut removed, &added);
    slide::settle(&new, &mut added, &removed);
    Ok(hunks(&removed, &added))
}

/// Numbers the distinct lines.
struct Tokens<'a> {
    numbers: Map<&'a [u8], u32>,
    lines: Vec<&'a [u8]>,
}

impl<'a> Tokens<'a> {
    fn with_room(lines: usize) -> Self {
        Self { numbers: Map::with_capacity_and_hasher(lines, Default::default()), lines: Vec::with_capacity(lines) }
    }

    fn of(&mut self, lines: &[&'a [u8]]) -> Vec<u32> {
        let number = |&line: &&'a [u8]| {
            *self.numbers.entry(line).or_insert_with(|| {
                self.lines.push(line);
                self.lines.len() as u32 - 1
            })
        };
        lines.iter().map(number).collect()
    }

    /// A short text that diffs as the real one does: equal lines stay equal, and each keeps its indent or its
    /// blankness. libgit2 takes a SHA-1 of all that it is given, which costs more than the diff.
    fn sketch(&self, tokens: &[u32]) -> Vec<u8> {
        let mut text = Vec::with_capacity(tokens.len() * 8);
        for &token in tokens {
            let line = self.lines[token as usize];
            // The white space of C's `isspace`.
            let indent = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
            text.extend_from_slice(&line[..indent]);
            if indent < line.len() {
                let digits = std::iter::successors(Some(token), |rest| (*rest >= 64).then_some(rest / 64));
                text.extend(digits.map(|rest| b'0' + (rest % 64) as u8).chain([b'\n']));
            }
        }
        text
    }
}

/// Git sets this tail aside when no context is asked for, which alters the line counts that both algorithms see.
fn without_common_tail<'a>(before: &'a [u8], after: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    const BLOCK: usize = 1024;
    let blocks = before.rchunks_exact(BLOCK).zip(after.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let tail = &before[before.len() - blocks * BLOCK..];
    let cut = memchr::memchr(b'\n', tail).map_or(0, |line_end| tail.len() - line_end - 1);
    (&before[..before.len() - cut], &after[..after.len() - cut])
}

fn myers(before: &[u8], after: &[u8], indent_heuristic: bool) -> Result<Vec<Hunk>> {
    let mut options = git2::DiffOptions::new();
    options.force_text(true).context_lines(0).interhunk_lines(0).indent_heuristic(indent_heuristic);
    // A hunk's header counts from 1, and names the line before it where it has none.
    let lines = |start: u32, count: u32| {
        let start = (start - u32::from(count > 0)) as usize;
        start..start + count as usize
    };
    let hunks = git2::Patch::from_buffers(before, None, after, None, Some(&mut options)).and_then(|patch| {
        let hunk = |index| {
            let (hunk, _) = patch.hunk(index)?;
            Ok(Hunk {
                removed: lines(hunk.old_start(), hunk.old_lines()),
                added: lines(hunk.new_start(), hunk.new_lines()),
            })
        };
        (0..patch.num_hunks()).map(hunk).collect()
    });
    hunks.map_err(|error| Error::new(ErrorKind::Internal, format!("a line diff failed: {error}")))
}

fn hunks(removed: &[bool], added: &[bool]) -> Vec<Hunk> {
    let run_from =
        |changed: &[bool], start: usize| start..start + changed[start..].iter().take_while(|&&is| is).count();
    let (mut old, mut new, mut hunks) = (0, 0, Vec::new());
    while old <= removed.len() && new <= added.len() {
        let hunk = Hunk { removed: run_from(removed, old), added: run_from(added, new) };
        (old, new) = (hunk.removed.end + 1, hunk.added.end + 1);
        if !hunk.removed.is_empty() || !hunk.added.is_empty() {
            hunks.push(hunk);
        }
    }
    hunks
}
