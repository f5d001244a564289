//! Config, refs and discovery, beside the `git` command. What needs another environment or owner is tested on the command.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::*;

const REFTABLE: &str = "--ref-format=reftable";

fn refusal(project: &Project, tree: &Tree) -> String {
    first_board(project, tree).unwrap_err().to_string()
}

/// A session whose one change is a spec with CRLF line ends, which `core.autocrlf` undoes.
fn session_with_crlf(project: &Project) -> Tree {
    let tree = project.session("s1");
    tree.write(".spec/app/spec.md", tree.read(".spec/app/spec.md").replace('\n', "\r\n"));
    project.write(".git/crlf", "[core]\nautocrlf = input\n");
    tree
}

#[test]
fn a_reftable_repository_may_be_a_partial_clone_and_have_comments_among_its_grafts() {
    let project = furnish(Project::with_flags(REFTABLE));
    let expected = see(&project).board["nodes"].clone();
    project.git("config extensions.partialClone origin");
    assert_eq!(see(&project).board["nodes"], expected);
    project.git("config --unset extensions.partialClone");
    project.write(".git/info/grafts", "# none yet\n");
    assert_eq!(see(&project).board["nodes"], expected);
}

#[test]
fn a_commit_costs_the_same_with_thousands_of_replace_refs() {
    for flags in [REFTABLE, ""] {
        let project = furnish(Project::with_flags(flags));
        let head = project.git("rev-parse HEAD");
        let updates: String = (1..=3000).map(|number| format!("create refs/replace/{number:040x} {head}\n")).collect();
        project.sandbox.write("updates", updates);
        let updates = std::fs::File::open(project.sandbox.path("updates")).unwrap();
        assert!(project.command(&["update-ref", "--stdin"]).stdin(updates).status().unwrap().success());
        project.git("pack-refs --all");
        let cache = warm(&project, options(&project));
        project.commit("onward");
        project.git("pack-refs --all");
        let cost = cost(&cache, || drop(announced(&cache)));
        assert!(cost.derivations < 200 && cost.files_checked < 500, "{flags}: {cost:?}");
    }
}

#[test]
fn a_spec_written_outside_the_sparse_checkout_is_an_edit() {
    let project = shop();
    let cache = watched(&project);
    for (id, flags) in [("full", "--no-sparse-index"), ("sparse", "--sparse-index")] {
        let tree = project.session(id);
        tree.git(&format!("sparse-checkout set {flags} src"));
        assert_eq!(now(&cache).ops(id).len(), 0);
        tree.node("app", "title: Mine");
        assert_eq!(tree.git("--no-optional-locks status --porcelain"), "M .spec/app/spec.md");
        assert_eq!(now(&cache).ops(id), ["edited app d"]);
        tree.git("config --worktree sparse.expectFilesOutsideOfPatterns true");
        assert_eq!(tree.git("--no-optional-locks status --porcelain"), "");
        assert_eq!(now(&cache).ops(id).len(), 0);
    }
}

#[test]
fn every_kind_of_include_is_followed_and_watched() {
    let headers =
        ["Include", "includeIf \"hasconfig:remote.*.url:https://example.test/**\"", "includeIf \"onbranch:node/\""];
    for header in headers {
        let project = furnish(Project::with_flags(REFTABLE));
        let tree = session_with_crlf(&project);
        let cache = watched(&project);
        project.append(
            ".git/config",
            &format!("[{header}]\npath = crlf\n[remote \"o\"]\nurl = https://example.test/a/b\n"),
        );
        assert_eq!(tree.git("config core.autocrlf"), "input");
        assert_eq!(now(&cache).ops("s1").len(), 0, "{header}");
        project.write(".git/crlf", "");
        assert_eq!(now(&cache).ops("s1"), ["edited app d"], "{header}");
    }
}

#[test]
fn an_include_for_a_branch_ends_with_a_switch_to_another() {
    let project = furnish(Project::with_flags(REFTABLE));
    let tree = session_with_crlf(&project);
    project.git("config includeIf.onbranch:node/*.path crlf");
    let cache = watched(&project);
    assert_eq!(now(&cache).ops("s1").len(), 0);
    tree.git("checkout -q -b other");
    assert_eq!(now(&cache).ops("s1"), ["edited app d"]);
}

