//! The system calls behind `inputs`, and which of their errors belong to a file rather than to the machine.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::listing::{Listed, Listing, Names};
use crate::base::{Error, ErrorExt, Result, limits};

/// File times are coarse, so a file this young may be written again without its times moving.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Absent,
    Folder,
    File,
    Link(Arc<Path>),
    /// A pipe, a socket or a device.
    Special,
    /// The path cannot be examined; this is the `errno`.
    Barred(i32),
}

impl Kind {
    /// Why this is no readable file, as the end of a sentence about it.
    pub fn not_a_file(&self) -> String {
        match self {
            Self::Folder => "is a folder, not a file".into(),
            Self::Link(_) => "is a link that is not followed, or a loop of links".into(),
            Self::Barred(errno) => format!("cannot be read: {}", io::Error::from_raw_os_error(*errno)),
            _ => "is a pipe, socket or device, not a file".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stamp {
    pub size: u64,
    /// Nanoseconds since the epoch.
    pub modified: i64,
    pub changed: i64,
    pub inode: u64,
    pub device: u64,
    pub mode: u32,
    pub owner: u32,
    /// For a source that has no times and names its content, as a commit does: the start of that name.
    pub content: [u8; 16],
}

#[derive(Clone)]
pub struct Sample {
    pub kind: Kind,
    pub stamp: Stamp,
    /// Whether any later write is sure to move the stamp.
    pub settled: bool,
}

impl Sample {
    /// Whether what was read under this sample is still there under a later one, with no need to read it again.
    pub fn vouches_for(&self, later: &Self) -> bool {
        self.settled && (&self.kind, self.stamp) == (&later.kind, later.stamp)
    }

    /// The stamp, if this is of that kind and another process may rely on it. A file system that keeps no times gives stamps
    /// that never move.
    pub(super) fn lasting_stamp(&self, kind: &Kind) -> Option<Stamp> {
        (self.kind == *kind && self.settled && self.stamp.changed != 0).then_some(self.stamp)
    }

    /// Whether nothing that was read under this sample can be kept.
    pub fn is_replaced_by(&self, later: &Self) -> bool {
        self.kind != later.kind || self.stamp.owner != later.stamp.owner || self.stamp.device != later.stamp.device
    }

    pub fn of_kind(kind: Kind) -> Self {
        Self { kind, stamp: Stamp::default(), settled: true }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    Bytes(Vec<u8>),
    /// Why the file is not read, as the end of a sentence about it.
    Refused(String),
}

impl Content {
    pub fn instead_of_file(kind: &Kind) -> Self {
        if *kind == Kind::Absent { Self::Absent } else { Self::Refused(kind.not_a_file()) }
    }

    pub fn too_large(limit: u64) -> Self {
        Self::Refused(limits::exceeded(limit))
    }

    pub fn bytes(self) -> Option<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Absent => Fingerprint::default(),
            Self::Bytes(bytes) => Fingerprint::of(bytes),
            Self::Refused(cause) => Fingerprint { len: u64::MAX, ..Fingerprint::of(cause.as_bytes()) },
        }
    }
}

/// In halves, since the alignment of a `u128` would make each entry of the record larger.
type Digest = [u64; 2];

fn split_digest(digest: u128) -> Digest {
    [digest as u64, (digest >> 64) as u64]
}

/// Stands for the bytes that a file had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub len: u64,
    digest: Digest,
}

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        Self { len: bytes.len() as u64, digest: split_digest(xxh3_128(bytes)) }
    }
}

/// What has been appended to a file.
pub struct Addition {
    pub bytes: Vec<u8>,
    /// Of the whole file.
    pub fingerprint: Fingerprint,
}

pub fn is_fault_of_machine(error: &io::Error) -> bool {
    use libc::{EACCES, EISDIR, ELOOP, ENAMETOOLONG, ENOENT, ENOTDIR, ENXIO, EPERM};
    error.kind() != io::ErrorKind::InvalidInput
        && !matches!(
            error.raw_os_error(),
            Some(ENOENT | ENOTDIR | EACCES | EPERM | ELOOP | ENAMETOOLONG | EISDIR | ENXIO)
        )
}

fn kind_of_failure(path: &Path, error: io::Error) -> Result<Kind> {
    match error.raw_os_error() {
        _ if is_fault_of_machine(&error) => Err(Error::io(path, error)),
        // No file has a NUL in its name, and a link that is no longer one is seen at the next check.
        None | Some(libc::ENOENT | libc::ENOTDIR | libc::EINVAL) => Ok(Kind::Absent),
        Some(errno) => Ok(Kind::Barred(errno)),
    }
}

