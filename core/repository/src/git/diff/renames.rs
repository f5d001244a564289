//! Pairs deleted files with added ones, as `git diff -M` does. libgit2 scores differently, and gitoxide's tracker has
//! no round for equal file names and takes targets in turn rather than best first.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use super::similarity::{self, Fingerprint, Pool};
use crate::base::maps::Recent;
use crate::base::sync::Mutex;
use crate::base::{Map, Result};
use crate::git::tree::{Item, Mode};
use crate::git::{Oid, RepoPath, file_name};

const LEAST_SCORE: u64 = 30_000;
const LEAST_SCORE_FOR_SAME_NAME: u64 = 45_000;
const IDENTICAL_SOURCES_SEEN: usize = 100;
/// Git's default `diff.renameLimit`, squared.
pub const GIT_PAIR_LIMIT: usize = 1_000_000;

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub path: &'a RepoPath,
    pub item: Item,
}

/// The fingerprints of blobs that were scored lately. A merge pairs again what the commits of its branch have paired.
pub struct Fingerprints(Mutex<Recent<Oid, Arc<Fingerprint>>>);

impl Default for Fingerprints {
    fn default() -> Self {
        Self(Mutex::new(Recent::new(1 << 20)))
    }
}

/// `None` stands for a file that cannot be read, which is then like no other.
pub trait Contents {
    fn size(&mut self, file: File) -> Result<Option<u64>>;
    fn read(&mut self, file: File) -> Result<Option<Vec<u8>>>;
    /// What the `diff` attribute says of the path, if anything.
    fn is_text(&mut self, path: &RepoPath) -> Result<Option<bool>>;
    fn fingerprints(&self) -> &Fingerprints;
}

/// Gives (source, target) indexes. Both lists are in byte order of path. Past `pair_limit`, only identical files and
/// files of one name are paired. Pairs whose target is not wanted may be missing.
pub fn pair(
    sources: &[File],
    targets: &[File],
    is_wanted: &dyn Fn(&RepoPath) -> bool,
    pair_limit: usize,
    contents: &mut dyn Contents,
) -> Result<Vec<(usize, usize)>> {
    let free = |files: &[File]| vec![true; files.len()];
    let mut pairing = Pairing {
        sources,
        targets,
        free_sources: free(sources),
        free_targets: free(targets),
        pairs: Vec::new(),
        contents,
    };
    if !sources.is_empty() && !targets.is_empty() {
        pairing.identical();
        // A name that is unique on both sides decides its pair alone, so those can be scored in any order.
        let (wanted, others): (Vec<_>, _) =
            pairing.same_names().into_iter().partition(|&(_, target)| is_wanted(targets[target].path));
        pairing.take_if_alike(wanted)?;
        if pairing.may_pair_any(is_wanted, pair_limit)? {
            pairing.take_if_alike(others)?;
            pairing.best_score(pair_limit)?;
        }
    }
    Ok(pairing.pairs)
}

struct Pairing<'a> {
    sources: &'a [File<'a>],
    targets: &'a [File<'a>],
    free_sources: Vec<bool>,
    free_targets: Vec<bool>,
    pairs: Vec<(usize, usize)>,
    contents: &'a mut dyn Contents,
}

fn still_free(free: &[bool]) -> Vec<usize> {
    (0..free.len()).filter(|&index| free[index]).collect()
}

