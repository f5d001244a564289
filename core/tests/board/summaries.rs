//! The cache of the sessions' eval summaries.

use crate::hosts::{asked, begin, provided, requests};
use crate::support::*;

fn summary(cache: &Cache, id: &str) -> Value {
    now(cache).session(id)["evalSummary"].clone()
}

fn until_ready(cache: &Cache, id: &str) -> Value {
    eventually("the summary is ready", || summary(cache, id)["phase"] == "ready");
    summary(cache, id)
}

fn answer(total: u64) -> String {
    json!({"revision": format!("r{total}"), "value": {"total": total}}).to_string()
}

#[test]
fn summaries_are_computed_only_for_a_subscriber_and_two_at_a_time() {
    let project = shop();
    ["s1", "s2", "s3", "s4"].iter().for_each(|id| drop(project.session(id)));
    let (summariser, requests) = requests();
    let cache = warm(&project, options(&project).watch(true).summariser(summariser));
    assert_eq!(pick(&announced(&cache).session("s1")["evalSummary"], "phase generation"), json!(["loading", 0]));
    assert!(requests.try_recv().is_err());

    let subscription = cache.subscribe_deltas().unwrap();
    let running = [asked(&requests), asked(&requests)];
    drop(subscription);
    let spent = cost(&cache, || {
        running.into_iter().for_each(|request| request.answer(answer(1)));
        ["s1", "s2"].iter().for_each(|id| assert_eq!(until_ready(&cache, id)["value"], json!({"total": 1})));
    });
    assert_eq!((spent.builds, spent.units_serialised, requests.try_recv().is_err()), (0, 2, true));
}

#[test]
fn whatever_can_change_a_summary_ages_it_before_the_next_read() {
    let project = shop();
    project.write(".gitignore", "*.log\n");
    project.commit("ignore logs");
    let tree = project.session("s1");
    let (summariser, requests) = requests();
    let cache = open(&project, options(&project).watch(true).summariser(summariser));
    let subscription = cache.subscribe_deltas().unwrap();
    asked(&requests).answer(answer(0));
    until_ready(&cache, "s1");
    drop(subscription);
    tree.write("debug.log", "noise");
    project.issue("plain", "by: bo", "");
    assert_eq!(summary(&cache, "s1")["phase"], "ready");

    let changes: [&dyn Fn(); 5] = [
        &|| tree.write("src/cart.ts", "edited"),
        &|| tree.write("docs/new.md", "untracked"),
        &|| drop(tree.commit("on its branch")),
        &|| project.issue("remark", "concern: eval: cart · adds", ""),
        &|| drop(project.commit("on main")),
    ];
    for (change, round) in changes.iter().zip(1..) {
        change();
        let aged = summary(&cache, "s1");
        assert_eq!(pick(&aged, "phase generation value"), json!(["updating", round, null]));
        assert_eq!(aged["lastKnown"]["value"]["total"], round - 1);
        let _subscription = cache.subscribe_deltas().unwrap();
        asked(&requests).answer(answer(round));
        assert_eq!(until_ready(&cache, "s1")["value"]["total"], round);
    }
}

#[test]
fn an_answer_from_across_a_change_is_dropped_and_a_failure_is_shown() {
    let project = shop();
    let tree = project.session("s1");
    let (summariser, requests) = requests();
    let cache = open(&project, options(&project).watch(true).summariser(summariser));
    let _subscription = cache.subscribe_deltas().unwrap();
    let overtaken = asked(&requests);
    tree.write("src/cart.ts", "edited");
    overtaken.answer(answer(1));
    asked(&requests).fail("no luck");
    eventually("the failure shows", || summary(&cache, "s1")["phase"] == "error");
    assert_eq!(pick(&summary(&cache, "s1"), "value lastKnown"), json!([null, null]));
}

#[test]
fn a_host_that_keeps_summaries_itself_is_told_which_have_aged_and_no_other_host_pays() {
    let project = shop();
    let trees = ["s1", "s2"].map(|id| project.session(id));
    let (plain, (cache, requests)) =
        (watched(&project), provided(&project, options(&project).watch(true).track_summaries(true)));
    trees[1].write("src/cart.ts", "edited");
    let (_, answer) = begin(&cache, Read::default());
    let request = asked(&requests);
    assert_eq!(request.data::<Value>().unwrap()["agedSessions"], json!(["s2"]));
    request.answer(r#"{"evalSummaries": {"s2": {"phase": "updating"}}}"#);
    assert_eq!(Seen::of(&answer().unwrap()).session("s2")["evalSummary"]["phase"], "updating");
    assert!(stale_ok(&plain).fresh && plain.stats().watches < cache.stats().watches);
}

#[test]
fn the_provider_hears_of_all_that_ages_a_summary_before_a_read_returns() {
    for watches in [true, false] {
        let project = shop();
        let tree = project.session("s1");
        let told = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
        let heard = told.clone();
        let provider = move |request: boardcache::HostRequest| {
            heard.lock().unwrap().extend(request.data::<boardcache::types::ProviderRequest>().unwrap().aged_sessions);
            request.answer("{}");
        };
        let cache = warm(&project, options(&project).watch(watches).track_summaries(true).provider(provider));
        let aged_by = |change: &dyn Fn()| {
            change();
            if watches {
                now(&cache)
            } else {
                announced(&cache)
            };
            let mut aged = std::mem::take(&mut *told.lock().unwrap());
            aged.dedup();
            aged
        };
        assert_eq!(aged_by(&|| project.issue("plain", "by: bo", "")), [""; 0]);
        assert_eq!(aged_by(&|| tree.write("docs/new.md", "untracked")), ["s1"]);
        assert_eq!(aged_by(&|| tree.write("docs/new.md", "and edited")), ["s1"]);
        assert_eq!(aged_by(&|| project.issue("remark", "concern: eval: cart · adds", "")), ["s1"]);
        assert_eq!(aged_by(&|| drop(project.commit("on main"))), ["s1"]);
        let later = project.session("s2");
        assert_eq!(aged_by(&|| ()), [""; 0]);
        assert_eq!(aged_by(&|| later.write("src/cart.ts", "edited")), ["s2"]);
    }
}
