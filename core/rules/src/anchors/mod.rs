//! Selectors: whether the commits since a reading have reached the named definitions of a file.

mod definitions;
mod hits;

use std::sync::Arc;

use boardcache_syntax::Language;
use once_cell::sync::OnceCell;

use crate::base::diagnostic::quoted;
use crate::base::{Diagnostic, DiagnosticCode, DiagnosticExt, Map, Result, Run, Set, Shared, limits, text};
use crate::git::tree::{Item, Mode};
use crate::git::{Oid, os_path};
use crate::history::touches::Past;
use crate::history::{CommitId, History};
use crate::inputs::{Content, Entry};
use crate::memo::Cx;
use definitions::{Definition, Unparsed, name_key};
pub use hits::{FileVersions, Hits};

const ABSENT: &str = "does not exist";

/// A file that selectors point into, as it was when it was read.
pub struct SourceFile {
    path: std::path::PathBuf,
    /// Its language and text, or why it has no definitions.
    text: Result<(Language, Text), String>,
    /// Its definitions in ascending order of name, or why it has none.
    definitions: OnceCell<Result<Vec<Definition>, Unparsed>>,
}

enum Text {
    Read(Arc<Vec<u8>>),
    /// A blob, with its path in the repository. It is read only if its definitions are not known.
    Stored(Item, Box<str>),
}

/// The file at `path` under `root`.
pub fn source(cx: &mut Cx, root: &Entry, path: &str) -> Result<Shared<SourceFile>> {
    cx.memo((root.clone(), path.to_string()), |cx, (root, path)| {
        SourceFile::of(root, path, || {
            let Some(file) = inside(cx, root, path)? else { return Ok(Err("is outside the project".into())) };
            if let Some(id) = file.content_id(cx)?.and_then(|id| Oid::try_from(&id[..]).ok()) {
                return Ok(Ok(Text::Stored(Item { mode: Mode::File, id }, path[..].into())));
            }
            Ok(match file.read(cx, limits::SOURCE_FILE)? {
                Content::Bytes(bytes) => Ok(Text::Read(root.share_bytes(bytes))),
                Content::Refused(cause) => Err(cause),
                Content::Absent => Err(ABSENT.into()),
            })
        })
    })
}

fn inside(cx: &mut Cx, root: &Entry, path: &str) -> Result<Option<Entry>> {
    let is_inside = !path.starts_with('/') && path.split('/').all(|name| name != "..");
    is_inside.then(|| root.resolve(cx, path)).transpose()
}

/// Those of the selectors whose definition holds this line of the file, counted from 1. If the file has no definitions, none can be
/// ruled out. It needs no history.
pub fn holding_line(cx: &mut Cx, root: &Entry, path: &str, line: u32, selectors: &[String]) -> Result<Vec<String>> {
    let definitions = cx.memo((root.clone(), path.to_string()), |cx, (root, path)| {
        let Some((language, file)) = Language::of_path(path.as_bytes()).zip(inside(cx, root, path)?) else {
            return Ok(None);
        };
        let Some(bytes) = file.read(cx, limits::SOURCE_FILE)?.bytes() else { return Ok(None) };
        Ok(definitions::parse(cx.run, &mut Default::default(), language, &bytes)?.ok())
    })?;
    let Some(definitions) = definitions else { return Ok(selectors.to_vec()) };
    let around =
        definitions.iter().filter(|definition| (definition.first_line + 1..=definition.last_line + 1).contains(&line));
    let names: Set<u64> = around.map(|definition| definition.name).collect();
    Ok(selectors.iter().filter(|selector| names.contains(&name_key(selector))).cloned().collect())
}

/// [`source`] for the version that a commit holds, which is `item`.
pub fn stored_source(
    cx: &mut Cx,
    history: &Shared<History>,
    root: &Entry,
    path: &str,
    item: Option<Item>,
) -> Result<Shared<SourceFile>> {
    cx.memo((history.clone(), root.clone(), path.to_string(), item), |_, (_, root, path, item)| {
        SourceFile::of(root, path, || Ok(item.map(|item| Text::Stored(item, path[..].into())).ok_or(ABSENT.into())))
    })
}

impl SourceFile {
    fn of(root: &Entry, path: &str, read: impl FnOnce() -> Result<Result<Text, String>>) -> Result<Shared<Self>> {
        let text = match Language::of_path(path.as_bytes()) {
            None => Err("is not in a language that selectors support".into()),
            Some(language) => read()?.map(|text| (language, text)),
        };
        let path = root.path().join(os_path(path.trim_start_matches('/').as_bytes()));
        Ok(Shared::new(Self { path, text, definitions: OnceCell::new() }))
    }

    fn definitions(&self, versions: &mut FileVersions) -> Result<Result<&[Definition], Diagnostic>> {
        let unreadable = |cause: &str| {
            Diagnostic::new(
                DiagnosticCode::SourceUnreadable,
                &self.path,
                format!("a selector names something in this file, but the file {cause}"),
                "correct the path or the file, or list the path without its `#name`",
            )
        };
        let (language, text) = match &self.text {
            Ok((language, text)) => (*language, text),
            Err(cause) => return Ok(Err(unreadable(cause))),
        };
        let definitions = match self.definitions.get() {
            Some(known) => known,
            None => {
                let unsorted = match text {
                    Text::Read(bytes) => versions.definitions_on_disk(language, bytes)?,
                    Text::Stored(item, path) => match versions.definitions_of_blob(language, *item, path)? {
                        Ok(definitions) => definitions,
                        // It is not kept, since the blob may yet be fetched.
                        Err(cause) => return Ok(Err(unreadable(&cause))),
                    },
                };
                let mut sorted = unsorted.map(|definitions| definitions.to_vec());
                sorted
                    .iter_mut()
                    .for_each(|definitions| definitions.sort_unstable_by_key(|definition| definition.name));
                self.definitions.get_or_init(|| sorted)
            }
        };
        Ok(definitions.as_deref().map_err(|unparsed| unparsed.diagnostic(&self.path, language)))
    }

    /// What is wrong with the file itself, or else with each of these selectors in it.
    pub fn faults(&self, versions: &mut FileVersions, selectors: &[String]) -> Result<Vec<Diagnostic>> {
        let definitions = match self.definitions(versions)? {
            Ok(definitions) => definitions,
            Err(fault) => return Ok(vec![fault]),
        };
        let fault = |selector: &String| {
            let (code, cause) = match named(definitions, selector) {
                [] => (DiagnosticCode::SelectorDead, "is dead: this file declares nothing of that name"),
                [_] => return None,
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

    /// Whether the selector names a type that has no behaviour.
    pub fn is_type_only(&self, versions: &mut FileVersions, selector: &str) -> Result<bool> {
        Ok(self
            .definitions(versions)?
            .is_ok_and(|definitions| named(definitions, selector).iter().any(|it| it.is_type_only)))
    }
}

/// `definitions` are in ascending order of name.
fn named<'a>(definitions: &'a [Definition], selector: &str) -> &'a [Definition] {
    let key = name_key(selector);
    &definitions[definitions.partition_point(|definition| definition.name < key)
        ..definitions.partition_point(|definition| definition.name <= key)]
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
    files.sort_by_key(|(source, _)| {
        std::cmp::Reverse(match &source.text {
            Ok((_, Text::Read(bytes))) => bytes.len(),
            _ => 0,
        })
    });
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
