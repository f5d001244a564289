//! Git at work under an open cache: no board is stuck, goes back, or shows half of a command.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::support::*;

fn prune(tree: &Tree) {
    tree.git("reflog expire --expire=now --all");
    tree.git("gc -q --prune=now");
}

/// Every board that a tight loop of reads, and then every board that a subscriber, saw while `work` ran.
fn boards_during(cache: &Cache, work: impl FnOnce()) -> [Vec<Value>; 2] {
    let (subscription, is_over) = (cache.subscribe_deltas().unwrap(), AtomicBool::new(false));
    let read = || {
        let mut boards: Vec<Board> = Vec::new();
        while !is_over.load(Relaxed) {
            let board = cache.get_board().unwrap();
            if boards.last().is_none_or(|last| !last.is_same_snapshot(&board)) {
                boards.push(board);
            }
            std::thread::sleep(Duration::from_micros(100));
        }
        boards.iter().map(|board| serde_json::from_str(board.json()).unwrap()).collect()
    };
    let subscribe = || {
        let mut frames = Vec::new();
        while !is_over.load(Relaxed) || subscription.is_ready() {
            frames.extend(subscription.next_within(Duration::from_millis(10)).unwrap());
        }
        let mut mirror = Mirror::default();
        let apply = |frame: &boardcache::Frame| {
            mirror.apply(frame.json());
            mirror.board()
        };
        frames.iter().map(apply).collect()
    };
    std::thread::scope(|scope| {
        let threads = [scope.spawn(read), scope.spawn(subscribe)];
        let worked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map(|()| cache.get_board());
        is_over.store(true, Relaxed);
        worked.unwrap().unwrap();
        threads.map(|thread| thread.join().unwrap())
    })
}

#[test]
fn a_head_whose_predecessor_was_pruned_is_served() {
    let project = shop();
    project.git("gc -q");
    let cache = warm(&project, options(&project));
    project.git("rm -q src/cart.ts");
    project.git("commit -q --amend -m amended");
    prune(&project);
    cache.invalidate(Scope::Full).unwrap();
    assert_as_new(&project, &cache);
}

#[test]
fn another_repository_in_the_same_folder_is_served() {
    let (project, other) = (shop(), Project::new());
    other.node("other", "code: a.js");
    other.commit("start");
    let cache = watched(&project);
    fs::rename(&project.root, project.sandbox.path("old")).unwrap();
    fs::rename(&other.root, &project.root).unwrap();
    assert_eq!(now(&cache).node("other")["version"], 1);
}

#[test]
fn a_ref_that_is_packed_between_the_check_and_its_reading_keeps_its_commit() {
    let project = shop();
    project.git("pack-refs --all");
    let edit = |title: &str| {
        project.node("app", &format!("title: {title}"));
        project.commit(title)
    };
    edit("second");
    let cache = warm(&project, options(&project));
    let head = edit("third");
    // Git's config is read after the check and before any ref. This one takes long enough for git to come between.
    project.append(".git/config", &format!("[filler]\n{}", "key = value\n".repeat(400_000)));
    let checked = cache.stats().check_us;
    cache.invalidate(Scope::Full).unwrap();
    std::thread::scope(|scope| {
        let read = scope.spawn(|| now(&cache));
        eventually("the check has run", || cache.stats().check_us > checked);
        std::thread::sleep(Duration::from_millis(40));
        project.write(".git/packed-refs.lock", format!("{head} refs/heads/main\n"));
        fs::rename(project.path(".git/packed-refs.lock"), project.path(".git/packed-refs")).unwrap();
        project.remove(".git/refs/heads/main");
        assert_eq!(read.join().unwrap().node("app")["version"], 3);
    });
}

#[test]
fn no_version_falls_while_refs_are_packed_under_a_reader_that_is_paused() {
    in_own_process(|| {
        let project = shop();
        let (cache, _pauses) = (watched(&project), Pauses::start(0, Duration::from_millis(30)));
        let seen = boards_during(&cache, || {
            for round in 0..240 {
                project.node("app", &format!("title: {round}"));
                project.git("commit -qam edit");
                if round % 3 == 2 {
                    project.git("pack-refs --all");
                }
            }
        });
        for boards in seen {
            let versions: Vec<_> = boards.iter().map(|board| board["nodes"][0]["version"].as_u64()).collect();
            assert!(versions.is_sorted() && versions.last() > Some(&Some(200)), "{versions:?}");
        }
    });
}

#[test]
fn renaming_the_branch_changes_no_board() {
    let project = shop();
    let cache = watched(&project);
    let expected = now(&cache).board["nodes"].clone();
    let rename =
        || ["other", "main"].repeat(50).iter().for_each(|name| drop(project.git(&format!("branch -m {name}"))));
    for board in boards_during(&cache, rename).concat() {
        assert_eq!(board["nodes"], expected);
    }
}

/// On the branch `main` every node is titled `old`. On `side`, which is checked out, each of 20 commits retitles 30.
fn two_branches() -> Project {
    let project = Project::new();
    (0..600).for_each(|number| project.node(&format!("n{number}"), "title: old"));
    project.commit("start");
    project.git("checkout -q -b side");
    for step in 0..20 {
        (0..30).for_each(|number| project.node(&format!("n{}", step * 30 + number), "title: new"));
        project.commit("retitle");
    }
    project
}

