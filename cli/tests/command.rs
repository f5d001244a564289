//! The command, as a person or a script runs it. What needs a process of its own is tested here too: environment
//! variables, other users, limits on resources, and signals.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::time::Duration;

use boardcache_testkit::{Churn, Mirror, Project};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_boardcache");
const NOBODY: u32 = 65534;

fn program(project: &Project, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command
        .current_dir(&project.root)
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "BOARDCACHE_IMITATE_MACOS"))
        .env("SPEXCODE_HOME", project.home())
        .env("HOME", project.sandbox.path("user"));
    command
}

fn command(project: &Project, line: &str) -> Command {
    let mut command = program(project, BINARY);
    command.args(line.split(' '));
    command
}

/// The command after some lines of shell, such as `ulimit`.
fn limited(project: &Project, setup: &str, line: &str) -> Command {
    let mut shell = program(project, "/bin/sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" {line}"), BINARY]);
    shell
}

/// Root may read and write anything, so as root this runs a copy of the command as another user.
fn unprivileged(project: &Project, line: &str) -> Command {
    let copy = project.sandbox.path("boardcache");
    // A file that this process has open for writing could not be run by a child that another test forks meanwhile.
    assert!(copy.exists() || Command::new("cp").arg(BINARY).arg(&copy).status().unwrap().success());
    set_mode(&project.sandbox.root, 0o755);
    let mut command = program(project, copy);
    command.args(line.split(' '));
    if is_root(project) {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn is_root(project: &Project) -> bool {
    project.root.metadata().unwrap().uid() == 0
}

fn trust(project: &Project) {
    project.sandbox.write("user/.gitconfig", format!("[safe]\ndirectory = {}/*\n", project.sandbox.root.display()));
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    output
}

#[track_caller]
fn json_of(command: &mut Command) -> Value {
    serde_json::from_slice(&succeed(command).stdout).unwrap()
}

#[track_caller]
fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), String::new()));
    text(&output.stderr)
}

fn small() -> Project {
    let project = Project::new();
    project.node("app", "title: App");
    project.node("app/cart", "code: cart.js");
    project.scenarios("app/cart", &[("adds", "")]);
    project.reading("app/cart", "adds", &project.commit("start"), json!({}));
    project.write("cart.js", "");
    project.commit("code");
    project
}

/// A project with some history, and its board.
fn churned() -> (Project, Value) {
    let project = Project::new();
    let mut churn = Churn::new(&project, 3);
    (0..100).for_each(|_| _ = churn.step());
    project.remove(project.home());
    let expected = json_of(&mut command(&project, "dump --no-index"));
    (project, expected)
}

struct Watch {
    child: Child,
    lines: std::io::Lines<BufReader<ChildStdout>>,
    mirror: Mirror,
}

