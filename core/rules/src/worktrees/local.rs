//! How a worktree's index and files differ from its HEAD.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use super::untracked::{self, Untracked};
use super::{files, status};
use crate::base::{Error, ErrorExt, Result, Set, Shared, limits};
use crate::git::config::Config;
use crate::git::index::{self, Staging, Tracked};
use crate::git::presence::Store;
use crate::git::tree::{self, Difference, Item};
use crate::git::{Oid, RepoPath, config, os_path, refs, repository};
use crate::history::History;
use crate::inputs::{Entry, Kind, Listed, Names};
use crate::memo::Cx;

pub const SPEC: &str = ".spec/";
/// A folder with at least this many tracked files below it is a memo, so that a change elsewhere does not walk it again.
const MANY_FILES: usize = 48;

/// Which files are compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Those under `.spec`. Only `spec.md` files give ops. Any other file matters only by coming or going, as a rival in
    /// the pairing of renames, so its content is not looked at.
    Specs,
    /// Those under `.spec`, to learn which of them are untracked. No content is looked at.
    SpecFolder,
    /// All that `git status` compares.
    Everything,
}

impl Reach {
    fn prefix(self) -> &'static str {
        if self == Self::Everything { "" } else { SPEC }
    }

    pub fn examines(self, path: &RepoPath) -> bool {
        self == Self::Everything || (self == Self::Specs && is_spec(path))
    }

    /// Whether the file is of interest if it is untracked.
    pub fn lists(self, path: &RepoPath) -> bool {
        self != Self::Specs || is_spec(path)
    }
}

pub fn is_spec(path: &RepoPath) -> bool {
    path.ends_with(b"/spec.md")
}

/// The changes of `first` and then `second`, as one.
pub fn chain(first: &[Difference], second: &[Difference]) -> Vec<Difference> {
    let mut sides: BTreeMap<&RepoPath, (Option<Item>, Option<Item>)> = BTreeMap::new();
    for change in first.iter().chain(second) {
        sides.entry(&change.path).or_insert((change.before, None)).1 = change.after;
    }
    let changed = sides.into_iter().filter(|(_, (before, after))| before != after);
    changed.map(|(path, (before, after))| Difference { path: path.into(), before, after }).collect()
}

/// From `head`, the tree that HEAD has at the top of the reach, to the index. A path with an intent to add is not in the index for this purpose.
pub fn staged(cx: &mut Cx, store: &Store, reach: Reach, head: Option<Oid>) -> Result<Arc<[Difference]>> {
    cx.memo((store.clone(), reach, head), |cx, (store, reach, head)| {
        let index = index::contents(cx, store, &store.repository.git.child("index")?, reach.prefix())?;
        let mut unchanged = Set::<Box<RepoPath>>::default();
        let mut is_unchanged = |folder: &RepoPath, tree: Oid| {
            let is_unchanged = index.is_tree(folder, tree);
            unchanged.extend(is_unchanged.then(|| folder.into()));
            is_unchanged
        };
        let removed =
            tree::removals_except(&store.objects, cx.run, reach.prefix().as_bytes(), *head, &mut is_unchanged)?;
        let others = index.outside_trees(|folder, _| unchanged.contains(folder));
        let added = others.into_iter().filter(|file| file.staging != Staging::IntentToAdd);
        let added: Vec<_> =
            added.map(|file| Difference { path: file.path.clone(), before: None, after: Some(file.item) }).collect();
        Ok(chain(&removed, &added).into())
    })
}

#[derive(Default, PartialEq, Eq)]
pub struct Unstaged {
    /// From the index to the disk.
    pub changes: Vec<Difference>,
    /// The examined files that are conflicted.
    pub conflicted: Vec<Box<RepoPath>>,
    pub untracked: Untracked,
}

pub fn unstaged(cx: &mut Cx, store: &Store, reach: Reach) -> Result<Arc<Unstaged>> {
    unstaged_with(cx, store, reach, None)
}