/// How many nodes are old at version 1, and how many are new at version 2.
fn old_and_new(board: &Value) -> [usize; 2] {
    let nodes = board["nodes"].as_array().unwrap();
    [json!(["old", 1]), json!(["new", 2])]
        .map(|it| nodes.iter().filter(|node| pick(node, "title version") == it).count())
}

#[test]
fn a_switch_shows_one_branch_or_the_other() {
    let project = two_branches();
    let switch = || {
        for branch in ["main", "side"].repeat(3) {
            project.git(&format!("checkout -q {branch}"));
            std::thread::sleep(Duration::from_millis(50));
        }
    };
    for board in boards_during(&watched(&project), switch).concat() {
        assert!([[600, 0], [0, 600]].contains(&old_and_new(&board)), "{:?}", old_and_new(&board));
    }
}

#[test]
fn a_rebase_shows_only_its_result() {
    let project = two_branches();
    project.git("checkout -q main");
    project.node("extra", "title: extra");
    project.commit("onward");
    project.git("checkout -q side");
    let [reads, frames] = boards_during(&watched(&project), || drop(project.git("rebase -q main")));
    assert!(frames.len() <= 2, "{} frames", frames.len());
    assert!(reads.iter().chain(&frames).all(|board| old_and_new(board) == [0, 600]));
}

#[test]
fn a_rebase_that_has_stopped_and_a_lock_that_was_left_behind_hold_nothing_back() {
    let project = shop();
    let cache = watched(&project);
    assert!(project.try_git("rebase -q --exec false --root").is_none());
    assert_as_new(&project, &cache);
    project.git("rebase --abort");
    project.write(".git/index.lock", "");
    project.node("app", "title: Edited");
    assert_eq!(now(&cache).node("app")["title"], "Edited");
}

#[test]
fn a_pack_index_that_is_emptied_is_an_error_until_it_is_mended() {
    in_own_process(|| {
        let project = shop();
        let later = project.import_commits("later", "main", 2000, Some("notes"));
        project.git("repack -qad");
        let cache = warm(&project, options(&project));
        let mut packs = fs::read_dir(project.path(".git/objects/pack")).unwrap().map(|file| file.unwrap().path());
        let index = packs.find(|path| path.extension().unwrap() == "idx").unwrap();
        let content = fs::read(&index).unwrap();
        fs::set_permissions(&index, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
        project.write(&index, "");
        project.write(".git/refs/heads/main", later);
        cache.invalidate(Scope::Full).unwrap();
        assert_eq!(cache.get_board().unwrap_err().kind(), ErrorKind::Repository);
        project.write(&index, content);
        cache.invalidate(Scope::Full).unwrap();
        eventually("the board is back", || cache.get_board().is_ok());
        assert_as_new(&project, &cache);
    });
}

#[test]
fn the_first_commit_of_a_shallow_clone_is_no_drift() {
    let project = Project::new();
    project.write("a.js", "");
    project.commit("code");
    project.git("branch side");
    project.commit("nothing");
    project.node("app", "code: a.js");
    project.commit("spec");
    project.git("checkout -q side");
    (0..3).for_each(|_| drop(project.commit("aside")));
    project.git("checkout -q main");
    project.git("merge -q --no-edit side");
    let clone = project.clone_as("clone", "--depth 3");
    let shallow = Seen::of(&first_board(&project, &clone).unwrap());
    assert_eq!((&see(&project).node("app")["drift"], &shallow.node("app")["drift"]), (&json!(0), &json!(0)));
}

#[test]
fn the_index_does_not_keep_commits_that_were_rewritten() {
    let project = shop();
    let (base, index) = (project.git("rev-parse HEAD"), project.sandbox.path("index"));
    let size_after = |rewrites| {
        let cache = open(&project, options(&project).index(true).index_path(&index));
        for _ in 0..rewrites {
            project.import_commits("main", &base, 200, Some("src/cart.ts"));
            announced(&cache);
        }
        assert_as_new(&project, &cache);
        cache.close();
        index.metadata().unwrap().len()
    };
    let (early, late) = (size_after(60), size_after(200));
    assert!(late < early * 2, "{early} bytes grew to {late}");
}

#[test]
fn the_first_call_of_each_view_waits_out_a_swap_of_a_git_folder() {
    let project = shop();
    project.session("s1");
    // With no watcher the board stays fresh, as if the swap had begun just after it was read.
    let cache = warm(&project, options(&project).compute_summaries(true));
    let (refs, aside) = (project.path(".git/refs"), project.sandbox.path("refs"));
    let calls: [&(dyn Fn() -> boardcache::Result<()> + Sync); 3] = [
        &|| cache.session_evals("s1").map(|evals| assert!(evals.is_some())),
        &|| cache.lint(&Default::default(), &Default::default()).map(drop),
        &|| cache.board_at(&boardcache::Revision::named("HEAD")).map(drop),
    ];
    for call in calls {
        fs::rename(&refs, &aside).unwrap();
        std::thread::scope(|scope| {
            let call = scope.spawn(call);
            std::thread::sleep(Duration::from_millis(30));
            fs::rename(&aside, &refs).unwrap();
            call.join().unwrap().unwrap();
        });
    }
}
