//! One path of the record, and the questions that a memo can ask about it.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Tracking;
use super::disk::{Addition, Content, Fingerprint, Kind, Sample, Stamp};
use super::kept::KeptListings;
use super::listing::Listing;
use super::watching::Watch;
use crate::base::maps::WeakMap;
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Error, ErrorExt, Result, Run, Shared};
use crate::memo::{Cx, Dependency, Dependents, Diagnostics, Facet, Graph, Observation};

pub(super) const KIND: Facet = 0;
pub(super) const STAMP: Facet = 1;
pub(super) const BYTES: Facet = 2;
pub(super) const NAMES: Facet = 3;
pub(super) const SUBFOLDERS: Facet = 4;
pub(super) const FACETS: usize = 5;

/// A path with no link among its folders. [`Entry::resolve`] makes one from any other.
pub type Entry = Shared<Node>;

pub struct Node {
    pub(super) tracking: Arc<Tracking>,
    pub(super) parent: Option<Entry>,
    pub(super) path: Box<Path>,
    pub(super) children: Mutex<WeakMap<Box<OsStr>, Node>>,
    pub(super) seen: Mutex<Seen>,
    pub(super) versions: [AtomicU32; FACETS],
    /// A bit for each facet that has been asked for, so that the watcher needs no lock to tell noise from news.
    pub(super) asked: AtomicU8,
    pub(super) hints: AtomicU8,
    /// The host has turned off the watches from here down.
    pub(super) muted: AtomicBool,
    /// Its writers keep it open, so no event says that a write is complete.
    pub(super) stays_open: AtomicBool,
    /// How many events have named something in this folder. It moves only under the lock of `children`.
    pub(super) events: AtomicU32,
    /// How many checks had begun when it was first sampled.
    pub(super) checks_before: u32,
    dependents: Dependents,
}

pub(super) struct Seen {
    pub sample: Sample,
    /// The fingerprint of what was read, and the size limit that it was read under.
    pub content: Option<(Fingerprint, u64)>,
    pub listing: Option<Listing>,
    /// Present once this folder's inside has been asked about, and for a file that needs a watch of its own.
    pub watch: Option<Watch>,
}

impl Dependency for Node {
    fn observe(&self, facet: Facet, _: &Graph, _: &Run) -> Result<Observation> {
        Ok(Observation {
            version: self.versions[usize::from(facet)].load(Relaxed),
            diagnostics: Diagnostics::default(),
        })
    }

    fn dependents(&self) -> &Dependents {
        &self.dependents
    }
}

impl Entry {
    pub(super) fn top(tracking: Arc<Tracking>, path: &Path) -> Self {
        let stamp = tracking.source.sample(path).map(|sample| sample.stamp).unwrap_or_default();
        Self::of(tracking, None, path.into(), Sample { kind: Kind::Folder, stamp, settled: false })
    }

