//! The listed sessions.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::database::{DatabaseRow, DatabaseRows};
use super::host::{CheckedRow, HostInputs};
use super::record::{self, Naming, Parsed};
use super::worktree_list::{self, Recorded};
use super::{artifacts, row, state};
use crate::base::diagnostic::quoted;
use crate::base::json::Number;
use crate::base::{Diagnostic, DiagnosticCode, Map, Result, Shared, limits, text};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;
use crate::types::{HostSession, Lifecycle, Liveness, Probe, Proposal, SessionRow, SessionStatus};
use crate::version::Version;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ListedSession {
    pub id: Arc<str>,
    pub path: Arc<str>,
    /// Whether its path is examined for ops.
    pub has_ops: bool,
    /// Its `ops` and its `eval_summary` are still empty.
    pub row: SessionRow,
    naming: Naming,
    sort_key: Number,
}

/// What a session's evals take from its row or its record.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub id: Arc<str>,
    pub path: Arc<str>,
    pub node: Option<String>,
    pub branch: Option<String>,
    pub is_corrupt: bool,
}

impl ListedSession {
    pub fn subject(&self) -> Subject {
        let (node, branch, is_corrupt) = match &self.row {
            SessionRow::Full(row) => {
                (row.node.clone().flatten(), row.branch.clone(), row.status == SessionStatus::Corrupt)
            }
            SessionRow::Host(HostSession { members, .. }) => {
                (members.get("node"), members.get("branch"), members.get("status") == Some(SessionStatus::Corrupt))
            }
        };
        Subject { id: self.id.clone(), path: self.path.clone(), node, branch, is_corrupt }
    }

    pub fn is_live(&self) -> bool {
        let liveness = match &self.row {
            SessionRow::Full(row) => Some(row.liveness),
            SessionRow::Host(row) => row.members.get("liveness"),
        };
        matches!(liveness, Some(Liveness::Online | Liveness::Starting))
    }

    pub fn is_archived(&self) -> bool {
        matches!(&self.row, SessionRow::Host(row) if row.members.get("archived") == Some(true))
    }
}

impl SessionList {
    pub fn empty() -> Self {
        Self {
            sessions: Vec::new(),
            authors: Shared([].into()),
            roots: Shared([].into()),
            records: Vec::new(),
            worktrees: Vec::new(),
        }
    }

    /// The session of this id, whether it has a row or only a record.
    pub fn subject(&self, id: &str) -> Option<Subject> {
        if let Some(session) = self.sessions.iter().find(|session| *session.id == *id) {
            return Some(session.subject());
        }
        let record = self.records.iter().filter_map(|parsed| parsed.usable()).find(|record| record.id == id)?;
        let (node, branch) = (record.node.clone(), record.branch.clone());
        Some(Subject { id: id.into(), path: record.path.as_str().into(), node, branch, is_corrupt: false })
    }
}

/// What overlays take from a session.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Author {
    pub path: Arc<str>,
    pub naming: Naming,
    /// The last row with this path.
    pub seed: Arc<str>,
}

#[derive(PartialEq, Eq)]
pub struct SessionList {
    /// In row order.
    pub sessions: Vec<Shared<ListedSession>>,
    /// In store order. It keeps its address while only rows change.
    pub authors: Shared<[Author]>,
    /// The distinct paths that are examined, in byte order. Likewise.
    pub roots: Shared<[Arc<str>]>,
    /// All of them, in store order.
    pub records: Vec<Arc<Parsed>>,
    pub worktrees: Vec<Recorded>,
}

/// A project's session store, and what it takes to read it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Store {
    pub folder: Entry,
    /// Where a relative path starts from.
    pub base: Entry,
    /// The folder that SpexCode puts uploaded files into.
    pub uploads: Arc<Path>,
    pub version: Version,
}

/// A record with its folder.
type Stored = (Entry, Arc<Parsed>);

/// The records that can have a row, in store order. Most records of a long-lived project are
/// closed and cannot, so a change to a lifecycle or a probe visits none of those.
pub fn records(cx: &mut Cx, store: &Store) -> Result<Arc<[Stored]>> {
    cx.memo(store.clone(), |cx, store| {
        let listing = store.folder.subfolders(cx)?;
        listing.required(store.folder.path())?;
        let records = cx.map(&Vec::from_iter(listing.of(Listed::Folder)), |cx, name| {
            let folder = store.folder.child(name)?;
            Ok(parsed(cx, &folder, store.version)?.map(|record| (folder, record)))
        })?;
        Ok(records.into_iter().flatten().filter(|(_, record)| **record != Parsed::Unlisted).collect())
    })
}

