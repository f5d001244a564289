//! The ways in for the targets in `core/fuzz`, which cannot see private modules.

use std::sync::Arc;

use crate::base::diagnostic::Flaws;
use crate::base::json::{self, Document};
use crate::base::{Run, Shared, text};
use crate::evals::scenarios::Scenarios;
use crate::evals::sidecar::Sidecar;
use crate::git::Oid;
use crate::git::commit::Commit;
use crate::git::diff::authorship::authored;
use crate::git::diff::lines::{self, Algorithm};
use crate::git::objects::{Objects, apply_delta};
use crate::history::SharedHistory;
use crate::index::Feature;
use crate::sessions::host::Update;
use crate::sessions::record;
use crate::spec::fields::Declared;
use crate::spec::messages::{CommitSummary, acknowledged};
use crate::version::Version;

/// Every parser of a project's text. None may panic, and CRLF may change nothing.
pub fn texts(bytes: &[u8]) {
    Version::ALL.iter().for_each(|version| texts_of(bytes, *version));
}

fn texts_of(bytes: &[u8], version: Version) {
    let text = text::decode(bytes);
    let parse = |text: &str| {
        let flaws = &mut Flaws::default();
        (
            Declared::parse(text, version, flaws),
            Scenarios::parse(text, flaws),
            crate::issues::file::parse("id", text, version, flaws),
            Sidecar::parse(text, flaws).newest,
        )
    };
    let parsed = parse(&text);
    assert!(text.contains('\r') || parsed == parse(&text.replace('\n', "\r\n")));
    parsed.2.eval_subject();
    record::parse(&text, version, &mut Flaws::default());
    let _ = Update::parse(&text);
    if let Ok(document) = Document::parse(&text) {
        let compact = json::to_string(&document.root().to_opaque());
        let value = |json: &str| serde_json::from_str::<serde_json::Value>(json).ok();
        assert!(!compact.contains('\n') && value(&compact) == value(document.root().source()));
    }
}

/// Commits, deltas and line diffs. A diff has to turn the one text into the other.
pub fn git(bytes: &[u8]) {
    if let Ok(commit) = Commit::parse(&Oid::null(gix_hash::Kind::Sha1), bytes) {
        (commit.committer_time(), CommitSummary::of(&commit), acknowledged(&commit, &Default::default()));
    }

    let (run, parts) = (Run::new(1), Vec::from_iter(bytes.splitn(4, |&byte| byte == 0xff)));
    let [before, after, ..] = parts[..] else { return };
    let _ = apply_delta(before, after, Vec::new());
    for algorithm in [Algorithm::Myers, Algorithm::Histogram] {
        let (mut patched, new) = (lines::split(before), lines::split(after));
        for hunk in lines::diff(&run, algorithm, before, after).expect("nothing cancels it").into_iter().rev() {
            patched.splice(hunk.removed, new[hunk.added].iter().copied());
        }
        assert_eq!(patched, new);
        authored(&run, algorithm, &parts[1..], before).expect("nothing cancels it");
    }
}

/// A row of the index that has passed its checksum.
pub fn index_row(bytes: &[u8]) {
    let objects = Objects::new(gix_hash::Kind::Sha1, Vec::new(), Default::default());
    let history = SharedHistory::new(Shared::new(objects), Arc::default(), acknowledged);
    Feature::ALL.into_iter().for_each(|feature| _ = history.restore(feature, bytes));
}
