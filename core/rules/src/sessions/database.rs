//! The session database: one SQLite file for all of a user's projects, with each session's lifecycle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::json::Document;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, ErrorExt, Result, limits};
use crate::inputs::{Entry, Environment, Kind};
use crate::memo::Cx;

const PATH_VARIABLE: &str = "SPEX_SESSION_DATABASE_PATH";
const CONFIG_VARIABLE: &str = "SPEX_SESSION_CONFIG";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DatabaseRow {
    pub status: String,
    pub proposal: Option<String>,
    pub note: Option<String>,
    pub parent: Option<String>,
    /// The database cannot be read, and this is what it last held.
    pub is_stale: bool,
}

/// Those of one project's sessions, by their ids.
pub type DatabaseRows = Arc<BTreeMap<String, Arc<DatabaseRow>>>;

pub fn marked_stale(rows: &DatabaseRows) -> DatabaseRows {
    let stale = |row: &DatabaseRow| Arc::new(DatabaseRow { is_stale: true, ..row.clone() });
    Arc::new(rows.iter().map(|(id, row)| (id.clone(), stale(row))).collect())
}

/// A value, or why the sessions have to do without it.
pub type Available<T> = std::result::Result<T, Diagnostic>;

fn unusable(path: &Path, cause: impl std::fmt::Display, remedy: &str) -> Diagnostic {
    let cause = format!("{cause}, so each session is shown as it was last read, or else left out");
    Diagnostic::new(DiagnosticCode::SessionDatabaseUnusable, path, cause, remedy)
}

fn path(cx: &mut Cx, base: &Entry, environment: &Environment, home: &Path) -> Result<Available<PathBuf>> {
    let path = match (environment.path(PATH_VARIABLE), environment.path(CONFIG_VARIABLE)) {
        (Some(path), _) => path,
        (None, Some(config)) => match configured_path(cx, base, &config)? {
            Ok(path) => path,
            Err(diagnostic) => return Ok(Err(diagnostic)),
        },
        (None, None) => home.join("sessions.sqlite"),
    };
    if !path.is_absolute() {
        let remedy = format!("give an absolute path, in {PATH_VARIABLE} or in the file that {CONFIG_VARIABLE} names");
        return Ok(Err(unusable(&base.path().join(path), "the session database's path is relative", &remedy)));
    }
    Ok(Ok(path))
}

fn has_marker(cx: &mut Cx, base: &Entry, database: &Path) -> Result<bool> {
    let mut marker = database.as_os_str().to_owned();
    marker.push(".json-migration.json");
    Ok(base.resolve(cx, marker)?.exists(cx))
}

/// Whether SpexCode has ever set the database up, whatever has become of it since.
pub fn has_been_set_up(cx: &mut Cx, base: &Entry, environment: &Environment, home: &Path) -> Result<bool> {
    path(cx, base, environment, home)?.map_or(Ok(false), |path| has_marker(cx, base, &path))
}

/// The database's file. `base` is where a relative path starts from.
pub fn locate(cx: &mut Cx, base: &Entry, environment: &Environment, home: &Path) -> Result<Available<Entry>> {
    let path = match path(cx, base, environment, home)? {
        Ok(path) => path,
        Err(diagnostic) => return Ok(Err(diagnostic)),
    };
    let (file, has_marker) = (base.resolve(cx, &path)?, has_marker(cx, base, &path)?);
    let set_up = "run a session command of SpexCode 0.7, which sets it up";
    Ok(match file.kind(cx) {
        Kind::File if has_marker => Ok(file),
        Kind::File => Err(unusable(&path, "the session database has no `.json-migration.json` beside it", set_up)),
        Kind::Absent => Err(unusable(&path, "there is no session database", set_up)),
        other => {
            Err(unusable(&path, format!("the session database {}", other.not_a_file()), "make it a readable file"))
        }
    })
}

fn configured_path(cx: &mut Cx, base: &Entry, config: &Path) -> Result<Available<PathBuf>> {
    let file = base.resolve(cx, config)?;
    let path = cx.memo(file, |cx, file| {
        file.parse(cx, limits::TEXT_FILE, |text, _| {
            let document = Document::parse(text).ok()?;
            Some(PathBuf::from(&*document.root().object()?.text("databasePath")?))
        })
    })?;
    let cause = format!("{CONFIG_VARIABLE} names this file, but it is not a JSON file with a `databasePath`");
    Ok(path.flatten().ok_or_else(|| unusable(&base.path().join(config), cause, "fix it, or unset the variable")))
}

