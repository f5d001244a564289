//! Which parts of the disk are the served project's, and which are a session's. It decides what is watched first when
//! watches run short, and where a watch of a whole subtree starts. It never decides what is read or checked.

use std::path::{Path, PathBuf};

use crate::base::Map;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Project,
    Session,
    /// The folder is the project's, and each folder in it is one session's.
    HoldsSessions,
}

/// By their top folders. Where one lies in another, a path belongs to the inner one.
#[derive(Default, PartialEq, Eq)]
pub struct Areas(Map<PathBuf, Area>);

impl Areas {
    /// The first word on a folder stands.
    pub fn add(&mut self, top: &Path, area: Area) {
        self.0.entry(top.into()).or_insert(area);
    }

    /// The top of the outermost area that holds the path.
    pub fn outermost<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().filter(|folder| self.0.contains_key(*folder)).last()
    }

    /// The top of the session's area that holds the path.
    pub fn session_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let mut below = None;
        for folder in path.ancestors() {
            match self.0.get(folder) {
                Some(Area::Project) => return None,
                Some(Area::Session) => return Some(folder),
                Some(Area::HoldsSessions) => return below,
                None => below = Some(folder),
            }
        }
        None
    }
}
