//! Which folders under `.spec` are nodes, in what order, and under which ids and parents.
//!
//! A node's id depends on the names of other nodes. So a layout keeps indexes, by which the next one finds the few nodes
//! that a change can concern.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;

use super::ids;
use super::scan::{self, Folder, Found, Scan};
use crate::base::diagnostic::quoted;
use crate::base::{
    Diagnostic, DiagnosticCode, DiagnosticExt, Map, PathKey, Result, Set, Shared, SortedMap, platform, text,
};
use crate::git::repository::Folders;
use crate::git::{config, file_name};
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::version::Version;

#[derive(PartialEq, Eq, Hash)]
pub struct Place {
    pub id: Arc<str>,
    pub parent: Option<Arc<str>>,
    pub folder: Folder,
    /// The file that `spec.md` is, or leads to.
    pub spec: Entry,
    /// The folder of its `eval.md`: its own, or a stray one.
    pub evals: Option<Folder>,
    pub version: Version,
}

impl Place {
    pub fn has_own_evals(&self) -> bool {
        self.evals.as_ref() == Some(&self.folder)
    }

    /// As the board shows it.
    pub fn path(&self) -> String {
        String::from_utf8_lossy(&self.folder.path_of("spec.md")).into()
    }
}

/// A stray is a folder with an `eval.md` and no `spec.md`. It belongs to the node whose id is its name.
pub type Strays = SortedMap<Arc<str>, Folder>;

/// Each `PathKey` is the path of a folder, unless it says otherwise.
#[derive(Clone, Default)]
pub struct Layout {
    /// In board order.
    pub places: SortedMap<PathKey, Arc<Place>>,
    /// The strays whose name is no node's id. A ghost may have it.
    pub strays: Strays,
    scan: Scan,
    stray_folders: SortedMap<PathKey, Folder>,
    all_strays: Strays,
    /// By [`ids::family`].
    by_family: SortedMap<(u64, PathKey), ()>,
    /// The ids, first by [`names_of`] the folder.
    by_names: SortedMap<(PathKey, PathKey), Arc<str>>,
    pub by_id: SortedMap<(Arc<str>, PathKey), ()>,
    repeated_ids: SortedMap<Arc<str>, ()>,
}

/// On macOS git may store a folder's name in another Unicode form than the disk lists it in. A node's history, and the
/// changes that sessions make to it, are found only by git's.
pub fn of_work_tree(cx: &mut Cx, tree: &Folders, version: Version) -> Result<Shared<Layout>> {
    let precomposes = platform::is_macos() && config::of(cx, tree)?.precomposes_names;
    of(cx, &tree.root, version, precomposes)
}

pub fn of(cx: &mut Cx, root: &Entry, version: Version, precomposes: bool) -> Result<Shared<Layout>> {
    let key = (root.clone(), version, precomposes);
    cx.memo_with_previous(key, |cx, (root, version, precomposes), previous: Option<&Shared<Layout>>| {
        let scan = scan::of(cx, root, *version, *precomposes)?;
        let layout = match previous {
            Some(previous) if previous.scan.changes_to(&scan).is_empty() => previous.clone(),
            Some(previous) => Shared::new(previous.updated(scan, *version)),
            None => Shared::new(Layout::default().updated(scan, *version)),
        };
        layout.report_repeated_ids(cx);
        Ok(layout)
    })
}

/// The path as ids and parents see it: as text, in which a backslash separates names too.
fn names_of(folder: &PathKey) -> PathKey {
    match String::from_utf8_lossy(folder) {
        Cow::Borrowed(path) if !path.contains('\\') => folder.clone(),
        path => path.replace('\\', "/").as_bytes().into(),
    }
}

fn family_of(folder: &PathKey) -> u64 {
    ids::family(&names_of(folder).to_str_lossy())
}

/// A node that came, went, or got another id.
struct Renaming {
    folder: PathKey,
    old: Option<Arc<str>>,
    new: Option<Arc<str>>,
}

