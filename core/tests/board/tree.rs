use crate::support::*;

#[test]
fn nodes_come_depth_first_with_the_shortest_unshared_ids() {
    let project = Project::new();
    ["b-2", "b", "b/inner", "b/plain/web/auth", "b/cli/auth", "b/b", "e\u{301}"]
        .iter()
        .for_each(|folder| project.node(folder, ""));
    let seen = see(&project);
    assert_eq!(seen.ids(), json!(["b", "b_b", "cli_auth", "inner", "web_auth", "b-2", "\u{e9}"]));
    assert_eq!(column(&seen.board["nodes"], "parent"), json!([null, "b", "b", "b", "b", null, null]));
}

#[test]
fn an_id_that_cannot_be_told_apart_is_kept_twice_and_reported() {
    let project = Project::new();
    ["app/web/auth", "app/cli/auth", "app/web_auth"].iter().for_each(|folder| project.node(folder, ""));
    let seen = see(&project);
    assert_eq!(seen.ids(), json!(["cli_auth", "web_auth", "web_auth"]));
    seen.assert_reports(&["app/web_auth", "is also that of"]);
}

#[test]
fn front_matter_is_read_by_its_own_rules() {
    let cases = [
        ("title: 'A: b' ", "title", json!("A: b")),
        ("title: a # b", "title", json!("a # b")),
        ("title:", "title", json!("")),
        ("title: a\n - b", "title", json!("a, b")),
        ("desc: \"kept\"", "desc", json!("\"kept\"")),
        ("desc: >-\n  one\n\n  two: 2\ntitle: x", "desc", json!("one two: 2")),
        ("status: merged # for now", "fmStatus", json!("merged")),
        ("session: null", "session", json!(null)),
        ("hue: 0x10", "hue", json!(16)),
        ("hue: .5", "hue", json!(0.5)),
        ("hue: red", "hue", json!(null)),
        ("hue:", "hue", json!(0)),
        ("code: [./a.js, 'b,c.js', src\\\\d.js]", "code", json!(["a.js", "b,c.js", "src/d.js"])),
        ("code: a.js, b.js", "code", json!(["a.js, b.js"])),
        ("code:\n  - a.js # why\n  # note: x\n  - \n  - b.js", "code", json!(["a.js", "b.js"])),
        ("related:\n- a#x\n- b\n- a#y", "relatedScoped", json!([{"path": "a", "selectors": ["x", "y"]}])),
        ("code: [a, a]", "relationProblems", json!(["code: lists 'a' twice — drop the duplicate entry"])),
        (
            "code: *.js#f",
            "relationProblems",
            json!(["code: '*.js#f' puts a selector on a glob — a selector scopes ONE real file"]),
        ),
    ];
    let project = Project::new();
    cases.iter().enumerate().for_each(|(index, (header, ..))| project.node(&index.to_string(), header));
    let seen = see(&project);
    for (index, (header, field, expected)) in cases.iter().enumerate() {
        assert_eq!(seen.node(&index.to_string())[field], *expected, "{header}");
    }
}

#[test]
fn status_takes_the_first_rule_that_holds() {
    let project = Project::new();
    project.node("planned", "status: pending");
    project.node("built", "status: pending\ncode: a");
    project.commit("add");
    project.node("claimed", "status: drift");
    project.node("new", "status: someday");
    let seen = see(&project);
    assert_eq!(column(&seen.board["nodes"], "status"), json!(["merged", "drift", "pending", "pending"]));
    seen.assert_reports(&["new/spec.md:2", "someday"]);
}

#[test]
fn a_linked_spec_is_read_through_and_a_linked_folder_is_not_entered() {
    let project = Project::new();
    project.node("real", "");
    project.write("docs/shared.md", "---\ntitle: Shared\n---\n");
    project.link(".spec/linked/spec.md", "../../docs/shared.md");
    project.link(".spec/dangling/spec.md", "nowhere");
    project.link(".spec/alias", "real");
    assert_eq!(column(&see(&project).board["nodes"], "title"), json!(["Shared", "real"]));
}

#[test]
fn identity_comes_from_the_shared_config_alone() {
    let project = Project::new();
    assert_eq!(
        see(&project).board,
        json!({"nodes": [], "sessions": [], "identity": {"title": "project", "icon": "spexcode"}, "issuesStamp": "0:0:0:"})
    );
    project.write("spexcode.json", r#"{"dashboard": {"title": " Shop ", "icon": "rocket"}}"#);
    project.write("spexcode.local.json", r#"{"dashboard": {"title": "Mine"}}"#);
    assert_eq!(see(&project).board["identity"], json!({"title": "Shop", "icon": "mdi:rocket-launch"}));
}

#[test]
fn a_bad_config_is_an_error_that_names_file_and_cause_and_quotes_nothing() {
    for (text, cause) in [
        ("", "not valid JSON"),
        ("{\"token\": secret}", "line 1"),
        ("[]", "object"),
        (r#"{"mainBranch": 5}"#, "mainBranch"),
    ] {
        let project = Project::new();
        project.write("spexcode.local.json", text);
        let error = first_board(&project, &project).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(
            error.message().contains("spexcode.local.json")
                && error.message().contains(cause)
                && !error.message().contains("secret"),
            "{error}"
        );
    }
}
