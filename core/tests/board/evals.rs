use crate::support::*;

fn measured(scenarios: &[(&str, &str)]) -> (Project, String) {
    let project = Project::new();
    project.node("app", "code: a.js");
    project.scenarios("app", scenarios);
    ["a.js", "b.js"].iter().for_each(|path| project.write(path, functions(0, 0)));
    let commit = project.commit("start");
    scenarios.iter().for_each(|(name, _)| project.reading("app", name, &commit, json!({})));
    (project, commit)
}

#[test]
fn scenarios_are_read_by_their_own_rules() {
    let project = Project::new();
    project.node("app", "");
    let text = "---\nscenarios: # list\n- expected: |\n    one\n      two\n  name: 'first\"\n  tags:\n  - a\n  # - b\n  - 'c'\n  code: [x.js,\n    y.js] # both\n  \
                test: {path: \"t\\u0041.js\", name: 'a, b'}\n- description: nameless\n- name: second\n  expected: >\n    one\n    two\n  test: t.js\nowner: x\n- name: late\n---\n";
    project.write(".spec/app/eval.md", text);
    let seen = see(&project);
    let first = json!({"name": "first", "expected": "one\n  two", "tags": ["a", "c"], "code": ["x.js", "y.js"], "test": {"path": "tA.js", "name": "a, b"}});
    assert_eq!(
        seen.evals("app")["scenarios"],
        json!([first, {"name": "second", "expected": "one two", "test": {"path": "t.js"}}])
    );
    seen.assert_reports(&["eval.md:14", "no name"]);
}

