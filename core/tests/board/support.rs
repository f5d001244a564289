use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use boardcache::{
    Board, Cache, Consistency, ErrorKind, LogKind, Options, Read, Scope, SpexcodeVersion, Stats, Subscription,
};
pub use boardcache_testkit::{
    Churn, Database, Mirror, Pauses, Project, Tree, Usage, eventually, in_own_process, seeds,
};
pub use serde_json::{Value, json};

/// Only keeps a failing test from hanging.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Whether events and names are handled as on macOS. Events then come late, and a fresh read checks the disk.
pub fn is_macos() -> bool {
    cfg!(target_os = "macos") || std::env::var_os("BOARDCACHE_IMITATE_MACOS").is_some()
}

/// No watcher, no index, no patrol and no summaries of its own, and nothing shared with other caches.
pub fn options(project: &Project) -> Options {
    Options::new()
        .home(project.home())
        .watch(false)
        .index(false)
        .share(false)
        .compute_summaries(false)
        .patrol(Duration::ZERO)
        .timeout(PATIENCE)
}

pub fn open(project: &Project, options: Options) -> Cache {
    Cache::open(&project.root, options).unwrap()
}

/// A cache that holds its first board.
pub fn warm(project: &Project, options: Options) -> Cache {
    let cache = open(project, options);
    cache.get_board().unwrap();
    cache
}

pub fn watched(project: &Project) -> Cache {
    warm(project, options(project).watch(true))
}

pub fn first_board(project: &Project, tree: &Tree) -> boardcache::Result<Board> {
    Cache::open(&tree.root, options(project)).unwrap().get_board()
}

/// What a new cache shows.
pub fn see(project: &Project) -> Seen {
    Seen::of(&first_board(project, project).unwrap())
}

pub fn now(cache: &Cache) -> Seen {
    Seen::of(&cache.get_board().unwrap())
}

pub fn announced(cache: &Cache) -> Seen {
    cache.invalidate(Scope::Full).unwrap();
    now(cache)
}

pub fn cost(cache: &Cache, work: impl FnOnce()) -> Stats {
    let before = cache.stats();
    work();
    cache.stats().since(&before)
}

pub fn stale_ok(cache: &Cache) -> boardcache::Answer {
    cache.read(Read::new(Consistency::StaleOk)).unwrap()
}

/// The board's and the review's bytes, with the one value that differs between caches blanked.
pub fn bytes(board: &Board) -> (String, String) {
    let epoch = board.json().split_once(r#""epoch":""#).map_or("\0", |(_, rest)| &rest[..36]);
    (board.json().replace(epoch, ""), board.review_json().unwrap())
}

#[track_caller]
pub fn assert_as_new(project: &Project, cache: &Cache) {
    assert_eq!(bytes(&cache.get_board().unwrap()), bytes(&first_board(project, project).unwrap()));
}

pub fn next_frame(subscription: &Subscription) -> boardcache::Frame {
    subscription.next_within(PATIENCE).unwrap().expect("a frame")
}

/// Applies frames until the mirror's board satisfies `holds`.
pub fn follow(subscription: &Subscription, mirror: &mut Mirror, holds: impl Fn(&Value) -> bool) {
    while !holds(&mirror.board()) {
        mirror.apply(next_frame(subscription).json());
    }
}

#[derive(Clone, Default)]
pub struct Logbook(Arc<Mutex<Vec<(LogKind, String)>>>);

impl Logbook {
    pub fn attach(&self, options: Options) -> Options {
        let book = self.clone();
        options.log(move |record| book.0.lock().unwrap().push((record.kind, record.message.clone())))
    }

    pub fn lines(&self, kind: LogKind) -> Vec<String> {
        self.0.lock().unwrap().iter().filter(|(other, _)| *other == kind).map(|(_, line)| line.clone()).collect()
    }
}

pub struct Seen {
    pub board: Value,
    pub review: Value,
    pub diagnostics: Vec<String>,
}

#[track_caller]
fn with_id<'a>(list: &'a Value, key: &str, id: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item[key] == id).unwrap_or_else(|| panic!("no {id} in {list}"))
}

