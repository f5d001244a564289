//! Finds the project on disk, its version and its history.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::View;
use crate::base::{Result, Shared, platform, text};
use crate::engine::Context;
use crate::engine::repositories::KeptHistory;
use crate::git::repository::{self, Repository};
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::sessions::{database, store};
use crate::version::{self, Version};

impl View {
    /// The folder that the host named, and the work tree that holds it.
    pub fn locate(&self, cx: &mut Cx) -> Result<(Entry, Repository)> {
        cx.memo((self.inputs.root().clone(), Shared(self.context.clone())), |cx, (root, context)| {
            let start = root.resolve(cx, &context.start)?;
            let start = as_spelled_on_disk(cx, start)?;
            let repository = repository::require(cx, &start, &context.start, &context.environment)?;
            Ok((start, repository))
        })
    }

    /// An upgrade may leave the config where it was, and then only the session records tell. They are looked at only for a
    /// user who has run 0.7, so that nobody else pays for it.
    pub fn version(&self, cx: &mut Cx, start: &Entry, repository: &Repository) -> Result<Version> {
        let Context { options, environment, .. } = &*self.context;
        let by_config = version::of_work_tree(cx, repository, options.spexcode)?;
        let Some(home) = options.home.as_ref().filter(|_| options.spexcode.is_none() && by_config != Version::V0_7)
        else {
            return Ok(by_config);
        };
        let key = (start.clone(), repository.clone(), environment.clone(), home.clone());
        let is_upgraded = cx.memo(key, |cx, (start, repository, environment, home)| {
            Ok(database::has_been_set_up(cx, start, environment, home)?
                && store::has_any_record(cx, repository, home, Version::V0_7)?)
        })?;
        Ok(if is_upgraded { Version::V0_7 } else { by_config })
    }

    /// That of the repository which `served` is a work tree of.
    pub fn kept_history(&self, cx: &mut Cx, served: &Repository) -> Result<Shared<KeptHistory>> {
        cx.memo((served.clone(), Shared(self.context.clone())), |cx, (repository, context)| {
            context.process.repositories.history(cx, context, repository)
        })
    }

    /// Applies `SPEXCODE_DISABLE_WATCHERS` to one of the areas that it can name.
    pub fn apply_watch_ban(&self, area: &str, folder: &Entry) {
        let unwatched = &self.context.options.unwatched;
        if !unwatched.is_empty() {
            folder.set_watched(unwatched.iter().all(|name| name != area));
        }
    }
}

/// macOS opens a folder by any spelling, but git and SpexCode record its own, and the sessions are stored under that.
fn as_spelled_on_disk(cx: &mut Cx, folder: Entry) -> Result<Entry> {
    if !platform::is_macos() {
        return Ok(folder);
    }
    let folded = |path: &Path| text::folded(path.as_os_str().as_bytes()).into_owned();
    match folder.path().canonicalize() {
        Ok(own) if folded(&own) == folded(folder.path()) => folder.resolve(cx, own),
        _ => Ok(folder),
    }
}
