//! The input damages a session database, its write-ahead log or its journal.

#![no_main]

#[expect(dead_code, reason = "this target lists no folder")]
mod damage;

use std::sync::LazyLock;

use boardcache_testkit::{Database, Project};
use damage::Files;

/// Small pages, so that the trees are deep and some keys and rows overflow.
const ROWS: &str = "
    PRAGMA page_size = 512; VACUUM;
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 40)
    INSERT INTO session_application_state
    SELECT printf('%.*c', n * 3, 's'), 'idle', NULL, 0, NULL, hex(zeroblob(n % 8 / 7 * 400)) FROM numbers;";
const CHANGE: &str = "UPDATE session_application_state SET status = 'parked';";

static SUBJECT: LazyLock<(Project, Files)> = LazyLock::new(|| {
    let states = [
        ("indexed", "ALTER TABLE session_application_state ADD COLUMN more TEXT DEFAULT 'it''s'".into()),
        ("scanned", "ALTER TABLE session_application_state RENAME TO old; CREATE TABLE session_application_state AS SELECT * FROM old; DROP TABLE old; VACUUM".into()),
        ("logged", format!("PRAGMA journal_mode = WAL; {CHANGE}")),
        ("journalled", format!("PRAGMA cache_size = 2; BEGIN; {CHANGE}")),
    ];
    let (project, mut paths) = (Project::new(), Vec::new());
    for (name, statements) in states {
        let database = Database::create(project.sandbox.path(name));
        database.execute(&format!("{ROWS} {statements}"));
        // Copies, since closing it would end the log or the transaction.
        for suffix in ["", "-wal", "-journal"] {
            paths.push(project.path(format!("{name}{suffix}")));
            let _ = std::fs::copy(database.beside(suffix), &paths[paths.len() - 1]);
        }
    }
    (project, Files::of(paths))
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (project, files) = &*SUBJECT;
    files.with_damage(input, |path| {
        let name = path.file_name().unwrap().to_str().unwrap().split('-').next().unwrap();
        boardcache_fuzz::database(&project.path(name), &[3, 21, 50, 117].map(|length| "s".repeat(length)));
    });
});