impl Watch {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut watch =
            Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, mirror: Mirror::default() };
        watch.next();
        watch
    }

    fn next(&mut self) -> Value {
        self.mirror.apply(&self.lines.next().unwrap().unwrap());
        self.mirror.board()
    }

    fn signal(&self, name: &str) {
        succeed(Command::new("/bin/sh").args(["-c", &format!("kill -{name} {}", self.child.id())]));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn board_and_dump_print_json_from_any_folder_of_the_project() {
    let project = small();
    let dump = json_of(&mut command(&project, "dump"));
    assert_eq!(json_of(&mut command(&project, "board --root .spec/app --no-index")), dump["board"]);
    assert_eq!(dump["review"]["evalNodes"][0]["evals"][0]["staleAxes"], json!(["code"]));
}

#[test]
fn the_schema_documents_every_member_and_requires_just_those_that_a_node_always_has() {
    let project = small();
    let definitions = &json_of(&mut command(&project, "schema"))["$defs"];
    // A node of 0.6 has these members too, and one more.
    let app = &json_of(&mut command(&project, "board --spexcode 0.7"))["nodes"][0];
    let required = definitions["SpecNode"]["required"].as_array().unwrap();
    let mut required: Vec<_> = required.iter().map(|key| key.as_str().unwrap()).collect();
    required.sort_unstable();
    assert_eq!(required, Vec::from_iter(app.as_object().unwrap().keys()));
    for (name, definition) in definitions.as_object().unwrap() {
        for (key, member) in definition["properties"].as_object().into_iter().flatten() {
            assert!(member["description"].is_string(), "{name}.{key} has no description");
        }
    }
}

#[test]
fn tree_draws_the_nodes_then_the_diagnostics_and_lets_no_control_character_through() {
    let project = small();
    project.node("app/odd\u{1b}[31m", "title: a\u{1b}]0;b\u{7}\u{9b}\u{202e}\nstatus: \u{1b}c");
    let drawn = text(&succeed(&mut command(&project, "tree")).stdout);
    let lines: Vec<_> = drawn.lines().collect();
    assert_eq!(
        lines[..3],
        [
            "project  3 nodes, 0 sessions",
            "app  “App”  merged  v1",
            "├─ cart  drift  v1  1 commit behind  evals 0/1  1 stale"
        ]
    );
    assert!(lines[6].ends_with("[value-unknown]"), "{drawn}");
    assert!(
        lines[3].starts_with("└─ odd\\u{1b}[31m") && lines[5] == "1 diagnostic" && lines[6].contains("spec.md:3"),
        "{drawn}"
    );
    let warnings = text(&succeed(&mut command(&project, "board")).stderr);
    assert!(warnings.contains("spec.md:3") && !(drawn + &warnings).contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']));
    assert!(text(&succeed(command(&project, "tree").env("CLICOLOR_FORCE", "1")).stdout).contains("\u{1b}[33mdrift"));
}

#[test]
fn errors_name_the_path_the_cause_and_the_remedy() {
    let project = small();
    assert!(refusal(&mut command(&project, "tree --root ..")).contains("not a Git repository"));
    project.write("spexcode.json", "{,}");
    assert!(
        refusal(&mut command(&project, "watch"))
            .contains("project/spexcode.json is not valid JSON (key must be a string at line 1 column 2); fix it")
    );
}

#[test]
fn the_demo_shows_a_board_and_deltas_and_leaves_nothing_behind() {
    let project = Project::new();
    project.sandbox.prepared("tmp/x");
    let shown = text(&succeed(command(&project, "demo").env("TMPDIR", project.sandbox.path("tmp"))).stdout);
    assert!(
        shown.contains("evals 2/2")
            && shown.contains(r#""set":{"node:search""#)
            && shown.contains("evals 1/2  1 stale"),
        "{shown}"
    );
    assert_eq!(fs::read_dir(project.sandbox.path("tmp")).unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn watch_prints_chained_frames_and_survives_an_overflow_of_events() {
    let project = small();
    let mut watch = Watch::start(&mut command(&project, "watch"));
    let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    watch.signal("STOP");
    (0..room / 2 + 100).for_each(|round| project.append(["a.log", "b.log"][round % 2], "x"));
    project.remove(".spec/app/cart");
    project.node("app/cart", "title: Unheard");
    watch.signal("CONT");
    while watch.next()["nodes"][1]["title"] != "Unheard" {}
    project.node("app/cart", "title: Heard");
    assert_eq!(watch.next()["nodes"][1]["title"], "Heard");
}

#[test]
fn watch_prints_the_stats_after_each_frame() {
    let project = small();
    let mut watch = Watch::start(command(&project, "watch --stats").stderr(Stdio::piped()));
    let mut rows = BufReader::new(watch.child.stderr.take().unwrap()).lines();
    let mut parses = || serde_json::from_str::<Value>(&rows.next().unwrap().unwrap()).unwrap()["parses"].as_u64();
    let at_first = parses().unwrap();
    project.node("app", "title: Edited");
    watch.next();
    assert!(at_first > 0 && parses().unwrap() > at_first);
}

#[test]
fn spexcodes_variables_are_honoured() {
    let project = small();
    project.write("notes/n.md", "");
    assert_eq!(json_of(command(&project, "board").env("SPEXCODE_ISSUES_DIR", " notes "))["issuesStamp"], "1:1:0:");

    let mut watch = Watch::start(
        command(&project, "watch")
            .env("SPEXCODE_DISABLE_WATCHERS", "project-root, worktrees")
            .env("SPEXCODE_BOARD_DEBUG", "1")
            .stderr(Stdio::piped()),
    );
    project.node("app", "title: Unwatched");
    project.record("s1", json!({}));
    assert_eq!(watch.next()["nodes"][0]["title"], "App");
    let row = BufReader::new(watch.child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(row.contains(r#""stage":"cache-commit""#));
}

#[test]
fn a_failure_of_the_machine_fails_the_refresh_and_is_never_a_board() {
    let project = small();
    project.git("gc -q");
    let expected = json_of(&mut command(&project, "board --no-index"));
    let outputs = [4, 5, 6, 64]
        .map(|count| limited(&project, &format!("ulimit -n {count}"), "board --no-index").output().unwrap());
    assert!(text(&outputs[0].stderr).contains("Too many open files") && outputs[3].status.success());
    assert!(
        outputs
            .iter()
            .all(|output| !output.status.success()
                || serde_json::from_slice::<Value>(&output.stdout).unwrap() == expected)
    );
}

#[test]
fn huge_files_are_refused_under_a_cap_on_memory_and_time() {
    let project = small();
    for path in [".spec/app/spec.md", ".spec/app/cart/evals.ndjson", ".spec/.issues/big.md"] {
        fs::File::create(project.prepared(path)).unwrap().set_len(16 << 30).unwrap();
    }
    project.link(".spec/zero/spec.md", "/dev/zero");
    let output = succeed(&mut limited(&project, "ulimit -d 300000; ulimit -t 5", "dump"));
    assert_eq!(text(&output.stderr).lines().count(), 4);
}

#[test]
fn another_users_repository_is_refused_until_it_is_trusted() {
    let project = small();
    if is_root(&project) {
        assert!(refusal(&mut unprivileged(&project, "board")).contains("safe.directory"));
    }
    trust(&project);
    assert_eq!(json_of(&mut unprivileged(&project, "board")), json_of(&mut command(&project, "board --no-index")));
}

#[test]
fn what_may_not_be_read_costs_its_entry_but_the_spec_folder_costs_the_board() {
    let project = small();
    trust(&project);
    project.issue("private", "by: bo", "");
    let barred = [".spec/app/cart", ".spec/.issues/private.md"].map(|path| project.path(path));
    barred.iter().for_each(|path| set_mode(path, 0));
    let warnings = text(&succeed(&mut unprivileged(&project, "board --no-index")).stderr);
    assert!(
        warnings.contains("cart: it cannot be listed") && warnings.contains("private.md: it cannot be read"),
        "{warnings}"
    );
    barred.iter().for_each(|path| set_mode(path, 0o755));
    set_mode(&project.path(".spec"), 0o311);
    assert!(refusal(&mut unprivileged(&project, "board --no-index")).contains("cannot list"));
    set_mode(&project.path(".spec"), 0o755);
}

#[test]
fn the_index_is_one_per_repository_in_the_cache_folder_and_goes_when_that_is_gone() {
    let (project, other) = (small(), small());
    let worktree = project.session("s1");
    let cache = project.sandbox.path("cache");
    let status =
        |root: &Path, line: &str| json_of(command(&project, line).current_dir(root).env("XDG_CACHE_HOME", &cache));
    let check = || command(&project, "status --check").env("XDG_CACHE_HOME", &cache).output().unwrap().status.code();
    assert_eq!(
        (check(), &status(&project.root, "status --json")["state"], cache.exists()),
        (Some(1), &json!("absent"), false)
    );
    let (gone, own) = (status(&other.root, "index --json"), status(&project.root, "index --json"));
    assert_eq!((check(), &status(&worktree.root, "status --json")), (Some(0), &own));
    assert!(Path::new(own["path"].as_str().unwrap()).starts_with(cache.join("boardcache")));

    drop(other);
    project.commit("onward");
    status(&project.root, "board");
    assert_eq!(check(), Some(1), "one commit is not worth a write");
    status(&project.root, "index --json");
    assert_eq!((check(), Path::new(gone["path"].as_str().unwrap()).exists()), (Some(0), false));
}

#[test]
fn an_index_in_a_folder_that_may_not_be_written_is_read_and_left_alone() {
    let (project, expected) = churned();
    trust(&project);
    succeed(&mut command(&project, "index --index ../artifact/index"));
    project.sandbox.remove("artifact/index.lock");
    let folder = project.sandbox.path("artifact");
    set_mode(&folder.join("index"), 0o444);
    set_mode(&folder, 0o555);
    let output = succeed(&mut unprivileged(&project, "dump --stats --index ../artifact/index"));
    assert!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap() == expected
            && text(&output.stderr).contains(r#""commits_compared":0"#)
    );
    assert!(
        refusal(&mut unprivileged(&project, "index --rebuild --index ../artifact/index")).contains("Permission denied")
    );
    assert!(refusal(&mut command(&project, "index --read-only --index ../artifact/index")).contains("read-only"));
    assert_eq!(json_of(&mut unprivileged(&project, "dump --index ../artifact/new")), expected);
    assert!(
        json_of(&mut unprivileged(&project, "status --json --index ../artifact/new"))["problems"][1]
            .as_str()
            .unwrap()
            .contains("cannot be written")
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    set_mode(&folder, 0o755);
}

#[test]
fn a_write_that_finds_no_room_leaves_the_board_right_and_the_index_mendable() {
    let (project, expected) = churned();
    for blocks in [0, 8, 40, 70, 100] {
        let cap = format!("trap '' XFSZ; ulimit -f {blocks}");
        assert_eq!(json_of(&mut limited(&project, &cap, "dump")), expected);
        assert!(refusal(&mut limited(&project, &cap, "index")).contains("cannot write the index"));
        assert_ne!(json_of(&mut command(&project, "status --json"))["state"], "ready");
    }
    assert_eq!(json_of(&mut command(&project, "index --json"))["state"], "ready");
}

#[test]
fn eight_processes_share_one_index_while_writers_are_killed() {
    let (project, expected) = churned();
    let started = std::time::Instant::now();
    succeed(&mut command(&project, "index --rebuild"));
    let (lifetime, mut rng) = (started.elapsed(), fastrand::Rng::with_seed(1));
    for round in 0..25 {
        let readers =
            [(); 6].map(|()| command(&project, "dump").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let writers = [(); 2].map(|()| {
            command(&project, "index --rebuild").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        });
        for mut writer in writers {
            std::thread::sleep(lifetime.mul_f64(rng.f64() * 3.0).min(Duration::from_millis(300)));
            let _ = (writer.kill(), writer.wait());
        }
        for reader in readers {
            assert_eq!(
                serde_json::from_slice::<Value>(&reader.wait_with_output().unwrap().stdout).unwrap(),
                expected,
                "round {round}"
            );
        }
        let status = json_of(&mut command(&project, "status --json"));
        assert!(["ready", "absent", "degraded"].contains(&status["state"].as_str().unwrap()), "{status}");
    }
    succeed(&mut command(&project, "index"));
    succeed(&mut command(&project, "index --integrity-check"));
}

#[test]
fn a_writer_that_dies_at_any_byte_of_its_write_leaves_the_board_right() {
    let (project, _) = churned();
    let mut deaths = 0;
    for (blocks, line) in (0..260).step_by(13).flat_map(|blocks| [(blocks, "index --rebuild"), (blocks, "index")]) {
        project.commit("onward");
        // Past this size the kernel kills the process, in the middle of a write.
        let writer = limited(&project, &format!("ulimit -c 0; ulimit -f {blocks}"), line).output().unwrap();
        deaths += usize::from(writer.status.code().is_none());
        assert_eq!(json_of(&mut command(&project, "dump")), json_of(&mut command(&project, "dump --no-index")));
        // The read has mended any damage, and may have left the new commits for a later write.
        let state = json_of(&mut command(&project, "status --json"))["state"].clone();
        assert!(state == "ready" || state == "stale", "{state} after {blocks} blocks");
    }
    assert!(deaths > 5);
}

#[test]
fn the_version_and_the_session_database_can_be_chosen() {
    let project = Project::new();
    project.node("app", "desc: \"Quoted\"");
    project.upgrade();
    project.record("s1", json!({"note": "at home"}));
    let [named, configured] = ["named", "configured"].map(|name| {
        let database = boardcache_testkit::Database::create(project.sandbox.path(name));
        database.set("s1", json!({"note": name}));
        database
    });
    let config = project.sandbox.path("config.json");
    project.write(&config, json!({"databasePath": configured.path}).to_string());
    let run = |line: &str, variables: &[(&str, &Path)]| {
        let output = command(&project, line).envs(variables.iter().copied()).output().unwrap();
        let board: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        (json!([board["nodes"][0]["desc"], board["sessions"][0]["note"]]), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(run("board", &[]).0, json!(["Quoted", "at home"]));
    assert_eq!(run("board --spexcode 0.6", &[]).0, json!(["\"Quoted\"", null]));
    assert!(run("board --spexcode 0.8", &[]).1.contains("neither 0.6 nor 0.7"));
    let variables = [("SPEX_SESSION_CONFIG", &*config), ("SPEX_SESSION_DATABASE_PATH", &*named.path)];
    assert_eq!(run("board", &variables[..1]).0[1], "configured");
    assert_eq!(run("board", &variables).0[1], "named");
    assert!(run("board", &[("SPEX_SESSION_DATABASE_PATH", Path::new("relative"))]).1.contains("path is relative"));
    assert!(run("board", &[("SPEX_SESSION_CONFIG", &named.path)]).1.contains("databasePath"));
}