impl Pairing<'_> {
    fn take(&mut self, source: usize, target: usize) {
        if self.free_sources[source] && self.free_targets[target] {
            (self.free_sources[source], self.free_targets[target]) = (false, false);
            self.pairs.push((source, target));
        }
    }

    fn identical(&mut self) {
        let identity = |Item { mode, id }: Item| (if mode.is_regular() { Mode::File } else { mode }, id);
        let mut waiting: Map<(Mode, Oid), VecDeque<usize>> = Map::default();
        for (index, source) in self.sources.iter().enumerate() {
            waiting.entry(identity(source.item)).or_default().push_back(index);
        }
        for (index, target) in self.targets.iter().enumerate() {
            let Some(queue) = waiting.get_mut(&identity(target.item)) else { continue };
            let has_name = |&source: &usize| file_name(self.sources[source].path) == file_name(target.path);
            if let Some(source) =
                queue.remove(queue.iter().take(IDENTICAL_SOURCES_SEEN).position(has_name).unwrap_or(0))
            {
                self.take(source, index);
            }
        }
    }

    /// The sources and targets that are the only ones with their file name.
    fn same_names(&self) -> Vec<(usize, usize)> {
        let [sources, targets] =
            [(self.sources, &self.free_sources), (self.targets, &self.free_targets)].map(|(files, free)| {
                let mut unique: Map<&[u8], Option<usize>> = Map::default();
                for index in still_free(free) {
                    unique.entry(file_name(files[index].path)).and_modify(|only| *only = None).or_insert(Some(index));
                }
                unique
            });
        let mut candidates: Vec<_> =
            sources.iter().filter_map(|(name, source)| source.zip(*targets.get(name)?)).collect();
        candidates.sort_unstable();
        candidates
    }

    fn take_if_alike(&mut self, candidates: Vec<(usize, usize)>) -> Result<()> {
        for (source, target) in candidates {
            let (old, new) = (self.sources[source], self.targets[target]);
            let (old_size, new_size) = (self.size(old)?, self.size(new)?);
            if similarity::sizes_allow(old_size, new_size, LEAST_SCORE_FOR_SAME_NAME) {
                let shared = self.fingerprint(old)?.shared_with(&*self.fingerprint(new)?);
                if similarity::score(shared, old_size, new_size) >= LEAST_SCORE_FOR_SAME_NAME {
                    self.take(source, target);
                }
            }
        }
        Ok(())
    }

    /// The other targets matter only as rivals for a source. So none has to be read unless a wanted one is like some source.
    fn may_pair_any(&mut self, is_wanted: &dyn Fn(&RepoPath) -> bool, pair_limit: usize) -> Result<bool> {
        let (sources, targets) = (still_free(&self.free_sources), still_free(&self.free_targets));
        let wanted = Vec::from_iter(targets.iter().copied().filter(|&target| is_wanted(self.targets[target].path)));
        if wanted.len() == targets.len() || sources.len().saturating_mul(wanted.len()) > pair_limit {
            return Ok(true);
        }
        Ok(!wanted.is_empty() && !self.candidates(&sources, &wanted)?.is_empty())
    }

    fn best_score(&mut self, pair_limit: usize) -> Result<()> {
        let (sources, targets) = (still_free(&self.free_sources), still_free(&self.free_targets));
        if (1..=pair_limit).contains(&sources.len().saturating_mul(targets.len())) {
            for (source, target) in self.candidates(&sources, &targets)? {
                self.take(source, target);
            }
        }
        Ok(())
    }

    /// Each target with the few sources that are most like it, if they are alike enough. The best pairs come first.
    fn candidates(&mut self, sources: &[usize], targets: &[usize]) -> Result<Vec<(usize, usize)>> {
        let source_sizes = sources.iter().map(|&index| self.size(self.sources[index])).collect::<Result<Vec<_>>>()?;
        let target_sizes = targets.iter().map(|&index| self.size(self.targets[index])).collect::<Result<Vec<_>>>()?;
        let has_partner =
            |size: u64, others: &[u64]| others.iter().any(|&other| similarity::sizes_allow(size, other, LEAST_SCORE));
        let mut fingerprints = Vec::new();
        for (&source, &size) in sources.iter().zip(&source_sizes) {
            let wanted = has_partner(size, &target_sizes);
            fingerprints.push(if wanted { self.fingerprint(self.sources[source])? } else { Arc::default() });
        }
        let pool = Pool::of(&fingerprints);
        let names: Vec<_> = sources.iter().map(|&source| file_name(self.sources[source].path)).collect();

        let mut candidates = Vec::new();
        for (&target, &size) in targets.iter().zip(&target_sizes).filter(|(_, size)| has_partner(**size, &source_sizes))
        {
            let shared = pool.shared_with(&*self.fingerprint(self.targets[target])?);
            let name = file_name(self.targets[target].path);
            // A better source takes the slot of the first worst one, and ties are later broken by slot.
            let mut best = [None::<((u64, bool), usize)>; 4];
            let mut worst = 0;
            for (index, &source) in sources.iter().enumerate() {
                let allowed = similarity::sizes_allow(source_sizes[index], size, LEAST_SCORE);
                let score = if allowed { similarity::score(shared[index], source_sizes[index], size) } else { 0 };
                if best[worst].is_none_or(|(rank, _)| score >= rank.0 && (score, names[index] == name) > rank) {
                    best[worst] = Some(((score, names[index] == name), source));
                    worst = (0..best.len()).min_by_key(|&slot| best[slot].map(|(rank, _)| rank)).unwrap_or(0);
                }
            }
            let good = best.into_iter().flatten().filter(|((score, _), _)| *score >= LEAST_SCORE);
            candidates.extend(good.map(|(rank, source)| (rank, source, target)));
        }
        candidates.sort_by_key(|(rank, ..)| Reverse(*rank));
        Ok(candidates.into_iter().map(|(_, source, target)| (source, target)).collect())
    }

    /// Zero for what cannot be scored.
    fn size(&mut self, file: File) -> Result<u64> {
        Ok(if file.item.mode.is_regular() { self.contents.size(file)?.unwrap_or(0) } else { 0 })
    }

    fn fingerprint(&mut self, file: File) -> Result<Arc<Fingerprint>> {
        if let Some(known) = self.contents.fingerprints().0.lock().get(&file.item.id) {
            return Ok(known);
        }
        let Some(data) = self.contents.read(file)? else { return Ok(Arc::default()) };
        // Being text matters only to CRLF, so most files never make the answer depend on attributes.
        if memchr::memmem::find(&data, b"\r\n").is_some() {
            let is_text = self.contents.is_text(file.path)?.unwrap_or_else(|| !super::looks_binary(&data));
            return Ok(Arc::new(Fingerprint::of(&data, is_text)));
        }
        let fingerprint = Arc::new(Fingerprint::of(&data, false));
        self.contents.fingerprints().0.lock().insert(file.item.id, fingerprint.clone(), fingerprint.bytes());
        Ok(fingerprint)
    }
}
