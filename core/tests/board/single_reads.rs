//! What a program that reads once, as a hook does, takes from the index and writes to it.

use crate::lifecycle::census;
use crate::support::*;

fn single(project: &Project) -> Options {
    options(project).single_read(true).index(true).index_path(project.sandbox.path("index"))
}

/// Checks the board, the review rows and the diagnostics against a cache with no index, and gives what the board cost.
#[track_caller]
fn read_once(project: &Project, tree: &Tree) -> Stats {
    let cache = Cache::open(&tree.root, single(project)).unwrap();
    let (board, stats) = (cache.get_board(), cache.stats());
    let expected = first_board(project, tree);
    let all_of = |board: Board| (bytes(&board), board.diagnostics().to_vec());
    assert_eq!(board.map(all_of), expected.map(all_of));
    stats
}

fn add_readings(project: &Project, path: &str, count: usize) {
    let reading = json!({"scenario": "pays", "codeSha": project.git("rev-parse HEAD"), "verdict": {"status": "fail"}});
    project.append(path, &format!("{reading}\n").repeat(count));
}

const READINGS: &str = ".spec/app/till/evals.ndjson";

fn with_readings() -> Project {
    let project = shop();
    project.node("app/till", "");
    project.write(
        ".spec/app/till/eval.md",
        "---\nscenarios:\n  - name: pays\n    description: Pay.\n    expected: Paid.\n---\n",
    );
    add_readings(&project, READINGS, 3);
    project.commit("till");
    project
}

#[test]
fn it_parses_only_the_readings_of_files_that_the_index_has_not_seen() {
    let project = with_readings();
    let lines = || read_once(&project, &project).reading_lines;
    assert!(lines() > 3);
    assert_eq!(lines(), 0);
    add_readings(&project, READINGS, 1);
    assert_eq!([lines(), lines()], [4, 4], "so few lines are not worth a write");
    add_readings(&project, READINGS, 5000);
    project.append(READINGS, "{\"scenario\": \"pays\", \"retracts\": \"noon\", \"by\": \"\\ud83d\"}\n");
    assert_eq!([lines(), lines()], [5005, 0]);

    let modified = project.path(READINGS).metadata().unwrap().modified().unwrap();
    project.write(READINGS, project.read(READINGS).replace("fail", "pass"));
    std::fs::File::open(project.path(READINGS)).unwrap().set_modified(modified).unwrap();
    assert_eq!(lines(), 5005, "an edit that keeps the size and the time");
    project.append(READINGS, "not JSON\n");
    assert_eq!([lines(), lines()], [5006, 5006], "a file with a flaw is reported each time");
}

#[test]
fn worktrees_that_take_turns_share_what_is_known_and_write_nothing() {
    let project = with_readings();
    let other = project.beside(project.sandbox.path("other"));
    project.git(&format!("worktree add -q --detach {} HEAD~1", other.root.display()));
    read_once(&project, &project);
    read_once(&project, &other);
    let before = census(&project.sandbox.path("index"));
    for tree in [&other, &*project, &other, &*project] {
        let stats = read_once(&project, tree);
        assert_eq!((stats.reading_lines, stats.commits_compared, stats.source_parses), (0, 0, 0));
        assert!(census(&project.sandbox.path("index")) == before);
    }
}

#[test]
fn its_board_is_right_after_any_change() {
    for seed in seeds(3) {
        let project = if seed % 3 == 2 { upgraded(Project::new()) } else { Project::new() };
        let mut churn = Churn::new(&project, seed);
        for step in 0..100 {
            println!("seed {seed}: {}", churn.step());
            if step % 3 == 0 {
                // A host that stays writes all that it learns.
                drop(open(&project, single(&project).single_read(false)).get_board());
            }
            read_once(&project, &project);
        }
    }
}
