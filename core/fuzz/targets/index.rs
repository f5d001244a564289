//! The input damages a real index, and the board has to be the same.

#![no_main]

use std::sync::LazyLock;

use boardcache::{Cache, IndexAction, Options};
use boardcache_testkit::{Churn, Project};

struct Subject {
    project: Project,
    index: Vec<u8>,
    /// The places that are worth damaging. Most of the file is free space.
    used: Vec<usize>,
    board: String,
}

fn open(project: &Project) -> Cache {
    let options =
        Options::new().watch(false).home(project.sandbox.path("nobody")).index_path(project.sandbox.path("index"));
    Cache::open(&project.root, options).unwrap()
}

static SUBJECT: LazyLock<Subject> = LazyLock::new(|| {
    let project = Project::new();
    let mut churn = Churn::new(&project, 1);
    (0..40).for_each(|_| _ = churn.step());
    let board = open(&project).get_board().unwrap().json().to_string();
    let index = std::fs::read(project.sandbox.path("index")).unwrap();
    let used = (0..index.len()).filter(|&at| index[at.saturating_sub(4)..=at].iter().any(|byte| *byte != 0)).collect();
    Subject { project, index, used, board }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boardcache_fuzz::index_row(bytes);
    let Subject { project, index, used, board } = &*SUBJECT;
    let mut damaged = index.clone();
    for &[high, low, value] in bytes.as_chunks().0.iter().take(16) {
        damaged[used[usize::from(u16::from_be_bytes([high, low])) % used.len()]] = value;
    }
    if bytes.len() % 3 == 1 {
        damaged.truncate(index.len() * usize::from(bytes[0]) / 256);
    }
    project.sandbox.write("index", damaged);
    let cache = open(project);
    cache.index(IndexAction::IntegrityCheck).unwrap();
    assert_eq!(cache.get_board().unwrap().json(), board);
});
