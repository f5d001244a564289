//! Where the user's and the system's files are, and what a path in a setting stands for.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use uzers::os::unix::UserExt;

use crate::git::os_path;
use crate::inputs::Environment;

/// Replaces a leading `~`, `~user` or `%(prefix)/`. `None` if that home folder is not known.
pub fn expand(environment: &Environment, path: &[u8]) -> Option<PathBuf> {
    if let Some(rest) = path.strip_prefix(b"%(prefix)/") {
        return Some(prefix(environment).join(os_path(rest)));
    }
    let Some(after_tilde) = path.strip_prefix(b"~") else { return Some(os_path(path).into()) };
    let (user, rest) = after_tilde.split_at(after_tilde.find_byte(b'/').unwrap_or(after_tilde.len()));
    let mut expanded: OsString = if user.is_empty() {
        environment.get_even_empty("HOME")?.into()
    } else {
        uzers::get_user_by_name(std::ffi::OsStr::from_bytes(user))?.home_dir().into()
    };
    expanded.push(os_path(rest));
    Some(expanded.into())
}

/// Where git is installed. That is compiled into git, which we never run, so it is told from where the program lies.
fn prefix(environment: &Environment) -> &Path {
    environment.git_program().and_then(|program| program.parent()?.parent()).unwrap_or(Path::new("/usr"))
}

/// The places where builds of git keep the system's config. The first that exists is the one.
pub fn system_files(environment: &Environment) -> Vec<PathBuf> {
    if let Some(path) = environment.get_even_empty("GIT_CONFIG_SYSTEM") {
        return vec![path.into()];
    }
    let (prefix, mut files) = (prefix(environment), Vec::new());
    // Homebrew installs into `Cellar/git/VERSION`, and keeps `etc` beside `Cellar`.
    if let Some(cellar) = prefix.ancestors().find(|folder| folder.ends_with("Cellar")) {
        files.push(cellar.with_file_name("etc/gitconfig"));
    } else if prefix != "/usr" {
        files.push(prefix.join("etc/gitconfig"));
    }
    files.push("/etc/gitconfig".into());
    files
}

pub fn global_files(environment: &Environment) -> Vec<PathBuf> {
    match environment.get_even_empty("GIT_CONFIG_GLOBAL") {
        Some(path) => vec![path.into()],
        None => [in_user_folder(environment, "config"), expand(environment, b"~/.gitconfig")]
            .into_iter()
            .flatten()
            .collect(),
    }
}

/// A file in `$XDG_CONFIG_HOME/git`.
pub fn in_user_folder(environment: &Environment, name: &str) -> Option<PathBuf> {
    let base = environment.path("XDG_CONFIG_HOME").or_else(|| expand(environment, b"~/.config"))?;
    Some(base.join("git").join(name))
}
