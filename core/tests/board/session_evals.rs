//! The summaries that the cache computes itself, and the models behind them.

use std::time::Duration;

use crate::support::*;

fn computing(project: &Project) -> Options {
    options(project).compute_summaries(true)
}

fn row(cache: &Cache, id: &str) -> Value {
    now(cache).session(id)["evalSummary"].clone()
}

/// The row's summary, once it is ready or has failed.
fn settled(cache: &Cache, id: &str) -> Value {
    let mut summary = Value::Null;
    eventually("the summary settles", || {
        summary = row(cache, id);
        summary["phase"] == "ready" || summary["phase"] == "error"
    });
    summary
}

fn model(cache: &Cache, id: &str) -> Value {
    serde_json::from_str(cache.session_evals(id).unwrap().unwrap().model_json()).unwrap()
}

/// The revision, or else the error, or else nothing.
fn outcome(cache: &Cache, id: &str) -> Result<Option<(String, String)>, String> {
    let evals = cache.session_evals(id).map_err(|error| error.to_string())?;
    Ok(evals
        .map(|evals| (evals.revision().content.clone(), format!("{} {:?}", evals.model_json(), evals.diagnostics()))))
}

#[test]
fn summaries_are_computed_only_for_a_subscriber_and_follow_the_worktree() {
    let project = shop();
    let tree = project.session("s1");
    let cache = warm(&project, computing(&project).watch(true));
    assert_eq!((&row(&cache, "s1")["phase"], cache.stats().session_evals), (&json!("loading"), 0));
    let subscription = cache.subscribe_deltas().unwrap();
    assert_eq!(pick(&settled(&cache, "s1")["value"], "total pass"), json!([0, 0]));
    tree.write("src/cart.ts", functions(1, 1));
    assert_eq!(pick(&settled(&cache, "s1")["value"], "total pass"), json!([1, 1]), "an edit does not make it stale");
    tree.commit("change a");
    let last = settled(&cache, "s1");
    assert_eq!(pick(&last["value"], "total pass review"), json!([1, 0, 1]));

    drop(subscription);
    let spent = cost(&cache, || {
        tree.write("src/cart.ts", functions(0, 1));
        let aged = row(&cache, "s1");
        assert_eq!((&aged["phase"], &aged["lastKnown"]["value"]), (&json!("updating"), &last["value"]));
        assert!(aged["generation"].as_u64() > last["generation"].as_u64());
    });
    assert_eq!(spent.session_evals, 0);
}

#[test]
fn the_model_on_demand_belongs_to_the_rows_summary() {
    let project = shop();
    project.session("s1").write("src/cart.ts", functions(1, 1));
    let cache = warm(&project, computing(&project).watch(true));
    let evals = cache.session_evals("s1").unwrap().unwrap();
    let (data, revision) = (evals.data().unwrap(), evals.revision());
    assert_eq!(
        pick(&row(&cache, "s1"), "phase epoch generation revision value"),
        json!(["ready", revision.epoch, revision.generation, revision.content, data.summary])
    );
    assert_eq!(data.model.nodes[0].causes[0].selector_hits[0].commit, "worktree");
    assert_eq!(data.model.nodes[0].evals[0].reading.scenario, "adds");
    assert_eq!(cost(&cache, || drop(model(&cache, "s1"))).session_evals, 0);
    assert!(cache.session_evals("nobody").unwrap().is_none());
}

#[test]
fn a_record_without_a_row_is_answered_and_a_session_that_fails_costs_only_itself() {
    let project = shop();
    for id in ["cold", "gone", "fine"] {
        project.session(id).node("app/cart", "title: Changed");
    }
    project.record("cold", json!({"archived": true, "cold_proof": "cold-v1|claude|cold|no-resident-ref"}));
    project.sandbox.remove("gone");
    let cache = warm(&project, computing(&project).watch(true));
    let _subscription = cache.subscribe_deltas().unwrap();
    assert_eq!(model(&cache, "cold")["nodes"][0]["title"], "Changed");
    assert_eq!([&settled(&cache, "gone")["phase"], &settled(&cache, "fine")["phase"]], ["error", "ready"]);
    assert!(cache.session_evals("gone").unwrap_err().message().contains("is gone"));
}

