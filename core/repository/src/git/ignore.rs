use std::path::{Path, PathBuf};

use gix_glob::pattern::Case;
use gix_ignore::Search;
use gix_ignore::search::Ignore;

use super::attributes::{outer_patterns, patterns_above};
use super::repository::Repository;
use super::{RepoPath, config};
use crate::base::{Result, Shared};
use crate::memo::Cx;

/// Says which of the names in one folder git ignores.
#[derive(Clone, PartialEq)]
pub enum Rules {
    /// The folder itself, or one above it, is ignored.
    IgnoreAll,
    Patterns(Shared<Search>, Case),
}

impl Rules {
    /// `path` is that of something directly in the folder.
    pub fn ignore(&self, path: &RepoPath, is_folder: bool) -> bool {
        let Self::Patterns(search, case) = self else { return true };
        let found = search.pattern_matching_relative_path(path.into(), Some(is_folder), *case);
        found.is_some_and(|found| !found.pattern.is_negative())
    }
}

/// The path up to its last slash, with that slash.
fn prefix_of(path: &RepoPath) -> &RepoPath {
    &path[..memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)]
}

/// `prefix` is the folder's path with a slash at its end, or empty for the top.
pub fn rules_in(cx: &mut Cx, repository: &Repository, prefix: &RepoPath) -> Result<Rules> {
    cx.memo((repository.clone(), Box::<RepoPath>::from(prefix)), |cx, (repository, prefix)| {
        if let Some(folder) = prefix.strip_suffix(b"/")
            && rules_in(cx, repository, prefix_of(folder))?.ignore(folder, true)
        {
            return Ok(Rules::IgnoreAll);
        }
        let config = config::of(cx, repository)?;
        let outer = outer_patterns(cx, repository, config.excludes_file.as_ref(), "info/exclude")?;
        let outer = outer.into_iter().flatten().map(|bytes| (PathBuf::from("outer"), bytes));
        let in_tree = patterns_above(cx, &repository.root, &[prefix, &b".gitignore"[..]].concat(), ".gitignore")?;
        let files: Vec<_> = outer.chain(in_tree).map(|(source, bytes)| (source, Shared(bytes))).collect();
        // Most folders have no file of their own, and so share their parent's patterns.
        let search = cx.memo(files, |_, files| {
            let mut search = Search::default();
            for (source, bytes) in files {
                // This fails only for a path that is not below the given root.
                let _ = search.add_patterns_buffer(bytes, source, Some(Path::new("")), Ignore::default());
            }
            Ok(Shared::new(search))
        })?;
        Ok(Rules::Patterns(search, config.case))
    })
}
