//! A small change costs the same in a project that is ten times as large, and is still right there.

use crate::support::*;

/// The files checked, names listed, files read, texts parsed, lines parsed, objects read and units serialised.
type Work = [u64; 7];

/// A large map has one more level, and each level is a memo in each of the few derivations that go through the map.
const MORE_DERIVATIONS: u64 = 12;

/// Makes a project of each size, and compares what each change costs a watching cache in the two.
fn assert_same_costs(sizes: [usize; 2], make: impl Fn(usize) -> Project, changes: &[&dyn Fn(&Project)]) {
    let [small, large] = sizes.map(|size| {
        let project = make(size);
        let cache = watched(&project);
        let cost_of = |change: &&dyn Fn(&Project)| {
            let it = cost(&cache, || {
                change(&project);
                cache.get_board().unwrap();
            });
            assert!(it.derivations > 0);
            let work: Work = [
                it.files_checked,
                it.names_listed,
                it.files_read,
                it.parses,
                it.reading_lines,
                it.objects_read,
                it.units_serialised,
            ];
            (work, it.derivations)
        };
        let costs: Vec<_> = changes.iter().map(cost_of).collect();
        assert_as_new(&project, &cache);
        costs
    });
    for (number, (small, large)) in small.iter().zip(&large).enumerate() {
        assert!(
            small.0 == large.0 && large.1 <= small.1 + MORE_DERIVATIONS,
            "change {number}: {small:?}, then {large:?}"
        );
    }
}

fn with_nodes(count: usize) -> Project {
    let project = Project::new();
    // With no commit, each build would read HEAD again, but only if it was written in the two seconds before the first.
    project.commit("empty");
    (0..count).for_each(|number| project.node(&format!("app/n{number}"), "title: A node"));
    project
}

#[test]
fn writing_an_issue_or_a_remark_does_not_depend_on_the_number_of_issues() {
    let make = |size: usize| {
        let project = with_nodes(size / 4);
        for number in 0..size {
            project.scenarios(&format!("app/n{}", number / 4), &[("works", "")]);
            project.issue(&format!("i{number}"), &format!("nodes: n{}", number / 4), "Text.");
        }
        project
    };
    in_own_process(|| {
        assert_same_costs(
            [200, 2000],
            make,
            &[
                &|project| project.issue("new", "nodes: n3", "Text."),
                &|project| project.issue("i7", "nodes: n1\nstatus: landed", "Text."),
                &|project| {
                    project.issue("remarks", "concern: eval: n2 · works", "<!-- reply: a @ 1 :: rid=r1 -->\nNo.")
                },
                &|project| project.remove(".spec/.issues/i9.md"),
                &|project| project.write(".git/spexcode/evidence/abc", "A picture."),
            ],
        );
    });
}

#[test]
fn adding_moving_or_removing_a_node_does_not_depend_on_the_number_of_nodes() {
    in_own_process(|| {
        assert_same_costs(
            [200, 2000],
            with_nodes,
            &[
                &|project| project.node("app/a-new-one", ""),
                &|project| project.node("app/n5/n6", "title: Its name is taken, so n6 gets another id"),
                &|project| std::fs::rename(project.path(".spec/app/n8"), project.path(".spec/app/n9/n8")).unwrap(),
                &|project| project.remove(".spec/app/n7"),
            ],
        );
    });
}

#[test]
fn appending_a_reading_parses_only_that_line() {
    let make = |size: usize| {
        let project = with_nodes(1);
        project.scenarios("app/n0", &[("works", ""), ("stops", "")]);
        project.reading("app/n0", "works", &project.commit("start"), json!({}));
        project.write(".spec/app/n0/evals.ndjson", project.read(".spec/app/n0/evals.ndjson").repeat(size));
        project
    };
    let append = |project: &Project| project.reading("app/n0", "stops", &project.git("rev-parse HEAD"), json!({}));
    in_own_process(|| assert_same_costs([500, 5000], make, &[&append, &append]));
}

#[test]
fn a_commit_on_the_main_branch_derives_only_the_sessions_that_it_concerns() {
    let make = |size: usize| {
        let project = with_nodes(3);
        project.commit("start");
        for number in 0..size {
            let tree = project.session(&format!("s{number:02}"));
            tree.node(&format!("app/proposal{number}"), "");
            tree.append(if number == 0 { ".spec/app/n0/spec.md" } else { ".spec/app/n1/spec.md" }, "A rule.\n");
            tree.commit("propose");
        }
        project
    };
    let commit_edit = |project: &Project, node: &str| {
        project.append(format!(".spec/app/{node}/spec.md"), "A rule.\n");
        project.git(&format!("commit -qm edit .spec/app/{node}/spec.md"));
    };
    in_own_process(|| {
        assert_same_costs(
            [4, 40],
            make,
            &[
                &|project| commit_edit(project, "n2"),
                &|project| commit_edit(project, "n0"),
                &|project| project.record("s01", json!({"note": "Hello"})),
                &|project| project.append("../s02/.spec/app/n2/spec.md", "More.\n"),
            ],
        );
    });
}

