//! Config, refs and revisions, each compared with what the `git` command makes of the same files.

use boardcache_testkit::{Project, Tree, seeds};
use bstr::ByteSlice;

use super::presence::Store;
use super::repository::{self, Repository};
use super::{config, refs};
use crate::base::{ErrorKind, Result, Run, Shared};
use crate::inputs::Inputs;
use crate::memo::{Cx, Graph};

fn with_repository<T>(tree: &Tree, ask: impl FnOnce(&mut Cx, Repository) -> Result<T>) -> Result<T> {
    let run = Run::new(1);
    let inputs = Inputs::new(Default::default(), run.stats.clone(), None);
    let outcome = Graph::default().evaluate(&run, |cx| {
        let root = inputs.root().resolve(cx, &tree.root)?;
        let repository = repository::open(cx, &root, &Shared::default())?.expect("a repository");
        ask(cx, repository)
    });
    Ok(outcome?.value)
}

/// The settings of one file, as `git config --list -z` prints them.
fn listed_settings(cx: &mut Cx, repository: &Repository, file: &str) -> Result<Vec<u8>> {
    let mut listed = Vec::new();
    for setting in config::settings(cx, repository)?.0.iter().filter(|it| it.section.origin.ends_with(file)) {
        listed.extend(setting.section.name.bytes());
        if let Some(subsection) = &setting.section.subsection {
            listed.extend([b".", &subsection[..]].concat());
        }
        listed.extend(format!(".{}", setting.name).bytes());
        if let Some(value) = &setting.value {
            listed.extend([b"\n", &value[..]].concat());
        }
        listed.push(0);
    }
    Ok(listed)
}

#[test]
fn config_text_is_read_or_refused_as_git_does() {
    let starts =
        ["[a]", "[A.B]", "[a \"B.c\"]", "[a\t\"q\\\"\\x\"]", "k", "K-1 = ", "k=", "\tk\t=\t", "k = v", "# ", ""];
    let pieces = [
        "v", "W", " ", "\t", "\"", "\" q \"", "\"\"", "\\\n", "\\n", "\\t", "\\\\", "\\\"", "\\x", "#", ";", "=", "é",
        "\r", "]",
    ];
    let project = Project::new();
    project.git("config include.path generated");
    let (mut read, mut refused) = (0, 0);
    for seed in seeds(600) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = random.choice(["[s]\n", "\u{feff}[s]", "[S] "]).unwrap().to_string();
        for _ in 0..random.usize(1..4) {
            let start = random.choice(starts).unwrap();
            text += start;
            for _ in 0..random.usize(..if start.contains('=') { 6 } else { 2 }) {
                text += random.choice(pieces).unwrap();
            }
            text += random.choice(["\n", "\n", "\r\n", ""]).unwrap();
        }
        project.write(".git/generated", &text);
        let git = project.sandbox.run(&["config", "--list", "-z", "--file", "project/.git/generated"]);
        match with_repository(&project, |cx, repository| listed_settings(cx, &repository, "generated")) {
            Ok(listed) => {
                assert!(git.status.success(), "git refuses {text:?}");
                assert_eq!(listed.as_bstr(), git.stdout.as_bstr(), "{text:?}");
                read += 1;
            }
            Err(error) => {
                assert!(!git.status.success(), "{text:?}: {error}");
                refused += 1;
            }
        }
    }
    assert!(read > 0 && refused > 0, "{read} read, {refused} refused");
}

