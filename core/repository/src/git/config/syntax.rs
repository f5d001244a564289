//! One config file. Includes are settings like any other here.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_config::parse::{EventRef, Events};

use super::settings::{Section, Setting, Settings};
use crate::base::{Error, ErrorExt, Result, limits};
use crate::inputs::{Content, Entry, Kind};
use crate::memo::Cx;

#[derive(Clone, PartialEq, Eq)]
pub enum File {
    Absent,
    Read(Arc<Settings>),
    /// Git passes over such a file in some places, and fails in others.
    Unreadable(Error),
}

pub fn read(cx: &mut Cx, folder: &Entry, path: &Path) -> Result<File> {
    // The usual way to turn a file off. It is left out of the record, so that `/dev` is not watched.
    if path == "/dev/null" || path.as_os_str().is_empty() {
        return Ok(File::Absent);
    }
    let file = folder.resolve(cx, path)?;
    cx.memo(file, |cx, file| {
        let origin = file.path().display();
        match file.read(cx, limits::TEXT_FILE)? {
            Content::Absent => Ok(File::Absent),
            Content::Refused(_) if file.path() == "/dev/null" => Ok(File::Absent),
            Content::Refused(cause) => {
                let error = Error::repository(format!("{origin} {cause}; git needs it too, so make it readable"));
                let is_too_large = file.kind(cx) == Kind::File && file.stamp(cx).size > limits::TEXT_FILE;
                if is_too_large { Err(error) } else { Ok(File::Unreadable(error)) }
            }
            Content::Bytes(bytes) => match parse(&bytes, origin.to_string().into()) {
                Ok(settings) => Ok(File::Read(Arc::new(settings))),
                // The line is not quoted, since it may hold a token.
                Err(line) => Err(Error::repository(format!("{origin}:{line} is not valid git config; correct it"))),
            },
        }
    })
}

/// The error is the number of the first bad line.
fn parse(bytes: &[u8], origin: Arc<str>) -> Result<Settings, usize> {
    let events = Events::from_bytes(bytes, None).map_err(|error| error.line_number())?;
    let mut section = Arc::new(Section::new(b"", &origin));
    // `written` is `None` for a name with no `=`, which means true.
    let (mut settings, mut name, mut written) = (Vec::new(), String::new(), None::<Vec<u8>>);
    for event in events.iter() {
        match event {
            EventRef::SectionHeader { name, separator, subsection_name } => {
                // The older form, `[name.subsection]`, has no case.
                let is_older = separator.is_some_and(|separator| separator == ".");
                let subsection = subsection_name.map(|it| if is_older { it.to_ascii_lowercase() } else { it.to_vec() });
                let parts = [name.to_ascii_lowercase()].into_iter().chain(subsection);
                section = Arc::new(Section::new(&bstr::join(".", parts), &origin));
            }
            EventRef::SectionValueName(given) => name = given.to_str_lossy().to_ascii_lowercase(),
            EventRef::KeyValueSeparator => written = Some(Vec::new()),
            EventRef::ValueNotDone(part) => written.get_or_insert_default().extend_from_slice(part),
            EventRef::Value(end) | EventRef::ValueDone(end) => {
                let value = written.take().map(|start| {
                    let value = gix_config::value::normalize([&start[..], end.as_bytes()].concat().as_bstr()).to_vec();
                    // Git's values are C strings.
                    value[..value.find_byte(0).unwrap_or(value.len())].to_vec()
                });
                settings.push(Arc::new(Setting { section: section.clone(), name: name.clone(), value }));
            }
            EventRef::Comment { .. } | EventRef::Newline(_) | EventRef::Whitespace(_) => {}
        }
    }
    Ok(Settings(settings))
}
