//! Reading the session database of SpexCode 0.7 while SQLite writes it.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use crate::support::*;

/// A project with these sessions, whose notes are `old`.
fn with_sessions(ids: &[&str]) -> Project {
    let project = upgraded(shop());
    ids.iter().for_each(|id| project.record(id, json!({"note": "old"})));
    project
}

fn database(project: &Project) -> &Database {
    project.database().unwrap()
}

fn notes(seen: &Seen) -> Value {
    column(&seen.board["sessions"], "note")
}

/// Rows of other projects, enough to spread the table over many pages.
const OTHERS: &str = "
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 600)
    INSERT INTO session_application_state SELECT 'other-' || n, 'idle', NULL, 0, NULL, hex(zeroblob(100)) FROM numbers";

#[test]
fn one_lifecycle_change_among_2000_records_derives_one_row() {
    ["DELETE", "WAL"].into_iter().for_each(count_the_work_of_commits);
}

fn count_the_work_of_commits(mode: &str) {
    let project = with_sessions(&["s1", "s2", "s3"]);
    database(&project).execute(&format!("PRAGMA journal_mode = {mode}; BEGIN"));
    for number in 3..2000 {
        project.record(&format!("closed-{number}"), json!({"status": "archived", "closed_at": "2026-03-01"}));
    }
    database(&project).execute("COMMIT");
    let cache = watched(&project);
    let subscription = cache.subscribe_deltas().unwrap();
    next_frame(&subscription);
    let change = cost(&cache, || {
        database(&project).set("s2", json!({"status": "asking"}));
        let frame: Value = serde_json::from_str(next_frame(&subscription).json()).unwrap();
        assert_eq!(Vec::from_iter(frame["set"].as_object().unwrap().keys()), ["sess:s2"]);
        cache.get_board().unwrap();
    });
    assert_eq!((change.session_rows, change.units_serialised, change.files_read, change.builds), (1, 1, 0, 0));

    let elsewhere = cost(&cache, || {
        database(&project).set("of-another-project", json!({}));
        cache.get_board().unwrap();
    });
    assert_eq!((elsewhere.derivations, elsewhere.publications), (0, 0));
    let message = cost(&cache, || {
        database(&project).execute("INSERT INTO messages VALUES (x'00')");
        cache.get_board().unwrap();
    });
    assert_eq!((message.database_reads, message.derivations), (0, 0), "{mode}");
    assert_eq!(cost(&cache, || drop(cache.get_board())), Stats::default());
}

#[test]
fn a_record_with_no_row_or_one_that_is_not_migrated_costs_only_its_own_row() {
    let project = with_sessions(&["kept", "lost"]);
    database(&project).execute("DELETE FROM session_application_state WHERE session_id = 'lost'");
    project.write(project.record_path("former").with_file_name("session.json"), "{}");
    let seen = see(&project);
    assert_eq!(column(&seen.board["sessions"], "id"), json!(["kept"]));
    seen.assert_reports(&["lost/runtime.json", "record-not-in-database"]);
    seen.assert_reports(&["former/session.json", "record-not-migrated"]);
}

