//! The file that holds a saved board. It knows nothing of what the bytes mean.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

use super::place::{own_folder, with_suffix};
use crate::base::limits;
use crate::inputs::Environment;

const MAGIC: &[u8] = b"boardcache saved board\n";
const EXTENSION: &str = "board";
/// In our own folder, writing a board for a new place removes the boards past these.
const MOST_KEPT: usize = 64;
const LONGEST_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct BoardFile {
    path: PathBuf,
    is_default: bool,
}

impl BoardFile {
    /// It lies beside a chosen index, or else in our own folder under a name for the folder that the host named.
    pub fn locate(chosen_index: Option<&Path>, start: &Path, environment: &Environment) -> Option<Self> {
        let name = format!("{:032x}.{EXTENSION}", xxh3_128(start.as_os_str().as_bytes()));
        let path = match chosen_index {
            Some(index) => with_suffix(index, &format!(".{EXTENSION}")),
            None => own_folder(environment)?.join(name),
        };
        Some(Self { path, is_default: chosen_index.is_none() })
    }

    /// Whoever can write it can choose the board, so it has to be the user's own file.
    fn open(&self) -> io::Result<(File, u64)> {
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(&self.path)?;
        let metadata = file.metadata()?;
        let is_own = metadata.is_file() && metadata.uid() == rustix::process::geteuid().as_raw();
        if is_own { Ok((file, metadata.len())) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// `None` unless it is whole and was written under this key.
    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let (mut file, size) = self.open().ok().filter(|(_, size)| *size <= limits::SAVED_BOARD)?;
        let mut header = [0; MAGIC.len() + 32];
        file.read_exact(&mut header).ok()?;
        let checksum = header.strip_prefix(MAGIC)?.strip_prefix(&key.to_le_bytes())?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).ok()?;
        (checksum == xxh3_128(&bytes).to_le_bytes()).then_some(bytes)
    }

    /// It takes no lock. A reader that comes in between finds no file, or one that fails its checksum.
    pub fn write(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 > limits::SAVED_BOARD {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        match self.open() {
            Ok((file, _)) => {
                let mut start = Vec::new();
                file.take(MAGIC.len() as u64).read_to_end(&mut start)?;
                if !MAGIC.starts_with(&start) && !self.is_default {
                    return Err(io::ErrorKind::AlreadyExists.into());
                }
                // Some file systems wait for the disk when a file is truncated or replaced, and none when it is removed.
                fs::remove_file(&self.path)?;
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => self.make_room()?,
            Err(error) => return Err(error),
        }
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&self.path)?;
        file.write_all(&[MAGIC, &key.to_le_bytes(), &xxh3_128(bytes).to_le_bytes()].concat())?;
        file.write_all(bytes)
    }

    fn make_room(&self) -> io::Result<()> {
        let Some(folder) = self.path.parent().filter(|_| self.is_default) else { return Ok(()) };
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        let boards = paths.filter(|path| path.extension() == Some(EXTENSION.as_ref()));
        let age = |path: &Path| Some(path.symlink_metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default());
        let mut by_age: Vec<_> = boards.filter_map(|path| Some((age(&path)?, path))).collect();
        by_age.sort();
        for (place, (age, path)) in by_age.into_iter().enumerate() {
            if place + 1 >= MOST_KEPT || age > LONGEST_KEPT {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
