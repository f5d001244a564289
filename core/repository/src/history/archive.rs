//! The permanent facts as bytes, for the index.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::facts::{Hash, Unsaved, encode};
use super::graph::{Change, Header};
use super::{CommitId, PathId, SharedHistory};
use crate::base::Map;
use crate::git::Oid;

/// A row holds at most this many commits or facts, so that damage to one costs little.
const PER_ROW: usize = 2048;
/// About what a write of the index takes, and reading and comparing one commit.
const WRITE_COST: Duration = Duration::from_millis(1);
const COMMIT_COST: Duration = Duration::from_micros(40);
const UNUSED_ALLOWANCE: usize = 2 << 20;

/// A kind of facts. The index keeps each kind under a contract version of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    /// Parents, times, labels and changed paths.
    Commits,
    /// Moves, merge authorship, tree entries, and whatever else the layers above derive from objects alone.
    Facts,
    /// What rests on a parser of source files.
    Syntax,
    /// What was parsed from files on disk, and what folders held.
    Disk,
}

impl Feature {
    pub const COUNT: usize = 4;
    pub const ALL: [Self; Self::COUNT] = [Self::Commits, Self::Facts, Self::Syntax, Self::Disk];

    pub fn name(self) -> &'static str {
        ["commits", "facts", "syntax", "disk"][self as usize]
    }
}

/// Some commits. Their changes name paths by their place in `paths`.
#[derive(Default, Serialize)]
struct Commits<'a> {
    paths: Vec<&'a [u8]>,
    commits: Vec<StoredCommit<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredCommit<'a> {
    id: &'a [u8],
    tree: &'a [u8],
    parents: Vec<&'a [u8]>,
    time: i64,
    labels: Vec<&'a str>,
    changes: Vec<(u32, Change)>,
}

