//! The files beside a record: `prompt`, `files.json`, `web.json` and `widgets.json`.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use sha2::{Digest, Sha256};

use super::store::Store;
use crate::base::json::{Document, Number, Value};
use crate::base::{DiagnosticCode, Map, Result, limits, text};
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::types::{UploadedFile, WebPage, Widget};

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Artifacts {
    pub prompt_preview: Option<String>,
    pub files: Vec<String>,
    pub web: Vec<WebPage>,
    pub uploads: Vec<UploadedFile>,
    pub widgets: Vec<Widget>,
}

/// An id is only ever one folder's name, and links are not followed, so nothing outside the store is read.
pub fn of(cx: &mut Cx, store: &Store, id: &str) -> Result<Arc<Artifacts>> {
    if id.contains('/') || matches!(id, "" | "." | "..") {
        return Ok(Arc::default());
    }
    cx.memo((store.folder.child(id)?, store.clone()), |cx, (folder, store)| {
        let prompt = folder.child("prompt")?.parse(cx, limits::TEXT_FILE, |text, _| preview(text))?;
        let key = |url: &str| base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(Sha256::digest(url));
        let is_absolute = |path: &str| path.starts_with('/');
        let files = list(cx, &folder.child("files.json")?, "it is not a JSON list of absolute paths", is_absolute)?;
        let has_extras = store.version.rules().has_session_extras;
        Ok(Arc::new(Artifacts {
            prompt_preview: prompt.filter(|preview| !preview.is_empty()),
            uploads: files.iter().filter_map(|path| upload(path, &store.uploads)).collect(),
            widgets: if has_extras { widgets(cx, &folder.child("widgets.json")?)? } else { Vec::new() },
            files,
            web: list(cx, &folder.child("web.json")?, "it is not a JSON list of loopback URLs", is_local_page)?
                .into_iter()
                .map(|url| WebPage { key: key(&url), url })
                .collect(),
        }))
    })
}

fn list(cx: &mut Cx, file: &Entry, cause: &str, is_valid: fn(&str) -> bool) -> Result<Vec<String>> {
    let parsed = file.parse(cx, limits::TEXT_FILE, |text, flaws| {
        let items = Document::parse(text).ok().and_then(|document| {
            let items = document.root().list()?.into_iter();
            items.map(|item| item.text().filter(|text| is_valid(text)).map(String::from)).collect::<Option<Vec<_>>>()
        });
        if items.is_none() {
            flaws.add(DiagnosticCode::ArtifactMalformed, 0, cause, "fix or remove it");
        }
        text::distinct(items.unwrap_or_default())
    })?;
    Ok(parsed.unwrap_or_default())
}

/// An upload lies directly in `folder`, and is named `TIME-UUID-NAME`. TIME is milliseconds in base 36.
fn upload(path: &str, folder: &Path) -> Option<UploadedFile> {
    let (_, file_name) = path.rsplit_once('/').filter(|(parent, _)| Path::new(parent) == folder)?;
    let (time, rest) = file_name.split_once('-').filter(|(time, _)| !time.is_empty())?;
    let (id, rest) = rest.split_at_checked(36)?;
    let name = rest.strip_prefix('-').filter(|name| !name.is_empty())?;
    let is_well_named = uuid::Uuid::try_parse(id).is_ok()
        && ![time, id].iter().any(|part| part.contains(char::is_uppercase))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    let uploaded_at = time.chars().try_fold(0.0, |sum, digit| Some(sum * 36.0 + f64::from(digit.to_digit(36)?)))?;
    (is_well_named && uploaded_at.is_finite()).then(|| UploadedFile {
        path: path.into(),
        name: name.into(),
        uploaded_at: Number(uploaded_at),
    })
}

fn widgets(cx: &mut Cx, file: &Entry) -> Result<Vec<Widget>> {
    let parsed = file.parse(cx, limits::TEXT_FILE, |text, flaws| {
        let widgets = Document::parse(text).ok().and_then(|document| {
            let by_name: Map<_, _> = document.root().object()?.0.into_iter().collect();
            by_name.iter().map(|(name, value)| widget(name, *value)).collect::<Option<Vec<_>>>()
        });
        if widgets.is_none() {
            let cause = "it is not a JSON object of widgets, each with a lower-case name and a `body`";
            flaws.add(DiagnosticCode::ArtifactMalformed, 0, cause, "fix or remove it");
        }
        widgets
    })?;
    let mut widgets = parsed.flatten().unwrap_or_default();
    widgets.sort_by(|a, b| text::dictionary_order(&a.name, &b.name));
    Ok(widgets)
}

fn widget(name: &str, value: Value) -> Option<Widget> {
    let is_name = (1..=64).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    let members = value.object().filter(|_| is_name)?;
    Some(Widget {
        name: name.into(),
        body: members.text("body")?.into(),
        state: members.get("state").unwrap_or(Value::NULL).into(),
        updated_at: members.text("updatedAt").unwrap_or_default().into(),
    })
}

fn is_local_page(text: &str) -> bool {
    url::Url::parse(text).is_ok_and(|url| {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port().unwrap_or(0));
        matches!(host, "localhost" | "127.0.0.1" | "[::1]") && text == format!("http://{host}:{port}{}", url.path())
    })
}

/// The first line that says something, cut to 60 UTF-16 units.
pub fn preview(text: &str) -> String {
    let is_link = |line: &str| {
        line.split_once("://").is_some_and(|(scheme, rest)| {
            ["http", "https", "git", "ssh"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
                && !rest.is_empty()
                && !rest.contains(text::is_space)
        })
    };
    let mut lines = text.split('\n').map(text::trim).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| !is_link(line)).or(lines.next()).unwrap_or_default();
    if text::utf16_prefix(line, 60) == line { line.into() } else { format!("{}…", text::utf16_prefix(line, 59)) }
}
