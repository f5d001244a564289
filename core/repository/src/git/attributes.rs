//! The attributes that decide whether a file is text, for diffs and for line ends.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use gix_glob::search::pattern::List;

use super::repository::Repository;
use super::{RepoPath, config, os_path};
use crate::base::{Result, limits};
use crate::inputs::{Entry, Kind};
use crate::memo::Cx;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Whether diffs take it for text.
    pub diff: Option<bool>,
    pub line_ends: Option<LineEnds>,
    /// A filter, `ident` or an encoding stands between the file on disk and its blob.
    pub is_filtered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnds {
    Kept,
    Converted,
    /// Converted if it looks like text.
    Auto,
}

/// The patterns in one file. Git passes over a file of patterns that it cannot read, and follows no link in the tree.
pub(super) fn patterns(cx: &mut Cx, file: Entry) -> Result<Option<Arc<[u8]>>> {
    cx.memo(file, |cx, file| {
        Ok(if file.kind(cx) == Kind::File { file.read(cx, limits::TEXT_FILE)?.bytes().map(Arc::from) } else { None })
    })
}

/// The file of this name in each folder above `path`, from the top down, with its path in the repository.
pub(super) fn patterns_above(
    cx: &mut Cx,
    root: &Entry,
    path: &RepoPath,
    name: &str,
) -> Result<Vec<(PathBuf, Arc<[u8]>)>> {
    let (mut folder, mut relative, mut found) = (root.clone(), PathBuf::new(), Vec::new());
    let mut names =
        os_path(path).parent().unwrap_or(Path::new("")).iter().take_while(|name| *name != ".." && *name != "/");
    loop {
        found.extend(patterns(cx, folder.child(name)?)?.map(|bytes| (relative.join(name), bytes)));
        let Some(next) = names.next() else { return Ok(found) };
        folder = folder.child(next)?;
        relative.push(next);
    }
}

/// The user's file of patterns, then the repository's own.
pub(super) fn outer_patterns(
    cx: &mut Cx,
    repository: &Repository,
    users: Option<&PathBuf>,
    own: &str,
) -> Result<[Option<Arc<[u8]>>; 2]> {
    let mut users_patterns = None;
    if let Some(path) = users {
        let file = repository.root.resolve(cx, path)?;
        users_patterns = patterns(cx, file)?;
    }
    let own = repository.common.resolve(cx, own)?;
    Ok([users_patterns, patterns(cx, own)?])
}

pub fn of(cx: &mut Cx, repository: &Repository, path: &RepoPath) -> Result<Attributes> {
    cx.memo((repository.clone(), Box::<RepoPath>::from(path)), |cx, (repository, path)| {
        let (case, [users, own]) = cx.memo(repository.clone(), |cx, repository| {
            let config = config::of(cx, repository)?;
            Ok((config.case, outer_patterns(cx, repository, config.attributes_file.as_ref(), "info/attributes")?))
        })?;
        let in_tree = patterns_above(cx, &repository.root, path, ".gitattributes")?;
        if users.is_none() && own.is_none() && in_tree.is_empty() {
            return Ok(Attributes::default());
        }
        let outer = |bytes| (PathBuf::from("outer"), bytes);
        let built_in = outer(Arc::from(&b"[attr]binary -diff -merge -text"[..]));
        let (mut search, mut names) = (Search::default(), MetadataCollection::default());
        for (source, bytes) in [built_in].into_iter().chain(users.map(outer)).chain(in_tree).chain(own.map(outer)) {
            let allow_macros = source.iter().count() == 1;
            // This fails only for a path that is not below the given root.
            if let Ok(list) = List::from_bytes(&bytes, source, Some(Path::new("")), gix_attributes::search::Attributes)
            {
                search.add_pattern_list(list, &mut names, allow_macros);
            }
        }
        let mut outcome = Outcome::default();
        outcome.initialize(&names);
        search.pattern_matching_relative_path(path[..].into(), case, Some(false), &mut outcome);
        Ok(interpret(&outcome))
    })
}

fn interpret(outcome: &Outcome) -> Attributes {
    let state = |name: &str| {
        let found = outcome.iter().find(|found| found.assignment.name.as_str() == name);
        found.map_or(StateRef::Unspecified, |found| found.assignment.state)
    };
    let line_ends = |name: &str| match state(name) {
        StateRef::Set => Some(LineEnds::Converted),
        StateRef::Unset => Some(LineEnds::Kept),
        StateRef::Value(value) if value.as_bstr() == "auto" => Some(LineEnds::Auto),
        StateRef::Value(value) if value.as_bstr() == "input" => Some(LineEnds::Converted),
        _ => None,
    };
    let has_value = |name: &str| matches!(state(name), StateRef::Value(_));
    Attributes {
        diff: match state("diff") {
            StateRef::Set => Some(true),
            StateRef::Unset => Some(false),
            _ => None,
        },
        line_ends: match line_ends("text").or(line_ends("crlf")) {
            None if has_value("eol") => Some(LineEnds::Converted),
            stated => stated,
        },
        is_filtered: has_value("filter") || has_value("working-tree-encoding") || state("ident") == StateRef::Set,
    }
}
