//! `spexcode.json` and `spexcode.local.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::work_tree::follow_within;
use crate::base::json::{Document, Object, Opaque};
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Error, ErrorExt, Result, limits, text};
use crate::inputs::{Content, Entry};
use crate::memo::Cx;
pub use crate::types::Identity;
use crate::version::Version;

pub const SHARED: &str = "spexcode.json";
pub const LOCAL: &str = "spexcode.local.json";

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// Empty unless it is set.
    pub main: String,
    pub main_branch: MainBranch,
    /// `None` matches no branch.
    pub branch_prefix: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MainBranch {
    /// `None` if the config names none.
    pub name: Option<String>,
    /// The shared config file, where a person would name it.
    pub config: Arc<Path>,
}

#[derive(Clone, PartialEq)]
struct Config {
    path: PathBuf,
    /// A missing file is an empty object.
    parsed: Arc<Parsed>,
}

/// A file's object, or why it has none.
#[derive(PartialEq, Eq)]
struct Parsed(Result<Opaque, String>);

impl Parsed {
    fn of(text: &str) -> Self {
        Self(match Document::parse(text) {
            Ok(document) if document.root().is_object() => Ok(document.root().to_opaque()),
            Ok(_) => Err("does not hold a JSON object".into()),
            Err(cause) => Err(format!("is not valid JSON ({cause})")),
        })
    }
}

/// The first of the version's folders that has a file of this name, or else the very first.
fn folder_with(cx: &mut Cx, root: &Entry, name: &str, version: Version) -> Result<&'static str> {
    let folders = version.rules().config_folders;
    let (&usual, former) = folders.split_first().expect("each version has a place for its config");
    if former.is_empty() || root.resolve(cx, Path::new(usual).join(name))?.exists(cx) {
        return Ok(usual);
    }
    for folder in former {
        let path = Path::new(folder).join(name);
        if root.resolve(cx, &path)?.exists(cx) {
            let cause =
                format!("SpexCode {version} keeps this file in {usual}, and reads it here only while none is there");
            let remedy = format!("move it into {usual}");
            cx.report([Diagnostic::new(DiagnosticCode::ConfigNotMoved, &root.path().join(path), cause, remedy)]);
            return Ok(folder);
        }
    }
    Ok(usual)
}

fn read(cx: &mut Cx, root: &Entry, name: &'static str, version: Version) -> Result<Config> {
    cx.memo((root.clone(), name, version), |cx, (root, name, version)| {
        let folder = folder_with(cx, root, name, *version)?;
        let (path, folder) = (root.path().join(folder).join(name), root.resolve(cx, folder)?);
        let fail = |cause: &str| Error::config(format!("{} {cause}; fix it or remove it", path.display()));
        // The local file is its user's own, and may well be a link into their home folder.
        let file = if *name == LOCAL {
            Some(folder.resolve(cx, name)?)
        } else {
            follow_within(cx, root, &folder.child(name)?)?
        };
        let bytes =
            match file.ok_or_else(|| fail("is a link that leads out of the project"))?.read(cx, limits::TEXT_FILE)? {
                Content::Absent => return Ok(Config { path, parsed: Arc::new(Parsed::of("{}")) }),
                Content::Refused(cause) => return Err(fail(&cause)),
                Content::Bytes(bytes) => bytes,
            };
        let (parsed, _) = root.share_parsed(cx.run, &bytes, "", |text, _| Parsed::of(text));
        match &parsed.0 {
            Ok(_) => Ok(Config { path, parsed }),
            Err(cause) => Err(fail(cause)),
        }
    })
}

fn members(config: &Config) -> Object<'_> {
    config.parsed.0.as_ref().ok().and_then(|object| object.value().object()).unwrap_or_default()
}

/// The shared config that counts, from the project's top folder. It need not exist.
pub fn shared_path(cx: &mut Cx, root: &Entry, version: Version) -> Result<String> {
    Ok(Path::new(folder_with(cx, root, SHARED, version)?).join(SHARED).to_string_lossy().into())
}

/// One member of the shared config.
pub fn shared_member(cx: &mut Cx, root: &Entry, version: Version, key: &str) -> Result<Option<Opaque>> {
    Ok(members(&read(cx, root, SHARED, version)?).unless_null(key).map(|value| value.to_opaque()))
}

pub fn settings(cx: &mut Cx, main_checkout: &Entry, version: Version) -> Result<Arc<Settings>> {
    cx.memo((main_checkout.clone(), version), |cx, (root, version)| {
        let (shared, local) = (read(cx, root, SHARED, *version)?, read(cx, root, LOCAL, *version)?);
        let files = [&local, &shared].map(|config| (&config.path, members(config)));
        let find = |key: &str| {
            files.iter().find_map(|(path, file)| Some((path, file.get(key)?))).filter(|(_, value)| !value.is_null())
        };
        let main_branch = find("mainBranch").map(|(path, value)| {
            let not_text = || Error::config(format!("mainBranch in {} is not text; name one branch", path.display()));
            value.text().map(|branch| text::trim(&branch).to_string()).ok_or_else(not_text)
        });
        let name = main_branch.transpose()?.filter(|branch| !branch.is_empty());
        Ok(Arc::new(Settings {
            main: find("main").and_then(|(_, value)| value.text()).unwrap_or_default().into(),
            main_branch: MainBranch { name, config: shared.path.as_path().into() },
            branch_prefix: find("branchPrefix")
                .map_or(Some("node/".into()), |(_, value)| value.text().map(String::from)),
        }))
    })
}

pub fn identity(cx: &mut Cx, root: &Entry, version: Version) -> Result<Arc<Identity>> {
    cx.memo((root.clone(), version), |cx, (root, version)| {
        let config = read(cx, root, SHARED, *version)?;
        let dashboard = members(&config).object("dashboard").unwrap_or_default();
        let value = |key: &str| {
            dashboard.text(key).map(|value| text::trim(&value).to_string()).filter(|value| !value.is_empty())
        };
        let icon = match value("icon").as_deref() {
            Some("rocket" | "mdi/rocket-launch") => "mdi:rocket-launch".into(),
            Some("layers") => "gateway".into(),
            Some("default") | None => "spexcode".into(),
            Some(other) => other.into(),
        };
        Ok(Arc::new(Identity { title: value("title").unwrap_or_else(|| root.name().display().to_string()), icon }))
    })
}
