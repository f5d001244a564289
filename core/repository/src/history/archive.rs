//! The permanent facts as bytes, for the index.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::facts::encode;
use super::graph::{Change, Header};
use super::{CommitId, FactKey, PathId, SharedHistory};
use crate::base::Map;
use crate::git::Oid;

/// A row holds at most this many commits or facts, so that damage to one costs little.
const PER_ROW: usize = 2048;
/// Roughly what a write of the index costs, and a parse of a source file, where comparing one commit costs 1.
const WRITE_COST: usize = 24;
const PARSE_COST: usize = 8;
/// Parsing this much of any other text costs 1.
const TEXT_BYTES_PER_COST: usize = 16 << 10;
const UNUSED_ALLOWANCE: usize = 2 << 20;

/// A kind of facts. The index keeps each kind under a contract version of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Parents, times, labels and changed paths.
    Commits,
    /// Moves, merge authorship, tree entries, and whatever else the layers above derive from objects or texts alone.
    Facts,
    /// What rests on a parser of source files.
    Syntax,
}

impl Feature {
    pub const ALL: [Self; 3] = [Self::Commits, Self::Facts, Self::Syntax];

    pub fn name(self) -> &'static str {
        ["commits", "facts", "syntax"][self as usize]
    }
}

/// Some commits. Their changes name paths by their place in `paths`.
#[derive(Default, Serialize, Deserialize)]
struct Commits<'a> {
    #[serde(borrow)]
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
        self.facts.lock().unsaved.get_or_insert_default();
    }

    pub fn forget_unsaved(&self) {
        self.graph.write().unsaved = Vec::new();
        let mut facts = self.facts.lock();
        facts.unsaved.iter_mut().for_each(Vec::clear);
        facts.unsaved_text_bytes = 0;
    }

    pub fn has_unsaved(&self) -> bool {
        !self.graph.read().unsaved.is_empty()
            || self.facts.lock().unsaved.as_ref().is_some_and(|facts| !facts.is_empty())
    }

    /// Whether deriving again what the index lacks would take a later process longer than a write takes this one.
    pub fn is_worth_saving(&self) -> bool {
        let commits = self.graph.read().unsaved.len();
        let facts = self.facts.lock();
        let costs = facts.unsaved.iter().flatten().map(|(key, _)| if key.is_of_syntax() { PARSE_COST } else { 1 });
        commits + costs.sum::<usize>() + facts.unsaved_text_bytes / TEXT_BYTES_PER_COST >= WRITE_COST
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
        let mut store = self.facts.lock();
        store.unsaved_text_bytes = 0;
        let unsaved =
            store.unsaved.iter_mut().flat_map(|facts| facts.extract_if(.., |(key, _)| feature_of(*key) == feature));
        fact_rows(&unsaved.collect::<Vec<_>>())
    }

    /// All the rows of a feature. Commits that no tip in use reaches are left out, and facts that were not used go
    /// once they far outweigh those that were.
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
        let mut store = self.facts.lock();
        store.unsaved_text_bytes = 0;
        store.unsaved.iter_mut().for_each(|facts| facts.retain(|(key, _)| feature_of(*key) != feature));
        let [mut used, unused] = store.known.halves().map(|half| {
            let of_feature = half.filter(|(key, _)| feature_of(**key) == feature);
            of_feature.map(|(key, bytes)| (*key, bytes.clone())).collect::<Vec<_>>()
        });
        let weight = |facts: &[(FactKey, Arc<[u8]>)]| facts.iter().map(|(_, bytes)| bytes.len() + 16).sum::<usize>();
        if weight(&unused) <= 4 * weight(&used) + UNUSED_ALLOWANCE {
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
        let (theirs, mut ours) = (earlier.facts.lock(), self.facts.lock());
        let [used, _] = theirs.known.halves();
        for (key, bytes) in used {
            ours.known.insert_unused(*key, bytes.clone(), bytes.len());
        }
        ours.unsaved = theirs.unsaved.as_ref().map(|_| Vec::new());
    }

    /// `None` if the row cannot be decoded.
    pub fn restore(&self, feature: Feature, row: &[u8]) -> Option<()> {
        if feature == Feature::Commits { self.restore_commits(row) } else { self.restore_facts(row) }
    }

    fn restore_commits(&self, row: &[u8]) -> Option<()> {
        let row: Commits = postcard::from_bytes(row).ok()?;
        let oid = |bytes: &[u8]| Oid::try_from(bytes).ok().filter(|id| id.kind() == self.objects.format);
        let (mut graph, mut restored) = (self.graph.write(), self.restored.lock());
        let paths: Vec<_> = row.paths.iter().map(|path| graph.intern(path)).collect();
        graph.reserve(row.commits.len());
        for record in row.commits {
            let changes = record.changes.into_iter().map(|(place, change)| Some((*paths.get(place as usize)?, change)));
            let header = Header {
                tree: oid(record.tree)?,
                parents: record.parents.into_iter().map(oid).collect::<Option<_>>()?,
                time: record.time,
                labels: record.labels.into_iter().map(Box::from).collect(),
                changes: Some(changes.collect::<Option<_>>()?),
            };
            // A whole write has parents before their children, so few commits have to wait for a walk to come to them.
            if header.parents.iter().all(|parent| graph.find(parent).is_some()) {
                graph.push(oid(record.id)?, header);
            } else {
                restored.insert(oid(record.id)?, header);
            }
        }
        Some(())
    }

    fn restore_facts(&self, row: &[u8]) -> Option<()> {
        let facts: Vec<(FactKey, &[u8])> = postcard::from_bytes(row).ok()?;
        let mut store = self.facts.lock();
        facts.into_iter().for_each(|(key, bytes)| store.known.insert_unused(key, Arc::from(bytes), bytes.len()));
        Some(())
    }
}

fn feature_of(key: FactKey) -> Feature {
    if key.is_of_syntax() { Feature::Syntax } else { Feature::Facts }
}

fn fact_rows(facts: &[(FactKey, Arc<[u8]>)]) -> Vec<Vec<u8>> {
    facts.chunks(PER_ROW).map(|facts| encode(&facts)).collect()
}
