//! Writes the demo's git repository, so that the demo needs neither git nor a git library that can write.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use libdeflater::Compressor;
use sha1::{Digest, Sha1};

use crate::Outcome;

const BRANCH: &str = ".git/refs/heads/main";

type ObjectId = [u8; 20];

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
        let tree = faster_hex::hex_string(&self.write_tree(&self.root)?);
        let parent = match fs::read_to_string(self.root.join(BRANCH)) {
            Ok(line) => format!("parent {line}"),
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) => return Err(error.into()),
        };
        let signature =
            format!("demo <demo@example.test> {} +0000", SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs());
        let text = format!("tree {tree}\n{parent}author {signature}\ncommitter {signature}\n\n{message}\n");
        let id = faster_hex::hex_string(&self.write_object("commit", text.as_bytes())?);
        // The cache is watching, and must never find the branch half written.
        let lock = format!("{BRANCH}.lock");
        self.write(&lock, format!("{id}\n"))?;
        fs::rename(self.root.join(lock), self.root.join(BRANCH))?;
        Ok(id)
    }

    fn write_tree(&self, folder: &Path) -> Outcome<ObjectId> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name == ".git" {
                continue;
            }
            // Git sorts a folder as if its name ended with a slash.
            entries.push(if entry.file_type()?.is_dir() {
                (format!("{name}/"), format!("40000 {name}\0"), self.write_tree(&entry.path())?)
            } else {
                (name.clone(), format!("100644 {name}\0"), self.write_object("blob", &fs::read(entry.path())?)?)
            });
        }
        entries.sort();
        let mut tree = Vec::new();
        for (_, mode_and_name, id) in entries {
            tree.extend(mode_and_name.as_bytes());
            tree.extend(id);
        }
        self.write_object("tree", &tree)
    }

    fn write_object(&self, kind: &str, content: &[u8]) -> Outcome<ObjectId> {
        let object = [format!("{kind} {}\0", content.len()).as_bytes(), content].concat();
        let id: ObjectId = Sha1::digest(&object).into();
        let path = format!(".git/objects/{:02x}/{}", id[0], faster_hex::hex_string(&id[1..]));
        if !self.root.join(&path).exists() {
            let mut compressor = Compressor::default();
            let mut compressed = vec![0; compressor.zlib_compress_bound(object.len())];
            let length = compressor.zlib_compress(&object, &mut compressed)?;
            self.write(&path, &compressed[..length])?;
        }
        Ok(id)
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
