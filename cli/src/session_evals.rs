//! `boardcache session-evals`.

use std::collections::BTreeMap;
use std::path::Path;

use boardcache::types::{EvalCounts, Session, SessionRow};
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

/// The session that a word stands for, as in `spex`: its id or the start of it, its branch, its node, or `.` for the
/// caller's own. `folder` is where the caller is.
fn id_of(word: &str, sessions: &[Session], folder: &Path) -> Outcome<String> {
    let (word, folder) = (word.strip_prefix('@').unwrap_or(word), folder.canonicalize()?);
    let own_id = std::env::var("SPEXCODE_SESSION_ID").ok();
    let is_meant = |session: &&Session| match word {
        "" => false,
        "." => {
            own_id.as_ref() == Some(&session.id)
                || Path::new(&session.path).canonicalize().is_ok_and(|it| folder.starts_with(it))
        }
        _ => {
            session.id.starts_with(word)
                || [session.branch.clone(), session.node.clone().flatten()].contains(&Some(word.into()))
        }
    };
    match &Vec::from_iter(sessions.iter().filter(is_meant).map(|session| session.id.as_str()))[..] {
        [id] => Ok(id.to_string()),
        // A session may have a record and no row.
        ids if ids.is_empty() || ids.contains(&word) => Ok(word.into()),
        ids => Err(format!("{word:?} stands for several sessions; name one of {}", ids.join(", ")).into()),
    }
}

/// The evals of these sessions or, with none, of every session that has a row. One that fails costs only its own.
pub fn json(cache: &Cache, board: &Board, folder: &Path, words: &[String]) -> Outcome<String> {
    let rows = board.data()?.sessions.into_iter();
    let sessions: Vec<Session> =
        rows.filter_map(|row| if let SessionRow::Full(row) = row { Some(row) } else { None }).collect();
    let mut ids = words.iter().map(|word| id_of(word, &sessions, folder)).collect::<Outcome<Vec<_>>>()?;
    if words.is_empty() {
        ids.extend(sessions.into_iter().map(|session| session.id));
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
