//! Parses files, once for all the views that hold the same bytes.

use std::any::Any;
use std::sync::Arc;

use super::Entry;
use crate::base::diagnostic::Flaws;
use crate::base::{Result, Run, text};
use crate::memo::Cx;

impl Entry {
    /// Reads, decodes and parses the file, and reports what is wrong with it.
    pub fn parse<T>(&self, cx: &mut Cx, limit: u64, parse: impl FnOnce(&str, &mut Flaws) -> T) -> Result<Option<T>> {
        let Some(bytes) = self.read_or_report(cx, limit)? else { return Ok(None) };
        cx.run.stats.parses.bump();
        let mut flaws = Flaws::default();
        let parsed = parse(&text::decode(&bytes), &mut flaws);
        cx.report(flaws.in_file(self.path()));
        Ok(Some(parsed))
    }

    /// Like [`Entry::parse`], but every view with these bytes shares the result. `T` has to have one parser, whose result
    /// depends on nothing but the text and `name`.
    pub fn parse_shared<T: Any + Send + Sync>(
        &self,
        cx: &mut Cx,
        limit: u64,
        name: &str,
        parse: impl FnOnce(&str, &mut Flaws) -> T,
    ) -> Result<Option<Arc<T>>> {
        let parsed_files = &self.tracking.parsed_files;
        let by_id = self.content_id(cx)?.map(|id| parsed_files.key_of_id::<T>(name, &id));
        let (parsed, flaws) = match by_id.and_then(|key| parsed_files.find(key)) {
            Some(known) => known,
            None => {
                let Some(bytes) = self.read_or_report(cx, limit)? else { return Ok(None) };
                let parsed = self.share_parsed(cx.run, &bytes, name, parse);
                by_id.map_or_else(|| parsed.clone(), |key| parsed_files.keep(key, parsed.clone()))
            }
        };
        cx.report(flaws.in_file(self.path()));
        Ok(Some(parsed))
    }

    /// The sharing of [`Entry::parse_shared`], for a caller that has read the bytes itself.
    pub fn share_parsed<T: Any + Send + Sync>(
        &self,
        run: &Run,
        bytes: &[u8],
        name: &str,
        parse: impl FnOnce(&str, &mut Flaws) -> T,
    ) -> (Arc<T>, Flaws) {
        let parsed_files = &self.tracking.parsed_files;
        parsed_files.get_or_make(parsed_files.key::<T>(name, bytes), || {
            run.stats.parses.bump();
            let mut flaws = Flaws::default();
            (parse(&text::decode(bytes), &mut flaws), flaws)
        })
    }

    /// The one copy of these bytes that all views hold.
    pub fn share_bytes(&self, bytes: Vec<u8>) -> Arc<Vec<u8>> {
        let parsed_files = &self.tracking.parsed_files;
        parsed_files.get_or_make(parsed_files.key::<Vec<u8>>("", &bytes), || (bytes, Flaws::default())).0
    }

    /// The one `T` that all views hold under `id`, which has to name all that it is made from.
    pub fn share_by_id<T: Any + Send + Sync, E>(
        &self,
        id: &[u8],
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let parsed_files = &self.tracking.parsed_files;
        let key = parsed_files.key_of_id::<T>("", id);
        match parsed_files.find(key) {
            Some((known, _)) => Ok(known),
            None => Ok(parsed_files.keep(key, (Arc::new(make()?), Flaws::default())).0),
        }
    }
}
