//! What a project of SpexCode 0.7 shows, and how a project is recognised as one.

use boardcache::FrameKind;

use crate::support::*;

fn issue<'a>(seen: &'a Seen, id: &str) -> &'a Value {
    seen.review["issues"].as_array().unwrap().iter().find(|issue| issue["id"] == id).unwrap()
}

fn with_probes(project: &Project, probes: Value) -> Seen {
    let cache = open(project, options(project));
    cache.set_host_inputs(&json!({"probes": probes}).to_string()).unwrap();
    now(&cache)
}

#[test]
fn a_config_in_the_spec_folder_makes_it_0_7_unless_the_host_says_otherwise() {
    let project = shop();
    let version = |options: Options| open(&project, options).get_board().unwrap().spexcode();
    project.write("spexcode.json", "{}");
    assert_eq!(version(options(&project)), SpexcodeVersion::V0_6);
    assert_eq!(version(options(&project).spexcode(SpexcodeVersion::V0_7)), SpexcodeVersion::V0_7);

    let (before, worktree) = (bytes(&first_board(&project, &project).unwrap()), project.session("older"));
    project.remove(project.record_path("older"));
    project.upgrade();
    assert_eq!(version(options(&project)), SpexcodeVersion::V0_7);
    assert_eq!(first_board(&project, &worktree).unwrap().spexcode(), SpexcodeVersion::V0_7);
    let pinned = open(&project, options(&project).spexcode(SpexcodeVersion::V0_6));
    assert_eq!(bytes(&pinned.get_board().unwrap()), before);
}

#[test]
fn a_live_cache_follows_an_upgrade_and_no_frame_mixes_the_versions() {
    let project = shop();
    project.session("s1");
    let cache = watched(&project);
    let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    let is_old = |board: &Value| board["nodes"][0].get("relatedDriftFiles").is_some();
    follow(&subscription, &mut mirror, is_old);
    project.upgrade();
    project.record("s1", json!({"status": "parked"}));
    follow(&subscription, &mut mirror, |board| {
        let rows = board["sessions"].as_array().unwrap();
        assert!(
            rows.iter()
                .all(|row| [row.get("node"), row.get("evalSummary")].map(|it| it.is_some()) == [is_old(board); 2])
        );
        !is_old(board) && board["sessions"][0]["status"] == "parked"
    });
    assert_as_new(&project, &cache);
    project.remove(".spec/spexcode.json");
    assert_eq!(cache.get_board().unwrap().spexcode(), SpexcodeVersion::V0_7, "its record still tells");
    project.remove(project.record_path("s1"));
    assert_eq!(now(&cache).session("s1")["status"], "offline");
    assert_eq!(cache.get_board().unwrap().spexcode(), SpexcodeVersion::V0_6);
}

