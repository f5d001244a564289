//! A real cache under schedules that shuttle chooses: agents write and read, while the queue computes summaries, the
//! patrol checks the worktrees, and other threads ask for models.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use boardcache_testkit::{Project, Tree, in_own_process, seeds};
use serde_json::Value;
use shuttle::thread;

use crate::base::exploring::{self, below, give_way};
use crate::{Board, Cache, Cancel, Consistency, Options, Read};

const SESSIONS: [&str; 2] = ["s1", "s2"];
const FILES: usize = 3;

/// Each of its files has one scenario, so a summary's `total` is the number of files that the session has changed.
fn project() -> Project {
    let project = Project::new();
    let names = Vec::from_iter((0..FILES).map(|file| format!("src/{file}.txt")));
    project.node("app", "title: App");
    project.scenarios("app", &Vec::from_iter(names.iter().map(|name| (&**name, &**name))));
    names.iter().for_each(|name| project.write(name, "old"));
    project.write(".gitignore", "*.log\n");
    project.commit("start");
    SESSIONS.iter().for_each(|id| _ = project.session(id));
    project
}

fn change_files(tree: &Tree, count: usize) {
    (0..FILES).for_each(|file| tree.write(format!("src/{file}.txt"), if file < count { "new" } else { "old" }));
}

/// The limit only keeps a failing test from hanging.
fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 60, "never happened: {what}");
        thread::yield_now();
    }
}

fn read(cache: &Cache, consistency: Consistency) -> Board {
    let reply = Arc::new(OnceLock::new());
    let slot = reply.clone();
    let answer = cache.begin_read(Read::new(consistency), move |answer| _ = slot.set(answer)).unwrap_or_else(|_| {
        until("a read is answered", || reply.get().is_some());
        reply.get().unwrap().clone()
    });
    answer.unwrap().board
}

/// `None` unless the summary is ready.
fn total(board: &Board, id: &str) -> Option<usize> {
    let board: Value = serde_json::from_str(board.json()).unwrap();
    let summary = &board["sessions"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap()["evalSummary"];
    assert_ne!(summary["phase"], "error");
    (summary["phase"] == "ready").then(|| summary["value"]["total"].as_u64().unwrap() as usize)
}

fn total_on_demand(cache: &Cache, id: &str) -> usize {
    cache.session_evals_after_read(id, &Cancel::default()).unwrap().unwrap().summary().total as usize
}

/// The only writer of its worktree, so it knows the right summary. Gives the last one.
fn act_as_agent(cache: &Cache, tree: &Tree, id: &str, is_watched: bool) -> usize {
    let mut count = 0;
    for step in 0..6 {
        if below(3) > 0 {
            assert_eq!(total_on_demand(cache, id), count, "a model is outdated");
            read(cache, Consistency::Fresh);
        }
        give_way();
        if below(4) == 0 {
            tree.write(format!("{step}.log"), "");
            tree.remove(format!("{step}.log"));
        } else {
            count = below(FILES + 1);
            change_files(tree, count);
        }
        let consistency = if is_watched && below(5) > 0 { Consistency::Fresh } else { Consistency::Verified };
        let shown = total(&read(cache, consistency), id);
        assert!(shown.is_none_or(|shown| shown == count), "a {consistency:?} read shows an outdated summary as ready");
    }
    count
}

fn scenario(project: &Project) {
    let trees = SESSIONS.map(|id| project.beside(project.sandbox.path(id)));
    trees.iter().for_each(|tree| change_files(tree, 0));
    let (is_watched, patrol) = (below(6) > 0, Duration::from_millis([0, 1, 1, 5][below(4)]));
    let options = Options::new().home(project.home()).index(false).threads(1).watch(is_watched).patrol(patrol);
    // With too few watches, the sessions' views turn blind.
    let options = if below(5) == 0 { options.max_watches(below(30)) } else { options };
    let (cache, is_over) = (Cache::open(&project.root, options).unwrap(), Arc::new(AtomicBool::new(false)));
    let keep_doing = |work: fn(&Cache), is_over: &Arc<AtomicBool>| {
        let (cache, is_over) = (cache.clone(), is_over.clone());
        thread::spawn(move || {
            while !is_over.load(SeqCst) {
                work(&cache);
                give_way();
                thread::yield_now();
            }
        })
    };
    let system = [
        keep_doing(|_| exploring::ring_due_alarms(), &is_over),
        keep_doing(|cache| cache.0.parts.context.drain_events(), &is_over),
    ];
    read(&cache, Consistency::Fresh);
    let subscription = (below(4) > 0).then(|| cache.subscribe_deltas().unwrap());

    let have_finished = Arc::new(AtomicBool::new(false));
    let asker = (below(2) == 0).then(|| keep_doing(|it| _ = total_on_demand(it, SESSIONS[below(2)]), &have_finished));
    let agents = Vec::from_iter(trees.into_iter().zip(SESSIONS).map(|(tree, id)| {
        let cache = cache.clone();
        thread::spawn(move || act_as_agent(&cache, &tree, id, is_watched))
    }));
    let counts = Vec::from_iter(agents.into_iter().map(|agent| agent.join().unwrap()));
    have_finished.store(true, SeqCst);
    asker.into_iter().for_each(|asker| asker.join().unwrap());

    // No doubt is left standing: with no further claim, each row comes to show the right summary.
    for (id, count) in SESSIONS.into_iter().zip(counts) {
        if subscription.is_none() || below(4) > 0 {
            assert_eq!(total_on_demand(&cache, id), count, "a model is outdated");
        }
        until("a summary is ready", || total(&read(&cache, Consistency::StaleOk), id) == Some(count));
    }
    assert!(!is_watched || cache.stats().repairs == 0, "the patrol has reported a change that had an event");

    is_over.store(true, SeqCst);
    system.into_iter().for_each(|thread| thread.join().unwrap());
    // Closing waits on a condition variable, which would stop all of shuttle's threads.
    cache.0.parts.stop();
    until("all work ends", || !exploring::has_tasks());
}

#[test]
fn random_schedules_show_no_outdated_summary_and_leave_none_in_doubt() {
    in_own_process(|| {
        let project = Arc::new(project());
        for seed in seeds(2) {
            let project = project.clone();
            exploring::explore(seed, 40, move || scenario(&project));
        }
    });
}
