//! The mount table, which says where events can be trusted. Asking a file system itself could hang.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// The file systems that only this kernel writes to. On any other, a write may raise no event.
const LOCAL_FILE_SYSTEMS: [&str; 25] = [
    "bcachefs", "btrfs", "devtmpfs", "erofs", "exfat", "ext2", "ext3", "ext4", "f2fs", "hfsplus", "iso9660", "jfs",
    "msdos", "nilfs2", "ntfs3", "overlay", "ramfs", "reiserfs", "rootfs", "squashfs", "tmpfs", "ubifs", "vfat", "xfs",
    "zfs",
];

#[derive(Default)]
pub struct Mounts(BTreeMap<PathBuf, Mount>);

#[derive(PartialEq)]
struct Mount {
    /// Its id, device and root, which tell it from another mount at the same place.
    identity: Vec<u8>,
    file_system: String,
}

impl Mounts {
    /// The format is that of `/proc/self/mountinfo`. A later mount at a place hides an earlier one.
    pub fn parse(table: &[u8]) -> Self {
        let mount = |line: &[u8]| {
            let (own, of_file_system) = line.split_once_str(" - ")?;
            let fields: Vec<_> = own.splitn_str(6, " ").collect();
            let file_system = of_file_system.split_str(" ").next()?.to_str_lossy().into();
            Some((unescaped(fields.get(4)?), Mount { identity: fields[..4].join(&b' '), file_system }))
        };
        Self(table.lines().filter_map(mount).collect())
    }

    pub fn is_mount_point(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// Why events at this path, which has no link in it, cannot be trusted.
    pub fn distrust(&self, path: &Path) -> Option<String> {
        match path.ancestors().find_map(|above| self.0.get(above)) {
            Some(mount) if LOCAL_FILE_SYSTEMS.contains(&mount.file_system.as_str()) => None,
            Some(mount) => Some(format!("its file system, {}, is not known to report every write", mount.file_system)),
            None => Some("/proc/self/mountinfo does not say what file system it is on".into()),
        }
    }

    /// The places where something was mounted or unmounted between the two.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a Path> {
        let places = self.0.keys().chain(other.0.keys());
        places.filter(|place| self.0.get(*place) != other.0.get(*place)).map(PathBuf::as_path).collect()
    }
}

/// The kernel writes a space as `\040`.
fn unescaped(field: &[u8]) -> PathBuf {
    let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")];
    let mut bytes = field.to_vec();
    for (escape, plain) in escapes {
        bytes = bytes.replace(escape, plain);
    }
    OsString::from_vec(bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_file_systems_that_are_known_to_be_local_are_trusted() {
        let mounts = Mounts::parse(
            b"1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n\
              2 1 0:5 /Users /my\\040work rw - fakeowner /run/host_mark rw\n\
              3 2 0:6 / /my\\040work/tmp rw - tmpfs tmpfs rw\n",
        );
        let trusted =
            ["/home/a", "/my work/project", "/my work/tmp/a"].map(|path| mounts.distrust(path.as_ref()).is_none());
        assert_eq!(trusted, [true, false, true]);
        assert!(Mounts::default().distrust("/home".as_ref()).is_some());
    }
}
