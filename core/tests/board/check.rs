//! What a change makes worse.

use boardcache::Revision;

use crate::support::*;

/// Each finding as `kind node`.
fn found(project: &Project, tree: &Tree, base: Option<&str>, revision: &Revision) -> boardcache::Result<Vec<String>> {
    let report = Cache::open(&tree.root, options(project))?.check(base, revision)?;
    Ok(report.findings.iter().map(|it| format!("{} {}", it.kind, it.node.as_deref().unwrap_or("-"))).collect())
}

fn staged(project: &Project) -> Vec<String> {
    project.git("add -A");
    found(project, project, None, &Revision::staged()).unwrap()
}

#[test]
fn new_drift_and_a_pass_that_turns_stale_are_found_until_they_are_mended() {
    let project = shop();
    project.write("src/cart.ts", functions(0, 2));
    assert_eq!(staged(&project), ["drift cart"]);
    let acknowledged = Revision::staged_with_message("tidy\n\nSpec-OK: cart\n");
    assert!(found(&project, &project, None, &acknowledged).unwrap().is_empty());
    project.write("src/cart.ts", functions(1, 2));
    assert_eq!(staged(&project), ["drift cart", "stale cart"]);
    project.append(".spec/app/cart/spec.md", "It now gives one.\n");
    assert_eq!(staged(&project), ["stale cart"]);
}

#[test]
fn a_pass_that_turns_into_a_failure_is_found() {
    let project = shop();
    project.reading("app/cart", "adds", &project.git("rev-parse HEAD"), json!({"verdict": {"status": "fail"}}));
    assert_eq!(staged(&project), ["failing cart"]);
    project.commit("it fails");
    project.append(".spec/app/cart/spec.md", "More.\n");
    assert!(staged(&project).is_empty());
}

#[test]
fn old_problems_are_not_found_even_when_they_move() {
    let project = shop();
    project.node("app/login", "status: odd\ncode:\n  - src/cart.ts#gone");
    project.commit("an odd status and a dead selector");
    project.write("src/cart.ts", functions(1, 1));
    project.commit("drift, and a stale reading");
    project.write("README", "Hello.");
    assert!(staged(&project).is_empty());
    project.git("mv .spec/app/cart .spec/app/basket");
    project.git("mv .spec/app/login .spec/login");
    project.replace(".spec/login/spec.md", "status:", "title: Login\nstatus:");
    assert_eq!(staged(&project), [""; 0]);
}

#[test]
fn new_diagnostics_are_found_under_their_codes() {
    let project = shop();
    project.node("app/login", "status: odd\ncode:\n  - src/cart.ts#gone");
    assert_eq!(staged(&project), ["value-unknown login", "selector-dead login"]);
}

#[test]
fn the_first_commit_is_compared_with_an_empty_project() {
    let project = Project::new();
    project.node("app", "status: odd");
    assert_eq!(staged(&project), ["value-unknown app"]);
}

#[test]
fn a_branch_is_compared_with_its_merge_base_and_not_with_the_tip_of_main() {
    let project = shop();
    project.git("checkout -q -b quiet");
    project.write("README", "Hello.");
    project.commit("a readme");
    project.git("checkout -q -b loud");
    project.write("src/cart.ts", functions(0, 5));
    let culprit = project.commit("change b again");
    project.git("checkout -q main");
    project.append(".spec/app/cart/spec.md", "More.\n");
    project.commit("mend the drift on main");
    let cache = open(&project, options(&project));
    assert_eq!(cache.check(Some("main"), &Revision::named("quiet")).unwrap().findings, []);
    let report = cache.check(None, &Revision::named("loud")).unwrap();
    assert_eq!(report.base, Some(project.git("merge-base main loud")));
    let commits = report.findings.iter().flat_map(|it| &it.commits).map(|commit| &commit.id);
    assert_eq!(Vec::from_iter(commits), [&culprit]);
}

#[test]
fn a_clone_that_is_too_shallow_is_refused_until_it_is_deepened() {
    let project = shop();
    project.git("checkout -q -b work");
    project.write("src/cart.ts", functions(1, 1));
    project.commit("change a");
    let clone = project.sandbox.beside(project.sandbox.path("shallow"));
    project.git(&format!("clone -q --depth 1 --no-single-branch file://{} ../shallow", project.root.display()));
    let check = || found(&project, &clone, Some("origin/main"), &Revision::named("HEAD"));
    let error = check().unwrap_err();
    assert!(error.message().contains("merge base") && error.message().contains("--unshallow"), "{error}");
    // Now the merge base is there, and the commit of the reading is not.
    clone.git("fetch -q --depth 2 origin work");
    assert!(check().unwrap_err().message().contains("\"adds\" of \"cart\" was measured"));
    clone.git("fetch -q --unshallow");
    assert_eq!(check().unwrap(), ["drift cart", "stale cart"]);
}

#[test]
fn a_change_that_breaks_the_config_fails_and_the_one_that_mends_it_passes() {
    let project = shop();
    project.write("spexcode.json", "{");
    project.git("add -A");
    assert_eq!(found(&project, &project, None, &Revision::staged()).unwrap_err().kind(), ErrorKind::Config);
    project.commit("break the config");
    project.write("spexcode.json", "{}");
    assert_eq!(staged(&project), [""; 0]);
}
