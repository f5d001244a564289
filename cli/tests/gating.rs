//! Gating a change with the command, as the manual says to.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

use boardcache_testkit::Project;
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_boardcache");
const MANUAL: &str = include_str!("../../docs/gating.md");

fn shop() -> Project {
    let project = Project::new();
    project.node("app", "title: App");
    project.node("app/cart", "code: cart.js#pay");
    project.node("app/login", "title: Login");
    code(&project, 0, 0);
    project.commit("start");
    project
}

/// The spec of the cart selects `pay`.
fn code(project: &Project, pay: u32, refund: u32) {
    project.write(
        "cart.js",
        format!("function pay() {{\n  return {pay}\n}}\n\nfunction refund() {{\n  return {refund}\n}}\n"),
    );
}

/// Runs it with the command on the path, and with none of the user's own files.
fn output(project: &Project, command: &mut Command) -> Output {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    command.current_dir(&project.root).env("PATH", path).env("SPEXCODE_HOME", project.home());
    command.env("HOME", project.sandbox.path("user")).env_remove("XDG_CACHE_HOME").output().unwrap()
}

/// The exit status, and all that it printed.
fn ended(output: Output) -> (i32, String) {
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run(project: &Project, line: &str) -> (i32, String) {
    ended(output(project, Command::new(BINARY).env_clear().args(line.split(' '))))
}

fn commit(project: &Project, arguments: &[&str]) -> (i32, String) {
    ended(output(project, project.command(&["commit", "-q"]).args(arguments)))
}

fn git(project: &Project, line: &str) -> (i32, String) {
    ended(output(project, &mut project.command(&Vec::from_iter(line.split(' ')))))
}

#[track_caller]
fn assert_passes((status, said): (i32, String)) {
    assert_eq!(status, 0, "{said}");
}

#[track_caller]
fn assert_refused((status, said): (i32, String), why: &str) {
    assert!(status != 0 && said.contains(why), "{said}");
}

/// Installs the script that the manual gives for this path.
fn install(project: &Project, in_manual: &str) {
    let (start, hook) = (format!("#!/bin/sh\n# {in_manual}\n"), in_manual.rsplit('/').next().unwrap());
    let script = MANUAL.split("```sh\n").find(|block| block.starts_with(&start)).unwrap().split("```").next().unwrap();
    // Another test may fork while a file is open for writing, which would keep it from being run. So `cp` writes it.
    project.sandbox.write("script", script);
    let path = project.prepared(format!(".git/hooks/{hook}"));
    assert!(Command::new("cp").arg(project.sandbox.path("script")).arg(&path).status().unwrap().success());
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

const HOOK: &str = ".git/hooks/reference-transaction";
const MESSAGE_HOOK: &str = ".husky/commit-msg";
const HIT: &str = "error: anchor-drift";

#[test]
fn the_manuals_hook_refuses_an_error_and_lets_a_warning_and_the_repair_through() {
    let project = shop();
    install(&project, HOOK);
    code(&project, 0, 1);
    let (status, said) = commit(&project, &["-a", "-m", "beside the selector"]);
    assert!(status == 0 && said.contains("warning: drift"), "{said}");
    code(&project, 1, 1);
    for arguments in [&["-a", "-m", "hit"][..], &["-m", "hit", "cart.js"], &["-a", "--no-verify", "-m", "hit"]] {
        assert_refused(commit(&project, arguments), HIT);
    }
    assert_eq!(project.git("rev-list --count HEAD"), "2");
    assert_passes(commit(&project, &["-a", "-m", "#12 hit", "--trailer", "Spec-OK: cart"]));
    code(&project, 2, 1);
    project.append(".spec/app/cart/spec.md", "It now pays two.\n");
    assert_passes(commit(&project, &["-a", "-m", "with its spec"]));
    code(&project, 3, 1);
    assert_passes(ended(output(&project, project.command(&["commit", "-qam", "skip"]).env("SPEXCODE_SKIP_LINT", "1"))));
    // That error is now old.
    assert_passes(commit(&project, &["--allow-empty", "-m", "next"]));
}

#[test]
fn the_manuals_hook_judges_the_first_commit() {
    let project = Project::new();
    install(&project, HOOK);
    project.node("app", "code: cart.js");
    project.git("add -A");
    assert_refused(commit(&project, &["-m", "first"]), "error: integrity");
    code(&project, 0, 0);
    project.git("add -A");
    assert_passes(commit(&project, &["-m", "first"]));
}

#[test]
fn the_manuals_hook_judges_an_amendment_as_the_commit_that_it_makes() {
    let project = shop();
    install(&project, HOOK);
    code(&project, 1, 0);
    project.append(".spec/app/cart/spec.md", "It now pays one.\n");
    assert_passes(commit(&project, &["-a", "-m", "code and spec"]));
    code(&project, 2, 0);
    assert_passes(commit(&project, &["-a", "--amend", "--no-edit"]));
    project.git("restore --source HEAD~ .spec");
    assert_refused(commit(&project, &["-a", "--amend", "--no-edit"]), HIT);
    assert_passes(commit(&project, &["-a", "--amend", "-m", "code\n\nSpec-OK: cart"]));
    assert_refused(commit(&project, &["--amend", "-m", "code"]), HIT);
}

/// A project on the branch `work`, whose main branch has gone on with a commit that is an error.
fn behind_a_bad_main() -> Project {
    let project = shop();
    project.git("branch work");
    code(&project, 1, 0);
    project.commit("somebody else's hit");
    project.git("checkout -q work");
    project.write("README", "Hello.");
    project.commit("a readme");
    project
}

#[test]
fn the_manuals_hook_judges_picks_and_reverts_but_not_what_is_merged_rebased_onto_or_checked_out() {
    let project = behind_a_bad_main();
    let start = project.git("rev-parse HEAD");
    install(&project, HOOK);
    assert_refused(git(&project, "cherry-pick main"), HIT);
    let back = format!("reset -q --hard {start}");
    for line in [&back, "merge -q main", &back, "rebase -q main", "checkout -q --detach main", "fetch -q . work:copy"] {
        assert_passes(git(&project, line));
    }
    assert_refused(git(&project, "revert --no-edit main"), HIT);
}

#[test]
fn a_staged_merge_is_not_blamed_for_what_it_takes_over() {
    for hook in ["pre-merge-commit", "commit-msg"] {
        let project = behind_a_bad_main();
        install(&project, MESSAGE_HOOK);
        if hook != "commit-msg" {
            project.replace(".git/hooks/commit-msg", " --message-file \"$1\"", "");
            std::fs::rename(project.path(".git/hooks/commit-msg"), project.path(".git/hooks/pre-merge-commit"))
                .unwrap();
        }
        let (status, said) = git(&project, "merge -q main");
        assert!(status == 0 && said.contains("No findings"), "{hook}: {said}");
    }
}

#[test]
fn the_manuals_message_hook_sees_a_trailer_wherever_git_does() {
    let project = shop();
    install(&project, MESSAGE_HOOK);
    let acknowledged = ["-m", "tidy\n\nSpec-OK: cart", "--edit", "--verbose"];
    let cases: [(&str, &[&str]); 5] = [
        ("user.useConfigOnly true", &["-m", "#12 fix", "--trailer", "Spec-OK: cart"]),
        ("user.useConfigOnly true", &acknowledged),
        ("core.commentChar ;", &acknowledged),
        ("core.commentString //", &acknowledged),
        ("trailer.ok.key Spec-OK", &["-m", "tidy\n\nSpec-OK: cart\nsince it only tidies"]),
    ];
    for (pay, (setting, arguments)) in (1..).zip(cases) {
        project.git(&format!("config {setting}"));
        code(&project, pay, 0);
        project.git("add -A");
        assert_refused(commit(&project, &["-m", "tidy"]), "--trailer");
        assert_passes(commit(&project, arguments));
        assert_eq!(project.git("log -1 --format=%(trailers:key=Spec-OK,valueonly)"), "cart", "{setting}");
    }
}

#[test]
fn the_manuals_gitlab_job_fails_on_an_error() {
    let project = behind_a_bad_main();
    let step = MANUAL.lines().find_map(|line| line.trim().strip_prefix("- boardcache")).unwrap();
    let job = || {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("boardcache{step}")])
            .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", project.git("rev-parse main~"));
        ended(output(&project, &mut shell))
    };
    assert_passes(job());
    project.git("checkout -q --detach main");
    assert_refused(job(), HIT);
}

