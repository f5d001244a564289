//! A file on disk as git would store it.

use bstr::ByteSlice;

use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Error, ErrorExt, Result, limits};
use crate::git::attributes::{self, LineEnds};
use crate::git::config::Config;
use crate::git::index::Tracked;
use crate::git::presence::Store;
use crate::git::tree::{Item, Mode};
use crate::git::{Oid, RepoPath, config};
use crate::inputs::{Content, Entry, Kind};
use crate::memo::Cx;

/// The mode and blob id of a tracked file, or `None` if it is gone. It is read only if the index cannot vouch for it.
pub fn item_on_disk(
    cx: &mut Cx,
    store: &Store,
    config: &Config,
    file: &Entry,
    tracked: &Tracked,
) -> Result<Option<Item>> {
    let (stamp, indexed) = (file.stamp(cx), tracked.item.mode);
    let mode = match file.kind(cx) {
        Kind::Folder if indexed == Mode::Submodule => return Ok(Some(tracked.item)),
        Kind::Link(_) => Mode::Link,
        Kind::File
            if (indexed == Mode::Link && !config.has_links)
                || (indexed.is_regular() && !config.trust_executable_bit) =>
        {
            indexed
        }
        Kind::File if config.trust_executable_bit => Mode::from_bits(stamp.mode),
        Kind::File => Mode::File,
        _ => return Ok(None),
    };
    let id = if tracked.vouches_for(&stamp) {
        tracked.item.id
    } else {
        blob_id(cx, store, file, &tracked.path, Some(tracked.item.id))?
    };
    Ok(Some(Item { mode, id }))
}

/// `indexed` is the blob that the index holds. A file that cannot be read gets the null id.
pub fn blob_id(cx: &mut Cx, store: &Store, file: &Entry, path: &RepoPath, indexed: Option<Oid>) -> Result<Oid> {
    cx.memo((store.clone(), file.clone(), Box::<RepoPath>::from(path), indexed), |cx, (store, file, path, indexed)| {
        let format = store.objects.format;
        let Some(bytes) = content(cx, store, file, path, *indexed)? else { return Ok(format.null()) };
        let collides = |_| Error::repository(format!("{} is crafted to share another file's SHA-1", file.path().display()));
        let id = gix_object::compute_hash(format, gix_object::Kind::Blob, &bytes).map_err(collides)?;
        if indexed.is_some_and(|indexed| indexed != id) && attributes::of(cx, &store.repository, path)?.is_filtered {
            let cause = "git would pass it through a filter, which boardcache never runs, so it may show as edited when it is not";
            cx.report([Diagnostic::new(DiagnosticCode::FilterNotRun, file.path(), cause, "run `git status` in its worktree")]);
        }
        Ok(id)
    })
}

pub fn content(
    cx: &mut Cx,
    store: &Store,
    file: &Entry,
    path: &RepoPath,
    indexed: Option<Oid>,
) -> Result<Option<Vec<u8>>> {
    if let Kind::Link(target) = file.kind(cx) {
        return Ok(Some(target.as_os_str().as_encoded_bytes().into()));
    }
    let Content::Bytes(bytes) = file.read(cx, limits::OBJECT)? else { return Ok(None) };
    if !bytes.contains_str("\r\n") {
        return Ok(Some(bytes));
    }
    let by_config = if config::of(cx, &store.repository)?.auto_crlf { Some(LineEnds::Auto) } else { None };
    let converts = match attributes::of(cx, &store.repository, path)?.line_ends.or(by_config) {
        None | Some(LineEnds::Kept) => false,
        Some(LineEnds::Converted) => true,
        // A file that was committed with CRLF is left so.
        Some(LineEnds::Auto) => {
            let committed = indexed.and_then(|id| store.objects.read(cx.run, &id).ok());
            is_plain_text(&bytes)
                && !committed.is_some_and(|blob| blob.data.contains_str("\r\n") && is_plain_text(&blob.data))
        }
    };
    Ok(Some(if converts { bytes.replace("\r\n", "\n") } else { bytes }))
}

/// Git's test for line-end conversion: no NUL, no lone CR, and few control characters.
fn is_plain_text(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_suffix(b"\x1a").unwrap_or(bytes);
    let count = |test: fn(&u8) -> bool| bytes.iter().filter(|byte| test(byte)).count();
    let controls = count(|byte| byte.is_ascii_control() && !b"\x08\t\n\x0c\r\x1b".contains(byte));
    let printable = bytes.len() - controls - count(|byte| b"\r\n".contains(byte));
    !bytes.contains(&0)
        && count(|byte| *byte == b'\r') == bytes.find_iter("\r\n").count()
        && controls <= printable / 128
}