    fn of(tracking: Arc<Tracking>, parent: Option<Entry>, path: Box<Path>, sample: Sample) -> Self {
        Self::new(Node {
            checks_before: tracking.checks.load(Relaxed),
            tracking,
            muted: AtomicBool::new(parent.as_ref().is_some_and(|parent| parent.muted.load(Relaxed))),
            parent,
            path,
            children: Mutex::default(),
            seen: Mutex::new(Seen { sample, content: None, listing: None, watch: None }),
            versions: Default::default(),
            asked: AtomicU8::new(0),
            hints: AtomicU8::new(0),
            stays_open: AtomicBool::new(false),
            events: AtomicU32::new(0),
            dependents: Dependents::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn name(&self) -> &OsStr {
        self.0.path.file_name().unwrap_or_default()
    }

    /// The parent of `/` is `/`.
    pub fn parent(&self) -> &Entry {
        self.0.parent.as_ref().unwrap_or(self)
    }

    /// `name` is one name: no slash, and neither `.` nor `..`.
    pub fn child(&self, name: impl AsRef<OsStr>) -> Result<Entry> {
        let name = name.as_ref();
        if let Some(child) = self.children.lock().get(name) {
            return Ok(Shared(child));
        }
        let is_folder = self.look_inside(&mut self.seen.lock());
        let path = self.0.path.join(name).into_boxed_path();
        let sample = || if is_folder { self.tracking.sample(&path) } else { Ok(Sample::of_kind(Kind::Absent)) };
        // The watcher of all caches takes the lock below, and a mount point can hang, so this samples without it.
        let events = self.events.load(SeqCst);
        let first_sample = sample()?;
        let mut children = self.children.lock();
        if let Some(child) = children.get(name) {
            return Ok(Shared(child));
        }
        // An event has to either find the child, or come before its sample.
        let sample = if self.events.load(SeqCst) == events { first_sample } else { sample()? };
        let child = Self::of(self.tracking.clone(), Some(self.clone()), path, sample);
        let mut seen = child.seen.lock();
        children.insert(name.into(), &child.0);
        child.note_spelling();
        drop(children);
        if child.needs_own_watch(&seen) {
            child.renew_watch(&mut seen);
        }
        drop(seen);
        Ok(child)
    }

    /// Starts the watch before anything inside is read, so that no write falls between the two.
    fn look_inside(&self, seen: &mut Seen) -> bool {
        if seen.watch.is_none() {
            self.renew_watch(seen);
        }
        seen.sample.kind == Kind::Folder
    }

    pub(super) fn ask(&self, cx: &mut Cx, facet: Facet) {
        self.asked.fetch_or(1 << facet, SeqCst);
        cx.depend(self.0.clone(), facet, self.versions[usize::from(facet)].load(Relaxed));
    }

    pub fn kind(&self, cx: &mut Cx) -> Kind {
        self.ask(cx, KIND);
        self.seen.lock().sample.kind.clone()
    }

    /// Has each write to the file claim the lane at once, for a caller that reads the file itself in every job.
    pub fn follow_writes(&self, cx: &mut Cx) {
        self.stays_open.store(true, Relaxed);
        self.ask(cx, KIND);
    }

    pub fn exists(&self, cx: &mut Cx) -> bool {
        !matches!(self.kind(cx), Kind::Absent | Kind::Barred(_))
    }

    pub fn stamp(&self, cx: &mut Cx) -> Stamp {
        self.ask(cx, STAMP);
        self.seen.lock().sample.stamp
    }

    /// A change of owner counts as a change of kind.
    pub fn owner(&self, cx: &mut Cx) -> u32 {
        self.ask(cx, KIND);
        self.seen.lock().sample.stamp.owner
    }

    /// So does a change of device. The rest of a folder's stamp moves with every name in it, and no event tells of that.
    pub fn device(&self, cx: &mut Cx) -> u64 {
        self.ask(cx, KIND);
        self.seen.lock().sample.stamp.device
    }

    pub fn read(&self, cx: &mut Cx, limit: u64) -> Result<Content> {
        self.ask(cx, BYTES);
        let mut seen = self.seen.lock();
        let content = self.tracking.read(&self.0.path, &seen.sample.kind, limit)?;
        self.record_content(cx, &mut seen, content.fingerprint(), limit);
        Ok(content)
    }

    /// The file's first `length` bytes. While its stamp is too young to vouch for them, a file within `limit` is read
    /// whole, so that a check can compare it.
    pub fn read_start(&self, cx: &mut Cx, length: usize, limit: u64) -> Result<Option<Vec<u8>>> {
        let seen = self.seen.lock();
        let (kind, is_young) = (seen.sample.kind.clone(), !seen.sample.settled && seen.sample.stamp.size <= limit);
        drop(seen);
        let content = if is_young {
            self.read(cx, limit)?
        } else {
            self.ask(cx, STAMP);
            self.tracking.stats.files_read.add(u64::from(kind == Kind::File));
            self.tracking.source.read_start(&self.0.path, &kind, length)?
        };
        Ok(content.bytes().map(|mut bytes| {
            bytes.truncate(length);
            bytes
        }))
    }

    /// A name that no other content has, if the source knows one without reading the file.
    pub fn content_id(&self, cx: &mut Cx) -> Result<Option<Vec<u8>>> {
        let id = self.tracking.source.content_id(self.path())?;
        if id.is_some() {
            // Such a source moves the stamp with the content.
            self.ask(cx, STAMP);
        }
        Ok(id)
    }

    /// What has been appended to the known bytes. With `None`, the caller has to read the whole file.
    pub fn read_addition(&self, cx: &mut Cx, known: Fingerprint, limit: u64) -> Option<Addition> {
        self.ask(cx, BYTES);
        let mut seen = self.seen.lock();
        if seen.sample.kind != Kind::File {
            return None;
        }
        let addition = self.tracking.source.read_addition(&self.0.path, known, limit)?;
        self.tracking.stats.files_read.bump();
        self.record_content(cx, &mut seen, addition.fingerprint, limit);
        Some(addition)
    }

    pub(super) fn record_content(&self, cx: &mut Cx, seen: &mut Seen, fingerprint: Fingerprint, limit: u64) {
        let (recorded, recorded_limit) = *seen.content.get_or_insert((fingerprint, limit));
        if recorded_limit != limit {
            // The fingerprint cannot vouch for both readers, so this one goes by the stamp.
            self.ask(cx, STAMP);
        } else if fingerprint != recorded {
            self.note_torn();
        }
    }

    /// Fails, for the job to try again, unless the file is still what was sampled and read. Memos may hold a file from
    /// long ago, so this is for a value that is right only if this file is no older than another that was just read.
    pub fn confirm(&self) -> Result<()> {
        let now = self.tracking.sample(self.path())?;
        let seen = self.seen.lock();
        let mut is_same = (&now.kind, now.stamp) == (&seen.sample.kind, seen.sample.stamp);
        if let Some((fingerprint, limit)) = seen.content.filter(|_| is_same && !seen.sample.settled) {
            is_same = self.tracking.read(self.path(), &now.kind, limit)?.fingerprint() == fingerprint;
        }
        if is_same {
            return Ok(());
        }
        self.note_own_event();
        Err(Error::transient(self.path(), format!("{} keeps changing while it is read", self.path().display())))
    }

    /// The file's bytes. One that is there and cannot be read gives a diagnostic.
    pub fn read_or_report(&self, cx: &mut Cx, limit: u64) -> Result<Option<Vec<u8>>> {
        let content = self.read(cx, limit)?;
        if let Content::Refused(cause) = &content {
            cx.report([Diagnostic::new(
                DiagnosticCode::FileUnreadable,
                self.path(),
                format!("it {cause}"),
                "make it a regular, readable file within the size limit",
            )]);
        }
        Ok(content.bytes())
    }

    /// When it was last written, going by the last check. One that is gone counts as written just now.
    pub fn changed_at(&self) -> SystemTime {
        match u64::try_from(self.seen.lock().sample.stamp.changed) {
            Ok(nanoseconds @ 1..) => UNIX_EPOCH + Duration::from_nanos(nanoseconds),
            _ => SystemTime::now(),
        }
    }

    /// Empty for what is no folder.
    pub fn listing(&self, cx: &mut Cx) -> Result<Listing> {
        self.listing_with(cx, None)
    }

    /// The folder is not listed if `kept` has its listing under the stamp that it has now.
    pub fn listing_with(&self, cx: &mut Cx, kept: Option<&dyn KeptListings>) -> Result<Listing> {
        let mut seen = self.seen.lock();
        // A listing that was kept up for its folders alone may have missed files since.
        let lagging = self.asked.load(SeqCst) & (1 << NAMES | 1 << SUBFOLDERS) == 1 << SUBFOLDERS;
        self.ask(cx, NAMES);
        let old = seen.listing.take_if(|_| lagging);
        let listing = self.listed(&mut seen, kept).inspect_err(|_| self.note_torn())?;
        if old.is_some_and(|old| old.differs_from(&listing).1) {
            self.note_torn();
        }
        Ok(listing)
    }

    /// The listing, for a caller that looks only at its folders, so that other files may come and go unheeded.
    pub fn subfolders(&self, cx: &mut Cx) -> Result<Listing> {
        self.ask(cx, SUBFOLDERS);
        self.listed(&mut self.seen.lock(), None)
    }

    fn listed(&self, seen: &mut Seen, kept: Option<&dyn KeptListings>) -> Result<Listing> {
        if let Some(listing) = &seen.listing {
            return Ok(listing.clone());
        }
        self.look_inside(seen);
        let listing = match kept {
            Some(kept) => self.find_or_list(&seen.sample, kept)?,
            None => self.tracking.list(self.path(), &seen.sample.kind)?,
        };
        Ok(seen.listing.insert(listing).clone())
    }
}

impl Tracking {
    pub(super) fn sample(&self, path: &Path) -> Result<Sample> {
        self.stats.files_checked.bump();
        self.source.sample(path)
    }

    pub(super) fn read(&self, path: &Path, kind: &Kind, limit: u64) -> Result<Content> {
        self.stats.files_read.add(u64::from(*kind == Kind::File));
        self.source.read(path, kind, limit)
    }

    pub(super) fn list(&self, path: &Path, kind: &Kind) -> Result<Listing> {
        self.source.list(path, kind).inspect(|listing| self.stats.names_listed.add(listing.names.len() as u64))
    }
}