#[test]
fn a_comment_is_capped_and_keeps_the_projects_text_from_becoming_markup() {
    let project = shop();
    (0..40).for_each(|number| project.node(&format!("app/n{number}-{number}"), "code: <img src=x>@team[a](b).js"));
    project.commit("many errors");
    let (status, comment) = run(&project, "check --base HEAD~ --format markdown");
    assert_eq!((status, comment.matches("\n### ").count()), (3, 30), "{comment}");
    assert!(
        comment.contains("\\<img src\\=x\\>\\@\u{200b}team\\[a\\](b).js") && comment.contains("more nodes"),
        "{comment}"
    );
    assert!(run(&project, "check --base HEAD~").1.contains("and 30 more of the kind integrity"));
    assert_eq!(run(&project, "check --base HEAD~ --all").1.matches("error: integrity").count(), 40);
}

#[test]
fn a_path_is_explained_and_has_owners_and_the_lint_has_its_own_status() {
    let project = shop();
    assert_eq!(run(&project, "lint").0, 0);
    code(&project, 1, 0);
    project.commit("hit");
    assert_eq!(run(&project, "lint").0, 3);
    assert_eq!(run(&project, "why cart.js"), run(&project, "why cart"));
    assert!(run(&project, "owner cart.js:2").1.contains("governed by    cart"));
    assert!(!run(&project, "owner cart.js:6").1.contains("governed by"));
}

