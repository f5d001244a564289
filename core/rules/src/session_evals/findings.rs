//! What the entries of a `code` or `related` list find among a session's changes.

use std::sync::Arc;

use super::changes::Changes;
use crate::anchors::{self, FileVersions, Hits};
use crate::base::{Result, Shared, text};
use crate::history::touches::{self, Purpose, TouchEnd};
use crate::history::{CommitId, Timeline};
use crate::memo::Cx;
use crate::spec::relations::Relation;
use crate::spec::work_tree::repository;
use crate::types::SelectorHit;
use crate::worktrees::status::{self, UncommittedTouch};

const UNCOMMITTED: &str = "worktree";

#[derive(Default)]
pub struct Findings {
    pub paths: Vec<String>,
    pub hits: Vec<SelectorHit>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum On {
    Base,
    Head,
}

/// Each once, by UTF-16 code definitions.
pub fn sort_texts(texts: &mut Vec<String>) {
    texts.sort_by(|a, b| text::utf16_order(a, b));
    texts.dedup();
}

pub fn sort_hits(hits: &mut Vec<SelectorHit>) {
    let key = |hit: &SelectorHit| format!("{}\0{}\0{}", hit.path, hit.commit, hit.selectors.join("\0"));
    hits.sort_by_cached_key(|hit| Vec::from_iter(key(hit).encode_utf16()));
    hits.dedup();
}

/// A list has a version on each side where its owner exists. If the two differ, each is judged on its own side.
pub fn of_list(
    cx: &mut Cx,
    timeline: &Timeline,
    changes: &Shared<Changes>,
    [base, head]: [Option<&[Relation]>; 2],
) -> Result<Findings> {
    let mut findings = Findings::default();
    for (side, entries) in [(On::Base, base.filter(|_| base != head)), (On::Head, head)] {
        for entry in entries.unwrap_or_default() {
            let claimed = changes.claimed_by(&entry.path);
            if claimed.is_empty() {
                continue;
            }
            if !entry.selectors.is_empty()
                && let Some(hits) = hits_of_entry(cx, timeline, changes, entry, side)?
            {
                if hits.is_empty() {
                    continue;
                }
                findings.hits.extend_from_slice(&hits);
            }
            findings.paths.extend(claimed.into_iter().map(String::from));
        }
    }
    sort_hits(&mut findings.hits);
    Ok(findings)
}

/// `None` if a selector does not work on that side. The entry then stands for its whole file.
fn hits_of_entry(
    cx: &mut Cx,
    timeline: &Timeline,
    changes: &Shared<Changes>,
    entry: &Relation,
    side: On,
) -> Result<Option<Arc<[SelectorHit]>>> {
    cx.memo((timeline.clone(), changes.clone(), entry.clone(), side), |cx, (timeline, changes, entry, side)| {
        let (history, root, path) = (&timeline.history, &repository(timeline).root, &entry.path);
        let commit = if *side == On::Base { changes.base } else { changes.head };
        let source = if *side == On::Head && changes.is_dirty(path) {
            anchors::source(cx, root, path)?
        } else {
            anchors::stored_source(cx, history, root, path, history.file_at(cx.run, commit, path.as_bytes())?)?
        };
        let faults = source.faults(&mut FileVersions::new(cx.run, history), &entry.selectors)?;
        if !faults.is_empty() {
            cx.report(faults);
            return Ok(None);
        }

        let mut found = Vec::new();
        let mut add = |commit: String, touches: &[&Hits]| {
            let is_hit = |selector: &&String| touches.iter().any(|hits| hits.includes(selector));
            let selectors: Vec<_> = entry.selectors.iter().filter(is_hit).cloned().collect();
            if !selectors.is_empty() {
                found.push(SelectorHit { path: path.clone(), commit, selectors });
            }
        };
        if changes.is_committed(path) {
            for of_commit in committed(cx, timeline, changes.base, commit, path)?.chunk_by(|a, b| a.0 == b.0) {
                add(history.oid(of_commit[0].0).to_string(), &Vec::from_iter(of_commit.iter().map(|(_, hits)| hits)));
            }
        }
        if changes.is_dirty(path)
            && let Some(touch) = status::touch(cx, timeline, changes.head, &changes.dirty, path.as_bytes())?
        {
            add(UNCOMMITTED.into(), &[&uncommitted(cx, timeline, touch)?]);
        }
        Ok(Some(found.into()))
    })
}

/// The hits of each touch since `base` to the file that `commit` has at `path`, wherever it has moved. They are in order
/// of commit.
fn committed(
    cx: &mut Cx,
    timeline: &Timeline,
    base: CommitId,
    commit: CommitId,
    path: &str,
) -> Result<Arc<[(CommitId, Hits)]>> {
    cx.memo((timeline.clone(), base, commit, path.to_string()), |cx, (timeline, base, commit, path)| {
        let (history, run) = (&timeline.history, cx.run);
        let (before, mut versions) = (history.ancestors(*base), FileVersions::new(run, history));
        let mut found = Vec::new();
        for heir in touches::heirs(cx, timeline, *commit, path.as_bytes())? {
            for touch in touches::credited(cx, timeline, &heir, Purpose::AnyChange)? {
                if !before.contains(touch.commit) && touch.counts(history, run)? {
                    found.push((touch.commit, versions.hits_of(&touch)?));
                }
            }
        }
        found.sort_by_key(|(commit, _)| *commit);
        Ok(found.into())
    })
}

fn uncommitted(cx: &mut Cx, timeline: &Timeline, touch: UncommittedTouch) -> Result<Hits> {
    cx.memo((timeline.clone(), touch), |cx, (timeline, touch)| {
        let after = match touch.new_content(cx, &timeline.store)? {
            Some(None) => return Ok(Hits::ALL),
            content => content.flatten().map(|bytes| (&*touch.new_path, bytes)),
        };
        let before = TouchEnd { path: (*touch.old_path).into(), item: touch.before };
        FileVersions::new(cx.run, &timeline.history).hits_on_disk(&before, after)
    })
}
