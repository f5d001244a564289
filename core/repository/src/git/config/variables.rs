//! The settings that environment variables carry. Git ranks them with those of `git -c`.

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use bstr::ByteSlice;

use super::settings::{Section, Setting, Settings, parse_flag};
use crate::base::{Error, ErrorExt, Result};
use crate::inputs::Environment;

const COUNT: &str = "GIT_CONFIG_COUNT";
const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";

fn invalid(variable: &str, cause: &str) -> Error {
    Error::repository(format!("the environment variable {variable} {cause}; git refuses it too, so correct it"))
}

/// False if the variable is not set.
pub fn flag(environment: &Environment, variable: &str) -> Result<bool> {
    let value = environment.get(variable).unwrap_or_default();
    parse_flag(value.as_bytes()).ok_or_else(|| invalid(variable, "is neither true nor false"))
}

pub fn settings(environment: &Environment) -> Result<Settings> {
    let mut settings = Vec::new();
    if let Some(count) = environment.get(COUNT) {
        let count = count.to_string_lossy().trim_ascii_start().parse::<u32>();
        for index in 0..count.map_err(|_| invalid(COUNT, "is not a number"))? {
            let required = |name: &str| environment.get_even_empty(name).ok_or_else(|| invalid(name, "is missing"));
            let variable = format!("GIT_CONFIG_KEY_{index}");
            let (key, value) = (required(&variable)?, required(&format!("GIT_CONFIG_VALUE_{index}"))?);
            let setting = setting(&variable, key.as_bytes(), Some(value.as_bytes().into()));
            settings.push(Arc::new(setting.ok_or_else(|| invalid(&variable, "is not a config key"))?));
        }
    }
    let mut rest = environment.get(PARAMETERS).unwrap_or_default().as_bytes();
    while !rest.is_empty() {
        settings.push(Arc::new(take_parameter(&mut rest).ok_or_else(|| invalid(PARAMETERS, "is malformed"))?));
        while rest.first().is_some_and(|&byte| is_space(byte)) {
            rest = &rest[1..];
        }
    }
    Ok(Settings(settings))
}

/// `'key'='value'` or `'key'=`, or as older releases write them, `'key=value'` or `'key'`.
fn take_parameter(rest: &mut &[u8]) -> Option<Setting> {
    let first = take_quoted(rest)?;
    let setting = if let Some(after) = rest.strip_prefix(b"=") {
        *rest = after;
        let value = if rest.starts_with(b"'") { Some(take_quoted(rest)?) } else { None };
        setting(PARAMETERS, &first, value)
    } else if let Some((key, value)) = first.split_once_str("=") {
        setting(PARAMETERS, key.trim_ascii(), Some(value.into()))
    } else {
        setting(PARAMETERS, first.trim_ascii(), None)
    };
    if rest.first().is_none_or(|&byte| is_space(byte)) { setting } else { None }
}

/// A word in the shell's single quotes, in which `'\''` stands for `'` and `'\!'` for `!`.
fn take_quoted(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let mut word = Vec::new();
    loop {
        let (part, after) = rest.strip_prefix(b"'")?.split_once_str("'")?;
        word.extend_from_slice(part);
        if let [b'\\', escaped @ (b'\'' | b'!'), b'\'', ..] = after {
            word.push(*escaped);
            *rest = &after[2..];
        } else {
            *rest = after;
            return Some(word);
        }
    }
}

fn setting(variable: &str, key: &[u8], value: Option<Vec<u8>>) -> Option<Setting> {
    let (whole, name) = key.rsplit_once_str(".")?;
    let section = Arc::new(Section::new(whole, &variable.into()));
    let has_names = name.first()?.is_ascii_alphabetic() && section.name.bytes().chain(name.bytes()).all(is_name_byte);
    if !has_names || whole.is_empty() || whole.contains(&b'\n') {
        return None;
    }
    Some(Setting { section, name: name.to_str_lossy().to_ascii_lowercase(), value })
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}
