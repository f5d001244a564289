//! What a change costs, in counts.

use crate::support::*;

/// `size` nodes, each with a source of its own, a scenario on one of its functions, and a commit to the other.
fn sized(size: usize) -> Project {
    let project = Project::new();
    for index in 0..size {
        project.node(&format!("app/n{index}"), &format!("code: src/{}/{index}.ts", index % 8));
        project.scenarios(&format!("app/n{index}"), &[("works", &format!("src/{}/{index}.ts#a", index % 8))]);
        project.write(format!("src/{}/{index}.ts", index % 8), functions(index as u32, 0));
    }
    let measured = project.commit("start");
    for index in 0..size {
        project.reading(&format!("app/n{index}"), "works", &measured, json!({}));
        project.write(format!("src/{}/{index}.ts", index % 8), functions(index as u32, 1));
    }
    project.commit("change");
    project
}

fn cost_of(cache: &Cache, change: impl FnOnce()) -> Stats {
    cost(cache, || {
        change();
        cache.get_board().unwrap();
    })
}

#[test]
fn a_quiet_read_does_no_work_and_the_text_is_joined_once() {
    let project = shop();
    for cache in [warm(&project, options(&project)), watched(&project)] {
        let first = cache.get_board().unwrap();
        assert_eq!(cache.stats().boards_joined, 0);
        first.json();
        let spent = cost(&cache, || {
            (0..100).for_each(|_| assert!(std::ptr::eq(cache.get_board().unwrap().json(), first.json())))
        });
        assert_eq!(
            (spent.files_checked, spent.files_read, spent.objects_read, spent.derivations, spent.boards_joined),
            (0, 0, 0, 0, 0)
        );
    }
}

#[test]
fn editing_one_spec_parses_one_file_reads_no_history_and_serialises_one_unit() {
    let project = sized(40);
    let cache = warm(&project, options(&project));
    let spent = cost_of(&cache, || {
        project.replace(".spec/app/n7/spec.md", "code:", "title: New\ncode:");
        cache.invalidate(Scope::Full).unwrap();
    });
    assert_eq!(
        (spent.builds, spent.parses, spent.objects_read, spent.units_serialised, spent.boards_joined),
        (1, 1, 0, 1, 0)
    );
}

#[test]
fn a_watched_change_costs_the_same_at_ten_times_the_size() {
    // When another test starts git, the child holds our open files for a moment, and their closing is reported late.
    in_own_process(compare_costs_of_watched_changes);
}

fn compare_costs_of_watched_changes() {
    // The maps of nodes have two levels at both sizes. `scale` has the tests of maps that gain a level.
    let [small, large] = [24, 240].map(|size| {
        let project = sized(size);
        project.session("s1");
        let cache = watched(&project);
        let changes: [&dyn Fn(); 6] = [
            &|| project.replace(".spec/app/n7/spec.md", "code:", "title: New\ncode:"),
            &|| project.reading("app/n3", "works", "0000", json!({})),
            &|| project.write("src/5/5.ts", functions(9, 9)),
            &|| drop(project.git("commit -qm edit src/5/5.ts")),
            &|| project.record("s1", json!({"note": "Hello"})),
            &|| project.append("../s1/.spec/app/n1/spec.md", "More.\n"),
        ];
        changes
            .map(|change| cost_of(&cache, change))
            .map(|it| [it.files_checked, it.objects_read, it.parses, it.derivations, it.units_serialised])
    });
    assert!(small.iter().all(|[files, _, _, derivations, _]| *files > 0 && *derivations > 0));
    assert_eq!(small, large);
}

#[test]
fn one_commit_reads_only_its_own_objects_however_long_the_history() {
    let project = shop();
    for round in 0..30 {
        project.write("log", round.to_string());
        project.commit("filler");
    }
    let cache = watched(&project);
    let spent = cost_of(&cache, || {
        project.write("log", "last");
        project.commit("one more");
    });
    // The commit, once as HEAD and once as the main tip, and two root trees.
    assert_eq!((spent.commits_compared, spent.objects_read, spent.units_serialised), (1, 4, 0));
    let back_and_forth = cost_of(&cache, || drop(project.git("checkout -q HEAD~20"))).commits_compared
        + cost_of(&cache, || drop(project.git("checkout -q main"))).commits_compared;
    assert_eq!(back_and_forth, 0);
}