impl Layout {
    pub fn places(&self) -> impl Iterator<Item = &Arc<Place>> {
        self.places.values()
    }

    /// Every folder that has an `eval.md`, whether it belongs to a node or not.
    pub fn folders_with_evals(&self) -> impl Iterator<Item = &Folder> {
        self.scan.values().filter(|found| found.has_evals).map(|found| &found.folder)
    }

    /// In board order. Nearly always there is at most one.
    pub fn folders_with_id<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a PathKey> {
        self.by_id.group(id).map(|(folder, ())| folder)
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.folders_with_id(id).next().is_some()
    }

    /// The last node with this id.
    pub fn place_with_id(&self, id: &str) -> Option<&Arc<Place>> {
        self.places.get(self.folders_with_id(id).last()?)
    }

    /// Whether the ids are distinct and none is empty.
    pub fn has_usable_ids(&self) -> bool {
        self.repeated_ids.is_empty() && !self.has_id("")
    }

    /// The id of the node whose folder the board shows as `path`.
    pub fn id_in_folder(&self, path: &str) -> Option<&Arc<str>> {
        let names = names_of(&path.as_bytes().into());
        let alike = self.by_names.group(&names);
        alike.filter(|(folder, _)| String::from_utf8_lossy(folder) == path).last().map(|(_, id)| id)
    }

    fn updated(&self, scan: Scan, version: Version) -> Self {
        let (mut next, changes) = (Self { scan: scan.clone(), ..self.clone() }, self.scan.changes_to(&scan));
        let is_node = |found: Option<&Found>| found.is_some_and(|found| found.spec.is_some());
        let came_or_went = changes.iter().filter(|change| is_node(change.old) != is_node(change.new));
        let families: Vec<_> =
            came_or_went.map(|it| ((family_of(it.key), it.key.clone()), is_node(it.new).then_some(()))).collect();
        next.by_family = self.by_family.edited(families.clone());

        let gone = families.iter().filter(|(_, is_there)| is_there.is_none());
        let mut new_ids: Vec<_> = gone.map(|((_, folder), _)| (folder.clone(), None)).collect();
        for family in text::distinct(families.iter().map(|((family, _), _)| *family)) {
            new_ids.extend(next.ids_in_family(family).map(|(folder, id)| (folder, Some(id))));
        }
        let renaming = |(folder, new): (PathKey, Option<Arc<str>>)| {
            let old = self.places.get(&folder).map(|place| place.id.clone());
            (old != new).then_some(Renaming { folder, old, new })
        };
        let renamings: Vec<_> = new_ids.into_iter().filter_map(renaming).collect();
        next.index_ids(&renamings);

        let as_stray = |found: Option<&Found>| found.filter(|it| it.spec.is_none()).map(|it| it.folder.clone());
        next.stray_folders = self.stray_folders.edited(changes.iter().map(|it| (it.key.clone(), as_stray(it.new))));
        if next.stray_folders != self.stray_folders {
            next.all_strays = self.all_strays.edited_to(&strays_by_name(&next.stray_folders));
        }
        let stray_changes = self.all_strays.changes_to(&next.all_strays);
        let stray_names = || stray_changes.iter().map(|change| change.key);
        let ids = renamings.iter().flat_map(|it| it.old.iter().chain(&it.new));
        let unclaimed = |name: &Arc<str>| next.all_strays.get(name).filter(|_| !next.has_id(name)).cloned();
        let names = ids.filter(|id| next.all_strays.contains_key(*id)).chain(stray_names());
        next.strays = self.strays.edited(names.map(|name| (name.clone(), unclaimed(name))));

        let mut concerned: Set<&PathKey> = changes.iter().map(|change| change.key).collect();
        concerned.extend(stray_names().flat_map(|name| next.folders_with_id(name)));
        for Renaming { folder, .. } in &renamings {
            concerned.insert(folder);
            concerned.extend(self.nodes_below(folder));
        }
        let places = self.places.edited(concerned.into_iter().map(|it| (it.clone(), next.place(it, version))));
        Self { places, ..next }
    }