#[test]
fn a_commit_on_the_main_branch_gives_other_sessions_a_new_generation_of_the_same_summary() {
    let project = shop();
    project.session("s1").write("src/cart.ts", functions(5, 5));
    let cache = warm(&project, options(&project).watch(true).compute_summaries(true));
    cache.session_evals("s1").unwrap().unwrap();
    let before = now(&cache).session("s1")["evalSummary"].clone();
    project.append(".spec/app/cart/spec.md", "A rule.\n");
    project.commit("edit");
    let mut expected = before.clone();
    expected["generation"] = json!(before["generation"].as_u64().unwrap() + 1);
    assert_eq!((&before["phase"], &now(&cache).session("s1")["evalSummary"]), (&json!("ready"), &expected));
    assert_eq!(cache.stats().session_evals, 1);
}

#[test]
fn a_sessions_evals_after_an_edit_do_not_depend_on_the_number_of_nodes() {
    let [small, large] = [100, 1000].map(|size| {
        let project = Project::new();
        for number in 0..size {
            project.node(&format!("app/g{}/n{number}", number / 10), &format!("code: src/{number}.ts#a"));
            project.scenarios(&format!("app/g{}/n{number}", number / 10), &[("works", "")]);
            project.write(format!("src/{number}.ts"), functions(0, 0));
        }
        project.commit("start");
        let tree = project.session("s1");
        tree.write("src/1.ts", functions(1, 0));
        let cache = warm(&project, options(&project).watch(true).compute_summaries(true));
        cache.session_evals("s1").unwrap();
        let spent = cost(&cache, || {
            tree.write("src/2.ts", functions(1, 0));
            assert_eq!(cache.session_evals("s1").unwrap().unwrap().summary().total, 2);
        });
        (spent.derivations, spent.parses)
    });
    assert!(small.1 == large.1 && large.0 <= small.0 + MORE_DERIVATIONS, "{small:?}, then {large:?}");
}

#[test]
fn staging_or_adding_a_file_does_not_depend_on_the_number_of_untracked_files() {
    let make = |size: usize| {
        let project = with_nodes(2);
        project.commit("start");
        let tree = project.session("s1");
        for number in 0..size {
            tree.write(format!(".spec/app/{number}.txt"), "");
            tree.write(format!(".spec/scratch/d{}/{number}.txt", number / 4), "");
        }
        tree.append(".spec/app/n0/spec.md", "A rule.\n");
        // Until git has seen the files at a later tick, each change to its index would have them read again.
        std::thread::sleep(std::time::Duration::from_millis(30));
        tree.git("status -uno");
        project
    };
    in_own_process(|| {
        assert_same_costs(
            [300, 3000],
            make,
            &[
                &|project| drop(project.git("-C ../s1 add .spec/app/7.txt")),
                &|project| project.write("../s1/.spec/scratch/d3/spec.md", "New."),
                &|project| project.write("../s1/.spec/app/more.txt", ""),
            ],
        );
    });
}

#[test]
fn staging_a_file_compares_only_the_files_of_its_own_folder_again() {
    let project = Project::new();
    (0..1000).for_each(|number| project.node(&format!("app/g{}/n{number}", number % 20), ""));
    project.commit("start");
    let tree = project.session("s1");
    tree.append(".spec/app/g7/n7/spec.md", "A rule.\n");
    // Until git has seen the files at a later tick, each change to its index alters what it vouches for.
    std::thread::sleep(std::time::Duration::from_millis(30));
    tree.git("status -uno");
    let cache = watched(&project);
    let spent = cost(&cache, || {
        tree.git("add .spec/app/g7/n7");
        cache.get_board().unwrap();
    });
    assert!((50..=100).contains(&spent.tracked_compared), "{spent:?}");
    assert_as_new(&project, &cache);
}

#[test]
fn new_evidence_derives_only_the_rows_that_name_it() {
    let project = with_nodes(3);
    for number in 0..3 {
        project.scenarios(&format!("app/n{number}"), &[("works", "")]);
        project.reading(&format!("app/n{number}"), "works", "0000", json!({"blob": format!("hash{number}")}));
    }
    let cache = watched(&project);
    now(&cache);
    project.write(".git/spexcode/evidence/hash1", "A picture.");
    assert_eq!(cost(&cache, || assert_eq!(now(&cache).row("n1", "works")["blobState"], "present")).review_nodes, 1);
    assert_as_new(&project, &cache);
}

