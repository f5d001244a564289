//! The histogram algorithm: split at the common run whose rarest line is rarest, and go on with both sides.
//!
//! Which of several equal lines is blamed decides verdicts. libgit2 does not offer this algorithm, and imara-diff's
//! trims common ends first and has another cut-off, so it picks other lines than git.

use super::lines::Hunk;
use crate::base::{Result, Run};

/// A region whose common lines all occur more often than this is left to Myers.
const MOST_REPEATS: u32 = 64;
const NONE: u32 = u32::MAX;

/// Which lines of `old` are removed and which of `new` are added.
pub fn changed_lines(
    run: &Run,
    old: &[u32],
    new: &[u32],
    tokens: usize,
    fall_back: impl Fn(&Hunk) -> Vec<Hunk>,
) -> Result<[Vec<bool>; 2]> {
    let (mut removed, mut added) = (vec![false; old.len()], vec![false; new.len()]);
    let mut mark = |origin: (usize, usize), hunk: Hunk| {
        removed[origin.0..][hunk.removed].fill(true);
        added[origin.1..][hunk.added].fill(true);
    };
    let mut index = Index { old, new, counts: vec![0; tokens], first: vec![NONE; tokens], next: vec![NONE; old.len()] };
    let mut regions = vec![Hunk { removed: 0..old.len(), added: 0..new.len() }];
    while let Some(region) = regions.pop() {
        run.proceed()?;
        match index.best_run(&region) {
            Best::Nothing => mark((0, 0), region),
            Best::TooCommon => {
                fall_back(&region).into_iter().for_each(|hunk| mark((region.removed.start, region.added.start), hunk));
            }
            Best::Run(kept) => regions.extend([
                Hunk { removed: region.removed.start..kept.removed.start, added: region.added.start..kept.added.start },
                Hunk { removed: kept.removed.end..region.removed.end, added: kept.added.end..region.added.end },
            ]),
        }
    }
    Ok([removed, added])
}

enum Best {
    Nothing,
    TooCommon,
    Run(Hunk),
}

/// Where each line occurs in the old side of one region.
struct Index<'a> {
    old: &'a [u32],
    new: &'a [u32],
    counts: Vec<u32>,
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Index<'_> {
    fn best_run(&mut self, region: &Hunk) -> Best {
        if region.removed.is_empty() || region.added.is_empty() {
            return Best::Nothing;
        }
        for line in region.removed.clone().rev() {
            let token = self.old[line] as usize;
            self.next[line] = std::mem::replace(&mut self.first[token], line as u32);
            self.counts[token] += 1;
        }
        let best = self.search(region);
        for &token in &self.old[region.removed.clone()] {
            (self.counts[token as usize], self.first[token as usize]) = (0, NONE);
        }
        best
    }

    fn search(&self, region: &Hunk) -> Best {
        let count = |token: u32| self.counts[token as usize];
        let (mut best, mut rarity, mut shares_a_line) = (Hunk { removed: 0..0, added: 0..0 }, MOST_REPEATS + 1, false);
        let mut at = region.added.start;
        while at < region.added.end {
            let token = self.new[at];
            let mut resume = at + 1;
            shares_a_line |= count(token) > 0;
            let mut occurrence = if count(token) <= rarity { self.first[token as usize] } else { NONE };
            while occurrence != NONE {
                let run = self.widen(region, occurrence as usize, at);
                let rarest = self.old[run.removed.clone()].iter().map(|&token| count(token)).min().unwrap_or(0);
                resume = resume.max(run.added.end);
                while (occurrence as usize) < run.removed.end {
                    occurrence = self.next[occurrence as usize];
                }
                if run.removed.len() > best.removed.len().max(1) || rarest < rarity {
                    (best, rarity) = (run, rarest);
                }
            }
            at = resume;
        }
        match shares_a_line {
            false => Best::Nothing,
            true if rarity > MOST_REPEATS => Best::TooCommon,
            true => Best::Run(best),
        }
    }

    /// The whole run of equal lines around one equal pair.
    fn widen(&self, region: &Hunk, old: usize, new: usize) -> Hunk {
        let above =
            self.old[region.removed.start..old].iter().rev().zip(self.new[region.added.start..new].iter().rev());
        let below = self.old[old..region.removed.end].iter().zip(&self.new[new..region.added.end]);
        let (up, down) = (above.take_while(|(a, b)| a == b).count(), below.take_while(|(a, b)| a == b).count());
        Hunk { removed: old - up..old + down, added: new - up..new + down }
    }
}