pub(super) fn sample(path: &Path) -> Result<Sample> {
    let settled_before =
        (SystemTime::now() - SETTLING).duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
    let examine = || {
        let metadata = fs::symlink_metadata(path)?;
        let nanoseconds = |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
        let stamp = Stamp {
            size: metadata.size(),
            modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
            device: metadata.dev(),
            mode: metadata.mode(),
            owner: metadata.uid(),
            content: [0; 16],
        };
        let kind = match listed(metadata.file_type()) {
            Listed::Folder => Kind::Folder,
            Listed::File => Kind::File,
            Listed::Link => Kind::Link(fs::read_link(path)?.into()),
            Listed::Special => Kind::Special,
        };
        Ok(Sample { kind, stamp, settled: stamp.modified.max(stamp.changed) < settled_before })
    };
    examine().or_else(|error| kind_of_failure(path, error).map(Sample::of_kind))
}

fn listed(kind: fs::FileType) -> Listed {
    match kind {
        _ if kind.is_dir() => Listed::Folder,
        _ if kind.is_file() => Listed::File,
        _ if kind.is_symlink() => Listed::Link,
        _ => Listed::Special,
    }
}

/// A file may have become a pipe or a link since it was sampled.
fn open(path: &Path) -> io::Result<fs::File> {
    fs::File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(path)
}

/// `None` unless the file still starts with the known bytes. No system says where a file was written, so those have to be
/// read too, but they pass through a small buffer.
pub(super) fn read_addition(path: &Path, known: Fingerprint, limit: u64) -> io::Result<Option<Addition>> {
    let file = open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || !(known.len..=limit).contains(&metadata.len()) {
        return Ok(None);
    }
    let (mut start, mut buffer, mut hasher) = ((&file).take(known.len), vec![0; 64 << 10], Xxh3Default::new());
    while let count @ 1.. = start.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
    }
    if split_digest(hasher.digest128()) != known.digest {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    file.take(limit + 1 - known.len).read_to_end(&mut bytes)?;
    hasher.update(&bytes);
    let fingerprint = Fingerprint { len: known.len + bytes.len() as u64, digest: split_digest(hasher.digest128()) };
    Ok((fingerprint.len <= limit).then_some(Addition { bytes, fingerprint }))
}

pub(super) fn read(path: &Path, kind: &Kind, limit: u64) -> Result<Content> {
    if *kind != Kind::File {
        return Ok(Content::instead_of_file(kind));
    }
    let attempt = || {
        let file = open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Content::instead_of_file(&Kind::Special));
        }
        if metadata.len() > limit {
            return Ok(Content::too_large(limit));
        }
        // With room for one byte more, a read that gives just the file's length has met its end.
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        if rustix::io::read(&file, rustix::buffer::spare_capacity(&mut bytes)) != Ok(metadata.len() as usize) {
            file.take((limit + 1).saturating_sub(bytes.len() as u64)).read_to_end(&mut bytes)?;
        }
        Ok(if bytes.len() as u64 > limit { Content::too_large(limit) } else { Content::Bytes(bytes) })
    };
    attempt().or_else(|error| Ok(Content::instead_of_file(&kind_of_failure(path, error)?)))
}

pub(super) fn read_start(path: &Path, kind: &Kind, length: usize) -> Result<Content> {
    if *kind != Kind::File {
        return Ok(Content::instead_of_file(kind));
    }
    let mut bytes = Vec::with_capacity(length);
    match open(path).and_then(|file| file.take(length as u64).read_to_end(&mut bytes)) {
        Ok(_) => Ok(Content::Bytes(bytes)),
        Err(error) => Ok(Content::instead_of_file(&kind_of_failure(path, error)?)),
    }
}

pub(super) fn list(path: &Path, kind: &Kind) -> Result<Listing> {
    let instead = |kind: &Kind| Listing {
        names: Names::default(),
        barred: if let Kind::Barred(errno) = kind { Some(*errno) } else { None },
    };
    if *kind != Kind::Folder {
        return Ok(instead(kind));
    }
    let attempt = || {
        let mut names = Vec::new();
        for item in fs::read_dir(path)? {
            let item = item?;
            match item.file_type() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                kind => names.push((item.file_name().into_boxed_os_str(), listed(kind?))),
            }
        }
        names.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(Listing { names: names.into_iter().collect(), barred: None })
    };
    attempt().or_else(|error| Ok(instead(&kind_of_failure(path, error)?)))
}