#[test]
fn an_edit_costs_one_session_and_writes_that_matter_to_none_send_no_frame() {
    let project = shop();
    project.write(".gitignore", "*.log\nnode_modules\n");
    project.commit("ignore");
    let trees = ["s1", "s2", "s3"].map(|id| project.session(id));
    let cache = warm(&project, computing(&project).watch(true));
    let subscription = cache.subscribe_deltas().unwrap();
    let before = ["s1", "s2", "s3"].map(|id| settled(&cache, id));
    while subscription.next_within(Duration::from_millis(100)).unwrap().is_some() {}
    let spent = cost(&cache, || {
        for round in 0..20 {
            trees[0].write(format!("{round}.log"), "");
            trees[0].write(format!("node_modules/{round}/index.js"), "");
            assert_eq!(row(&cache, "s1"), before[0]);
        }
    });
    assert_eq!((spent.session_evals, subscription.is_ready()), (0, false));

    // A rename, so that the cache cannot meet the file half written.
    project.sandbox.write("cart.ts", functions(1, 1));
    let spent = cost(&cache, || {
        std::fs::rename(project.sandbox.path("cart.ts"), trees[0].path("src/cart.ts")).unwrap();
        assert_eq!(settled(&cache, "s1")["value"]["total"], 1);
    });
    assert_eq!((spent.session_evals, spent.commits_compared, spent.source_parses), (1, 0, 1));
    assert_eq!(row(&cache, "s2"), before[1]);
}

#[test]
fn live_sessions_come_first() {
    let project = shop();
    let ids: Vec<_> = (0..12).map(|number| format!("s{number:02}")).collect();
    ids.iter().for_each(|id| project.record(id, json!({"worktree_path": project.root})));
    // The summariser shares the queue, and shows its order.
    let (summariser, requests) = crate::hosts::requests();
    let cache = open(&project, options(&project).summariser(summariser));
    let live = json!({"liveness": "online"});
    cache.set_host_inputs(&json!({"probes": {"s07": live, "s11": live}}).to_string()).unwrap();
    let _subscription = cache.subscribe_deltas().unwrap();
    let asked = [(); 2].map(|()| crate::hosts::asked(&requests));
    let mut first =
        asked.each_ref().map(|request| serde_json::from_str::<Value>(request.json()).unwrap()["id"].to_string());
    first.sort();
    assert_eq!(first, [r#""s07""#, r#""s11""#]);
}

#[test]
fn with_no_watcher_a_summary_ages_when_the_change_is_announced() {
    let project = shop();
    let tree = project.session("s1");
    let cache = warm(&project, computing(&project));
    model(&cache, "s1");
    tree.write("src/cart.ts", functions(1, 1));
    assert_eq!(announced(&cache).session("s1")["evalSummary"]["phase"], "updating");
}

#[test]
fn a_linked_eval_file_is_followed_within_its_tree() {
    let project = shop();
    project.write("shared/eval.md", project.read(".spec/app/cart/eval.md"));
    project.link(".spec/app/login/eval.md", "../../../shared/eval.md");
    project.commit("link");
    let tree = project.session("s1");
    tree.replace("shared/eval.md", "It works.", "It works well.");
    let cache = warm(&project, computing(&project).watch(true));
    let kinds = || column(&model(&cache, "s1")["impact"]["nodes"][0]["causes"], "kind");
    assert_eq!(kinds(), json!(["contract"]));
    tree.commit("reword");
    assert_eq!(kinds(), json!(["contract"]));
}

#[test]
fn after_any_changes_they_equal_a_new_caches_and_no_row_is_wrongly_ready() {
    for seed in seeds(4) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        let shared = || computing(&project).share(true).retry_backoff(Duration::ZERO);
        let (told, watching) = (warm(&project, shared()), warm(&project, shared().watch(true)));
        let polling = warm(&project, shared().watch(true).max_watches(0));
        let eager = warm(&project, computing(&project).watch(true));
        let _subscription = eager.subscribe_deltas().unwrap();
        // Its project and its sessions keep competing for watches.
        let short = warm(&project, shared().watch(true).max_watches(watching.stats().watches as usize));
        for step in 0..150 {
            let what = format!(
                "seed {seed}, step {step}: {}",
                if step % 2 == 0 { churn.step() } else { churn.session_step() }
            );
            told.invalidate(Scope::Full).unwrap();
            let new = open(&project, computing(&project));
            let expected = ["s1", "s2", "s3"].map(|id| (id, outcome(&new, id)));
            for (name, cache) in
                [("told", &told), ("watching", &watching), ("polling", &polling), ("eager", &eager), ("short", &short)]
            {
                let board: Value = serde_json::from_str(cache.get_board().unwrap().json()).unwrap();
                for (id, expected) in &expected {
                    let shown = board["sessions"].as_array().unwrap().iter().find(|row| row["id"] == *id);
                    if let Some(revision) = shown.and_then(|row| row["evalSummary"]["revision"].as_str()) {
                        let right = expected.clone().ok().flatten().map(|(revision, _)| revision);
                        assert_eq!(Some(revision), right.as_deref(), "{name}, {id}, {what}");
                    }
                    assert_eq!(outcome(cache, id), *expected, "{name}, {id}, {what}");
                }
            }
        }
    }
}
