//! SpexCode's lint, and the owners of files.

use boardcache::Cancel;
use boardcache::types::{LintReport, OwnersReport};

use crate::support::*;

fn lint(cache: &Cache, request: Value) -> boardcache::Result<LintReport> {
    cache.lint(&request.to_string().parse()?, &Cancel::default())
}

fn owners(cache: &Cache, paths: &[&str]) -> boardcache::Result<OwnersReport> {
    cache.owners(&json!({"paths": paths}).to_string().parse()?, &Cancel::default())
}

/// Each finding as `level rule node path:line`, in alphabetical order.
fn found(project: &Project, request: Value) -> Vec<String> {
    let report = lint(&open(project, options(project)), request).unwrap();
    let mut lines = Vec::from_iter(report.findings.iter().map(|it| {
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{} {} {} {}{line}", it.level.name(), it.rule.name(), it.spec.as_deref().unwrap_or("-"), it.path)
    }));
    lines.sort();
    lines
}

/// A project with no finding in its specs.
fn clean() -> Project {
    let project = Project::new();
    project.write("spexcode.json", r#"{"lint": {"governedRoots": ["src"]}}"#);
    project.node("app", "title: App");
    project.node("app/cart", "code: src/cart.ts#a");
    project.write("src/cart.ts", functions(0, 0));
    project.commit("start");
    assert_eq!(found(&project, json!({})), [""; 0]);
    project
}

#[test]
fn each_rule_of_a_spec_names_its_line_however_the_file_is_saved() {
    let text =
        "---\ncode:\n  - src/gone.ts\n  - src/cart.ts\n---\nSee [[nobody]], [[cart]] and `[[example]]`.\n\n## v2\n";
    for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let project = clean();
        project.write(".spec/app/Login/spec.md", saved);
        project.node("app/card", "title: Card");
        project.write("src/orphan.ts", "export {}\n");
        project.write("src/orphan.test.ts", "export {}\n");
        project.commit("mistakes");
        let lines = found(&project, json!({}));
        let spec = "Login .spec/app/Login/spec.md";
        let places = [("id-format", ""), ("integrity", ":3"), ("living", ":8"), ("mention", ":6"), ("one-govern", ":")];
        assert_eq!(lines.len(), 7, "{lines:#?}");
        for (line, (rule, place)) in lines.iter().zip(places) {
            assert!(line.starts_with(&format!("error {rule} {spec}{place}")), "{lines:#?}");
        }
        assert!(
            lines[5].starts_with("warn confusable-id") && lines[6] == "warn coverage - src/orphan.ts",
            "{lines:#?}"
        );
        assert_eq!(found(&project, json!({"rev": "HEAD"})), lines);
    }
}

#[test]
fn a_change_to_what_a_selector_names_is_an_error_and_one_beside_it_a_warning() {
    let project = clean();
    let warning = "warn drift cart .spec/app/cart/spec.md:2";
    project.write("src/cart.ts", functions(0, 1));
    project.commit("change b");
    assert_eq!(found(&project, json!({})), [warning]);
    project.write("src/cart.ts", functions(1, 1));
    project.git("add -A");
    assert_eq!(found(&project, json!({})), [warning]);
    assert_eq!(found(&project, json!({"staged": true})), ["error anchor-drift cart .spec/app/cart/spec.md:2", warning]);
    assert_eq!(found(&project, json!({"staged": true, "message": "Tidy\n\nSpec-OK: cart\n"})), [warning]);
}

#[test]
fn a_finding_names_the_staged_changes_and_no_commit_that_git_lacks() {
    let project = clean();
    project.append("src/cart.ts", "// more\n");
    project.git("add -A");
    let report = lint(&open(&project, options(&project)), json!({"staged": true})).unwrap();
    assert!(report.findings[0].msg.contains("did: the staged changes;"), "{report:?}");
}

#[test]
fn a_pending_commit_may_not_delete_a_spec_and_leave_its_code_to_nobody() {
    let project = clean();
    let pending = || project.git(&format!("commit-tree -p HEAD -m next {}", project.git("write-tree")));
    project.write("README", "Hello.");
    project.git("add -A");
    let request = json!({"pending": pending(), "onlyIfClaimed": true});
    assert_eq!(lint(&open(&project, options(&project)), request).unwrap().skipped, Some(true));
    project.git("rm -q .spec/app/cart/spec.md");
    assert!(found(&project, json!({"pending": pending()}))[0].starts_with("error integrity - src/cart.ts"));
    assert_eq!(found(&project, json!({"rev": pending()})), ["warn coverage - src/cart.ts"]);
}

#[test]
fn what_keeps_the_rules_from_seeing_the_project_is_named() {
    let project = clean();
    project.write(".spec/app/spec.md", "---\rcode: src/gone.ts\r---\r");
    project.commit("old line ends");
    let codes = |tree: &Tree, request: Value| {
        let report = lint(&Cache::open(&tree.root, options(&project)).unwrap(), request).unwrap();
        Vec::from_iter(report.diagnostics.iter().map(|diagnostic| diagnostic.code.name()))
    };
    for request in [json!({}), json!({"rev": "HEAD"}), json!({"pending": "HEAD"})] {
        assert_eq!(codes(&project, request), ["line-ends-cr"]);
    }
    assert!(codes(&project.clone_as("shallow", "--depth 1"), json!({})).contains(&"history-shallow"));
}

#[test]
fn an_untracked_spec_is_the_only_finding() {
    let project = clean();
    project.node("app/login", "code: src/gone.ts");
    let lines = found(&project, json!({}));
    assert!(lines.len() == 1 && lines[0].starts_with("error integrity -"), "{lines:?}");
}

