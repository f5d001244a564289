//! Gathers the settings of every scope in git's order, each included file at the place that names it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use gix_glob::wildmatch::Mode;

use super::settings::{Setting, Settings};
use super::syntax::{self, File};
use super::{layout, paths, variables};
use crate::base::{Error, ErrorExt, Result};
use crate::git::refs;
use crate::git::repository::{Checkout, Folders};
use crate::inputs::{Entry, Environment};
use crate::memo::Cx;

/// Git's own limit.
const MOST_DEPTH: usize = 10;
/// Files that include each other many times over can multiply within that depth.
const MOST_INCLUDES: usize = 10_000;
const MOST_SETTINGS: usize = 1_000_000;

/// All that `git config --list` shows in this work tree.
pub fn settings(cx: &mut Cx, folders: &Folders) -> Result<Arc<Settings>> {
    cx.memo(folders.clone(), |cx, folders| {
        let scope = Scope { environment: &folders.environment, folder: &folders.root, repository: Some(folders) };
        Ok(Arc::new(Gatherer::new(scope, Purpose::Settings).gather(cx)?))
    })
}

/// The settings that no repository has a say in: the system's, the user's and the environment's.
pub fn protected_settings(cx: &mut Cx, environment: &Environment, folder: &Entry) -> Result<Settings> {
    Gatherer::new(Scope { environment, folder, repository: None }, Purpose::Settings).gather(cx)
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    environment: &'a Environment,
    /// Where git would run.
    folder: &'a Entry,
    repository: Option<&'a Folders>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Settings,
    /// `hasconfig:` asks about URLs that may be set further down, so they are gathered in a pass of their own. In that
    /// pass every `hasconfig:` holds, and a file behind any condition may set no URL.
    RemoteUrls,
}

/// Where in the includes a setting stands.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    /// `None` for the environment.
    file: Option<&'a Path>,
    depth: usize,
    is_conditional: bool,
}

struct Gatherer<'a> {
    scope: Scope<'a>,
    purpose: Purpose,
    found: Settings,
    includes: usize,
    remote_urls: Option<Vec<Vec<u8>>>,
}

fn is_remote_url(setting: &Setting) -> bool {
    setting.section.name == "remote" && setting.section.subsection.is_some() && setting.name == "url"
}

impl<'a> Gatherer<'a> {
    fn new(scope: Scope<'a>, purpose: Purpose) -> Self {
        Self { scope, purpose, found: Settings::default(), includes: 0, remote_urls: None }
    }

    fn gather(mut self, cx: &mut Cx) -> Result<Settings> {
        let Scope { environment, repository, .. } = self.scope;
        if !variables::flag(environment, "GIT_CONFIG_NOSYSTEM")? {
            for path in paths::system_files(environment) {
                if self.add_file_if_readable(cx, &path)? {
                    break;
                }
            }
        }
        for path in paths::global_files(environment) {
            self.add_file_if_readable(cx, &path)?;
        }
        if let Some(Folders { git, common, .. }) = repository {
            self.add_file(cx, &common.path().join("config"), Place::default())?;
            if layout::of(cx, git, common)?.has_worktree_config {
                self.add_file(cx, &git.path().join("config.worktree"), Place::default())?;
            }
        }
        self.add(cx, &variables::settings(environment)?, Place::default())?;
        Ok(self.found)
    }

    /// Returns whether the file is there.
    fn add_file_if_readable(&mut self, cx: &mut Cx, path: &Path) -> Result<bool> {
        let file = syntax::read(cx, self.scope.folder, path)?;
        if let File::Read(settings) = &file {
            self.add(cx, settings, Place { file: Some(path), ..Place::default() })?;
        }
        Ok(file != File::Absent)
    }

    fn add_file(&mut self, cx: &mut Cx, path: &Path, place: Place) -> Result<()> {
        match syntax::read(cx, self.scope.folder, path)? {
            File::Absent => Ok(()),
            File::Unreadable(error) => Err(error),
            File::Read(_) if place.depth > MOST_DEPTH => Err(Error::repository(format!(
                "{} is included more than {MOST_DEPTH} files deep; remove the loop of includes from git's config",
                path.display()
            ))),
            File::Read(settings) => self.add(cx, &settings, Place { file: Some(path), ..place }),
        }
    }

    fn add(&mut self, cx: &mut Cx, settings: &Settings, place: Place) -> Result<()> {
        cx.run.proceed()?;
        for setting in &settings.0 {
            if self.purpose == Purpose::RemoteUrls && place.is_conditional && is_remote_url(setting) {
                return Err(
                    setting.invalid("is in a file that an includeIf brings in, while an includeIf tests remote URLs")
                );
            }
            self.found.0.push(setting.clone());
            if setting.is("include.path") {
                self.includes += 1;
                self.include(cx, setting, place)?;
            } else if let Some(condition) = &setting.section.subsection
                && setting.section.name == "includeif"
                && setting.name == "path"
            {
                self.includes += 1;
                if self.holds(cx, condition, place)? {
                    self.include(cx, setting, Place { is_conditional: true, ..place })?;
                }
            }
            if self.includes > MOST_INCLUDES || self.found.0.len() > MOST_SETTINGS {
                return Err(Error::repository(format!(
                    "git's config passes the limit of {MOST_INCLUDES} includes or {MOST_SETTINGS} settings in {}; \
                     remove some",
                    setting.section.origin
                )));
            }
        }
        Ok(())
    }

