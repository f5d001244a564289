//! `boardcache session-evals`.

use std::collections::BTreeMap;

use boardcache::types::{EvalCounts, SessionRow};
use boardcache::{Board, Cache, Cancel, ErrorKind};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{Outcome, terminal};

#[derive(Serialize)]
#[serde(untagged)]
enum Printed {
    Evals { summary: EvalCounts, model: Box<RawValue> },
    Failed { error: bool },
}

/// The evals of these sessions or, with none, of every session that has a row. One that fails costs only its own.
pub fn json(cache: &Cache, board: &Board, mut ids: Vec<String>) -> Outcome<String> {
    if ids.is_empty() {
        let rows = board.data()?.sessions.into_iter();
        ids.extend(rows.filter_map(|row| if let SessionRow::Full(row) = row { Some(row.id) } else { None }));
    }
    let mut printed = BTreeMap::new();
    for id in ids {
        let evals = match cache.session_evals_after_read(&id, &Cancel::default()) {
            Ok(Some(evals)) => evals,
            Ok(None) => return Err(format!("there is no session {id:?}").into()),
            Err(error) if error.kind() == ErrorKind::Repository => {
                terminal::warn(error.message());
                printed.insert(id, Printed::Failed { error: true });
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        for diagnostic in evals.diagnostics() {
            terminal::warn(&diagnostic.to_string());
        }
        let model = RawValue::from_string(evals.model_json().into())?;
        printed.insert(id, Printed::Evals { summary: evals.summary(), model });
    }
    Ok(serde_json::to_string(&printed)?)
}
