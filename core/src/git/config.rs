//! The few git settings that bear on the board. None of them names a program that we would run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use gix_config::file::{Metadata, includes, init};
use gix_config::{File, Source};

use super::os_path;
use super::repository::{Folders, read_file};
use crate::base::diagnostic::quoted;
use crate::base::{Error, Result};
use crate::memo::Cx;

/// Extensions that change nothing that we read, or that we honour.
const KNOWN_EXTENSIONS: [&str; 9] = [
    "compatobjectformat",
    "noop",
    "noop-v1",
    "objectformat",
    "partialclone",
    "preciousobjects",
    "refstorage",
    "relativeworktrees",
    "worktreeconfig",
];

#[derive(PartialEq, Eq)]
pub struct Config {
    pub format: gix_hash::Kind,
    pub reftable: bool,
    /// A feature of the repository that we do not know.
    pub unsupported: Option<String>,
    pub bare: bool,
    pub use_replace_refs: bool,
    pub trust_executable_bit: bool,
    pub has_links: bool,
    pub case: gix_glob::pattern::Case,
    /// `core.autocrlf` is `true` or `input`.
    pub auto_crlf: bool,
    pub excludes_file: Option<PathBuf>,
    pub attributes_file: Option<PathBuf>,
    pub safe_directories: Vec<PathBuf>,
}

pub fn of(cx: &mut Cx, folders: &Folders) -> Result<Arc<Config>> {
    cx.memo(folders.clone(), |cx, folders| {
        let mut all = File::default();
        let mut variable = |name: &str| folders.environment.get(name).map(Into::into);
        for source in [Source::System, Source::Git, Source::User] {
            if let Some(path) = source.storage_location(&mut variable) {
                load(cx, folders, &path, source, &mut all)?;
            }
        }
        let safe_directories = all.strings("safe.directory").unwrap_or_default();
        let local = load(cx, folders, &folders.common.path().join("config"), Source::Local, &mut all)?;
        if local.boolean("extensions.worktreeConfig").ok().flatten() == Some(true) {
            load(cx, folders, &folders.git.path().join("config.worktree"), Source::Worktree, &mut all)?;
        }

        let flag = |key: &str, default: bool| all.boolean(key).ok().flatten().unwrap_or(default);
        let file = |key: &str, default: &str| match all.string(key) {
            Some(path) => Some(expand(folders, &path)).filter(|_| !path.is_empty()),
            None => Some(folders.environment.base_folder("XDG_CONFIG_HOME", ".config")?.join("git").join(default)),
        };
        let is = |key: &str, value: &str| local.string(key).is_some_and(|actual| actual == value);
        let trusted = safe_directories.rsplit(|path| path.is_empty()).next().unwrap_or_default();
        Ok(Arc::new(Config {
            format: if is("extensions.objectFormat", "sha256") { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 },
            reftable: is("extensions.refStorage", "reftable"),
            unsupported: unsupported(&local),
            bare: flag("core.bare", false),
            use_replace_refs: flag("core.useReplaceRefs", true),
            trust_executable_bit: flag("core.fileMode", true),
            has_links: flag("core.symlinks", true),
            case: if flag("core.ignoreCase", false) {
                gix_glob::pattern::Case::Fold
            } else {
                gix_glob::pattern::Case::Sensitive
            },
            auto_crlf: flag("core.autocrlf", false)
                || all.string("core.autocrlf").is_some_and(|it| it.eq_ignore_ascii_case(b"input")),
            excludes_file: file("core.excludesFile", "ignore"),
            attributes_file: file("core.attributesFile", "attributes"),
            safe_directories: trusted.iter().map(|path| expand(folders, path)).collect(),
        }))
    })
}

fn unsupported(local: &File) -> Option<String> {
    match local.integer("core.repositoryFormatVersion").ok().flatten().unwrap_or(0) {
        0 => return None,
        1 => {}
        version => return Some(format!("repository format {version}")),
    }
    for (key, known) in [("objectFormat", ["sha1", "sha256"]), ("refStorage", ["files", "reftable"])] {
        if local
            .string(format!("extensions.{key}").as_str())
            .is_some_and(|value| known.iter().all(|known| value != *known))
        {
            return Some(format!("an unknown extensions.{key}"));
        }
    }
    let mut names = local.sections_by_name("extensions")?.flat_map(|section| section.value_names().collect::<Vec<_>>());
    let unknown = names.find(|name| !KNOWN_EXTENSIONS.contains(&name.to_lowercase().as_str()))?;
    Some(format!("the extension {}", quoted(&unknown)))
}

fn expand(folders: &Folders, path: &[u8]) -> PathBuf {
    match path.strip_prefix(b"~/").zip(folders.environment.path("HOME")) {
        Some((rest, home)) => home.join(os_path(rest)),
        None => os_path(path).into(),
    }
}

/// Adds one file and its includes to `all`, and returns the file alone.
fn load(cx: &mut Cx, folders: &Folders, path: &Path, source: Source, all: &mut File) -> Result<File> {
    let content = read_file(cx, &folders.root, path);
    // Git passes over a file of the user's or the system's that it may not read.
    let content = if source == Source::Local { content } else { content.or_else(|error| error.unless_damage(None)) };
    let Some(bytes) = content? else { return Ok(File::default()) };
    let own = parse(path, &bytes, source)?;
    let mut whole = own.clone();
    if record_includes(cx, folders, path, &own, 10)? {
        let home = folders.environment.path("HOME");
        let paths = gix_config::path::interpolate::Context {
            home_dir: home.as_deref(),
            home_for_user: None,
            git_install_dir: None,
        };
        let head = read_file(cx, &folders.git, "HEAD")?.unwrap_or_default();
        let branch_name = head.strip_prefix(b"ref: ").and_then(|name| name.trim_ascii().as_bstr().try_into().ok());
        let conditions = includes::conditional::Context { git_dir: Some(folders.git.path()), branch_name };
        let options = init::Options {
            includes: includes::Options::follow(paths, conditions),
            lossy: true,
            ignore_io_errors: true,
        };
        whole.resolve_includes(options).map_err(|_| malformed(path))?;
    }
    all.append(whole).map_err(|_| malformed(path))?;
    Ok(own)
}

fn parse(path: &Path, bytes: &[u8], source: Source) -> Result<File> {
    let options = init::Options { lossy: true, ..Default::default() };
    File::from_bytes_no_includes(bytes, Metadata::from(source).at(path), options).map_err(|_| malformed(path))
}

/// The parser's own message would quote the file, which may hold a token.
fn malformed(path: &Path) -> Error {
    Error::repository(format!(
        "{} or a file that it includes is not valid git config; `git config --list` shows where",
        path.display()
    ))
}

/// gitoxide reads included files by itself, so they are read here first, for the record. Returns whether there are any.
fn record_includes(cx: &mut Cx, folders: &Folders, path: &Path, file: &File, depth: u8) -> Result<bool> {
    let sections = ["include", "includeIf"].into_iter().filter_map(|name| file.sections_by_name(name)).flatten();
    let included: Vec<_> = sections.flat_map(|section| section.values("path")).collect();
    for included in included.iter().filter(|_| depth > 0) {
        let included = path.with_file_name("").join(expand(folders, included));
        if let Some(file) =
            read_file(cx, &folders.root, &included)?.and_then(|bytes| parse(&included, &bytes, Source::Api).ok())
        {
            cx.run.proceed()?;
            record_includes(cx, folders, &included, &file, depth - 1)?;
        }
    }
    Ok(!included.is_empty())
}