    fn include(&mut self, cx: &mut Cx, setting: &Setting, place: Place) -> Result<()> {
        let mut path = paths::expand(self.scope.environment, setting.text()?)
            .ok_or_else(|| setting.invalid("starts with a home folder that is not known"))?;
        if path.is_relative() {
            // It is relative to the file as that was named, not to where a link leads.
            let file = place.file.ok_or_else(|| setting.invalid("is a relative path outside any file"))?;
            path = file.with_file_name("").join(path);
        }
        self.add_file(cx, &path, Place { depth: place.depth + 1, ..place })
    }

    /// A condition that git does not know is false.
    fn holds(&mut self, cx: &mut Cx, condition: &[u8], place: Place) -> Result<bool> {
        if let Some(pattern) = condition.strip_prefix(b"hasconfig:remote.*.url:") {
            return self.has_remote_url(cx, pattern);
        }
        let Some(folders) = self.scope.repository else { return Ok(false) };
        match condition.split_once_str(":") {
            Some((b"gitdir", pattern)) => is_git_folder_like(cx, folders, pattern, place, Mode::empty()),
            Some((b"gitdir/i", pattern)) => is_git_folder_like(cx, folders, pattern, place, Mode::IGNORE_CASE),
            Some((b"onbranch", pattern)) => {
                let layout = layout::of(cx, &folders.git, &folders.common)?;
                let checkout = Checkout { folders: folders.clone(), format: layout.format, reftable: layout.reftable };
                let branch = refs::current_branch(cx, &checkout)?;
                Ok(branch.is_some_and(|branch| matches(&with_all_below(pattern), &branch, Mode::empty())))
            }
            _ => Ok(false),
        }
    }

    fn has_remote_url(&mut self, cx: &mut Cx, pattern: &[u8]) -> Result<bool> {
        if self.purpose == Purpose::RemoteUrls {
            return Ok(true);
        }
        if self.remote_urls.is_none() {
            let all = Gatherer::new(self.scope, Purpose::RemoteUrls).gather(cx)?;
            let urls = all.0.iter().filter(|setting| is_remote_url(setting));
            self.remote_urls = Some(urls.filter_map(|setting| setting.value.clone()).collect());
        }
        cx.run.proceed()?;
        Ok(self.remote_urls.iter().flatten().any(|url| matches(pattern, url, Mode::empty())))
    }
}

fn is_git_folder_like(cx: &mut Cx, folders: &Folders, pattern: &[u8], place: Place, case: Mode) -> Result<bool> {
    let pattern = if let Some(rest) = pattern.strip_prefix(b"./") {
        let Some(file) = place.file else { return Ok(false) };
        let file = folders.root.resolve(cx, file)?;
        // The folder's own name is no pattern.
        let mut whole = Vec::new();
        for &byte in file.parent().path().as_os_str().as_bytes() {
            if b"*?[\\".contains(&byte) {
                whole.push(b'\\');
            }
            whole.push(byte);
        }
        [whole.trim_end_with(|last| last == '/'), b"/", rest].concat()
    } else if let (Some(rest), Some(home)) = (pattern.strip_prefix(b"~/"), folders.environment.path("HOME")) {
        [folders.root.resolve(cx, home)?.path().as_os_str().as_bytes(), b"/", rest].concat()
    } else {
        let path = paths::expand(&folders.environment, pattern);
        let expanded = path.as_ref().map_or(pattern, |path| path.as_os_str().as_bytes());
        if expanded.starts_with(b"/") { expanded.to_vec() } else { [b"**/", expanded].concat() }
    };
    // Git tries the real path, and then the path by which it found the folder.
    let mut spellings: Vec<PathBuf> = vec![folders.git.path().into()];
    if folders.root.resolve(cx, ".git")? == folders.git {
        spellings.push(folders.root.path().join(".git"));
    }
    let pattern = with_all_below(&pattern);
    Ok(spellings.iter().any(|path| matches(&pattern, path.as_os_str().as_bytes(), case)))
}

/// A pattern that ends in a slash stands for all that is below it.
fn with_all_below(pattern: &[u8]) -> Vec<u8> {
    if pattern.ends_with(b"/") { [pattern, b"**"].concat() } else { pattern.to_vec() }
}

fn matches(pattern: &[u8], text: &[u8], case: Mode) -> bool {
    gix_glob::wildmatch(pattern.into(), text.into(), Mode::NO_MATCH_SLASH_LITERAL | case)
}
