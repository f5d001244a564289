//! Random changes of every kind that a board depends on. The pools of names are small, so that changes collide.

use fastrand::Rng;
use serde_json::json;

use crate::{Database, Project, Tree};

const FOLDERS: [&str; 9] =
    ["app", "app/cart", "app/login", "app/web", "app/cli", "app/cli/search", "tools", "app/web/login", "tools/cart"];
const SOURCES: [&str; 6] = ["src/a.ts", "src/b.ts", "src/c.py", "lib/a.ts", "lib/d.js", "notes.txt"];
const SCENARIOS: [&str; 3] = ["one", "two", "three"];
const BRANCHES: [&str; 3] = ["main", "side", "other"];

type Step<'a> = (u32, &'static str, fn(&mut Churn<'a>, &Tree));

pub struct Churn<'a> {
    project: &'a Project,
    rng: Rng,
    commits: Vec<String>,
    is_rough: bool,
    folders: &'static [&'static str],
    session_count: usize,
}

impl<'a> Churn<'a> {
    /// Fills the project with a first commit.
    pub fn new(project: &'a Project, seed: u64) -> Self {
        Self::start(project, seed, true)
    }

    /// Mostly avoids what the reference reads wrongly, such as qualified ids, abbreviated commits and damaged records.
    pub fn smooth(project: &'a Project, seed: u64) -> Self {
        Self::start(project, seed, false)
    }

    fn start(project: &'a Project, seed: u64, is_rough: bool) -> Self {
        let folders = if is_rough { &FOLDERS[..] } else { &FOLDERS[..7] };
        let mut churn =
            Self { project, rng: Rng::with_seed(seed), commits: Vec::new(), is_rough, folders, session_count: 3 };
        for _ in 0..10 {
            churn.edit_spec(project);
            churn.edit_source(project);
            churn.edit_scenarios(project);
        }
        churn.commit(project);
        churn
    }