#[test]
fn repeating_each_reading_tenfold_reads_no_more_objects() {
    let project = sized(20);
    let spend = || {
        let cache = open(&project, options(&project).threads(1));
        cache.get_board().unwrap().review_json().unwrap();
        (cache.stats().objects_read, cache.stats().source_parses)
    };
    let once = spend();
    (0..20)
        .map(|index| format!(".spec/app/n{index}/evals.ndjson"))
        .for_each(|path| project.write(&path, project.read(&path).repeat(10)));
    assert_eq!(spend(), once);
}

#[test]
fn a_wide_folder_is_read_no_more_often_than_a_narrow_one() {
    let [narrow, wide] = [20, 1500].map(|width| {
        let (project, path) = (Project::new(), |number: usize| format!("src/{number:0>200}"));
        (0..width).for_each(|number| project.write(path(number), ""));
        for number in 0..20 {
            project.node(&format!("n{number}"), &format!("code: {}", path(number)));
            project.scenarios(&format!("n{number}"), &[("works", "")]);
        }
        let commit = project.commit("all");
        (0..20).for_each(|number| project.reading(&format!("n{number}"), "works", &commit, json!({})));
        warm(&project, options(&project).threads(1)).stats().objects_read
    });
    assert_eq!(narrow, wide);
}

#[test]
fn a_text_is_parsed_once_however_many_selectors_and_builds_ask() {
    let project = shop();
    let names = ["adds", "second", "third"];
    project.scenarios("app/cart", &names.map(|name| (name, "src/cart.ts#a")));
    names.iter().for_each(|name| project.reading("app/cart", name, &project.git("rev-parse HEAD~1"), json!({})));
    let cache = watched(&project);
    assert_eq!(cache.stats().source_parses, 2, "the version on disk is also the newer side of the one touch");
    assert_eq!(cost_of(&cache, || project.append(".spec/app/cart/eval.md", "Prose.\n")).source_parses, 0);
    assert_eq!(cost_of(&cache, || project.write("src/cart.ts", functions(0, 2))).source_parses, 1);
    assert_eq!(cost_of(&cache, || drop(project.commit("both sides are known"))).source_parses, 0);
}

#[test]
fn review_rows_are_derived_on_demand_and_only_where_a_change_has_reached() {
    let project = sized(10);
    let cache = watched(&project);
    assert_eq!(cache.stats().review_nodes, 0);
    let rows = |id: Option<&str>| {
        let board = cache.get_board().unwrap();
        cost(&cache, || id.map_or_else(|| drop(board.review_json()), |id| drop(board.node_review(id)))).review_nodes
    };
    assert_eq!([rows(Some("n1")), rows(None), rows(None)], [1, 9, 0]);
    project.reading("app/n3", "works", "0000", json!({}));
    assert_eq!(rows(None), 1);
}

#[test]
fn renames_are_scored_only_for_paths_that_somebody_asks_about() {
    let project = shop();
    let blob = |index: usize| format!("{index}\n").repeat(20);
    (0..50).for_each(|index| project.write(format!("old/{index}"), blob(index)));
    project.commit("add");
    project.remove("old");
    (0..50).for_each(|index| project.write(format!("new/{index}"), blob(index) + "more\n"));
    project.commit("move them all");
    let cache = watched(&project);
    assert!(cache.stats().objects_read < 50);
    assert!(cost_of(&cache, || project.node("app/login", "code: new/7")).objects_read >= 100);
    assert_eq!(now(&cache).node("login")["drift"], 2);
}

#[test]
fn a_claim_over_nothing_that_was_read_is_discharged() {
    let project = shop();
    let cache = warm(&project, options(&project));
    let before = cache.get_board().unwrap();
    let spent = cost_of(&cache, || {
        ["dist/out.js", ".spec/app/notes.txt"].iter().for_each(|path| project.write(path, "generated"));
        project.write(".spec/app/spec.md", project.read(".spec/app/spec.md"));
        project.git("worktree add -q ../unrecorded");
        cache.invalidate(Scope::Full).unwrap();
    });
    assert_eq!((spent.builds, spent.discharges, spent.publications), (0, 1, 0));
    let answer = stale_ok(&cache);
    assert!(answer.fresh && !answer.refreshing && answer.is_same_snapshot(&before));
}

