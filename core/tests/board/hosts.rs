//! Providers that are slow, fail or hang, and the forge's fence.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use boardcache::{Answer, HostRequest, PendingRead};

use crate::support::*;

pub fn requests() -> (impl Fn(HostRequest) + Send + Sync, Receiver<HostRequest>) {
    let (sender, requests) = mpsc::channel();
    (move |request| drop(sender.send(request)), requests)
}

pub fn asked(requests: &Receiver<HostRequest>) -> HostRequest {
    requests.recv_timeout(PATIENCE).unwrap()
}

pub fn begin(cache: &Cache, read: Read) -> (PendingRead, impl Fn() -> boardcache::Result<Answer> + use<>) {
    let (sender, answers) = mpsc::channel();
    let pending = cache.begin_read(read, move |answer| drop(sender.send(answer))).expect_err("the read has to wait");
    (pending, move || answers.recv_timeout(PATIENCE).unwrap())
}

pub fn provided(project: &Project, options: Options) -> (Cache, Receiver<HostRequest>) {
    let (provider, requests) = requests();
    let cache = open(project, options.provider(provider));
    let (_, answer) = begin(&cache, Read::default());
    asked(&requests).answer("{}");
    answer().unwrap();
    (cache, requests)
}

fn forge(revision: u64) -> String {
    json!({"forge": {"revision": revision, "issues": [{"number": 1, "title": format!("title {revision}")}]}})
        .to_string()
}

