//! Git's files and algorithms. Mutable state is read through `inputs`; objects, which never change, are not.

pub mod activity;
pub mod attributes;
pub mod checkout_files;
pub mod commit;
pub mod config;
pub mod diff;
mod encoding;
pub mod grafts;
pub mod ignore;
pub mod index;
pub mod message;
pub mod objects;
pub mod presence;
pub mod ref_updates;
pub mod refs;
pub mod repository;
mod revision;
pub mod staged;
#[cfg(test)]
mod tests;
pub mod tree;
pub mod tree_files;
pub mod work_trees;

pub use gix_hash::ObjectId as Oid;

/// A path inside a repository, with `/` between its names.
pub type RepoPath = [u8];

pub fn file_name(path: &RepoPath) -> &[u8] {
    memchr::memrchr(b'/', path).map_or(path, |slash| &path[slash + 1..])
}

pub fn os_path(path: &RepoPath) -> &std::path::Path {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path).as_ref()
}

pub fn parse_oid(hex: &[u8], format: gix_hash::Kind) -> Option<Oid> {
    if hex.len() == format.len_in_hex() { Oid::from_hex(hex).ok() } else { None }
}
