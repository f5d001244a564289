//! The rules for the names of nodes' folders.

use std::collections::BTreeMap;
use std::sync::Arc;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::found::listed;
use super::{Findings, Found, Project};
use crate::base::diagnostic::quoted;
use crate::base::{Map, Result, text};
use crate::git::file_name;
use crate::memo::Cx;
use crate::spec::layout::Place;
use crate::types::LintRule;

pub fn is_letter_or_digit(c: char, allows_marks: bool) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number).contains(category)
        || (allows_marks && GeneralCategoryGroup::Mark.contains(category))
}

fn is_valid(name: &str, allows_marks: bool) -> bool {
    let name = text::nfc(name.strip_prefix('.').unwrap_or(name));
    !name.is_empty()
        && name.chars().all(|c| c == '-' || (is_letter_or_digit(c, allows_marks) && !c.is_ascii_uppercase()))
}

pub fn findings(cx: &mut Cx, project: &Project) -> Result<Findings> {
    cx.memo(project.clone(), |cx, project| {
        let (layout, mut found) = (project.layout(cx)?, Vec::new());
        let mut by_name: BTreeMap<String, Vec<&Arc<Place>>> = BTreeMap::new();
        for place in layout.places() {
            let name = String::from_utf8_lossy(file_name(&place.folder.path));
            if !is_valid(&name, project.version.rules().allows_marks_in_ids) {
                let cause = format!("the folder name {} is not a valid id", quoted(&name));
                let remedy = "rename it, with only a-z, 0-9, `-`, and letters and digits that are not ASCII";
                found.push(Found::error(LintRule::IdFormat, cause, remedy).about(&*name).in_spec(place, None));
            }
            by_name.entry(name.into()).or_default().push(place);
        }
        for (name, places) in by_name.iter().filter(|(_, places)| places.len() > 1) {
            let folders = listed(places.iter().map(|place| String::from_utf8_lossy(&place.folder.path)));
            let cause = format!("{} nodes have the folder name {}: {folders}", places.len(), quoted(name));
            let finding = Found::error(LintRule::IdFormat, cause, "rename all but one");
            // One subject for each repeat, so that a further one is new.
            found.push(finding.about_each(places[1..].iter().map(|_| name)).at(places[1].path()));
        }
        let names: Vec<&str> = by_name.keys().map(String::as_str).collect();
        for (first, second) in one_apart(&names) {
            let cause = format!("the names {} and {} differ in only one character", quoted(first), quoted(second));
            let finding =
                Found::warning(LintRule::ConfusableId, cause, "rename one, so that a typo cannot reach the other");
            found.push(finding.about([first, second].join("/")).at(by_name[second][0].path()));
        }
        Ok(found.into())
    })
}

/// The pairs that one inserted or replaced character turns into each other, in order. The names are distinct.
///
/// Leaving out one character cuts a name in two. Names that differ by a replacement have a cut in common, and the two halves
/// of a cut make up each name that is one character shorter.
fn one_apart<'a>(names: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let whole: Map<&str, &'a str> = names.iter().map(|name| (*name, *name)).collect();
    let (mut by_cut, mut pairs, mut joined) = (Map::<(&str, &str), Vec<&str>>::default(), Vec::new(), String::new());
    for &name in names {
        for (at, left_out) in name.char_indices() {
            let cut = (&name[..at], &name[at + left_out.len_utf8()..]);
            let alike = by_cut.entry(cut).or_default();
            joined.clear();
            joined.extend([cut.0, cut.1]);
            pairs.extend(alike.iter().chain(whole.get(&*joined)).map(|&other| (name.min(other), name.max(other))));
            alike.push(name);
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pairs_are_those_at_an_edit_distance_of_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut name = || String::from_iter((0..random.usize(1..5)).map(|_| ['a', 'b', '节', '𝒳'][random.usize(..4)]));
        let names = Vec::from_iter(std::collections::BTreeSet::from_iter((0..150).map(|_| name())));
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let all_pairs = names.iter().enumerate().flat_map(|(at, a)| names[at + 1..].iter().map(move |b| (*a, *b)));
        assert_eq!(one_apart(&names), Vec::from_iter(all_pairs.filter(|(a, b)| strsim::levenshtein(a, b) == 1)));
    }
}
