//! One session's row, from its record or from the host.

use std::path::Path;
use std::sync::Arc;

use super::database::DatabaseRow;
use super::host::CheckedRow;
use super::record::{Naming, Parsed};
use super::store::{Store, parsed};
use super::{artifacts, row, state};
use crate::base::diagnostic::quoted;
use crate::base::json::Number;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Result, Shared};
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::types::{HostSession, Lifecycle, Liveness, Probe, Proposal, Session, SessionRow, SessionStatus};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ListedSession {
    pub id: Arc<str>,
    pub path: Arc<str>,
    /// Whether its path is examined for ops.
    pub has_ops: bool,
    /// Its `ops` and its `eval_summary` are still empty.
    pub row: SessionRow,
    pub(super) naming: Naming,
    pub(super) sort_key: Number,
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

/// What the session database has on a record.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum InDatabase {
    /// There is none, or it cannot be used.
    Unread,
    Missing,
    Row(Arc<DatabaseRow>),
}

pub(super) fn of_record(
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
        let stale = matches!(in_database, InDatabase::Row(row) if row.is_stale).then_some(true);
        Ok(Some(Arc::new(ListedSession {
            id: record.id.as_str().into(),
            path: record.path.as_str().into(),
            has_ops: true,
            row: SessionRow::Full(Session { stale, ..row::usable(record, &artifacts, &probe, &state, rules) }),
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

pub(super) fn of_host(cx: &mut Cx, row: &CheckedRow, naming: &Naming) -> Result<Shared<ListedSession>> {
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
