//! The lines that a commit itself wrote or removed. For a merge, those are the ones that differ from every parent.

use std::ops::Range;

use bstr::ByteSlice;

use super::lines::{self, Algorithm, Hunk};
use crate::base::{Map, Result, Run, Set};

/// Past this many pairs of lines, runs that several parents lose at one place are matched by their text alone.
const LARGEST_TABLE: usize = 1 << 28;

/// Lines are counted from 0, and are in ascending order.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Authored {
    pub added: Vec<usize>,
    /// For each parent, its own numbers of the lines that all lose.
    pub removed: Vec<Vec<usize>>,
}

impl Authored {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.iter().all(Vec::is_empty)
    }
}

/// Whether a merge wrote or removed any line, by git's default diff.
pub fn has_authored(run: &Run, parents: &[&[u8]], result: &[u8]) -> Result<bool> {
    if let [first, second] = parents
        && changes_lie_apart([first, second], result)
    {
        return Ok(false);
    }
    Ok(!authored(run, Algorithm::Myers, parents, result)?.is_empty())
}

/// Proves, without a diff, that all that `result` changes of one parent lies above all that it changes of the other. That is
/// so in most merges.
///
/// Myers leaves the common start and end of two texts alone. Afterwards a run of changed lines may slide, but only past
/// a line that equals one of its own. So a line between the two changed parts that neither part holds keeps them apart.
fn changes_lie_apart(parents: [&[u8]; 2], result: &[u8]) -> bool {
    const LINES_TRIED: usize = 8;
    let mut parents = parents.map(|parent| (lines::common_start(parent, result), parent));
    parents.sort_by_key(|(start, _)| *start);
    let [(first_start, first), (second_start, second)] = parents;
    let common_end = lines::common_end(&first[first_start..], &result[first_start..]);
    let Some(between) = result.get(result.len() - common_end..second_start) else { return false };
    let line_start = |position: usize| memchr::memrchr(b'\n', &result[..position]).map_or(0, |end| end + 1);
    let mut line_end = result.len() - common_end;
    // The first and the last of these lines may be parts of changed lines.
    for (number, line) in between.lines_with_terminator().take(LINES_TRIED).enumerate() {
        line_end += line.len();
        if number == 0 || !line.ends_with(b"\n") {
            continue;
        }
        let above = line_start(first_start)..line_end - line.len();
        let above_in_first = above.start..first.len() - (result.len() - above.end);
        let below = line_start(second_start);
        let parts = [&result[above], &first[above_in_first], &result[below..], &second[below..]];
        let finder = memchr::memmem::Finder::new(&line[..line.len() - 1]);
        if parts.iter().all(|part| finder.find(part).is_none()) {
            return true;
        }
    }
    false
}

pub fn authored(run: &Run, algorithm: Algorithm, parents: &[&[u8]], result: &[u8]) -> Result<Authored> {
    let diffs = lines::diff_each(run, algorithm, parents, result)?;
    let Some((first, others)) = diffs.split_first() else {
        return Ok(Authored { added: (0..lines::split(result).len()).collect(), removed: Vec::new() });
    };
    let adds = |hunks: &[Hunk], line: usize| {
        hunks.get(hunks.partition_point(|hunk| hunk.added.end <= line)).is_some_and(|hunk| hunk.added.contains(&line))
    };
    let added =
        first.iter().flat_map(|hunk| hunk.added.clone()).filter(|&line| others.iter().all(|diff| adds(diff, line)));
    let mut authored = Authored { added: added.collect(), removed: vec![Vec::new(); parents.len()] };
    if others.is_empty() {
        authored.removed[0] = first.iter().flat_map(|hunk| hunk.removed.clone()).collect();
        return Ok(authored);
    }

    let mut texts = None;
    for place in first.iter().map(|hunk| hunk.added.start) {
        let lost_at_place = |hunks: &Vec<Hunk>| {
            let hunk = &hunks[hunks.binary_search_by_key(&place, |hunk| hunk.added.start).ok()?];
            Some(hunk.removed.clone()).filter(|lines| !lines.is_empty())
        };
        if let Some(runs) = diffs.iter().map(lost_at_place).collect::<Option<Vec<_>>>() {
            let texts = texts.get_or_insert_with(|| parents.iter().map(|text| lines::split(text)).collect::<Vec<_>>());
            for numbers in lost_by_all(texts, &runs) {
                authored.removed.iter_mut().zip(numbers).for_each(|(removed, number)| removed.push(number));
            }
        }
    }
    Ok(authored)
}

/// A removed line, with its number in each parent that loses it.
struct Lost {
    token: usize,
    numbers: Vec<usize>,
}

fn lost_by_all(texts: &[Vec<&[u8]>], runs: &[Range<usize>]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut tokens = Map::default();
    let lists = texts.iter().zip(runs).map(|(lines, run)| {
        let lost = |number: usize| {
            let (line, next) = (lines[number], tokens.len());
            Lost {
                token: *tokens.entry(line.strip_suffix(b"\n").unwrap_or(line)).or_insert(next),
                numbers: vec![number],
            }
        };
        run.clone().map(lost).collect()
    });
    let parents = runs.len();
    let all: Vec<Lost> = lists.reduce(interleave).unwrap_or_default();
    all.into_iter().map(|lost| lost.numbers).filter(move |numbers| numbers.len() == parents)
}

/// Joins two lists along a longest common subsequence, choosing among equally long ones as git does.
fn interleave(mut known: Vec<Lost>, mut new: Vec<Lost>) -> Vec<Lost> {
    let mut joined = Vec::new();
    let mut drops_new: Option<Box<dyn Fn(usize, usize) -> bool>> = None;
    while let (Some(last_known), Some(last_new)) = (known.last(), new.last()) {
        if last_known.token == last_new.token {
            let numbers = [known.pop(), new.pop()].into_iter().flatten().reduce(|mut both, other| {
                both.numbers.extend(other.numbers);
                both
            });
            joined.extend(numbers);
        } else if drops_new.get_or_insert_with(|| choices(&known, &new))(known.len() - 1, new.len() - 1) {
            joined.extend(new.pop());
        } else {
            joined.extend(known.pop());
        }
    }
    known.into_iter().chain(new).chain(joined.into_iter().rev()).collect()
}

/// For each pair of unequal last lines, whether dropping the new one keeps the common subsequence longest.
fn choices(known: &[Lost], new: &[Lost]) -> Box<dyn Fn(usize, usize) -> bool> {
    let width = new.len();
    if known.len().saturating_mul(width) > LARGEST_TABLE {
        let present: Set<usize> = known.iter().map(|lost| lost.token).collect();
        let absent: Vec<bool> = new.iter().map(|lost| !present.contains(&lost.token)).collect();
        return Box::new(move |_, column| absent[column]);
    }
    let mut bits = vec![0u64; (known.len() * width).div_ceil(64)];
    let mut lengths = vec![0u32; width];
    for (row, known) in known.iter().enumerate() {
        let (mut left, mut diagonal) = (0, 0);
        for (column, new) in new.iter().enumerate() {
            let (above, cell) = (lengths[column], row * width + column);
            bits[cell / 64] |= u64::from(left >= above) << (cell % 64);
            left = if known.token == new.token { diagonal + 1 } else { left.max(above) };
            (lengths[column], diagonal) = (left, above);
        }
    }
    Box::new(move |row, column| {
        let cell = row * width + column;
        bits[cell / 64] >> (cell % 64) & 1 == 1
    })
}