/// One member of each item.
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// Some members of one item.
pub fn pick(item: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| item[key].clone()).collect()
}

impl Seen {
    pub fn of(board: &Board) -> Self {
        Self {
            board: serde_json::from_str(board.json()).unwrap(),
            review: serde_json::from_str(&board.review_json().unwrap()).unwrap(),
            diagnostics: board.all_diagnostics().unwrap().iter().map(ToString::to_string).collect(),
        }
    }

    pub fn ids(&self) -> Value {
        column(&self.board["nodes"], "id")
    }

    #[track_caller]
    pub fn node(&self, id: &str) -> &Value {
        with_id(&self.board["nodes"], "id", id)
    }

    #[track_caller]
    pub fn session(&self, id: &str) -> &Value {
        with_id(&self.board["sessions"], "id", id)
    }

    #[track_caller]
    pub fn evals(&self, node: &str) -> &Value {
        with_id(&self.review["evalNodes"], "id", node)
    }

    /// The newest row of a scenario.
    #[track_caller]
    pub fn row(&self, node: &str, scenario: &str) -> &Value {
        with_id(&self.evals(node)["evals"], "scenario", scenario)
    }

    /// The scenarios whose newest reading is stale, in alphabetical order. The counts have to agree.
    pub fn stale(&self, node: &str) -> Vec<&str> {
        let rows = self.evals(node)["evals"].as_array().unwrap().iter().filter(|row| row["fresh"] == false);
        let mut names: Vec<_> = rows.map(|row| row["scenario"].as_str().unwrap()).collect();
        names.sort_unstable();
        assert_eq!(self.node(node)["reviewSummary"]["evals"]["stalePass"], names.len());
        names
    }

    /// Each op as `kind nodeId`, with `c` if it is committed and `d` if it is dirty.
    pub fn ops(&self, session: &str) -> Vec<String> {
        let describe = |op: &Value| {
            let flags: String = [("committed", 'c'), ("dirty", 'd')]
                .iter()
                .filter(|(key, _)| op[key] == true)
                .map(|(_, flag)| flag)
                .collect();
            format!("{} {} {flags}", op["op"].as_str().unwrap(), op["nodeId"].as_str().unwrap())
        };
        self.session(session)["ops"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Some one diagnostic holds all these words.
    #[track_caller]
    pub fn assert_reports(&self, words: &[&str]) {
        assert!(
            self.diagnostics.iter().any(|line| words.iter().all(|word| line.contains(word))),
            "no {words:?} in {:#?}",
            self.diagnostics
        );
    }
}

/// Waits until the stamps of all that has been written vouch for it.
pub fn let_files_settle() {
    std::thread::sleep(Duration::from_millis(2100));
}

pub fn functions(a: u32, b: u32) -> String {
    format!("export function a() {{\n  return {a}\n}}\n\nexport function b() {{\n  return {b}\n}}\n")
}

/// A committed project with a little of everything. Its one reading is fresh only thanks to its selector.
pub fn shop() -> Project {
    furnish(Project::new())
}

/// The same project, as one of SpexCode 0.7.
pub fn upgraded(project: Project) -> Project {
    project.upgrade();
    project
}

pub fn furnish(project: Project) -> Project {
    project.node("app", "title: App");
    project.node("app/cart", "title: Cart\ncode:\n  - src/cart.ts");
    project.node("app/login", "title: Login");
    project.scenarios("app/cart", &[("adds", "src/cart.ts#a")]);
    project.issue("slow", "concern: Slow\nnodes: login\ncreated: 2026-02-01", "Very.");
    project.write("src/cart.ts", functions(0, 0));
    let measured = project.commit("open the shop");
    project.reading("app/cart", "adds", &measured, json!({"blob": "shot"}));
    project.write("src/cart.ts", functions(0, 1));
    project.commit("change b");
    project
}
