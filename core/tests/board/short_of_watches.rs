//! Running short of inotify's watches slows only the sessions that it must, and never makes a board wrong.
#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::Command;

use boardcache::{DiagnosticCode, IndexAction};

use crate::support::*;

/// How many nodes the project has beyond the shop's.
const NODES: usize = 30;

fn project_with_sessions(count: usize) -> (Project, Vec<Tree>) {
    let project = shop();
    (0..NODES).for_each(|number| project.node(&format!("app/n{number}"), ""));
    project.commit("grow");
    let trees = (0..count).map(|number| project.session(&format!("s{number}"))).collect();
    (project, trees)
}

/// A cache that has just the watches that it needs now.
fn with_none_to_spare(project: &Project, options: Options) -> Cache {
    let needed = watched(project).stats().watches;
    let cache = warm(project, options.watch(true).max_watches(needed as usize));
    assert_eq!((checked_by_quiet_read(&cache), degraded(&cache)), (0, vec![]));
    cache
}

fn checked_by_quiet_read(cache: &Cache) -> u64 {
    // A watch that has just been lost or won costs a check of its own.
    (0..3).for_each(|_| drop(cache.get_board().unwrap()));
    cost(cache, || drop(cache.get_board().unwrap())).files_checked
}

/// The last name of each folder that a diagnostic says is not watched, once.
fn degraded(cache: &Cache) -> Vec<PathBuf> {
    let board = cache.get_board().unwrap();
    let refused = board.diagnostics().iter().filter(|diagnostic| diagnostic.code == DiagnosticCode::WatchRefused);
    let mut names: Vec<PathBuf> = refused.map(|diagnostic| diagnostic.path.file_name().unwrap().into()).collect();
    names.sort();
    names.dedup();
    names
}

fn assert_every_write_is_seen(project: &Project, cache: &Cache, tree: &Tree, id: &str) {
    for number in 0..NODES {
        tree.append(format!(".spec/app/n{number}/spec.md"), "More.\n");
        assert_eq!(now(cache).ops(id).len(), number + 1);
    }
    assert_as_new(project, cache);
}

#[test]
fn the_twentieth_session_alone_is_checked_and_it_recovers_when_another_ends() {
    let (project, trees) = project_with_sessions(19);
    let cache = with_none_to_spare(&project, options(&project).index(true).index_path(project.sandbox.path("index")));
    let last = project.session("last");
    assert_eq!(degraded(&cache), [PathBuf::from("last")]);
    now(&cache).assert_reports(&["last", "session", "watches is used up", "maxWatches", "watch-refused"]);
    let unwatched = cache.index(IndexAction::Status).unwrap().unwatched;
    assert!(unwatched.iter().any(|diagnostic| diagnostic.path == last.root), "{unwatched:?}");

    // Each of its nodes is a folder and a file.
    let (checked, whole) = (checked_by_quiet_read(&cache), cost(&cache, || drop(announced(&cache))).files_checked);
    println!("a quiet read checks {checked} paths of {whole}");
    assert!(
        (2 * NODES as u64..2 * NODES as u64 + 60).contains(&checked) && whole > 14 * checked,
        "{checked} of {whole}"
    );
    assert_every_write_is_seen(&project, &cache, &last, "last");
    assert_every_write_is_seen(&project, &cache, &trees[3], "s3");

    project.git("worktree remove --force ../s0");
    project.remove(project.record_path("s0").parent().unwrap());
    assert_eq!((checked_by_quiet_read(&cache), degraded(&cache)), (0, vec![]));
    assert!(stale_ok(&cache).fresh);
    last.node("app/n0/inner", "");
    assert_as_new(&project, &cache);
}

#[test]
fn new_folders_of_the_project_take_the_watches_of_one_session() {
    let (project, trees) = project_with_sessions(4);
    let cache = with_none_to_spare(&project, options(&project).threads(1));
    let limit = cache.stats().watches;
    for number in 0..10 {
        project.node(&format!("app/new{number}"), "");
        cache.get_board().unwrap();
    }
    let checked = checked_by_quiet_read(&cache);
    assert!((20..=30).contains(&checked), "ten folders with a spec each, and not {checked}");
    let [loser] = &degraded(&cache)[..] else { panic!("{:?}", degraded(&cache)) };
    let tree = trees.iter().find(|tree| tree.root.ends_with(loser)).expect("it is a session");
    assert_eq!(cache.stats().watches, limit);
    assert_every_write_is_seen(&project, &cache, tree, loser.to_str().unwrap());

    (0..10).for_each(|number| project.remove(format!(".spec/app/new{number}")));
    assert_eq!((checked_by_quiet_read(&cache), degraded(&cache)), (0, vec![]));
}

#[test]
fn a_summary_that_lacks_watches_is_never_wrongly_ready_and_recovers() {
    let (project, trees) = project_with_sessions(2);
    let cache = with_none_to_spare(&project, options(&project).compute_summaries(true));
    let phase = || now(&cache).session("s1")["evalSummary"]["phase"].clone();
    cache.session_evals("s1").unwrap();
    assert_eq!((phase(), degraded(&cache)), (json!("ready"), vec!["s1".into()]));
    assert!((1..10).contains(&checked_by_quiet_read(&cache)), "only `src` lacks a watch");
    trees[1].write("src/cart.ts", functions(1, 1));
    assert_eq!(phase(), "updating");

    project.git("worktree remove --force ../s0");
    project.remove(project.record_path("s0").parent().unwrap());
    assert_eq!((checked_by_quiet_read(&cache), degraded(&cache)), (0, vec![]));
}

#[test]
fn at_the_kernels_limit_another_caches_project_comes_before_sessions() {
    let wrapper = ["unshare", "--map-root-user"];
    if !Command::new(wrapper[0]).args(&wrapper[1..]).arg("true").status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this machine allows no user namespace");
    }
    boardcache_testkit::in_own_process_under(&wrapper, || {
        // Each user namespace has a limit of its own, so this one binds no other process.
        let set_limit = |limit: u64| std::fs::write("/proc/sys/user/max_inotify_watches", limit.to_string()).unwrap();
        let ((project, trees), other) = (project_with_sessions(3), shop());
        let first = warm(&project, options(&project).watch(true).threads(1));
        set_limit(first.stats().watches);
        let second = watched(&other);
        assert_eq!((checked_by_quiet_read(&second), degraded(&second)), (0, vec![]));
        let [loser] = &degraded(&first)[..] else { panic!("{:?}", degraded(&first)) };
        now(&first).assert_reports(&["session", "fs.inotify.max_user_watches", "sysctl"]);
        let tree = trees.iter().find(|tree| tree.root.ends_with(loser)).expect("it is a session");
        assert_every_write_is_seen(&project, &first, tree, loser.to_str().unwrap());

        set_limit(10_000);
        assert_eq!((checked_by_quiet_read(&first), degraded(&first)), (0, vec![]));
    });
}