#[test]
fn revisions_name_the_commits_that_git_names() {
    for flags in ["", "--ref-format=reftable", "--ref-format=reftable --object-format=sha256"] {
        let project = Project::with_flags(flags);
        let first = project.commit("first");
        project.commit("second");
        project.git("tag -a v1 -m one");
        project.git("tag -a nested -m two v1");
        project.git("checkout -q -b side --track main");
        project.commit("aside");
        project.git("checkout -q --detach main");
        project.git("checkout -q main");
        project.git("pack-refs --all");
        let third = project.commit("third");
        project.git("merge -q --no-ff side -m merge");
        project.git("remote add origin ../nowhere");
        project.git("update-ref refs/remotes/origin/trunk HEAD~1");
        project.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk");
        project.git("branch -q -u origin/trunk");
        project.git("branch gone");
        project.git("branch -D gone");
        project.git("reflog delete --rewrite main@{2}");
        project.git("fetch -q . side");
        let (tag, time) = (project.git("rev-parse v1"), project.git(&format!("log -1 --format=%ct {third}")));
        let bases = format!(
            "main HEAD @ side v1 nested origin gone heads/main FETCH_HEAD ORIG_HEAD {third} {} {} v1-1-g{} @{{0}} @{{1}} \
             HEAD@{{2}} main@{{1}} main@{{3}} main@{{9}} side@{{1}} v1@{{0}} @{{-1}} @{{-2}} @{{-9}} @{{-2}}@{{1}} @{{u}} \
             side@{{UPSTREAM}} @{{-2}}@{{u}} main@{{u}}@{{0}} v1@{{u}} origin@{{0}} main@{{{time}}} main@{{2001-01-01}} \
             main@{{1.second.ago}} main@{{",
            &third[..8],
            &tag[..8],
            &third[..8]
        );
        let steps = [
            "",
            "~",
            "~2",
            "^2",
            "^^",
            "^0",
            "~0^{}",
            "^{commit}~1",
            "^{tag}",
            "^{tree}",
            "^{object}",
            "^3",
            "~9",
            "~x",
        ];
        let mut revisions: Vec<_> =
            bases.split(' ').flat_map(|base| steps.map(|step| format!("{base}{step}"))).collect();
        // When such a revision fails, git tries all between `@{` and the last brace as a date, and may find one.
        revisions.retain(|revision| !(revision.contains("@{") && revision.contains("^{")));
        for is_rewritten in [false, true] {
            if is_rewritten {
                project.git(&format!("replace --graft {third} {first}"));
                project.write(".git/info/grafts", format!("# a comment\n{}\n", project.git("rev-parse side")));
            }
            let ours = with_repository(&project, |cx, repository| {
                let store = Store { objects: repository::objects(cx, &repository)?, repository };
                revisions.iter().map(|revision| store.commit_named(cx, revision)).collect::<Result<Vec<_>>>()
            });
            let mut named = 0;
            for (revision, ours) in revisions.iter().zip(ours.unwrap()) {
                let object = project.try_git(&format!("rev-parse -q --verify {revision}"));
                let git = object.and_then(|id| project.try_git(&format!("rev-parse -q --verify {id}^{{commit}}")));
                assert_eq!(ours.map(|id| id.to_string()), git, "{revision} with {flags:?}");
                named += usize::from(git.is_some());
            }
            assert!(named > 100 && revisions.len() - named > 100, "{named} of {}", revisions.len());
        }
    }
}

#[test]
fn reftables_of_many_blocks_are_read_whole() {
    let project = Project::with_flags("--ref-format=reftable");
    project.git("config reftable.blockSize 256");
    let commits: Vec<_> = (0..12).map(|number| project.commit(&format!("step {number}"))).collect();
    for (number, commit) in commits.iter().cycle().take(60).enumerate() {
        project.git(&format!("branch topic-{number} {commit}"));
    }
    project.git("pack-refs --all");
    project.git("branch -D topic-7");
    let (branches, log) = with_repository(&project, |cx, repository| {
        Ok((refs::under(cx, &repository, "refs/heads")?, refs::log(cx, &repository, b"main")?.unwrap().1))
    })
    .unwrap();
    let branches: Vec<_> = branches.iter().map(|(name, id)| format!("{}:{id}", name.as_bstr())).collect();
    assert_eq!(branches.join("\n"), project.git("for-each-ref --format=%(refname:short):%(objectname) refs/heads"));
    assert_eq!(log.iter().rev().map(|entry| entry.new.to_string()).collect::<Vec<_>>(), commits);
}

