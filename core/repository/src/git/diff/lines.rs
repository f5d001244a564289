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

pub fn diff(run: &Run, algorithm: Algorithm, before: &[u8], after: &[u8]) -> Result<Vec<Hunk>> {
    let (before, after) = without_common_tail(before, after);
    let input = intern(before, after);
    let (old, new, tokens) = (&input.before[..], &input.after[..], input.interner.num_tokens());
    let myers = |old, new| {
        let mut diff = Diff::default();
        diff.compute_with(gix_imara_diff::Algorithm::Myers, old, new, tokens);
        diff
    };
    if algorithm == Algorithm::Myers {
        let mut diff = myers(old, new);
        diff.postprocess_lines(&input);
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
    let diff = Diff::compute(gix_imara_diff::Algorithm::Myers, &intern(before, after));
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

/// Numbers the lines, so that equal lines have equal numbers.
fn intern<'a>(before: &'a [u8], after: &'a [u8]) -> InternedInput<&'a [u8]> {
    let mut input = InternedInput::default();
    let lines = memchr::memchr_iter(b'\n', before).count() as u32 + 1;
    input.reserve(lines, 0);
    input.after.reserve(lines as usize);
    input.update_before(before.lines_with_terminator());
    let mut first_places = Vec::with_capacity(input.interner.num_tokens() as usize);
    for (place, token) in input.before.iter().enumerate() {
        if token.0 as usize == first_places.len() {
            first_places.push(place);
        }
    }
    // Most lines follow the same line as they did before. Comparing with that guess is much cheaper than hashing.
    let (mut rest, mut guess) = (after, 0);
    while !rest.is_empty() {
        let is_next =
            |token: &&Token| input.interner[**token].ends_with(b"\n") && rest.starts_with(input.interner[**token]);
        let token = match input.before.get(guess).filter(is_next) {
            Some(&token) => token,
            None => {
                let token = input.interner.intern(rest.lines_with_terminator().next().unwrap_or(rest));
                guess = first_places.get(token.0 as usize).copied().unwrap_or(guess);
                token
            }
        };
        input.after.push(token);
        rest = &rest[input.interner[token].len()..];
        guess += 1;
    }
    input
}

/// Git sets this tail aside when no context is asked for, which alters the line counts that both algorithms see.
fn without_common_tail<'a>(before: &'a [u8], after: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    const BLOCK: usize = 1024;
    let blocks = before.rchunks_exact(BLOCK).zip(after.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let tail = &before[before.len() - blocks * BLOCK..];
    let cut = memchr::memchr(b'\n', tail).map_or(0, |line_end| tail.len() - line_end - 1);
    (&before[..before.len() - cut], &after[..after.len() - cut])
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
