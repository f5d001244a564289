//! Repositories as people have them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::*;

fn nodes_in(project: &Project, tree: &Tree) -> Value {
    Seen::of(&first_board(project, tree).unwrap()).board["nodes"].clone()
}

#[test]
fn any_object_format_and_ref_storage_gives_the_same_board_and_stays_watched() {
    let states =
        ["", "--object-format=sha256", "--ref-format=reftable", "--separate-git-dir=../elsewhere"].map(|flags| {
            let project = furnish(Project::with_flags(flags));
            let cache = watched(&project);
            let first = now(&cache).board["nodes"].clone();
            project.git("checkout -q -b side");
            project.write("src/cart.ts", functions(1, 1));
            project.commit("change a");
            project.git("pack-refs --all");
            [first, now(&cache).board["nodes"].clone()]
        });
    assert!(states[0][0] != states[0][1] && states.iter().all(|state| *state == states[0]));
}

#[test]
fn a_reftable_worktree_has_its_own_head() {
    let project = furnish(Project::with_flags("--ref-format=reftable"));
    let tree = project.session("s1");
    let cache = watched(&project);
    tree.node("app/new", "");
    tree.commit("work");
    assert_eq!(now(&cache).ops("s1"), ["added new c"]);
}

#[test]
fn alternates_subfolders_and_the_worktree_of_a_bare_repository_are_served() {
    let project = shop();
    let expected = nodes_in(&project, &project);
    project.sandbox.git("clone -q --shared project shared");
    let bare = project.clone_as("bare/repo.git", "--bare");
    bare.git("worktree add -q ../work main");
    assert_eq!(first_board(&project, &bare).unwrap_err().kind(), ErrorKind::NotARepository);
    assert_eq!(nodes_in(&project, &project.beside(project.path("src"))), expected);
    assert_eq!(nodes_in(&project, &project.beside(project.sandbox.path("shared"))), expected);
    let served = nodes_in(&project, &project.beside(project.sandbox.path("bare/work")));
    assert_eq!(served[1], expected[1]);
}

#[test]
fn a_blobless_clone_says_what_it_lacks_and_is_right_once_that_is_fetched() {
    let project = shop();
    project.git("config uploadpack.allowFilter true");
    let clone = project.clone_as("clone", "--filter=blob:none");
    let with_index = options(&project).index(true).index_path(project.sandbox.path("index"));
    let open_clone = || Cache::open(&clone.root, with_index.clone().watch(true)).unwrap();
    let seen = now(&open_clone());
    assert_eq!(seen.stale("cart"), ["adds"]);
    seen.assert_reports(&["src/cart.ts", "is missing", "fetch"]);

    let cache = open_clone();
    now(&cache).assert_reports(&["is missing"]);
    clone.git("show HEAD~1:src/cart.ts");
    let seen = now(&cache);
    assert_eq!((seen.stale("cart").len(), seen.diagnostics.len()), (0, 0));
}

#[test]
fn a_treeless_clone_a_loop_of_grafts_and_an_unknown_extension_are_refused_by_name() {
    let project = shop();
    project.git("config uploadpack.allowFilter true");
    let refusal = |tree: &Tree| first_board(&project, tree).unwrap_err().to_string();
    assert!(refusal(&project.clone_as("clone", "--filter=tree:0")).contains("treeless"));
    project.write(".git/info/grafts", project.git("rev-parse HEAD~1 HEAD").replace('\n', " "));
    assert!(refusal(&project).contains("its own ancestor"));
    project.append(".git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nfuture = true\n");
    assert!(refusal(&project).contains("\"future\""));
}

#[test]
fn sparse_checkouts_and_sparse_or_split_indexes_hide_nothing_and_invent_nothing() {
    let project = shop();
    let setups = [
        ("cone", "sparse-checkout set .spec/app/cart"),
        ("sparse", "sparse-checkout set --sparse-index .spec/app/cart"),
        ("split", "update-index --split-index"),
        ("four", "update-index --index-version 4"),
    ];
    for (id, setup) in setups {
        let tree = project.session(id);
        tree.git(setup);
        tree.append(".spec/app/cart/spec.md", "More.\n");
        tree.git("add .spec/app/cart");
        assert_eq!(see(&project).ops(id), ["edited cart d"], "{id}");
    }
    project.git("-C ../sparse sparse-checkout set --sparse-index src");
    assert_eq!(see(&project).ops("sparse"), ["edited cart d"]);
}

#[test]
fn converted_line_ends_are_no_edit() {
    let settings: [&dyn Fn(&Project); 3] = [
        &|project| drop(project.git("config core.autocrlf true")),
        &|project| project.write(".git/info/attributes", "*.md text eol=crlf\n"),
        &|project| {
            project.write(".git/more", "[core]\nautocrlf = input\n");
            project.git("config include.path more");
        },
    ];
    for setting in settings {
        let project = shop();
        let tree = project.session("s1");
        let cache = watched(&project);
        tree.write(".spec/app/spec.md", tree.read(".spec/app/spec.md").replace('\n', "\r\n"));
        assert_eq!(now(&cache).ops("s1"), ["edited app d"]);
        setting(&project);
        assert_eq!(now(&cache).ops("s1").len(), 0);
    }
}

