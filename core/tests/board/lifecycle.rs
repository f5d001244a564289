//! Opening, failing, logging and closing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, SystemTime};

use crate::hosts::{asked, begin, provided};
use crate::support::*;

/// Every file and folder, with its time and content.
pub fn census(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, Option<Vec<u8>>)> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let own = (folder.to_owned(), (folder.metadata().unwrap().modified().unwrap(), std::fs::read(folder).ok()));
    paths.flat_map(|path| census(&path)).chain([own]).collect()
}

#[test]
fn ten_readers_at_once_share_one_build() {
    let project = shop();
    let cache = open(&project, options(&project).watch(true));
    let boards = std::thread::scope(|scope| {
        [(); 10].map(|()| scope.spawn(|| cache.get_board().unwrap())).map(|reader| reader.join().unwrap())
    });
    assert!(boards.iter().all(|board| board.is_same_snapshot(&boards[0])));
    assert_eq!((cache.stats().builds, cache.stats().publications), (1, 1));
}

#[test]
fn outside_a_repository_reads_fail_until_there_is_one() {
    let project = Project::new();
    project.remove(".git");
    let cache = open(&project, options(&project).watch(true));
    let error = cache.get_board().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotARepository);
    assert_eq!(
        error.message(),
        format!(
            "workspace is not a Git repository: {}. Run `git init` in that directory, then retry.",
            project.root.display()
        )
    );
    project.git("init -q");
    project.node("first", "");
    assert_eq!(now(&cache).ids(), json!(["first"]));
}

#[test]
fn a_bad_config_keeps_the_last_board_as_stale_and_mending_it_is_enough() {
    let project = shop();
    let cache = watched(&project);
    let subscription = cache.subscribe_deltas().unwrap();
    let first = next_frame(&subscription);
    project.write("spexcode.json", "{");
    assert_eq!(cache.get_board().unwrap_err().kind(), ErrorKind::Config);
    let held = stale_ok(&cache);
    assert!(!held.fresh && held.error.is_some() && held.tag() == first.to() && !subscription.is_ready());
    project.write("spexcode.json", r#"{"dashboard": {"title": "Mended"}}"#);
    assert!(next_frame(&subscription).json().contains("Mended"));
}

#[test]
fn each_publication_logs_one_row_and_each_slow_producer_one_warning() {
    let (project, log) = (shop(), Logbook::default());
    project.session("s1");
    let cache = warm(&project, log.attach(options(&project).watch(true).debug(true).budget(Duration::ZERO)));
    project.record("s1", json!({"note": "Hello"}));
    cache.get_board().unwrap();
    project.write(".spec/app/spec.md", project.read(".spec/app/spec.md"));
    cache.get_board().unwrap();
    cache.close();
    let rows: Value =
        log.lines(LogKind::CacheCommit).iter().map(|row| serde_json::from_str::<Value>(row).unwrap()).collect();
    assert_eq!(column(&rows, "scope"), json!(["full", "sessions"]));
    assert_eq!(Vec::from_iter(rows[0].as_object().unwrap().keys()), ["at", "buildMs", "scope", "stage"]);
    assert_eq!(log.lines(LogKind::Budget).len(), 3, "the first listing, the first build and the splice");
}

#[test]
fn closing_fails_waiters_and_later_calls_and_leaves_boards_valid() {
    let project = shop();
    let (cache, requests) = provided(&project, options(&project).watch(true));
    let board = cache.get_board().unwrap();
    cache.invalidate(Scope::Sessions).unwrap();
    let (_, answer) = begin(&cache, Read::default());
    let _unanswered = asked(&requests);
    cache.close();
    let errors =
        [answer().err(), cache.get_board().err(), cache.invalidate(Scope::Full).err(), cache.subscribe_deltas().err()];
    assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::Closed; 4]);
    assert_eq!((Seen::of(&board).stale("cart").len(), cache.stats().watches), (0, 0));
}

#[test]
fn a_callback_may_read_close_or_panic_without_hanging_anything() {
    let project = shop();
    let (own, (sender, seen)) = (Arc::new(OnceLock::<Cache>::new()), mpsc::channel());
    let cache = own.clone();
    let provider = move |_| {
        let cache = cache.get().unwrap();
        sender.send(cache.get_board().unwrap_err().kind()).unwrap();
        cache.close();
        std::panic::resume_unwind(Box::new(()));
    };
    let cache = own.get_or_init(|| open(&project, options(&project).provider(provider)));
    assert_eq!(
        (cache.get_board().unwrap_err().kind(), seen.recv().unwrap()),
        (ErrorKind::Closed, ErrorKind::InvalidArgument)
    );
    cache.close();
}

#[test]
fn nothing_in_the_repository_its_worktrees_or_the_store_is_written() {
    let project = shop();
    let tree = project.session("s1");
    // Stale stamps are what makes git rewrite an index.
    tree.write(".spec/app/spec.md", tree.read(".spec/app/spec.md"));
    project.git("mv .spec/.issues .spec/.forum");
    let (before, elsewhere) = (census(&project.sandbox.root), Project::new());
    for index in [elsewhere.sandbox.path("index"), project.path(".git/index.sqlite")] {
        let cache = open(&project, options(&project).watch(true).track_summaries(true).index(true).index_path(index));
        assert_eq!(announced(&cache).ops("s1").len(), 0);
    }
    assert!(census(&project.sandbox.root) == before && elsewhere.sandbox.path("index").exists());
}