#[test]
fn the_lint_of_changed_evals_has_its_own_status_if_it_cannot_tell_what_has_changed() {
    let project = shop();
    let assert_cannot_tell = |why: &str| {
        let (status, said) = run(&project, "lint --evals --changed --no-index");
        assert!(status == 2 && said.contains(why), "{status}: {said}");
    };
    assert_passes(run(&project, "lint --evals --changed"));
    project.git("branch -m main other");
    assert_cannot_tell("no main branch");
    project.git("branch -m other main");
    let head = project.git("rev-parse HEAD");
    project.remove(format!(".git/objects/{}/{}", &head[..2], &head[2..]));
    assert_cannot_tell("git fsck");
}

#[test]
fn a_session_is_found_by_the_start_of_its_id_by_its_branch_and_from_its_worktree() {
    let project = shop();
    let worktree = project.session("abcdef-1");
    let branch = worktree.git("branch --show-current");
    let evals = |root: &Path, session: &str| {
        let (status, said) = run(&project, &format!("session-evals --root {} {session}", root.display()));
        assert_eq!(status, 0, "{said}");
        serde_json::from_str::<Value>(&said).unwrap()["abcdef-1"]["model"]["id"].clone()
    };
    for (root, session) in
        [(&project.root, "abcdef-1"), (&project.root, "abcd"), (&project.root, &branch), (&worktree.root, ".")]
    {
        assert_eq!(evals(root, session), "abcdef-1", "{session}");
    }
}

#[test]
fn the_manuals_job_annotates_findings_and_keeps_the_projects_text_from_becoming_a_command() {
    let project = shop();
    project.node("app/a,b:100%\n::error", "code: a,b.js");
    project.write("a,b.js", "one\n");
    project.commit("an odd name");
    project.git("update-ref refs/remotes/origin/main HEAD");
    project.write("a,b.js", "two\n");
    project.commit("drift");
    let step = MANUAL.lines().find_map(|line| line.trim().strip_prefix("- run: boardcache")).unwrap();
    let mut shell = Command::new("sh");
    let (status, said) =
        ended(output(&project, shell.args(["-c", &format!("boardcache{step}")]).env("GITHUB_BASE_REF", "main")));
    assert_eq!((status, said.lines().count()), (0, 1), "{said}");
    assert!(
        said.starts_with("::warning file=a%2Cb.js,title=drift in a%2Cb%3A100%25%0A%3A%3Aerror::a,b.js: a,b.js changed"),
        "{said}"
    );

    let report: Value = serde_json::from_str(&run(&project, "check --base HEAD~ --json").1).unwrap();
    assert_eq!(report["findings"][0]["kind"], "drift");
    assert_eq!(run(&project, "check --base HEAD").0, 0);
    project.git("branch -m trunk");
    let (status, said) = run(&project, "check --base main");
    assert!(status == 1 && said.contains(r#""main" names no commit; did you mean "origin/main"?"#), "{said}");
}

#[test]
fn the_tree_has_totals_a_subtree_and_a_list_of_what_needs_attention() {
    let project = shop();
    code(&project, 1, 0);
    let culprit = project.commit("drift");
    ["x", "y"].iter().for_each(|name| project.node(&format!("app/login/{name}"), "status: odd"));
    let attention = run(&project, "tree --attention").1;
    let lines: Vec<_> = attention.lines().collect();
    assert_eq!(lines[1..4], ["cart  drift  v1  1 commit behind", "", "2 diagnostics"]);
    assert!(lines[4].starts_with("2 times: the status \"odd\""), "{attention}");
    assert_eq!(lines[5], "  .spec/app/login/x/spec.md:2");
    assert_eq!(lines[8], "5 nodes: 2 merged, 1 drift, 0 active, 2 pending");
    let subtree = run(&project, "tree login").1;
    assert!(subtree.contains("3 nodes: 1 merged") && !subtree.contains("cart"), "{subtree}");
    assert!(!run(&project, "tree cart").1.contains("diagnostic"));
    assert!(run(&project, "tree --attention --rev HEAD~").1.contains("No node drifts"));
    assert_eq!(
        run(&project, "tree crat"),
        (1, "boardcache: there is no node \"crat\"; did you mean \"cart\"?\n".into())
    );

    let why: Value = serde_json::from_str(&run(&project, "why cart --json").1).unwrap();
    assert_eq!((&why["drift"][0]["file"], &why["drift"][0]["commits"][0]["id"]), (&json!("cart.js"), &json!(culprit)));
}

#[test]
fn completions_know_the_subcommands_and_their_flags() {
    let script = run(&shop(), "completions bash").1;
    assert!(script.contains("session-evals") && script.contains("--attention"));
}