    /// Makes one change, and says which.
    pub fn step(&mut self) -> &'static str {
        if let Some(database) = self.project.database()
            && self.one_in(3)
        {
            return self.step_of_upgraded(database);
        }
        let steps: [Step; 24] = [
            (8, "edit a spec", Self::edit_spec),
            (3, "move a node", Self::move_node),
            (1, "remove a node", |churn, tree| tree.remove(format!(".spec/{}", churn.pick(&churn.folders[1..])))),
            (5, "edit a source", Self::edit_source),
            (10, "commit a source", |churn, tree| {
                churn.edit_source(tree);
                churn.commit(tree);
            }),
            (3, "move a source", Self::move_source),
            (4, "edit scenarios", Self::edit_scenarios),
            (12, "add a reading", Self::add_reading),
            (10, "commit", Self::commit),
            (7, "switch", Self::switch),
            (8, "merge", Self::merge),
            (2, "reset", |churn, tree| {
                _ = tree.try_git(&format!("reset -q --{} HEAD~{}", churn.pick(&["hard", "soft"]), churn.rng.u8(1..3)))
            }),
            (1, "amend", |_, tree| _ = tree.try_git("commit -q -a --amend --allow-empty -m amended")),
            (1, "rebase", |churn, tree| {
                _ = tree
                    .try_git(&format!("rebase -q {}", churn.pick(&BRANCHES)))
                    .or_else(|| tree.try_git("rebase --abort"))
            }),
            (3, "write an issue", Self::write_issue),
            (4, "change a record", Self::change_record),
            (10, "work in a session", Self::work_in_session),
            (1, "end a session", Self::end_session),
            (1, "change the config", Self::change_config),
            (3, "tidy the repository", Self::tidy),
            (2, "rewrite and prune", Self::rewrite_and_prune),
            (2, "rename the branch", Self::rename_branch),
            (2, "swap a folder", |churn, tree| {
                churn.swap_folder(tree, &[".spec", "src", ".git", ".git/refs", ".git/objects", ""])
            }),
            (1, "store evidence", |churn, tree| {
                tree.write(format!(".git/spexcode/evidence/e{}", churn.rng.u8(..3)), "")
            }),
        ];
        self.take_one_of(&steps, self.project)
    }

    /// Makes one change in a session's worktree, and says which.
    pub fn session_step(&mut self) -> &'static str {
        let tree = self.session_tree();
        let steps: [Step; 7] = [
            (4, "edit a session's source", Self::edit_source),
            (1, "move a session's source", Self::move_source),
            (1, "move a session's source and leave it uncommitted", |churn, tree| {
                _ = std::fs::rename(tree.path(churn.pick(&SOURCES)), tree.prepared(churn.pick(&SOURCES)))
            }),
            (2, "edit a session's scenarios", Self::edit_scenarios),
            (3, "add a session's reading", Self::add_reading),
            (3, "commit in a session", Self::commit),
            (1, "detach a session", |_, tree| _ = tree.try_git("checkout -q --detach")),
        ];
        self.take_one_of(&steps, &tree)
    }

    fn take_one_of(&mut self, steps: &[Step<'a>], tree: &Tree) -> &'static str {
        let mut ticket = self.rng.u32(..steps.iter().map(|step| step.0).sum::<u32>());
        for (weight, name, change) in steps {
            if ticket < *weight {
                change(self, tree);
                return name;
            }
            ticket -= weight;
        }
        unreachable!("the ticket is below the total")
    }

    /// Changes what only SpexCode 0.7 reads, or which version the project has.
    fn step_of_upgraded(&mut self, database: &Database) -> &'static str {
        let (id, project) = (&self.session_id(), self.project);
        let [issue, other] = [(); 2].map(|()| format!("issue-{}", self.rng.u8(..4)));
        match self.rng.u8(..16) {
            0..6 => {
                let status = self.pick(&["active", "idle", "awaiting", "asking", "created", "archived"]);
                let note = "note ".repeat(self.pick(&[0, 1, 2, 3000]));
                database
                    .set(id, json!({"status": status, "note": note, "proposal": self.pick(&[None, Some("merge")])}));
                return "declare a lifecycle";
            }
            6 => database.execute(&format!("DELETE FROM session_application_state WHERE session_id = '{id}'")),
            7 => database.execute(self.pick(&[
                "PRAGMA wal_checkpoint(RESTART)",
                "PRAGMA wal_checkpoint(TRUNCATE)",
                "PRAGMA journal_mode = DELETE",
                "PRAGMA journal_mode = WAL",
                "VACUUM",
            ])),
            8 => database.close(),
            9 | 10 => {
                project.record(id, json!({"issues": [issue], "closed_at": self.pick(&["", "", "2026-03-01"])}));
                let widgets = json!({"form": {"body": "hash", "state": self.rng.u8(..3)}});
                project.write(project.record_path(id).with_file_name("widgets.json"), widgets.to_string());
                return "change a record and its widgets";
            }
            11 | 12 => {
                let (status, kind) = (self.pick(&["open", "rejected"]), self.pick(&["blocks", "duplicate"]));
                let header = format!("status: {status}\nnodes: app\nparent: {other}\nrelations: {kind}:{other}");
                project.issue(&issue, &header, "Linked.");
                return "link an issue";
            }
            13 if self.rng.bool() => {
                project.remove(".spec/spexcode.json");
                return "downgrade";
            }
            _ => {
                let config = json!({"mainBranch": self.pick(&BRANCHES), "dashboard": {"title": self.node_id()}});
                project.write(".spec/spexcode.json", config.to_string());
                return "write the config in .spec";
            }
        }
        "tend the database"
    }

    /// Makes one change after which no version of the node `clock` is lower than before, and none of its files is gone.
    pub fn step_forward(&mut self) {
        let tree = self.project;
        match self.rng.u8(..10) {
            0 => drop(tree.git("pack-refs --all")),
            1 => self.rewrite_and_prune(tree),
            2 => self.rename_branch(tree),
            3 => self.swap_folder(tree, &[".git", ".git/refs", ".git/objects", ""]),
            _ => {
                tree.node("clock", &format!("title: {}", self.commits.len()));
                self.commit(tree);
            }
        }
    }

    /// Has this many sessions from now on, and gives each a worktree and a record if it lacks one. It also makes any
    /// branch that is missing, since no session has evals without the main one.
    pub fn keep_sessions(&mut self, count: usize) {
        BRANCHES.iter().for_each(|branch| drop(self.project.try_git(&format!("branch {branch}"))));
        self.session_count = count;
        for id in self.session_ids() {
            self.tree_of(&id);
            if !self.project.record_path(&id).exists() {
                self.project.record(&id, json!({}));
            }
        }
    }

    /// Takes every branch back to `commit`, and ends the sessions' worktrees.
    pub fn start_over(&mut self, commit: &str) {
        self.session_ids().for_each(|id| self.project.sandbox.remove(id));
        self.project.git(&format!("checkout -q -f --detach {commit}"));
        self.project.git("clean -qfd");
        self.project.git("worktree prune");
        BRANCHES.iter().for_each(|branch| drop(self.project.git(&format!("branch -f {branch}"))));
        self.commits = vec![commit.into()];
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    /// They are `s1`, `s2` and so on.
    pub fn session_ids(&self) -> impl Iterator<Item = String> + use<> {
        (1..=self.session_count).map(|number| format!("s{number}"))
    }

    fn session_id(&mut self) -> String {
        format!("s{}", self.rng.usize(..self.session_count) + 1)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn node_id(&mut self) -> &'static str {
        self.pick(self.folders).rsplit('/').next().unwrap_or_default()
    }

    fn entry(&mut self) -> String {
        let path = self.pick(&SOURCES);
        if self.rng.bool() { format!("{path}#f{}", self.rng.u8(..5)) } else { path.into() }
    }

    fn edit_spec(&mut self, tree: &Tree) {
        let folder = self.pick(self.folders);
        let (status, hue) = (self.pick(&["active", "pending", "merged"]), self.rng.u8(..3));
        tree.node(
            folder,
            &format!("status: {status}\nhue: {hue}\ncode:\n  - {}\nrelated:\n  - {}", self.entry(), self.entry()),
        );
    }

    fn move_node(&mut self, tree: &Tree) {
        let [from, to] = [(); 2].map(|()| format!(".spec/{}", self.pick(&self.folders[1..])));
        let is_whole = self.rng.bool();
        let [from, to] = [from, to].map(|folder| if is_whole { folder } else { format!("{folder}/spec.md") });
        if !tree.prepared(&to).exists() && (self.one_in(4) || tree.try_git(&format!("mv {from} {to}")).is_none()) {
            let _ = std::fs::rename(tree.path(from), tree.path(to));
        }
    }

    fn edit_source(&mut self, tree: &Tree) {
        let path = self.pick(&SOURCES);
        let function = |index: usize, value: u8| match path.ends_with(".py") {
            true => format!("def f{index}():\n    x = {value}\n    return x\n"),
            false => format!("export function f{index}() {{\n  const x = {value}\n  return x // of {path}\n}}\n"),
        };
        let mut functions: Vec<_> = tree
            .read(path)
            .split("\n\n")
            .filter(|text| !text.is_empty())
            .map(|text| format!("{}\n", text.trim_end()))
            .collect();
        if functions.len() < 3 || functions.iter().any(|text| text.contains("<<<<<<<") || text.contains("(((")) {
            functions = (0..5).map(|index| function(index, 0)).collect();
        }
        let index = self.rng.usize(..functions.len());
        match self.rng.u8(..24) {
            0 => functions[index] = "(((\n".into(),
            1 => drop(functions.remove(index)),
            2 => return tree.remove(path),
            _ => functions[index] = function(index, self.rng.u8(..4)),
        }
        tree.write(path, functions.join("\n"));
    }

    fn move_source(&mut self, tree: &Tree) {
        let (from, to) = (self.pick(&SOURCES), self.pick(&SOURCES));
        tree.remove(to);
        self.commit(tree);
        if std::fs::rename(tree.path(from), tree.prepared(to)).is_ok() && self.rng.bool() {
            tree.append(to, "\n");
        }
        self.commit(tree);
    }

    fn edit_scenarios(&mut self, tree: &Tree) {
        let folder = self.pick(self.folders);
        if self.is_rough || tree.path(format!(".spec/{folder}/spec.md")).exists() {
            let code = [self.entry(), self.entry(), String::new()];
            tree.scenarios(folder, &Vec::from_iter(SCENARIOS.into_iter().zip(code.iter().map(String::as_str))));
            if self.one_in(3) {
                tree.replace(&format!(".spec/{folder}/eval.md"), "It works.", "It works well.");
            }
        }
    }

    fn add_reading(&mut self, tree: &Tree) {
        let back = self.rng.usize(..self.commits.len().min(6));
        let mut code_sha = self.commits[self.commits.len() - 1 - back].clone();
        match self.rng.u8(..16) {
            0 if self.is_rough => code_sha.truncate(7),
            1 => code_sha = "0123456789".repeat(4),
            2 => code_sha = self.pick(&BRANCHES).into(),
            _ => {}
        }
        let mut more =
            json!({"verdict": {"status": self.pick(&["pass", "fail"])}, "blob": format!("e{}", self.rng.u8(..3))});
        if self.one_in(3) {
            more["scenarioHash"] = json!(null);
        }
        tree.reading(self.pick(self.folders), self.pick(&SCENARIOS), &code_sha, more);
    }

    fn commit(&mut self, tree: &Tree) {
        tree.shift_clock(if self.one_in(6) { -self.rng.i64(0..3000) } else { 0 });
        let trailer = if self.one_in(4) {
            format!("\n\nSpec-OK: {}\nSession: s{}", self.node_id(), self.rng.u8(..3))
        } else {
            String::new()
        };
        self.commits.push(tree.commit(&format!("change {}{trailer}", self.commits.len())));
    }

    fn switch(&mut self, tree: &Tree) {
        self.commit(tree);
        let branch = self.pick(&BRANCHES);
        tree.try_git(&format!("checkout -q {branch}")).or_else(|| tree.try_git(&format!("checkout -q -b {branch}")));
    }

    fn merge(&mut self, tree: &Tree) {
        self.commit(tree);
        let other = if self.one_in(5) { format!("node/{}", self.session_id()) } else { self.pick(&BRANCHES).into() };
        tree.try_git(&format!(
            "merge -q --no-commit {} {other}",
            self.pick(&["--ff", "--no-ff", "-Xtheirs", "-sours"])
        ));
        // A config with conflict markers would rightly fail every read.
        tree.try_git("checkout -q --ours -- .spec/spexcode.json");
        match self.rng.u8(..6) {
            0 => self.edit_source(tree),
            1 => self.edit_spec(tree),
            2 => self.move_node(tree),
            _ => {}
        }
        self.commit(tree);
    }

    fn write_issue(&mut self, _: &Tree) {
        let (id, node) = (format!("issue-{}", self.rng.u8(..4)), self.node_id());
        let concern =
            if self.rng.bool() { format!("eval: {node} · {}", self.pick(&SCENARIOS)) } else { "Slow".into() };
        let header = format!(
            "concern: {concern}\nstatus: {}\nnodes: {node}\ncreated: 2026-01-0{}",
            self.pick(&["open", "landed"]),
            self.rng.u8(1..4)
        );
        let resolved = self.pick(&["", " resolved=bo@2026-01-09", " resolved=bo@2026-03-09"]);
        self.project.issue(
            &id,
            &header,
            &format!("<!-- reply: bo @ 2026-01-08 :: rid=r1{resolved} -->\nLook {}.", self.rng.u8(..2)),
        );
    }

    fn change_record(&mut self, _: &Tree) {
        let id = &self.session_id();
        let mut more = json!({"note": format!("note {}", self.rng.u8(..3)), "status": self.pick(&["active", "idle", "parked"]), "createdAt": self.rng.u8(..3)});
        match self.rng.u8(..8) {
            0 => {
                (more["archived"], more["cold_proof"]) =
                    (json!(true), json!(format!("cold-v1|claude|{id}|no-resident-ref")))
            }
            1 => more["node"] = json!(self.node_id()),
            2 => more["worktree_path"] = json!(self.project.root),
            3 if self.is_rough => more["note"] = json!(5),
            _ => {}
        }
        self.project.record(id, more);
    }

    /// The worktree of some session, which is started if need be.
    fn session_tree(&mut self) -> Tree {
        let id = self.session_id();
        self.tree_of(&id)
    }

    fn tree_of(&self, id: &str) -> Tree {
        let tree = self.project.beside(self.project.sandbox.path(id));
        if !tree.root.exists() {
            self.project.git("worktree prune");
            self.project.session(id);
        }
        tree
    }

    fn work_in_session(&mut self, _: &Tree) {
        let tree = self.session_tree();
        match self.rng.u8(..10) {
            0..3 => self.edit_spec(&tree),
            3 => tree.node(&format!("{}/new-{}", self.pick(self.folders), self.rng.u8(..2)), "title: New"),
            4 | 5 => self.move_node(&tree),
            6 => tree.remove(format!(".spec/{}", self.pick(&self.folders[1..]))),
            7 => drop(tree.git(self.pick(&["add -A", "add -N .", "reset -q"]))),
            8 => self.merge(&tree),
            _ => self.commit(&tree),
        }
    }

    fn end_session(&mut self, _: &Tree) {
        let id = &self.session_id();
        self.project.remove(if self.rng.bool() {
            self.project.sandbox.path(id)
        } else {
            self.project.record_path(id).with_file_name("")
        });
    }

    fn change_config(&mut self, tree: &Tree) {
        match self.rng.u8(..3) {
            0 => tree.write(".git/info/attributes", self.pick(&["", "*.ts -diff\n"])),
            1 => tree.write(".git/info/exclude", self.pick(&["spexcode*\n", "spexcode*\nnew-1/\n"])),
            _ => {
                tree.append(".git/info/exclude", "spexcode*\n");
                tree.write(
                    "spexcode.json",
                    json!({"mainBranch": self.pick(&BRANCHES), "dashboard": {"title": self.node_id()}}).to_string(),
                );
            }
        }
    }

    /// Leaves no trace of the old HEAD, nor of its tree.
    fn rewrite_and_prune(&mut self, tree: &Tree) {
        self.edit_source(tree);
        tree.git("add -A");
        tree.try_git("commit -q --amend --allow-empty -m rewritten");
        tree.try_git("reflog expire --expire=now --all");
        tree.try_git("gc -q --prune=now");
    }

    fn rename_branch(&mut self, tree: &Tree) {
        let Some(branch) = tree.try_git("symbolic-ref -q --short HEAD") else { return };
        let unused = BRANCHES.into_iter().find(|name| tree.try_git(&format!("rev-parse -q --verify {name}")).is_none());
        if tree.try_git("branch -m renamed").is_some() {
            tree.git(&format!("branch -m {}", unused.unwrap_or(&branch)));
        }
    }

    /// Puts a copy in the place of a folder, as a restore from a backup does.
    fn swap_folder(&mut self, tree: &Tree, among: &[&str]) {
        let folder = tree.path(self.pick(among));
        let folder = folder.components().as_path();
        let [copy, old] = ["copy", "old"].map(|name| self.project.sandbox.path(name));
        if folder.exists() {
            let copied = std::process::Command::new("cp").arg("-a").args([folder, &copy]).status();
            assert!(copied.is_ok_and(|status| status.success()), "cp fails");
            std::fs::rename(folder, &old).and_then(|()| std::fs::rename(&copy, folder)).expect("the folder is moved");
            self.project.remove(old);
        }
    }

    fn tidy(&mut self, tree: &Tree) {
        match self.rng.u8(..4) {
            0 => tree.try_git("pack-refs --all"),
            1 => tree.try_git("reflog expire --expire=now --all").and(tree.try_git("gc -q --prune=now")),
            2 if self.is_rough => tree.try_git("replace -f --graft HEAD~1 HEAD~3"),
            _ => tree.git("replace -l").lines().next().and_then(|id| tree.try_git(&format!("replace -d {id}"))),
        };
    }
}