/// The index of `history` spares a new process the listing of each folder that has not changed.
pub fn unstaged_with(
    cx: &mut Cx,
    store: &Store,
    reach: Reach,
    history: Option<&Shared<History>>,
) -> Result<Arc<Unstaged>> {
    cx.memo((store.clone(), reach, history.cloned()), |cx, key| {
        let comparison = cx.memo(key.clone(), |cx, &(ref store, reach, ref history)| {
            let (config, history) = (config::of(cx, &store.repository)?, history.clone());
            let folded = config.folds_names().then(|| folded_paths(cx, store, reach)).transpose()?.map(Shared);
            Ok(Shared::new(Comparison { store: store.clone(), config, reach, folded, history }))
        })?;
        let (store, reach, _) = key;
        let (root, tracked) = (&store.repository.root, index::tracked(cx, store, reach.prefix())?);
        let top = if *reach == Reach::Everything { root.clone() } else { root.child(".spec")? };
        let mut walk = Walk::new(&comparison);
        if tracked.is_empty() {
            walk.untracked.push(untracked::inside(cx, walk.untracked_folder(&top, reach.prefix().as_bytes(), 0))?);
        } else {
            walk.folder(cx, &top, reach.prefix().as_bytes(), &tracked, 0)?;
        }
        walk.changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(walk.finish())
    })
}

fn folded_paths(cx: &mut Cx, store: &Store, reach: Reach) -> Result<Arc<Set<Vec<u8>>>> {
    cx.memo((store.clone(), reach), |cx, (store, reach)| {
        let (tracked, config) = (index::tracked(cx, store, reach.prefix())?, config::of(cx, &store.repository)?);
        Ok(Arc::new(tracked.iter().map(|file| config.folded(&file.path)).filter(|path| reach.lists(path)).collect()))
    })
}

pub fn find_tracked<'a>(tracked: &'a [Tracked], path: &RepoPath) -> Option<&'a Tracked> {
    tracked.binary_search_by(|file| (*file.path).cmp(path)).ok().map(|place| &tracked[place])
}

/// How the disk is compared. It holds none of the index, so that `git add` leaves the other folders' memos standing.
struct Comparison {
    store: Store,
    config: Arc<Config>,
    reach: Reach,
    folded: Option<Shared<Set<Vec<u8>>>>,
    history: Option<Shared<History>>,
}

struct Walk<'a> {
    with: &'a Shared<Comparison>,
    changes: Vec<Difference>,
    conflicted: Vec<Box<RepoPath>>,
    untracked: Vec<Untracked>,
}

impl<'a> Walk<'a> {
    fn new(with: &'a Shared<Comparison>) -> Self {
        Self { with, changes: Vec::new(), conflicted: Vec::new(), untracked: Vec::new() }
    }

    fn finish(self) -> Arc<Unstaged> {
        let Self { changes, conflicted, untracked, .. } = self;
        Arc::new(Unstaged { changes, conflicted, untracked: Untracked::union(untracked) })
    }

    fn untracked_folder(&self, entry: &Entry, prefix: &RepoPath, depth: usize) -> untracked::Folder {
        let Comparison { store, reach, folded, .. } = &**self.with;
        let (repository, entry) = (store.repository.clone(), entry.clone());
        untracked::Folder { repository, reach: *reach, folded: folded.clone(), entry, prefix: prefix.into(), depth }
    }

    fn subfolder(
        &mut self,
        cx: &mut Cx,
        folder: Entry,
        prefix: &RepoPath,
        files: &[Tracked],
        depth: usize,
    ) -> Result<()> {
        if files.len() < MANY_FILES {
            return self.folder(cx, &folder, prefix, files, depth);
        }
        let key = (self.with.clone(), folder, Arc::<RepoPath>::from(prefix), depth);
        let found = cx.memo(key, |cx, (comparison, folder, prefix, depth)| {
            let mut walk = Walk::new(comparison);
            let files = index::tracked_in_folder(cx, &comparison.store, comparison.reach.prefix(), prefix)?;
            walk.folder(cx, folder, prefix, &files, *depth)?;
            Ok(walk.finish())
        })?;
        self.changes.extend_from_slice(&found.changes);
        self.conflicted.extend_from_slice(&found.conflicted);
        self.untracked.push(found.untracked.clone());
        Ok(())
    }

