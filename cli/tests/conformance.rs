//! The cases in `tests/conformance`. Each is a script that makes a small project, with SpexCode's answer for it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value, json};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance");

struct Sandbox(PathBuf);

impl Sandbox {
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.join("project"))
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("SANDBOX", &self.0).env("ROOT", self.0.join("project")).env("SPEXCODE_HOME", self.0.join("home"));
        command
    }

    /// What the command prints, without the sandbox's name.
    fn ask(&self, words: &[&str]) -> Value {
        let output = self.command(env!("CARGO_BIN_EXE_boardcache")).args(words).output().unwrap();
        let (text, name) = (String::from_utf8(output.stdout).unwrap(), self.0.to_str().unwrap());
        let text = text.replace(name, "<SANDBOX>").replace(&name.replace(['/', '.'], "-"), "<SANDBOX-ENCODED>");
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
    }
}

fn differences(path: String, expected: &Value, found: &Value, all: &mut Vec<String>) {
    match (expected, found) {
        (Value::Object(expected), Value::Object(found)) if expected.keys().eq(found.keys()) => {
            expected.iter().for_each(|(key, value)| differences(format!("{path}.{key}"), value, &found[key], all));
        }
        (Value::Array(expected), Value::Array(found)) if expected.len() == found.len() => {
            (0..expected.len()).for_each(|at| differences(format!("{path}[{at}]"), &expected[at], &found[at], all));
        }
        _ if expected == found || expected == "<PER-PROCESS>" => {}
        _ => all.push(format!("{path}: expected {expected}, found {found}")),
    }
}

fn run_cases(suite: &str, answer: impl Fn(&Sandbox) -> Value) {
    let (folder, mut all, mut count) = (Path::new(CASES).join(suite), Vec::new(), 0);
    let files = fs::read_dir(folder.join("cases")).unwrap().map(|entry| entry.unwrap().path());
    for case in files.filter(|file| file.extension().is_some_and(|extension| extension == "sh")) {
        let (scratch, name) = (tempfile::tempdir().unwrap(), case.file_stem().unwrap().to_str().unwrap());
        let sandbox = Sandbox(scratch.path().canonicalize().unwrap());
        ["project", "home"].iter().for_each(|folder| fs::create_dir(sandbox.0.join(folder)).unwrap());
        let script = ["-c", r#"source "$0"; source "$1""#, &format!("{CASES}/lib.sh"), case.to_str().unwrap()];
        let made = sandbox.command("bash").args(script).output().unwrap();
        assert!(made.status.success(), "{name}: {}", String::from_utf8_lossy(&made.stderr));
        let expected = fs::read(folder.join(format!("expected/{name}.json"))).unwrap();
        differences(name.into(), &serde_json::from_slice(&expected).unwrap(), &answer(&sandbox), &mut all);
        count += 1;
    }
    assert!(count > 0 && all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn boards_and_review_rows_are_spexcodes() {
    run_cases(".", |sandbox| sandbox.ask(&["dump"]));
}

#[test]
fn session_evals_are_spexcodes() {
    run_cases("session-evals", |sandbox| sandbox.ask(&["session-evals"]));
}

/// The messages are our own, so only what each finding is about is compared.
fn findings(report: &Value, members: impl Fn(&Value) -> Vec<&'static str>) -> Vec<String> {
    let row = |finding: &Value| {
        Vec::from_iter(members(finding).iter().map(|key| finding[key].as_str().unwrap_or("-"))).join(" ")
    };
    let mut rows = Vec::from_iter(report["findings"].as_array().unwrap().iter().map(row));
    rows.sort();
    rows
}

fn lint_of_specs(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let mut report = sandbox.ask(&[&["lint", "--json"], flags].concat());
    report["sourceFiles"].as_array_mut().unwrap().sort_by_key(|file| file.as_str().map(String::from));
    json!({"sourceFiles": report["sourceFiles"], "findings": findings(&report, |_| vec!["level", "rule", "spec", "file"])})
}

/// SpexCode names the scenario for only two rules, and counts a node's mistakes of form as one.
fn lint_of_evals(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let names_scenario = |finding: &Value| finding["rule"] == "eval-drift" || finding["rule"] == "eval-missing";
    let members = |finding: &Value| vec!["rule", "spec", if names_scenario(finding) { "scenario" } else { "" }];
    let mut rows = findings(&sandbox.ask(&[&["lint", "--evals", "--json"], flags].concat()), members);
    rows.dedup();
    rows
}

#[test]
fn lint_findings_are_spexcodes() {
    run_cases("lint", |sandbox| {
        let listing = ["for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/candidate"];
        let candidates = String::from_utf8(sandbox.command("git").args(listing).output().unwrap().stdout).unwrap();
        let pending = |name: &str| (name.into(), lint_of_specs(sandbox, &["--pending", &format!("candidate/{name}")]));
        json!({
            "disk": lint_of_specs(sandbox, &[]),
            "pending": Map::from_iter(candidates.lines().map(pending)),
            "evals": lint_of_evals(sandbox, &[]),
            "changed": lint_of_evals(sandbox, &["--changed"]),
        })
    });
}
