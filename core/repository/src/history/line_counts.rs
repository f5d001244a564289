//! How much one commit changed, as the sums of `git log --numstat`.

use serde::{Deserialize, Serialize};

use super::moves::renames_in;
use super::pathspec::Pathspec;
use super::touches::Touch;
use super::{Blobs, CommitId, FactKey, History};
use crate::base::{Result, Run, Set};
use crate::git::RepoPath;
use crate::git::diff::lines;
use crate::git::diff::looks_binary;
use crate::git::diff::renames::{Contents, File, Fingerprints, GIT_PAIR_LIMIT};
use crate::git::tree::{Difference, Item};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct LineCounts {
    pub additions: usize,
    pub deletions: usize,
    pub files: usize,
}

impl std::ops::AddAssign for LineCounts {
    fn add_assign(&mut self, other: Self) {
        self.additions += other.additions;
        self.deletions += other.deletions;
        self.files += other.files;
    }
}

/// A file that is binary, or cannot be read, has no lines.
fn of_file(run: &Run, history: &History, path: &RepoPath, sides: [Option<Item>; 2]) -> Result<LineCounts> {
    history.fact(run, FactKey::of(&("line counts", sides.map(|side| side.map(|item| item.id)))), |blobs| {
        let mut counts = LineCounts { files: 1, ..LineCounts::default() };
        let texts = blobs.text(sides[0], path)?.zip(blobs.text(sides[1], path)?);
        if let Some((before, after)) = texts.filter(|(before, after)| !looks_binary(before) && !looks_binary(after)) {
            (counts.additions, counts.deletions) = lines::count(&before, &after);
        }
        Ok(counts)
    })
}

/// The touch must not be a merge's.
pub fn of_touch(run: &Run, history: &History, touch: &Touch) -> Result<LineCounts> {
    let (before, after) = touch.sides(history, run)?;
    of_file(run, history, &after.path, [before.first().and_then(|side| side.item), after.item])
}

/// The commit must not be a merge. Moves are paired only among the paths.
pub fn of_paths(run: &Run, history: &History, commit: CommitId, paths: &Pathspec) -> Result<LineCounts> {
    let differences = paths.differences(run, history, history.parents(commit).first().copied(), commit)?;
    let moves = renames_in(&differences, GIT_PAIR_LIMIT, &mut Stored(Blobs::of(history, run)))?;
    let moved: Set<_> = moves.iter().flat_map(|(from, to)| [from.path, to.path]).collect();
    let mut counts = LineCounts::default();
    for (from, to) in &moves {
        counts += of_file(run, history, to.path, [Some(from.item), Some(to.item)])?;
    }
    for Difference { path, before, after } in differences.iter().filter(|it| !moved.contains(&*it.path)) {
        counts += of_file(run, history, path, [*before, *after])?;
    }
    Ok(counts)
}

/// Files in the object store. Attributes are not asked, since they are on the disk and not in a snapshot.
struct Stored<'a>(Blobs<'a>);

impl Contents for Stored<'_> {
    fn size(&mut self, file: File) -> Result<Option<u64>> {
        self.0.size(&file.item.id, file.path)
    }

    fn read(&mut self, file: File) -> Result<Option<Vec<u8>>> {
        self.0.text(Some(file.item), file.path)
    }

    fn fingerprints(&self) -> &Fingerprints {
        &self.0.history.fingerprints
    }

    fn is_text(&mut self, _: &RepoPath) -> Result<Option<bool>> {
        Ok(None)
    }
}
