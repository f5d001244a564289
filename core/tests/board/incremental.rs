//! After any sequence of changes, the bytes equal a new cache's, and the frames rebuild them.

use std::time::Duration;

use crate::support::*;

#[test]
fn every_kind_of_cache_keeps_up_with_random_changes() {
    for seed in seeds(6) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        let (told, watching) = (warm(&project, options(&project)), watched(&project));
        let polling = warm(&project, options(&project).watch(true).max_watches(0));
        // This one builds while git is at work, and so meets every half-finished state.
        let eager = open(&project, options(&project).watch(true).retry_backoff(Duration::ZERO));
        let (subscription, mut mirror) = (eager.subscribe_deltas().unwrap(), Mirror::default());
        for step in 0..120 {
            let what = format!("seed {seed}, step {step}: {}", churn.step());
            let expected = first_board(&project, &project).unwrap();
            told.invalidate(Scope::Full).unwrap();
            let restarted = open(&project, options(&project).index(true).index_path(project.sandbox.path("index")));
            for (name, cache) in [
                ("told", &told),
                ("watching", &watching),
                ("polling", &polling),
                ("eager", &eager),
                ("restarted", &restarted),
            ] {
                let board = cache.get_board().unwrap_or_else(|error| panic!("{name}, {what}: {error}"));
                assert_eq!(bytes(&board), bytes(&expected), "{name}, {what}");
                assert_eq!(board.diagnostics(), expected.diagnostics(), "{name}, {what}");
            }
            let board = eager.get_board().unwrap();
            while let Some(frame) = subscription.next_within(Duration::ZERO).unwrap() {
                mirror.apply(frame.data());
            }
            assert_eq!((mirror.tag.as_deref(), mirror.board()), (Some(board.tag()), Seen::of(&board).board), "{what}");
        }
    }
}
