//! Lets an input damage one of some real files, since random bytes would never get past a header or a checksum.

use std::fs;
use std::path::PathBuf;

pub struct Files(Vec<(PathBuf, Vec<u8>)>);

impl Files {
    /// Those that do not exist are left out.
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect())
    }

    /// The input's first byte chooses the file, and each four after it make an edit. The file is mended after `read`.
    pub fn with_damage(&self, input: &[u8], read: impl FnOnce(&PathBuf)) {
        let Some((choice, edits)) = input.split_first() else { return };
        let (path, sound) = &self.0[usize::from(*choice) % self.0.len()];
        let mut bytes = sound.clone();
        for &[kind, high, low, value] in edits.as_chunks().0 {
            let at = usize::from(u16::from_be_bytes([high, low])) % (bytes.len() + 1);
            let end = (at + 1 + usize::from(kind >> 5)).min(bytes.len());
            match kind % 32 {
                0 => bytes.truncate(at),
                1 => drop(bytes.drain(at..end)),
                2 | 3 => bytes.insert(at, value),
                4..8 => bytes[at..end].fill(value),
                _ => bytes[at..end.min(at + 1)].fill(value),
            }
        }
        // Git makes some of them read-only.
        let replace = |bytes: &[u8]| fs::remove_file(path).and_then(|()| fs::write(path, bytes)).unwrap();
        replace(&bytes);
        read(path);
        replace(sound);
    }
}

pub fn inside(folder: PathBuf) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}
