//! After any sequence of changes, the bytes equal a new cache's, and the frames rebuild them.

use std::time::Duration;

use crate::support::*;

#[test]
fn every_kind_of_cache_keeps_up_with_random_changes() {
    in_own_process(|| seeds(6).for_each(|seed| keep_up(Project::new(), seed)));
}

#[test]
fn every_kind_of_cache_keeps_up_with_a_project_of_0_7_and_with_changes_of_its_version() {
    in_own_process(|| seeds(4).for_each(|seed| keep_up(upgraded(Project::new()), seed)));
}

/// All texts and the layout, and the versions and timeline of one node, which is another at each step.
fn details(board: &Board, step: usize) -> Value {
    let specs = board.specs();
    let id = specs.get(step % specs.len().max(1)).map_or("", |spec| &spec.node.id);
    json!([specs, board.layout(), board.spec_versions(id).unwrap(), board.eval_timeline_json(id).unwrap()])
}

fn keep_up(project: Project, seed: u64) {
    let mut churn = Churn::new(&project, seed);
    let _pauses = Pauses::start(seed, Duration::from_millis(4));
    // These four share one history.
    let shared = || options(&project).share(true);
    let (told, watching) = (warm(&project, shared()), warm(&project, shared().watch(true)));
    let polling = warm(&project, shared().watch(true).max_watches(0));
    // This one builds while git is at work, and so meets every half-finished state.
    let log = Logbook::default();
    let eager = open(&project, log.attach(shared().watch(true).retry_backoff(Duration::ZERO)));
    let (subscription, mut mirror) = (eager.subscribe_deltas().unwrap(), Mirror::default());
    for step in 0..120 {
        let what = format!("seed {seed}, step {step}: {}", churn.step());
        let expected = first_board(&project, &project).unwrap();
        told.invalidate(Scope::Full).unwrap();
        let restarted = open(&project, options(&project).index(true).index_path(project.sandbox.path("index")));
        let caches = [
            ("told", &told),
            ("watching", &watching),
            ("polling", &polling),
            ("eager", &eager),
            ("restarted", &restarted),
        ];
        for (name, cache) in caches {
            let board = cache.get_board().unwrap_or_else(|error| panic!("{name}, {what}: {error}"));
            assert_eq!(bytes(&board), bytes(&expected), "{name}, {what}");
            assert_eq!(board.diagnostics(), expected.diagnostics(), "{name}, {what}");
            assert_eq!(details(&board, step), details(&expected, step), "{name}, {what}");
        }
        let board = eager.get_board().unwrap();
        while let Some(frame) = subscription.next_within(Duration::ZERO).unwrap() {
            mirror.apply(frame.json());
        }
        assert_eq!((mirror.tag.as_deref(), mirror.board()), (Some(board.tag()), Seen::of(&board).board), "{what}");
        assert!(eager.stats().failures == 0, "{what}: {:?}", log.lines(LogKind::Failure));
    }
}
