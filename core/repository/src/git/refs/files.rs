//! Refs as loose files and in `packed-refs`, and their logs.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_hash::Kind as Format;

use super::{LogEntry, Target, is_valid_name};
use crate::base::{Error, ErrorExt, Result};
use crate::git::repository::read_file;
use crate::git::{Oid, os_path, parse_oid};
use crate::inputs::{Entry, Kind, Listed};
use crate::memo::Cx;

type Packed = Arc<BTreeMap<Vec<u8>, Oid>>;

/// `name` is a valid one.
pub(super) fn loose(cx: &mut Cx, folder: &Entry, format: Format, name: &[u8]) -> Result<Option<Target>> {
    let (inner, last) = name.rsplit_once_str("/").unwrap_or((b"", name));
    // A link whose text is a ref's name is a symbolic ref, whether or not that ref is a file.
    if let Kind::Link(target) = folder.resolve(cx, os_path(inner))?.child(os_path(last))?.kind(cx) {
        let target = target.as_os_str().as_bytes();
        if target.starts_with(b"refs/") && is_valid_name(target) {
            return Ok(Some(Target::Symbolic(target.into())));
        }
    }
    let Some(content) = read_file(cx, folder, os_path(name))? else { return Ok(None) };
    if let Some(next) = content.strip_prefix(b"ref:") {
        return Ok(Some(Target::Symbolic(next.trim_ascii().into())));
    }
    Ok(Some(match content.split(u8::is_ascii_whitespace).next().and_then(|hex| parse_oid(hex, format)) {
        Some(id) => Target::Object(id),
        None => Target::Damaged(Error::repository(format!(
            "the ref {} is damaged; run `git fsck`",
            folder.path().join(os_path(name)).display()
        ))),
    }))
}

/// The packed refs, for a caller that has found loose ones absent.
///
/// Git writes `packed-refs` before it deletes a loose ref. So a packed value is current only if that file is known to be
/// no older than the loose ref's absence.
pub(super) fn current_packed(cx: &mut Cx, common: &Entry, format: Format) -> Result<Packed> {
    let packed = cx.memo((common.clone(), format), |cx, (common, format)| {
        common.resolve(cx, "packed-refs")?.check_last();
        let content = read_file(cx, common, "packed-refs")?.unwrap_or_default();
        let parse = |line: &[u8]| {
            let (hex, name) = line.split_once_str(" ")?;
            Some((name.to_vec(), parse_oid(hex, *format)?))
        };
        Ok(Packed::new(content.lines().filter_map(parse).collect()))
    })?;
    common.resolve(cx, "packed-refs")?.confirm()?;
    Ok(packed)
}

/// The refs in one folder. `prefix` ends in a slash.
pub(super) fn in_folder(
    cx: &mut Cx,
    common: &Entry,
    format: Format,
    prefix: &[u8],
) -> Result<BTreeMap<Vec<u8>, Target>> {
    let mut found = BTreeMap::new();
    let mut folders = vec![prefix.to_vec()];
    while let Some(folder) = folders.pop() {
        let listing = common.resolve(cx, os_path(&folder))?.listing(cx)?;
        folders.extend(listing.of(Listed::Folder).map(|last| [&folder, last.as_bytes(), b"/"].concat()));
        let names = listing.of(Listed::File).map(|last| [&folder, last.as_bytes()].concat());
        for name in names.filter(|name| is_valid_name(name)) {
            let key = (common.clone(), format, name.clone());
            if let Some(target) = cx.memo(key, |cx, (common, format, name)| loose(cx, common, *format, name))? {
                found.insert(name, target);
            }
        }
    }
    let packed = current_packed(cx, common, format)?;
    for (name, id) in packed.range(prefix.to_vec()..).take_while(|(name, _)| name.starts_with(prefix)) {
        found.entry(name.clone()).or_insert(Target::Object(*id));
    }
    Ok(found)
}

/// Newest first. Git passes over a line that it cannot read.
pub(super) fn log(cx: &mut Cx, folder: &Entry, format: Format, name: &[u8]) -> Result<Option<Vec<LogEntry>>> {
    let parse = |line: &[u8]| {
        let (old, rest) = line.split_once_str(" ")?;
        let (new, rest) = rest.split_once_str(" ")?;
        let (_, rest) = rest.split_once_str("> ")?;
        let (time, rest) = rest.split_once_str(" ")?;
        Some(LogEntry {
            old: parse_oid(old, format)?,
            new: parse_oid(new, format)?,
            time: time.to_str().ok()?.parse().ok()?,
            message: rest.split_once_str("\t").map_or(Vec::new(), |(_, message)| message.into()),
        })
    };
    let content = read_file(cx, folder, os_path(&[b"logs/", name].concat()))?;
    Ok(content.map(|content| content.rsplit_str("\n").filter_map(parse).collect()))
}