#[test]
fn a_database_that_cannot_be_used_leaves_the_last_rows_marked_stale_until_it_is_mended_and_is_never_written() {
    let project = with_sessions(&["s1"]);
    let (cache, database) = (watched(&project), database(&project));
    database.close();
    let (sound, marker) = (fs::read(&database.path).unwrap(), database.beside(".json-migration.json"));
    let faults: [(&dyn Fn(), &str); 5] = [
        (&|| project.remove(&marker), ".json-migration.json"),
        (&|| project.remove(&database.path), "there is no session database"),
        (&|| project.write(&database.path, "text"), "is not a SQLite database"),
        (&|| project.write(&database.path, &sound[..4096]), "cut short"),
        (&|| database.execute("ALTER TABLE session_application_state RENAME TO other"), "has no table"),
    ];
    for (cause, words) in faults {
        cause();
        database.close();
        let (seen, first) = (now(&cache), see(&project));
        assert_eq!(pick(seen.session("s1"), "note stale"), json!(["old", true]));
        assert_eq!((&first.board["sessions"], first.ids()), (&json!([]), json!(["app", "cart", "login"])));
        [seen, first].iter().for_each(|seen| seen.assert_reports(&[words, "session-database-unusable"]));
        project.write(&marker, "{}");
        project.write(&database.path, &sound);
        assert_eq!((notes(&now(&cache)), now(&cache).diagnostics.len()), (json!(["old"]), 0));
        assert_as_new(&project, &cache);
    }
    project.link(database.beside("-wal").to_str().unwrap(), "/dev/zero");
    now(&cache).assert_reports(&["-wal is not a regular file", "session-database-unusable"]);
    project.remove(database.beside("-wal"));
    assert_eq!(notes(&now(&cache)), json!(["old"]));
    assert_eq!(fs::read(&database.path).unwrap(), sound);
    assert!(["-wal", "-shm", "-journal"].iter().all(|suffix| !database.beside(suffix).exists()));
}

#[test]
fn no_damage_to_the_file_fails_a_read() {
    let project = with_sessions(&["s1"]);
    let database = database(&project);
    database.execute(&format!("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM; {OTHERS} LIMIT 20"));
    database.set("s1", json!({"note": "long ".repeat(300)}));
    database.close();
    let (sound, cache) = (fs::read(&database.path).unwrap(), warm(&project, options(&project)));
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let mut damaged = sound.clone();
        for _ in 0..4 {
            let within_page = if rng.bool() { rng.usize(..24) } else { rng.usize(..512) };
            damaged[rng.usize(..sound.len() / 512) * 512 + within_page] = rng.u8(..);
        }
        project.write(&database.path, damaged);
        cache.invalidate(Scope::Sessions).unwrap();
        refused += cache.get_board().unwrap().diagnostics().len().min(1);
    }
    assert!((1..2000).contains(&refused), "{refused}");
}

#[test]
fn every_page_size_and_length_of_note_is_read() {
    let project = with_sessions(&["s1"]);
    let (cache, database) = (watched(&project), database(&project));
    database.execute(OTHERS);
    for size in [512, 4096, 65536] {
        database.execute(&format!("PRAGMA journal_mode = DELETE; PRAGMA page_size = {size}; VACUUM"));
        for mode in ["DELETE", "WAL"] {
            database.execute(&format!("PRAGMA journal_mode = {mode}"));
            for length in (size - 56..size - 44).chain([0, 2 * size, 3 * size + 100]) {
                let note: String = (0..length).map(|place| char::from(b'a' + (place % 23) as u8)).collect();
                database.set("s1", json!({"note": note}));
                assert!(notes(&now(&cache)) == json!([note]), "{size} {mode} {length}");
            }
        }
    }
}

#[test]
fn an_open_transaction_is_neither_seen_nor_waited_for_even_once_it_has_spilled_to_the_disk() {
    for mode in ["WAL", "DELETE", "TRUNCATE", "PERSIST"] {
        let project = with_sessions(&["s1"]);
        let (cache, database) = (watched(&project), database(&project));
        database.execute(&format!(
            "{OTHERS}; PRAGMA journal_mode = {mode}; PRAGMA cache_size = 2; PRAGMA synchronous = FULL"
        ));
        for (end, note) in [("ROLLBACK", "old"), ("COMMIT", "uncommitted")] {
            database.execute("BEGIN EXCLUSIVE; UPDATE session_application_state SET note = 'uncommitted'");
            let written =
                [database.beside("-wal"), database.path.clone()].map(|path| fs::read(path).unwrap_or_default());
            assert!(memchr::memmem::find(&written.concat(), b"uncommitted").is_some(), "{mode}");
            assert_eq!([notes(&now(&cache)), notes(&see(&project))], [json!(["old"]), json!(["old"])], "{mode}");
            database.execute(end);
            assert_eq!(notes(&now(&cache)), json!([note]), "{mode}");
        }
    }
}