/// Few enough for ids to collide, in each of the ways that they can.
const NAMES: [&str; 12] = ["a", "b", "c", "a_b", "b_c", "a\\b", "7", "é", "e\u{301}", "a.b", "n1", "n40"];

fn change_at_random(project: &Project, trees: &[Tree], rng: &mut fastrand::Rng) {
    let names = (0..rng.usize(1..4)).map(|_| NAMES[rng.usize(..NAMES.len())]);
    let (folder, tree) = (format!("app/{}", names.collect::<Vec<_>>().join("/")), &trees[rng.usize(..trees.len())]);
    let (node, number) = (NAMES[rng.usize(..NAMES.len())], rng.usize(..90));
    let sidecar = ".spec/app/n0/evals.ndjson";
    match rng.usize(..20) {
        0..4 => tree.node(&folder, ""),
        4 => tree.scenarios(&folder, &[("works", "")]),
        5 => tree.remove(format!(".spec/{folder}/spec.md")),
        6 => tree.remove(format!(".spec/{folder}")),
        7 => {
            _ = std::fs::rename(
                tree.path(format!(".spec/app/n{}", number + 1)),
                tree.prepared(format!(".spec/{folder}")),
            )
        }
        8 => tree.append(format!(".spec/app/n{}/spec.md", number % 3 + 1), "A rule.\n"),
        9 | 10 => drop(tree.commit("work")),
        11 => {
            if project.try_git(&format!("merge -q node/s{}", rng.usize(..2))).is_none() {
                project.try_git("merge --abort");
            }
        }
        12 | 13 => {
            let (status, day) = (["open", "landed"][rng.usize(..2)], rng.usize(..3));
            project.issue(&format!("i{number}"), &format!("nodes: {node}, n2\nstatus: {status}\ncreated: {day}"), "");
        }
        14 => project.remove(format!(".spec/.issues/i{number}.md")),
        15 => project.issue(&format!("i{number}"), "concern: eval: n0 · works", "<!-- reply: a @ 1 :: rid=r1 -->\nNo."),
        16 => project.reading("app/n0", ["works", "new"][number % 2], "0000", json!({"ts": number % 5, "by": node})),
        17 => {
            let lines = [
                "torn",
                "\n",
                "{\"scenario\":\"works\",\"retracts\":\"t\"}\n",
                "{\"scenario\":\"works\",\"codeSha\":\"1\",\"ts\":\"t\"}\n",
            ];
            project.append(sidecar, lines[number % 4]);
        }
        18 => project.write(sidecar, project.read(sidecar).replacen("pass", "fail", 1) + "\n"),
        _ => {
            let path = project.sandbox.path(format!("s{}", rng.usize(..2)));
            project.record(&format!("r{}", number % 40), json!({"worktree_path": path, "createdAt": rng.usize(..3)}));
        }
    }
}

#[test]
fn a_project_with_large_folders_and_colliding_ids_keeps_up_with_random_changes() {
    for seed in seeds(3) {
        let (project, mut rng) = (with_nodes(90), fastrand::Rng::with_seed(seed));
        (0..90).for_each(|number| project.issue(&format!("i{number}"), "nodes: n2", ""));
        project.scenarios("app/n0", &[("works", "")]);
        (0..200).for_each(|_| project.reading("app/n0", "works", "0000", json!({})));
        project.commit("start");
        let trees = [project.tree.clone(), project.tree.clone(), project.session("s0"), project.session("s1")];
        (0..36).for_each(|it| project.record(&format!("r{it}"), json!({"worktree_path": trees[2 + it % 2].root})));
        let cache = watched(&project);
        let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
        for step in 0..150 {
            (0..rng.usize(1..3)).for_each(|_| change_at_random(&project, &trees, &mut rng));
            let (board, expected) = (cache.get_board().unwrap(), first_board(&project, &project).unwrap());
            assert!(bytes(&board) == bytes(&expected), "seed {seed}, step {step}");
            assert_eq!(board.diagnostics(), expected.diagnostics(), "seed {seed}, step {step}");
            while mirror.tag.as_deref() != Some(board.tag()) {
                mirror.apply(next_frame(&subscription).json());
            }
            assert!(mirror.board() == serde_json::from_str::<Value>(board.json()).unwrap(), "seed {seed}, step {step}");
        }
    }
}
