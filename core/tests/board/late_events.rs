//! What subscribers get from events alone. With no patrol and no read, a missed event leaves a test waiting. It is
//! written for macOS, where events only wake subscribers, and holds everywhere.

use std::fs;
use std::time::{Duration, Instant};

use crate::support::*;

struct Follower {
    cache: Cache,
    subscription: Subscription,
    mirror: Mirror,
}

impl Follower {
    fn of(cache: Cache) -> Self {
        let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
        mirror.apply(next_frame(&subscription).json());
        Self { cache, subscription, mirror }
    }

    fn until(&mut self, holds: impl Fn(&Value) -> bool) {
        follow(&self.subscription, &mut self.mirror, holds);
    }

    fn catch_up_with(&mut self, project: &Project) {
        let expected = see(project).board;
        self.until(|board| {
            board["nodes"] == expected["nodes"]
                && column(&board["sessions"], "ops") == column(&expected["sessions"], "ops")
        });
    }
}

fn large_shop() -> Project {
    let project = shop();
    (0..500).for_each(|number| project.node(&format!("app/n{number}"), ""));
    project.commit("grow");
    project
}

#[test]
fn an_edit_reaches_a_subscriber_without_a_check_of_the_project() {
    let project = large_shop();
    let mut follower = Follower::of(watched(&project));
    let mut edit = |round: usize| {
        let before = follower.cache.stats();
        project.node("app", &format!("title: round {round}"));
        follower.until(|board| board["nodes"][0]["title"] == format!("round {round}"));
        follower.cache.stats().since(&before).files_checked
    };
    edit(0);
    let checked = Vec::from_iter((1..=10).map(edit));
    assert!(checked.iter().all(|&paths| paths < 200), "{checked:?}");
}

#[test]
fn our_own_reads_and_writes_that_the_board_does_not_read_wake_nothing() {
    let project = large_shop();
    let mut follower = Follower::of(watched(&project));
    let mut mark = |title: &str| {
        project.node("app", &format!("title: {title}"));
        follower.until(|board| board["nodes"][0]["title"] == title);
        follower.cache.stats()
    };
    let before = mark("before");
    see(&project);
    for round in 0..50 {
        ["debug.log", ".spec/app/notes.txt", "src/other.ts"].iter().for_each(|path| project.append(path, "line\n"));
        project.write(format!("node_modules/{round}/index.js"), "");
    }
    // Events come in order, so those of the noise have been handled.
    let spent = mark("after").since(&before);
    assert!(spent.files_read < 10 && spent.builds < 3, "{spent:?}");
}

#[test]
fn random_changes_reach_a_subscriber() {
    for seed in seeds(2) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        let mut follower = Follower::of(warm(&project, options(&project).watch(true).retry_backoff(Duration::ZERO)));
        for step in 0..100 {
            println!("seed {seed}, step {step}: {}", churn.step());
            follower.catch_up_with(&project);
        }
    }
}

#[test]
fn folders_that_are_made_anew_reach_a_subscriber_up_to_the_projects_own() {
    let project = shop();
    let mut follower = Follower::of(watched(&project));
    for round in 0..12 {
        match round % 3 {
            0 => project.remove(".spec"),
            1 => fs::rename(project.path(".spec/app"), project.path(format!("away-{round}"))).unwrap(),
            _ => {
                let other = project.clone_as("other", "");
                fs::rename(&project.root, project.sandbox.path(format!("away-{round}"))).unwrap();
                fs::rename(&other.root, &project.root).unwrap();
            }
        }
        for title in ["again", "edited"] {
            project.node("app/login", &format!("title: {title} {round}"));
            follower.catch_up_with(&project);
        }
    }
}

#[test]
fn a_checkout_never_shows_half_done() {
    let project = large_shop();
    project.git("switch -q -c other");
    (0..500).for_each(|number| project.node(&format!("app/n{number}"), "title: Other"));
    project.commit("retitle");
    let mut follower = Follower::of(watched(&project));
    for (branch, goal) in [("main", 0), ("other", 500)].repeat(3) {
        project.git(&format!("switch -q {branch}"));
        follower.until(|board| {
            let nodes = board["nodes"].as_array().unwrap();
            let counts = [("title", json!("Other")), ("version", json!(2))]
                .map(|(key, value)| nodes.iter().filter(|node| node[key] == value).count());
            assert!(counts == [0, 0] || counts == [500, 500], "{counts:?}");
            counts[0] == goal
        });
    }
}

#[test]
fn on_macos_a_project_takes_one_watch_and_a_worktree_outside_it_one_more() {
    let project = large_shop();
    project.session("outside");
    project.git("worktree add -q -B node/inside .worktrees/inside");
    project.record("inside", json!({"worktree_path": project.path(".worktrees/inside")}));
    let cache = watched(&project);
    assert_eq!(cache.get_board().unwrap().diagnostics(), []);
    // The third is SpexCode's own folder.
    assert!(if is_macos() { cache.stats().watches == 3 } else { cache.stats().watches > 1500 }, "{:?}", cache.stats());
    cache.close();
    assert_eq!(cache.stats().watches, 0);
}

#[test]
fn the_child_of_a_fork_gets_frames_from_a_new_cache_and_leaves_its_parent_watching() {
    in_own_process(|| {
        let (project, of_child) = (shop(), shop());
        let cache = watched(&project);
        let inherited = cache.get_board().unwrap();
        // A fork is safe only while no work is in progress.
        std::thread::sleep(Duration::from_millis(50));
        // SAFETY: the child runs only what the library promises for it, and ends without returning.
        let child = unsafe { libc::fork() };
        if child == 0 {
            let work = std::panic::AssertUnwindSafe(|| {
                drop((inherited, cache));
                let mut follower = Follower::of(watched(&of_child));
                of_child.node("app", "title: Child");
                follower.until(|board| board["nodes"][0]["title"] == "Child");
                assert_eq!(follower.cache.stats().watches == 0, is_macos(), "on macOS it has to poll");
                follower.cache.close();
            });
            let has_failed = std::panic::catch_unwind(work).is_err();
            // SAFETY: it takes no pointer.
            unsafe { libc::_exit(has_failed.into()) };
        }
        let mut status = -1;
        // SAFETY: `status` outlives the call.
        assert_eq!((unsafe { libc::waitpid(child, &mut status, 0) }, status), (child, 0));
        let mut follower = Follower::of(cache);
        project.node("app", "title: Parent");
        follower.until(|board| board["nodes"][0]["title"] == "Parent");
    });
}

/// `cargo test --release --test board -- --ignored --nocapture edit_to_frame`
#[test]
#[ignore = "it measures, and asserts nothing"]
fn time_from_edit_to_frame() {
    let project = large_shop();
    for (name, most_watches) in [("events", usize::MAX), ("polling", 0)] {
        let follower = Follower::of(warm(&project, options(&project).watch(true).max_watches(most_watches)));
        let time = |round| {
            std::thread::sleep(Duration::from_millis(fastrand::u64(50..300)));
            let (title, start) = (format!("{name} {round}"), Instant::now());
            project.node("app", &format!("title: {title}"));
            while !next_frame(&follower.subscription).json().contains(&title) {}
            start.elapsed()
        };
        let mut times = Vec::from_iter((0..40).map(time));
        times.sort();
        println!("{name}: median {:?}, worst {:?}", times[times.len() / 2], times[times.len() - 1]);
        follower.cache.close();
    }
}
