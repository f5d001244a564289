use std::fs;
use std::time::Duration;

use crate::support::*;

/// A kind of write, and where on the board the value that it wrote shows.
type Probe<'a> = (&'a str, &'a dyn Fn(usize) -> Value, &'a str);

fn write_then_read(options: fn(Options) -> Options, tries: usize) {
    let project = shop();
    project.session("s1");
    let commits = [project.git("rev-parse HEAD~1"), project.git("rev-parse HEAD")];
    let cache = warm(&project, options(crate::support::options(&project).watch(true)));
    let _eager = cache.subscribe_deltas().unwrap();
    let spec = |round| (project.node("app", &format!("title: {round}")), json!(format!("{round}"))).1;
    let source = |round| {
        (project.write("src/cart.ts", functions(0, 1).replace(" a(", [" z(", " a("][round % 2])), json!(round % 2)).1
    };
    let record = |round| (project.record("s1", json!({"merges": round})), json!(round)).1;
    let branch = |round: usize| {
        project.write(".git/refs/heads/main.lock", &commits[round % 2]);
        fs::rename(project.path(".git/refs/heads/main.lock"), project.path(".git/refs/heads/main")).unwrap();
        json!(round % 2)
    };
    let probes: [Probe; 4] = [
        ("spec", &spec, "/nodes/0/title"),
        ("source", &source, "/nodes/1/reviewSummary/evals/pass"),
        ("record", &record, "/sessions/0/merges"),
        ("ref", &branch, "/nodes/1/drift"),
    ];
    for (kind, write, pointer) in probes {
        for round in 0..tries {
            let written = write(round);
            let board: Value = serde_json::from_str(cache.get_board().unwrap().json()).unwrap();
            assert_eq!(board.pointer(pointer), Some(&written), "{kind}, try {round}");
        }
    }
}

#[test]
fn a_finished_write_is_in_the_next_read_ten_thousand_times() {
    write_then_read(|options| options, if is_macos() { 200 } else { 10_000 });
}

#[test]
fn a_finished_write_is_in_the_next_read_with_no_watcher_at_all_or_too_few_watches() {
    write_then_read(|options| options.max_watches(0), 200);
    write_then_read(|options| options.max_watches(5), 200);
}

#[test]
fn where_events_are_missing_subscribers_are_polled_for_and_stale_reads_say_so() {
    let (project, log) = (shop(), Logbook::default());
    project.session("s1");
    let cache = warm(&project, log.attach(options(&project).watch(true).max_watches(1)));
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    mirror.apply(next_frame(&subscription).json());
    project.node("app/login", "title: Polled");
    follow(&subscription, &mut mirror, |board| board["nodes"][2]["title"] == "Polled");
    assert!(!stale_ok(&cache).fresh && cache.stats().watches <= 1 && cache.stats().repairs == 0);
    assert!(log.lines(LogKind::Watch)[0].contains("limit of 1 watches"));
    now(&cache).assert_reports(&["limit of 1 watches", "maxWatches"]);
}

#[test]
fn where_events_are_missing_a_read_finds_that_a_first_failure_has_been_mended() {
    let project = shop();
    for most_watches in [0, usize::MAX] {
        project.write("spexcode.json", "{");
        let options = options(&project).watch(true).max_watches(most_watches);
        let cache = open(&project, options.retry_backoff(Duration::from_secs(1)));
        assert_eq!(cache.get_board().unwrap_err().kind(), ErrorKind::Config);
        project.remove("spexcode.json");
        assert_as_new(&project, &cache);
    }
}

