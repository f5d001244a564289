//! Past a limit, an entry is refused. Nothing in a project reaches outside it.

use crate::support::*;

#[test]
fn a_pipe_a_folder_or_a_huge_file_costs_one_entry() {
    let project = shop();
    let tree = project.session("s1");
    let make_pipe = |path| assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
    [
        project.prepared(".spec/app/pipe/spec.md"),
        project.path(".spec/app/login/eval.md"),
        project.record_path("s1").with_file_name("prompt"),
    ]
    .into_iter()
    .for_each(make_pipe);
    project.write(".spec/app/folder/spec.md/inside", "");
    for path in [
        project.path(".spec/app/login/spec.md"),
        project.path(".spec/app/cart/evals.ndjson"),
        project.path("src/cart.ts"),
        tree.path(".spec/app/spec.md"),
    ] {
        std::fs::File::create(path).unwrap().set_len(8 << 30).unwrap();
    }
    let seen = see(&project);
    assert_eq!((seen.ids(), seen.ops("s1")), (json!(["app", "cart", "login"]), vec!["edited app d".into()]));
    let expected = [
        ["pipe/spec.md", "a pipe"],
        ["prompt", "a pipe"],
        ["folder/spec.md", "a folder"],
        ["login/spec.md", "16 MiB"],
        ["evals.ndjson", "256 MiB"],
        ["cart.ts", "8 MiB"],
    ];
    expected.iter().for_each(|words| seen.assert_reports(words));
}

#[test]
fn nesting_past_a_limit_is_refused_in_folders_json_and_source() {
    let project = shop();
    project.node(&["d"; 128].join("/"), "title: Deepest");
    project.node(&["d"; 129].join("/"), "title: Too deep");
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    project.append(
        ".spec/app/cart/evals.ndjson",
        &format!(r#"{{"scenario":"adds","codeSha":"","by":{}}}"#, nested(100_000)),
    );
    project.write(project.record_path("s1"), nested(100_000));
    project.write("deep.py", format!("def f():\n    return {}\n", nested(50_000)));
    project.node("app/login", "code: deep.py#f");
    let seen = see(&project);
    assert_eq!(
        (&seen.node("d")["title"], seen.stale("cart").len(), &seen.session("s1")["status"]),
        (&json!("Deepest"), 0, &json!("corrupt"))
    );
    ["limit of 128", "evals.ndjson:2: a line nested", "nested deeper than 100 levels)", "deep.py"]
        .iter()
        .for_each(|words| seen.assert_reports(&[words]));
}

#[test]
fn review_rows_that_would_repeat_a_long_text_past_the_limit_are_refused_before_they_are_derived() {
    let project = shop();
    project.scenarios("app/login", &[("enters", "")]);
    let header = format!("---\nscenarios:\n  - name: adds\n    expected: {}\n---\n", "x".repeat(1 << 20));
    project.write(".spec/app/cart/eval.md", header);
    project.write(".spec/app/cart/evals.ndjson", project.read(".spec/app/cart/evals.ndjson").repeat(600));
    let cache = open(&project, options(&project));
    let board = cache.get_board().unwrap();
    let refusal = board.review_json().unwrap_err();
    assert!(refusal.message().contains("512 MiB") && refusal.message().contains("cart"), "{refusal}");
    assert_eq!(cache.stats().review_nodes, 0);
    assert!(board.node_review("cart").is_err() && board.node_review("login").unwrap().is_some());
}

#[test]
fn subscriptions_are_limited() {
    let project = shop();
    let cache = open(&project, options(&project));
    let mut subscriptions: Vec<_> = (0..10_000).map(|_| cache.subscribe_deltas().unwrap()).collect();
    assert!(cache.subscribe_deltas().err().unwrap().message().contains("at most 10000"));
    subscriptions.pop();
    next_frame(&cache.subscribe_deltas().unwrap());
}

#[test]
fn no_link_or_path_brings_in_a_file_from_outside() {
    let project = shop();
    let secret = "---\ntitle: hunter2\nconcern: hunter2\nscenarios:\n  - name: hunter2\n---\nhunter2\n";
    ["outside/spec.md", "outside/prompt", "project/.git/private"]
        .iter()
        .for_each(|path| project.sandbox.write(path, secret));
    let outside = project.sandbox.path("outside");
    for link in [".spec/leak/spec.md", ".spec/app/login/eval.md", ".spec/.issues/leak.md"] {
        project.link(link, outside.join("spec.md"));
    }
    project.link(".spec/private/spec.md", "../../.git/private");
    project.link(".spec/folder", &outside);
    project.record("s1", json!({"session_id": "../../../../outside"}));
    project.record("s2", json!({}));
    project.link(project.record_path("s2").with_file_name("prompt").to_str().unwrap(), outside.join("prompt"));
    let assert_tight = || {
        let seen = see(&project);
        assert!(!format!("{} {} {:?}", seen.board, seen.review, seen.diagnostics).contains("hunter2"));
        seen.assert_reports(&["leak/spec.md", "leads out of the project"]);
    };
    assert_tight();
    project.remove(".spec/.issues");
    project.link(".spec/.issues", &outside);
    assert_tight();
}

#[test]
fn a_selector_reads_no_source_from_outside() {
    let project = shop();
    let (outside, head) = (project.sandbox.path("outside.ts"), project.git("rev-parse HEAD"));
    project.write(&outside, functions(0, 0));
    let absolute = format!("{}#a", outside.display());
    let scenarios = [("up", "../outside.ts#a"), ("absolute", &absolute), ("own", "src/cart.ts#a")];
    project.scenarios("app/cart", &scenarios);
    scenarios.iter().for_each(|(name, _)| project.reading("app/cart", name, &head, json!({})));
    let cache = warm(&project, options(&project));
    now(&cache).assert_reports(&["outside.ts", "is outside the project"]);
    assert_eq!(cache.stats().source_parses, 1);
}

#[test]
fn the_spec_folder_itself_may_be_a_link() {
    let project = Project::new();
    project.sandbox.node("app", "title: Kept elsewhere");
    project.link(".spec", "../.spec");
    assert_eq!(pick(see(&project).node("app"), "title path"), json!(["Kept elsewhere", ".spec/app/spec.md"]));
}
