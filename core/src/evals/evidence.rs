use std::ffi::OsStr;
use std::sync::Arc;

use crate::base::{Result, Set, Shared};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;

/// The names in the evidence store. A hash is only ever looked up among them, never used as a path.
pub type Evidence = Shared<Set<Box<OsStr>>>;

pub fn stored(cx: &mut Cx, common: &Entry) -> Result<Evidence> {
    let names = cx.memo(common.clone(), |cx, common| {
        let folder = common.resolve(cx, "spexcode/evidence")?;
        let mut names = Set::default();
        for (name, listed) in &folder.listing(cx)?.names {
            if *listed != Listed::Link || folder.resolve(cx, &**name)?.exists(cx) {
                names.insert(name.clone());
            }
        }
        Ok(Arc::new(names))
    })?;
    Ok(Shared(names))
}

/// For a version that has no evals. It keeps its address from one build to the next.
pub fn none(cx: &mut Cx) -> Result<Evidence> {
    cx.memo((), |_, ()| Ok(Evidence::default()))
}
