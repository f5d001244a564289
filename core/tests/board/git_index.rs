//! Git's index in each of its forms, and repositories with more packs than the process has descriptors.

use std::fs;

use crate::support::*;

/// The shop with a session that has staged one change to a spec.
fn with_staged_change() -> (Project, Tree, std::path::PathBuf) {
    let project = shop();
    let tree = project.session("s1");
    tree.node("app/cart", "title: Staged");
    tree.git("add -A");
    let index = project.path(".git/worktrees/s1/index");
    (project, tree, index)
}

#[track_caller]
fn assert_shows_the_change(project: &Project) {
    let seen = see(project);
    assert_eq!((seen.ops("s1"), seen.diagnostics), (vec!["edited cart d".to_string()], vec![]));
}

#[test]
fn paths_of_any_length_are_read_in_each_version() {
    let (project, tree, _) = with_staged_change();
    let blob = tree.git("rev-parse HEAD:src/cart.ts");
    for length in 4090..4104 {
        let path = format!("{}{}", "folder/".repeat(570), "n".repeat(length - 7 * 570));
        tree.git(&format!("update-index --add --cacheinfo 100644,{blob},{path}"));
    }
    for version in [2, 3, 4] {
        tree.git(&format!("update-index --index-version {version}"));
        assert_shows_the_change(&project);
        // It takes a flag of version 3 for git to write that.
        tree.git("update-index --skip-worktree src/cart.ts");
    }
}

#[test]
fn a_link_of_all_zeros_means_that_the_index_is_not_split() {
    let (project, tree, index) = with_staged_change();
    let bytes = fs::read(&index).unwrap();
    fs::write(&index, [&bytes[..bytes.len() - 20], b"link\0\0\0\x14", &[0; 40]].concat()).unwrap();
    assert!(tree.git("ls-files").contains(".spec/app/cart/spec.md"));
    assert_shows_the_change(&project);
}

#[test]
fn an_index_that_cannot_be_read_is_reported_with_its_cause_and_no_advice_to_remove_it() {
    let (project, _, index) = with_staged_change();
    let sound = fs::read(&index).unwrap();
    let (body, checksum) = sound.split_at(sound.len() - 20);
    let cases = [
        (sound[..150].to_vec(), "cut short"),
        ([b"DIRC\0\0\0\x05", &sound[8..]].concat(), "format version 5"),
        ([body, b"newx\0\0\0\0", checksum].concat(), "extension \"newx\""),
        ([body, b"link\0\0\0\x14", &[1; 20], checksum].concat(), "0101 does not exist"),
    ];
    for (bytes, cause) in cases {
        fs::write(&index, bytes).unwrap();
        let seen = see(&project);
        seen.assert_reports(&[cause, "git status"]);
        assert!(!seen.diagnostics.concat().contains("git reset"), "{:?}", seen.diagnostics);
    }
}

#[test]
fn the_shared_half_of_a_split_index_is_followed_like_any_other_file() {
    let (project, tree, index) = with_staged_change();
    tree.git("update-index --split-index");
    let shared = index.with_file_name(tree.git("rev-parse --shared-index-path").rsplit('/').next().unwrap());
    let (cache, sound) = (watched(&project), fs::read(&shared).unwrap());
    fs::write(&shared, "").unwrap();
    now(&cache).assert_reports(&["sharedindex.", "cut short"]);
    fs::write(&shared, sound).unwrap();
    assert_eq!(now(&cache).ops("s1"), ["edited cart d"]);
}

#[test]
fn any_number_of_packs_and_of_caches_fits_into_few_descriptors() {
    in_own_process(|| {
        let projects = [shop(), shop(), shop()];
        for project in &projects {
            let mut stream = String::from("reset refs/heads/main\nfrom refs/heads/main^0\n");
            for number in 0..40 {
                stream += "commit refs/heads/main\ncommitter test <test@example.test> 1767225600 +0000\ndata 0\n";
                stream += &format!("M 644 inline src/cart.ts\ndata <<END\n{number}\nEND\ncheckpoint\n");
            }
            project.git("config fastimport.unpackLimit 0");
            project.feed("fast-import --quiet", &stream);
            assert_eq!(fs::read_dir(project.path(".git/objects/pack")).unwrap().count(), 80);
        }
        let before = Usage::now().descriptors;
        let limit = rustix::process::Rlimit { current: Some(32), maximum: Some(32) };
        rustix::process::setrlimit(rustix::process::Resource::Nofile, limit).unwrap();
        let caches = projects.each_ref().map(|project| warm(project, options(project)));
        assert!(caches.iter().all(|cache| now(cache).node("cart")["drift"] == 41));
        drop(caches);
        eventually("the packs are closed", || Usage::now().descriptors == before);
    });
}