#[test]
fn each_config_file_is_taken_from_the_spec_folder_or_else_from_the_root_and_never_from_both() {
    let project = upgraded(shop());
    project.write("spexcode.json", r#"{"mainBranch": "old", "dashboard": {"title": "Old", "icon": "layers"}}"#);
    project.write(".spec/spexcode.json", r#"{"dashboard": {"title": "New"}}"#);
    let seen = see(&project);
    assert_eq!((&seen.board["identity"], seen.diagnostics.len()), (&json!({"title": "New", "icon": "spexcode"}), 0));

    project.write("spexcode.local.json", r#"{"mainBranch": "at-root"}"#);
    see(&project).assert_reports(&["project/spexcode.local.json", "config-not-moved"]);
    see(&project).assert_reports(&[".spec/spexcode.json", "at-root", "main-branch-missing"]);
    project.write(".spec/spexcode.local.json", r#"{"mainBranch": "moved"}"#);
    see(&project).assert_reports(&["\"moved\"", "main-branch-missing"]);

    project.write(".spec/spexcode.json", "{");
    let error = first_board(&project, &project).unwrap_err();
    assert!(error.kind() == ErrorKind::Config && error.message().contains(".spec/spexcode.json"), "{error}");
    project.remove(".spec/spexcode.json");
    let pinned = open(&project, options(&project).spexcode(SpexcodeVersion::V0_7));
    assert_eq!(now(&pinned).board["identity"]["title"], "Old");
}

#[test]
fn no_eval_file_or_source_is_read_and_no_summary_is_computed() {
    let project = upgraded(shop());
    project.node("app/login", "code:\n  - src/cart.ts#gone\nrelated:\n  - src/cart.ts");
    project.session("s1").write("src/cart.ts", functions(2, 2));
    let asked = Logbook::default();
    let hosted = asked.attach(options(&project)).summariser(|_| panic!("a summary was asked for"));
    for options in [options(&project), hosted] {
        let cache = open(&project, options.watch(true));
        let _subscription = cache.subscribe_deltas().unwrap();
        let seen = now(&cache);
        assert_eq!((seen.node("cart").get("reviewSummary"), seen.node("login").get("relatedDriftFiles")), (None, None));
        assert_eq!(
            seen.node("login")["reviewSummary"],
            json!({"issues": {"open": 1, "closed": 0, "openIds": ["slow"]}})
        );
        assert_eq!(seen.node("login")["codeScoped"], json!([{"path": "src/cart.ts", "selectors": ["gone"]}]));
        assert_eq!(pick(seen.node("cart"), "status drift version"), json!(["drift", 1, 1]));
        assert_eq!((seen.session("s1").get("evalSummary"), &seen.review["evalNodes"]), (None, &json!([])));
        assert_eq!(seen.diagnostics, [""; 0]);
        assert_eq!(cache.session_evals("s1").unwrap_err().kind(), ErrorKind::InvalidArgument);

        let edits = cost(&cache, || {
            for path in [".spec/app/cart/eval.md", ".spec/app/cart/evals.ndjson", "src/cart.ts"] {
                project.append(path, "\n");
            }
            project.write(".git/spexcode/evidence/shot", "");
            cache.get_board().unwrap();
        });
        assert_eq!((edits.files_read, edits.builds), (0, 0));
        let all = cache.stats();
        // The config, three specs, the issue and the record.
        assert_eq!((all.parses, all.source_parses, all.session_evals, all.review_nodes, all.evals_us), (6, 0, 0, 0, 0));
    }
    assert_eq!(asked.lines(LogKind::Failure), [""; 0]);
}

#[test]
fn quotes_come_off_every_value() {
    let project = upgraded(Project::new());
    let cases = [
        (r#""plain""#, "plain"),
        (r#""say \"hi\" \\ \n""#, r#"say "hi" \ \n"#),
        (r#""ends \\""#, r"ends \"),
        (r#""open \""#, r#""open \""#),
        ("'it''s'", "it's"),
        (r#""a" and "b""#, r#"a" and "b"#),
        (r#"" padded ""#, " padded "),
        (r#""mixed'"#, r#""mixed'"#),
        ("\"", "\""),
        ("''", ""),
    ];
    for (number, (text, _)) in cases.iter().enumerate() {
        project.node(&format!("n{number}"), &format!("title: {text}\ndesc: {text}\ncode:\n  - 'it''s.ts'"));
    }
    project.write(".spec/rough/spec.md", "\u{feff}---\r\ndesc: \"On Windows\"\r\n---\r\n");
    let seen = see(&project);
    for (number, (_, value)) in cases.iter().enumerate() {
        assert_eq!(pick(seen.node(&format!("n{number}")), "title desc code"), json!([value, value, ["it's.ts"]]));
    }
    assert_eq!(seen.node("rough")["desc"], "On Windows");
}

#[test]
fn caches_of_two_versions_in_one_process_share_no_parsed_file() {
    let project = shop();
    project.node("app", "desc: \"Quoted\"");
    project.issue("slow", "status: rejected", "");
    let caches = SpexcodeVersion::ALL.iter().map(|it| warm(&project, options(&project).share(true).spexcode(*it)));
    let seen = Vec::from_iter(Vec::from_iter(caches).iter().map(now));
    let shown = Vec::from_iter(seen.iter().map(|seen| [&seen.node("app")["desc"], &issue(seen, "slow")["status"]]));
    assert_eq!(shown, [["\"Quoted\"", "open"], ["Quoted", "rejected"]]);
}

#[test]
fn rejected_issues_are_closed_and_remarks_are_plain_replies() {
    let project = upgraded(shop());
    project.issue("no", "status: rejected\nnodes: app\nclosedAt: 2026-09-09", "");
    project.issue("हिन्दी-भाषा", "status: later\nnodes: app\nclosedAt:", "");
    let reply = "<!-- reply: bo @ 2026-03-01 :: rid=r1 resolved=bo@2026-08-08 -->\nLook.";
    project.issue("remarks", "concern: eval: cart · adds\nnodes: cart", reply);
    let seen = see(&project);
    assert_eq!(seen.node("app")["reviewSummary"]["issues"], json!({"open": 1, "closed": 1, "openIds": ["हिन्दी-भाषा"]}));
    assert_eq!(seen.node("cart")["reviewSummary"]["issues"]["openIds"], json!(["remarks"]));
    assert_eq!(issue(&seen, "remarks")["replies"], json!([{"by": "bo", "at": "2026-03-01", "body": "Look."}]));
    assert_eq!(pick(issue(&seen, "no"), "status closedAt"), json!(["rejected", "2026-09-09"]));
    assert_eq!(issue(&seen, "हिन्दी-भाषा").get("closedAt"), Some(&Value::Null));
    assert_eq!(seen.board["issuesStamp"], "3:4:1:2026-03-01");
    seen.assert_reports(&["later", "open, landed or rejected"]);
}

#[test]
fn issues_are_linked_to_their_parents_and_relations_across_both_sources() {
    let project = upgraded(Project::new());
    project.issue("top", "created: 1\nparent: github#7", "");
    project.issue(
        "late",
        "created: 3\nparent: top\nrelations: blocks:top, blocks:late, blocks:none, duplicate:early",
        "",
    );
    project.issue(
        "early",
        "created: 2\nparent: top\nstatus: landed\nrelations: blocks:top, related:top, needs:late",
        "",
    );
    project.issue("below", "created: 4\nparent: early\nrelations: duplicate:early, duplicate:top", "");
    for (id, parent) in [("a", "b"), ("b", "a"), ("hanging", "a"), ("own", "own"), ("orphan", "none")] {
        project.issue(id, &format!("parent: {parent}"), "");
    }
    let cache = open(&project, options(&project));
    cache.set_host_inputs(r#"{"forge": {"issues": [{"number": 7, "state": "CLOSED", "closedAt": "then"}]}}"#).unwrap();
    let seen = now(&cache);
    let show = |id: &str, keys: &str| pick(issue(&seen, id), keys);
    assert_eq!(
        show("github#7", "closedAt parent descendants"),
        json!(["then", null, ["top", "early", "below", "late"]])
    );
    assert_eq!(
        show("top", "children childCounts blockedBy relatedBy duplicatedBy"),
        json!([["early", "late"], {"open": 1, "closed": 1}, ["late"], ["early"], ["below"]])
    );
    assert_eq!(show("early", "relations duplicatedBy"), json!([[{"type": "related", "id": "top"}], ["late", "below"]]));
    assert_eq!(
        show("late", "relations"),
        json!([[{"type": "blocks", "id": "top"}, {"type": "duplicate", "id": "early"}]])
    );
    assert_eq!(show("below", "duplicateOf"), json!(["early"]));
    let parents = ["a", "b", "hanging", "own", "orphan"].map(|id| issue(&seen, id)["parent"].clone());
    assert_eq!(json!(parents), json!([null, null, "a", null, null]));
    seen.assert_reports(&["early.md:5", "needs:late"]);
    let board = cache.get_board().unwrap();
    assert_eq!(serde_json::to_string(&board.review().unwrap()).unwrap(), board.review_json().unwrap());
}

#[test]
fn descendants_end_at_the_limit_with_a_diagnostic() {
    let project = upgraded(Project::new());
    (0..=100).for_each(|level| project.issue(&format!("i{level}"), &format!("parent: i{}", level - 1), ""));
    assert_eq!(see(&project).diagnostics, [""; 0]);
    project.issue("i101", "parent: i100", "");
    let seen = see(&project);
    assert_eq!(issue(&seen, "i0")["descendants"].as_array().unwrap().len(), 100);
    seen.assert_reports(&["i101", "issue-too-deep"]);
}

#[test]
fn a_row_joins_its_record_its_files_and_the_database() {
    let project = upgraded(shop());
    project.session("s1").node("app/new", "title: New");
    let stale = json!({"status": "error", "note": "stale", "parent": "stale", "node": "cart", "issues": ["a", "b", "a"], "issue": " c "});
    let mut record: Value = serde_json::from_str(&project.read(project.record_path("s1"))).unwrap();
    record.as_object_mut().unwrap().extend(stale.as_object().unwrap().clone());
    project.write(project.record_path("s1"), record.to_string());
    project.database().unwrap().set("s1", json!({"status": "awaiting", "proposal": "merge", "parent": "s0"}));
    let (uploads, id) = (std::env::temp_dir().join("spexcode-uploads"), "0d1ed42a-dbb3-4bfd-89ed-9ac03c142d90");
    let files = [format!("zz-{id}-a.png"), format!("ZZ-{id}-a.png"), format!("in/zz-{id}-a.png"), "a.png".into()];
    let files = files.map(|name| uploads.join(name));
    let beside = |name: &str| project.record_path("s1").with_file_name(name);
    project.write(beside("files.json"), json!(files).to_string());
    project
        .write(beside("widgets.json"), r#"{"z": {"body": "1", "state": [1], "updatedAt": "now"}, "a": {"body": "2"}}"#);

    let seen = see(&project);
    let row = seen.session("s1");
    assert_eq!(pick(row, "lifecycle proposal note parent status"), json!(["awaiting", "merge", null, "s0", "review"]));
    assert_eq!(pick(row, "label title issues issue"), json!(["node/s1", "node/s1", ["a", "b", "c"], "a"]));
    assert_eq!((row.get("node"), row.get("closedAt")), (None, Some(&Value::Null)));
    assert_eq!(row["uploadedFiles"], json!([{"path": files[0], "name": "a.png", "uploadedAt": 1295}]));
    let widgets = json!([{"name": "a", "body": "2", "state": null, "updatedAt": ""}, {"name": "z", "body": "1", "state": [1], "updatedAt": "now"}]);
    assert_eq!((&row["widgets"], &seen.node("new")["overlays"][0]["label"]), (&widgets, &json!("node/s1")));
    let board = first_board(&project, &project).unwrap();
    assert_eq!(serde_json::to_string(&board.data().unwrap()).unwrap(), board.json());

    project.write(beside("widgets.json"), r#"{"Form": {"body": "1"}}"#);
    assert_eq!(see(&project).session("s1")["widgets"], json!([]));
    see(&project).assert_reports(&["widgets.json", "artifact-malformed"]);
}

#[test]
fn closed_records_have_no_row_and_unusable_ones_have_a_corrupt_row() {
    let project = upgraded(shop());
    project.record("closed", json!({"closed_at": "2026-03-01"}));
    project.record("legacy", json!({"archived": true}));
    project.record("cold", json!({"archived": true, "cold_proof": "cold-v1|claude|cold|no-resident-ref"}));
    project.record("own", json!({"governed": false}));
    project.record("bad-issues", json!({"issues": "a"}));
    project.record("bad-time", json!({"closed_at": 5}));
    let seen = see(&project);
    assert_eq!(column(&seen.board["sessions"], "id"), json!(["bad-issues", "bad-time", "legacy"]));
    assert!(seen.session("legacy")["archiveHazard"].as_str().unwrap().contains("no durable cold witness"));
    let corrupt = seen.session("bad-issues");
    assert_eq!(pick(corrupt, "status issues issue uploadedFiles widgets"), json!(["corrupt", [], null, [], []]));
    assert!(corrupt["note"].as_str().unwrap().contains("runtime.json — invalid issues"));
}

#[test]
fn the_new_lifecycles_are_shown_and_a_pending_resume_outranks_the_database() {
    let project = upgraded(shop());
    let original = json!({"status": "parked", "proposal": "", "note": "frozen", "stopped": true, "archived": false, "cold_proof": "", "adapter_recovery": ""});
    let pending = |original: &Value| json!({"status": "active", "launch_readiness_pending": {"version": 1, "startedAt": 1, "original": original}});
    project.record("resuming", pending(&original));
    let mut closed = original.clone();
    closed["closed_at"] = json!("2026-03-01");
    project.record("reopening", pending(&closed));
    for status in ["created", "archived", "novel"] {
        project.record(status, json!({"status": status, "worktree_path": project.root}));
    }
    let seen = see(&project);
    let shown = ["resuming", "created", "archived", "novel"].map(|id| pick(seen.session(id), "lifecycle status"));
    assert_eq!(
        json!(shown),
        json!([["parked", "offline"], ["created", "created"], ["archived", "offline"], ["active", "offline"]])
    );
    assert_eq!(
        (&seen.session("resuming")["note"], seen.board["sessions"].as_array().unwrap().len()),
        (&json!("frozen"), 4)
    );
    seen.assert_reports(&["\"novel\"", "value-unknown"]);
}

#[test]
fn a_project_of_0_6_does_not_know_the_new_lifecycles() {
    let project = shop();
    project.record("s1", json!({"status": "created", "closed_at": "2026-03-01"}));
    assert_eq!(see(&project).session("s1")["lifecycle"], "active");
    see(&project).assert_reports(&["asking, queued, and is read as active"]);
}

#[test]
fn a_headless_codex_agent_is_as_alive_as_its_server_says() {
    let project = upgraded(shop());
    let loaded = json!({"resident": {"loaded": true}});
    let cases = [
        (json!({}), loaded.clone(), "online"),
        (json!({}), json!({}), "offline"),
        (json!({}), json!({"resident": null}), "unknown"),
        (json!({}), json!({"resident": {"healthy": false, "loaded": true}}), "unknown"),
        (json!({"stopped": true}), loaded.clone(), "offline"),
        (json!({"harness_session_id": ""}), loaded, "offline"),
    ];
    for (more, probe, liveness) in cases {
        let mut record = json!({"harness": "codex-headless", "harness_session_id": "thread"});
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        project.record("s1", record);
        assert_eq!(with_probes(&project, json!({"s1": probe})).session("s1")["liveness"], liveness, "{more} {probe}");
    }
}

#[test]
fn the_name_of_the_store_has_no_colon_or_backslash() {
    let folder = tempfile::tempdir().unwrap();
    let project = upgraded(Project::inside(&folder.path().join("a:b\\c"), ""));
    project.record("s1", json!({}));
    assert_eq!(see(&project).board["sessions"], json!([]));
    let store = project.record_path("s1").ancestors().nth(3).unwrap().to_owned();
    let key = store.file_name().unwrap().to_str().unwrap().replace([':', '\\'], "-");
    std::fs::rename(&store, store.with_file_name(key)).unwrap();
    assert_eq!(column(&see(&project).board["sessions"], "id"), json!(["s1"]));
}

#[test]
fn the_tag_is_the_sha_1_of_the_units_and_their_text_is_what_javascript_prints() {
    let project = upgraded(Project::new());
    let cache = open(&project, options(&project));
    let row = r#"{"id": "s", "path": "", "x": {"b": 1.0, "10": 1e21, "9": [-0, 1E-7, 1e999], "b": "\u00e9\/"}, "0": 12345678901234567890}"#;
    cache.set_host_inputs(&format!(r#"{{"rows": [{row}]}}"#)).unwrap();
    let board = cache.get_board().unwrap();
    let text = r#"{"0":12345678901234567000,"id":"s","path":"","x":{"9":[0,1e-7,null],"10":1e+21,"b":"é/"},"source":"","ops":[]}"#;
    let meta = r#"{"identity":{"title":"project","icon":"spexcode"},"issuesStamp":"0:0:0:"}"#;
    assert!(board.json().contains(text), "{}", board.json());
    let hashed = format!("meta\0{meta}\0nodes#order\0[]\0sess#order\0[\"s\"]\0sess:s\0{text}\0");
    let tag = faster_hex::hex_string(&<sha1::Sha1 as sha1::Digest>::digest(hashed));
    assert_eq!((board.tag(), board.etag()), (&*tag, &*format!("\"{tag}\"")));
}

#[test]
fn a_board_with_a_repeated_id_has_no_etag_and_its_changes_still_arrive() {
    let project = upgraded(shop());
    let cache = watched(&project);
    let hand_in = |note: &str| {
        let rows = json!({"rows": [{"id": "s", "path": ""}, {"id": "s", "path": "", "note": note}]});
        cache.set_host_inputs(&rows.to_string()).unwrap();
        cache.get_board().unwrap()
    };
    let first = hand_in("first");
    let subscription = cache.resume_deltas(first.tag()).unwrap();
    assert_eq!(next_frame(&subscription).kind(), FrameKind::Full);
    let (second, frame) = (hand_in("second"), next_frame(&subscription));
    assert_eq!((second.etag(), second.tag(), frame.has_unique_tag()), ("", first.tag(), false));
    assert!(second.json().contains("second") && frame.json().contains("second"));
}
