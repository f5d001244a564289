//! Compares the record with the disk, and marks dirty the memos that read what has moved.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::Inputs;
use super::disk::{Kind, Sample};
use super::entry::{BYTES, Entry, FACETS, NAMES, STAMP, SUBFOLDERS, Seen};
use super::hints::{Hint, NAMED, RELIST, TORN};
use super::listing::{Listed, Listing};
use crate::base::{Error, ErrorExt, Result, Run, Shared};
use crate::memo::{Dependency, Facet};

/// The record is gone through breadth first until this many branches are open, which threads then share out.
const BRANCHES_SHARED: usize = 256;
/// A folder with no more names than this is listed again, however few of them have come or gone.
const SMALL_FOLDER: usize = 64;

/// How much a check has to look at. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// What events have named.
    #[default]
    Hinted,
    /// What raises no events.
    Polled,
    /// All that it takes to find every finished write. Where events come late, that is the whole record.
    Unwatched,
    /// The whole record. A lane also asks the host again.
    Whole,
    /// A lane also checks the whole records of the other views that it shows.
    Everything,
}

impl Inputs {
    /// Gives the entries that have moved since they were read.
    pub fn check(&self, run: &Run, depth: Depth) -> Result<Vec<Entry>> {
        self.tracking.checks.fetch_add(1, Relaxed);
        let events_lost = self.tracking.events_lost.swap(false, Relaxed);
        let hinted = self.tracking.hinted.lock().take();
        let mut check = Check { run, moved: Vec::new() };
        let mut compare = || {
            for hint in &hinted {
                check.follow(hint)?;
            }
            if events_lost
                || depth >= Depth::Whole
                || (depth != Depth::Hinted && self.tracking.watcher.is_none())
                || (depth == Depth::Unwatched && self.has_late_events())
            {
                check.subtree(Visit { renew: events_lost, ..Visit::of(&self.root) })?;
            } else if depth != Depth::Hinted {
                for top in self.unwatched_tops() {
                    check.subtree(Visit { trusts_events: true, ..Visit::of(&top) })?;
                }
            }
            if !check.moved.is_empty() {
                let last: Vec<_> = self.tracking.checked_last.lock().iter().collect();
                for entry in last {
                    check.subtree(Visit::of(&Shared(entry)))?;
                }
            }
            Ok(std::mem::take(&mut check.moved))
        };
        run.stats.check_us.time(|| Error::catch(&mut compare)).inspect_err(|_| {
            // A check that was cut short, even by a panic, may have noted a folder and not yet its inside.
            self.root.note_events_lost();
            hinted.iter().for_each(Hint::put_back);
        })
    }
}

struct Check<'a> {
    run: &'a Run,
    moved: Vec<Entry>,
}

struct Visit {
    entry: Entry,
    /// An event named it, so its stamp vouches for nothing.
    named: bool,
    /// Its watch, and those below it, may be on a folder that has been replaced.
    renew: bool,
    in_folder: bool,
    /// The inside of a folder that is watched is left to its events.
    trusts_events: bool,
}

impl Visit {
    fn of(entry: &Entry) -> Self {
        let in_folder = entry.parent().seen.lock().sample.kind == Kind::Folder;
        Self { entry: entry.clone(), named: false, renew: false, in_folder, trusts_events: false }
    }
}

