//! The input damages one of git's own files: the index, config, refs in both formats, and their logs.

#![no_main]

mod damage;

use std::sync::LazyLock;

use boardcache_testkit::Project;
use damage::{Files, inside};

fn project(flags: &str, index_version: u8, split: &str) -> Project {
    let project = Project::with_flags(flags);
    project.write(".gitattributes", "[attr]m -diff text\n*.ts m eol=crlf\n\"a b\" filter=x\n");
    project.write(".gitignore", "*.log\n!/src/**/keep[0-9].log\n");
    project.write("src/a.ts", "a");
    let first = project.commit("first");
    for line in ["tag -a v1 -m v1", "checkout -q -b side", "checkout -q main", "pack-refs --all", "branch -u side"] {
        project.git(line);
    }
    project.write("src/b.ts", "b");
    project.commit("second");
    project.git(&format!("update-index --index-version {index_version} --skip-worktree src/a.ts"));
    project.git(&format!("update-index {split}"));
    project.git("config splitIndex.maxPercentChange 100");
    project.git("rm -q src/b.ts");
    project.append(".git/config", "[includeIf \"gitdir:**/x/\"]\n\tpath = ~/a\n[core]\n\teol = \"l\\\nf\" ; note\n");
    project.write(".git/shallow", format!("{first}\n"));
    project.write(".git/objects/info/alternates", "\"no\\twhere\"\n");
    project
}

static SUBJECT: LazyLock<([Project; 2], Files)> = LazyLock::new(|| {
    let projects = [project("", 3, "--no-split-index"), project("--ref-format=reftable", 4, "--split-index")];
    let paths = projects.iter().flat_map(|project| {
        let others = ["logs/HEAD", "logs/refs/heads/main", "refs/heads/main", "objects/info/alternates"];
        let others = others.into_iter().chain(["../.gitattributes", "../.gitignore"]);
        let tables = [inside(project.path(".git")), inside(project.path(".git/reftable"))].concat();
        others.map(|name| project.path(".git").join(name)).chain(tables)
    });
    let files = Files::of(paths);
    (projects, files)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (projects, files) = &*SUBJECT;
    files.with_damage(input, |path| {
        boardcache_fuzz::git_files(&projects.iter().find(|it| path.starts_with(&it.root)).unwrap().root);
    });
});