/// `database` is `None` if the version has none, or it cannot be used.
pub fn of(
    cx: &mut Cx,
    store: &Store,
    database: Option<&DatabaseRows>,
    host: &HostInputs,
) -> Result<Shared<SessionList>> {
    // The database is that of all projects. Only this one's part goes into the key.
    let mut own_rows = None;
    if let Some(database) = database.filter(|_| host.rows.is_none()) {
        let records = records(cx, store)?;
        let found = records.iter().filter_map(|(_, parsed)| database.get_key_value(&parsed.usable()?.id));
        own_rows = Some(BTreeMap::from_iter(found.map(|(id, row)| (id.clone(), row.clone()))));
    }
    let session_list = cx.memo(
        (store.clone(), own_rows, host.probes.clone(), host.rows.clone()),
        |cx, (store, database, probes, rows)| {
            let records = records(cx, store)?;
            // Each with the folder name that gives its place in store order.
            let mut listed: Vec<(&OsStr, Shared<ListedSession>)> = Vec::new();
            if let Some(rows) = &**rows {
                let by_id: Map<&str, _> = records
                    .iter()
                    .filter_map(|(folder, parsed)| Some((parsed.usable()?.id.as_str(), (folder.name(), parsed))))
                    .collect();
                for row in rows {
                    let (name, parsed) = by_id
                        .get(row.id.as_str())
                        .map_or((OsStr::new(&row.id), None), |(name, parsed)| (name, parsed.usable()));
                    listed.push((name, of_host(cx, row, parsed.map_or(&row.naming, |record| &record.naming))?));
                }
            } else {
                for (folder, parsed) in records.iter() {
                    let id = parsed.usable().map(|record| &record.id);
                    let probe = id.and_then(|id| probes.get(id)).cloned();
                    let in_database = match database.as_ref().zip(id) {
                        Some((rows, id)) => rows.get(id).cloned().map_or(InDatabase::Missing, InDatabase::Row),
                        None => InDatabase::Unread,
                    };
                    let session = of_record(cx, store, folder, probe, in_database)?;
                    listed.extend(session.map(|session| (folder.name(), Shared(session))));
                }
                let order = |a: &ListedSession, b: &ListedSession| {
                    (a.sort_key.0 + 0.0)
                        .total_cmp(&(b.sort_key.0 + 0.0))
                        .then_with(|| text::dictionary_order(&a.id, &b.id))
                };
                listed.sort_by(|(_, a), (_, b)| order(a, b));
            }

            let sessions: Vec<_> = listed.iter().map(|(_, session)| session.clone()).collect();
            let seeds: Map<&str, &Arc<str>> = sessions.iter().map(|session| (&*session.path, &session.id)).collect();
            listed.retain(|(_, session)| session.has_ops);
            listed.sort_by_key(|(name, _)| *name);
            let author = |session: &ListedSession| Author {
                path: session.path.clone(),
                naming: session.naming.clone(),
                seed: seeds[&*session.path].clone(),
            };
            let authors: Arc<[_]> = listed.iter().map(|(_, session)| author(session)).collect();
            let mut roots: Vec<_> = authors.iter().map(|author| author.path.clone()).collect();
            roots.sort();
            roots.dedup();
            let worktrees = worktree_list::of(cx, &store.base, &records)?;
            let records = records.iter().map(|(_, parsed)| parsed.clone()).collect();
            Ok(Arc::new(SessionList {
                authors: cx.intern(authors)?,
                roots: cx.intern(roots.into())?,
                sessions,
                records,
                worktrees,
            }))
        },
    )?;
    Ok(Shared(session_list))
}

fn parsed(cx: &mut Cx, folder: &Entry, version: Version) -> Result<Option<Arc<Parsed>>> {
    cx.memo((folder.clone(), version), |cx, (folder, version)| {
        let file = folder.child(version.rules().record_file)?;
        let parsed = file.parse(cx, limits::TEXT_FILE, |text, flaws| Arc::new(record::parse(text, *version, flaws)))?;
        if let Some(Parsed::Corrupt(reason)) = parsed.as_deref() {
            cx.report([Diagnostic::new(
                DiagnosticCode::RecordMalformed,
                file.path(),
                format!("the session record is unusable: {reason}"),
                "fix this file, or close the session",
            )]);
        }
        if let Some(name) = version.rules().former_record_file.filter(|_| !file.exists(cx)) {
            let former = folder.child(name)?;
            if former.exists(cx) {
                cx.report([Diagnostic::new(
                    DiagnosticCode::RecordNotMigrated,
                    former.path(),
                    format!("SpexCode {version} has not migrated this session's record yet, so it is left out"),
                    format!("run a session command of SpexCode {version}"),
                )]);
            }
        }
        Ok(parsed)
    })
}

