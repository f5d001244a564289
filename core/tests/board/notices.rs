//! Notices of what no frame shows, and the tags in them.

use std::time::Duration;

use boardcache::types::{LintRequest, Notice, NoticeRequest};

use crate::support::*;

const ALL: NoticeRequest = NoticeRequest { review: true, diagnostics: true, lint: true, eval_lint: true };

fn until(notices: &Subscription<Notice>, holds: impl Fn(&Notice) -> bool) -> Notice {
    std::iter::repeat_with(|| notices.next_within(PATIENCE).unwrap().expect("a notice")).find(holds).unwrap()
}

fn tags(notice: &Notice) -> [Option<String>; 4] {
    [&notice.review, &notice.diagnostics, &notice.lint, &notice.eval_lint].map(Clone::clone)
}

fn tags_of_new_cache(project: &Project) -> [Option<String>; 4] {
    let cache = open(project, options(project));
    let lint = |evals| Some(cache.lint(&LintRequest { evals, ..Default::default() }, &Default::default()).ok()?.tag);
    let board = cache.get_board().unwrap();
    [board.review_tag().ok(), Some(board.diagnostics_tag()), lint(false), lint(true)]
}

#[test]
fn a_subscriber_learns_of_a_missing_project_and_of_each_failure_and_recovery() {
    let project = shop();
    let aside = project.sandbox.path("aside");
    std::fs::rename(&project.root, &aside).unwrap();
    let cache = open(&project, options(&project).watch(true).retry_backoff(Duration::from_millis(10)));
    let notices = cache.subscribe_notices(NoticeRequest::default()).unwrap();
    assert_eq!(until(&notices, |_| true).error.unwrap().code, ErrorKind::NotARepository);
    std::fs::rename(&aside, &project.root).unwrap();
    assert_eq!(tags(&until(&notices, |it| it.error.is_none())), [None, None, None, None]);

    project.write("spexcode.json", "{");
    let error = until(&notices, |it| it.error.is_some()).error.unwrap();
    assert!(error.code == ErrorKind::Config && error.message.contains("spexcode.json"), "{error:?}");
    project.remove("spexcode.json");
    until(&notices, |it| it.error.is_none());
    cache.close();
    assert_eq!(notices.next_within(PATIENCE).unwrap_err().kind(), ErrorKind::Closed);
    assert_eq!(cache.stats().subscribers, 0);
}

#[test]
fn each_tag_moves_with_what_it_stands_for_though_no_frame_comes() {
    // With no watches, the lanes and the lint are polled.
    for watches in [usize::MAX, 0] {
        let project = shop();
        project.write("spexcode.json", r#"{"lint": {"governedRoots": ["src"]}}"#);
        project.commit("govern");
        let cache = open(&project, options(&project).watch(true).max_watches(watches));
        let (frames, notices) = (cache.subscribe_deltas().unwrap(), cache.subscribe_notices(ALL).unwrap());
        next_frame(&frames);
        let mut last = tags(&until(&notices, |_| true));
        assert_eq!(last, tags_of_new_cache(&project));
        let mut expect = |moved: usize| {
            let expected = tags_of_new_cache(&project);
            assert!(expected[moved].is_some() && expected[moved] != last[moved], "tag {moved} has not moved");
            last = tags(&until(&notices, |notice| tags(notice) == expected));
        };
        let board = cache.get_board().unwrap();
        project.replace(".spec/.issues/slow.md", "concern: Slow", "concern: Slower");
        expect(0);
        project.append(".spec/app/cart/evals.ndjson", "{\"torn\n");
        expect(1);
        project.write("src/uncovered.ts", functions(0, 0));
        project.git("add src/uncovered.ts");
        expect(2);
        project.replace(".spec/app/cart/eval.md", "code:", "colour: red\n    code:");
        expect(3);
        assert_eq!(cache.get_board().unwrap().tag(), board.tag());
    }
}

#[test]
fn a_notice_comes_only_for_what_was_asked_for_and_only_the_newest_waits() {
    let project = shop();
    let cache = watched(&project);
    let [of_review, unread] =
        [(); 2].map(|()| cache.subscribe_notices(NoticeRequest { review: true, ..Default::default() }).unwrap());
    let of_errors = cache.subscribe_notices(NoticeRequest::default()).unwrap();
    until(&of_errors, |_| true);
    until(&of_review, |_| true);
    let mut newest = None;
    let work = cost(&cache, || {
        for number in 0..3 {
            project.issue("slow", &format!("concern: Slow {number}\nnodes: login"), "Very.");
            newest = cache.get_board().unwrap().review_tag().ok();
            until(&of_review, |notice| notice.review == newest);
        }
    });
    assert_eq!(work.review_nodes, 0);
    let mut waiting = 0;
    eventually("the other is told too", || unread.is_ready());
    while unread.next_within(PATIENCE).unwrap().unwrap().review != newest {
        waiting += 1;
    }
    assert!(waiting <= 1, "{waiting} old notices were kept");
    assert!(!of_errors.is_ready());
}

#[test]
fn with_no_watcher_invalidate_brings_new_findings_and_a_lint_that_fails_says_why() {
    let project = upgraded(shop());
    project.commit("upgrade");
    let cache = open(&project, options(&project));
    let notices = cache.subscribe_notices(ALL).unwrap();
    let first = until(&notices, |_| true);
    assert!(first.eval_lint.is_none() && first.error.unwrap().message.contains("has no evals"));
    project.remove("src/cart.ts");
    cache.invalidate(Scope::Full).unwrap();
    assert_eq!(until(&notices, |notice| notice.lint != first.lint).lint, tags_of_new_cache(&project)[2]);
}

#[test]
fn after_any_changes_the_last_notice_has_the_tags_of_a_new_cache() {
    for seed in seeds(2) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        let cache = watched(&project);
        let notices = cache.subscribe_notices(ALL).unwrap();
        let mut last = until(&notices, |_| true);
        for _ in 0..40 {
            churn.step();
            let expected = tags_of_new_cache(&project);
            if tags(&last) != expected {
                last = until(&notices, |notice| tags(notice) == expected);
            }
        }
    }
}
