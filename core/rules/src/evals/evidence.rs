use std::ffi::OsStr;

use crate::base::{ByAddress, Result};
use crate::inputs::{Entry, Listed};
use crate::memo::Cx;

/// The names in the evidence store. A hash is only ever looked up among them, never used as a path.
pub type Evidence = ByAddress<Box<OsStr>, ()>;

pub fn stored(cx: &mut Cx, common: &Entry) -> Result<Evidence> {
    let names = cx.memo(common.clone(), |cx, common| {
        let folder = common.resolve(cx, "spexcode/evidence")?;
        let listing = folder.listing(cx)?;
        cx.map_values(&folder, &listing.names, |cx, folder, name, listed| {
            Ok((*listed != Listed::Link || folder.resolve(cx, &**name)?.exists(cx)).then_some(()))
        })
    })?;
    Ok(names.by_address())
}
