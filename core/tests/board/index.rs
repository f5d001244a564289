//! The index and its contract. `docs/compatibility.md` states it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use boardcache::{IndexAction, IndexStatus};
use rusqlite::Connection;

use crate::lifecycle::census;
use crate::support::*;

const NO_DISK_FACTS: &str = "disk is not ready, so that part is derived again";

struct Indexed {
    project: Project,
    file: PathBuf,
    expected: (String, String),
}

impl Indexed {
    fn absent() -> Self {
        let project = shop();
        Self {
            file: project.sandbox.path("cache/index"),
            expected: bytes(&first_board(&project, &project).unwrap()),
            project,
        }
    }

    fn new() -> Self {
        let indexed = Self::absent();
        indexed.restart();
        indexed
    }

    fn options(&self) -> Options {
        options(&self.project).index(true).index_path(&self.file)
    }

    /// Checks that a new cache serves the right board, closes it, and gives its counts.
    fn restart_with(&self, options: Options) -> Stats {
        let cache = open(&self.project, options);
        assert_eq!(bytes(&cache.get_board().unwrap()), self.expected);
        cache.stats()
    }

    /// The commits that had to be compared, and the sources that had to be parsed.
    fn restart(&self) -> (u64, u64) {
        let stats = self.restart_with(self.options());
        (stats.commits_compared, stats.source_parses)
    }

    fn act(&self, action: IndexAction) -> boardcache::Result<IndexStatus> {
        open(&self.project, self.options()).index(action)
    }

    fn status(&self) -> IndexStatus {
        self.act(IndexAction::Status).unwrap()
    }

    fn edit(&self, sql: &str) {
        Connection::open(&self.file).unwrap().execute_batch(sql).unwrap();
    }

    fn commit(&mut self) {
        self.project.append("log", "more\n");
        self.project.commit("more");
        self.expected = bytes(&first_board(&self.project, &self.project).unwrap());
    }
}

#[test]
fn a_restart_compares_and_parses_nothing_and_then_only_new_commits() {
    let mut indexed = Indexed::absent();
    assert_eq!((indexed.status().state.name(), indexed.file.parent().unwrap().exists()), ("absent", false));
    assert_eq!([indexed.restart(), indexed.restart()], [(2, 2), (0, 0)]);
    let status = indexed.status();
    assert_eq!(
        (status.state.name(), status.index_matches_workspace, status.readiness_bits, status.writer_version.as_deref()),
        ("ready", true, 0b1_1111, Some(boardcache::VERSION))
    );
    assert_eq!(
        [&*indexed.file, indexed.file.parent().unwrap()]
            .map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );

    (0..50).for_each(|_| indexed.commit());
    assert_eq!((indexed.status().state.name(), indexed.status().index_matches_workspace), ("stale", false));
    assert_eq!([indexed.restart(), indexed.restart()], [(50, 0), (0, 0)]);
    assert_eq!(indexed.status().indexed_head, Some(indexed.project.git("rev-parse HEAD")));
}

#[test]
fn an_open_cache_writes_it_by_itself_and_a_restart_with_nothing_new_writes_nothing() {
    let indexed = Indexed::absent();
    let cache = warm(&indexed.project, indexed.options());
    eventually("the index is written", || indexed.status().state.name() == "ready");
    cache.get_board().unwrap().review_json().unwrap();
    drop(cache);
    let before = census(&indexed.file);
    indexed.restart();
    assert!(census(&indexed.file) == before);
}

#[test]
fn a_feature_whose_bit_is_clear_or_whose_contract_is_older_is_derived_and_filled_in_in_place() {
    let cases = [
        ("PRAGMA user_version = 29", "commits is not ready", (2, 0)),
        ("UPDATE meta SET value = '0' WHERE key = 'contract.syntax'", "syntax is in an older format", (0, 2)),
        (
            "PRAGMA user_version = 23; DELETE FROM meta WHERE key = 'contract.syntax'; DELETE FROM rows WHERE feature = 'syntax'",
            "syntax is not ready",
            (0, 2),
        ),
    ];
    for (sql, problem, derived) in cases {
        let indexed = Indexed::new();
        indexed.edit(&format!("{sql}; CREATE TABLE witness (x)"));
        let status = indexed.status();
        assert!(
            status.state.name() == "degraded"
                && status.problems[0].contains(problem)
                && status.remedies == ["run `boardcache index`"],
            "{status:?}"
        );
        assert_eq!(
            ([indexed.restart(), indexed.restart()], indexed.status().state.name()),
            ([derived, (0, 0)], "ready")
        );
        indexed.edit("SELECT * FROM witness");
    }
}

