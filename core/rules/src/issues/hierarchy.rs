//! How issues hang together. A file states only its own parent and relations, and the rest follows from all of them.

use std::sync::Arc;

use crate::base::{Map, limits, text};
use crate::types::{Issue, IssueHierarchy, IssueRelation, IssueRelationKind};

fn places(threads: &[Arc<Issue>]) -> Map<&str, usize> {
    threads.iter().enumerate().map(|(place, thread)| (thread.id.as_str(), place)).collect()
}

/// The place of each thread's parent. One that is unknown counts as none, and so does that of a thread on a cycle.
fn parents(threads: &[Arc<Issue>], places: &Map<&str, usize>) -> Vec<Option<usize>> {
    let stated = |thread: &Arc<Issue>| places.get(thread.hierarchy.as_ref()?.parent.as_deref()?).copied();
    let mut parents: Vec<_> = threads.iter().map(stated).collect();
    let mut reached_from = vec![None; threads.len()];
    for start in 0..threads.len() {
        let mut at = Some(start);
        while let Some(place) = at.filter(|place| reached_from[*place].is_none()) {
            reached_from[place] = Some(start);
            at = parents[place];
        }
        // A walk that meets its own track has found a cycle.
        if at.is_some_and(|place| reached_from[place] == Some(start)) {
            while let Some(place) = at {
                at = parents[place].take();
            }
        }
    }
    parents
}

/// Some thread that has more ancestors than `limit`.
pub fn deeper_than(limit: usize, threads: &[Arc<Issue>]) -> Option<&Issue> {
    let parents = parents(threads, &places(threads));
    let is_too_deep = |place: &usize| std::iter::successors(parents[*place], |at| parents[*at]).nth(limit);
    (0..threads.len()).find(|place| is_too_deep(place).is_some()).map(|place| &*threads[place])
}

/// The same threads, each with its whole hierarchy in place of what it states.
pub fn link(threads: &[Arc<Issue>]) -> Vec<Arc<Issue>> {
    let places = places(threads);
    let parents = parents(threads, &places);
    let mut oldest_first: Vec<_> = (0..threads.len()).collect();
    oldest_first.sort_by(|&a, &b| {
        let (a, b) = (&threads[a], &threads[b]);
        text::dictionary_order(&a.created, &b.created).then_with(|| text::dictionary_order(&a.id, &b.id))
    });

    let mut linked = vec![IssueHierarchy::default(); threads.len()];
    let mut children = vec![Vec::new(); threads.len()];
    for place in oldest_first {
        let thread = &threads[place];
        if let Some(parent) = parents[place] {
            linked[place].parent = Some(threads[parent].id.clone());
            children[parent].push(place);
            linked[parent].children.push(thread.id.clone());
            let counts = &mut linked[parent].child_counts;
            *(if thread.is_open() { &mut counts.open } else { &mut counts.closed }) += 1;
        }
        for relation in relations(thread, &places) {
            let target = &mut linked[places[relation.id.as_str()]];
            match relation.r#type {
                IssueRelationKind::Blocks => target.blocked_by.push(thread.id.clone()),
                IssueRelationKind::Related => target.related_by.push(thread.id.clone()),
                IssueRelationKind::Duplicate => {
                    target.duplicated_by.push(thread.id.clone());
                    linked[place].duplicate_of.get_or_insert_with(|| relation.id.clone());
                }
            }
            linked[place].relations.push(relation);
        }
    }

    let complete = |(place, hierarchy): (usize, IssueHierarchy)| {
        let descendants = descendants(&children, place).into_iter().map(|place| threads[place].id.clone()).collect();
        Arc::new(Issue { hierarchy: Some(IssueHierarchy { descendants, ..hierarchy }), ..(*threads[place]).clone() })
    };
    linked.into_iter().enumerate().map(complete).collect()
}

/// Those of the stated relations that hold. Only an open issue blocks another.
fn relations(thread: &Issue, places: &Map<&str, usize>) -> Vec<IssueRelation> {
    let stated = thread.hierarchy.iter().flat_map(|hierarchy| &hierarchy.relations);
    let known = stated.filter(|relation| relation.id != thread.id && places.contains_key(relation.id.as_str()));
    text::distinct(known.map(|relation| match relation.r#type {
        IssueRelationKind::Blocks if !thread.is_open() => {
            IssueRelation { r#type: IssueRelationKind::Related, id: relation.id.clone() }
        }
        _ => relation.clone(),
    }))
}

/// Each child, followed by its own descendants. Without the limit, the lists of a long chain would grow by its square.
fn descendants(children: &[Vec<usize>], top: usize) -> Vec<usize> {
    let (mut found, mut pending) = (Vec::new(), vec![(top, 0)]);
    while let Some((place, depth)) = pending.pop() {
        if depth > 0 {
            found.push(place);
        }
        if depth < limits::ISSUE_DEPTH {
            pending.extend(children[place].iter().rev().map(|child| (*child, depth + 1)));
        }
    }
    found
}