#[test]
fn a_reader_sees_whole_commits_in_order_while_a_writer_commits_and_checkpoints() {
    for mode in ["WAL", "DELETE"] {
        // The two rows lie at the two ends of the table.
        let project = with_sessions(&["a"]);
        let database = database(&project);
        database.execute(&format!("{OTHERS}; PRAGMA journal_mode = {mode}; PRAGMA wal_autocheckpoint = 3"));
        project.record("b", json!({}));
        let write = |count: u64| {
            database.execute(&format!(
                "UPDATE session_application_state SET note = '{count}' WHERE session_id IN ('a', 'b')"
            ));
        };
        write(0);
        let (cache, is_done) = (watched(&project), AtomicBool::new(false));
        let count_of = |board: &Board| {
            let rows = serde_json::from_str::<Value>(board.json()).unwrap()["sessions"].take();
            assert_eq!((&rows[0]["note"], board.diagnostics()), (&rows[1]["note"], &[][..]), "{mode}");
            rows[0]["note"].as_str().unwrap().parse::<u64>().unwrap()
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for count in 1..=3000 {
                    write(count);
                    match count % 50 {
                        0 => database.close(),
                        1 => database.execute("PRAGMA wal_autocheckpoint = 3"),
                        25 => database.execute("PRAGMA wal_checkpoint(TRUNCATE)"),
                        _ => {}
                    }
                }
                is_done.store(true, SeqCst);
            });
            let mut last = 0;
            while !is_done.load(SeqCst) {
                let count = count_of(&cache.get_board().unwrap());
                assert!(count >= last, "{mode}: {count} after {last}");
                last = count;
            }
        });
        assert_eq!((count_of(&cache.get_board().unwrap()), cache.stats().failures), (3000, 0));
    }
}

/// Writes a commit into the log, and leaves the `-shm` file as it was before. That is how things stand while a writer
/// waits for the disk. Gives what the `-shm` file will hold afterwards.
fn commit_unannounced(project: &Project, note: &str) -> Vec<u8> {
    let database = database(project);
    database.execute("PRAGMA journal_mode = WAL; INSERT INTO messages VALUES (x'00')");
    let files = || ["", "-wal", "-shm"].map(|suffix| fs::read(database.beside(suffix)).unwrap());
    let [file, _, index] = files();
    database.set("s1", json!({"note": note}));
    let [_, log, announced] = files();
    database.close();
    for (suffix, bytes) in [("", file), ("-shm", index), ("-wal", log)] {
        project.write(database.beside(suffix), bytes);
    }
    announced
}

#[test]
fn a_commit_is_seen_as_soon_as_it_is_in_the_log() {
    let project = with_sessions(&["s1"]);
    commit_unannounced(&project, "new");
    let log = database(&project).beside("-wal");
    let whole = fs::read(&log).unwrap();
    project.write(&log, &whole[..whole.len() - 1]);
    let cache = watched(&project);
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    mirror.apply(next_frame(&subscription).json());
    assert_eq!(mirror.board()["sessions"][0]["note"], "old");
    let mut file = fs::File::options().append(true).open(&log).unwrap();
    std::io::Write::write_all(&mut file, &whole[whole.len() - 1..]).unwrap();
    follow(&subscription, &mut mirror, |board| board["sessions"][0]["note"] == "new");
}