/// What the session database has on a record.
#[derive(PartialEq, Eq, Hash)]
enum InDatabase {
    /// There is none, or it cannot be used.
    Unread,
    Missing,
    Row(Arc<DatabaseRow>),
}

fn of_record(
    cx: &mut Cx,
    store: &Store,
    folder: &Entry,
    probe: Option<Probe>,
    in_database: InDatabase,
) -> Result<Option<Arc<ListedSession>>> {
    cx.memo((store.clone(), folder.clone(), probe, in_database), |cx, (store, folder, probe, in_database)| {
        cx.run.stats.session_rows.bump();
        let rules = store.version.rules();
        let (file, probe) = (folder.path().join(rules.record_file), probe.clone().unwrap_or_default());
        let parsed = parsed(cx, folder, store.version)?;
        let record = match parsed.as_deref() {
            None | Some(Parsed::Unlisted) => return Ok(None),
            Some(Parsed::Corrupt(reason)) => {
                let id = folder.name().to_string_lossy();
                return Ok(Some(Arc::new(ListedSession {
                    row: SessionRow::Full(row::corrupt(&id, &file, reason, rules)),
                    id: id.into(),
                    path: "".into(),
                    has_ops: false,
                    naming: Naming::default(),
                    sort_key: Number(0.0),
                })));
            }
            Some(Parsed::Usable(record)) => &**record,
        };
        // A cold record has no row wherever its path leads, so that path stays out of the record.
        if state::of(record, &probe, true, rules).is_none() {
            return Ok(None);
        }
        let record = match in_database {
            InDatabase::Unread if !rules.has_session_database => record,
            InDatabase::Unread => return Ok(None),
            InDatabase::Missing => {
                let cause = "the session database has no row for this session, so it is left out";
                let remedy = "unless it is just being created, close the session or remove its folder";
                cx.report([Diagnostic::new(DiagnosticCode::RecordNotInDatabase, &file, cause, remedy)]);
                return Ok(None);
            }
            InDatabase::Row(row) => {
                report_unknown_words(cx, &file, row);
                &record.with(row)
            }
        };
        let path_exists = store.base.resolve(cx, &record.path)?.exists(cx);
        let Some(state) = state::of(record, &probe, path_exists, rules) else { return Ok(None) };
        let artifacts = artifacts::of(cx, store, &record.id)?;
        Ok(Some(Arc::new(ListedSession {
            id: record.id.as_str().into(),
            path: record.path.as_str().into(),
            has_ops: true,
            row: SessionRow::Full(row::usable(record, &artifacts, &probe, &state, rules)),
            naming: record.naming.clone(),
            sort_key: record.sort_key.unwrap_or(record.created),
        })))
    })
}

fn report_unknown_words(cx: &mut Cx, record: &Path, row: &DatabaseRow) {
    let mut report = |column: &str, word: &str, outcome: &str| {
        let cause =
            format!("the session database gives this session the unknown {column} {}, which {outcome}", quoted(word));
        cx.report([Diagnostic::new(
            DiagnosticCode::ValueUnknown,
            record,
            cause,
            "have the session declare its state again",
        )]);
    };
    if Lifecycle::named(&row.status).is_none() {
        report("status", &row.status, "is read as active");
    }
    if let Some(word) = row.proposal.as_ref().filter(|word| !word.is_empty() && Proposal::named(word).is_none()) {
        report("proposal", word, "is not read");
    }
}

fn of_host(cx: &mut Cx, row: &CheckedRow, naming: &Naming) -> Result<Shared<ListedSession>> {
    cx.intern(Arc::new(ListedSession {
        id: row.id.as_str().into(),
        path: row.path.as_str().into(),
        has_ops: !row.archived && !row.path.is_empty(),
        row: SessionRow::Host(HostSession {
            members: row.members.clone(),
            source: row.path.clone(),
            ops: Vec::new(),
            eval_summary: None,
        }),
        naming: naming.clone(),
        sort_key: Number(0.0),
    }))
}
