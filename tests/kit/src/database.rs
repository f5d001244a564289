//! The session database of SpexCode 0.7, written by the real SQLite.

use std::path::PathBuf;
use std::sync::Mutex;

use rusqlite::Connection;
use serde_json::Value;

/// The columns came in two steps, and constraints stand among them. SpexCode requires this journal mode.
const SCHEMA: &str = "
    PRAGMA journal_mode = DELETE;
    CREATE TABLE messages (body BLOB);
    CREATE TABLE session_application_state (
        session_id TEXT NOT NULL PRIMARY KEY, -- as in the record, (and its folder)
        status TEXT NOT NULL,
        parent_session_id TEXT,
        updated_at_ms INTEGER NOT NULL,
        CHECK (status NOT IN ('', ',(')),
        CHECK (updated_at_ms >= 0)
    ) STRICT;
    ALTER TABLE session_application_state ADD COLUMN proposal TEXT;
    ALTER TABLE session_application_state ADD COLUMN note TEXT;
";

/// It keeps its connection open between writes, as a backend does.
pub struct Database {
    pub path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

impl Database {
    /// With the marker that says that the records have been migrated.
    pub fn create(path: PathBuf) -> Self {
        let database = Self { path, connection: Mutex::default() };
        database.execute(SCHEMA);
        std::fs::write(database.beside(".json-migration.json"), "{}").expect("the marker is written");
        database
    }

    pub fn beside(&self, suffix: &str) -> PathBuf {
        format!("{}{suffix}", self.path.display()).into()
    }

    #[track_caller]
    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> T {
        let mut held = self.connection.lock().expect("no writer has panicked");
        let connection = held.get_or_insert_with(|| {
            let connection = Connection::open(&self.path).expect("the database opens");
            connection.execute_batch("PRAGMA synchronous = OFF").expect("the pragma is known");
            connection
        });
        work(connection).expect("SQLite accepts it")
    }

    #[track_caller]
    pub fn execute(&self, statements: &str) {
        self.with(|connection| connection.execute_batch(statements));
    }

    /// `state` has any of `status`, `proposal`, `note` and `parent`.
    #[track_caller]
    pub fn set(&self, id: &str, state: Value) {
        let [status, parent, proposal, note] = ["status", "parent", "proposal", "note"].map(|key| state[key].as_str());
        let statement = "INSERT OR REPLACE INTO session_application_state VALUES (?1, ?2, ?3, 0, ?4, ?5)";
        self.with(|connection| connection.execute(statement, (id, status.unwrap_or("active"), parent, proposal, note)));
    }

    /// SQLite then moves the write-ahead log into the database, and deletes it. The next write opens it again.
    pub fn close(&self) {
        *self.connection.lock().expect("no writer has panicked") = None;
    }
}
