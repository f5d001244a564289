//! The input damages a pack, a pack's index or a loose object, and is then read as trees.

#![no_main]

mod damage;

use std::sync::LazyLock;

use boardcache_testkit::Project;
use damage::{Files, inside};

static SUBJECT: LazyLock<(Project, Vec<String>, Files)> = LazyLock::new(|| {
    let project = Project::new();
    // Both versions of the index, and both ways of naming a delta's base.
    let repacks = ["repack -qd", "-c pack.indexVersion=1 -c repack.useDeltaBaseOffset=false repack -qd", "status"];
    for (round, repack) in repacks.into_iter().enumerate() {
        for version in 0..if round < 2 { 3 } else { 1 } {
            project.node("app", &format!("title: {round} {version}"));
            project.commit("edit");
        }
        project.git(repack);
    }
    let ids = project.git("cat-file --batch-all-objects --batch-check=%(objectname)");
    let paths = inside(project.path(".git/objects")).into_iter().flat_map(inside);
    let files = Files::of(paths.filter(|path| path.extension() != Some("rev".as_ref())));
    (project, ids.lines().map(String::from).collect(), files)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (project, ids, files) = &*SUBJECT;
    files.with_damage(input, |_| boardcache_fuzz::objects(&project.path(".git/objects"), ids));
    boardcache_fuzz::trees(input);
});