#[test]
fn every_input_is_noticed_by_events_and_by_a_verified_read() {
    let project = shop();
    let tree = project.session("s1");
    let beside = project.record_path("s1").with_file_name("prompt");
    let changes: [(&str, &dyn Fn()); 13] = [
        ("an ignored spec", &|| (project.write(".gitignore", "hidden\n"), project.node("app/hidden", "")).1),
        ("the shared config", &|| project.write("spexcode.json", r#"{"dashboard": {"title": "Shop"}}"#)),
        ("a worktree's file", &|| tree.node("app/new", "")),
        ("a worktree's ignore file", &|| tree.write(".spec/.gitignore", "new\n")),
        ("a worktree's index", &|| drop(tree.git("add -f .spec/app/new"))),
        ("a worktree's HEAD", &|| drop(tree.commit("work"))),
        ("the local config", &|| project.write("spexcode.local.json", r#"{"mainBranch": "trunk"}"#)),
        ("the main tip", &|| drop(project.git("branch trunk"))),
        ("a prompt", &|| project.write(&beside, "Do it")),
        ("the wording of an issue", &|| project.replace(".spec/.issues/slow.md", "Very", "Most")),
        ("evidence", &|| project.write(".git/spexcode/evidence/shot", "")),
        ("a replacement", &|| drop(project.git("replace --graft HEAD"))),
        ("git's config", &|| drop(project.git("config core.useReplaceRefs false"))),
    ];
    let (watching, unwatched) = (watched(&project), warm(&project, options(&project)));
    for (what, change) in changes {
        let before = bytes(&unwatched.get_board().unwrap());
        change();
        let expected = bytes(&first_board(&project, &project).unwrap());
        assert_ne!(expected, before, "{what}");
        assert_eq!(bytes(&watching.get_board().unwrap()), expected, "{what}");
        assert_eq!(bytes(&unwatched.read(Read::new(Consistency::Verified)).unwrap()), expected, "{what}");
    }
}

#[test]
fn an_edit_that_keeps_size_and_mtime_is_found() {
    let project = shop();
    let tree = project.session("s1");
    // Only then do stamps vouch for anything.
    let_files_settle();
    tree.git("status");
    let cache = warm(&project, options(&project));
    assert_eq!(cost(&cache, || drop(announced(&cache))).files_read, 1, "all is settled but the index");
    for tree in [&*project, &tree] {
        let file = tree.path(".spec/app/spec.md");
        let modified = file.metadata().unwrap().modified().unwrap();
        tree.replace(".spec/app/spec.md", "App", "Ppa");
        fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
    }
    let seen = announced(&cache);
    assert_eq!((&seen.node("app")["title"], seen.ops("s1")), (&json!("Ppa"), vec!["edited app d".into()]));
}

#[test]
fn an_uncommitted_rename_of_a_selected_unit_moves_the_counts() {
    let project = shop();
    let cache = watched(&project);
    project.replace("src/cart.ts", "function a", "function z");
    assert_eq!(now(&cache).stale("cart"), ["adds"]);
}

#[test]
fn folders_that_are_made_anew_stay_watched() {
    let project = shop();
    let cache = watched(&project);
    for (round, gone) in [".spec/app/login", ".spec/app", ".spec"].repeat(20).into_iter().enumerate() {
        if round % 2 == 0 {
            project.remove(gone)
        } else {
            fs::rename(project.path(gone), project.path(format!("away-{round}"))).unwrap()
        }
        for title in ["again", "edited"] {
            project.node("app/login", &format!("title: {title}"));
            assert_eq!(now(&cache).node("login")["title"], title);
        }
    }
}

#[test]
fn a_retargeted_link_above_the_project_is_followed() {
    let (first, second) = (shop(), Project::new());
    first.sandbox.link("current", &first.root);
    let cache = Cache::open(first.sandbox.path("current"), options(&first).watch(true)).unwrap();
    assert_eq!(now(&cache).ids(), json!(["app", "cart", "login"]));
    first.sandbox.remove("current");
    first.sandbox.link("current", &second.root);
    assert_eq!(now(&cache).ids(), json!([]));
}

#[test]
fn worktrees_are_watched_from_their_record_on_and_let_go_after() {
    let project = shop();
    let cache = watched(&project);
    let mut watches = Vec::new();
    for _ in 0..3 {
        project.git("worktree add -q -B node/s1 ../s1");
        project.append("../s1/.spec/app/spec.md", "More.\n");
        project.record("s1", json!({}));
        assert_eq!(now(&cache).ops("s1"), ["edited app d"]);
        project.git("worktree remove --force ../s1");
        assert_eq!(pick(now(&cache).session("s1"), "status ops"), json!(["retired", []]));
        project.remove(project.record_path("s1").parent().unwrap());
        cache.get_board().unwrap();
        project.commit("onward");
        cache.get_board().unwrap();
        watches.push(cache.stats().watches);
    }
    assert_eq!(watches[1], watches[2]);
}

#[test]
fn deepening_a_shallow_clone_moves_the_board_under_a_fixed_head() {
    let project = shop();
    let clone = project.clone_as("clone", "--depth 1");
    let cache = Cache::open(&clone.root, options(&project).watch(true)).unwrap();
    let seen = now(&cache);
    assert_eq!((&seen.node("cart")["drift"], &seen.row("cart", "adds")["staleAxes"]), (&json!(0), &json!(["anchor"])));
    seen.assert_reports(&["shallow", "--unshallow"]);
    clone.git("fetch -q --unshallow");
    assert_eq!(now(&cache).board["nodes"], see(&project).board["nodes"]);
}

#[test]
fn writes_that_the_board_does_not_read_cause_no_work_no_frame_and_no_stale_answer() {
    if is_macos() {
        return eprintln!("skipped: where events come late, a stale-ok read always says stale");
    }
    let project = shop();
    let cache = watched(&project);
    let subscription = cache.subscribe_deltas().unwrap();
    next_frame(&subscription);
    let spent = cost(&cache, || {
        for round in 0..50 {
            ["debug.log", ".spec/app/notes.txt", "src/other.ts"].iter().for_each(|path| project.append(path, "line\n"));
            project.write(format!("node_modules/{round}/index.js"), "");
            assert!(stale_ok(&cache).fresh);
        }
    });
    assert_eq!((spent.files_checked, subscription.is_ready()), (0, false));
}

#[test]
fn the_patrol_finds_and_reports_a_write_that_raises_no_event() {
    let (project, log) = (shop(), Logbook::default());
    project.sandbox.write("elsewhere/x", "");
    fs::hard_link(project.path(".spec/app/spec.md"), project.sandbox.path("elsewhere/twin")).unwrap();
    let cache = warm(&project, log.attach(options(&project).watch(true).patrol(Duration::from_millis(20))));
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    mirror.apply(next_frame(&subscription).json());
    let twin = fs::File::options().write(true).open(project.sandbox.path("elsewhere/twin")).unwrap();
    std::os::unix::fs::FileExt::write_all_at(&twin, b"Z", "---\ntitle: ".len() as u64).unwrap();
    follow(&subscription, &mut mirror, |board| board["nodes"][0]["title"] == "Zpp");
    // Where events come late, one may yet announce what the patrol has found.
    if is_macos() {
        return;
    }
    eventually("the repair is logged", || !log.lines(LogKind::PatrolRepair).is_empty());
    assert!(log.lines(LogKind::PatrolRepair)[0].contains("node:app") && cache.stats().repairs == 1);
}

#[test]
fn a_file_is_not_sent_half_written() {
    let project = shop();
    let cache = watched(&project);
    let subscription = cache.subscribe_deltas().unwrap();
    next_frame(&subscription);
    for round in 0..200 {
        project.node("app", &format!("title: round {round}"));
        while !next_frame(&subscription).json().contains(&format!("round {round}")) {}
    }
    // A writer that is kept off the processor for long enough can still be overtaken.
    assert!(cache.stats().publications < 220, "{:?}", cache.stats());
}
