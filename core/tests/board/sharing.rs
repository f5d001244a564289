//! What the caches of one process share, and what each gives back.

use crate::long_work::stuck;
use crate::support::*;

fn shared(project: &Project, tree: &Tree) -> Cache {
    Cache::open(&tree.root, options(project).watch(true).share(true)).unwrap()
}

fn worktree(project: &Project, name: &str) -> Tree {
    project.git(&format!("worktree add -q --detach ../{name}"));
    project.beside(project.sandbox.path(name))
}

#[test]
fn a_hundred_idle_caches_take_few_threads_and_one_inotify_instance_and_the_last_leaves_nothing() {
    in_own_process(|| {
        let projects: Vec<_> = (0..100).map(|_| shop()).collect();
        let before = Usage::now();
        let indexed =
            |project| options(project).watch(true).share(true).index(true).index_path(project.sandbox.path("index"));
        let caches: Vec<_> = projects.iter().map(|project| warm(project, indexed(project))).collect();
        let _subscriptions: Vec<_> = caches.iter().map(|cache| cache.subscribe_deltas().unwrap()).collect();
        eventually("they are idle", || Usage::now().threads <= before.threads + 24);
        assert_eq!(Usage::now().inotify_instances, 1);
        caches.iter().for_each(Cache::close);
        eventually("no thread is left", || Usage::now().threads == before.threads);
        assert_eq!(Usage::now().descriptors, before.descriptors);
    });
}

#[test]
fn closing_gives_back_the_open_packs_though_the_host_keeps_the_cache() {
    in_own_process(|| {
        let project = shop();
        project.git("gc -q");
        let before = Usage::now().descriptors;
        let caches = [(); 5].map(|()| watched(&project));
        assert!(Usage::now().descriptors >= before + 5);
        caches.iter().for_each(Cache::close);
        assert_eq!(Usage::now().descriptors, before);
    });
}

#[test]
fn worktrees_that_are_opened_at_once_compare_each_commit_once() {
    let project = shop();
    project.import_commits("main", "main^0", 2000, Some("notes"));
    let caches: Vec<_> = (0..10).map(|number| shared(&project, &worktree(&project, &format!("w{number}")))).collect();
    std::thread::scope(|scope| caches.iter().for_each(|cache| drop(scope.spawn(|| cache.get_board().unwrap()))));
    assert_eq!(caches.iter().map(|cache| cache.stats().commits_compared).sum::<u64>(), 2002);
}

#[test]
fn a_view_that_differs_from_another_in_three_files_parses_three_files() {
    let project = shop();
    project.write("spexcode.json", r#"{"dashboard": {"title": "Shop"}}"#);
    project.commit("configure");
    let tree = worktree(&project, "other");
    tree.node("app/login", "title: Other");
    tree.write("src/cart.ts", functions(0, 2));
    tree.reading("app/cart", "other", &project.git("rev-parse HEAD"), json!({}));
    let (first, second) = (shared(&project, &project), shared(&project, &tree));
    first.get_board().unwrap();
    let board = second.get_board().unwrap();
    assert_eq!((second.stats().parses, second.stats().commits_compared), (3, 0));
    assert_eq!(bytes(&board), bytes(&first_board(&project, &tree).unwrap()));
}

#[test]
fn stuck_callbacks_of_other_caches_delay_nothing() {
    let project = shop();
    let mut held = Vec::new();
    for _ in 0..8 {
        let ((provider, asked, release_provider), (waker, woken, release_waker)) = (stuck(), stuck());
        let providing = open(&project, options(&project).share(true).provider(move |_| provider()));
        let subscription = providing.subscribe_deltas().unwrap();
        asked.recv_timeout(PATIENCE).unwrap();
        let waking = shared(&project, &project);
        let woken_subscription = waking.subscribe_deltas().unwrap();
        next_frame(&woken_subscription);
        woken_subscription.set_waker(waker).unwrap();
        project.node("app", &format!("title: {}", held.len()));
        woken.recv_timeout(PATIENCE).unwrap();
        held.push((release_provider, release_waker, subscription, woken_subscription, providing, waking));
    }
    let cache = shared(&project, &project);
    project.commit("onward");
    assert_as_new(&project, &cache);
    held.iter_mut().for_each(|held| (held.0, held.1) = (std::sync::mpsc::channel().0, std::sync::mpsc::channel().0));
}
