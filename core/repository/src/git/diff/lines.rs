//! Diffs of two texts by lines, with no context.

use std::ops::Range;

use bstr::ByteSlice;
use gix_imara_diff::{Diff, InternedInput, Token};

use super::{histogram, slide};
use crate::base::{Result, Run};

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
    text.lines_with_terminator().collect()
}

/// The diff from each of `befores` to `after`.
pub fn diff_each(run: &Run, algorithm: Algorithm, befores: &[&[u8]], after: &[u8]) -> Result<Vec<Vec<Hunk>>> {
    let tails = Vec::from_iter(befores.iter().map(|before| common_tail(before, after)));
    let mut lines = Numbered::of(&after[..after.len() - tails.iter().min().unwrap_or(&0)]);
    let mut diffs = Vec::new();
    for (before, tail) in befores.iter().zip(tails) {
        diffs.push(diff_numbered(run, algorithm, lines.beside(&before[..before.len() - tail], after.len() - tail))?);
    }
    Ok(diffs)
}

fn diff_numbered(run: &Run, algorithm: Algorithm, input: &InternedInput<&[u8]>) -> Result<Vec<Hunk>> {
    let (old, new, tokens) = (&input.before[..], &input.after[..], input.interner.num_tokens());
    let myers = |old, new| {
        let mut diff = Diff::default();
        diff.compute_with(gix_imara_diff::Algorithm::Myers, old, new, tokens);
        diff
    };
    if algorithm == Algorithm::Myers {
        let mut diff = myers(old, new);
        diff.postprocess_lines(input);
        return Ok(hunks_of(&diff));
    }
    let fall_back = |region: &Hunk| hunks_of(&myers(&old[region.removed.clone()], &new[region.added.clone()]));
    let [old, new] = [old, new].map(|side| side.iter().map(|token| token.0).collect::<Vec<_>>());
    let [mut removed, mut added] = histogram::changed_lines(run, &old, &new, tokens as usize, fall_back)?;
    slide::settle(&old, &mut removed, &added);
    slide::settle(&new, &mut added, &removed);
    Ok(hunks(&removed, &added))
}

/// How many lines `git diff --numstat` counts as added and as removed. Git sets no tail aside for that.
pub fn count(before: &[u8], after: &[u8]) -> (usize, usize) {
    let diff = Diff::compute(gix_imara_diff::Algorithm::Myers, Numbered::of(after).beside(before, after.len()));
    (diff.count_additions() as usize, diff.count_removals() as usize)
}

const CHUNK: usize = 64;

/// How many bytes the two start with alike.
pub fn common_start(a: &[u8], b: &[u8]) -> usize {
    let whole = a.as_chunks::<CHUNK>().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| a == b).count() * CHUNK;
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

/// How many bytes the two end with alike.
pub fn common_end(a: &[u8], b: &[u8]) -> usize {
    let chunks = a.as_rchunks::<CHUNK>().1.iter().rev().zip(b.as_rchunks().1.iter().rev());
    let whole = chunks.take_while(|(a, b)| a == b).count() * CHUNK;
    whole + a.iter().rev().zip(b.iter().rev()).skip(whole).take_while(|(a, b)| a == b).count()
}

/// The lines of one text, numbered so that equal lines have equal numbers, for diffs that lead to it.
struct Numbered<'a> {
    text: &'a [u8],
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
    tokens: Vec<Token>,
    /// For each of its tokens, the first line that has it.
    first_lines: Vec<usize>,
    input: InternedInput<&'a [u8]>,
}

impl<'a> Numbered<'a> {
    fn of(text: &'a [u8]) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
        if starts.last() != Some(&text.len()) {
            starts.push(text.len());
        }
        let mut input = InternedInput::default();
        input.interner.reserve(starts.len() + starts.len() / 8);
        let (mut tokens, mut first_lines) = (Vec::with_capacity(starts.len()), Vec::with_capacity(starts.len()));
        for (line, &[start, end]) in starts.array_windows().enumerate() {
            let token = input.interner.intern(&text[start..end]);
            if token.0 as usize == first_lines.len() {
                first_lines.push(line);
            }
            tokens.push(token);
        }
        Self { text, starts, tokens, first_lines, input }
    }

    /// The input of the diff from `before` to the first `length` bytes of this text, which end with a whole line.
    fn beside(&mut self, before: &'a [u8], length: usize) -> &InternedInput<&'a [u8]> {
        let Self { text, starts, tokens, first_lines, input } = self;
        input.after.clear();
        input.after.extend_from_slice(&tokens[..starts.partition_point(|&start| start < length)]);
        input.before.clear();
        // Most lines come in long runs that this text has too. Comparing those is much cheaper than hashing each line.
        let (mut rest, mut guess) = (before, 0);
        while !rest.is_empty() {
            let start = starts[guess];
            let common = common_start(rest, &text[start..]);
            let length = memchr::memrchr(b'\n', &rest[..common]).map_or(0, |end| end + 1);
            let count = starts[guess..].iter().take_while(|&&other| other < start + length).count();
            input.before.extend_from_slice(&tokens[guess..guess + count]);
            (rest, guess) = (&rest[length..], guess + count);
            if let Some(line) = rest.lines_with_terminator().next() {
                let token = input.interner.intern(line);
                input.before.push(token);
                rest = &rest[line.len()..];
                guess = first_lines.get(token.0 as usize).map_or(guess, |line| line + 1);
            }
        }
        input
    }
}

/// The length of the tail that git sets aside when no context is asked for. That alters the line counts that both algorithms
/// see.
fn common_tail(before: &[u8], after: &[u8]) -> usize {
    const BLOCK: usize = 1024;
    let blocks = before.rchunks_exact(BLOCK).zip(after.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let tail = &before[before.len() - blocks * BLOCK..];
    memchr::memchr(b'\n', tail).map_or(0, |line_end| tail.len() - line_end - 1)
}

fn hunks_of(diff: &Diff) -> Vec<Hunk> {
    let lines = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Hunk { removed: lines(hunk.before), added: lines(hunk.after) }).collect()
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
