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

fn keeping_its_time(tree: &Tree, path: &str, change: impl FnOnce()) {
    let modified = tree.path(path).metadata().unwrap().modified().unwrap();
    change();
    std::fs::File::open(tree.path(path)).unwrap().set_modified(modified).unwrap();
}

/// Writes all that there is to know to the index, as a host that stays does.
fn fill_index(project: &Project) {
    let_files_settle();
    drop(warm(project, single(project).single_read(false)));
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

    keeping_its_time(&project, READINGS, || project.write(READINGS, project.read(READINGS).replace("fail", "pass")));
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
fn it_reads_no_eval_file_and_lists_no_folder_of_a_session_that_has_kept_its_stamp() {
    let project = with_readings();
    // This folder is listed twice if the search for nodes gets to it before the thread that reads the issues.
    project.remove(".spec/.issues");
    project.commit("no issues");
    let session = project.session("s1");
    let_files_settle();
    let first = read_once(&project, &project);
    let again = read_once(&project, &project);
    assert_eq!(first.files_read - again.files_read, 4, "the eval.md and the evals.ndjson of two nodes");
    assert_eq!(first.names_listed - again.names_listed, 12, "all under the session's .spec");
    assert!(again.objects_read <= 2, "{again:?}");

    keeping_its_time(&session, ".spec/app/login", || session.node("app/login/new", ""));
    keeping_its_time(&session, ".spec/app/cart", || session.remove(".spec/app/cart/spec.md"));
    keeping_its_time(&project, READINGS, || project.write(READINGS, project.read(READINGS).replace("fail", "pass")));
    read_once(&project, &project);
    let_files_settle();
    read_once(&project, &project);
}

#[test]
fn a_board_keeps_the_readings_that_it_did_not_read_whatever_becomes_of_their_files() {
    let project = with_readings();
    // Git has no blob of this one, so it has to be read.
    project.reading("app/cart", "adds", &project.git("rev-parse HEAD"), json!({}));
    fill_index(&project);
    let expected = bytes(&first_board(&project, &project).unwrap());
    let board = open(&project, single(&project)).get_board().unwrap();
    project.write(READINGS, project.read(READINGS).replace("fail", "pass"));
    project.remove(".spec/app/cart/evals.ndjson");
    assert_eq!(bytes(&board), expected);
}

#[test]
fn readings_that_were_not_read_come_from_their_file_once_git_has_pruned_them() {
    let project = with_readings();
    add_readings(&project, READINGS, 1);
    let blob = project.git(&format!("hash-object -w {READINGS}"));
    fill_index(&project);
    project.git("prune --expire=now");
    read_once(&project, &project);

    let board = open(&project, single(&project)).get_board().unwrap();
    project.remove(READINGS);
    assert!(board.review_json().unwrap_err().message().contains(&blob));
}

#[test]
fn readings_that_git_has_pruned_come_from_their_file_after_it_has_grown() {
    let project = with_readings();
    add_readings(&project, READINGS, 500);
    project.git(&format!("hash-object -w {READINGS}"));
    fill_index(&project);
    project.git("prune --expire=now");
    let cache = warm(&project, single(&project).single_read(false).watch(true));
    add_readings(&project, READINGS, 1);
    assert_as_new(&project, &cache);
    assert_eq!(cache.stats().reading_lines, 1);
}

#[test]
fn a_watching_cache_follows_the_files_and_folders_that_it_took_from_the_index() {
    let project = with_readings();
    add_readings(&project, READINGS, 500);
    project.commit("many");
    let session = project.session("s1");
    fill_index(&project);
    let cache = warm(&project, single(&project).single_read(false).watch(true));
    assert_eq!(cache.stats().reading_lines, 0);
    add_readings(&project, READINGS, 1);
    session.node("app/login/new", "");
    project.replace(".spec/app/till/eval.md", "Paid.", "Done.");
    assert_as_new(&project, &cache);
    assert_eq!(cache.stats().reading_lines, 1);
}

#[test]
fn the_board_of_a_commit_reads_no_blob_of_readings_that_the_index_has_seen() {
    let project = with_readings();
    let read = || {
        let cache = open(&project, single(&project).single_read(false));
        let (board, stats) = (cache.board_at(&boardcache::Revision::named("HEAD")).unwrap(), cache.stats());
        (bytes(&board), stats.files_read)
    };
    let (first, again) = (read(), read());
    assert_eq!((first.0, first.1 - 4), again);
}

#[test]
fn its_board_is_right_after_any_change() {
    for seed in seeds(3) {
        let project = if seed % 3 == 2 { upgraded(Project::new()) } else { Project::new() };
        let mut churn = Churn::new(&project, seed);
        for step in 0..100 {
            println!("seed {seed}: {}", churn.step());
            if step % 40 == 30 {
                let_files_settle();
            }
            if step % 3 == 0 {
                // A host that stays writes all that it learns.
                drop(open(&project, single(&project).single_read(false)).get_board());
            }
            read_once(&project, &project);
        }
    }
}
