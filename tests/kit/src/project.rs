use std::fs;
use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use crate::Database;

/// One work tree. Identity and clock are fixed, so the same steps give the same commit ids.
#[derive(Clone)]
pub struct Tree {
    pub root: PathBuf,
    clock: Arc<AtomicI64>,
}

impl Tree {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), clock: Arc::new(AtomicI64::new(1_767_225_600)) }
    }

    /// Another tree on the same clock.
    pub fn beside(&self, root: PathBuf) -> Self {
        Self { root, clock: self.clock.clone() }
    }

    pub fn shift_clock(&self, seconds: i64) {
        self.clock.fetch_add(seconds, Relaxed);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let date = format!("{} +0000", self.clock.fetch_add(60, Relaxed));
        let mut git = Command::new("git");
        std::env::vars().filter(|(name, _)| name.starts_with("GIT_")).for_each(|(name, _)| _ = git.env_remove(name));
        for role in ["AUTHOR", "COMMITTER"] {
            git.envs(
                [("NAME", "test"), ("EMAIL", "test@example.test"), ("DATE", &date)]
                    .map(|(key, value)| (format!("GIT_{role}_{key}"), value)),
            );
        }
        git.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_SYSTEM", "/dev/null"), ("GIT_EDITOR", "true")]);
        git.current_dir(&self.root)
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0", "-c", "protocol.file.allow=always"])
            .args(arguments);
        git
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().expect("git runs")
    }

    /// The words of `line` are the arguments. Gives the trimmed output, or `None` if git fails.
    pub fn try_git(&self, line: &str) -> Option<String> {
        let output = self.run(&line.split(' ').collect::<Vec<_>>());
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let output = self.run(&line.split(' ').collect::<Vec<_>>());
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Commits everything, and gives the id.
    #[track_caller]
    pub fn commit(&self, message: &str) -> String {
        self.git("add -A");
        let output = self.run(&["commit", "-q", "--allow-empty", "--cleanup=verbatim", "-m", message]);
        assert!(output.status.success(), "git commit: {}", String::from_utf8_lossy(&output.stderr));
        self.git("rev-parse HEAD")
    }

    /// Runs git with `input` on its standard input, and gives the trimmed output.
    #[track_caller]
    pub fn feed(&self, line: &str, input: &str) -> String {
        let mut command = self.command(&line.split(' ').collect::<Vec<_>>());
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("git runs");
        git.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("git reads it");
        let output = git.wait_with_output().expect("git ends");
        assert!(output.status.success(), "git {line}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Points `branch` to a new line of `count` commits on top of `base`, quickly, and gives the last one's id. With a
    /// `file`, each commit changes it. The work tree stays as it is.
    pub fn import_commits(&self, branch: &str, base: &str, count: usize, file: Option<&str>) -> String {
        let (time, mut stream) =
            (self.clock.fetch_add(60, Relaxed), format!("reset refs/heads/{branch}\nfrom {base}\n"));
        for number in 0..count {
            stream += &format!("commit refs/heads/{branch}\ncommitter test <test@example.test> {time} +0000\ndata 0\n");
            if let Some(file) = file {
                stream += &format!("M 644 inline {file}\ndata <<END\n{time} {number}\nEND\n");
            }
        }
        self.feed("fast-import --quiet --force", &stream);
        self.git(&format!("rev-parse {branch}"))
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// The path, once its folder exists.
    pub fn prepared(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("the folder is made");
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::write(self.prepared(path), content).expect("the file is written");
    }

    pub fn append(&self, path: impl AsRef<Path>, text: &str) {
        let file = fs::File::options().append(true).create(true).open(self.prepared(path));
        file.and_then(|mut file| file.write_all(text.as_bytes())).expect("the file is written");
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} does not hold {old:?}");
        self.write(path, self.read(path).replacen(old, new, 1));
    }

    pub fn remove(&self, path: impl AsRef<Path>) {
        let _ = fs::remove_file(self.path(&path)).or_else(|_| fs::remove_dir_all(self.path(&path)));
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.prepared(path)).expect("the link is made");
    }

    /// Writes `.spec/FOLDER/spec.md`, with a body that is long enough to be followed through a move.
    pub fn node(&self, folder: &str, header: &str) {
        let name = folder.rsplit('/').next().unwrap_or_default();
        let body: String = (0..12).map(|rule| format!("Rule {rule} of {name} holds at all times.\n")).collect();
        self.write(format!(".spec/{folder}/spec.md"), format!("---\n{header}\n---\n{body}"));
    }

    /// Writes `.spec/FOLDER/eval.md` with one scenario for each name and `code` list.
    pub fn scenarios(&self, folder: &str, scenarios: &[(&str, &str)]) {
        let item = |(name, code): &(&str, &str)| {
            format!("  - name: {name}\n    description: Try it.\n    expected: It works.\n    code: [{code}]\n")
        };
        self.write(
            format!(".spec/{folder}/eval.md"),
            format!("---\nscenarios:\n{}---\n", scenarios.iter().map(item).collect::<String>()),
        );
    }

    /// Appends a passing reading with the hash of what [`Tree::scenarios`] writes. `more` adds or replaces members.
    pub fn reading(&self, folder: &str, scenario: &str, code_sha: &str, more: Value) {
        let hash = "de67604edb8a89c500819af32a1e58f10cf0038872459611177d34ff11e42cc4";
        let reading = json!({"scenario": scenario, "codeSha": code_sha, "scenarioHash": hash, "verdict": {"status": "pass"}, "ts": "2026-02-01"});
        self.append(format!(".spec/{folder}/evals.ndjson"), &format!("{}\n", merged(reading, more)));
    }

    pub fn issue(&self, id: &str, header: &str, text: &str) {
        self.write(format!(".spec/.issues/{id}.md"), format!("---\n{header}\n---\n\n{text}\n"));
    }
}

/// A null member of `more` removes that member.
fn merged(mut object: Value, more: Value) -> Value {
    let members = object.as_object_mut().expect("an object");
    members.extend(more.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())));
    members.retain(|_, value| !value.is_null());
    object
}

