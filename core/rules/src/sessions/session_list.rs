//! The listed sessions, in order.

use std::ffi::OsStr;
use std::sync::Arc;

use super::database::DatabaseRows;
use super::host::{CheckedRow, HostInputs};
use super::listed::{self, InDatabase, ListedSession, Subject};
use super::record::Naming;
use super::store::{self, Records, Store};
use crate::base::{Map, Result, Set, Shared, SortedMap, text};
use crate::memo::Cx;

/// What overlays take from a session.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Author {
    pub path: Arc<str>,
    pub naming: Naming,
    /// The last row with this path.
    pub seed: Arc<str>,
}

/// The sessions whose rows are made from their records, by the name of each record's folder.
type OwnRows = SortedMap<Box<OsStr>, Shared<ListedSession>>;

#[derive(Clone, PartialEq, Eq)]
pub struct SessionList {
    /// In row order.
    pub sessions: Vec<Shared<ListedSession>>,
    /// Whether their ids are distinct and none is empty.
    pub has_usable_ids: bool,
    /// In store order. It keeps its address while only rows change.
    pub authors: Shared<[Author]>,
    /// The distinct paths that are examined, in byte order. Likewise.
    pub roots: Shared<[Arc<str>]>,
    pub records: Records,
    /// `None` if the host gives the rows.
    own_rows: Option<OwnRows>,
}

impl SessionList {
    pub fn empty() -> Self {
        Self::in_order(Vec::new(), Records::default(), None)
    }

    /// The session of this id, whether it has a row or only a record.
    pub fn subject(&self, id: &str) -> Option<Subject> {
        if let Some(session) = self.sessions.iter().find(|session| *session.id == *id) {
            return Some(session.subject());
        }
        let record = self.records.values().filter_map(|it| it.parsed.usable()).find(|record| record.id == id)?;
        let (node, branch) = (record.node.clone(), record.branch.clone());
        Some(Subject { id: id.into(), path: record.path.as_str().into(), node, branch, is_corrupt: false })
    }

    /// `listed` is in row order, and has with each session the name that gives its place in store order.
    fn in_order(mut listed: Vec<(&OsStr, Shared<ListedSession>)>, records: Records, previous: Option<&Self>) -> Self {
        let sessions: Vec<_> = listed.iter().map(|(_, session)| session.clone()).collect();
        let seeds: Map<&str, &Arc<str>> = sessions.iter().map(|session| (&*session.path, &session.id)).collect();
        listed.retain(|(_, session)| session.has_ops);
        listed.sort_by_key(|(name, _)| *name);
        let author = |session: &ListedSession| Author {
            path: session.path.clone(),
            naming: session.naming.clone(),
            seed: seeds[&*session.path].clone(),
        };
        let authors: Vec<_> = listed.iter().map(|(_, session)| author(session)).collect();
        let mut roots: Vec<_> = authors.iter().map(|author| author.path.clone()).collect();
        roots.sort();
        roots.dedup();
        let ids: Set<_> = sessions.iter().map(|session| &*session.id).collect();
        Self {
            has_usable_ids: ids.len() == sessions.len() && !ids.contains(""),
            authors: old_if_equal(previous.map(|previous| &previous.authors), authors),
            roots: old_if_equal(previous.map(|previous| &previous.roots), roots),
            sessions,
            records,
            own_rows: None,
        }
    }

    fn of_own_rows(rows: OwnRows, records: Records, previous: Option<&Self>) -> Self {
        let list = previous.and_then(|previous| previous.with_rows_replaced(&rows)).unwrap_or_else(|| {
            let mut listed: Vec<_> = rows.iter().map(|(name, session)| (&**name, session.clone())).collect();
            listed.sort_by(|(_, a), (_, b)| {
                (a.sort_key.0 + 0.0).total_cmp(&(b.sort_key.0 + 0.0)).then_with(|| text::dictionary_order(&a.id, &b.id))
            });
            Self::in_order(listed, Records::default(), previous)
        });
        Self { records, own_rows: Some(rows), ..list }
    }