    fn ids_in_family(&self, family: u64) -> impl Iterator<Item = (PathKey, Arc<str>)> {
        let folders: Vec<_> = self.by_family.group(&family).map(|(folder, ())| folder.clone()).collect();
        let paths: Vec<_> = folders.iter().map(|folder| String::from_utf8_lossy(folder)).collect();
        let ids = ids::assign(&Vec::from_iter(paths.iter().map(|path| path.split(['/', '\\']).skip(1).collect())));
        folders.into_iter().zip(ids.into_iter().map(Arc::from))
    }

    fn index_ids(&mut self, renamings: &[Renaming]) {
        let by_names = renamings.iter().map(|it| ((names_of(&it.folder), it.folder.clone()), it.new.clone()));
        self.by_names = self.by_names.edited(by_names);
        let mut by_id = Vec::new();
        for Renaming { folder, old, new } in renamings {
            by_id.extend(old.clone().map(|id| ((id, folder.clone()), None)));
            by_id.extend(new.clone().map(|id| ((id, folder.clone()), Some(()))));
        }
        self.by_id = self.by_id.edited(by_id.clone());
        let repeated = by_id.into_iter().map(|((id, _), _)| (id.clone(), self.by_id.group(&id).nth(1).map(drop)));
        self.repeated_ids = self.repeated_ids.edited(repeated);
    }

    /// Those whose parent a node in this folder could be.
    fn nodes_below(&self, folder: &PathKey) -> impl Iterator<Item = &PathKey> {
        let names = names_of(folder);
        let later = self.by_names.iter_after(|(other, _)| *other <= names);
        later.take_while(move |((other, _), _)| other.is_inside(&names)).map(|((_, folder), _)| folder)
    }

    /// The indexes have to be up to date.
    fn place(&self, folder: &PathKey, version: Version) -> Option<Arc<Place>> {
        let (found, names) = (self.scan.get(folder)?, names_of(folder));
        let id = self.by_names.get(&(names.clone(), folder.clone()))?;
        let mut above = names.rfind_iter("/").map(|end| PathKey::from(&names[..end]));
        Some(Arc::new(Place {
            id: id.clone(),
            parent: above.find_map(|names| self.by_names.group(&names).last().map(|(_, id)| id.clone())),
            folder: found.folder.clone(),
            spec: found.spec.clone()?,
            evals: if found.has_evals { Some(&found.folder) } else { self.all_strays.get(id) }.cloned(),
            version,
        }))
    }

    fn report_repeated_ids(&self, cx: &mut Cx) {
        for id in self.repeated_ids.keys() {
            let places: Vec<_> = self.folders_with_id(id).filter_map(|folder| self.places.get(folder)).collect();
            for [earlier, place] in places.array_windows() {
                let other = String::from_utf8_lossy(&earlier.folder.path);
                let cause = format!("its id {} is also that of {}", quoted(id), quoted(&other));
                cx.report([Diagnostic::new(
                    DiagnosticCode::NodeIdDuplicate,
                    place.folder.entry.path(),
                    cause,
                    "rename one of the two folders",
                )]);
            }
        }
    }
}

/// Of strays with one name, the last in board order holds, or the outermost one that it lies in.
fn strays_by_name(folders: &SortedMap<PathKey, Folder>) -> Strays {
    let mut by_name: Map<Arc<str>, &Folder> = Map::default();
    for (path, folder) in folders.iter() {
        let held = by_name.entry(String::from_utf8_lossy(file_name(path)).into()).or_insert(folder);
        if !path.is_inside(&held.path) {
            *held = folder;
        }
    }
    by_name.into_iter().map(|(name, folder)| (name, folder.clone())).collect()
}
