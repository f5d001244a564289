//! Where a repository's index lives, and the removal of indexes whose repository is gone.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::format::key;
use super::read::Condition;
use crate::inputs::Environment;

const EXTENSION: &str = "sqlite";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexFile {
    pub path: PathBuf,
    /// Why nothing may be written.
    pub write_ban: Option<&'static str>,
    /// The common git folder.
    pub(super) repository: PathBuf,
    /// It is in our own folder, beside the indexes of other repositories.
    pub(super) is_default: bool,
}

/// Ours, in the user's cache folder.
fn own_folder(environment: &Environment) -> Option<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    Some(environment.base_folder("XDG_CACHE_HOME", in_home)?.join("boardcache"))
}

impl IndexFile {
    /// `inside` are the folders of the repository, with its common git folder first. `None` if there is no cache folder.
    pub fn locate(
        chosen: Option<&Path>,
        read_only: bool,
        environment: &Environment,
        inside: [&Path; 3],
    ) -> Option<Self> {
        let default = || {
            let name = format!("{:032x}.{EXTENSION}", xxhash_rust::xxh3::xxh3_128(inside[0].as_os_str().as_bytes()));
            Some(own_folder(environment)?.join(name))
        };
        let path = chosen.map(Path::to_owned).or_else(default)?;
        let real = path.ancestors().find_map(|existing| existing.canonicalize().ok()).unwrap_or_default();
        let write_ban = match inside.iter().any(|folder| real.starts_with(folder)) {
            _ if read_only => Some("it was opened read-only"),
            true => Some("it lies inside the repository, where boardcache never writes"),
            false => None,
        };
        Some(Self { path, write_ban, repository: inside[0].into(), is_default: chosen.is_none() })
    }

    pub(super) fn with_suffix(&self, suffix: &str) -> PathBuf {
        let mut path = self.path.as_os_str().to_owned();
        path.push(suffix);
        path.into()
    }

    /// Removes the neighbouring indexes whose repositories no longer exist.
    pub fn sweep_neighbours(&self) {
        let listing = self
            .path
            .parent()
            .filter(|_| self.is_default && self.write_ban.is_none())
            .and_then(|folder| fs::read_dir(folder).ok());
        for path in listing.into_iter().flatten().flatten().map(|entry| entry.path()) {
            let other = Self { path, ..self.clone() };
            if other.path.extension() != Some(EXTENSION.as_ref()) || other == *self {
                continue;
            }
            let Ok(_lock) = other.lock(true, false) else { continue };
            let survey = other.survey_unlocked(None);
            let mut repository = vec![0; survey.stamp(key::REPOSITORY).map_or(0, |hex| hex.len() / 2)];
            let is_known = survey
                .stamp(key::REPOSITORY)
                .is_some_and(|hex| faster_hex::hex_decode(hex.as_bytes(), &mut repository).is_ok());
            if is_known
                && survey.condition == Condition::Usable
                && Path::new(OsStr::from_bytes(&repository)).try_exists().is_ok_and(|is| !is)
            {
                other.remove();
                let _ = fs::remove_file(other.with_suffix(".lock"));
            }
        }
    }

    pub(super) fn remove(&self) {
        for path in [self.with_suffix("-journal"), self.path.clone()] {
            let _ = fs::remove_file(path);
        }
    }
}
