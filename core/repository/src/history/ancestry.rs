//! Ancestor sets as runs of commit numbers.
//!
//! Commits are numbered parents first, along first parents, so the ancestors of a commit on the main line are all
//! numbers up to its own, and those of any other are a few runs. Each set is a list from its highest run down, and
//! shares its tail with a parent's. Memory therefore grows with the commits, however many questions are asked.

use std::ops::RangeInclusive;

use super::CommitId;

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Span {
    first: CommitId,
    last: CommitId,
    below: u32,
}

#[derive(Default)]
pub struct Ancestry {
    spans: Vec<Span>,
    /// Each commit's highest span.
    tops: Vec<u32>,
}

impl Ancestry {
    /// Adds the next commit.
    pub fn push(&mut self, parents: &[CommitId]) {
        let commit = self.tops.len() as CommitId;
        let mut top = Span { first: commit, last: commit, below: END };
        // Most commits directly follow their only parent, and just lengthen its highest span.
        if let [parent] = parents
            && parent + 1 == commit
        {
            top = Span { last: commit, ..self.spans[self.tops[*parent as usize] as usize] };
        } else {
            for &parent in parents {
                top = self.union(top, self.tops[parent as usize]);
            }
        }
        let top = self.store(top);
        self.tops.push(top);
    }

    fn store(&mut self, span: Span) -> u32 {
        self.spans.push(span);
        self.spans.len() as u32 - 1
    }

    /// `top` is not stored, and lies above all of `other`. Nor is the result stored.
    ///
    /// It merges the two descending lists, always taking the higher head next, and joins spans that touch. Only those
    /// above the point where the lists become one, or where one ends, are stored anew. The rest is shared, which is what
    /// keeps a merge cheap.
    fn union(&mut self, top: Span, other: u32) -> Span {
        let mut fresh = vec![top];
        let mut lists = [top.below, other];
        let tail = loop {
            let lowest = fresh.last_mut().expect("it starts with one span");
            let last_of = |list: u32| self.spans.get(list as usize).map(|span| span.last);
            if last_of(lists[0]) < last_of(lists[1]) {
                lists.swap(0, 1);
            }
            // A span that reaches down to 0 holds all that is left.
            let Some(&next) = self.spans.get(lists[0] as usize).filter(|_| lowest.first > 0) else { break END };
            if next.last + 1 >= lowest.first {
                lowest.first = lowest.first.min(next.first);
            } else if lists[1] == END || lists[1] == lists[0] {
                break lists[0];
            } else {
                fresh.push(next);
            }
            lists[0] = next.below;
        };
        let below = fresh[1..].iter().rev().fold(tail, |below, span| self.store(Span { below, ..*span }));
        Span { below, ..fresh[0] }
    }

    fn spans_of(&self, commit: CommitId) -> impl Iterator<Item = &Span> {
        let top = &self.spans[self.tops[commit as usize] as usize];
        std::iter::successors(Some(top), |span| self.spans.get(span.below as usize))
    }

    /// Whether `ancestor` is `commit` or one of its ancestors.
    pub fn precedes(&self, ancestor: CommitId, commit: CommitId) -> bool {
        self.spans_of(commit).find(|span| span.first <= ancestor).is_some_and(|span| ancestor <= span.last)
    }

    /// Of the commit and its ancestors.
    pub fn count(&self, commit: CommitId) -> CommitId {
        self.spans_of(commit).map(|span| span.last - span.first + 1).sum()
    }

    pub fn of(&self, commit: CommitId) -> Ancestors {
        let mut runs: Vec<_> = self.spans_of(commit).map(|span| span.first..=span.last).collect();
        runs.reverse();
        Ancestors(runs)
    }
}

/// A set of commits, as ascending runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ancestors(Vec<RangeInclusive<CommitId>>);

impl Ancestors {
    pub fn contains(&self, commit: CommitId) -> bool {
        self.0.get(self.0.partition_point(|run| *run.end() < commit)).is_some_and(|run| *run.start() <= commit)
    }

    /// Every commit below this number is in the set.
    pub fn floor(&self) -> CommitId {
        self.0.first().filter(|run| *run.start() == 0).map_or(0, |run| run.end() + 1)
    }

    pub fn highest(&self) -> Option<CommitId> {
        self.0.last().map(|run| *run.end())
    }

    pub fn commits(&self) -> impl DoubleEndedIterator<Item = CommitId> {
        self.0.iter().cloned().flatten()
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut runs = Vec::new();
        for run in &self.0 {
            let mut from = *run.start();
            let overlapping = other.0[other.0.partition_point(|cut| *cut.end() < from)..].iter();
            for cut in overlapping.take_while(|cut| cut.start() <= run.end()) {
                if from < *cut.start() {
                    runs.push(from..=cut.start() - 1);
                }
                from = cut.end() + 1;
            }
            if from <= *run.end() {
                runs.push(from..=*run.end());
            }
        }
        Self(runs)
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }
}