    /// `prefix` is the folder's path with a slash, and `files` are all tracked files below it.
    fn folder(
        &mut self,
        cx: &mut Cx,
        folder: &Entry,
        prefix: &RepoPath,
        files: &[Tracked],
        depth: usize,
    ) -> Result<()> {
        let Comparison { store, config, reach, history, .. } = &**self.with;
        let listing = folder.listing_with(cx, history.as_ref().map(|history| &**history as _))?;
        if depth > limits::FOLDER_DEPTH || listing.barred.is_some() {
            return Ok(());
        }
        // The names on disk that the index accounts for.
        let mut claimed: Vec<&OsStr> = Vec::new();
        let (mut remaining, mut compared) = (files, 0);
        while let Some(first) = remaining.first() {
            let rest = &first.path[prefix.len()..];
            let slash = memchr::memchr(b'/', rest);
            let found = self.find(cx, folder, &listing.names, &rest[..slash.unwrap_or(rest.len())])?;
            let Some(slash) = slash else {
                let on_disk = match found {
                    _ if first.staging == Staging::Unexamined => Some(first.item),
                    None => None,
                    Some((name, Listed::Folder))
                        if first.item.mode == tree::Mode::Submodule && *reach == Reach::Everything =>
                    {
                        self.submodule(cx, &folder.child(name)?, first.item)?
                    }
                    Some((name, _)) if reach.examines(&first.path) => {
                        files::item_on_disk(cx, store, config, &folder.child(name)?, first)?
                    }
                    Some((_, Listed::Folder)) if first.item.mode != tree::Mode::Submodule => None,
                    Some(_) => Some(first.item),
                };
                self.compare(first, on_disk);
                compared += 1;
                if let Some((name, listed)) = found
                    && (listed != Listed::Folder || first.item.mode == tree::Mode::Submodule)
                {
                    claimed.push(name);
                }
                remaining = &remaining[1..];
                continue;
            };
            let inner_prefix = &first.path[..prefix.len() + slash + 1];
            let inner = &remaining[..remaining.partition_point(|file| file.path.starts_with(inner_prefix))];
            if let Some((name, Listed::Folder)) = found {
                claimed.push(name);
                if name != ".git" {
                    self.subfolder(cx, folder.child(name)?, inner_prefix, inner, depth + 1)?;
                }
            } else {
                for file in inner {
                    self.compare(file, None);
                }
            }
            remaining = &remaining[inner.len()..];
        }
        cx.run.stats.tracked_compared.add(compared);
        claimed.sort_unstable();
        claimed.dedup();
        if claimed.len() < listing.names.len() {
            let unclaimed = listing.names.edited(claimed.into_iter().map(|name| (name.into(), None)));
            self.untracked.push(untracked::among(cx, &self.untracked_folder(folder, prefix, depth), &unclaimed)?);
        }
        Ok(())
    }

    /// What a checked-out submodule stands at. One with changes of its own gets the null id.
    fn submodule(&self, cx: &mut Cx, folder: &Entry, indexed: Item) -> Result<Option<Item>> {
        let mut examine = || {
            let opened = repository::open(cx, folder, &self.with.store.repository.environment)?;
            // One whose `core.worktree` leads elsewhere could lead back here.
            let Some(repository) = opened.filter(|repository| repository.root == *folder) else {
                return Ok(indexed.id);
            };
            let store = Store { objects: repository::objects(cx, &repository)?, repository };
            let Some(head) = refs::head(cx, &store.repository)? else { return Ok(indexed.id) };
            let tree = store.tree_of(cx, &head)?;
            Ok(if status::dirty_paths(cx, &store, tree)?.is_empty() { head } else { indexed.id.kind().null() })
        };
        let id = examine().or_else(|error: Error| error.unless_damage(indexed.id))?;
        Ok(Some(Item { id, ..indexed }))
    }

    /// The listed name that git reaches by a name from the index. Git leaves that to the file system, so another spelling
    /// counts only if the file system takes the two for one.
    fn find<'n>(
        &self,
        cx: &mut Cx,
        folder: &Entry,
        names: &'n Names,
        wanted: &[u8],
    ) -> Result<Option<(&'n OsStr, Listed)>> {
        if let Some((name, listed)) = names.get_key_value(OsStr::from_bytes(wanted)) {
            return Ok(Some((name, *listed)));
        }
        if !self.with.config.folds_names()
            || matches!(wanted, b"" | b"." | b"..")
            || !folder.child(os_path(wanted))?.exists(cx)
        {
            return Ok(None);
        }
        let wanted = self.with.config.folded(wanted);
        let found = names.iter().find(|(name, _)| self.with.config.folded(name.as_bytes()) == wanted);
        Ok(found.map(|(name, listed)| (&**name, *listed)))
    }

    fn compare(&mut self, file: &Tracked, on_disk: Option<Item>) {
        if file.staging == Staging::Unexamined {
            return;
        }
        let indexed = if file.staging == Staging::IntentToAdd { None } else { Some(file.item) };
        if on_disk != indexed {
            self.changes.push(Difference { path: file.path.clone(), before: indexed, after: on_disk });
        }
        if self.with.reach.examines(&file.path)
            && (file.staging == Staging::Conflicted || (file.staging == Staging::IntentToAdd && on_disk.is_none()))
        {
            self.conflicted.push(file.path.clone());
        }
    }
}