#[test]
fn submodules_and_lfs_pointers_drift_like_files_and_no_filter_or_hook_is_run() {
    let (project, library) = (Project::new(), shop());
    project.node("app", "code: [vendor, film.bin]");
    project.git(&format!("submodule add -q {} vendor", library.root.display()));
    project.write("film.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:1\n");
    project.commit("start");
    project.git("-C vendor checkout -q HEAD~1");
    project.replace("film.bin", ":1", ":2");
    project.commit("bump");
    project.session("s1").append(".spec/app/spec.md", "More.\n");
    let witness = project.sandbox.path("ran");
    let run = format!("touch {}", witness.display());
    project.append(".git/config", &format!("[core]\nfsmonitor = {run}\n[filter \"x\"]\nclean = {run}\n[diff \"x\"]\ntextconv = {run}\ncommand = {run}\n"));
    project.write(".git/info/attributes", "* filter=x diff=x\n");
    let seen = see(&project);
    assert_eq!((&seen.node("app")["drift"], witness.exists()), (&json!(2), false));
    seen.assert_reports(&["s1/.spec/app/spec.md", "filter"]);
    assert_eq!(nodes_in(&project, &project.beside(project.path("vendor")))[0]["title"], "App");
}

#[test]
fn a_rebase_in_progress_shows_its_detached_head_and_its_conflict() {
    let project = shop();
    let tree = project.session("s1");
    for (tree, title) in [(&*project, "Ours"), (&tree, "Theirs")] {
        tree.replace(".spec/app/spec.md", "App", title);
        tree.commit("retitle");
    }
    let cache = watched(&project);
    assert!(tree.try_git("rebase main").is_none());
    assert_eq!(now(&cache).ops("s1"), ["edited app d"]);
    Seen::of(&first_board(&project, &tree).unwrap()).assert_reports(&["spec.md:2", "conflict"]);
    tree.git("rebase --abort");
    assert_eq!(now(&cache).ops("s1"), ["edited app c"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_keeps_its_history() {
    let project = Project::new();
    project.write(OsStr::from_bytes(b".spec/caf\xe9/spec.md"), "");
    project.commit("add");
    assert_eq!(pick(see(&project).node("caf\u{fffd}"), "version path"), json!([1, ".spec/caf\u{fffd}/spec.md"]));
}

#[test]
fn repacking_changes_nothing_and_pruning_loses_a_reading_under_a_live_cache() {
    let project = shop();
    project.git("checkout -q --detach");
    let aside = project.commit("aside");
    project.git("checkout -q main");
    project.reading("app/cart", "adds", &aside, json!({}));
    let cache = watched(&project);
    let before = cache.get_board().unwrap();
    project.git("gc -q");
    assert_eq!(cache.get_board().unwrap().tag(), before.tag());
    project.git("reflog expire --expire=now --all");
    project.git("gc -q --prune=now");
    assert_eq!(now(&cache).row("cart", "adds")["staleAxes"], json!(["anchor"]));
    project.write("src/cart.ts", functions(1, 1));
    project.commit("onward");
    assert_as_new(&project, &cache);
}

#[test]
fn a_damaged_pack_is_a_refusal_or_a_diagnostic_and_never_another_board() {
    let project = shop();
    project.git("gc -q");
    let clean = first_board(&project, &project).unwrap();
    assert_eq!(clean.diagnostics().len(), 0);
    let clean = bytes(&clean);
    let packs = std::fs::read_dir(project.path(".git/objects/pack")).unwrap().map(|entry| entry.unwrap().path());
    let pack = packs.into_iter().find(|path| path.extension().unwrap() == "pack").unwrap();
    let (whole, mut refusals, mut reports, mut unharmed) = (std::fs::read(&pack).unwrap(), 0, 0, 0);
    for at in (12..whole.len()).step_by(7) {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x55;
        project.remove(&pack);
        project.write(&pack, damaged);
        match first_board(&project, &project) {
            Ok(board) if board.diagnostics().is_empty() => {
                assert_eq!(bytes(&board), clean, "byte {at}");
                unharmed += 1;
            }
            Ok(board) => {
                Seen::of(&board).assert_reports(&["src/cart.ts", "is missing"]);
                reports += 1;
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Repository, "byte {at}: {error}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0 && reports > 0 && unharmed > 0, "{refusals} {reports} {unharmed}");
}

#[test]
fn a_failure_to_read_history_is_not_remembered() {
    let project = shop();
    let id = project.git("rev-parse HEAD~1^{tree}");
    let (object, aside) =
        (project.path(format!(".git/objects/{}/{}", &id[..2], &id[2..])), project.sandbox.path("aside"));
    std::fs::rename(&object, &aside).unwrap();
    let cache = open(&project, options(&project).retry_backoff(std::time::Duration::ZERO));
    assert!(cache.get_board().unwrap_err().message().contains(&id));
    std::fs::rename(&aside, &object).unwrap();
    assert_as_new(&project, &cache);
}
