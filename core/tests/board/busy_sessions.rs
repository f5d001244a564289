//! Our own summaries while a worktree is busy, large or going, and while several threads want it at once.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use crate::support::*;

fn computing(project: &Project) -> Options {
    options(project).compute_summaries(true).watch(true)
}

fn summary(board: &Board) -> Value {
    serde_json::from_str::<Value>(board.json()).unwrap()["sessions"][0]["evalSummary"].take()
}

fn is_ready_with(board: &Value, total: u64) -> bool {
    let summary = &board["sessions"][0]["evalSummary"];
    summary["phase"] == "ready" && summary["value"]["total"] == total
}

/// A subscriber that has seen the first summary.
fn subscriber(cache: &Cache) -> (Subscription, Mirror) {
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    follow(&subscription, &mut mirror, |board| board["sessions"][0]["evalSummary"]["phase"] == "ready");
    (subscription, mirror)
}

/// The shop with a session, and with this many more files in folders of this size.
fn shop_with_files(count: usize, in_each_folder: usize) -> (Project, Tree) {
    let project = shop();
    let files = (0..count).map(|file| format!("M 644 :1 bulk/{}/{file}\n", file / in_each_folder));
    let commit = "commit refs/heads/bulk\ncommitter test <test@example.test> 1767225600 +0000\ndata 0\nfrom main\n";
    project.feed("fast-import --quiet", &format!("blob\nmark :1\ndata 2\nx\n{commit}{}", String::from_iter(files)));
    // The served work tree has no need of them.
    project.git("update-ref refs/heads/main bulk");
    let tree = project.session("s1");
    (project, tree)
}

/// Makes the session's total this, in one step.
fn set_total(project: &Project, tree: &Tree, total: u64) {
    project.sandbox.write("cart.ts", functions(total as u32, 1));
    std::fs::rename(project.sandbox.path("cart.ts"), tree.path("src/cart.ts")).unwrap();
}

fn assert_never_outdated(project: &Project, tree: &Tree, cache: &Cache) {
    for total in [1, 0].repeat(20) {
        cache.session_evals("s1").unwrap();
        cache.get_board().unwrap();
        sleep(Duration::from_millis(fastrand::u64(..5)));
        set_total(project, tree, total);
        let shown = summary(&cache.get_board().unwrap());
        assert!(shown["phase"] != "ready" || shown["value"]["total"] == total, "{shown}");
    }
}

#[test]
fn a_write_while_the_patrol_is_in_the_worktree_is_in_the_next_read_and_is_no_repair() {
    let (project, tree) = shop_with_files(1500, 1);
    let cache = warm(&project, computing(&project).patrol(Duration::from_millis(5)));
    let _subscriber = subscriber(&cache);
    assert_never_outdated(&project, &tree, &cache);
    assert_eq!(cache.stats().repairs, 0);
}

#[test]
fn a_write_while_a_model_is_being_asked_for_is_in_the_next_read() {
    let (project, tree) = shop_with_files(0, 1);
    let (cache, is_over) = (warm(&project, computing(&project)), AtomicBool::new(false));
    scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(SeqCst) {
                cache.session_evals_after_read("s1", &Default::default()).unwrap();
            }
        });
        let rounds = scope.spawn(|| (0..5).for_each(|_| assert_never_outdated(&project, &tree, &cache))).join();
        is_over.store(true, SeqCst);
        rounds.unwrap();
    });
}

#[test]
fn a_write_with_no_event_is_found_by_the_patrol_and_by_a_verified_read_even_while_no_summary_is_current() {
    let (project, tree) = shop_with_files(0, 1);
    std::fs::hard_link(tree.path("src/cart.ts"), project.sandbox.path("link")).unwrap();
    let log = Logbook::default();
    let patrolled = warm(&project, log.attach(computing(&project).patrol(Duration::from_millis(20))));
    let (subscription, mut mirror) = subscriber(&patrolled);
    let cache = warm(&project, computing(&project));
    cache.session_evals("s1").unwrap();
    tree.write("notes.txt", "ages the summary");
    assert_eq!(summary(&cache.get_board().unwrap())["phase"], "updating");
    patrolled.session_evals("s1").unwrap();

    project.sandbox.write("link", functions(1, 1));
    cache.read(Read::new(Consistency::Verified)).unwrap();
    assert_eq!(cache.session_evals("s1").unwrap().unwrap().summary().total, 1);
    follow(&subscription, &mut mirror, |board| is_ready_with(board, 1));
    if !is_macos() {
        eventually("the repair is logged", || log.lines(LogKind::PatrolRepair).concat().contains("sess:s1"));
    }
}

