use crate::support::*;

fn idle(project: &Project, id: &str, mut more: Value) {
    more["worktree_path"] = more.get("worktree_path").cloned().unwrap_or(json!(project.root));
    project.record(id, more);
}

#[test]
fn status_follows_the_record_and_the_probe() {
    let original = json!({"status": "idle", "proposal": null, "stopped": false, "archived": false, "note": "then", "cold_proof": null, "adapter_recovery": null});
    let cases = [
        (json!({}), "working"),
        (json!({"status": "idle"}), "idle"),
        (json!({"stopped": "false"}), "offline"),
        (json!({"status": "awaiting", "proposal": "merge"}), "review"),
        (json!({"status": "awaiting", "proposal": "close"}), "close-pending"),
        (json!({"status": "launch-queued", "launch_owner": "me"}), "queued"),
        (json!({"status": "asking", "worktree_path": "/nowhere"}), "retired"),
        (json!({"launch_readiness_pending": {"version": 1, "startedAt": 1, "original": original}}), "offline"),
        (json!({"launch_readiness_pending": {"version": 2}}), "corrupt"),
        (json!({"note": 5}), "corrupt"),
    ];
    let project = shop();
    cases.iter().enumerate().for_each(|(index, (more, _))| idle(&project, &index.to_string(), more.clone()));
    let cache = open(&project, options(&project));
    let probes: serde_json::Map<_, _> =
        (0..cases.len()).map(|index| (index.to_string(), json!({"liveness": "online", "activity": "Busy"}))).collect();
    cache.set_host_inputs(&json!({"probes": probes}).to_string()).unwrap();
    let seen = now(&cache);
    for (index, (more, status)) in cases.iter().enumerate() {
        assert_eq!(seen.session(&index.to_string())["status"], *status, "{more}");
    }
    assert_eq!(["0", "2", "7"].map(|id| seen.session(id)["title"].clone()), ["Busy", "node/2", "then"]);
}

#[test]
fn rows_sort_by_key_and_then_in_dictionary_order() {
    let project = shop();
    ["tie-a", "tie-B", "tie-9", "tie-10", "tie_c"].iter().for_each(|id| idle(&project, id, json!({})));
    idle(&project, "pinned", json!({"sortkey": 5, "createdAt": "9000"}));
    idle(&project, "ungoverned", json!({"governed": 0}));
    assert_eq!(
        column(&see(&project).board["sessions"], "id"),
        json!(["pinned", "tie_c", "tie-10", "tie-9", "tie-a", "tie-B"])
    );
}

#[test]
fn an_archived_session_goes_only_when_it_is_proven_cold() {
    let project = shop();
    project.session("s1").node("app/new", "");
    project.record("s1", json!({"archived": true}));
    let seen = see(&project);
    assert!(
        seen.session("s1")["archiveHazard"].as_str().unwrap().contains("no durable cold witness")
            && seen.node("new")["ghost"] == true
    );

    project.record("s1", json!({"archived": true, "harness": "codex-headless", "harness_session_id": "t", "cold_proof": "cold-v1|codex-headless|s1|thread:t"}));
    let cache = open(&project, options(&project));
    assert_eq!(now(&cache).board["sessions"], json!([]));
    for (resident, hazard) in [
        (json!(null), "census missing"),
        (json!({"healthy": false}), "(probe failed)"),
        (json!({"loaded": true}), "still loaded"),
    ] {
        cache.set_host_inputs(&json!({"probes": {"s1": {"resident": resident}}}).to_string()).unwrap();
        assert!(now(&cache).session("s1")["archiveHazard"].as_str().unwrap().contains(hazard));
    }
}

#[test]
fn artifacts_are_previewed_and_checked() {
    let project = shop();
    idle(&project, "s1", json!({}));
    let beside = |name| project.record_path("s1").with_file_name(name);
    project.write(beside("prompt"), format!("\nhttps://example.test\n{}😀 and more", "x".repeat(58)));
    project.write(beside("files.json"), r#"["/a", "/a", "/b"]"#);
    project.write(beside("web.json"), r#"["http://localhost:80/"]"#);
    let seen = see(&project);
    assert_eq!(
        pick(seen.session("s1"), "promptPreview files web"),
        json!([format!("{}…", "x".repeat(58)), ["/a", "/b"], []])
    );
    seen.assert_reports(&["web.json"]);
}

#[test]
fn nothing_secret_in_a_record_reaches_the_board_or_a_diagnostic() {
    let project = shop();
    idle(&project, "whole", json!({"launch_cmd": "hunter2"}));
    project.write(project.record_path("torn"), r#"{"launch_cmd": hunter2"#);
    let seen = see(&project);
    assert_eq!(seen.session("torn")["status"], "corrupt");
    assert!(!format!("{} {:?}", seen.board, seen.diagnostics).contains("hunter2"));
}

#[test]
fn the_hosts_own_rows_keep_their_order_and_members_and_get_ops() {
    let project = shop();
    let tree = project.session("s1");
    tree.node("app/new", "");
    let cache = open(&project, options(&project));
    let path = json!(tree.root);
    let rows = format!(
        r#"[{{"z": 1, "id": "s1", "path": {path}, "ops": 5}}, {{"id": "gone", "path": {path}, "archived": true}}]"#
    );
    cache.set_host_inputs(&format!(r#"{{"rows": {rows}, "evalSummaries": {{"s1": {{"phase": "ready"}}}}}}"#)).unwrap();
    let board = cache.get_board().unwrap();
    assert!(
        board.json().contains(&format!(r#""sessions":[{{"z":1,"id":"s1","path":{path},"source":{path},"ops":[{{"#))
    );
    let seen = Seen::of(&board);
    assert_eq!((seen.ops("gone").len(), &seen.session("s1")["evalSummary"]), (0, &json!({"phase": "ready"})));
    assert_eq!(pick(&seen.node("new")["overlays"][0], "branch label seed"), json!(["node/s1", "s1", "gone"]));
}
