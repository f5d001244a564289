//! Writes the demo's git repository, so that the demo needs neither git nor a git library that can write.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use boardcache_repository::git::objects::{Object, ObjectKind, Unwritten};
use boardcache_repository::git::{Oid, staged};
use gix_hash::Kind::Sha1;
use gix_object::tree::EntryKind;
use libdeflater::Compressor;

use crate::Outcome;

const BRANCH: &str = ".git/refs/heads/main";

pub struct Repository {
    root: PathBuf,
}

impl Repository {
    pub fn create(root: &Path) -> io::Result<Self> {
        let repository = Self { root: root.to_owned() };
        repository.write(".git/HEAD", "ref: refs/heads/main\n")?;
        Ok(repository)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> io::Result<()> {
        let file = self.root.join(path);
        if let Some(folder) = file.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::write(file, content)
    }

    /// Commits every file, and returns the commit's id.
    pub fn commit(&self, message: &str) -> Outcome<String> {
        let (mut objects, mut files) = (Unwritten::default(), Vec::new());
        self.add_files("", &mut objects, &mut files)?;
        let files = files.iter().map(|(path, id)| (path.as_bytes(), EntryKind::Blob, *id));
        let tree = staged::add_trees(&mut objects, Sha1, files)?;
        let parent = match fs::read_to_string(self.root.join(BRANCH)) {
            Ok(line) => format!("parent {line}"),
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) => return Err(error.into()),
        };
        let signature =
            format!("demo <demo@example.test> {} +0000", SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs());
        let text = format!("tree {tree}\n{parent}author {signature}\ncommitter {signature}\n\n{message}\n");
        let id = staged::add(&mut objects, Sha1, ObjectKind::Commit, text.into())?.to_string();
        objects.iter().try_for_each(|(id, object)| self.write_object(id, object))?;
        // The cache is watching, and must never find the branch half written.
        let lock = format!("{BRANCH}.lock");
        self.write(&lock, format!("{id}\n"))?;
        fs::rename(self.root.join(lock), self.root.join(BRANCH))?;
        Ok(id)
    }

    /// `folder` is empty, or ends with a slash.
    fn add_files(&self, folder: &str, objects: &mut Unwritten, files: &mut Vec<(String, Oid)>) -> Outcome<()> {
        for entry in fs::read_dir(self.root.join(folder))? {
            let entry = entry?;
            let path = format!("{folder}{}", entry.file_name().display());
            if entry.file_type()?.is_file() {
                files.push((path, staged::add(objects, Sha1, ObjectKind::Blob, fs::read(entry.path())?)?));
            } else if path != ".git" {
                self.add_files(&format!("{path}/"), objects, files)?;
            }
        }
        Ok(())
    }

    fn write_object(&self, id: &Oid, Object { kind, data }: &Object) -> Outcome<()> {
        let (object, hex) = ([format!("{kind} {}\0", data.len()).as_bytes(), data].concat(), id.to_string());
        let path = format!(".git/objects/{}/{}", &hex[..2], &hex[2..]);
        if !self.root.join(&path).exists() {
            let mut compressor = Compressor::default();
            let mut compressed = vec![0; compressor.zlib_compress_bound(object.len())];
            let length = compressor.zlib_compress(&object, &mut compressed)?;
            self.write(&path, &compressed[..length])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_accepts_what_was_written() {
        let folder = tempfile::tempdir().unwrap();
        let repository = Repository::create(folder.path()).unwrap();
        repository.write("a/b", "in a folder").unwrap();
        let first = repository.commit("First").unwrap();
        repository.write("a.txt", "sorts before the folder").unwrap();
        let second = repository.commit("Second").unwrap();

        let git = |arguments: &[&str]| {
            let output = std::process::Command::new("git")
                .arg("--git-dir")
                .arg(folder.path().join(".git"))
                .args(arguments)
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        git(&["fsck", "--strict"]);
        assert_eq!(git(&["rev-list", "HEAD"]), format!("{second}\n{first}\n"));
        assert_eq!(git(&["ls-tree", "-r", "--name-only", "HEAD"]), "a.txt\na/b\n");
    }
}
