//! What git tells its `reference-transaction` hook: the refs that it is about to move.

use bstr::ByteSlice;

use super::repository::{Checkout, Folders, Repository, read_file};
use super::{Oid, parse_oid, refs};
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result, Shared, text};
use crate::inputs::Listed;
use crate::memo::Cx;

/// A transaction, and all that may name its commits already.
pub struct Updates {
    /// What HEAD or a branch is to be moved to. What a ref or a log names already is left out.
    pub targets: Vec<Oid>,
    /// What the refs name, with the HEAD of each work tree and what is being fetched.
    pub tips: Vec<Oid>,
    /// What the logs of HEAD and of the branches that move have named, each with the time of its entry.
    pub logged: Vec<(Oid, i64)>,
}

/// `input` has a line `OLD NEW REF` for each ref.
pub fn read(cx: &mut Cx, repository: &Repository, input: &str) -> Result<Updates> {
    let (mut moves, mut tips) = (Vec::new(), Vec::new());
    for line in text::lines(input).filter(|line| !text::is_blank(line)) {
        let [_, new, name] = Vec::from_iter(line.split(' '))[..] else {
            return Err(Error::invalid(format!(
                "the line {} is not `OLD NEW REF`, as git gives them to its reference-transaction hook",
                quoted(line)
            )));
        };
        // A symbolic ref has a name in place of an id.
        let Some(new) = parse_oid(new.as_bytes(), repository.format).filter(|id| !id.is_null()) else { continue };
        if name == "HEAD" || name.starts_with("refs/heads/") {
            moves.push((name, new));
        } else if name.starts_with("refs/") {
            tips.push(new);
        }
    }
    if moves.is_empty() {
        return Ok(Updates { targets: Vec::new(), tips, logged: Vec::new() });
    }

    let fetched = read_file(cx, &repository.git, "FETCH_HEAD")?;
    // `git fetch --atomic` empties that file at its start, and fills it only after the refs have moved. It never moves
    // the branch that is checked out.
    if fetched.as_ref().is_some_and(Vec::is_empty) {
        let current = refs::current_branch(cx, repository)?;
        moves.retain(|(name, _)| {
            name.strip_prefix("refs/heads/").is_none_or(|it| current.as_deref() == Some(it.as_bytes()))
        });
    }
    let fetched = fetched.iter().flat_map(|file| file.lines()).filter_map(|line| line.split_str("\t").next());
    tips.extend(fetched.filter_map(|hex| parse_oid(hex, repository.format)));
    tips.extend(refs::tips(cx, repository)?);
    tips.extend(heads(cx, repository)?);

    let mut logged = Vec::new();
    for name in text::distinct(moves.iter().map(|(name, _)| *name).chain(["HEAD"])) {
        let log = refs::log(cx, repository, name.as_bytes())?;
        let entries = log.iter().flat_map(|(_, entries)| entries.iter());
        logged.extend(entries.flat_map(|entry| [(entry.old, entry.time), (entry.new, entry.time)]));
    }
    let mut targets = text::distinct(moves.into_iter().map(|(_, new)| new));
    targets.retain(|new| !tips.contains(new) && !logged.iter().any(|(id, _)| id == new));
    Ok(Updates { targets, tips, logged })
}

/// The HEAD of each work tree.
fn heads(cx: &mut Cx, repository: &Repository) -> Result<Vec<Oid>> {
    let registry = repository.common.resolve(cx, "worktrees")?;
    let mut folders = vec![repository.common.clone()];
    for name in registry.subfolders(cx)?.of(Listed::Folder) {
        folders.push(registry.child(name)?);
    }
    let mut heads = Vec::new();
    for git in folders {
        let folders = Folders { git, ..repository.folders.clone() };
        let other = Shared::new(Checkout { folders, format: repository.format, reftable: repository.reftable });
        heads.extend(refs::find(cx, &other, "HEAD").or_else(|error| error.unless_damage(None))?);
    }
    Ok(heads)
}
