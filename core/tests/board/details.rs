//! What a board gives on demand: texts, versions, eval timelines and the layout.

use crate::support::*;

fn board(project: &Project) -> Board {
    first_board(project, project).unwrap()
}

fn counts(project: &Project, id: &str) -> Value {
    board(project)
        .spec_versions(id)
        .unwrap()
        .unwrap_or_default()
        .iter()
        .map(|it| json!([it.additions, it.deletions, it.files]))
        .collect()
}

#[test]
fn a_board_keeps_the_body_of_its_own_state() {
    let project = Project::new();
    project.write(".spec/app/spec.md", "---\ntitle: App\n---\nold\n");
    let cache = watched(&project);
    let before = cache.get_board().unwrap();
    project.replace(".spec/app/spec.md", "old", "new");
    let after = cache.get_board().unwrap();
    assert_eq!(before.tag(), after.tag());
    assert_eq!([before, after].map(|board| board.spec_content("app").unwrap().body), ["old", "new"]);
}

#[test]
fn a_body_is_divided_at_its_two_headings_however_the_file_is_saved() {
    let body =
        "intro\n## Raw Source\nasked\n```\n## expanded spec\n```\n### raw source\n##  EXPANDED spec \nworked out";
    let clean = format!("---\ntitle: App\n---\n\n{body}\n");
    for text in [format!("\u{feff}\n{}", clean.replace('\n', "\r\n")), clean, body.into(), format!("---\n---\n{body}")]
    {
        let project = Project::new();
        project.write(".spec/app/spec.md", &text);
        let parts =
            json!({"rawSource": "asked\n```\n## expanded spec\n```\n### raw source", "expandedSpec": "worked out"});
        assert_eq!(json!(board(&project).spec_content("app")), json!({"body": body, "parts": parts}), "{text:?}");
        let specs = board(&project).specs();
        assert_eq!(serde_json::from_str::<Vec<boardcache::types::Spec>>(&json!(specs).to_string()).unwrap(), specs);
    }
}

#[test]
fn a_version_counts_the_lines_of_the_spec_and_of_its_code() {
    let project = Project::new();
    project.write(".spec/app/spec.md", "---\ncode: [src, lib/*.js]\n---\none\n");
    project.write("src/a.js", "1\n2\n3\n4\n");
    project.write("lib/deep/b.js", "1\n");
    project.write("lib/other.txt", "1\n");
    project.commit("first");
    project.replace(".spec/app/spec.md", "one", "two");
    project.git("mv src/a.js src/moved.js");
    project.write("src/image", "\0\n");
    project.commit("second");
    assert_eq!(counts(&project, "app"), json!([[1, 1, 3], [9, 0, 3]]));
    assert_eq!(counts(&project, "nothing"), json!([]));
}

#[test]
fn code_that_a_merge_dropped_is_not_counted() {
    let project = Project::new();
    project.write(".spec/app/spec.md", "---\ncode: a.js\n---\n");
    project.write("a.js", "1\n");
    project.commit("first");
    project.git("checkout -q -b side");
    project.append(".spec/app/spec.md", "more\n");
    project.append("a.js", "2\n");
    project.commit("on the side");
    project.git("checkout -q main");
    project.git("merge -q --no-ff --no-commit side");
    project.write("a.js", "1\n");
    project.commit("merge");
    assert_eq!(project.git("log --format=%s -- a.js").trim(), "first");
    assert_eq!(counts(&project, "app"), json!([[1, 0, 1], [4, 0, 2]]));
}

#[test]
fn a_timeline_has_the_retractions_and_the_remarks_that_no_row_shows() {
    let project = Project::new();
    project.node("app", "title: App");
    project.scenarios("app", &[("runs", "a.js")]);
    let retractions = ["1", "2"].map(|time| json!({"scenario": "runs", "retracts": time, "note": "wrong"}));
    retractions.iter().for_each(|line| project.append(".spec/app/evals.ndjson", &format!("{line}\n")));
    let remark = "<!-- reply: ada @ 2026-01-01T00:00:00Z :: rid=r1 sha=abc -->\nNot so.";
    for (scenario, created) in [("runs", 1), ("gone", 3), ("older", 2)] {
        project.issue(scenario, &format!("concern: eval: app · {scenario}\ncreated: 202{created}"), remark);
    }
    let timeline = json!(board(&project).eval_timeline("app").unwrap());
    assert_eq!(timeline["retractions"], json!([retractions[1], retractions[0]]));
    assert_eq!(column(&timeline["dangling"], "scenario"), json!(["older", "gone"]));
    assert_eq!(pick(&timeline["dangling"][0]["remarks"][0], "ref dangling"), json!(["older#r1", true]));
    assert_eq!(board(&project).eval_timeline("nothing").unwrap(), None);
}

#[test]
fn the_layout_goes_by_the_records() {
    let project = shop();
    project.session("s1").node("app/new", "title: New");
    project.session("s2");
    project.record("archived", json!({"archived": true, "status": "odd"}));
    project.sandbox.write(project.record_path("corrupt"), "{");
    let cache = watched(&project);
    let worktrees = || json!(cache.get_board().unwrap().layout().worktrees);
    assert_eq!(column(&worktrees(), "session"), json!([null, "archived", "s1", "s2", "corrupt"]));
    assert_eq!(pick(&worktrees()[0], "branch isMain"), json!(["main", true]));
    assert_eq!((&worktrees()[1]["status"], &worktrees()[2]["ops"][0]["nodeId"]), (&json!("odd"), &json!("new")));
    project.sandbox.remove("s2");
    assert_eq!(column(&worktrees(), "session"), json!([null, "archived", "s1", "corrupt"]));
    project.git("branch -m master");
    assert_eq!(cache.get_board().unwrap().layout().convention.main_branch, "master");
}
