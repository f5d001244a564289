//! The board of a commit or of the staged changes equals that of a checkout.

use boardcache::{Cancel, Revision};

use crate::support::*;

/// All that a board shows, with the diagnostics' paths relative to the project.
fn shown(board: &Board) -> ((String, String), Vec<String>) {
    let root = board.root().to_string_lossy();
    (bytes(board), board.all_diagnostics().unwrap().iter().map(|it| it.to_string().replace(&*root, "")).collect())
}

fn at(cache: &Cache, name: &str) -> Board {
    cache.board_at(&Revision::named(name)).unwrap()
}

fn files_in_git_folder(tree: &Tree) -> (String, Vec<u8>) {
    (tree.git("count-objects -v"), std::fs::read(tree.path(".git/index")).unwrap())
}

#[test]
fn any_commit_of_a_random_history_has_the_board_of_its_checkout() {
    for seed in seeds(3) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        (0..150).for_each(|_| _ = churn.step());
        project.commit("the rest");
        let without_sessions = || options(&project).home(project.sandbox.path("no sessions"));
        let mut commits: Vec<_> = project.git("rev-list --all").lines().map(String::from).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut commits);
        let cache = open(&project, without_sessions());
        // All are taken before any review rows are, so those have to belong to their own board.
        let boards: Vec<_> = commits.iter().take(30).map(|commit| at(&cache, commit)).collect();
        for (commit, board) in commits.iter().zip(&boards) {
            project.git(&format!("checkout -q -f --detach {commit}"));
            project.git("clean -q -f -d -x");
            let checked_out = open(&project, without_sessions()).get_board().unwrap();
            assert_eq!(shown(board), shown(&checked_out), "seed {seed}, commit {commit}");
        }
    }
}

#[test]
fn the_staged_board_of_random_changes_is_the_board_after_committing() {
    for seed in seeds(3) {
        let project = Project::new();
        let mut churn = Churn::new(&project, seed);
        let without_sessions = || options(&project).home(project.sandbox.path("no sessions"));
        let cache = open(&project, without_sessions());
        for round in 0..30 {
            (0..4).for_each(|_| _ = churn.step());
            // Ignored files are on the board of a work tree, and can be on that of a commit only if they are added.
            project.git("add -A -f");
            let before = files_in_git_folder(&project);
            let message = "the next step\n\nSpec-OK: cart\n";
            let staged = cache.board_at(&Revision::staged_with_message(message)).unwrap();
            assert_eq!(files_in_git_folder(&project), before);
            // The staged commit is dated now, and the real one has to be given the very same second.
            let seen = Seen::of(&staged);
            let edited = seen.board["nodes"].as_array().unwrap().iter().find(|node| node["reason"] == "the next step");
            let mut commit = project.command(&["commit", "-q", "--allow-empty", "-m", message]);
            if let Some(date) = edited.and_then(|node| node["lastEdited"].as_str()) {
                commit.env("GIT_AUTHOR_DATE", date).env("GIT_COMMITTER_DATE", date);
            }
            assert!(commit.status().unwrap().success());
            let committed = open(&project, without_sessions()).get_board().unwrap();
            assert_eq!(shown(&staged), shown(&committed), "seed {seed}, round {round}");
            project.git("commit -q --amend --allow-empty --reset-author -m earlier");
        }
    }
}

#[test]
fn only_what_is_staged_counts() {
    let project = shop();
    project.node("app/new", "title: Not added yet");
    project.git("add -N .spec/app/new");
    project.write("src/cart.ts", functions(1, 1));
    project.git("add src");
    project.write("src/cart.ts", functions(0, 1));
    let cache = warm(&project, options(&project));
    let staged = Seen::of(&cache.board_at(&Revision::staged()).unwrap());
    assert_eq!((staged.ids(), staged.stale("cart")), (json!(["app", "cart", "login"]), vec!["adds"]));
    assert!(announced(&cache).stale("cart").is_empty());
}

