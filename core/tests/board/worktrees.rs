use crate::support::*;

#[test]
fn ops_say_what_is_committed_and_what_is_dirty() {
    let project = shop();
    project.node("app/old", "");
    project.write(".gitignore", "scratch/\n");
    project.commit("more");
    let tree = project.session("s1");
    tree.git("mv .spec/app/login .spec/app/cart/login");
    tree.append(".spec/app/spec.md", "Committed.\n");
    tree.commit("work");
    tree.append(".spec/app/spec.md", "Not committed.\n");
    tree.remove(".spec/app/old");
    ["app/a-new", "app/a-new/42", "app/scratch"].iter().for_each(|folder| tree.node(folder, ""));
    let seen = see(&project);
    assert_eq!(seen.ops("s1"), ["moved login c", "deleted old d", "edited app cd", "added 42 d", "added a-new d"]);
    assert_eq!(pick(&seen.node("login")["overlays"][0], "toParent label seed"), json!(["cart", "s1", "s1"]));
    assert_eq!(seen.ids(), json!(["app", "cart", "login", "old", "42", "a-new"]));
    assert_eq!(pick(seen.node("42"), "ghost parent status"), json!([true, "a-new", "active"]));
}

#[test]
fn a_plain_move_is_a_deletion_and_an_addition_until_git_is_told() {
    let project = shop();
    let tree = project.session("s1");
    std::fs::rename(tree.path(".spec/app/login"), tree.path(".spec/login")).unwrap();
    tree.append(".spec/login/spec.md", "More.\n");
    assert_eq!(see(&project).ops("s1"), ["deleted login d", "added login d"]);
    tree.git("add -N .");
    assert_eq!(see(&project).ops("s1"), ["moved login d"]);
}

#[test]
fn ops_are_judged_against_the_main_tip() {
    let project = shop();
    let tree = project.session("s1");
    [&*project, &tree].iter().for_each(|tree| tree.append(".spec/app/spec.md", "Agreed.\n"));
    tree.append(".spec/app/login/spec.md", "Still wanted.\n");
    project.remove(".spec/app/login");
    project.append(".spec/app/cart/spec.md", "Main only.\n");
    project.commit("main moves on");
    assert_eq!(see(&project).ops("s1"), ["added login d"]);
}

#[test]
fn the_main_branch_is_configured_or_master_and_its_absence_is_reported() {
    let project = shop();
    project.session("s1").append(".spec/app/spec.md", "More.\n");
    project.git("branch -m master");
    assert_eq!(see(&project).ops("s1").len(), 1);
    project.git("branch -m trunk");
    let seen = see(&project);
    assert_eq!(seen.ops("s1").len(), 0);
    seen.assert_reports(&["mainBranch"]);
    for name in [" trunk ", "refs/heads/trunk", "trunk~1", &format!("v1-2-g{}", project.git("rev-parse --short HEAD"))]
    {
        project.write("spexcode.local.json", json!({"mainBranch": name}).to_string());
        assert_eq!(see(&project).ops("s1").len(), 1, "{name}");
    }
}

#[test]
fn a_session_that_leaves_takes_the_diagnostics_of_its_worktree_along() {
    for tracks_summaries in [false, true] {
        let project = shop();
        project.record("s1", json!({"worktree_path": project.path("src")}));
        let cache = warm(&project, options(&project).track_summaries(tracks_summaries));
        assert_eq!(cache.get_board().unwrap().diagnostics().len(), 1);
        project.remove(project.record_path("s1"));
        cache.invalidate(Scope::Sessions).unwrap();
        assert_eq!((cache.get_board().unwrap().diagnostics(), cache.stats().builds), (&[][..], 1));
    }
}

#[test]
fn a_damaged_worktree_or_a_loop_of_links_costs_only_itself() {
    let project = shop();
    ["good", "forgotten", "torn", "unrelated"].iter().for_each(|id| project.session(id).node("app/new", ""));
    project.remove(".git/worktrees/forgotten");
    project.write(".git/worktrees/torn/index", "DIRC, but not for long, and some more bytes to pass for a header");
    let unrelated = project.beside(project.sandbox.path("unrelated"));
    unrelated.git("checkout -q --orphan fresh");
    unrelated.commit("alone");
    project.link(".spec/app/loop/spec.md", "spec.md");
    let seen = see(&project);
    assert_eq!(["good", "forgotten", "torn", "unrelated"].map(|id| seen.ops(id).len()), [1, 0, 0, 0]);
    ["forgotten: ", "torn/index has the format version", "shares no commit", "loop of links"]
        .iter()
        .for_each(|words| seen.assert_reports(&[words]));
}

#[test]
fn a_linked_worktree_serves_its_own_nodes_and_the_main_checkouts_issues() {
    let project = shop();
    let tree = project.session("s1");
    tree.node("app/new", "");
    tree.issue("unseen", "nodes: new", "");
    let seen = Seen::of(&first_board(&project, &tree).unwrap());
    assert_eq!(
        (seen.node("new")["overlays"][0]["op"].clone(), column(&seen.review["issues"], "id")),
        (json!("added"), json!(["slow"]))
    );
}

#[test]
fn a_session_may_work_in_a_clone_of_its_own() {
    let project = shop();
    let clone = project.clone_as("s1", "");
    project.record("s1", json!({}));
    clone.git("checkout -q -b work");
    clone.node("app/new", "");
    clone.commit("work");
    assert_eq!(see(&project).ops("s1"), ["added new c"]);
}
