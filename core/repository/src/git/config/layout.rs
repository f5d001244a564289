//! The settings that say what kind of repository this is. Git takes them from the repository's own files alone, with no
//! includes, before it reads any other config.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::{Setting, Settings};
use super::syntax::{self, File};
use crate::base::diagnostic::quoted;
use crate::base::{Error, ErrorExt, Result};
use crate::git::os_path;
use crate::inputs::Entry;
use crate::memo::Cx;

#[derive(Default, PartialEq, Eq)]
pub struct Layout {
    pub format: gix_hash::Kind,
    pub reftable: bool,
    pub has_worktree_config: bool,
    pub bare: bool,
    /// `core.worktree`, which is relative to the git folder.
    pub work_tree: Option<PathBuf>,
}

/// Fails for a repository with a feature that we do not know.
pub fn of(cx: &mut Cx, git: &Entry, common: &Entry) -> Result<Arc<Layout>> {
    cx.memo((git.clone(), common.clone()), |cx, (git, common)| {
        let mut layout = Layout { format: gix_hash::Kind::Sha1, ..Layout::default() };
        let shared = own_settings(cx, common, "config")?;
        let Some(version) = shared.all("core.repositoryformatversion").last() else { return Ok(Arc::new(layout)) };
        let number = version.integer()?;
        if number > 1 {
            return Err(unsupported(version, &format!("repository format {number}")));
        }
        for setting in shared.0.iter().filter(|setting| setting.section.name == "extensions") {
            layout.add_extension(setting, number)?;
        }
        // Without a config for each work tree, these two settings speak of the main one only.
        if git == common || layout.has_worktree_config {
            layout.add_work_tree(&shared)?;
        }
        if layout.has_worktree_config {
            layout.add_work_tree(&*own_settings(cx, git, "config.worktree")?)?;
        }
        Ok(Arc::new(layout))
    })
}

fn own_settings(cx: &mut Cx, folder: &Entry, name: &str) -> Result<Arc<Settings>> {
    match syntax::read(cx, folder, Path::new(name))? {
        File::Absent => Ok(Arc::default()),
        File::Read(settings) => Ok(settings),
        File::Unreadable(error) => Err(error),
    }
}

fn unsupported(setting: &Setting, feature: &str) -> Error {
    Error::repository(format!("{} asks for {feature}, which boardcache cannot read", setting.section.origin))
}

impl Layout {
    fn add_extension(&mut self, setting: &Setting, version: i32) -> Result<()> {
        let name = if setting.section.subsection.is_none() { setting.name.as_str() } else { "" };
        match name {
            "worktreeconfig" => self.has_worktree_config = setting.flag()?,
            "noop" | "partialclone" | "preciousobjects" => {}
            "objectformat"
            | "refstorage"
            | "compatobjectformat"
            | "noop-v1"
            | "relativeworktrees"
            | "submodulepathconfig"
                if version < 1 =>
            {
                return Err(setting.invalid("needs core.repositoryFormatVersion to be 1"));
            }
            "objectformat" => match setting.text()? {
                b"sha1" => self.format = gix_hash::Kind::Sha1,
                b"sha256" => self.format = gix_hash::Kind::Sha256,
                _ => return Err(unsupported(setting, "an unknown extensions.objectFormat")),
            },
            "refstorage" => match setting.text()? {
                b"files" => self.reftable = false,
                b"reftable" => self.reftable = true,
                _ => return Err(unsupported(setting, "an unknown extensions.refStorage")),
            },
            // These change nothing that we read.
            "compatobjectformat" | "noop-v1" | "relativeworktrees" | "submodulepathconfig" => {}
            // Format 0 is older than extensions, so git passes over those that it does not know.
            _ if version < 1 => {}
            _ => return Err(unsupported(setting, &format!("the extension {}", quoted(&setting.name)))),
        }
        Ok(())
    }

    fn add_work_tree(&mut self, settings: &Settings) -> Result<()> {
        self.bare = settings.flag("core.bare", self.bare)?;
        for setting in settings.all("core.worktree") {
            self.work_tree = Some(os_path(setting.text()?).into());
        }
        Ok(())
    }
}