#[test]
fn a_writer_clears_only_the_bits_of_what_it_changes_and_keeps_the_guard() {
    let mut indexed = Indexed::new();
    // A table that is out of row ids fails as a full disk does, which stops the writer between its two steps.
    indexed.edit(
        "CREATE TABLE spent (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO spent VALUES (9223372036854775807);
         CREATE TRIGGER fail BEFORE INSERT ON rows BEGIN INSERT INTO spent VALUES (NULL); END",
    );
    indexed.commit();
    drop(warm(&indexed.project, indexed.options()));
    assert_eq!((indexed.status().readiness_bits, indexed.status().state.name()), (0b1_1001, "degraded"));
    indexed.edit("DROP TRIGGER fail");
    assert_eq!((indexed.restart(), indexed.status().readiness_bits), ((3, 0), 0b1_1111));
}

#[test]
fn an_index_of_a_newer_release_is_neither_used_nor_written_until_a_rebuild() {
    for sql in [
        "PRAGMA user_version = 257",
        "UPDATE meta SET value = '2' WHERE key = 'contract.facts'",
        "INSERT INTO meta VALUES ('contract.future', '1')",
    ] {
        let mut indexed = Indexed::new();
        indexed.edit(sql);
        indexed.commit();
        let before = census(indexed.file.parent().unwrap());
        assert_eq!(indexed.restart(), (3, 2));
        assert!(
            indexed.status().index_newer_than_reader
                && indexed.act(IndexAction::Update).unwrap_err().message().contains("newer")
        );
        assert!(census(indexed.file.parent().unwrap()) == before);
        assert_eq!(indexed.act(IndexAction::Rebuild).unwrap().state.name(), "ready");
    }
}

#[test]
fn a_failure_of_the_system_is_the_source_of_the_error() {
    let project = shop();
    project.sandbox.write("file", "");
    let path = project.sandbox.path("file/index");
    let error = open(&project, options(&project).index(true).index_path(&path)).index(IndexAction::Update).unwrap_err();
    let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref::<std::io::Error>());
    assert!(source.is_some_and(|source| source.raw_os_error().is_some()), "{error:?}");
    assert_eq!(error.path(), Some(&*path));
}

#[test]
fn read_only_use_reads_makes_no_file_and_refuses_to_write() {
    let mut indexed = Indexed::new();
    fs::remove_file(indexed.file.with_extension("lock")).unwrap();
    indexed.commit();
    let (before, read_only) = (census(indexed.file.parent().unwrap()), indexed.options().read_only(true));
    assert_eq!(indexed.restart_with(read_only.clone()).commits_compared, 1);
    let cache = open(&indexed.project, read_only);
    assert_eq!(
        [IndexAction::Update, IndexAction::Rebuild].map(|action| cache.index(action).unwrap_err().kind()),
        [ErrorKind::Index; 2]
    );
    assert!(
        !cache.index(IndexAction::IntegrityCheck).unwrap().writable && census(indexed.file.parent().unwrap()) == before
    );
}

#[test]
fn a_file_that_is_not_ours_is_never_overwritten() {
    let indexed = Indexed::absent();
    let others: [&dyn Fn(); 2] =
        [&|| indexed.project.write(&indexed.file, "my notes"), &|| indexed.edit("CREATE TABLE mine (x)")];
    for make in others {
        indexed.project.remove(&indexed.file);
        make();
        let before = census(indexed.file.parent().unwrap());
        assert_eq!((indexed.restart(), indexed.status().state.name()), ((2, 2), "foreign"));
        assert!(indexed.act(IndexAction::Rebuild).is_err() && census(indexed.file.parent().unwrap()) == before);
    }
}

#[test]
fn damage_never_changes_the_board_and_is_reported_and_mended() {
    let indexed = Indexed::new();
    let whole = fs::read(&indexed.file).unwrap();
    let in_a_row = whole.windows(13).position(|window| window == b"open the shop").unwrap();
    let flipped =
        |at: usize| whole.iter().enumerate().map(|(index, byte)| byte ^ u8::from(index == at)).collect::<Vec<_>>();
    for damaged in [flipped(in_a_row), whole[..whole.len() / 2].to_vec(), whole[..100].to_vec()] {
        fs::write(&indexed.file, damaged).unwrap();
        assert_eq!(
            [IndexAction::Status, IndexAction::IntegrityCheck].map(|action| indexed.act(action).unwrap().state.name()),
            ["damaged"; 2]
        );
        indexed.restart();
        assert!(indexed.status().state.name() == "ready" && indexed.status().last_repair.is_some());
    }
    for at in (0..whole.len()).filter(|&at| whole[at] != 0).step_by(11) {
        fs::write(&indexed.file, flipped(at)).unwrap();
        indexed.restart();
    }
}

