//! `spexcode.json` and `spexcode.local.json`.

use std::sync::Arc;

use super::view::follow_within;
use crate::base::json::{Document, Object, Opaque};
use crate::base::{Error, Result, limits, text};
use crate::inputs::{Content, Entry};
use crate::memo::Cx;
pub use crate::types::Identity;

const SHARED: &str = "spexcode.json";
const LOCAL: &str = "spexcode.local.json";

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// Empty unless it is set.
    pub main: String,
    pub main_branch: Option<String>,
    /// `None` matches no branch.
    pub branch_prefix: Option<String>,
}

/// A file's object, or why it has none.
#[derive(PartialEq, Eq)]
struct Config(Result<Opaque, String>);

impl Config {
    fn parse(text: &str) -> Self {
        Self(match Document::parse(text) {
            Ok(document) if document.root().is_object() => Ok(document.root().to_opaque()),
            Ok(_) => Err("does not hold a JSON object".into()),
            Err(cause) => Err(format!("is not valid JSON ({cause})")),
        })
    }
}

/// A missing file is an empty object.
fn read(cx: &mut Cx, root: &Entry, name: &'static str) -> Result<Arc<Config>> {
    cx.memo((root.clone(), name), |cx, (root, name)| {
        let fail =
            |cause: &str| Error::config(format!("{} {cause}; mend it or remove it", root.path().join(name).display()));
        // The local file is its user's own, and may well be a link into their home folder.
        let file =
            if *name == LOCAL { Some(root.resolve(cx, name)?) } else { follow_within(cx, root, &root.child(name)?)? };
        let bytes =
            match file.ok_or_else(|| fail("is a link that leads out of the project"))?.read(cx, limits::TEXT_FILE)? {
                Content::Absent => return Ok(Arc::new(Config::parse("{}"))),
                Content::Refused(cause) => return Err(fail(&cause)),
                Content::Bytes(bytes) => bytes,
            };
        let (config, _) = root.share_parsed(cx.run, &bytes, "", |text, _| Config::parse(text));
        match &config.0 {
            Ok(_) => Ok(config),
            Err(cause) => Err(fail(cause)),
        }
    })
}

fn members(config: &Config) -> Object<'_> {
    config.0.as_ref().ok().and_then(|object| object.value().object()).unwrap_or_default()
}

pub fn settings(cx: &mut Cx, main_checkout: &Entry) -> Result<Arc<Settings>> {
    cx.memo(main_checkout.clone(), |cx, root| {
        let (shared, local) = (read(cx, root, SHARED)?, read(cx, root, LOCAL)?);
        let files = [(LOCAL, members(&local)), (SHARED, members(&shared))];
        let find = |key: &str| {
            files.iter().find_map(|(name, file)| Some((name, file.get(key)?))).filter(|(_, value)| !value.is_null())
        };
        let main_branch = find("mainBranch").map(|(name, value)| {
            let not_text = || {
                Error::config(format!(
                    "mainBranch in {} is not text; name one branch",
                    root.path().join(name).display()
                ))
            };
            value.text().map(|branch| text::trim(&branch).to_string()).ok_or_else(not_text)
        });
        Ok(Arc::new(Settings {
            main: find("main").and_then(|(_, value)| value.text()).unwrap_or_default().into(),
            main_branch: main_branch.transpose()?.filter(|branch| !branch.is_empty()),
            branch_prefix: find("branchPrefix")
                .map_or(Some("node/".into()), |(_, value)| value.text().map(String::from)),
        }))
    })
}

pub fn identity(cx: &mut Cx, root: &Entry) -> Result<Arc<Identity>> {
    cx.memo(root.clone(), |cx, root| {
        let config = read(cx, root, SHARED)?;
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