#[test]
fn a_staged_merge_has_both_parents_and_a_conflict_is_refused() {
    let project = shop();
    project.git("checkout -q -b side");
    project.write("src/cart.ts", functions(0, 2));
    project.commit("one");
    project.write("src/cart.ts", functions(0, 3));
    project.node("app/login", "title: Theirs");
    project.commit("two");
    project.git("checkout -q main");
    project.node("app/login", "title: Ours");
    project.commit("three");
    assert!(project.try_git("merge -q side").is_none());
    let cache = open(&project, options(&project));
    assert!(cache.board_at(&Revision::staged()).unwrap_err().message().contains("login/spec.md\" has an unresolved"));
    project.git("checkout --ours .spec");
    project.git("add -A");
    assert_eq!(Seen::of(&cache.board_at(&Revision::staged()).unwrap()).node("cart")["drift"], 3);
}

#[test]
fn a_bare_repository_and_a_linked_work_tree_show_the_commits_own_files() {
    let project = shop();
    let expected = shown(&first_board(&project, &project).unwrap());
    let bare = project.clone_as("project.git", "--bare");
    let linked = project.sandbox.path("linked/project");
    project.git(&format!("worktree add -q --detach {}", linked.display()));
    project.remove(".spec/.issues");
    for root in [&bare.root, &linked] {
        assert_eq!(shown(&at(&Cache::open(root, options(&project)).unwrap(), "main")), expected);
    }
    let cache = Cache::open(&bare.root, options(&project)).unwrap();
    assert!(cache.board_at(&Revision::staged()).unwrap_err().message().contains("no work tree"));
}

#[test]
fn the_next_revision_costs_only_what_differs() {
    let project = shop();
    (0..200).for_each(|number| project.node(&format!("many/n{number}"), &format!("title: {number}")));
    project.commit("many nodes");
    project.node("app/login", "title: Sign in");
    project.commit("retitle");
    let cache = open(&project, options(&project));
    at(&cache, "HEAD");
    let spent = cost(&cache, || assert_eq!(Seen::of(&at(&cache, "HEAD~")).node("login")["title"], "Login"));
    assert_eq!((spent.parses, spent.units_serialised), (1, 1));
    assert!(spent.files_checked < 150 && spent.derivations < 50, "{spent:?}");
}

#[test]
fn an_unknown_revision_is_named_and_a_cancelled_or_closed_call_fails() {
    let project = shop();
    let cache = open(&project, options(&project));
    let error = cache.board_at(&Revision::named("nowhere")).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidArgument && error.message().contains("\"nowhere\""));
    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(cache.board_at(&Revision::staged().with_cancel(&cancel)).unwrap_err().kind(), ErrorKind::Cancelled);
    project.write("src/cart.ts", functions(1, 1));
    project.git("add -A");
    let board = cache.board_at(&Revision::staged()).unwrap();
    cache.close();
    assert_eq!(cache.check(None, &Revision::staged()).unwrap_err().kind(), ErrorKind::Closed);
    assert_eq!(Seen::of(&board).stale("cart"), ["adds"]);
}

#[test]
fn each_revision_follows_its_own_version_of_spexcode() {
    let project = shop();
    let old = shown(&first_board(&project, &project).unwrap());
    project.write(".spec/spexcode.json", "{}");
    project.write("src/cart.ts", functions(1, 1));
    project.commit("upgrade");
    let new = shown(&first_board(&project, &project).unwrap());
    let cache = open(&project, options(&project));
    assert_eq!([shown(&at(&cache, "HEAD")), shown(&at(&cache, "HEAD~"))], [new, old]);
    // The new version has no evals, so nothing turns stale.
    let findings = cache.check(Some("HEAD~"), &Revision::named("HEAD")).unwrap().findings;
    assert_eq!(Vec::from_iter(findings.iter().map(|it| &it.kind)), ["drift"]);
    assert_eq!(at(&cache, "HEAD").why("cart").unwrap().unwrap().evals, []);
}
