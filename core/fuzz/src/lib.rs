//! What the fuzz targets feed their input to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use boardcache_incremental::base::diagnostic::Flaws;
use boardcache_incremental::base::json::{self, Document};
use boardcache_incremental::base::{Run, Shared, text};
use boardcache_incremental::inputs::Inputs;
use boardcache_incremental::memo::Graph;
use boardcache_repository::git::commit::Commit;
use boardcache_repository::git::diff::authorship::authored;
use boardcache_repository::git::diff::lines::{self, Algorithm};
use boardcache_repository::git::objects::{Object, ObjectKind, Objects, Unwritten, apply_delta};
use boardcache_repository::git::presence::Store;
use boardcache_repository::git::{Oid, attributes, grafts, ignore, index, refs, repository, tree, work_trees};
use boardcache_repository::history::Feature;
use boardcache_repository::history::SharedHistory;
use boardcache_rules::evals::scenarios::Scenarios;
use boardcache_rules::evals::sidecar::Sidecar;
use boardcache_rules::sessions::host::Update;
use boardcache_rules::sessions::record;
use boardcache_rules::spec::fields::Declared;
use boardcache_rules::spec::messages::{CommitSummary, acknowledged};
use boardcache_rules::version::Version;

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
            boardcache_rules::issues::file::parse("id", text, version, flaws),
            Sidecar::parse(text, Default::default(), flaws).newest,
        )
    };
    let parsed = parse(&text);
    assert!(text.contains('\r') || parsed == parse(&text.replace('\n', "\r\n")));
    boardcache_rules::issues::thread::eval_subject(&parsed.2);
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
        _ = (commit.committer_time(), CommitSummary::of(&commit), acknowledged(&commit, &Default::default()));
    }

    let (run, parts) = (Run::new(1), Vec::from_iter(bytes.splitn(4, |&byte| byte == 0xff)));
    let [before, after, ..] = parts[..] else { return };
    let _ = apply_delta(before, after, Vec::new());
    for algorithm in [Algorithm::Myers, Algorithm::Histogram] {
        let (mut patched, new) = (lines::split(before), lines::split(after));
        for hunk in
            lines::diff_each(&run, algorithm, &[before], after).expect("nothing cancels it").remove(0).into_iter().rev()
        {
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

/// Config, refs, logs, the index and the other files of the repository at `root`. None may panic.
pub fn git_files(root: &Path) {
    let (run, inputs) = (Run::new(1), Inputs::new(Arc::default(), Arc::default(), None));
    let _ = Graph::default().evaluate(&run, |cx| {
        let root = inputs.root().resolve(cx, root)?;
        let Some(repository) = repository::open(cx, &root, &Shared::default())? else { return Ok(()) };
        let _ = (work_trees::list(cx, &repository), grafts::read(cx, &repository), refs::head(cx, &repository));
        let _ = attributes::of(cx, &repository, b"src/a.ts");
        let _ = ignore::rules_in(cx, &repository, b"src/").map(|rules| rules.ignore(b"src/a.log", false));
        let store = Store { objects: repository::objects(cx, &repository)?, repository };
        for revision in ["HEAD~1", "side", "v1^{}", "main@{1}", "@{-1}", "@{u}"] {
            let _ = store.commit_named(cx, revision);
        }
        index::tracked(cx, &store, "").map(drop)
    });
}

/// Reads these objects from the packs and loose files in `folder`.
pub fn objects(folder: &Path, ids: &[String]) {
    let (run, objects) = (Run::new(1), Objects::new(gix_hash::Kind::Sha1, vec![folder.into()], Default::default()));
    for id in ids.iter().map(|id| Oid::from_hex(id.as_bytes()).expect("an id")) {
        if let (Ok(object), Ok(size)) = (objects.read(&run, &id), objects.size(&id)) {
            assert_eq!(object.data.len() as u64, size);
        }
        let _ = objects.packed_with_prefix(gix_hash::Prefix::new(&id, 4).expect("a prefix"));
    }
}

/// Three trees, whose ids are one byte repeated, so that they can name each other and themselves.
pub fn trees(bytes: &[u8]) {
    let (run, objects) = (Run::new(1), Objects::new(gix_hash::Kind::Sha1, vec![PathBuf::new()], Default::default()));
    let (ids, mut trees) = ([1, 2, 3].map(|byte| Oid::from([byte; 20])), Unwritten::default());
    for (id, data) in ids.iter().zip(bytes.splitn(3, |&byte| byte == 0xff)) {
        trees.insert(*id, Object { kind: ObjectKind::Tree, data: data.into() });
    }
    let trees = Arc::new(trees);
    objects.add_unwritten(&trees);
    let _ = tree::compare(&objects, &run, b"", Some(ids[0]), Some(ids[1]));
    let _ = tree::compare_with_all(&objects, &run, &ids[..2], ids[2]);
    let _ = tree::Finder::default().file(&objects, &run, ids[0], b"a/b");
}

/// The session database, with its log or journal. A second reading has to find it unchanged.
pub fn database(path: &Path, ids: &[String]) {
    let mut reader = boardcache_rules::sqlite::TableReader::new(path, boardcache_rules::sessions::database::QUERY);
    if reader.read(ids).is_ok() {
        assert!(matches!(reader.read(ids), Ok(None)));
    }
}
