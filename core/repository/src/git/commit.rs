//! A commit's header. It is read leniently, as `git log` reads it: real histories hold malformed authors and dates.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::encoding::Encoding;
use super::{Oid, parse_oid};
use crate::base::{Error, ErrorExt, Result};

pub struct Commit<'a> {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    author: &'a [u8],
    committer: &'a [u8],
    encoding: &'a [u8],
    pub raw_message: &'a [u8],
}

impl<'a> Commit<'a> {
    pub fn parse(id: &Oid, data: &'a [u8]) -> Result<Self> {
        let damaged = || Error::repository(format!("commit {id} is damaged; run `git fsck`"));
        let mut rest = data;
        let mut header = std::iter::from_fn(|| {
            let end = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            let line = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            if line.is_empty() { None } else { Some(line) }
        });
        let tree =
            header.next().and_then(|line| parse_oid(line.strip_prefix(b"tree ")?, id.kind())).ok_or_else(damaged)?;
        let mut commit =
            Self { tree, parents: Vec::new(), author: b"", committer: b"", encoding: b"", raw_message: b"" };
        for line in header {
            if let Some(hex) = line.strip_prefix(b"parent ").filter(|_| commit.author.is_empty()) {
                commit.parents.push(parse_oid(hex, id.kind()).ok_or_else(damaged)?);
            } else if let Some(author) = line.strip_prefix(b"author ") {
                commit.author = author;
            } else if let Some(committer) = line.strip_prefix(b"committer ") {
                commit.committer = committer;
            } else if let Some(encoding) = line.strip_prefix(b"encoding ") {
                commit.encoding = encoding;
            }
        }
        commit.raw_message = &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())];
        Ok(commit)
    }

    pub fn committer_time(&self) -> i64 {
        date_of(self.committer).map_or(0, |(seconds, _)| seconds)
    }

    /// As in `2026-01-01T08:02:00+08:00`. Empty if the date is malformed.
    pub fn author_date(&self) -> String {
        let format = |(seconds, zone): (i64, i32)| {
            let (hours, minutes) = (zone / 100, zone % 100);
            let local = seconds.checked_add(i64::from(hours) * 3600 + i64::from(minutes) * 60)?;
            let local = jiff::Timestamp::from_second(local).ok()?.strftime("%Y-%m-%dT%H:%M:%S");
            let sign = if zone < 0 { '-' } else { '+' };
            Some(if zone == 0 {
                format!("{local}Z")
            } else {
                format!("{local}{sign}{:02}:{:02}", hours.abs(), minutes.abs())
            })
        };
        date_of(self.author).and_then(format).unwrap_or_default()
    }

    /// Git converts the whole commit or none of it, so bytes that the encoding forbids in a name leave the message as it is.
    pub fn message(&self) -> Cow<'a, str> {
        if let Some(encoding) = Encoding::named(self.encoding)
            && encoding.decode(self.author).is_some()
            && encoding.decode(self.committer).is_some()
            && let Some(message) = encoding.decode(self.raw_message)
        {
            return message;
        }
        String::from_utf8_lossy(self.raw_message)
    }
}

/// The seconds, and the zone as the number written: `+0530` is 530.
fn date_of(signature: &[u8]) -> Option<(i64, i32)> {
    let mut fields = signature[memchr::memrchr(b'>', signature)? + 1..].to_str().ok()?.split_ascii_whitespace();
    Some((fields.next()?.parse().ok()?, fields.next().and_then(|zone| zone.parse().ok()).unwrap_or(0)))
}
