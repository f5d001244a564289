//! The listed sessions.

use std::ffi::OsStr;
use std::sync::Arc;

use super::host::{CheckedRow, HostInputs};
use super::record::{self, Naming, Parsed};
use super::worktree_list::{self, Recorded};
use super::{artifacts, row, state};
use crate::base::json::{Number, Value};
use crate::base::{Diagnostic, DiagnosticCode, Map, Result, Shared, limits, text};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;
use crate::types::{HostSession, Liveness, Probe, SessionRow, SessionStatus};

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
            SessionRow::Full(row) => (row.node.clone(), row.branch.clone(), row.status == SessionStatus::Corrupt),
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

/// `base` is where a relative path starts from.
pub fn of(cx: &mut Cx, store: &Entry, base: &Entry, host: &HostInputs) -> Result<Shared<SessionList>> {
    let session_list = cx.memo(
        (store.clone(), base.clone(), host.probes.clone(), host.rows.clone()),
        |cx, (store, base, probes, rows)| {
            let listing = store.subfolders(cx)?;
            listing.required(store.path())?;
            let names: Vec<_> = listing.of(Listed::Folder).collect();
            let records =
                cx.map(&names, |cx, name| Ok(parsed(cx, &store.child(name)?)?.map(|record| (*name, record))))?;
            let records: Vec<_> = records.into_iter().flatten().collect();
            // Each with the folder name that gives its place in store order.
            let mut listed: Vec<(&OsStr, Shared<ListedSession>)> = Vec::new();
            if let Some(rows) = &**rows {
                let by_id: Map<&str, _> = records
                    .iter()
                    .filter_map(|(name, parsed)| Some((parsed.usable()?.id.as_str(), (*name, parsed))))
                    .collect();
                for row in rows {
                    let (name, parsed) = by_id
                        .get(row.id.as_str())
                        .map_or((OsStr::new(&row.id), None), |(name, parsed)| (name, parsed.usable()));
                    listed.push((name, of_host(cx, row, parsed.map_or(&row.naming, |record| &record.naming))?));
                }
            } else {
                for (name, parsed) in &records {
                    let probe = parsed.usable().and_then(|record| probes.get(&record.id)).cloned();
                    listed.extend(
                        of_record(cx, store.child(name)?, base, probe)?.map(|session| (*name, Shared(session))),
                    );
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
            let worktrees = worktree_list::of(cx, base, &records)?;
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

fn parsed(cx: &mut Cx, folder: &Entry) -> Result<Option<Arc<Parsed>>> {
    cx.memo(folder.clone(), |cx, folder| {
        let file = folder.child("session.json")?;
        let parsed = file.parse(cx, limits::TEXT_FILE, |text, flaws| Arc::new(record::parse(text, flaws)))?;
        if let Some(Parsed::Corrupt(reason)) = parsed.as_deref() {
            cx.report([Diagnostic::new(
                DiagnosticCode::RecordMalformed,
                file.path(),
                format!("the session record is unusable: {reason}"),
                "mend it, or close the session",
            )]);
        }
        Ok(parsed)
    })
}

fn of_record(cx: &mut Cx, folder: Entry, base: &Entry, probe: Option<Probe>) -> Result<Option<Arc<ListedSession>>> {
    cx.memo((folder, base.clone(), probe), |cx, (folder, base, probe)| {
        let session = match parsed(cx, folder)?.as_deref() {
            None | Some(Parsed::Ungoverned) => None,
            Some(Parsed::Corrupt(reason)) => {
                let id = folder.name().to_string_lossy();
                let row = SessionRow::Full(row::corrupt(&id, &folder.path().join("session.json"), reason));
                Some(ListedSession {
                    id: id.into(),
                    path: "".into(),
                    has_ops: false,
                    row,
                    naming: Naming::default(),
                    sort_key: Number(0.0),
                })
            }
            Some(Parsed::Usable(record)) => {
                let probe = probe.clone().unwrap_or_default();
                // A cold record has no row wherever its path leads, so that path stays out of the record.
                let path_exists =
                    state::of(record, &probe, true).is_some() && base.resolve(cx, &record.path)?.exists(cx);
                let Some(state) = state::of(record, &probe, path_exists) else { return Ok(None) };
                Some(ListedSession {
                    id: record.id.as_str().into(),
                    path: record.path.as_str().into(),
                    has_ops: true,
                    row: SessionRow::Full(row::usable(
                        record,
                        &*artifacts::of(cx, folder.parent(), &record.id)?,
                        &probe,
                        &state,
                    )),
                    naming: record.naming.clone(),
                    sort_key: record.sort_key.unwrap_or(record.created),
                })
            }
        };
        Ok(session.map(Arc::new))
    })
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
            eval_summary: Value::NULL.into(),
        }),
        naming: naming.clone(),
        sort_key: Number(0.0),
    }))
}