/// Appends to a file every millisecond or so, and gives the most frames that this may cause.
fn append_for_a_while(tree: &Tree) -> usize {
    let started = Instant::now();
    for _ in 0..700 {
        tree.append("src/cart.ts", "// more\n");
        sleep(Duration::from_millis(1));
    }
    (started.elapsed().as_secs_f64() * 20.0) as usize + 6
}

#[test]
fn a_session_that_never_stops_writing_causes_few_frames_and_ends_with_its_last_state() {
    let (project, tree) = shop_with_files(0, 1);
    let cache = warm(&project, computing(&project));
    let (subscription, mut mirror) = subscriber(&cache);
    let before = cache.stats();
    let most = append_for_a_while(&tree);
    let spent = cache.stats().since(&before);
    assert!((1..=most).contains(&(spent.units_serialised as usize)), "{} of {most}", spent.units_serialised);
    set_total(&project, &tree, 1);
    follow(&subscription, &mut mirror, |board| is_ready_with(board, 1));
}

#[test]
fn the_same_holds_for_the_summaries_of_a_summariser() {
    let (project, tree) = shop_with_files(0, 1);
    let file = tree.path("src/cart.ts");
    let summariser = move |request: boardcache::HostRequest| {
        let total = u64::from(std::fs::read_to_string(&file).unwrap() == functions(1, 1));
        request.answer(json!({"revision": "r", "value": {"total": total}}).to_string());
    };
    let cache = warm(&project, computing(&project).summariser(summariser));
    let (subscription, mut mirror) = subscriber(&cache);
    let before = cache.stats();
    let most = append_for_a_while(&tree);
    let spent = cache.stats().since(&before);
    assert!((1..=most).contains(&(spent.units_serialised as usize)), "{} of {most}", spent.units_serialised);
    set_total(&project, &tree, 1);
    follow(&subscription, &mut mirror, |board| is_ready_with(board, 1));
}

#[test]
fn a_worktree_that_is_deleted_file_by_file_fails_once() {
    let (project, tree) = shop_with_files(100, 1);
    let log = Logbook::default();
    let cache = warm(&project, log.attach(computing(&project)));
    let (subscription, mut mirror) = subscriber(&cache);
    tree.remove(".git");
    follow(&subscription, &mut mirror, |board| board["sessions"][0]["evalSummary"]["phase"] == "error");
    let failed = summary(&cache.get_board().unwrap());
    for folder in 0..100 {
        tree.remove(format!("bulk/{folder}"));
        assert_eq!(summary(&cache.get_board().unwrap()), failed);
    }
    assert!(!subscription.is_ready());
    tree.remove("");
    assert!(cache.session_evals("s1").unwrap_err().message().contains("is gone"));
    cache.close();
    assert_eq!(log.lines(LogKind::Failure).len(), 1);
}

#[test]
fn a_summary_that_has_failed_is_tried_again_with_no_patrol_and_no_change() {
    let (project, _) = shop_with_files(0, 1);
    let (summariser, requests) = crate::hosts::requests();
    let cache = open(&project, computing(&project).summariser(summariser).retry_backoff(Duration::from_millis(30)));
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    crate::hosts::asked(&requests).fail("no luck");
    crate::hosts::asked(&requests).answer(r#"{"revision": "r", "value": {"total": 7}}"#);
    follow(&subscription, &mut mirror, |board| is_ready_with(board, 7));
}

#[test]
fn no_read_waits_for_the_files_of_a_large_worktree() {
    let (project, tree) = shop_with_files(20_001, 500);
    let cache = warm(&project, computing(&project));
    cache.session_evals("s1").unwrap();
    let changes: [(&dyn Fn(), Consistency); 2] =
        [(&|| set_total(&project, &tree, 1), Consistency::Verified), (&|| _ = tree.git("add src"), Consistency::Fresh)];
    for (change, consistency) in changes {
        change();
        let spent = cost(&cache, || {
            assert_eq!(summary(&cache.read(Read::new(consistency)).unwrap())["phase"], "updating");
        });
        assert!(spent.files_checked < 1000, "{spent:?}");
        assert_eq!(cache.session_evals("s1").unwrap().unwrap().summary().total, 1);
    }

    // A doubt that proves groundless ends too.
    let (subscription, mut mirror) = subscriber(&cache);
    let ready = mirror.board()["sessions"][0]["evalSummary"].clone();
    cache.invalidate(Scope::Full).unwrap();
    mirror.apply(next_frame(&subscription).json());
    follow(&subscription, &mut mirror, |board| board["sessions"][0]["evalSummary"] == ready);
}