#[test]
fn nobody_waits_for_a_lock_that_another_holds() {
    let mut indexed = Indexed::new();
    indexed.commit();
    let lock = fs::File::open(indexed.file.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!((indexed.restart(), indexed.status().state.name()), ((3, 2), "busy"));
    lock.unlock().unwrap();
    assert_eq!(indexed.restart(), (1, 0));
}

#[test]
fn a_closed_cache_writes_no_more_although_a_write_was_due() {
    let mut indexed = Indexed::new();
    indexed.commit();
    // While this one is open, closing another does not end the threads.
    let _other = warm(&indexed.project, options(&indexed.project));
    let lock = fs::File::open(indexed.file.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let cache = open(&indexed.project, indexed.options());
    let board = cache.get_board().unwrap();
    // The write in the background falls due while closing waits for the lock.
    cache.close();
    let before = census(&indexed.file);
    lock.unlock().unwrap();
    board.review_json().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(census(&indexed.file) == before);
}

#[test]
fn an_update_waits_for_a_program_that_is_reading_the_index() {
    let mut indexed = Indexed::new();
    indexed.commit();
    let reader = Connection::open(&indexed.file).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM sqlite_schema").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::thread::sleep(std::time::Duration::from_secs(1));
            drop(reader);
        });
        assert!(indexed.act(IndexAction::Update).unwrap().index_matches_workspace);
    });
}

#[test]
fn facts_are_not_taken_over_from_other_grafts_or_attributes() {
    let mut indexed = Indexed::new();
    let project = &indexed.project;
    let text = |last: &str| format!("{}{last}", "a\r\n".repeat(30));
    project.write("old", text("one\r\n"));
    project.commit("add");
    project.remove("old");
    project.write("new", text(&"b\r\n".repeat(20)));
    project.commit("a rename only while CR counts");
    project.node("app/login", "code: new");
    let settings = [
        (".git/info/attributes", String::new()),
        (".git/info/attributes", "* -diff\n".into()),
        (".git/info/grafts", project.git("rev-parse HEAD")),
    ];
    for (file, content) in settings {
        indexed.project.write(file, content);
        let before =
            std::mem::replace(&mut indexed.expected, bytes(&first_board(&indexed.project, &indexed.project).unwrap()));
        assert_ne!(before, indexed.expected);
        indexed.restart();
    }
}

#[test]
fn many_small_writes_do_not_pile_up() {
    let mut indexed = Indexed::new();
    for _ in 0..70 {
        indexed.commit();
        indexed.restart();
    }
    let rows: u32 =
        Connection::open(&indexed.file).unwrap().query_row("SELECT count(*) FROM rows", [], |row| row.get(0)).unwrap();
    assert!(rows < 20, "{rows}");
}

/// The fixture is never made again: it is what the first format wrote for [`shop`], whose commit ids are fixed.
#[test]
fn an_index_of_the_first_format_keeps_its_commit_facts_and_replaces_only_its_syntax_facts() {
    let indexed = Indexed::absent();
    indexed.project.write(&indexed.file, include_bytes!("../fixtures/index-format-1.sqlite"));
    let rows = |condition: &str| -> Vec<Vec<u8>> {
        let connection = Connection::open(&indexed.file).unwrap();
        let mut query = connection.prepare(&format!("SELECT data FROM rows WHERE {condition}")).unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    let (others, syntax) = (rows("feature != 'syntax'"), rows("feature = 'syntax'"));
    let status = indexed.act(IndexAction::IntegrityCheck).unwrap();
    assert_eq!(status.problems, ["syntax is in an older format, so that part is derived again", NO_DISK_FACTS]);

    assert_eq!([indexed.restart(), indexed.restart()], [(0, 2), (0, 0)]);
    assert_eq!(indexed.status().state.name(), "ready");
    // Later releases add kinds of facts.
    assert!(!others.is_empty() && others.iter().all(|row| rows("feature != 'syntax'").contains(row)));
    assert!(!syntax.is_empty() && rows("feature = 'syntax'").iter().all(|row| !syntax.contains(row)));
}

/// Like the first, this fixture is never made again. The parsers have changed since, so its two sources are parsed once more.
#[test]
fn an_index_of_the_second_format_opens_whole() {
    let indexed = Indexed::absent();
    indexed.project.write(&indexed.file, include_bytes!("../fixtures/index-format-2.sqlite"));
    assert_eq!(indexed.act(IndexAction::IntegrityCheck).unwrap().problems, [NO_DISK_FACTS]);
    assert_eq!([indexed.restart(), indexed.restart()], [(0, 2), (0, 0)]);
    assert_eq!(indexed.status().state.name(), "ready");
}

/// Nor is this one. What was parsed from texts is kept by release, so later ones parse those once more.
#[test]
fn an_index_of_the_third_format_opens_whole() {
    let indexed = Indexed::absent();
    indexed.project.write(&indexed.file, include_bytes!("../fixtures/index-format-3.sqlite"));
    assert_eq!(indexed.act(IndexAction::IntegrityCheck).unwrap().state.name(), "ready");
    assert_eq!((indexed.restart().0, indexed.restart()), (0, (0, 0)));
}
