//! Git's rule on repositories of other users, so that a board is served exactly where `git` would answer.

use std::path::Path;

use crate::base::{Error, ErrorExt, Result};
use crate::git::config;
use crate::inputs::{Entry, Environment};
use crate::memo::Cx;

/// Fails unless the user owns all of `owned`, or `safe.directory` allows `top`. `start` is where git would be run.
///
/// It reads nothing of the repository, whose config may be looked at only once this has passed.
pub fn check(cx: &mut Cx, environment: &Environment, start: &Entry, top: &Entry, owned: &[&Entry]) -> Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let invoker: Option<u32> =
        if user == 0 { environment.text("SUDO_UID").and_then(|id| id.parse().ok()) } else { None };
    let foreign = owned.iter().find(|entry| {
        let owner = entry.owner(cx);
        owner != user && Some(owner) != invoker
    });
    let Some(foreign) = foreign else { return Ok(()) };
    if is_declared_safe(cx, environment, start, top)? {
        return Ok(());
    }
    Err(Error::repository(format!(
        "{} belongs to another user; if you trust it, run `git config --global --add safe.directory {}`",
        foreign.path().display(),
        top.path().display()
    )))
}

fn is_declared_safe(cx: &mut Cx, environment: &Environment, start: &Entry, top: &Entry) -> Result<bool> {
    let mut is_safe = false;
    for setting in config::protected_settings(cx, environment, start)?.all("safe.directory") {
        match setting.value.as_deref() {
            // An empty value takes back all before it.
            None | Some(b"") => is_safe = false,
            Some(b"*") => is_safe = true,
            Some(_) => is_safe |= allows(cx, &setting.path(environment)?, start, top)?,
        }
    }
    Ok(is_safe)
}

fn allows(cx: &mut Cx, allowed: &Path, start: &Entry, top: &Entry) -> Result<bool> {
    if allowed.is_relative() {
        return Ok(allowed.as_os_str() == "." && start == top);
    }
    if allowed.ends_with("*") {
        let folder = start.resolve(cx, allowed.with_file_name(""))?;
        return Ok(*top != folder && top.is_within(&folder));
    }
    Ok(start.resolve(cx, allowed)? == *top)
}