#[cfg(feature = "session-store")]
pub use follower::Follower;
#[cfg(feature = "session-store")]
pub use follower::QUERY;

#[cfg(feature = "session-store")]
mod follower {
    use super::*;
    use crate::base::Error;
    use crate::inputs::is_fault_of_machine;
    use crate::sqlite::{self, Fault, Query, TableReader};

    pub const QUERY: Query = Query {
        table: "session_application_state",
        columns: &["session_id", "status", "proposal", "note", "parent_session_id"],
    };

    /// Keeps the rows between listings.
    #[derive(Default)]
    pub struct Follower {
        reader: Option<TableReader>,
        rows: DatabaseRows,
        /// The last reading failed because of a writer, whose end may raise no event.
        awaits_writer: bool,
    }

    impl Follower {
        /// The rows of these ids, which are in order, as they are now. They keep their address while they are equal.
        ///
        /// This is no memo: SQLite overwrites its files in place, faster than their times tell, and `inputs` must never
        /// open them to compare their bytes. Their entries serve only to have an event start a listing.
        pub fn rows(&mut self, cx: &mut Cx, file: &Entry, ids: &[String]) -> Result<Available<DatabaseRows>> {
            for suffix in sqlite::WRITTEN_SUFFIXES {
                let mut name = file.name().to_owned();
                name.push(suffix);
                file.parent().child(name)?.follow_writes(cx);
            }
            self.reader.take_if(|reader| reader.path() != file.path());
            let reader = self.reader.get_or_insert_with(|| TableReader::new(file.path(), QUERY));
            let refusal = |cause| {
                Ok(Err(unusable(
                    file.path(),
                    format!("the session database {cause}"),
                    "repair it, or restore it from a backup",
                )))
            };
            let result = reader.read(ids);
            self.awaits_writer = matches!(result, Err(Fault::Unsettled | Fault::Unjournalled));
            match result {
                Ok(None) => {}
                Ok(Some(rows)) => {
                    cx.run.stats.database_reads.bump();
                    let rows = rows.into_iter().filter_map(row).collect();
                    if rows != *self.rows {
                        self.rows = Arc::new(rows);
                    }
                }
                Err(Fault::Unusable(cause)) => return refusal(cause),
                Err(Fault::Io(error)) if is_fault_of_machine(&error) => return Err(Error::io(file.path(), error)),
                Err(Fault::Io(error)) => return refusal(format!("cannot be read ({error})")),
                Err(Fault::Unsettled) => {
                    let cause = "the session database keeps changing while it is read";
                    return Ok(Err(unusable(file.path(), cause, "wait for its writer to pause")));
                }
                Err(Fault::Unjournalled) => {
                    let cause = "the session database is locked by a writer that has no journal";
                    return Ok(Err(unusable(file.path(), cause, "wait for it, or use `journal_mode=DELETE`")));
                }
            }
            Ok(Ok(self.rows.clone()))
        }

        pub fn awaits_writer(&self) -> bool {
            self.awaits_writer
        }

        /// Whether the last rows have a commit that the host's own SQLite cannot see yet.
        pub fn is_ahead_of_host(&self) -> bool {
            self.reader.as_ref().is_some_and(|reader| matches!(reader.is_last_commit_announced(), Ok(false)))
        }
    }

    fn row(values: sqlite::Row) -> Option<(String, Arc<DatabaseRow>)> {
        let [id, status, proposal, note, parent] = values.try_into().ok()?;
        Some((id?, Arc::new(DatabaseRow { status: status?, proposal, note, parent, is_stale: false })))
    }
}

#[cfg(not(feature = "session-store"))]
#[derive(Default)]
pub struct Follower {}

#[cfg(not(feature = "session-store"))]
impl Follower {
    pub fn rows(&mut self, _: &mut Cx, file: &Entry, _: &[String]) -> Result<Available<DatabaseRows>> {
        let cause =
            "this build of boardcache lacks the Cargo feature `session-store`, which reads the session database";
        Ok(Err(unusable(file.path(), cause, "turn that feature on, or supply `rows` as a host input")))
    }

    pub fn awaits_writer(&self) -> bool {
        false
    }

    pub fn is_ahead_of_host(&self) -> bool {
        false
    }
}
