//! The reftables of one git folder. A newer table's record hides an older one's.

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_hash::Kind as Format;

use super::reftable::{Fault, Refs, Reftable};
use super::{LogEntry, Target};
use crate::base::{Error, ErrorExt, Result, Shared, limits};
use crate::git::os_path;
use crate::git::repository::read_file;
use crate::inputs::{Content, Entry};
use crate::memo::Cx;

/// Git merges tables as it goes, so that there are rarely more than twenty.
const MOST_TABLES: usize = 10_000;

/// The refs of each table, oldest first.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Stack(Arc<[Shared<Refs>]>);

impl Stack {
    pub fn find(&self, name: &[u8]) -> Option<&Target> {
        self.0.iter().rev().find_map(|refs| refs.get(name))?.as_ref()
    }

    pub fn starting_with(&self, prefix: &[u8]) -> BTreeMap<Vec<u8>, Target> {
        let mut found = BTreeMap::new();
        for refs in self.0.iter() {
            for (name, target) in refs.range(prefix.to_vec()..).take_while(|(name, _)| name.starts_with(prefix)) {
                match target {
                    Some(target) => found.insert(name.clone(), target.clone()),
                    None => found.remove(name),
                };
            }
        }
        found
    }
}

pub(super) fn of(cx: &mut Cx, git: &Entry, format: Format) -> Result<Stack> {
    cx.memo((git.clone(), format), |cx, (git, format)| {
        let mut tables = Vec::new();
        for file in table_files(cx, git)? {
            // A memo for each table, so that an update costs only the tables that it wrote.
            tables.push(cx.memo((git.clone(), file, *format), |cx, (git, file, format)| {
                read_table(cx, git, file, *format, |table| table.refs()).map(Shared::new)
            })?);
        }
        Ok(Stack(tables.into()))
    })
}

/// Newest first.
pub(super) fn log(cx: &mut Cx, git: &Entry, format: Format, name: &[u8]) -> Result<Option<Vec<LogEntry>>> {
    let mut by_update = BTreeMap::new();
    for file in table_files(cx, git)? {
        cx.run.proceed()?;
        by_update.extend(read_table(cx, git, &file, format, |table| table.log(name))?);
    }
    let mut entries: Vec<LogEntry> = by_update.into_values().rev().flatten().collect();
    if entries.is_empty() {
        return Ok(None);
    }
    // An entry with two null ids only says that the log exists.
    entries.retain(|entry| !(entry.old.is_null() && entry.new.is_null()));
    Ok(Some(entries))
}

fn table_files(cx: &mut Cx, git: &Entry) -> Result<Vec<Entry>> {
    let folder = git.resolve(cx, "reftable")?;
    let list = read_file(cx, &folder, "tables.list")?.unwrap_or_default();
    let names = list.lines().filter(|name| !name.is_empty());
    if names.clone().count() > MOST_TABLES {
        let folder = folder.path().display();
        return Err(Error::repository(format!("{folder} has more than {MOST_TABLES} tables; run `git pack-refs`")));
    }
    names.map(|name| folder.resolve(cx, os_path(name))).collect()
}

fn read_table<T>(
    cx: &mut Cx,
    git: &Entry,
    file: &Entry,
    format: Format,
    read: impl FnOnce(&Reftable) -> Result<T, Fault>,
) -> Result<T> {
    let cause = match file.read(cx, limits::GIT_TABLE)? {
        Content::Bytes(bytes) => match Reftable::open(&bytes, format).and_then(|table| read(&table)) {
            Ok(found) => return Ok(found),
            Err(Fault::Damaged) => "is damaged; restore it from a backup, or clone again".into(),
            Err(Fault::TooLarge) => {
                format!(
                    "unpacks to more than {}; delete refs, or expire their logs",
                    limits::describe(limits::GIT_TABLE)
                )
            }
        },
        Content::Refused(cause) => format!("{cause}; make it a regular, readable file within the size limit"),
        Content::Absent => {
            // Git deletes the tables that it has merged only after it has rewritten the list.
            git.resolve(cx, "reftable/tables.list")?.confirm()?;
            "is listed but missing; restore it from a backup, or clone again".into()
        }
    };
    Err(Error::repository(format!("the reftable {} {cause}", file.path().display())))
}
