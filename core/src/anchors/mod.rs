//! Selectors: whether the commits since a reading have reached the named units of a file.

mod hits;
mod units;

use std::sync::Arc;

use boardcache_syntax::Language;
use once_cell::sync::OnceCell;

use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, Map, Result, Run, Shared, limits, text};
use crate::git::os_path;
use crate::git::tree::Item;
use crate::history::touches::Past;
use crate::history::{Blobs, CommitId, History};
use crate::inputs::{Content, Entry};
use crate::memo::Cx;
pub use hits::{FileVersions, Hits};
use units::{Unit, Unparsed, name_key};

/// A file that selectors point into, as it was when it was read.
pub struct SourceFile {
    path: std::path::PathBuf,
    /// Its language and bytes, or why it has no units.
    text: Result<(Language, Arc<Vec<u8>>), String>,
    /// The names of its units in ascending order, or why it has none.
    names: OnceCell<Result<Vec<u64>, Unparsed>>,
}

/// The file at `path` under `root`.
pub fn source(cx: &mut Cx, root: &Entry, path: &str) -> Result<Shared<SourceFile>> {
    cx.memo((root.clone(), path.to_string()), |cx, (root, path)| {
        let is_inside = !path.starts_with('/') && path.split('/').all(|name| name != "..");
        SourceFile::of(root, path, || {
            if is_inside {
                root.resolve(cx, path)?.read(cx, limits::SOURCE_FILE)
            } else {
                Ok(Content::Refused("is outside the project".into()))
            }
        })
    })
}

/// The same for the version that a commit holds, which is `item`.
pub fn stored_source(
    cx: &mut Cx,
    history: &Shared<History>,
    root: &Entry,
    path: &str,
    item: Option<Item>,
) -> Result<Shared<SourceFile>> {
    cx.memo((history.clone(), root.clone(), path.to_string(), item), |cx, (history, root, path, item)| {
        SourceFile::of(root, path, || {
            Ok(match Blobs::of(history, cx.run).text(*item, path.as_bytes())? {
                _ if item.is_none() => Content::Absent,
                Some(bytes) if bytes.len() as u64 > limits::SOURCE_FILE => Content::too_large(limits::SOURCE_FILE),
                Some(bytes) => Content::Bytes(bytes),
                None => Content::Refused("cannot be read from the repository".into()),
            })
        })
    })
}

impl SourceFile {
    fn of(root: &Entry, path: &str, read: impl FnOnce() -> Result<Content>) -> Result<Shared<Self>> {
        let text = match Language::of_path(path.as_bytes()) {
            None => Err("is not in a language that selectors support".into()),
            Some(language) => match read()? {
                Content::Bytes(bytes) => Ok((language, root.share_bytes(bytes))),
                Content::Refused(cause) => Err(cause),
                Content::Absent => Err("does not exist".into()),
            },
        };
        let path = root.path().join(os_path(path.trim_start_matches('/').as_bytes()));
        Ok(Shared::new(Self { path, text, names: OnceCell::new() }))
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    /// What is wrong with each of these selectors in the file.
    pub fn faults(&self, versions: &mut FileVersions, selectors: &[String]) -> Result<Vec<Diagnostic>> {
        let (language, bytes) = match &self.text {
            Ok(text) => text,
            Err(cause) => {
                let cause = format!("a selector names something in this file, but the file {cause}");
                return Ok(vec![Diagnostic::new(
                    DiagnosticCode::SourceUnreadable,
                    &self.path,
                    cause,
                    "correct the path or the file, or list the path without its `#name`",
                )]);
            }
        };
        let sorted_names = |units: Arc<[Unit]>| {
            let mut names: Vec<_> = units.iter().map(|unit| unit.name).collect();
            names.sort_unstable();
            names
        };
        let names =
            self.names.get_or_try_init(|| versions.units_on_disk(*language, bytes).map(|it| it.map(sorted_names)))?;
        let names = match names {
            Ok(names) => names,
            Err(unparsed) => return Ok(vec![unparsed.diagnostic(&self.path, *language)]),
        };
        let fault = |selector: &String| {
            let key = name_key(selector);
            let (code, cause) = match names.partition_point(|name| *name <= key)
                - names.partition_point(|name| *name < key)
            {
                0 => (DiagnosticCode::SelectorDead, "is dead: this file declares nothing of that name"),
                1 => return None,
                _ => (DiagnosticCode::SelectorAmbiguous, "is ambiguous: this file declares that name more than once"),
            };
            Some(Diagnostic::new(
                code,
                &self.path,
                format!("the selector {} {cause}", quoted(selector)),
                "after `#`, name one function, class or other declaration, or list the path alone",
            ))
        };
        Ok(selectors.iter().filter_map(fault).collect())
    }
}

/// Is this entry stale for a reading at `since`, given that its window is not empty?
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question<'a> {
    pub source: &'a Shared<SourceFile>,
    pub past: Shared<Past>,
    pub selectors: &'a [String],
    pub since: CommitId,
}

pub struct Staleness {
    pub stale: bool,
    /// The selectors that do not work.
    pub faults: Vec<Diagnostic>,
}

/// Groups work by file, largest first, and does it in parallel. Each version of a file is then parsed once.
fn by_file<'a, T: Sync, U: Send>(
    run: &Run,
    history: &History,
    items: Vec<T>,
    source_of: impl Fn(&T) -> &'a Shared<SourceFile>,
    work: impl Fn(&mut FileVersions, &T) -> Result<U> + Sync,
) -> Result<Vec<(T, U)>> {
    let mut files: Map<&Shared<SourceFile>, Vec<T>> = Map::default();
    items.into_iter().for_each(|item| files.entry(source_of(&item)).or_default().push(item));
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_by_key(|(source, _)| std::cmp::Reverse(source.text.as_ref().map_or(0, |(_, bytes)| bytes.len())));
    let results = run.map_long(&files, |(_, items)| {
        let mut versions = FileVersions::new(run, history);
        items.iter().map(|item| work(&mut versions, item)).collect::<Result<Vec<_>>>()
    });
    let results = results.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(files.into_iter().flat_map(|(_, items)| items).zip(results.into_iter().flatten()).collect())
}

pub fn answer<'a>(run: &Run, history: &History, questions: Vec<Question<'a>>) -> Result<Map<Question<'a>, Staleness>> {
    let answers = by_file(
        run,
        history,
        text::distinct(questions),
        |question| question.source,
        |versions, question| {
            let faults = question.source.faults(versions, question.selectors)?;
            let names: Vec<_> = question.selectors.iter().map(|selector| name_key(selector)).collect();
            let seen = history.ancestors(question.since);
            Ok(Staleness {
                stale: !faults.is_empty() || versions.any_hit(question.past.window(&seen), &names)?,
                faults,
            })
        },
    )?;
    Ok(answers.into_iter().collect())
}

/// What is wrong with these selectors in their files on disk.
pub fn check<'a>(
    run: &Run,
    history: &History,
    entries: Vec<(&'a Shared<SourceFile>, &'a [String])>,
) -> Result<Vec<Diagnostic>> {
    let found = by_file(
        run,
        history,
        entries,
        |(source, _)| source,
        |versions, (source, selectors)| source.faults(versions, selectors),
    )?;
    Ok(found.into_iter().flat_map(|(_, faults)| faults).collect())
}