/// The entry at `path`, reached through real folders only, as git reaches it.
pub fn entry_at(cx: &mut Cx, root: &Entry, path: &RepoPath) -> Result<Option<Entry>> {
    let mut entry = root.clone();
    for name in path.split(|&byte| byte == b'/') {
        if matches!(name, b"" | b"." | b"..") || entry.kind(cx) != Kind::Folder {
            return Ok(None);
        }
        entry = entry.child(OsStr::from_bytes(name))?;
    }
    Ok(Some(entry))
}

#[cfg(test)]
mod tests {
    use boardcache_testkit::{Project, seeds};

    use super::*;
    use crate::base::Run;
    use crate::inputs::{Environment, Inputs};

    /// The staged paths, and how many objects were read for them.
    fn staged_paths(project: &Project, reach: Reach) -> (Vec<String>, u64) {
        let head = project.try_git(&format!("rev-parse HEAD:{}", reach.prefix()));
        let head = head.map(|id| Oid::from_hex(id.as_bytes()).unwrap());
        let (inputs, run) = (Inputs::new(Arc::default(), Arc::default(), None), Run::new(1));
        let staged = crate::memo::Graph::default().evaluate(&run, |cx| {
            let root = inputs.root().resolve(cx, &project.root)?;
            let repository = repository::require(cx, &root, &project.root, &Shared::new(Environment::of_process()))?;
            let store = Store { objects: repository::objects(cx, &repository)?, repository };
            staged(cx, &store, reach, head)
        });
        let paths = staged.unwrap().value.iter().map(|it| it.path.escape_ascii().to_string()).collect();
        (paths, run.stats.objects_read.get())
    }

    #[test]
    fn only_the_trees_above_a_staged_change_are_read() {
        let project = Project::new();
        (0..100).for_each(|file| project.write(format!(".spec/{}/{file}/spec.md", file % 10), file.to_string()));
        project.commit("all");
        assert_eq!(staged_paths(&project, Reach::Everything), (vec![], 0));
        project.write(".spec/7/47/spec.md", "new");
        project.git("add .spec/7/47");
        assert_eq!(staged_paths(&project, Reach::Everything), (vec![".spec/7/47/spec.md".into()], 4));
    }

    #[test]
    fn the_staged_paths_are_those_that_git_lists_after_random_commands() {
        for seed in seeds(4) {
            let project = Project::with_flags(if seed % 2 == 0 { "" } else { "--object-format=sha256" });
            let mut rng = fastrand::Rng::with_seed(seed);
            project.git(&format!("config core.splitIndex {}", seed % 4 == 3));
            project.write(".spec/first", "");
            project.commit("first");
            for step in 0..80 {
                // Git orders its notes on trees by the length of their names, and so not as it orders paths.
                let folders = [0; 2].map(|_| rng.choice(["", "a/", "a-b/", "aa/", "b/"]).unwrap()).concat();
                let path = format!("{}{folders}{}", rng.choice(["", ".spec/"]).unwrap(), rng.u8(..3));
                project.write(&path, step.to_string());
                let commands = [
                    format!("add {path}"),
                    format!("add -N {path}"),
                    format!("rm -rq --cached .spec/{folders}"),
                    "add -A".into(),
                    "commit -qm next".into(),
                    "commit -qm next".into(),
                    "write-tree".into(),
                    "reset -q --soft HEAD~1".into(),
                    "reset -q".into(),
                ];
                project.try_git(&rng.choice(commands).unwrap());
                let listed = project.git("diff --cached --name-only --no-renames");
                for reach in [Reach::Everything, Reach::Specs] {
                    let expected = Vec::from_iter(listed.lines().filter(|path| path.starts_with(reach.prefix())));
                    assert_eq!(staged_paths(&project, reach).0, expected, "seed {seed}, step {step}");
                }
            }
        }
    }
}