impl Check<'_> {
    fn follow(&mut self, Hint { entry, bits: hints, names }: &Hint) -> Result<()> {
        if hints & TORN != 0 {
            self.forget(entry, &mut entry.seen.lock());
        }
        if hints & (NAMED | TORN) != 0 {
            // A folder that is made anew often gets its old inode number, so its watches are renewed regardless.
            self.subtree(Visit { named: true, renew: true, ..Visit::of(entry) })?;
        } else if hints & RELIST != 0 {
            self.relist(entry, &mut entry.seen.lock())?;
        } else {
            self.look_up_names(entry, &mut entry.seen.lock(), names)?;
        }
        Ok(())
    }

    fn subtree(&mut self, top: Visit) -> Result<()> {
        let mut pending = VecDeque::from([top]);
        while let Some(visit) = pending.pop_front() {
            self.visit(&visit, &mut pending)?;
            if pending.len() >= BRANCHES_SHARED {
                break;
            }
        }
        let run = self.run;
        let branch = |top: &Visit| {
            let (mut check, mut pending) = (Check { run, moved: Vec::new() }, VecDeque::new());
            check.visit(top, &mut pending)?;
            while let Some(visit) = pending.pop_back() {
                check.visit(&visit, &mut pending)?;
            }
            Ok(check.moved)
        };
        for moved in run.map(pending.make_contiguous(), branch) {
            self.moved.append(&mut moved?);
        }
        Ok(())
    }

    /// Compares one entry, and adds those inside it to `pending`.
    fn visit(&mut self, visit: &Visit, pending: &mut VecDeque<Visit>) -> Result<()> {
        let &Visit { ref entry, named, renew, in_folder, trusts_events } = visit;
        self.run.proceed()?;
        let sample = if in_folder { entry.tracking.sample(entry.path())? } else { Sample::of_kind(Kind::Absent) };
        let mut seen = entry.seen.lock();
        let old = &seen.sample;
        let suspect = named || !old.vouches_for(&sample);
        let quiet = !suspect && !renew;
        let renew = renew || (old.stamp.inode, old.stamp.device) != (sample.stamp.inode, sample.stamp.device);
        let is_left_to_events = trusts_events && !renew && !seen.is_unwatched() && old.kind == sample.kind;
        self.adopt(entry, &mut seen, sample, suspect, renew)?;
        let in_folder = seen.sample.kind == Kind::Folder;
        let is_covered = quiet && entry.tracking.source.stamp_covers_inside(entry.path());
        if seen.watch.is_some() && !is_left_to_events && !is_covered {
            drop(seen);
            let children = entry.children.lock().values();
            for entry in children.into_iter().map(Shared) {
                // Nothing appears in a folder without moving its stamp.
                if !quiet || entry.seen.lock().sample.kind != Kind::Absent {
                    pending.push_back(Visit { entry, named: false, renew, in_folder, trusts_events });
                }
            }
        }
        Ok(())
    }

    fn adopt(&mut self, entry: &Entry, seen: &mut Seen, sample: Sample, suspect: bool, renew: bool) -> Result<()> {
        let old = std::mem::replace(&mut seen.sample, sample);
        if seen.is_unwatched() || (renew && (seen.watch.is_some() || entry.needs_own_watch(seen))) {
            let was_unwatched = seen.is_unwatched();
            entry.renew_watch(seen);
            // A write may have fallen between the sample and the start of the watch.
            if was_unwatched && !seen.is_unwatched() {
                entry.note_own_event();
                entry.tracking.torn.store(true, Relaxed);
            }
        }
        if old.is_replaced_by(&seen.sample) {
            self.forget(entry, seen);
            return Ok(());
        }
        if old.stamp != seen.sample.stamp {
            self.raise(entry, STAMP);
        }
        if suspect {
            // Should reading fail, the new stamp must not vouch for the old content.
            Error::catch(|| self.reread(entry, seen, old.stamp.size).and_then(|()| self.relist(entry, seen)))
                .inspect_err(|_| self.forget(entry, seen))?;
        }
        Ok(())
    }

    fn reread(&mut self, entry: &Entry, seen: &mut Seen, old_size: u64) -> Result<()> {
        let has_other_size = seen.sample.kind == Kind::File && seen.sample.stamp.size != old_size;
        if let Some((fingerprint, limit)) = seen.content
            && (has_other_size
                || entry.tracking.read(entry.path(), &seen.sample.kind, limit)?.fingerprint() != fingerprint)
        {
            seen.content = None;
            self.raise(entry, BYTES);
        }
        Ok(())
    }

    fn relist(&mut self, entry: &Entry, seen: &mut Seen) -> Result<()> {
        let Some(old) = &seen.listing else { return Ok(()) };
        let Listing { names, barred } = entry.tracking.list(entry.path(), &seen.sample.kind)?;
        let new = Listing { names: old.names.edited_to(&names), barred };
        self.adopt_listing(entry, seen, new);
        Ok(())
    }

    /// Brings a large listing up to date by sampling only the names that events have named.
    fn look_up_names(&mut self, entry: &Entry, seen: &mut Seen, names: &[Box<OsStr>]) -> Result<()> {
        let Some(old) = &seen.listing else { return Ok(()) };
        // Late events come from systems that may spell a name in another Unicode form than its folder lists.
        let is_late = entry.tracking.watcher.as_ref().is_some_and(|watcher| watcher.is_late());
        if old.names.len() <= SMALL_FOLDER || is_late || !tells_case_apart(entry, old)? {
            return self.relist(entry, seen);
        }
        let mut edits = Vec::new();
        for name in names {
            match entry.tracking.sample(&entry.path().join(&**name))?.kind {
                Kind::Barred(_) => return self.relist(entry, seen),
                kind => edits.push((name.clone(), Listed::of(&kind))),
            }
        }
        let new = Listing { names: old.names.edited(edits), barred: old.barred };
        self.adopt_listing(entry, seen, new);
        Ok(())
    }

    fn adopt_listing(&mut self, entry: &Entry, seen: &mut Seen, new: Listing) {
        let (differs, differs_in_folders) = seen.listing.as_ref().map_or((false, false), |old| old.differs_from(&new));
        if differs {
            self.raise(entry, NAMES);
            seen.listing = Some(new);
        }
        if differs_in_folders {
            self.raise(entry, SUBFOLDERS);
        }
    }

    fn forget(&mut self, entry: &Entry, seen: &mut Seen) {
        seen.content = None;
        seen.listing = None;
        (0..FACETS as Facet).for_each(|facet| self.raise(entry, facet));
    }

    fn raise(&mut self, entry: &Entry, facet: Facet) {
        if entry.asked.load(SeqCst) & (1 << facet) != 0 {
            if self.moved.last() != Some(entry) {
                self.moved.push(entry.clone());
            }
            entry.versions[usize::from(facet)].fetch_add(1, Relaxed);
            entry.dependents().mark_dirty(facet);
        }
    }
}

