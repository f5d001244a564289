//! The commit that `git commit` would make of the index. Nothing is written.

use std::sync::Arc;

use bstr::ByteSlice;
use gix_object::find::Never;
use gix_object::tree::{Editor, EntryKind};
use gix_object::{Tree, WriteTo};

use super::index::{self, Staging};
use super::objects::{Object, ObjectKind, Unwritten};
use super::presence::Store;
use super::repository::{Repository, read_file};
use super::tree::Mode;
use super::{Oid, RepoPath, parse_oid};
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result, limits};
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
    let (index, mut trees) = (index::contents(cx, store, &file, "")?, Vec::new());
    let tracked = index.outside_trees(|folder, id| {
        // Another index may name a tree that has been pruned.
        let is_stored = store.objects.size(&id).is_ok();
        trees.extend(is_stored.then(|| (folder.strip_suffix(b"/").map(Box::<RepoPath>::from), id)));
        is_stored
    });
    if let Some(file) = tracked.iter().find(|file| file.staging == Staging::Conflicted) {
        return Err(Error::repository(format!(
            "{} has an unresolved conflict, so the staged changes cannot be checked; resolve it and run `git add`",
            quoted(&file.path.to_str_lossy())
        )));
    }
    let files = tracked.iter().filter(|file| file.staging != Staging::IntentToAdd);
    let files = files.map(|file| (&*file.path, entry_kind(file.item.mode), file.item.id));
    let mut objects = Unwritten::default();
    let tree = if let [(None, top)] = trees[..] {
        top
    } else {
        let trees = trees.iter().filter_map(|(folder, id)| Some((folder.as_deref()?, EntryKind::Tree, *id)));
        add_trees(&mut objects, repository.format, trees.chain(files))?
    };

    let mut text = format!("tree {tree}\n");
    text.extend(parents.iter().map(|parent| format!("parent {parent}\n")));
    for (role, variable) in [("author", "GIT_AUTHOR_DATE"), ("committer", "GIT_COMMITTER_DATE")] {
        text += &format!("{role} staged <staged> {}\n", date(&repository.environment, variable));
    }
    let id = add(&mut objects, repository.format, ObjectKind::Commit, format!("{text}\n{message}").into())?;
    let objects = Arc::new(objects);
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

/// Adds the trees that hold these files to `objects`, and gives the top one.
pub fn add_trees<'a>(
    objects: &mut Unwritten,
    format: gix_hash::Kind,
    files: impl IntoIterator<Item = (&'a RepoPath, EntryKind, Oid)>,
) -> Result<Oid> {
    let mut editor = Editor::new(Tree::empty(), &Never, format);
    for (path, kind, id) in files {
        if path.find_iter("/").count() > limits::TREE_DEPTH {
            return Err(Error::repository(format!("a staged file lies deeper than {} folders", limits::TREE_DEPTH)));
        }
        editor.upsert(path.split_str("/"), kind, id).map_err(no_commit)?;
    }
    editor.write(|tree| {
        let mut data = Vec::new();
        tree.write_to(&mut data).map_err(no_commit)?;
        add(objects, format, ObjectKind::Tree, data)
    })
}

pub fn add(objects: &mut Unwritten, format: gix_hash::Kind, kind: ObjectKind, data: Vec<u8>) -> Result<Oid> {
    let id = gix_object::compute_hash(format, kind, &data).map_err(no_commit)?;
    objects.insert(id, Object { kind, data });
    Ok(id)
}

fn no_commit(cause: impl std::fmt::Display) -> Error {
    Error::repository(format!("the staged changes cannot be read as a commit: {cause}"))
}

fn entry_kind(mode: Mode) -> EntryKind {
    match mode {
        Mode::Folder => EntryKind::Tree,
        Mode::File => EntryKind::Blob,
        Mode::Executable => EntryKind::BlobExecutable,
        Mode::Link => EntryKind::Link,
        Mode::Submodule => EntryKind::Commit,
    }
}

#[cfg(test)]
mod tests {
    use boardcache_testkit::Project;

    use super::*;
    use crate::base::{Run, Shared};
    use crate::git::repository;
    use crate::inputs::Inputs;

    /// Checks the tree against git's, and gives how many trees were built for it.
    fn trees_built(project: &Project) -> usize {
        let inputs = Inputs::new(Arc::default(), Arc::default(), None);
        let staged = crate::memo::Graph::default().evaluate(&Run::new(1), |cx| {
            let root = inputs.root().resolve(cx, &project.root)?;
            let repository = repository::require(cx, &root, &project.root, &Shared::new(Environment::of_process()))?;
            let store = Store { objects: repository::objects(cx, &repository)?, repository };
            commit(cx, &store, &[], "")
        });
        let staged = staged.unwrap().value;
        assert_eq!(staged.tree.to_string(), project.git("write-tree"));
        staged.objects.len() - 1
    }

    #[test]
    fn only_the_trees_above_a_staged_change_and_those_that_are_gone_are_built() {
        let project = Project::new();
        (0..100).for_each(|file| project.write(format!("a/{}/{file}/file", file % 10), file.to_string()));
        project.write("a-b/file", "");
        project.commit("all");
        assert_eq!(trees_built(&project), 0);
        project.write("a/7/47/file", "new");
        project.git("add a/7/47");
        assert_eq!(trees_built(&project), 4);
        project.git("rm -rq --cached a/3");
        assert_eq!(trees_built(&project), 2);

        let top = project.git("write-tree");
        project.remove(format!(".git/objects/{}/{}", &top[..2], &top[2..]));
        assert_eq!(trees_built(&project), 1 + 1 + 9 + 90 + 1);
    }
}
