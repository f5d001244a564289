//! The revisions of `gitrevisions` that can name a commit, such as `main~2` or `@{upstream}`.
//!
//! libgit2 evaluates them only in a repository that it has opened by its own rules, reads refs and logs where no record
//! sees it, and ignores replace refs. Searches of messages (`:/text`, `^{/text}`) name nothing here, since they would run
//! a project's own regular expression over the whole history.

use bstr::ByteSlice;

use super::commit::Commit;
use super::objects::{Object, ObjectKind, Unread};
use super::presence::Store;
use super::repository::Repository;
use super::{Oid, config, grafts, parse_oid, refs};
use crate::base::{Result, Set};
use crate::memo::Cx;

/// Replacements can make tags name each other.
const MOST_NESTED_TAGS: usize = 32;

pub fn commit(cx: &mut Cx, store: &Store, revision: &str) -> Result<Option<Oid>> {
    // No ref's name holds either of these.
    let (base, mut steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
    let mut found = base_object(cx, store, base)?;
    while let Some(id) = found {
        if steps.is_empty() {
            return peel(cx, store, id);
        }
        let Some((step, rest)) = Step::parse(steps) else { break };
        steps = rest;
        found = match step {
            Step::Same => Some(id),
            Step::Peel => peel(cx, store, id)?,
            Step::Tag if read(cx, store, &id)?.is_some_and(|object| object.kind == ObjectKind::Tag) => Some(id),
            Step::Tag => None,
            Step::Ancestor { parent, generations } => ancestor(cx, store, id, parent, generations)?,
        };
    }
    Ok(None)
}

enum Step {
    Same,
    Peel,
    /// The object has to be a tag.
    Tag,
    /// Goes to the parent with this index, so many times.
    Ancestor {
        parent: usize,
        generations: usize,
    },
}

impl Step {
    /// The first step, and the text after it.
    fn parse(text: &str) -> Option<(Self, &str)> {
        if let Some(braced) = text.strip_prefix("^{") {
            return match braced.split_once('}')? {
                ("object", rest) => Some((Self::Same, rest)),
                ("" | "commit", rest) => Some((Self::Peel, rest)),
                ("tag", rest) => Some((Self::Tag, rest)),
                _ => None,
            };
        }
        let after = text.strip_prefix(['~', '^'])?;
        let (digits, rest) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        let step = match if digits.is_empty() { 1 } else { digits.parse().ok()? } {
            0 => Self::Peel,
            generations if text.starts_with('~') => Self::Ancestor { parent: 0, generations },
            number => Self::Ancestor { parent: number - 1, generations: 1 },
        };
        Some((step, rest))
    }
}

/// What the part before any `~` or `^` names.
fn base_object(cx: &mut Cx, store: &Store, base: &str) -> Result<Option<Oid>> {
    if let Some(id) = parse_oid(base.as_bytes(), store.objects.format) {
        return if_present(cx, store, Some(id));
    }
    let mut parts = base.split("@{");
    let mut name = match parts.next().unwrap_or_default() {
        "@" => b"HEAD".to_vec(),
        name => name.as_bytes().to_vec(),
    };
    while let Some(part) = parts.next() {
        let Some(mark) = part.strip_suffix('}') else { return Ok(None) };
        let next_name = if let Some(count) = mark.strip_prefix('-') {
            if name.is_empty() { earlier_checkout(cx, &store.repository, count)? } else { None }
        } else if mark.eq_ignore_ascii_case("u") || mark.eq_ignore_ascii_case("upstream") {
            upstream(cx, &store.repository, &name)?
        } else if parts.next().is_none() {
            // Only a log holds on to this commit, so it may be pruned.
            let id = logged_value(cx, &store.repository, &name, mark)?;
            return if_present(cx, store, id);
        } else {
            None
        };
        let Some(next_name) = next_name else { return Ok(None) };
        name = next_name;
    }
    // `@{-1}` gives an id for a detached HEAD.
    if let Some(id) = parse_oid(&name, store.objects.format) {
        return if_present(cx, store, Some(id));
    }
    if let Some(id) = refs::find_short(cx, &store.repository, &name)? {
        return Ok(Some(id));
    }
    let name = name.to_str_lossy();
    match name.rsplit_once("-g") {
        // The output of `git describe`.
        Some((_, digits)) => store.commit_with_prefix(cx, digits),
        None => store.object_with_prefix(cx, &name, &[ObjectKind::Commit, ObjectKind::Tag]),
    }
}

fn if_present(cx: &mut Cx, store: &Store, id: Option<Oid>) -> Result<Option<Oid>> {
    match id {
        Some(id) if store.kind_of(cx, &id)?.is_some() => Ok(Some(id)),
        _ => Ok(None),
    }
}

/// `@{-N}`: the branch or commit that was left N switches ago.
fn earlier_checkout(cx: &mut Cx, repository: &Repository, count: &str) -> Result<Option<Vec<u8>>> {
    let Ok(count @ 1..) = count.parse::<usize>() else { return Ok(None) };
    let Some((_, log)) = refs::log(cx, repository, b"HEAD")? else { return Ok(None) };
    let mut switches =
        log.iter().filter_map(|entry| entry.message.strip_prefix(b"checkout: moving from ")?.split_once_str(" to "));
    Ok(switches.nth(count - 1).map(|(left, _)| left.to_vec()))
}

/// `BRANCH@{upstream}`: the ref in which fetches keep the branch that this one merges from.
fn upstream(cx: &mut Cx, repository: &Repository, name: &[u8]) -> Result<Option<Vec<u8>>> {
    let branch = match name {
        b"" | b"HEAD" => refs::current_branch(cx, repository)?,
        _ => Some(name.to_vec()),
    };
    let Some(branch) = branch else { return Ok(None) };
    let settings = config::settings(cx, repository)?;
    let (remotes, merges) = (settings.values("branch", &branch, "remote"), settings.values("branch", &branch, "merge"));
    let (Some(&remote), Some(&merged)) = (remotes.last(), merges.first()) else { return Ok(None) };
    let fetched =
        settings.values("remote", remote, "fetch").into_iter().find_map(|refspec| destination(refspec, merged));
    Ok(match fetched {
        None if remote == b"." => Some(merged.to_vec()),
        fetched => fetched,
    })
}

/// Where a refspec puts the remote's ref of this name.
fn destination(refspec: &[u8], name: &[u8]) -> Option<Vec<u8>> {
    let (from, to) = refspec.strip_prefix(b"+").unwrap_or(refspec).split_once_str(":")?;
    match from.split_once_str("*") {
        Some((before, after)) => Some(to.replacen("*", name.strip_prefix(before)?.strip_suffix(after)?, 1)),
        None if from == name => Some(to.to_vec()),
        None => None,
    }
}

/// `NAME@{N}` and `NAME@{DATE}`. With no name, the log is the current branch's, not HEAD's.
fn logged_value(cx: &mut Cx, repository: &Repository, name: &[u8], mark: &str) -> Result<Option<Oid>> {
    let mut name = name.to_vec();
    if name.is_empty() {
        name = match refs::current_branch(cx, repository)? {
            Some(branch) => [b"refs/heads/", &branch[..]].concat(),
            None => b"HEAD".to_vec(),
        };
    }
    let Some((current, log)) = refs::log(cx, repository, &name)? else { return Ok(None) };
    let time = match mark.parse::<usize>() {
        Ok(0) => return Ok(Some(current)),
        // Git takes a number this large for seconds since the epoch.
        Ok(seconds @ 100_000_000..) => i64::try_from(seconds).ok(),
        Ok(count) if count == log.len() => return Ok(Some(log[count - 1].old)),
        Ok(count) => return Ok(log.get(count).map(|entry| entry.new)),
        Err(_) => parse_date(mark),
    };
    let (Some(time), Some(oldest)) = (time, log.last()) else { return Ok(None) };
    Ok(Some(match log.iter().position(|entry| entry.time <= time) {
        Some(0) if log[0].time < time => current,
        Some(index) => log[index].new,
        None if oldest.old.is_null() => oldest.new,
        None => oldest.old,
    }))
}

/// The clock is no recorded input, so a date such as `yesterday` is reckoned again only when the log changes.
fn parse_date(text: &str) -> Option<i64> {
    let parse = |text: &str| gix_date::parse(text, Some(gix_date::ZonedDateTime::now())).ok();
    Some(parse(text).or_else(|| parse(&text.replace(['.', '_'], " ")))?.seconds)
}

/// An object that a ref leads to is never pruned, so only its absence is worth watching.
fn read(cx: &mut Cx, store: &Store, id: &Oid) -> Result<Option<Object>> {
    match store.objects.read(cx.run, id) {
        Ok(object) => Ok(Some(object)),
        Err(Unread::Fault(error)) => Err(error),
        Err(_) => {
            store.kind_of(cx, id)?;
            Ok(None)
        }
    }
}

/// The commit itself, or the one that a tag leads to.
fn peel(cx: &mut Cx, store: &Store, mut id: Oid) -> Result<Option<Oid>> {
    for _ in 0..MOST_NESTED_TAGS {
        let Some(object) = read(cx, store, &id)? else { break };
        let tagged = object.data.strip_prefix(b"object ").and_then(|rest| rest.get(..id.kind().len_in_hex()));
        match (object.kind, tagged.and_then(|hex| parse_oid(hex, id.kind()))) {
            (ObjectKind::Commit, _) => return Ok(Some(id)),
            (ObjectKind::Tag, Some(target)) => id = target,
            _ => break,
        }
    }
    Ok(None)
}

fn ancestor(cx: &mut Cx, store: &Store, start: Oid, parent: usize, generations: usize) -> Result<Option<Oid>> {
    let Some(mut id) = peel(cx, store, start)? else { return Ok(None) };
    let grafts = &grafts::read(cx, &store.repository)?.parents;
    let mut rewritten = Set::default();
    for _ in 0..generations {
        cx.run.proceed()?;
        // Any loop passes through a commit that is grafted or replaced.
        if (grafts.contains_key(&id) || store.objects.replacements.contains_key(&id)) && !rewritten.insert(id) {
            return Ok(None);
        }
        let next = match (grafts.get(&id), read(cx, store, &id)?) {
            (Some(parents), _) => parents.get(parent).copied(),
            (None, Some(object)) => Commit::parse(&id, &object.data)?.parents.get(parent).copied(),
            (None, None) => None,
        };
        let Some(next) = next else { return Ok(None) };
        id = next;
    }
    Ok(Some(id))
}
