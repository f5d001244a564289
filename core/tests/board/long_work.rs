//! Work that is long, endless or in the host's hands delays nothing else.

use std::sync::{Mutex, mpsc};

use crate::support::*;

/// A callback that reports each call, and then waits until the sender is dropped.
pub fn stuck() -> (impl Fn() + Send + Sync, mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((report, calls), (release, released)) = (mpsc::channel(), mpsc::channel());
    let released = Mutex::new(released);
    let callback = move || {
        let _ = report.send(());
        let _ = released.lock().unwrap().recv();
    };
    (callback, calls, release)
}

#[test]
fn a_tree_that_names_one_subtree_again_and_again_is_refused() {
    // Without the refusal, this limit ends the test before the machine runs out of memory.
    boardcache_testkit::in_own_process_under(&["prlimit", "--data=3000000000"], || {
        let project = shop();
        let mut entry = format!("100644 blob {}", project.feed("hash-object -w --stdin", "leaf"));
        for _ in 0..10 {
            let listing: String = (0..10).map(|name| format!("{entry}\t{name}\n")).collect();
            entry = format!("040000 tree {}", project.feed("mktree", &listing));
        }
        let huge = project.git(&format!("commit-tree -p HEAD -m huge {}", &entry[12..]));
        let deleted = project.git(&format!("commit-tree -p {huge} -m deleted HEAD^{{tree}}"));
        project.git(&format!("update-ref HEAD {deleted}"));
        let error = first_board(&project, &project).unwrap_err();
        assert!(error.message().contains("limit"), "{error}");
    });
}

#[test]
fn a_stuck_log_sink_delays_no_read() {
    let (project, (sink, calls, release)) = (shop(), stuck());
    project.write("spexcode.json", "{");
    let cache = open(&project, options(&project).watch(true).log(move |_| sink()));
    assert_eq!(cache.get_board().unwrap_err().kind(), ErrorKind::Config);
    calls.recv_timeout(PATIENCE).unwrap();
    project.remove("spexcode.json");
    assert_as_new(&project, &cache);
    drop(release);
}

#[test]
fn closing_does_not_wait_for_good_for_a_sink_that_the_index_has_called() {
    let (project, (sink, calls, release)) = (shop(), stuck());
    // No index can be written below a file.
    project.sandbox.write("file", "");
    let indexed = options(&project).index(true).index_path(project.sandbox.path("file/index"));
    let cache =
        warm(&project, indexed.log(move |record| (record.kind == LogKind::Index).then(&sink).unwrap_or_default()));
    calls.recv_timeout(PATIENCE).unwrap();
    let closing = std::thread::spawn(move || cache.close());
    eventually("the host's close returns", || closing.is_finished());
    drop(release);
}

#[test]
fn a_sink_that_closes_the_cache_while_the_host_does_hangs_neither() {
    let (project, own) = (shop(), std::sync::Arc::new(std::sync::OnceLock::<Cache>::new()));
    let ((report, calls), cache) = (mpsc::channel(), own.clone());
    let sink = move |record: &boardcache::LogRecord| {
        if record.kind == LogKind::Index {
            report.send("called").unwrap();
            std::thread::sleep(std::time::Duration::from_millis(100));
            cache.get().unwrap().close();
            report.send("closed").unwrap();
        }
    };
    // No index can be written below a file.
    project.sandbox.write("file", "");
    let index = project.sandbox.path("file/index");
    own.get_or_init(|| open(&project, options(&project).index(true).index_path(index).log(sink))).get_board().unwrap();
    assert_eq!(calls.recv_timeout(PATIENCE), Ok("called"));
    let closing = std::thread::spawn(move || own.get().unwrap().close());
    assert_eq!(calls.recv_timeout(PATIENCE), Ok("closed"));
    eventually("the host's close returns", || closing.is_finished());
}

#[test]
fn a_long_walk_for_review_rows_delays_neither_a_commit_nor_closing_and_can_be_cancelled() {
    const LENGTH: usize = 200_000;
    let project = shop();
    let changed = project.import_commits("unmerged", "main", 1, Some("src/cart.ts"));
    let far = project.import_commits("unmerged", &changed, LENGTH, None);
    // Only the rows look at a reading that is not the newest.
    project.remove(".spec/app/cart/evals.ndjson");
    project.reading("app/cart", "adds", &far, json!({"ts": "2026-01-01"}));
    project.reading("app/cart", "adds", &project.git("rev-parse HEAD"), json!({}));
    let next = project.import_commits("next", "main", 1, Some("src/cart.ts"));
    let cache = watched(&project);
    let (board, before) = (cache.get_board().unwrap(), cache.stats().objects_read);
    let cancel = boardcache::Cancel::default();
    std::thread::scope(|scope| {
        let rows = scope.spawn(|| board.with_cancel(&cancel).review_json());
        eventually("the walk has begun", || cache.stats().objects_read > before + 100);
        project.write(".git/refs/heads/main", next);
        assert!(!cache.get_board().unwrap().is_same_snapshot(&board));
        cache.close();
        assert!(cache.stats().objects_read < LENGTH as u64, "they waited for the walk");
        cancel.cancel();
        assert_eq!(rows.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    });
}
