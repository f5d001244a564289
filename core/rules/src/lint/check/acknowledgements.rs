//! Says why a commit drifts although its message was meant to acknowledge it.

use super::Linted;
use crate::base::diagnostic::quoted;
use crate::base::{Map, Result, Run, text};
use crate::git::commit::Commit;
use crate::git::objects::ObjectKind;
use crate::lint::Found;
use crate::lint::found::Subject;

pub const KIND: &str = "acknowledgement";

/// For the commits of the drift among `added`.
pub fn findings(run: &Run, after: &Linted, added: &[Found]) -> Result<Vec<Found>> {
    let (history, mut by_commit, mut order) = (&after.history, Map::<_, Vec<&Found>>::default(), Vec::new());
    for drift in added.iter().filter(|it| it.changed.is_some()) {
        for id in drift.commits() {
            by_commit.entry(*id).or_default().push(drift);
            order.push(*id);
        }
    }
    let mut found = Vec::new();
    for id in text::distinct(order) {
        let (drift, labels) =
            (&by_commit[&id], history.find(&id).map(|commit| history.labels(commit)).unwrap_or_default());
        let mut add = |cause: String, remedy: String| {
            let finding = Found::outside_lint(KIND, cause, remedy).at(drift[0].file.clone().unwrap_or_default());
            found.push(Found { node: drift[0].node.clone(), subjects: vec![Subject::Commit(id)], ..finding });
        };
        for label in labels.iter().filter(|label| !after.layout.has_id(label)) {
            let nearest = text::nearest(label, drift.iter().filter_map(|it| it.node.as_ref()).map(|place| &*place.id));
            let cause = format!("the trailer Spec-OK names {}, and there is no such node", quoted(label));
            add(cause, format!("did you mean {}?", quoted(nearest.unwrap_or_default())));
        }
        if labels.is_empty() {
            let data = history.objects.require(run, &id, ObjectKind::Commit)?;
            if text::lines(&Commit::parse(&id, &data)?.message())
                .any(|line| line.to_ascii_lowercase().contains("spec-ok:"))
            {
                let cause = "the message has `Spec-OK:`, and git does not read it as a trailer there";
                let remedy = "put it in a last paragraph of its own, as `git commit --trailer 'Spec-OK: NODE'` does";
                add(cause.into(), remedy.into());
            }
        }
    }
    Ok(found)
}
