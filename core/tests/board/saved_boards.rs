//! A program that reads once takes the board that an earlier one saved, and only while that is still right.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use boardcache::BoardText;

use crate::support::*;

fn single(project: &Project) -> Options {
    options(project).single_read(true).index(true).index_path(project.sandbox.path("index"))
}

fn without_epoch(json: &str) -> String {
    json.replace(json.split_once(r#""epoch":""#).map_or("\0", |(_, rest)| &rest[..36]), "")
}

/// Checks the text against a cache with no index, and gives what it cost.
#[track_caller]
fn read_once(project: &Project, options: Options) -> Stats {
    let cache = open(project, options.clone());
    let BoardText { json, diagnostics, .. } = cache.board_text().unwrap();
    let expected = open(project, options.index(false)).get_board().unwrap();
    assert_eq!((without_epoch(&json), &*diagnostics), (without_epoch(expected.json()), expected.diagnostics()));
    cache.stats()
}

#[track_caller]
fn is_saved_board_used(project: &Project) -> bool {
    read_once(project, single(project)).saved_boards_used == 1
}

#[test]
fn an_unchanged_project_is_not_built_again_and_once_its_files_have_settled_none_is_read() {
    let project = shop();
    project.node("app/odd", "hue: blue");
    project.session("s1").node("app/new", "");
    assert!(!is_saved_board_used(&project));
    std::thread::sleep(Duration::from_millis(2100));
    let [first, second] = [(); 2].map(|()| read_once(&project, single(&project)));
    assert_eq!((first.saved_boards_used, first.parses, first.objects_read, first.derivations), (1, 0, 0, 0));
    assert_eq!((first.files_read > 0, second.files_read, second.saved_boards_used), (true, 0, 1));

    let path = project.path(".spec/app/odd/spec.md");
    let modified = path.metadata().unwrap().modified().unwrap();
    project.replace(".spec/app/odd/spec.md", "blue", "1234");
    std::fs::File::open(path).unwrap().set_modified(modified).unwrap();
    assert!(!is_saved_board_used(&project), "an edit that keeps the size and the time");
}

#[test]
fn the_text_is_right_after_any_change() {
    for seed in seeds(3) {
        let project = if seed % 3 == 2 { upgraded(Project::new()) } else { Project::new() };
        let mut churn = Churn::new(&project, seed);
        for _ in 0..100 {
            println!("seed {seed}: {}", churn.step());
            is_saved_board_used(&project);
            // Nothing is saved of a project that has no board, or whose rows come from the database.
            let can_be_saved = open(&project, options(&project)).get_board().is_ok() && project.database().is_none();
            assert!(is_saved_board_used(&project) || !can_be_saved);
        }
    }
}

#[test]
fn a_board_that_depends_on_more_than_files_is_neither_saved_nor_taken() {
    let project = shop();
    project.session("s1");
    is_saved_board_used(&project);
    let cache = open(&project, single(&project));
    cache.set_host_inputs(r#"{"rows": []}"#).unwrap();
    assert!(cache.board_text().unwrap().json.contains(r#""sessions":[]"#));
    assert!(is_saved_board_used(&project));
    assert_eq!(read_once(&project, single(&project).home(project.sandbox.path("other"))).saved_boards_used, 0);
    assert_eq!(read_once(&project, single(&project).spexcode(SpexcodeVersion::V0_7)).saved_boards_used, 0);

    let project = upgraded(shop());
    project.session("s1");
    is_saved_board_used(&project);
    project.database().unwrap().set("s1", json!({"status": "asking"}));
    assert!(!is_saved_board_used(&project) && !is_saved_board_used(&project));
}

#[test]
fn a_damaged_board_or_a_changed_index_costs_a_build_and_a_foreign_file_is_left_alone() {
    let project = shop();
    let (sandbox, path) = (&project.sandbox, project.sandbox.path("index.board"));
    read_once(&project, single(&project).read_only(true));
    assert!(!path.exists());
    is_saved_board_used(&project);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    let whole = std::fs::read(&path).unwrap();
    let mut altered = whole.clone();
    altered[whole.len() - 20] ^= 1;
    for bytes in [&altered[..], &whole[..whole.len() / 2], &[]] {
        sandbox.write(&path, bytes);
        assert!(!is_saved_board_used(&project) && is_saved_board_used(&project));
    }
    sandbox.remove("index");
    assert!(!is_saved_board_used(&project) && sandbox.path("index").exists());
    sandbox.write(&path, "The user's own notes.");
    assert!(!is_saved_board_used(&project) && !is_saved_board_used(&project));
    assert_eq!(sandbox.read(&path), "The user's own notes.");
}
