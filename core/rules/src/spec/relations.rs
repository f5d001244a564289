//! The `code` and `related` lists: `path` or `path#selector` items, grouped by path.

use crate::base::glob::Glob;
use crate::base::text::trim;
use crate::base::{Map, Set};
pub use crate::types::Relation;

/// One list, grouped.
#[derive(Default)]
pub struct Grouped {
    pub entries: Vec<Relation>,
    /// Each in the words that the board shows, after the place of the item that has it.
    pub problems: Vec<(usize, String)>,
    /// For each entry, the places of its first item, and then of the item of each selector.
    pub items: Vec<Vec<usize>>,
}

pub fn group(name: &str, items: &[String]) -> Grouped {
    let mut grouped = Grouped::default();
    let mut places = Map::with_capacity_and_hasher(items.len(), Default::default());
    let mut listed = Set::with_capacity_and_hasher(items.len(), Default::default());
    for (number, item) in items.iter().enumerate() {
        let (path, selector) = item.split_once('#').unwrap_or((item, ""));
        let (path, selector) = (tidy_path(trim(path)), trim(selector));
        let place = *places.entry(path.clone()).or_insert_with(|| {
            grouped.entries.push(Relation { path: path.clone(), selectors: Vec::new() });
            grouped.items.push(vec![number]);
            grouped.entries.len() - 1
        });
        match (listed.insert((place, selector)), selector) {
            (true, "") => {}
            (true, _) => {
                grouped.entries[place].selectors.push(selector.into());
                grouped.items[place].push(number);
            }
            (false, "") => {
                grouped.problems.push((number, format!("{name}: lists '{path}' twice — drop the duplicate entry")))
            }
            (false, _) => grouped
                .problems
                .push((number, format!("{name}: lists selector '{path}#{selector}' twice — drop the duplicate"))),
        }
    }
    for (place, Relation { path, selectors }) in grouped.entries.iter().enumerate() {
        let Some(first) = selectors.first() else { continue };
        let number = grouped.items[place][1];
        if listed.contains(&(place, "")) {
            grouped.problems.push((number, format!(
                "{name}: mixes bare '{path}' with '{path}#…' selectors — one base path is either whole-file or selector-scoped, never both; drop one form"
            )));
        }
        if path.contains('*') {
            let problem =
                format!("{name}: '{path}#{first}' puts a selector on a glob — a selector scopes ONE real file");
            grouped.problems.push((number, problem));
        }
    }
    grouped
}

/// Whether an entry with the path `claim` stands for `path`: that is the same, is below it, or matches it with `*` as any
/// text.
pub fn claims(claim: &str, path: &str) -> bool {
    let below = path.strip_prefix(claim.trim_end_matches('/'));
    claim == path
        || below.is_some_and(|rest| rest.starts_with('/'))
        || (claim.contains('*') && Glob::with_stars_as_any_text(claim).matches(path))
}

fn tidy_path(path: &str) -> String {
    let bytes = path.as_bytes();
    if !bytes.contains(&b'\\') && !bytes.array_windows().any(|pair| matches!(pair, [b'/' | b'.', b'/'])) {
        return path.into();
    }
    let segments: Vec<_> = path.split(['/', '\\']).collect();
    let last = segments.len() - 1;
    let without = |dropped: &[&str]| {
        let is_kept = |(index, segment): &(usize, &&str)| {
            *index == last || (*index == 0 && segment.is_empty()) || !dropped.contains(segment)
        };
        segments.iter().enumerate().filter(is_kept).map(|(_, segment)| *segment).collect::<Vec<_>>().join("/")
    };
    let tidy = without(&["", "."]);
    if tidy.is_empty() { without(&[""]) } else { tidy }
}
