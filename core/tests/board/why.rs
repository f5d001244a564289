//! Explanations agree with the board, and with git.

use std::collections::BTreeSet;

use boardcache::types::{BoardNode, FileDrift, StaleAxis};

use crate::support::*;

fn ids(file: &FileDrift) -> Vec<&str> {
    file.commits.iter().map(|commit| commit.id.as_str()).collect()
}

#[track_caller]
fn assert_agrees(board: &Board) -> usize {
    let (seen, mut explained) = (Seen::of(board), 0);
    let mut named = BTreeSet::new();
    for node in board.data().unwrap().nodes.iter().filter(|node| named.insert(node.id().to_string())) {
        let why = board.why(node.id()).unwrap().unwrap();
        assert_eq!(why.status, node.status());
        if let BoardNode::Spec(spec) = node {
            let counted = Vec::from_iter(spec.drift_files.iter().map(|it| (&it.file, it.behind)));
            assert_eq!(Vec::from_iter(why.drift.iter().map(|it| (&it.file, it.commits.len()))), counted);
        }
        let Some(rows) = board.node_review(node.id()).unwrap() else { continue };
        let rows = rows.data().unwrap();
        let is_declared = |name: &str| rows.scenarios.iter().any(|scenario| scenario.name == name);
        let stale = rows.evals.iter().filter(|row| !row.fresh && is_declared(&row.scenario));
        assert_eq!(
            BTreeSet::from_iter(why.evals.iter().map(|it| (&it.scenario, &it.reasons))),
            BTreeSet::from_iter(stale.map(|row| (&row.scenario, &row.stale_axes))),
            "{}",
            seen.evals(node.id())
        );
        assert_eq!(why.undeclared.len(), rows.evals.iter().filter(|row| !is_declared(&row.scenario)).count());
        explained += why.evals.len() + why.drift.len();
    }
    explained
}

#[test]
fn explanations_agree_with_the_board_through_random_changes() {
    let mut explained = 0;
    for seed in seeds(4) {
        let project = Project::new();
        let (mut churn, cache) = (Churn::new(&project, seed), open(&project, options(&project)));
        for _ in 0..30 {
            (0..5).for_each(|_| _ = churn.step());
            cache.invalidate(Scope::Full).unwrap();
            explained += assert_agrees(&cache.get_board().unwrap());
        }
    }
    assert!(explained > 50, "{explained}");
}

#[test]
fn the_drifting_and_excused_commits_are_those_that_git_lists() {
    for seed in seeds(4) {
        let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(seed));
        project.node("app", "code:\n  - main.txt\n  - side.txt");
        project.write("main.txt", "");
        project.write("side.txt", "");
        project.commit("start");
        project.git("branch side");
        // Each branch edits a file of its own, so no merge writes a line, and git's `--no-merges` is the whole truth.
        for step in 0..40 {
            let (branch, other) = if rng.bool() { ("main", "side") } else { ("side", "main") };
            project.git(&format!("checkout -q {branch}"));
            match rng.u8(..12) {
                0..3 => _ = project.git(&format!("merge -q --no-edit {other}")),
                3 if branch == "main" && step < 20 => {
                    project.append(".spec/app/spec.md", "More.\n");
                    project.commit("a new version");
                }
                4 if step < 30 => _ = project.commit("checkpoint\n\nSpec-OK: app\n"),
                kind => {
                    project.append(format!("{branch}.txt"), &format!("{step}\n"));
                    project.commit(if kind == 5 { "excused\n\nSpec-OK: app\n" } else { "edit" });
                }
            }
        }
        let why = first_board(&project, &project).unwrap().why("app").unwrap().unwrap();
        let version = project.git("rev-list -1 --no-merges --full-history HEAD -- .spec");
        assert_eq!(why.version_commit.unwrap().id, version);
        let listed = |rest: &str| project.git(&format!("rev-list --no-merges --full-history {version}..HEAD {rest}"));
        let checkpoints: String = listed("--grep=checkpoint").lines().map(|id| format!(" ^{id}")).collect();
        for file in ["main.txt", "side.txt"] {
            let of_file = |files: Vec<&FileDrift>| -> BTreeSet<String> {
                files.into_iter().filter(|it| it.file == file).flat_map(ids).map(String::from).collect()
            };
            let set = |lines: String| BTreeSet::from_iter(lines.lines().map(String::from));
            let drifting = set(listed(&format!("--grep=edit{checkpoints} -- {file}")));
            assert_eq!(of_file(why.drift.iter().collect()), drifting, "seed {seed}");
            let excused = of_file(why.acknowledgements.iter().flat_map(|it| &it.excused).collect());
            assert_eq!(excused, &set(listed(&format!("-- {file}"))) - &drifting, "seed {seed}");
        }
    }
}

#[test]
fn a_stale_scenario_names_only_the_commits_that_hit_its_selector() {
    let project = shop();
    project.write("src/cart.ts", functions(1, 1));
    let hit = project.commit("change a");
    project.reading("app/cart", "dropped", &hit, json!({}));
    let why = first_board(&project, &project).unwrap().why("cart").unwrap().unwrap();
    let [stale] = &why.evals[..] else { panic!("{why:?}") };
    assert_eq!(
        (&stale.reasons[..], &*stale.cause),
        (&[StaleAxis::Code][..], "src/cart.ts#a changed after the reading")
    );
    let hits = Vec::from_iter(stale.files[0].commits.iter().map(|it| (&it.commit.id, it.selectors.join(" "))));
    assert_eq!(hits, [(&hit, "a".to_string())]);
    assert_eq!((why.drift[0].commits.len(), &*why.undeclared[0].scenario), (2, "dropped"));
}

#[test]
fn an_unknown_node_suggests_the_nearest() {
    let project = shop();
    let board = first_board(&project, &project).unwrap();
    assert_eq!(board.nodes_named("lgoin").unwrap_err().message(), r#"there is no node "lgoin"; did you mean "login"?"#);
    assert_eq!(board.why(".spec/app/cart/spec.md").unwrap().unwrap().node, "cart");
    assert!(board.nodes_named("src/other.ts").unwrap_err().message().ends_with("no spec lists it"));
}
