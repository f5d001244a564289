//! The `code` and `related` lists: `path` or `path#selector` items, grouped by path.

use crate::base::text::trim;
use crate::base::{Map, Set};
pub use crate::types::Relation;

/// The entries, and the problems in the words that the board shows.
pub fn group(name: &str, items: &[String]) -> (Vec<Relation>, Vec<String>) {
    let (mut entries, mut problems) = (Vec::<Relation>::new(), Vec::new());
    let (mut places, mut listed) = (Map::default(), Set::default());
    for item in items {
        let (path, selector) = item.split_once('#').unwrap_or((item, ""));
        let (path, selector) = (tidy_path(trim(path)), trim(selector));
        let place = *places.entry(path.clone()).or_insert_with(|| {
            entries.push(Relation { path: path.clone(), selectors: Vec::new() });
            entries.len() - 1
        });
        match (listed.insert((place, selector)), selector) {
            (true, "") => {}
            (true, _) => entries[place].selectors.push(selector.into()),
            (false, "") => problems.push(format!("{name}: lists '{path}' twice — drop the duplicate entry")),
            (false, _) => {
                problems.push(format!("{name}: lists selector '{path}#{selector}' twice — drop the duplicate"))
            }
        }
    }
    for (place, Relation { path, selectors }) in entries.iter().enumerate() {
        let Some(first) = selectors.first() else { continue };
        if listed.contains(&(place, "")) {
            problems.push(format!(
                "{name}: mixes bare '{path}' with '{path}#…' selectors — one base path is either whole-file or selector-scoped, never both; drop one form"
            ));
        }
        if path.contains('*') {
            problems
                .push(format!("{name}: '{path}#{first}' puts a selector on a glob — a selector scopes ONE real file"));
        }
    }
    (entries, problems)
}

fn tidy_path(path: &str) -> String {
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