#[test]
fn the_counts_rest_on_each_scenarios_newest_reading() {
    let (project, commit) = measured(&[("fails", "b.js"), ("inherits", ""), ("retracted", ""), ("unsure", "")]);
    project.reading("app", "fails", &commit, json!({"verdict": {"status": "FAIL"}}));
    project.reading("app", "unsure", &commit, json!({"verdict": {"status": "skip"}}));
    project.reading("app", "undeclared", &commit, json!({}));
    project.append(".spec/app/evals.ndjson", r#"{"scenario":"retracted","retracts":"2026-02-01"}"#);
    project.write("a.js", functions(1, 0));
    project.commit("change");
    let seen = see(&project);
    assert_eq!(
        seen.node("app")["reviewSummary"]["evals"],
        json!({"total": 4, "pass": 0, "fail": 1, "stalePass": 1, "staleFail": 0, "empty": 2})
    );
    assert_eq!(
        pick(seen.row("app", "inherits"), "staleAxes codeDrift"),
        json!([["code"], [{"file": "a.js", "behind": 1}]])
    );
    assert_eq!(seen.row("app", "undeclared")["staleAxes"], json!(["code", "scenario"]));
    assert_eq!(seen.row("app", "fails")["verdict"], json!({"status": "fail"}));
}

#[test]
fn a_reading_is_judged_by_commits_on_the_history_by_content_off_it_and_not_at_all_when_lost() {
    let (project, commit) =
        measured(&[("on", "a.js"), ("short", "a.js"), ("named", "a.js"), ("off", "b.js#a"), ("lost", "a.js")]);
    project.git("tag then");
    project.commit("readings");
    project.git("checkout -q --detach");
    let aside = project.commit("aside");
    project.git("checkout -q main");
    for (scenario, code_sha) in
        [("short", &*commit[..8].to_uppercase()), ("named", "then"), ("off", &aside), ("lost", &"0".repeat(40))]
    {
        project.reading("app", scenario, code_sha, json!({}));
    }
    for value in [1, 0] {
        project.write("a.js", functions(value, 0));
        project.write("b.js", functions(0, 1));
        project.commit("edit, and undo");
    }
    let seen = see(&project);
    assert_eq!(seen.stale("app"), ["lost", "off", "on", "short"]);
    assert_eq!(
        (&seen.row("app", "lost")["staleAxes"], &seen.row("app", "short")["codeSha"]),
        (&json!(["anchor"]), &json!(commit))
    );
}

#[test]
fn without_a_hash_a_scenario_is_judged_by_the_commits_that_changed_its_text() {
    let (project, commit) = measured(&[("changed", ""), ("kept", "")]);
    ["changed", "kept"].iter().for_each(|name| project.reading("app", name, &commit, json!({"scenarioHash": null})));
    project.replace(".spec/app/eval.md", "It works.", "It flies.");
    assert_eq!(see(&project).stale("app"), [""; 0], "the file on disk is not consulted");
    project.commit("reword");
    project.git("mv .spec/app .spec/moved");
    project.commit("move");
    assert_eq!(see(&project).stale("moved"), ["changed"]);
}

#[test]
fn a_remark_holds_until_a_reading_follows_its_resolution() {
    let (project, commit) = measured(&[("open", ""), ("cleared", ""), ("early", "")]);
    for (name, attributes) in [
        ("open", format!("sha={commit}")),
        ("cleared", "resolved=a@b@2026-01-31".into()),
        ("early", "resolved=a@2026-02-01".into()),
    ] {
        project.issue(
            name,
            &format!("concern: eval: app · {name}"),
            &format!("<!-- reply: bo @ then :: rid=r {attributes} -->\nLook."),
        );
    }
    let seen = see(&project);
    assert_eq!(seen.stale("app"), ["early", "open"]);
    assert_eq!(pick(&seen.row("app", "open")["remarks"][0], "ref dangling resolved"), json!(["open#r", false, false]));
    assert_eq!(pick(&seen.row("app", "cleared")["remarks"][0], "resolvedBy dangling"), json!(["a@b", true]));
    assert_eq!(seen.review["issues"], json!([]));
}

#[test]
fn rows_carry_evidence_and_sign_offs() {
    let (project, commit) = measured(&[("shown", "")]);
    project.write(".git/spexcode/evidence/clip", "");
    project.reading(
        "app",
        "shown",
        &commit,
        json!({"ts": "t", "evidence": [{"hash": "../HEAD"}, 5, {"hash": "clip", "kind": "video"}], "secret": 1}),
    );
    project.append(".spec/app/evals.ndjson", r#"{"scenario":"shown","kind":"human-ok","okTs":"t","by":"bo"}"#);
    let seen = see(&project);
    let row = seen.row("app", "shown");
    assert_eq!(
        row["evidence"],
        json!([{"hash": "../HEAD", "state": "miss"}, {"hash": "clip", "kind": "video", "state": "present"}])
    );
    assert_eq!(
        pick(row, "blob blobKind blobState humanOk secret"),
        json!(["clip", "video", "present", {"by": "bo"}, null])
    );
}

#[test]
fn a_stray_file_serves_the_node_or_ghost_of_its_folders_name() {
    let project = shop();
    project.scenarios("old/login", &[("borrowed", "")]);
    project.scenarios("old/cart", &[("hidden", "")]);
    project.scenarios("old/search", &[("early", "")]);
    project.session("s1").node("app/search", "");
    let seen = see(&project);
    assert_eq!(
        ["login", "cart", "search"].map(|id| seen.evals(id)["scenarios"][0]["name"].clone()),
        ["borrowed", "adds", "early"]
    );
}

#[test]
fn review_rows_belong_to_their_snapshot() {
    let project = shop();
    let cache = watched(&project);
    let before = cache.get_board().unwrap();
    let expected = first_board(&project, &project).unwrap().review_json().unwrap();
    project.write(".git/spexcode/evidence/shot", "");
    let with_evidence = cache.get_board().unwrap();
    assert!(with_evidence.tag() == before.tag() && !with_evidence.is_same_snapshot(&before));

    project.write("src/cart.ts", "(((");
    project.remove(".spec/app/cart/evals.ndjson");
    project.commit("wreck");
    cache.get_board().unwrap();
    drop(cache);
    assert_eq!(before.review_json().unwrap(), expected);
    assert_eq!(pick(Seen::of(&with_evidence).row("cart", "adds"), "fresh blobState"), json!([true, "present"]));
}
