use crate::support::*;

fn governed(files: &str) -> Project {
    let project = Project::new();
    project.node("app", &format!("code: [{files}]"));
    project.write("a", "0\n1\n2\n3\n4\n5\n6\n7\n");
    project.commit("start");
    project
}

fn touch(project: &Project, path: &str, message: &str) {
    project.append(path, "x\n");
    project.commit(message);
}

fn drift(project: &Project) -> Value {
    see(project).node("app")["drift"].clone()
}

#[test]
fn the_latest_version_gives_subject_session_and_date() {
    let project = governed("a");
    project.append(".spec/app/spec.md", "More.\n");
    project.run(&["commit", "-qa", "--date=2026-01-01T08:02:00+08:00", "-m", "Two\nlines\n\nReview-Session: s7 x"]);
    assert_eq!(
        pick(see(&project).node("app"), "version reason session lastEdited"),
        json!([2, "Two lines", "s7", "2026-01-01T08:02:00+08:00"])
    );
}

#[test]
fn versions_follow_a_move_which_is_itself_none() {
    let project = governed("a");
    project.git("mv .spec/app .spec/shop");
    assert_eq!(see(&project).node("shop")["version"], 0);
    project.commit("move");
    assert_eq!(pick(see(&project).node("shop"), "version reason"), json!([1, "start"]));
}

#[test]
fn drift_counts_commits_since_the_latest_version_through_moves() {
    let project = governed("b, a, src");
    touch(&project, "a", "edit");
    touch(&project, "src/x", "a folder never drifts");
    project.git("mv a b");
    project.commit("move");
    assert_eq!(see(&project).node("app")["driftFiles"], json!([{"file": "b", "behind": 2}]));
    touch(&project, "a", "a new file of the old name starts afresh");
    assert_eq!(drift(&project), 3);
    touch(&project, ".spec/app/spec.md", "revise");
    assert_eq!(drift(&project), 0);
}

#[test]
fn an_acknowledgement_excuses_its_commit_and_a_checkpoint_all_before_it() {
    let project = governed("a");
    touch(&project, "a", "plain");
    touch(&project, "a", "excused\n\nspec-ok: other,\n  app");
    touch(&project, "a", "not a trailer\n\nSpec-OK: app\nand prose");
    assert_eq!(drift(&project), 2);
    project.commit("checkpoint\n\nProse.\nSpec-OK: app\nSigned-off-by: x\n\n# comment");
    touch(&project, "a", "later");
    assert_eq!(drift(&project), 1);
}

#[test]
fn a_merge_drifts_only_by_lines_of_its_own_in_a_text_file() {
    let project = governed("a");
    project.git("checkout -q -b side");
    project.replace("a", "0", "zero");
    project.commit("side");
    project.git("checkout -q main");
    touch(&project, "a", "main");
    project.git("merge -q side");
    assert_eq!(drift(&project), 2);
    project.replace("a", "4", "four");
    project.git("commit -qa --amend --no-edit");
    assert_eq!(drift(&project), 3);
    project.write(".gitattributes", "a binary\n");
    assert_eq!(drift(&project), 2);
}

#[test]
fn of_parallel_versions_the_newer_is_latest_and_the_other_side_drifts() {
    let project = governed("a");
    project.git("checkout -q -b side");
    project.append("a", "x\n");
    touch(&project, ".spec/app/spec.md", "older");
    project.git("checkout -q main");
    project.replace(".spec/app/spec.md", "Rule 1 ", "Rule one ");
    project.commit("newer");
    project.git("merge -q side");
    assert_eq!(pick(see(&project).node("app"), "version reason drift"), json!([3, "newer", 1]));
}

#[test]
fn a_touch_made_beside_a_move_belongs_to_both_names() {
    let project = governed("a, b");
    project.git("checkout -q -b side");
    touch(&project, "a", "edit");
    project.git("checkout -q main");
    project.git("mv a b");
    project.commit("move");
    project.git("merge -q side");
    project.write("a", "new");
    project.commit("reuse");
    assert_eq!(
        see(&project).node("app")["driftFiles"],
        json!([{"file": "a", "behind": 2}, {"file": "b", "behind": 2}])
    );
}
