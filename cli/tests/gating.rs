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
    project.node("app/cart", "code: cart.js");
    project.node("app/login", "title: Login");
    project.write("cart.js", "one\n");
    project.commit("start");
    project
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

/// Installs the script that the manual gives for this hook.
fn install(project: &Project, hook: &str) {
    let start = format!("#!/bin/sh\n# .git/hooks/{hook}\n");
    let script = MANUAL.split("```sh\n").find(|block| block.starts_with(&start)).unwrap().split("```").next().unwrap();
    // Another test may fork while a file is open for writing, which would keep it from being run. So `cp` writes it.
    project.sandbox.write("script", script);
    let path = project.prepared(format!(".git/hooks/{hook}"));
    assert!(Command::new("cp").arg(project.sandbox.path("script")).arg(&path).status().unwrap().success());
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn the_manuals_hook_blocks_the_commit_that_causes_drift_and_lets_the_one_that_mends_it_through() {
    let project = shop();
    install(&project, "pre-commit");
    project.write("cart.js", "two\n");
    for arguments in [&["-a", "-m", "drift"][..], &["-m", "drift", "cart.js"]] {
        let (status, said) = commit(&project, arguments);
        assert!(
            status == 1 && said.contains("drift  cart.js") && said.contains("update .spec/app/cart/spec.md"),
            "{said}"
        );
    }
    assert!(commit(&project, &["-a", "-m", "drift", "--trailer", "Spec-OK: cart"]).1.contains("commit-msg hook"));
    assert_eq!(project.git("rev-list --count HEAD"), "1");
    assert_eq!(commit(&project, &["-a", "--no-verify", "-m", "drift"]).0, 0);
    project.append(".spec/app/cart/spec.md", "It is now two.\n");
    // An edit that is not staged is no part of the commit.
    project.write("cart.js", "three\n");
    project.git("add .spec");
    assert_eq!(commit(&project, &["-m", "mend"]).0, 0);
    assert!(run(&project, "why cart --rev HEAD").1.contains("It has no drift"));
}

#[test]
fn the_manuals_message_hook_honours_an_acknowledgement() {
    let project = shop();
    install(&project, "commit-msg");
    project.write("cart.js", "two\n");
    let (status, said) = commit(&project, &["-a", "-m", "tidy"]);
    assert!(status == 1 && said.contains("git commit --trailer"), "{said}");
    assert_eq!(commit(&project, &["-a", "--edit", "--verbose", "-m", "tidy\n\nSpec-OK: cart"]).0, 0);
    assert!(run(&project, "why cart").1.contains("Acknowledged by"));

    project.append(".git/hooks/commit-msg", "touch .git/the-rest-has-run\nexit 0\n");
    project.write("cart.js", "three\n");
    assert_eq!(commit(&project, &["-a", "-m", "tidy"]).0, 1);
    assert_eq!(commit(&project, &["-a", "-m", "tidy", "--trailer", "Spec-OK: cart"]).0, 0);
    assert!(project.path(".git/the-rest-has-run").exists());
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
    assert_eq!((status, said.lines().count()), (3, 1), "{said}");
    assert!(
        said.starts_with("::error file=a%2Cb.js,title=drift in a%2Cb%3A100%25%0A%3A%3Aerror::a,b.js changed"),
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
    project.write("cart.js", "two\n");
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