impl SharedHistory {
    /// Names what the facts depend on besides object ids: the grafts, shallow boundaries and replacements, and any
    /// settings for trailers.
    pub fn scope(&self) -> String {
        let mut replacements: Vec<_> = self.objects.replacements.iter().collect();
        replacements.sort_unstable();
        let ids = |ids: &[&Oid]| ids.iter().map(|id| id.to_string()).collect::<Vec<_>>().join(" ");
        let grafts =
            self.grafts.parents.iter().map(|(id, parents)| ids(&Vec::from_iter([id].into_iter().chain(parents))));
        let mut lines: Vec<_> =
            grafts.chain(replacements.into_iter().map(|(old, new)| format!("replace {old} {new}"))).collect();
        lines.extend((self.trailer_rules != Default::default()).then(|| format!("{:?}", self.trailer_rules)));
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(lines.join("\n").as_bytes()))
    }

    /// From now on, new facts are kept for [`SharedHistory::take_unsaved`].
    pub fn keep_unsaved(&self) {
        for facts in &self.facts {
            facts.lock().unsaved.get_or_insert_default();
        }
    }

    pub fn forget_unsaved(&self) {
        self.graph.write().unsaved = Vec::new();
        for feature in Feature::ALL {
            self.take_unsaved_facts(feature);
        }
    }

    /// About what a later process would take to derive again what the index lacks.
    fn unsaved_cost(&self) -> Duration {
        let commits = self.graph.read().unsaved.len() as u32;
        let of_facts = self.facts.iter().filter_map(|facts| Some(facts.lock().unsaved.as_ref()?.cost));
        COMMIT_COST * commits + of_facts.sum()
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved_cost().is_zero()
    }

    /// Whether a write would take this process less time than it saves the next.
    pub fn is_worth_saving(&self) -> bool {
        self.unsaved_cost() >= WRITE_COST
    }

    /// Whether most of what is known was derived here, so that adding it to the index would mostly repeat others' rows.
    pub fn is_mostly_unsaved(&self) -> bool {
        let graph = self.graph.read();
        graph.unsaved.len() > graph.len() / 2
    }

    /// The rows of a feature that the index lacks.
    pub fn take_unsaved(&self, feature: Feature) -> Vec<Vec<u8>> {
        if feature == Feature::Commits {
            let unsaved = std::mem::take(&mut self.graph.write().unsaved);
            return self.commit_rows(&unsaved);
        }
        fact_rows(&self.take_unsaved_facts(feature).facts)
    }

    fn take_unsaved_facts(&self, feature: Feature) -> Unsaved {
        self.facts(feature).unsaved.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// All the rows of a feature. Commits that no tip in use reaches are left out. Facts that were not used go once they far
    /// outweigh those that were, or at once if they are about the disk.
    pub fn take_all(&self, feature: Feature) -> Vec<Vec<u8>> {
        if feature == Feature::Commits {
            let (tips, mut graph) = (self.tips.lock(), self.graph.write());
            graph.unsaved = Vec::new();
            let mut compared = tips.reachable(&graph);
            compared.retain(|&commit| {
                graph.changes(commit).is_some() && self.objects.unwritten(&graph[commit].id).is_none()
            });
            drop((graph, tips));
            return self.commit_rows(&compared);
        }
        self.take_unsaved_facts(feature);
        let copy = |(hash, bytes): (&Hash, &Arc<[u8]>)| (*hash, bytes.clone());
        let [mut used, unused] = self.facts(feature).known.halves().map(|half| Vec::from_iter(half.map(copy)));
        let weight = |facts: &[(Hash, Arc<[u8]>)]| facts.iter().map(|(_, bytes)| bytes.len() + 16).sum::<usize>();
        if feature != Feature::Disk && weight(&unused) <= 4 * weight(&used) + UNUSED_ALLOWANCE {
            used.extend(unused);
        }
        fact_rows(&used)
    }

    fn commit_rows(&self, commits: &[CommitId]) -> Vec<Vec<u8>> {
        let row = |commits: &[u32]| {
            let graph = self.graph.read();
            let (mut row, mut places) = (Commits::default(), Map::<PathId, u32>::default());
            for &commit in commits {
                let mut place = |path: PathId| {
                    *places.entry(path).or_insert_with(|| {
                        row.paths.push(graph.path(path));
                        row.paths.len() as u32 - 1
                    })
                };
                let changes = graph
                    .changes(commit)
                    .unwrap_or_default()
                    .iter()
                    .map(|&(path, change)| (place(path), change))
                    .collect();
                row.commits.push(StoredCommit {
                    id: graph[commit].id.as_bytes(),
                    tree: graph[commit].tree.as_bytes(),
                    parents: graph.parents(commit).iter().map(|&parent| graph[parent].id.as_bytes()).collect(),
                    time: graph[commit].time,
                    labels: graph.labels_of(commit).iter().map(|name| &**name).collect(),
                    changes,
                });
            }
            encode(&row)
        };
        commits.chunks(PER_ROW).map(row).collect()
    }

    /// Takes these commits from an earlier history, and the facts that were used there.
    pub(super) fn take_over(&self, earlier: &Self, commits: &[CommitId]) {
        for row in earlier.commit_rows(commits) {
            self.restore_commits(&row);
        }
        for feature in Feature::ALL {
            let (theirs, mut ours) = (earlier.facts(feature), self.facts(feature));
            let [used, _] = theirs.known.halves();
            for (hash, bytes) in used {
                ours.known.insert_unused(*hash, bytes.clone(), bytes.len());
            }
            ours.unsaved = theirs.unsaved.as_ref().map(|_| Unsaved::default());
        }
    }

    /// `None` if the row cannot be decoded.
    pub fn restore(&self, feature: Feature, row: &[u8]) -> Option<()> {
        if feature == Feature::Commits { self.restore_commits(row) } else { self.restore_facts(feature, row) }
    }

    fn restore_commits(&self, row: &[u8]) -> Option<()> {
        let (paths, rest): (Vec<&[u8]>, _) = postcard::take_from_bytes(row).ok()?;
        let (count, mut rest): (usize, _) = postcard::take_from_bytes(rest).ok()?;
        let oid = |bytes: &[u8]| Oid::try_from(bytes).ok().filter(|id| id.kind() == self.objects.format);
        let (mut graph, mut restored) = (self.graph.write(), self.restored.lock());
        let paths: Vec<_> = paths.iter().map(|path| graph.intern(path)).collect();
        graph.reserve(count.min(PER_ROW));
        // One at a time, so that each takes the memory of the one before.
        for _ in 0..count {
            let mut record: StoredCommit;
            (record, rest) = postcard::take_from_bytes(rest).ok()?;
            for (path, _) in &mut record.changes {
                *path = *paths.get(*path as usize)?;
            }
            let header = Header {
                tree: oid(record.tree)?,
                parents: record.parents.into_iter().map(oid).collect::<Option<_>>()?,
                time: record.time,
                labels: record.labels.into_iter().map(Box::from).collect(),
                changes: Some(record.changes),
            };
            // A whole write has parents before their children, so few commits have to wait for a walk to come to them.
            if let Err(header) = graph.try_push(oid(record.id)?, header) {
                restored.insert(oid(record.id)?, header);
            }
        }
        Some(())
    }

    fn restore_facts(&self, feature: Feature, row: &[u8]) -> Option<()> {
        let facts: Vec<(Hash, &[u8])> = postcard::from_bytes(row).ok()?;
        let known = &mut self.facts(feature).known;
        known.reserve_unused(facts.len());
        facts.into_iter().for_each(|(hash, bytes)| known.insert_unused(hash, Arc::from(bytes), bytes.len()));
        Some(())
    }
}

fn fact_rows(facts: &[(Hash, Arc<[u8]>)]) -> Vec<Vec<u8>> {
    facts.chunks(PER_ROW).map(|facts| encode(&facts)).collect()
}
