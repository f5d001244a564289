//! The commit that `git commit` would make of the index. Nothing is written.

use std::sync::Arc;

use bstr::ByteSlice;

use super::index::{self, Staging, Tracked};
use super::objects::{Object, ObjectKind, Unwritten};
use super::presence::Store;
use super::repository::{Repository, read_file};
use super::tree::{Item, Mode};
use super::{Oid, parse_oid};
use crate::base::diagnostic::quoted;
use crate::base::{Error, Result, limits};
use crate::inputs::Environment;
use crate::memo::Cx;

pub struct StagedCommit {
    pub id: Oid,
    pub tree: Oid,
    /// The store can read the commit and its trees for as long as this is held.
    pub objects: Arc<Unwritten>,
}

/// The commits that are being merged. Git runs its `pre-merge-commit` hook before it writes `MERGE_HEAD`, and names them
/// only in variables then. Those are still set after the merge, when HEAD reaches the commits.
pub fn merged_heads(cx: &mut Cx, repository: &Repository) -> Result<Vec<Oid>> {
    let parse = |hex: &[u8]| parse_oid(hex, repository.format);
    Ok(match read_file(cx, &repository.git, "MERGE_HEAD")? {
        Some(merged) => merged.lines().filter_map(parse).collect(),
        None => repository.environment.names_after("GITHEAD_").filter_map(|hex| parse(hex.as_bytes())).collect(),
    })
}

pub fn commit(cx: &mut Cx, store: &Store, parents: &[Oid], message: &str) -> Result<StagedCommit> {
    let repository = &store.repository;
    // Git names another file to its hooks for `git commit -a` and for `git commit PATH`.
    let file = match repository.environment.path("GIT_INDEX_FILE") {
        Some(path) => repository.root.resolve(cx, path)?,
        None => repository.git.resolve(cx, "index")?,
    };
    let tracked = index::tracked_in(cx, store, &file, "")?;
    if let Some(file) = tracked.iter().find(|file| file.staging == Staging::Conflicted) {
        return Err(Error::repository(format!(
            "{} has an unresolved conflict, so the staged changes cannot be checked; resolve it and run `git add`",
            quoted(&file.path.to_str_lossy())
        )));
    }
    let files: Vec<_> = tracked.iter().filter(|file| file.staging != Staging::IntentToAdd).collect();
    let mut builder = Builder { format: repository.format, objects: Unwritten::default() };
    let tree = builder.tree(&files, 0, 0)?;

    let mut text = format!("tree {tree}\n");
    text.extend(parents.iter().map(|parent| format!("parent {parent}\n")));
    for (role, variable) in [("author", "GIT_AUTHOR_DATE"), ("committer", "GIT_COMMITTER_DATE")] {
        text += &format!("{role} staged <staged> {}\n", date(&repository.environment, variable));
    }
    let id = builder.add(ObjectKind::Commit, format!("{text}\n{message}").into())?;
    let objects = Arc::new(builder.objects);
    store.objects.add_unwritten(&objects);
    Ok(StagedCommit { id, tree, objects })
}

/// The date that the variable gives, or else now, as a commit holds it.
fn date(environment: &Environment, variable: &str) -> String {
    let given = environment.text(variable).and_then(|text| gix_date::parse(text.trim_start_matches('@'), None).ok());
    let time = given.unwrap_or_else(gix_date::Time::now_utc);
    let (sign, minutes) = (if time.offset < 0 { '-' } else { '+' }, time.offset.abs() / 60);
    format!("{} {sign}{:02}{:02}", time.seconds, minutes / 60, minutes % 60)
}

struct Builder {
    format: gix_hash::Kind,
    objects: Unwritten,
}

impl Builder {
    fn add(&mut self, kind: ObjectKind, data: Vec<u8>) -> Result<Oid> {
        let id = gix_object::compute_hash(self.format, kind, &data)
            .map_err(|cause| Error::repository(format!("the staged changes cannot be read as a commit: {cause}")))?;
        self.objects.insert(id, Object { kind, data });
        Ok(id)
    }

    /// The tree of `files`, whose paths share their first `shared` bytes. The index's order of whole paths is also a
    /// tree's order of names, since that sorts a folder as if its name ended in a slash.
    fn tree(&mut self, mut files: &[&Tracked], shared: usize, depth: usize) -> Result<Oid> {
        if depth > limits::TREE_DEPTH {
            return Err(Error::repository(format!("a staged file lies deeper than {} folders", limits::TREE_DEPTH)));
        }
        let mut data = Vec::new();
        while let Some(first) = files.first() {
            let rest = &first.path[shared..];
            let (name, item, count) = match rest.find_byte(b'/') {
                None => (rest, first.item, 1),
                Some(slash) => {
                    let folder = &first.path[..shared + slash + 1];
                    let count = files.iter().take_while(|file| file.path.starts_with(folder)).count();
                    let id = self.tree(&files[..count], folder.len(), depth + 1)?;
                    (&rest[..slash], Item { mode: Mode::Folder, id }, count)
                }
            };
            for part in [octal(item.mode).as_bytes(), b" ", name, b"\0", item.id.as_bytes()] {
                data.extend_from_slice(part);
            }
            files = &files[count..];
        }
        self.add(ObjectKind::Tree, data)
    }
}

fn octal(mode: Mode) -> &'static str {
    match mode {
        Mode::Folder => "40000",
        Mode::File => "100644",
        Mode::Executable => "100755",
        Mode::Link => "120000",
        Mode::Submodule => "160000",
    }
}
