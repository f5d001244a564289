//! Settings in the order that git meets them, and the meaning of their values.

use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_config::{Boolean, Integer};

use super::paths;
use crate::base::{Error, ErrorExt, Result};
use crate::inputs::Environment;

/// Marks a path that counts as not set if its file is missing.
const OPTIONAL: &[u8] = b":(optional)";

#[derive(Debug, PartialEq, Eq)]
pub struct Section {
    /// In lower case.
    pub name: String,
    pub subsection: Option<Vec<u8>>,
    /// The file or variable that holds it, for messages.
    pub origin: Arc<str>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Setting {
    pub section: Arc<Section>,
    /// In lower case.
    pub name: String,
    /// `None` for a name with no `=` after it.
    pub value: Option<Vec<u8>>,
}

impl Section {
    /// `whole` is a name and any subsection, which git joins with a dot. It takes all after the first dot for the subsection.
    pub fn new(whole: &[u8], origin: &Arc<str>) -> Self {
        let (name, subsection) = whole.split_once_str(".").map_or((whole, None), |(name, rest)| (name, Some(rest)));
        let name = name.to_str_lossy().to_ascii_lowercase();
        Self { name, subsection: subsection.map(Vec::from), origin: origin.clone() }
    }
}

impl Setting {
    /// `key` is a section and a name in lower case, as in `core.bare`.
    pub fn is(&self, key: &str) -> bool {
        self.section.subsection.is_none() && key.split_once('.') == Some((&self.section.name, &self.name))
    }

    /// The message names the key alone, since a value or a subsection may hold a token.
    pub fn invalid(&self, cause: &str) -> Error {
        let Section { name: section, origin, .. } = &*self.section;
        Error::repository(format!("{section}.{} in {origin} {cause}; git refuses it too, so correct it", self.name))
    }

    pub fn text(&self) -> Result<&[u8]> {
        self.value.as_deref().ok_or_else(|| self.invalid("has no value"))
    }

    pub fn flag(&self) -> Result<bool> {
        match &self.value {
            None => Ok(true),
            Some(value) => parse_flag(value).ok_or_else(|| self.invalid("is neither true nor false")),
        }
    }

    pub fn integer(&self) -> Result<i32> {
        parse_integer(self.text()?).ok_or_else(|| self.invalid("is not a number"))
    }

    pub fn is_optional_path(&self) -> bool {
        self.value.as_ref().is_some_and(|value| value.starts_with(OPTIONAL))
    }

    pub fn path(&self, environment: &Environment) -> Result<PathBuf> {
        let text = self.text()?;
        paths::expand(environment, text.strip_prefix(OPTIONAL).unwrap_or(text))
            .ok_or_else(|| self.invalid("starts with a home folder that is not known"))
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Settings(pub Vec<Arc<Setting>>);

impl Settings {
    /// See [`Setting::is`] for the form of `key`.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &Arc<Setting>> {
        self.0.iter().filter(move |setting| setting.is(key))
    }

    /// The values of `section.subsection.name`.
    pub fn values(&self, section: &str, subsection: &[u8], name: &str) -> Vec<&[u8]> {
        let in_section = |it: &Section| it.name == section && it.subsection.as_deref() == Some(subsection);
        let found = self.0.iter().filter(|setting| setting.name == name && in_section(&setting.section));
        found.filter_map(|setting| setting.value.as_deref()).collect()
    }

    /// The last value holds, but git refuses a bad one wherever it stands.
    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        let mut flag = default;
        for setting in self.all(key) {
            flag = setting.flag()?;
        }
        Ok(flag)
    }
}

pub fn parse_flag(value: &[u8]) -> Option<bool> {
    Boolean::from_text(value.as_bstr()).map(|word| word.0).or_else(|| Some(parse_integer(value)? != 0))
}

fn parse_integer(value: &[u8]) -> Option<i32> {
    Integer::from_bytes(value).ok()
}