#[test]
fn a_damaged_reftable_is_refused_without_a_panic() {
    let project = Project::with_flags("--ref-format=reftable");
    project.commit("first");
    project.git("pack-refs --all");
    let table = format!(".git/reftable/{}", project.read(".git/reftable/tables.list").trim());
    let whole = std::fs::read(project.path(&table)).unwrap();
    let read = || with_repository(&project, |cx, repository| refs::log(cx, &repository, b"main"));
    assert!(read().unwrap().is_some());
    let mut refusals = 0;
    for at in 0..whole.len() {
        project.write(&table, &whole[..at]);
        assert!(read().unwrap_err().message().contains("is damaged"), "cut at {at}");
        let mut changed = whole.clone();
        changed[at] ^= 0x95;
        project.write(&table, changed);
        // Ref blocks have no checksum, so some changes pass.
        if let Err(error) = read() {
            assert_eq!(error.kind(), ErrorKind::Repository, "byte {at}");
            refusals += 1;
        }
    }
    assert!(refusals > whole.len() / 2, "{refusals} of {}", whole.len());
    project.remove(&table);
    assert!(read().unwrap_err().message().contains("is listed but missing"));
}

/// libgit2 shares no code with git or with us, so it is a second witness.
mod against_libgit2 {
    use boardcache_testkit::Churn;

    use super::*;
    use crate::git::Oid;

    fn ours(id: git2::Oid) -> Oid {
        Oid::from_hex(id.to_string().as_bytes()).unwrap()
    }

    /// A random history that is partly packed, with deltas, and partly loose.
    fn each_repository(test: impl Fn(&git2::Repository, &mut Cx, &Store)) {
        for (seed, flags) in seeds(1).flat_map(|seed| ["", "--ref-format=reftable"].map(|flags| (seed, flags))) {
            let project = Project::with_flags(flags);
            let mut churn = Churn::smooth(&project, seed);
            for round in 0..4 {
                (0..10).for_each(|_| _ = churn.step());
                project.commit("a round");
                project.git(&format!("tag -a round-{round} -m tag"));
                project.git(&format!("branch at-{round}"));
                project.git(["repack -qad --depth=50", "pack-refs --all", "repack -qd", "branch -D at-0"][round]);
            }
            let oracle = git2::Repository::open(&project.root).unwrap();
            let compare = |cx: &mut Cx, repository: Repository| {
                let store = Store { objects: repository::objects(cx, &repository)?, repository };
                test(&oracle, cx, &store);
                Ok(())
            };
            with_repository(&project, compare).unwrap();
        }
    }

    #[test]
    fn every_object_has_the_same_kind_size_and_bytes() {
        each_repository(|oracle, cx, store| {
            let (database, mut ids) = (oracle.odb().unwrap(), Vec::new());
            let collect = |id: &git2::Oid| {
                ids.push(*id);
                true
            };
            database.foreach(collect).unwrap();
            assert!(ids.len() > 50);
            for id in ids {
                let (theirs, object) = (database.read(id).unwrap(), store.objects.read(cx.run, &ours(id)).unwrap());
                assert_eq!((object.kind.to_string(), &object.data[..]), (theirs.kind().to_string(), theirs.data()));
                assert_eq!(store.objects.size(&ours(id)).unwrap(), theirs.len() as u64);
            }
        });
    }

    #[test]
    fn every_ref_and_revision_names_the_same_commit() {
        each_repository(|oracle, cx, store| {
            let mut names = vec!["HEAD".to_owned(), "refs/heads/at-0".to_owned()];
            names.extend(oracle.references().unwrap().names().map(|name| name.unwrap().to_owned()));
            assert!(names.len() > 8);
            for name in names {
                let target = oracle.refname_to_id(&name).ok().map(ours);
                assert_eq!(refs::find(cx, &store.repository, &name).unwrap(), target, "{name}");
                let short = name.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/");
                for step in ["", "^{}", "^{commit}", "^0", "^", "^2", "~2", "~3^", "~999"] {
                    let revision = format!("{short}{step}");
                    let theirs = oracle.revparse_single(&revision).and_then(|object| object.peel_to_commit());
                    let expected = theirs.ok().map(|commit| ours(commit.id()));
                    assert_eq!(store.commit_named(cx, &revision).unwrap(), expected, "{revision}");
                }
            }
        });
    }
}