    /// `None` unless every session keeps its place, and all that overlays take from it.
    fn with_rows_replaced(&self, rows: &OwnRows) -> Option<Self> {
        let mut replacements = Map::default();
        for change in self.own_rows.as_ref()?.changes_to(rows) {
            let (old, new) = change.old.zip(change.new).filter(|(old, new)| {
                (&old.id, &old.path, old.has_ops, &old.naming, old.sort_key)
                    == (&new.id, &new.path, new.has_ops, &new.naming, new.sort_key)
            })?;
            replacements.insert(old, new);
        }
        let mut list = self.clone();
        for session in &mut list.sessions {
            if let Some(&new) = replacements.get(session) {
                *session = new.clone();
            }
        }
        Some(list)
    }
}

fn old_if_equal<T: PartialEq>(old: Option<&Shared<[T]>>, new: Vec<T>) -> Shared<[T]> {
    old.filter(|old| ***old == *new).cloned().unwrap_or_else(|| Shared(new.into()))
}

/// `database` has its rows and whether they are stale, and is `None` if there are none. An equal list is `previous` itself.
pub fn of(
    cx: &mut Cx,
    store: &Store,
    database: Option<(&DatabaseRows, bool)>,
    host: &HostInputs,
    previous: Option<&Shared<SessionList>>,
) -> Result<Shared<SessionList>> {
    let (records, old) = (store::records(cx, store)?, previous.map(|previous| &**previous));
    let list = match &*host.rows {
        Some(rows) => SessionList::in_order(of_host(cx, rows, &records)?, records.clone(), old),
        None => SessionList::of_own_rows(own_rows(cx, store, &records, database, host)?, records, old),
    };
    Ok(previous.filter(|previous| ***previous == list).cloned().unwrap_or_else(|| Shared::new(list)))
}

fn own_rows(
    cx: &mut Cx,
    store: &Store,
    records: &Records,
    database: Option<(&DatabaseRows, bool)>,
    host: &HostInputs,
) -> Result<OwnRows> {
    let database = database.map(|(rows, is_stale)| cx.intern(rows.clone()).map(|rows| (rows, is_stale))).transpose()?;
    let context = (store.clone(), database, host.probes.clone());
    cx.memo((context, records.by_address()), |cx, (context, records)| {
        cx.map_values(context, records, |cx, (store, database, probes), _, stored| {
            let id = stored.parsed.usable().map(|record| &record.id);
            let in_database = match database.as_ref().zip(id) {
                Some(((rows, is_stale), id)) => match rows.get(id) {
                    Some(row) => InDatabase::Row(row.clone()),
                    None if *is_stale => InDatabase::Unread,
                    None => InDatabase::Missing,
                },
                None => InDatabase::Unread,
            };
            let probe = id.and_then(|id| probes.get(id)).cloned();
            Ok(listed::of_record(cx, store, &stored.folder, probe, in_database)?.map(Shared))
        })
    })
}

/// Each with the name of its record's folder, or else its id.
fn of_host<'a>(
    cx: &mut Cx,
    rows: &'a [Arc<CheckedRow>],
    records: &'a Records,
) -> Result<Vec<(&'a OsStr, Shared<ListedSession>)>> {
    let usable = records.iter().filter_map(|(name, stored)| Some((&**name, stored.parsed.usable()?)));
    let by_id: Map<&str, _> = usable.map(|(name, record)| (record.id.as_str(), (name, &record.naming))).collect();
    let session = |row: &'a Arc<CheckedRow>| {
        let (name, naming) = by_id.get(row.id.as_str()).copied().unwrap_or((OsStr::new(&row.id), &row.naming));
        Ok((name, listed::of_host(cx, row, naming)?))
    };
    rows.iter().map(session).collect()
}