#[test]
fn the_inputs_pick_the_work_whatever_the_scope() {
    let project = shop();
    project.session("s1");
    let cache = warm(&project, options(&project));
    project.record("s1", json!({"note": "Hello"}));
    let spent = cost_of(&cache, || cache.invalidate(Scope::Full).unwrap());
    assert_eq!((spent.builds, spent.splices), (0, 1));
    project.node("app/new", "");
    assert_eq!(cost_of(&cache, || cache.invalidate(Scope::Sessions).unwrap()).builds, 1);
    assert_as_new(&project, &cache);
}

#[test]
fn a_splice_reads_no_git_and_equals_a_build_even_when_it_subtracts() {
    let project = shop();
    project.session("s1").node("app/new", "");
    let second = project.session("s2");
    second.node("app/new/inner", "");
    second.node("app/cart/new", "");
    let cache = watched(&project);
    let spent = cost_of(&cache, || project.record("s2", json!({"note": "Hello"})));
    assert_eq!(
        (spent.splices, spent.builds + spent.discharges, spent.objects_read, spent.units_serialised),
        (1, 0, 0, 1)
    );
    let spent = cost_of(&cache, || {
        project.record("s1", json!({"archived": true, "cold_proof": "cold-v1|claude|s1|no-resident-ref"}))
    });
    assert_eq!((spent.splices, spent.builds + spent.discharges, spent.objects_read), (1, 0, 0));
    assert_as_new(&project, &cache);
    let spent = cost(&cache, || drop(cache.read(Read::new(Consistency::Verified)).unwrap()));
    assert_eq!((spent.builds, spent.discharges), (0, 1), "the session that left is no reason to build");
}

/// No event tells of such a file, so the patrol would take it for a change that was missed.
#[test]
fn a_file_that_nothing_reads_is_no_change_to_a_folder_that_the_search_for_git_has_passed() {
    let project = sized(3);
    project.write("notes/inner/first.txt", "");
    let cache = Cache::open(project.path("notes/inner"), options(&project)).unwrap();
    cache.get_board().unwrap();
    project.write("notes/inner/second.txt", "");
    // Within one tick of the clock, the write alone may leave the folder's times as they were.
    std::fs::File::open(project.path("notes/inner")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let spent = cost(&cache, || drop(cache.read(Read::new(Consistency::Verified)).unwrap()));
    assert_eq!(spent.derivations, 0);
}

#[test]
fn the_board_is_the_same_on_any_number_of_threads_and_from_packs() {
    let project = sized(60);
    let [one, many] =
        [1, 8].map(|threads| bytes(&open(&project, options(&project).threads(threads)).get_board().unwrap()));
    project.git("repack -qadf --depth=4000");
    assert!(one == many && one == bytes(&first_board(&project, &project).unwrap()));
}

#[test]
fn pairing_the_moves_of_a_merge_reads_no_tree_again_and_no_file_that_cannot_matter() {
    let objects_read = |added: usize| {
        let project = Project::new();
        project.node("app", "");
        project.write("old.txt", "An old text.\n".repeat(40));
        project.commit("start");
        project.git("checkout -qb side");
        project.remove("old.txt");
        project.commit("remove");
        (0..added).for_each(|it| project.write(format!("docs/{it}/new.txt"), format!("A new text {it}.\n").repeat(35)));
        project.commit("add");
        project.git("checkout -q main");
        project.git("merge -q --no-ff --no-commit side");
        project.node("app/new", "");
        project.commit("merge");
        warm(&project, options(&project)).stats().objects_read
    };
    assert_eq!(objects_read(30) - objects_read(10), 2 * 20, "each folder, for its commit and for the merge");
}

#[test]
fn a_check_compares_only_the_findings_of_the_nodes_that_the_change_reaches() {
    let compared = |size: usize| {
        let project = sized(size);
        let cache = warm(&project, options(&project));
        project.write("src/1/1.ts", functions(7, 7));
        project.git("add src");
        let spent =
            cost(&cache, || assert!(!cache.check(None, &boardcache::Revision::staged()).unwrap().findings.is_empty()));
        spent.findings_compared
    };
    assert!(compared(10) > 0);
    assert_eq!(compared(100), compared(10));
}