#[test]
fn a_host_with_its_own_rows_is_asked_until_its_sqlite_can_see_the_commit() {
    let project = with_sessions(&["s1"]);
    let announced = commit_unannounced(&project, "new");
    let visible = Arc::new(Mutex::new("old"));
    let note = visible.clone();
    let provider = move |request: boardcache::HostRequest| {
        request.answer(json!({"rows": [{"id": "s1", "path": "", "note": *note.lock().unwrap()}]}).to_string());
    };
    let cache = open(&project, options(&project).watch(true).provider(provider));
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    follow(&subscription, &mut mirror, |board| board["sessions"][0]["note"] == "old");

    // Nothing watches this file, just as nothing hears of a write to shared memory.
    *visible.lock().unwrap() = "new";
    project.write(database(&project).beside("-shm"), announced);
    follow(&subscription, &mut mirror, |board| board["sessions"][0]["note"] == "new");
    cache.get_board().unwrap();
    assert_eq!(cost(&cache, || drop(cache.get_board())), Stats::default());

    *visible.lock().unwrap() = "newer";
    database(&project).set("s1", json!({"note": "newer"}));
    assert_eq!(notes(&now(&cache)), json!(["newer"]));
}

#[test]
fn a_writer_that_never_pauses_fails_no_read_of_a_large_table() {
    let writes = [
        "INSERT INTO messages VALUES (x'00')",
        "UPDATE session_application_state SET note = random() WHERE session_id = 'other-' || abs(random() % 30000)",
        "REPLACE INTO session_application_state VALUES ('other-' || abs(random() % 30000), 'idle', NULL, 0, NULL, NULL)",
        "UPDATE session_application_state SET updated_at_ms = updated_at_ms + 1 WHERE session_id = 's3'",
    ];
    for mode in ["DELETE", "WAL"] {
        let ids = Vec::from_iter((0..20).map(|number| format!("s{number}")));
        let project = with_sessions(&Vec::from_iter(ids.iter().map(String::as_str)));
        let database = database(&project);
        database.execute(&format!("PRAGMA journal_mode = {mode}; {}", OTHERS.replace("600", "30000")));
        for write in writes {
            std::thread::scope(|scope| {
                let reader = scope.spawn(|| {
                    let cache = watched(&project);
                    for _ in 0..100 {
                        cache.invalidate(Scope::Sessions).unwrap();
                        let seen = now(&cache);
                        assert_eq!(
                            (notes(&seen), seen.diagnostics),
                            (json!(vec!["old"; 20]), vec![]),
                            "{mode} {write}"
                        );
                    }
                    cache.stats().failures
                });
                while !reader.is_finished() {
                    database.execute(write);
                }
                assert_eq!(reader.join().unwrap(), 0);
            });
        }
    }
}

#[test]
fn a_transaction_with_no_journal_is_not_shown_and_its_end_is_noticed() {
    for mode in ["MEMORY", "OFF"] {
        let project = with_sessions(&["s1"]);
        let database = database(&project);
        database.execute(&format!("{OTHERS}; PRAGMA journal_mode = {mode}; PRAGMA cache_size = 2"));
        let cache = watched(&project);
        let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
        database.execute("BEGIN; UPDATE session_application_state SET note = 'uncommitted'");
        assert_eq!(pick(now(&cache).session("s1"), "note stale"), json!(["old", true]));
        see(&project).assert_reports(&["has no journal", "session-database-unusable"]);
        database.execute("COMMIT");
        follow(&subscription, &mut mirror, |board| {
            pick(&board["sessions"][0], "note stale") == json!(["uncommitted", null])
        });
    }
}

