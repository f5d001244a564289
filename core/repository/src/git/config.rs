//! The few git settings that bear on the board. None of them names a program that we would run.
//!
//! gitoxide parses each file. Its includes are followed here, since gitoxide would open them where no record sees it.

mod includes;
pub mod layout;
pub mod paths;
mod settings;
mod syntax;
pub mod variables;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_glob::pattern::Case;

use super::repository::Folders;
use crate::base::{Result, platform, text};
use crate::memo::Cx;
pub use includes::{protected_settings, settings};

#[derive(PartialEq, Eq)]
pub struct Config {
    pub use_replace_refs: bool,
    pub trust_executable_bit: bool,
    pub has_links: bool,
    pub case: Case,
    /// Names on disk are taken in their composed form.
    pub precomposes_names: bool,
    /// `core.autocrlf` is `true` or `input`.
    pub auto_crlf: bool,
    /// A file that a sparse checkout leaves out is looked at if it is on disk all the same.
    pub examines_skipped_files: bool,
    pub excludes_file: Option<PathBuf>,
    pub attributes_file: Option<PathBuf>,
}

impl Config {
    /// Whether git may take two different names for one.
    pub fn folds_names(&self) -> bool {
        self.case == Case::Fold || self.precomposes_names
    }

    /// A name on disk as git would put it in the index.
    pub fn precomposed<'a>(&self, name: &'a [u8]) -> Cow<'a, [u8]> {
        precomposed(name, self.precomposes_names)
    }

    /// What is equal for the names, or paths, that git takes for one. Git folds the case of ASCII letters only.
    pub fn folded(&self, name: &[u8]) -> Vec<u8> {
        let mut name = self.precomposed(name).into_owned();
        if self.case == Case::Fold {
            name.make_ascii_lowercase();
        }
        name
    }
}

/// The name in Unicode's composed form, if `is_wanted`.
pub fn precomposed(name: &[u8], is_wanted: bool) -> Cow<'_, [u8]> {
    match name.to_str() {
        Ok(name) if is_wanted => Cow::Owned(text::nfc(name).into_owned().into_bytes()),
        _ => Cow::Borrowed(name),
    }
}

pub fn of(cx: &mut Cx, folders: &Folders) -> Result<Arc<Config>> {
    cx.memo(folders.clone(), |cx, folders| {
        let (settings, environment) = (settings(cx, folders)?, &folders.environment);
        let mut auto_crlf = false;
        for setting in settings.all("core.autocrlf") {
            let is_input = setting.value.as_ref().is_some_and(|value| value.eq_ignore_ascii_case(b"input"));
            auto_crlf = is_input || setting.flag()?;
        }
        let mut patterns_file = |key: &str, default: &str| -> Result<Option<PathBuf>> {
            let mut file = paths::in_user_folder(environment, default);
            for setting in settings.all(key) {
                let path = setting.path(environment)?;
                if setting.is_optional_path() && !folders.root.resolve(cx, &path)?.exists(cx) {
                    continue;
                }
                file = if path.as_os_str().is_empty() { None } else { Some(path) };
            }
            Ok(file)
        };
        Ok(Arc::new(Config {
            use_replace_refs: settings.flag("core.usereplacerefs", true)?
                && environment.get_even_empty("GIT_NO_REPLACE_OBJECTS").is_none(),
            trust_executable_bit: settings.flag("core.filemode", true)?,
            has_links: settings.flag("core.symlinks", true)?,
            case: if settings.flag("core.ignorecase", false)? { Case::Fold } else { Case::Sensitive },
            // Only git's builds for macOS act on it.
            precomposes_names: settings.flag("core.precomposeunicode", false)? && platform::is_macos(),
            auto_crlf,
            examines_skipped_files: settings.flag("core.sparsecheckout", false)?
                && !settings.flag("sparse.expectfilesoutsideofpatterns", false)?,
            excludes_file: patterns_file("core.excludesfile", "ignore")?,
            attributes_file: patterns_file("core.attributesfile", "attributes")?,
        }))
    })
}
