use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The environment variables as they were when the cache was opened, so that its threads never race the host's `setenv`.
#[derive(Clone, Debug, Default, Hash)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    git_program: Option<PathBuf>,
}

impl Environment {
    pub fn of_process() -> Self {
        let used = |name: &OsStr| {
            let name = name.to_string_lossy();
            ["SPEXCODE_", "SPEX_SESSION_", "GIT_", "GITHEAD_", "XDG_"].iter().any(|prefix| name.starts_with(prefix))
                || matches!(&*name, "HOME" | "SUDO_UID" | "TMPDIR" | "TMP" | "TEMP")
        };
        Self {
            variables: std::env::vars_os().filter(|(name, _)| used(name)).collect(),
            git_program: std::env::var_os("PATH").and_then(|folders| find_program("git", &folders)),
        }
    }

    /// An empty variable counts as absent.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.get_even_empty(name).filter(|value| !value.is_empty())
    }

    pub fn get_even_empty(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// The rest of the name of each variable that starts with `prefix`.
    pub fn names_after(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.variables.keys().filter_map(move |name| name.to_str()?.strip_prefix(prefix))
    }

    /// The real path of the `git` that `PATH` led to. It is sought once, since watching every folder of `PATH` would cost
    /// more than the rest of the config.
    pub fn git_program(&self) -> Option<&Path> {
        self.git_program.as_deref()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    /// As Node finds it.
    pub fn temporary_folder(&self) -> PathBuf {
        ["TMPDIR", "TMP", "TEMP"].into_iter().find_map(|name| self.path(name)).unwrap_or_else(|| "/tmp".into())
    }

    /// The folder that an XDG variable names, or else its usual place in the home folder.
    pub fn base_folder(&self, variable: &str, in_home: &str) -> Option<PathBuf> {
        self.path(variable).filter(|path| path.is_absolute()).or_else(|| Some(self.path("HOME")?.join(in_home)))
    }
}

fn find_program(name: &str, folders: &OsStr) -> Option<PathBuf> {
    let is_program =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    // A relative folder could lead into a project, which must not choose the system's config.
    let folders = std::env::split_paths(folders).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(is_program)?.canonicalize().ok()
}
