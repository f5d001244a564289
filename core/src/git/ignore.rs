use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::search::Ignore;

use super::attributes::{outer_patterns, patterns_above};
use super::repository::Repository;
use super::{RepoPath, config};
use crate::base::Result;
use crate::memo::Cx;

/// Whether git ignores `path`, or a folder above it.
pub fn is_ignored(cx: &mut Cx, repository: &Repository, path: &RepoPath, is_folder: bool) -> Result<bool> {
    cx.memo((repository.clone(), Box::<RepoPath>::from(path), is_folder), |cx, (repository, path, is_folder)| {
        if let Some(slash) = memchr::memrchr(b'/', path)
            && is_ignored(cx, repository, &path[..slash], true)?
        {
            return Ok(true);
        }
        let config = config::of(cx, repository)?;
        let outer = outer_patterns(cx, repository, config.excludes_file.as_ref(), "info/exclude")?;
        let outer = outer.into_iter().flatten().map(|bytes| (PathBuf::from("outer"), bytes));
        let mut search = Search::default();
        for (source, bytes) in outer.chain(patterns_above(cx, &repository.root, path, ".gitignore")?) {
            // This fails only for a path that is not below the given root.
            let _ = search.add_patterns_buffer(&bytes, source, Some(Path::new("")), Ignore::default());
        }
        let found = search.pattern_matching_relative_path(path[..].into(), Some(*is_folder), config.case);
        Ok(found.is_some_and(|found| !found.pattern.is_negative()))
    })
}