#[test]
fn a_sessions_claim_asks_the_provider_once_and_a_watched_spec_edit_never() {
    let project = shop();
    project.session("s1");
    let (cache, requests) = provided(&project, options(&project).watch(true));
    (0..3).for_each(|_| cache.invalidate(Scope::Sessions).unwrap());
    let (_, answer) = begin(&cache, Read::default());
    asked(&requests).answer(r#"{"probes": {"s1": {"liveness": "online"}}}"#);
    assert_eq!(Seen::of(&answer().unwrap()).session("s1")["status"], "working");
    project.node("app", "title: New");
    assert_eq!(now(&cache).session("s1")["status"], "working");
    assert!(requests.try_recv().is_err());
}

#[test]
fn a_retitled_forge_issue_passes_the_fence_though_the_stamp_stands() {
    let project = shop();
    let (cache, requests) = provided(&project, options(&project));
    let (_, answer) = begin(&cache, Read::default().forge_revision(2));
    (1..=2).for_each(|revision| asked(&requests).answer(forge(revision)));
    let board = answer().unwrap();
    assert!(board.forge_revision() == 2 && board.issues_json().contains("title 2") && stale_ok(&cache).fresh);

    let pushed = warm(&project, options(&project));
    let (_, answer) = begin(&pushed, Read::default().forge_revision(2));
    (1..=2).for_each(|revision| pushed.set_host_inputs(&forge(revision)).unwrap());
    assert_eq!(answer().unwrap().tag(), board.tag());
}

#[test]
fn a_provider_that_fails_in_any_way_fails_the_read_and_keeps_the_board() {
    let project = shop();
    let (cache, requests) = provided(&project, options(&project));
    let failures: [fn(HostRequest); 3] =
        [|request| request.fail("no tmux"), |request| request.answer("{\"rows\": 5}"), drop];
    for (fail, words) in failures.into_iter().zip(["no tmux", "rows: not a list", "dropped"]) {
        cache.invalidate(Scope::Sessions).unwrap();
        let (_, answer) = begin(&cache, Read::default());
        fail(asked(&requests));
        let (error, held) = (answer().unwrap_err(), stale_ok(&cache));
        assert!(error.kind() == ErrorKind::Host && error.message().contains(words), "{error}");
        assert_eq!((held.fresh, held.error), (false, Some(error)));
    }
}

#[test]
fn a_hung_provider_blocks_no_caller_and_the_watchdog_cancels_it() {
    let (project, log) = (shop(), Logbook::default());
    let options = options(&project).watch(true).build_timeout(Duration::from_secs(2)).retry_backoff(Duration::ZERO);
    let (cache, requests) = provided(&project, log.attach(options));
    cache.invalidate(Scope::Sessions).unwrap();
    let ((cancelled, first), (_, second)) = (begin(&cache, Read::default()), begin(&cache, Read::default()));
    let hung = asked(&requests);
    cancelled.cancel();
    assert_eq!(first().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(cache.read(Read::default().timeout(Duration::ZERO)).unwrap_err().kind(), ErrorKind::Timeout);
    project.node("app", "title: Meanwhile");
    eventually("the structure goes on", || stale_ok(&cache).json().contains("Meanwhile"));

    assert_eq!(second().unwrap_err().kind(), ErrorKind::Watchdog);
    eventually("the request is given up", || hung.is_cancelled());
    hung.answer(forge(9));
    let (_, third) = begin(&cache, Read::default());
    asked(&requests).answer("{}");
    assert_eq!((third().unwrap().forge_revision(), log.lines(LogKind::Watchdog).len()), (0, 1));
}

#[test]
fn a_record_edited_under_a_long_unwatched_refresh_is_found_by_the_next_read() {
    let project = shop();
    project.session("s1");
    let (cache, requests) = provided(&project, options(&project));
    cache.invalidate(Scope::Sessions).unwrap();
    let (_, answer) = begin(&cache, Read::default());
    let request = asked(&requests);
    project.record("s1", json!({"note": "Unannounced"}));
    std::thread::sleep(Duration::from_millis(20));
    request.answer("{}");
    answer().unwrap();
    std::thread::spawn(move || requests.iter().for_each(|request| request.answer("{}")));
    assert_eq!(now(&cache).session("s1")["note"], "Unannounced");
    assert!(stale_ok(&cache).fresh);
}

#[test]
fn malformed_host_inputs_are_refused_whole() {
    let project = shop();
    let cache = warm(&project, options(&project));
    let deep = format!(r#"{{"evalSummaries": {{"s": {{"value": {}{}}}}}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    for json in [
        "",
        "[]",
        r#"{"prboes": {}}"#,
        r#"{"probes": {"s": {"liveness": "dead"}}}"#,
        r#"{"forge": {"revision": 3}, "rows": [{"id": 1}]}"#,
        &deep,
    ] {
        assert_eq!(cache.set_host_inputs(json).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    assert_eq!(cache.get_board().unwrap().forge_revision(), 0);
}

#[test]
fn the_provider_is_told_which_sessions_changed_and_may_answer_for_those_alone() {
    let project = upgraded(shop());
    ["s1", "s2", "s3"].iter().for_each(|id| project.record(id, json!({})));
    let row = |id: &str, created: u32, note: &str| json!({"id": id, "path": "", "created": created, "note": note});
    let (provider, requests) = requests();
    let cache = open(&project, options(&project).watch(true).provider(provider));
    // Gives the sessions that were named, and the notes of the board's rows.
    let answer_with = |inputs: Value| {
        let (mut named, read) = (
            Vec::new(),
            std::thread::spawn({
                let cache = cache.clone();
                move || now(&cache)
            }),
        );
        while !read.is_finished() {
            if let Ok(request) = requests.recv_timeout(Duration::from_millis(5)) {
                let changed = request.data::<Value>().unwrap()["changedSessions"].take();
                named.extend(changed.as_array().cloned().unwrap_or(vec![json!("all")]));
                request.answer(inputs.to_string());
            }
        }
        named.dedup();
        json!([named, column(&read.join().unwrap().board["sessions"], "note")])
    };
    let all = json!({"rows": [row("s1", 1, "a"), row("s2", 2, "b"), row("s3", 4, "c")]});
    assert_eq!(answer_with(all.clone()), json!([["all"], ["a", "b", "c"]]));
    project.database().unwrap().set("s2", json!({"note": "new"}));
    assert_eq!(answer_with(json!({"changedRows": {"s2": row("s2", 2, "B")}})), json!([["s2"], ["a", "B", "c"]]));
    // We read no such member, and the host may.
    let record = project.record_path("s1");
    project.write(&record, project.read(&record).replacen('{', r#"{"mood":"calm","#, 1));
    assert_eq!(answer_with(json!({"changedRows": {"s1": row("s1", 9, "a")}})), json!([["s1"], ["B", "c", "a"]]));
    project.record("s4", json!({}));
    assert_eq!(answer_with(json!({"changedRows": {"s4": row("s4", 3, "d")}})), json!([["s4"], ["B", "d", "c", "a"]]));
    project.remove(project.record_path("s3").parent().unwrap());
    assert_eq!(answer_with(json!({"changedRows": {"s3": null}})), json!([["s3"], ["B", "d", "a"]]));
    cache.invalidate(Scope::Sessions).unwrap();
    assert_eq!(answer_with(all), json!([["all"], ["a", "b", "c"]]));
    let misnamed = json!({"changedRows": {"s1": row("s2", 1, "")}}).to_string();
    assert!(cache.set_host_inputs(&misnamed).unwrap_err().message().contains("another id"));
}
