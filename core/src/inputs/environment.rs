use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::base::Map;

/// The environment variables as they were when the cache was opened, so that its threads never race the host's `setenv`.
#[derive(Clone, Debug, Default)]
pub struct Environment(Map<OsString, OsString>);

impl Environment {
    pub fn of_process() -> Self {
        let used = |name: &OsStr| {
            let name = name.to_string_lossy();
            ["SPEXCODE_", "GIT_", "XDG_"].iter().any(|prefix| name.starts_with(prefix))
                || matches!(&*name, "HOME" | "SUDO_UID")
        };
        Self(std::env::vars_os().filter(|(name, _)| used(name)).collect())
    }

    /// An empty variable counts as absent.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    /// The folder that an XDG variable names, or else its usual place in the home folder.
    pub fn base_folder(&self, variable: &str, in_home: &str) -> Option<PathBuf> {
        self.path(variable).filter(|path| path.is_absolute()).or_else(|| Some(self.path("HOME")?.join(in_home)))
    }
}
