//! The files beside a record: `prompt`, `files.json` and `web.json`.

use std::sync::Arc;

use base64::Engine;
use sha2::{Digest, Sha256};

use crate::base::json::Document;
use crate::base::{DiagnosticCode, Result, limits, text};
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::types::WebPage;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Artifacts {
    pub prompt_preview: Option<String>,
    pub files: Vec<String>,
    pub web: Vec<WebPage>,
}

/// An id is only ever one folder's name, and links are not followed, so nothing outside the store is read.
pub fn of(cx: &mut Cx, store: &Entry, id: &str) -> Result<Arc<Artifacts>> {
    if id.contains('/') || matches!(id, "" | "." | "..") {
        return Ok(Arc::default());
    }
    cx.memo(store.child(id)?, |cx, folder| {
        let prompt = folder.child("prompt")?.parse(cx, limits::TEXT_FILE, |text, _| preview(text))?;
        let key = |url: &str| base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(Sha256::digest(url));
        Ok(Arc::new(Artifacts {
            prompt_preview: prompt.filter(|preview| !preview.is_empty()),
            files: list(cx, &folder.child("files.json")?, "it is not a JSON list of absolute paths", |path| {
                path.starts_with('/')
            })?,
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
            flaws.add(DiagnosticCode::ArtifactMalformed, 0, cause, "mend or remove it");
        }
        text::distinct(items.unwrap_or_default())
    })?;
    Ok(parsed.unwrap_or_default())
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