#[test]
fn the_lint_of_changed_evals_keeps_to_what_the_branch_reaches() {
    let project = clean();
    project.node("app/login", "code: src/login.ts");
    project.write("src/login.ts", "export {}\n");
    project.scenarios("app/cart", &[("adds", "src/cart.ts#a"), ("sums", "src/cart.ts#b")]);
    project.write(
        ".spec/app/cart/eval.md",
        project.read(".spec/app/cart/eval.md").replace("    code", "    tags: [cli]\n    code"),
    );
    project.reading("app/cart", "adds", &project.commit("scenarios"), json!({}));
    project.commit("a reading");
    project.git("checkout -q -b work");
    assert_eq!(found(&project, json!({"evals": true, "changed": true})), [""; 0]);
    project.write("src/cart.ts", functions(1, 0));
    project.commit("change a");
    let cart = ["warn eval-drift cart .spec/app/cart/eval.md:3", "warn eval-missing cart .spec/app/cart/eval.md:8"];
    assert_eq!(found(&project, json!({"evals": true, "changed": true})), cart);
    let all = found(&project, json!({"evals": true}));
    assert!(all[0].starts_with("warn eval-coverage login") && all[1..] == cart, "{all:?}");
}

#[test]
fn a_project_of_0_7_has_rules_for_diagrams_and_one_finding_for_each_unknown_id() {
    let project = upgraded(clean());
    project.write(".spec/spexcode.json", project.read("spexcode.json"));
    project.append(".spec/app/spec.md", "[[nobody]] and [[nobody]]\n");
    let boxes =
        json!([{"id": "cart", "sources": [{"path": "src/cart.ts"}, {"path": "x"}]}, {"id": "others"}, {"id": "y"}]);
    project.write(".spec/app/diagram.json", json!({"diagram_type": "architecture", "components": boxes}).to_string());
    project.commit("a diagram");
    let expected = [
        "error diagram-id app .spec/app/diagram.json",
        "error diagram-source app .spec/app/diagram.json",
        "error mention app .spec/app/spec.md:16",
    ];
    assert_eq!(found(&project, json!({})), expected);
}

#[test]
fn a_bad_setting_is_refused_by_its_key() {
    let project = clean();
    let bad = json!({
        "governedRoots": "src", "sourceExtensions": [1], "testGlobs": {}, "maxOwners": "three", "scopedCodeMiss": "loud",
        "scenarioTags": true, "sourceIncludeGlobs": 1, "sourceExcludeGlobs": "x",
    });
    for (key, value) in bad.as_object().unwrap() {
        project.write("spexcode.json", json!({"lint": {key: value}}).to_string());
        let error = lint(&open(&project, options(&project)), json!({"evals": key == "scenarioTags"})).unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.message().contains(key), "{key}: {error}");
    }
}

#[test]
fn a_line_is_owned_by_the_entries_that_hold_it_and_no_history_is_read() {
    let project = shop();
    project.node("app/login", "related:\n  - src/cart.ts#b");
    let cache = open(&project, options(&project));
    let report = serde_json::to_value(owners(&cache, &["src/cart.ts:2", "src/cart.ts:6", "README"]).unwrap()).unwrap();
    let names =
        |at: usize| ["governors", "references", "scenarios"].map(|key| column(&report["paths"][at][key], "node"));
    assert_eq!(names(0), [json!(["cart"]), json!([]), json!(["cart"])]);
    assert_eq!(names(1), [json!(["cart"]), json!(["login"]), json!([])]);
    assert_eq!(names(2), [json!([]), json!([]), json!([])]);
    assert_eq!((cache.stats().commits_compared, cache.stats().builds), (0, 0));
}

#[test]
fn the_lint_of_specs_reads_no_eval_file_and_after_an_edit_only_that_file() {
    let read_at_first = |project: &Project| {
        let cache = open(project, options(project));
        cost(&cache, || drop(lint(&cache, json!({})).unwrap())).files_read
    };
    let project = clean();
    (0..40).for_each(|number| project.node(&format!("app/n{number}-{number}"), "title: N"));
    project.commit("more nodes");
    let without_evals = read_at_first(&project);
    (0..40).for_each(|number| project.scenarios(&format!("app/n{number}-{number}"), &[("works", "src/cart.ts")]));
    project.commit("scenarios");
    assert_eq!(read_at_first(&project), without_evals);

    let cache = open(&project, options(&project).watch(true));
    assert_eq!(lint(&cache, json!({})).unwrap().findings, []);
    project.append(".spec/app/n7-7/spec.md", "[[nobody]]\n");
    let edit = cost(&cache, || assert_eq!(lint(&cache, json!({})).unwrap().findings.len(), 1));
    assert_eq!((edit.parses, edit.commits_compared), (1, 0), "{edit:?}");
}

#[test]
fn after_random_changes_an_open_cache_lints_as_a_new_one_does() {
    for seed in seeds(3) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        let (watching, unwatched) = (open(&project, options(&project).watch(true)), open(&project, options(&project)));
        let answers = |cache: &Cache| {
            let requests =
                [json!({}), json!({"evals": true}), json!({"evals": true, "changed": true}), json!({"staged": true})];
            requests.map(|request| lint(cache, request).map_err(|error| error.kind()))
        };
        for step in 0..60 {
            let what = format!("seed {seed}, step {step}: {}", churn.step());
            // An untracked spec would hide all other findings.
            if step % 4 > 0 {
                project.try_git("add -A");
            }
            let expected = answers(&open(&project, options(&project)));
            assert_eq!(answers(&watching), expected, "{what}");
            assert_eq!(answers(&unwatched), expected, "{what}");
        }
    }
}