/// Where it does not, a name can seem to be there although only another spelling of it is. A folder in doubt counts as one.
fn tells_case_apart(folder: &Entry, listing: &Listing) -> Result<bool> {
    let mut names = listing.names.keys().map(|name| name.as_bytes()).take(SMALL_FOLDER);
    let Some(name) = names.find(|name| name.iter().any(u8::is_ascii_lowercase)) else { return Ok(false) };
    // If the name itself has just gone, the absence of its other spelling proves nothing.
    let is_there =
        |name: &[u8]| Ok(folder.tracking.sample(&folder.path().join(OsStr::from_bytes(name)))?.kind != Kind::Absent);
    Ok(!is_there(&name.to_ascii_uppercase())? && is_there(name)?)
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use super::*;
    use crate::inputs::{Content, Disk, Source};
    use crate::memo::Graph;

    /// The disk, except that one read can be made to panic.
    #[derive(Default)]
    struct Faulty(AtomicBool);

    impl Source for Faulty {
        fn sample(&self, path: &Path) -> Result<Sample> {
            Disk.sample(path)
        }

        fn read(&self, path: &Path, kind: &Kind, limit: u64) -> Result<Content> {
            assert!(!self.0.swap(false, SeqCst), "a bug");
            Disk.read(path, kind, limit)
        }

        fn list(&self, path: &Path, kind: &Kind) -> Result<Listing> {
            Disk.list(path, kind)
        }
    }

    #[test]
    fn the_hints_of_a_check_that_panics_are_followed_by_the_next() {
        let (folder, source) = (tempfile::tempdir().unwrap(), Arc::new(Faulty::default()));
        let (run, graph, paths) = (Run::new(1), Graph::default(), ["a", "b"].map(|name| folder.path().join(name)));
        let inputs = Inputs::of(source.clone(), Arc::default(), Arc::default(), None);
        let read = |path: &Path| {
            let found = graph.evaluate_part(&run, |cx| {
                let file = inputs.root().resolve(cx, path)?;
                file.read(cx, 100).map(|_| file)
            });
            found.unwrap()
        };
        paths.iter().for_each(|path| std::fs::write(path, "old").unwrap());
        let files = paths.each_ref().map(|path| read(path));
        paths.iter().for_each(|path| std::fs::write(path, "new").unwrap());
        files.iter().for_each(Entry::note_own_event);

        source.0.store(true, SeqCst);
        assert!(Error::catch(|| inputs.check(&run, Depth::Hinted)).is_err());
        inputs.check(&run, Depth::Hinted).unwrap();
        assert_eq!(files.each_ref().map(|file| file.versions[usize::from(BYTES)].load(Relaxed)), [1, 1]);
    }
}
