//! Config, ownership and discovery, with the command and `git` run side by side in one environment.

use std::os::unix::fs::{MetadataExt, lchown};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use boardcache_testkit::{Project, Tree, seeds};
use fastrand::Rng;
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_boardcache");
const NOBODY: u32 = 65534;
/// Leads from any folder to `/`.
const UP: &str = "/../../../../../../../../../..";

/// A project with one session. There `core.autocrlf` hides the edit of `app`, and the file `hide-new` hides the node `new`.
struct Setup {
    project: Project,
    session: Tree,
    start: PathBuf,
    variables: Vec<(String, String)>,
}

/// The session's changed nodes, or the refusal.
type Verdict = Result<Vec<String>, String>;

impl Setup {
    fn new(flags: &str) -> Self {
        let project = Project::with_flags(flags);
        project.node("app", "title: App");
        project.write("src/deep/file", "");
        project.commit("start");
        let session = project.session("s1");
        session.write(".spec/app/spec.md", session.read(".spec/app/spec.md").replace('\n', "\r\n"));
        session.node("app/new", "");
        project.sandbox.write("user/hide-new", "new\n");
        Self { start: project.root.clone(), project, session, variables: Vec::new() }
    }

    fn path(&self, path: &str) -> String {
        self.project.sandbox.path(path).display().to_string()
    }

    fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.into(), value.into()));
    }

    fn set_counted(&mut self, settings: &[(String, String)]) {
        self.set("GIT_CONFIG_COUNT", &settings.len().to_string());
        for (index, (key, value)) in settings.iter().enumerate() {
            self.set(&format!("GIT_CONFIG_KEY_{index}"), key);
            self.set(&format!("GIT_CONFIG_VALUE_{index}"), value);
        }
    }

    /// Only root can give files away.
    fn can_change_owners(&self) -> bool {
        self.project.sandbox.root.metadata().unwrap().uid() == 0
    }

    fn give_away(&self, path: &str) {
        lchown(self.path(path), Some(NOBODY), None).unwrap();
    }

    fn run(&self, program: &str, folder: &Path, arguments: &[&str]) -> Output {
        let mut command = Command::new(program);
        command.current_dir(folder).args(arguments).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.path("user")).env("SPEXCODE_HOME", self.project.home());
        command.env("GIT_CONFIG_SYSTEM", self.path("system")).env("GIT_OPTIONAL_LOCKS", "0");
        command.envs(self.variables.iter().cloned()).output().unwrap()
    }

    fn output(&self, program: &str, folder: &Path, line: &str) -> Result<String, String> {
        let output = self.run(program, folder, &line.split(' ').collect::<Vec<_>>());
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    fn gits(&self) -> Verdict {
        self.output("git", &self.start, "status --porcelain")?;
        let mut nodes = Vec::new();
        for (node, line) in [("app", "diff --numstat"), ("new", "ls-files --others --exclude-standard")] {
            // A session in which git fails shows no change.
            if self.output("git", &self.session.root, line).is_ok_and(|listed| !listed.is_empty()) {
                nodes.push(node.to_string());
            }
        }
        Ok(nodes)
    }

    fn ours(&self) -> Verdict {
        let board: Value = serde_json::from_str(&self.output(BINARY, &self.start, "board")?).unwrap();
        let ops = board["sessions"][0]["ops"].as_array().unwrap();
        Ok(ops.iter().map(|op| op["nodeId"].as_str().unwrap().to_string()).collect())
    }

    #[track_caller]
    fn assert_both_show(&self, nodes: &[&str]) {
        assert_eq!(self.gits().unwrap(), nodes, "{:?}", self.variables);
        assert_eq!(self.ours().unwrap(), nodes, "{:?}", self.variables);
    }

    #[track_caller]
    fn assert_both_refuse(&self, cause: &str) {
        self.gits().unwrap_err();
        let message = self.ours().unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

fn user_name() -> String {
    String::from_utf8(Command::new("id").arg("-un").output().unwrap().stdout).unwrap().trim().into()
}

#[test]
fn a_safe_directory_counts_from_the_environment_and_in_every_spelling() {
    for flags in ["", "--ref-format=reftable"] {
        let mut setup = Setup::new(flags);
        if !setup.can_change_owners() {
            // Past the test runner, which hides what a passing test prints.
            std::io::Write::write_all(
                &mut std::io::stderr(),
                b"SKIPPED: the test of foreign owners, which needs root\n",
            )
            .unwrap();
            return;
        }
        let root = setup.path("project");
        setup.give_away("project");
        setup.project.append(".git/config", "[safe]\ndirectory = *\n");
        setup.assert_both_refuse("safe.directory");
        let spellings = [format!("{root}/"), ".".into(), format!("~root{UP}{root}"), format!("%(prefix){UP}{root}")];
        for spelling in spellings {
            setup.project.sandbox.write("user/.gitconfig", format!("[safe]\ndirectory = {spelling}\n"));
            setup.assert_both_show(&["app", "new"]);
        }
        setup.project.sandbox.remove("user/.gitconfig");
        setup.set_counted(&[("safe.directory".into(), root.clone())]);
        setup.assert_both_show(&["app", "new"]);
        setup.set("GIT_CONFIG_PARAMETERS", "'safe.directory'=''");
        setup.assert_both_refuse("safe.directory");
        setup.variables.clear();
        setup.set("GIT_CONFIG_PARAMETERS", &format!("'safe.directory={root}'"));
        setup.assert_both_show(&["app", "new"]);
    }
}

#[test]
fn line_ends_and_excludes_are_set_from_the_environment_and_by_a_users_name() {
    let mut setup = Setup::new("");
    setup.assert_both_show(&["app", "new"]);
    setup.set_counted(&[("core.autoCRLF".into(), "input".into())]);
    setup.assert_both_show(&["new"]);
    let file = format!("~{}{UP}{}", user_name(), setup.path("user/hide-new"));
    setup.set("GIT_CONFIG_PARAMETERS", &format!("'a.b'='it'\\''s' 'core.excludesFile'='{file}'"));
    setup.assert_both_show(&[]);
    setup.set("GIT_CONFIG_COUNT", "2");
    setup.assert_both_refuse("GIT_CONFIG_KEY_1");
}

#[test]
fn a_git_file_of_another_user_is_refused() {
    let setup = Setup::new("--separate-git-dir=../elsewhere");
    if setup.can_change_owners() {
        setup.give_away("project/.git");
        setup.assert_both_refuse("project/.git belongs to another user");
    }
}

#[test]
fn the_search_for_a_repository_ends_below_a_ceiling() {
    let mut setup = Setup::new("");
    setup.set("GIT_CEILING_DIRECTORIES", &setup.path("project"));
    setup.assert_both_show(&["app", "new"]);
    setup.start = setup.project.path("src");
    setup.assert_both_refuse("GIT_CEILING_DIRECTORIES");
}

#[test]
#[cfg(target_os = "linux")]
fn the_search_for_a_repository_ends_at_a_mount_point() {
    let mut setup = Setup::new("");
    // The mount is private to the one command.
    let in_mount = |setup: &Setup, line: &str| {
        let script = format!("unshare -rm sh -c 'mount -t tmpfs none src && cd src && {line}'");
        setup.run("sh", &setup.start, &["-c", &script])
    };
    if !in_mount(&setup, "true").status.success() {
        return eprintln!("skipped: this user may not mount");
    }
    let board = format!("{BINARY} board");
    assert!(!in_mount(&setup, "git status").status.success());
    assert!(String::from_utf8_lossy(&in_mount(&setup, &board).stderr).contains("another file system"));
    setup.set("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
    assert!(in_mount(&setup, "git status").status.success() && in_mount(&setup, &board).status.success());
}

fn pick(random: &mut Rng, choices: &[&str]) -> String {
    choices[random.usize(..choices.len())].into()
}

/// A key and its value. An include's file is written too.
fn random_setting(random: &mut Rng, setup: &Setup, depth: u32) -> (String, String) {
    let (sandbox, root) = (setup.project.sandbox.root.display().to_string(), setup.path("project"));
    match random.u32(..if depth < 2 { 12 } else { 7 }) {
        0 | 1 if random.u32(..20) == 0 => ("core.autocrlf".into(), "perhaps".into()),
        0 | 1 => {
            (pick(random, &["core.autocrlf", "Core.AutoCRLF"]), pick(random, &["true", "Input", "off", "0", "0x2", ""]))
        }
        2 | 3 => ("core.excludesFile".into(), pick(random, &["~/hide-new", "../user/hide-new", "~/none", ""])),
        4 | 5 => {
            let (all, below, link) = (format!("{sandbox}/*"), format!("{root}/*"), format!("{sandbox}/link"));
            let spellings = ["*", "", ".", "project", "~/../project", &root, &all, &below, &link, &sandbox];
            ("safe.directory".into(), pick(random, &spellings))
        }
        6 if depth == 0 => ("remote.origin.url".into(), pick(random, &["https://a.test/x/y", "https://b.test/x"])),
        6 => ("other.key".into(), "value".into()),
        _ => {
            let name = format!("included/{}", random.u32(..));
            write_random_file(random, setup, &name, depth + 1);
            let conditions = [
                "gitdir:project/",
                "gitdir:PROJECT/",
                "gitdir/i:PROJECT/",
                "gitdir:worktrees/s?",
                "gitdir:./project/",
                &format!("gitdir:{sandbox}/*/.git"),
                &format!("gitdir:{sandbox}/"),
                "gitdir:~/",
                "onbranch:node/",
                "onbranch:*",
                "onbranch:n*/s[0-9]",
                "hasconfig:remote.*.url:https://a.test/**",
                "hasconfig:remote.*.url:https://*/x",
                "unknown:x",
            ];
            let key = match random.u32(..4) {
                0 => "include.path".into(),
                _ => format!("includeIf.{}.path", pick(random, &conditions)),
            };
            let relative = if depth > 0 { format!("../{name}") } else { format!("~/../{name}") };
            (key, pick(random, &[&setup.path(&name), &relative]))
        }
    }
}

fn random_settings(random: &mut Rng, setup: &Setup, depth: u32) -> Vec<(String, String)> {
    (0..random.u32(depth.min(1)..3)).map(|_| random_setting(random, setup, depth)).collect()
}

fn write_random_file(random: &mut Rng, setup: &Setup, name: &str, depth: u32) {
    for (key, value) in random_settings(random, setup, depth) {
        let (section, key) = key.rsplit_once('.').unwrap();
        let header = match section.split_once('.') {
            Some((section, subsection)) => format!("{section} \"{subsection}\""),
            None => section.into(),
        };
        setup.project.sandbox.append(name, &format!("[{header}]\n\t{key} = \"{value}\" # note\n"));
    }
}

fn random_setup(random: &mut Rng) -> Setup {
    let mut setup = Setup::new(&pick(random, &["", "--ref-format=reftable"]));
    setup.project.sandbox.link("link", "project");
    if random.bool() {
        setup.project.git("config extensions.worktreeConfig true");
    }
    let files = ["system", "global", "xdg/git/config", "user/.config/git/config", "user/.gitconfig"];
    for file in files.into_iter().chain(["project/.git/config", "project/.git/worktrees/s1/config.worktree"]) {
        write_random_file(random, &setup, file, 0);
    }
    let counted = random_settings(random, &setup, 0);
    setup.set_counted(&counted);
    let quoted = random_settings(random, &setup, 0).into_iter().map(|(key, value)| format!("'{key}'='{value}'"));
    setup.set("GIT_CONFIG_PARAMETERS", &quoted.collect::<Vec<_>>().join(" "));
    let [root, link, src] = ["project", "link", "project/src/"].map(|path| setup.path(path));
    let variables = [
        ("GIT_CONFIG_NOSYSTEM", pick(random, &["1", "false", ""])),
        ("GIT_CONFIG_GLOBAL", pick(random, &[&setup.path("global"), "/dev/null", ""])),
        ("XDG_CONFIG_HOME", pick(random, &[&setup.path("xdg"), ""])),
        ("GIT_CEILING_DIRECTORIES", pick(random, &[&root, &link, &format!(":{link}"), &format!("..:{src}")])),
        ("SUDO_UID", pick(random, &["65534", "1"])),
    ];
    for (name, value) in variables {
        if random.u32(..3) == 0 {
            setup.set(name, &value);
        }
    }
    setup.start = setup.project.path(pick(random, &[".", ".", ".", "src", "src", "src/deep", "src/deep", ".git"]));
    if random.bool() && setup.can_change_owners() {
        setup.give_away(&pick(random, &["project", "project", "project/.git", "s1/.git", "project/.git/worktrees/s1"]));
    }
    setup
}

#[test]
fn generated_config_owners_and_ceilings_give_gits_verdict() {
    let (mut verdicts, mut can_change_owners) = (Vec::new(), false);
    for seed in seeds(150) {
        let setup = random_setup(&mut Rng::with_seed(seed));
        let (ours, gits) = (setup.ours(), setup.gits());
        assert_eq!(ours.as_ref().ok(), gits.as_ref().ok(), "seed {seed}: {ours:?} against {gits:?}");
        can_change_owners = setup.can_change_owners();
        let is_foreign = setup.project.root.metadata().unwrap().uid() == NOBODY;
        verdicts.push(match gits {
            Ok(_) if is_foreign => "trusted".to_string(),
            Ok(nodes) => format!("shows {nodes:?}"),
            Err(message) => message,
        });
    }
    let mut expected =
        vec!["shows []", r#"["app"]"#, r#"["new"]"#, r#"["app", "new"]"#, "not a git repository", "bad boolean"];
    if can_change_owners {
        expected.extend(["trusted", "dubious ownership"]);
    }
    for words in expected {
        let count = verdicts.iter().filter(|verdict| verdict.contains(words)).count();
        println!("{count} of {}: {words}", verdicts.len());
        assert!(count > 0 || verdicts.len() < 150, "no setup gave {words}");
    }
}