#[test]
fn rows_are_found_and_read_rightly_whatever_the_tables_columns_are() {
    let long_id = "s".repeat(200);
    let tables = [
        ("session_id TEXT PRIMARY KEY, size AS (length(status)), status TEXT", "note TEXT DEFAULT 'it''s, (new)'"),
        ("other TEXT UNIQUE, session_id TEXT PRIMARY KEY, twice AS (2) STORED, status", "note DEFAULT 'it''s, (new)'"),
        ("session_id TEXT COLLATE NOCASE PRIMARY KEY DESC, \"Status\" TEXT", "[note] NOT NULL DEFAULT 'it''s, (new)'"),
        (
            "status TEXT, session_id TEXT, PRIMARY KEY (session_id)",
            "note DEFAULT 'it''s, (new)' CHECK (CAST(1 AS TEXT))",
        ),
    ];
    let project = with_sessions(&["s1", &long_id]);
    let remake = |columns: &str, added: &str| {
        database(&project).execute(&format!(
            "DROP TABLE session_application_state; PRAGMA page_size = 512; VACUUM;
            CREATE TABLE session_application_state ({columns});
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300)
            INSERT INTO session_application_state (rowid, session_id, status)
            SELECT n - 300, 's' || n, 'parked' FROM numbers UNION ALL SELECT n, printf('%.*c', n, 's'), 'parked' FROM numbers;
            ALTER TABLE session_application_state ADD COLUMN {added}"
        ));
        see(&project)
    };
    for (columns, added) in tables {
        let seen = remake(columns, added);
        for id in ["s1", &long_id] {
            assert_eq!(pick(seen.session(id), "lifecycle note"), json!(["parked", "it's, (new)"]), "{columns}");
        }
    }
    remake(tables[0].0, "note AS (status)").assert_reports(&["generated value in the column note"]);
    remake(tables[0].0, "note TEXT DEFAULT 5").assert_reports(&["default that is not plain text"]);
}

#[test]
fn a_copy_over_the_file_is_seen() {
    for mode in ["DELETE", "WAL"] {
        let project = with_sessions(&["s1"]);
        let database = database(&project);
        database.execute(&format!("PRAGMA journal_mode = {mode}"));
        let backup = fs::read(&database.path).unwrap();
        database.set("s1", json!({"note": "new"}));
        database.execute("PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO messages VALUES (x'00')");
        let (cache, unwatched) = (watched(&project), warm(&project, options(&project)));
        assert_eq!(notes(&now(&cache)), json!(["new"]));
        project.write(&database.path, backup);
        assert_eq!(notes(&now(&cache)), json!(["old"]), "{mode}");
        assert_eq!(notes(&Seen::of(&unwatched.read(Read::new(Consistency::Verified)).unwrap())), json!(["old"]));
    }
}

#[test]
fn an_upgraded_project_whose_config_has_stayed_at_the_root_is_told_by_its_records() {
    let project = upgraded(shop());
    fs::rename(project.path(".spec/spexcode.json"), project.path("spexcode.json")).unwrap();
    let cache = watched(&project);
    assert_eq!(cache.get_board().unwrap().spexcode(), SpexcodeVersion::V0_6);
    project.record("s1", json!({"note": "old"}));
    for board in [cache.get_board().unwrap(), first_board(&project, &project).unwrap()] {
        assert_eq!((board.spexcode(), notes(&Seen::of(&board))), (SpexcodeVersion::V0_7, json!(["old"])));
    }
    let of_evals = cache.lint(&r#"{"evals": true}"#.parse().unwrap(), &Default::default());
    assert!(of_evals.unwrap_err().message().contains("SpexCode 0.7"));
    let chosen = warm(&project, options(&project).spexcode(SpexcodeVersion::V0_6));
    assert_eq!(chosen.get_board().unwrap().spexcode(), SpexcodeVersion::V0_6);
}

#[test]
fn a_row_and_the_layout_have_the_members_of_spexcode_in_its_order() {
    let project = with_sessions(&["s1"]);
    let board = first_board(&project, &project).unwrap();
    let row = board.json().split_once(r#""sessions":["#).unwrap().1;
    let keys = "parent issues issue harness archived closedAt archiveHazard files uploadedFiles web widgets source";
    let places = Vec::from_iter(keys.split(' ').map(|key| row.find(&format!(r#""{key}":"#)).unwrap()));
    assert!(places.is_sorted(), "{row}");
    assert_eq!(json!(board.layout())["worktrees"][0].get("node"), None);
}