/// A repository on the branch `main`, with a SpexCode home beside it.
pub struct Project {
    pub tree: Tree,
    /// Holds the repository, the home and the worktrees.
    pub sandbox: Tree,
    database: OnceLock<Database>,
    _folder: Option<tempfile::TempDir>,
}

impl Deref for Project {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

impl Default for Project {
    fn default() -> Self {
        Self::with_flags("")
    }
}

impl Project {
    pub fn new() -> Self {
        Self::default()
    }

    /// `flags` go to `git init`.
    pub fn with_flags(flags: &str) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let project = Self::inside(folder.path(), flags);
        Self { _folder: Some(folder), ..project }
    }

    /// One that outlives the process.
    pub fn inside(folder: &Path, flags: &str) -> Self {
        fs::create_dir_all(folder.join("project")).expect("the folder is made");
        let sandbox = Tree::at(folder.canonicalize().expect("a real path"));
        let tree = sandbox.beside(sandbox.path("project"));
        tree.git(format!("init -q -b main {flags}").trim());
        Self { tree, sandbox, database: OnceLock::new(), _folder: None }
    }

    pub fn home(&self) -> PathBuf {
        self.sandbox.path("home")
    }

    /// Makes it a project of SpexCode 0.7, with an empty config and an empty session database.
    pub fn upgrade(&self) -> &Database {
        self.write(".spec/spexcode.json", "{}");
        self.database.get_or_init(|| Database::create(self.sandbox.prepared("home/sessions.sqlite")))
    }

    /// `None` unless it has been upgraded.
    pub fn database(&self) -> Option<&Database> {
        self.database.get()
    }

    pub fn record_path(&self, id: &str) -> PathBuf {
        let key = self.root.to_string_lossy().replace(['/', '.'], "-");
        let name = if self.database().is_some() { "runtime.json" } else { "session.json" };
        self.home().join(format!("projects/{key}/sessions/{id}/{name}"))
    }

    /// Writes a governed record for the worktree of this id. `more` adds or replaces members. After an upgrade,
    /// the status, proposal, note and parent go into the database instead.
    pub fn record(&self, id: &str, more: Value) {
        let path = self.sandbox.path(id);
        let record = json!({"session_id": id, "governed": true, "worktree_path": path, "branch": format!("node/{id}"), "createdAt": 1000});
        let mut record = merged(record, more);
        if let Some(database) = self.database() {
            let members = record.as_object_mut().expect("an object");
            let state = ["status", "proposal", "note", "parent"].map(|key| (key, members.remove(key)));
            database.set(id, Value::from_iter(state));
        }
        self.write(self.record_path(id), record.to_string());
    }

    /// A record with its own linked worktree.
    pub fn session(&self, id: &str) -> Tree {
        self.git(&format!("worktree add -q -B node/{id} ../{id}"));
        self.record(id, json!({}));
        self.beside(self.sandbox.path(id))
    }

    /// `flags` go to `git clone`.
    pub fn clone_as(&self, name: &str, flags: &str) -> Tree {
        self.sandbox.git(&format!("clone -q {flags} file://{} {name}", self.root.display()).replace("  ", " "));
        self.beside(self.sandbox.path(name))
    }
}
