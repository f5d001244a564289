//! What a change makes worse.

use boardcache::Revision;
use boardcache::types::CheckReport;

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
    assert_eq!(staged(&project), ["selector-dead login", "value-unknown login"]);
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
    let report =
        Cache::open(&clone.root, options(&project)).unwrap().check(Some("origin/main"), &Revision::named("HEAD"));
    assert!(report.unwrap().findings.iter().any(|it| it.kind == "stale" && it.remedy.contains("--unshallow")));
    for base in ["", &"0".repeat(40)] {
        let error = found(&project, &clone, Some(base), &Revision::named("HEAD")).unwrap_err();
        assert!(!error.message().contains("shallow") && error.kind() == ErrorKind::InvalidArgument, "{error}");
    }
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

fn report(project: &Project, request: Value) -> CheckReport {
    project.git("add -A");
    open(project, options(project)).check_with(&request.to_string().parse().unwrap(), &Default::default()).unwrap()
}

#[test]
fn only_errors_fail_unless_more_is_asked_for() {
    let project = shop();
    project.write("src/cart.ts", functions(1, 1));
    let passes = |fail_on: &[&str]| report(&project, json!({"staged": true, "failOn": fail_on})).passed;
    assert_eq!(
        [&[][..], &["failing"], &["stale"], &["drift"], &["warn"]].map(passes),
        [true, true, false, false, false]
    );
    project.remove("src/cart.ts");
    project.append(".spec/app/login/spec.md", "See [[nobody]].\n");
    assert!(!passes(&[]));
    assert_eq!(staged(&project)[..2], ["integrity cart", "mention login"]);
}

#[test]
fn deleting_the_readings_beside_a_change_of_code_is_a_warning() {
    let project = shop();
    project.write("src/cart.ts", functions(1, 1));
    project.remove(".spec/app/cart/evals.ndjson");
    assert_eq!(staged(&project), ["drift cart", "eval-missing cart"]);
    assert!(report(&project, json!({"staged": true})).passed);
}

#[test]
fn an_acknowledgement_of_no_node_names_the_one_that_was_meant() {
    let project = shop();
    project.write("src/cart.ts", functions(0, 2));
    let findings = report(&project, json!({"staged": true, "message": "Tidy\n\nSpec-OK: carts\n"})).findings;
    let said = findings.iter().find(|it| it.kind == "acknowledgement").map(|it| format!("{} {}", it.cause, it.remedy));
    assert!(said.as_ref().is_some_and(|it| it.contains("\"carts\"") && it.contains("\"cart\"")), "{findings:?}");
}

#[test]
fn a_detached_checkout_with_only_the_remotes_main_branch_is_compared_with_that() {
    let project = shop();
    project.git("update-ref refs/remotes/origin/main HEAD");
    project.git("checkout -q --detach");
    project.git("branch -q -D main");
    project.write("src/cart.ts", functions(0, 2));
    project.commit("change b again");
    assert_eq!(found(&project, &project, None, &Revision::named("HEAD")).unwrap(), ["drift cart"]);
}

#[test]
fn a_repository_without_specs_at_its_top_says_why_there_is_nothing_to_check() {
    let project = Project::new();
    project.write("README", "Hello.");
    assert!(report(&project, json!({"staged": true})).note.unwrap().contains(".spec"));
    project.write("shop/.spec/app/spec.md", "---\ntitle: App\n---\n");
    assert!(report(&project, json!({"staged": true})).note.unwrap().contains("shop"));
}

#[test]
fn a_reading_of_a_commit_that_a_rebase_has_replaced_is_found() {
    let project = shop();
    project.git("checkout -q -b work");
    project.write("README", "Hello.");
    project.reading("app/cart", "adds", &project.commit("a readme"), json!({"ts": "2026-02-02"}));
    project.commit("a reading");
    let check = || found(&project, &project, None, &Revision::named("HEAD")).unwrap();
    assert_eq!(check(), [""; 0]);
    project.git("checkout -q main");
    project.commit("main moves");
    project.git("rebase -q main work");
    assert_eq!(check(), ["reading-unreachable cart"]);
}

#[test]
fn old_findings_stay_old_when_one_commit_renames_many_nodes_and_their_files() {
    let project = shop();
    let place = |folder: &str, prefix: &str| {
        for number in 0..300 {
            let (name, file) = (format!("{number}-{number}"), format!("{folder}/{number}.ts"));
            let text: String =
                (0..12).map(|rule| format!("Rule {rule} of {name} holds, as [[nobody]] says.\n")).collect();
            project.write(format!(".spec/{folder}/{prefix}{name}/spec.md"), format!("---\ncode: {file}\n---\n{text}"));
            project.write(file, format!("export const number = {number}\n"));
        }
    };
    place("old", "a");
    project.commit("many nodes, each with errors");
    ["old", ".spec/old"].iter().for_each(|folder| project.remove(folder));
    place("new", "b");
    let findings = report(&project, json!({"staged": true})).findings;
    assert_eq!(findings.iter().find(|it| it.kind != "eval-coverage"), None);
}