#[test]
fn an_unreadable_include_matters_only_if_its_condition_holds() {
    let project = shop();
    project.link(".git/loop", "loop");
    project.git("config includeIf.gitdir:/elsewhere/.path loop");
    assert_eq!(see(&project).ids(), json!(["app", "cart", "login"]));
    project.git("config includeIf.onbranch:main.path loop");
    assert!(project.try_git("status").is_none());
    assert!(refusal(&project, &project).contains(".git/loop"));
}

#[test]
fn config_that_loops_multiplies_or_is_malformed_is_refused_without_being_quoted() {
    let project = shop();
    project.git("config include.path 0");
    project.write(".git/0", "[include]\npath = 0\n");
    assert!(refusal(&project, &project).contains("loop of includes"));
    for level in 0..9 {
        project.write(format!(".git/{level}"), format!("[include]\npath = {}\n", level + 1).repeat(30));
    }
    assert!(refusal(&project, &project).contains("limit of 10000 includes"));
    for (text, cause) in [("[core]\n\nx = \"secret\n", ".git/0:3"), ("[core]\nfileMode = secret\n", "core.filemode")] {
        project.write(".git/0", text);
        let message = refusal(&project, &project);
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
}

#[test]
fn a_commit_message_is_converted_as_git_converts_it() {
    let messages: [(&str, &[u8], &str); 8] = [
        ("cp936", b"\xd6\xd0\xce\xc4", "中文"),
        ("CP932", b"\x93\xfa\x96\x7b", "日本"),
        ("eucJP", b"\xc6\xfc\xcb\xdc", "日本"),
        ("latin-1", b"caf\xe9", "café"),
        ("ISO-8859-1", b"a\x93b", "a\u{93}b"),
        ("gbk", "修 it".as_bytes(), "修 it"),
        ("US-ASCII", "café".as_bytes(), "café"),
        ("no-such", "café".as_bytes(), "café"),
    ];
    let project = Project::new();
    for (encoding, message, expected) in messages {
        project.node("app", &format!("title: {encoding}"));
        project.sandbox.write("message", message);
        project.git("add -A");
        project.git(&format!("-c i18n.commitEncoding={encoding} commit -q -F ../message"));
        assert_eq!(project.git("log -1 --format=%s"), expected);
        assert_eq!(see(&project).node("app")["reason"], expected, "{encoding}");
    }
}

#[test]
fn a_commit_that_was_replaced_and_then_pruned_still_exists() {
    let project = shop();
    project.git("checkout -q --detach");
    let old = project.commit("before the rewrite");
    project.git("checkout -q main");
    let new = project.commit("after the rewrite");
    project.reading("app/cart", "adds", &old, json!({}));
    project.git(&format!("replace {old} {new}"));
    let before = see(&project).row("cart", "adds").clone();
    project.git("reflog expire --expire=now --all");
    project.git("gc -q --prune=now");
    assert!(project.try_git(&format!("--no-replace-objects cat-file -e {old}")).is_none());
    assert_eq!((see(&project).row("cart", "adds"), &before["fresh"]), (&before, &json!(true)));
}

#[test]
fn a_head_that_is_a_link_is_a_symbolic_ref() {
    let project = shop();
    project.git("pack-refs --all");
    project.remove(".git/HEAD");
    project.link(".git/HEAD", "refs/heads/main");
    let cache = watched(&project);
    assert_eq!(now(&cache).node("app")["version"], 1);
    project.node("app", "title: Again");
    project.commit("again");
    assert_eq!(now(&cache).node("app")["version"], 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_branch_whose_name_is_not_utf8_is_followed() {
    for flags in ["", REFTABLE] {
        let project = furnish(Project::with_flags(flags));
        assert!(project.command(&["checkout", "-qb"]).arg(OsStr::from_bytes(b"caf\xe9")).status().unwrap().success());
        assert_eq!(see(&project).node("app")["version"], 1);
        project.git("pack-refs --all");
        assert_eq!(see(&project).node("app")["version"], 1);
    }
}

#[test]
fn the_work_tree_is_where_core_worktree_says() {
    let project = shop();
    let expected = see(&project).board["nodes"].clone();
    for name in [".spec", "src"] {
        std::fs::rename(project.path(name), project.sandbox.prepared(format!("files/{name}"))).unwrap();
    }
    project.git("config core.worktree ../../files");
    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(see(&project).board["nodes"], expected);
    project.sandbox.remove("files");
    assert!(refusal(&project, &project).contains("core.worktree"));
}

#[test]
fn the_extension_for_submodule_paths_is_accepted() {
    let project = shop();
    project.append(".git/config", "[core]\nrepositoryFormatVersion = 1\n[extensions]\nsubmodulePathConfig = true\n");
    assert_eq!(see(&project).node("app")["version"], 1);
}

#[test]
fn a_quoted_alternate_is_followed() {
    let project = shop();
    std::fs::rename(project.path(".git/objects"), project.sandbox.path("odd\tstore")).unwrap();
    project.write(".git/objects/info/alternates", "\"../../../odd\\tstore\"\n");
    project.git("log");
    assert_eq!(see(&project).node("app")["version"], 1);
}

#[test]
fn a_damaged_tag_does_not_hide_the_branch_of_its_name() {
    let project = shop();
    let tree = project.session("s1");
    tree.node("app/new", "");
    tree.commit("work");
    project.write(".git/refs/tags/main", "");
    project.git("rev-parse --verify main");
    assert_eq!(see(&project).ops("s1"), ["added new c"]);
}

#[test]
fn a_folder_in_another_case_adds_no_node_where_git_ignores_case() {
    let project = shop();
    let tree = project.session("s1");
    project.git("config core.ignoreCase true");
    std::fs::rename(tree.path(".spec/app/login"), tree.path(".spec/app/Login")).unwrap();
    // Git asks the file system for tracked files, and only its search for untracked ones ignores case.
    let (status, ops): (&str, &[&str]) = if tree.path(".spec/app/login").exists() {
        ("", &[])
    } else {
        ("D .spec/app/login/spec.md", &["deleted login d"])
    };
    assert_eq!(tree.git("status --porcelain"), status);
    assert_eq!(see(&project).ops("s1"), ops);
}

#[test]
fn a_root_that_is_no_work_tree_is_refused_with_the_cause() {
    let project = shop();
    project.clone_as("project/mirror.git", "--mirror");
    let causes = [
        ("mirror.git", "bare repository"),
        ("mirror.git/refs", "bare repository"),
        (".git", "git folder"),
        ("missing/deeper", "missing/deeper does not exist"),
        ("src/cart.ts", "is not a folder"),
    ];
    for (path, cause) in causes {
        let error = first_board(&project, &project.beside(project.path(path))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotARepository);
        assert!(error.message().contains(cause) && !error.message().contains("git init"), "{error}");
    }
    project.write(".git/HEAD", "");
    assert!(refusal(&project, &project).contains(".git is damaged"));
}

#[test]
fn a_main_branch_named_through_a_reflog_follows_that_log() {
    for flags in ["", REFTABLE] {
        let project = furnish(Project::with_flags(flags));
        project.node("app/new", "");
        project.commit("add a node");
        project.commit("onward");
        project.session("s1");
        project.write("spexcode.json", r#"{"mainBranch": "main@{1}"}"#);
        let cache = watched(&project);
        assert_eq!(now(&cache).ops("s1").len(), 0);
        project.git("reflog delete main@{1}");
        assert_eq!(now(&cache).ops("s1"), ["added new c"], "{flags}");
    }
}

#[test]
fn a_shared_bare_setting_reaches_linked_work_trees_only_with_worktree_config() {
    let project = shop();
    let bare = project.clone_as("bare.git", "--bare");
    bare.git("worktree add -q ../work main");
    let tree = project.beside(project.sandbox.path("work"));
    first_board(&project, &tree).unwrap();
    bare.git("config extensions.worktreeConfig true");
    assert!(tree.try_git("status").is_none());
    assert!(refusal(&project, &tree).contains("bare.git/config.worktree"));
}
