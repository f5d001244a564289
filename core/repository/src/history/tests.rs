//! Changes, renames, line diffs, merge authorship, orders and ancestry against the `git` command.

use std::collections::{BTreeMap, BTreeSet};

use boardcache_testkit::{Project, Tree, seeds};
use fastrand::Rng;

use super::graph::Change;
use super::moves::{self, Among};
use super::order::Order;
use super::{Blobs, CommitId, HeadHistory, History, SharedHistory, grafts};
use crate::base::{Result, Run, Shared};
use crate::git::diff::authorship::authored;
use crate::git::diff::lines::{self, Algorithm};
use crate::git::diff::looks_binary;
use crate::git::diff::tests::{edited, flags, hunk_of, random_line};
use crate::git::presence::Store;
use crate::git::{refs, repository};
use crate::inputs::Inputs;
use crate::memo::{Cx, Graph};

/// How much was compared, so that a test cannot pass by comparing nothing.
#[derive(Debug, Default)]
struct Tally {
    commits: usize,
    inexact_moves: usize,
    moves_by_merges: usize,
    diffs: usize,
    merged_files: usize,
    authored_files: usize,
}

struct Oracle<'a> {
    tree: &'a Tree,
    timeline: Shared<HeadHistory>,
    tally: &'a mut Tally,
}

impl Oracle<'_> {
    /// What `git log` prints for each commit.
    fn log(&self, arguments: &[&str]) -> Vec<(CommitId, String)> {
        let output = self
            .tree
            .run(&[&["-c", "core.quotePath=false", "log", "--root", "--format=%x01%x02%H", "-M"], arguments].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let entry = |entry: &str| {
            let (id, text) = entry.split_once('\n').unwrap();
            (self.timeline.history.find(&id.parse().unwrap()).unwrap(), text.to_string())
        };
        String::from_utf8_lossy(&output.stdout).split("\x01\x02").skip(1).map(entry).collect()
    }

    fn name(&self, path: u32) -> String {
        String::from_utf8_lossy(&self.timeline.history.path(path)).into()
    }

    fn changes(&self, commit: CommitId) -> Vec<(u32, Change)> {
        self.timeline.history.graph.read().changes(commit).unwrap().to_vec()
    }

    fn text(&self, commit: CommitId, path: &str) -> Vec<u8> {
        let history = &self.timeline.history;
        let run = &Run::new(1);
        Blobs::of(history, run)
            .text(history.file_at(run, commit, path.as_bytes()).unwrap(), b"")
            .unwrap()
            .unwrap_or_default()
            .to_vec()
    }

    fn check_renames(&mut self, cx: &mut Cx) -> Result<()> {
        for (commit, text) in self.log(&["--no-merges", "--name-status", "-l0"]) {
            let line = |line: &str| {
                let (status, paths) = line.split_once('\t')?;
                Some(format!("{}\t{paths}", status[..1].replace('T', "M")))
            };
            let (moves, mut actual) = (moves::of(cx, &self.timeline, commit, Among::ALL)?, BTreeSet::new());
            for (path, change) in self.changes(commit) {
                actual.extend(match (change, moves.to(path)) {
                    (_, [moved]) => Some(format!("R\t{}\t{}", self.name(moved.from), self.name(path))),
                    (Change::Deleted, _) => moves.from(path).is_empty().then(|| format!("D\t{}", self.name(path))),
                    _ => Some(format!("{}\t{}", if change == Change::Added { 'A' } else { 'M' }, self.name(path))),
                });
                self.tally.inexact_moves += moves.to(path).iter().filter(|moved| moved.alters).count();
            }
            assert_eq!(actual, text.lines().filter_map(line).collect(), "commit {}", self.timeline.history.oid(commit));
            self.tally.commits += 1;
        }
        Ok(())
    }

    fn check_line_diffs(&mut self, run: &Run) -> Result<()> {
        for algorithm in [Algorithm::Histogram, Algorithm::Myers] {
            for (commit, patch) in
                self.log(&[&["--no-merges", "--no-renames", "--diff-filter=M", "-U0"], &flags(algorithm)[..]].concat())
            {
                for file in patch.split("\ndiff --git ").filter(|file| file.contains("\n+++ b/")) {
                    let path = file.split("\n+++ b/").nth(1).and_then(|rest| rest.split(['\t', '\n']).next()).unwrap();
                    let expected: Vec<_> =
                        file.split('\n').filter(|line| line.starts_with("@@ ")).map(hunk_of).collect();
                    let (before, after) =
                        (self.text(self.timeline.history.parents(commit)[0], path), self.text(commit, path));
                    assert_eq!(
                        lines::diff_each(run, algorithm, &[&before], &after)?.remove(0),
                        expected,
                        "{path} in {}",
                        self.timeline.history.oid(commit)
                    );
                    self.tally.diffs += 1;
                }
            }
        }
        Ok(())
    }

    fn check_merges(&mut self, cx: &mut Cx, algorithm: Algorithm) -> Result<()> {
        let arguments =
            [&["--merges", "-c", "--raw", "--patch", "--combined-all-paths", "-U0"], &flags(algorithm)[..]].concat();
        for (commit, output) in self.log(&arguments) {
            let (parents, id) = (self.timeline.history.parents(commit), self.timeline.history.oid(commit));
            let (raw, written) = combined_diff(&output, parents.len());
            let (moves, mut names) = (moves::of(cx, &self.timeline, commit, Among::ALL)?, BTreeSet::new());
            for (path, _) in self.changes(commit).into_iter().filter(|(_, change)| *change == Change::Merged) {
                let name_in =
                    |parent| self.name(moves.to(path).iter().find(|it| it.parent == parent).map_or(path, |it| it.from));
                let olds: Vec<_> = (0..parents.len() as u32).map(name_in).collect();
                let before: Vec<_> = parents.iter().zip(&olds).map(|(&parent, old)| self.text(parent, old)).collect();
                let after = self.text(commit, &self.name(path));
                let mut actual = Vec::new();
                if !before.iter().chain([&after]).any(|text| looks_binary(text)) {
                    let found =
                        authored(cx.run, algorithm, &before.iter().map(Vec::as_slice).collect::<Vec<_>>(), &after)?;
                    for (sign, text, numbers) in [('+', &after, &found.added), ('-', &before[0], &found.removed[0])] {
                        let lines = lines::split(text);
                        actual.extend(numbers.iter().map(|&line| {
                            (sign, String::from_utf8_lossy(lines[line]).trim_end_matches('\n').to_string())
                        }));
                    }
                }
                assert_eq!(
                    actual,
                    written.get(&self.name(path)).cloned().unwrap_or_default(),
                    "{} in {id}, {algorithm:?}",
                    self.name(path)
                );
                self.tally.merged_files += 1;
                self.tally.authored_files += usize::from(!actual.is_empty());
                self.tally.moves_by_merges += moves.to(path).len();
                names.insert(format!("{}\t{}", olds.join("\t"), self.name(path)));
            }
            assert_eq!(names, raw, "merge {id}");
        }
        Ok(())
    }

    fn check_order_and_ancestry(&self, rng: &mut Rng) {
        let history = &self.timeline.history;
        let listed: Vec<_> = self.log(&[]).into_iter().map(|(commit, _)| commit).collect();
        let (order, mut ranked) = (Order::under(listed[0]), listed.clone());
        ranked.sort_unstable();
        ranked.sort_by_key(|&commit| order.rank(&history.graph.read(), commit));
        assert_eq!(ranked, listed);
        for _ in 0..12 {
            let [a, b] = [(); 2].map(|()| listed[rng.usize(..listed.len())]);
            let ancestors: BTreeSet<_> =
                self.log(&[&history.oid(a).to_string()]).into_iter().map(|(commit, _)| commit).collect();
            assert_eq!(history.ancestors(a).commits().collect::<BTreeSet<_>>(), ancestors);
            let base = self.tree.try_git(&format!("merge-base {} {}", history.oid(a), history.oid(b)));
            assert_eq!(history.merge_base(a, b).map(|base| history.oid(base).to_string()), base);
        }
    }
}

type Written = BTreeMap<String, Vec<(char, String)>>;

/// The names of each path that a merge kept, and the lines that are marked against every parent, added ones first.
fn combined_diff(output: &str, parents: usize) -> (BTreeSet<String>, Written) {
    let (mut raw, mut written, mut path, mut in_hunk) = (BTreeSet::new(), Written::new(), "", false);
    for line in output.split('\n') {
        if let Some((modes, names)) = line.split_once('\t').filter(|_| line.starts_with("::")) {
            raw.extend((modes.split(' ').nth(parents) != Some("000000")).then(|| names.to_string()));
        } else if let Some(name) = line.strip_prefix("diff --combined ") {
            (path, in_hunk) = (name, false);
        } else if line.starts_with("@@@") {
            in_hunk = true;
        } else if let Some(sign) =
            ['+', '-'].into_iter().find(|sign| in_hunk && line.starts_with(&sign.to_string().repeat(parents)))
        {
            written.entry(path.into()).or_default().push((sign, line[parents..].into()));
        }
    }
    written.values_mut().for_each(|lines| lines.sort_by_key(|(sign, _)| *sign));
    (raw, written)
}

fn compare_with_git(tree: &Tree, tally: &mut Tally) {
    let run = Run::new(2);
    let inputs = Inputs::new(Default::default(), run.stats.clone(), None);
    let compared = Graph::default().evaluate(&run, |cx| {
        let root = inputs.root().resolve(cx, &tree.root)?;
        let repository = repository::open(cx, &root, &Shared::default())?.expect("a repository");
        let objects = repository::objects(cx, &repository)?;
        let history = Shared::new(History::new(Shared::new(SharedHistory::new(
            objects.clone(),
            grafts(cx, &repository)?,
            |_, _| Box::default(),
        ))));
        let timeline = Shared::new(HeadHistory::new(history, Store { repository: repository.clone(), objects }));
        timeline.advance(&run, refs::head(cx, &repository)?)?;
        let mut oracle = Oracle { tree, timeline, tally };
        oracle.check_renames(cx)?;
        oracle.check_line_diffs(&run)?;
        oracle.check_merges(cx, Algorithm::Myers)?;
        oracle.check_merges(cx, Algorithm::Histogram)?;
        oracle.check_order_and_ancestry(&mut Rng::with_seed(0));
        Ok(())
    });
    compared.unwrap();
}

type Files = BTreeMap<String, Vec<String>>;

fn mutate(rng: &mut Rng, files: &mut Files) {
    let path = |rng: &mut Rng| format!("d{}/{}", rng.u8(..4), ["a", "b", "c", "d.x", "d/e"][rng.usize(..5)]);
    let (from, to) = (files.keys().nth(rng.usize(..files.len().max(1))).cloned().unwrap_or_default(), path(rng));
    let old = files.get(&from).cloned().unwrap_or_default();
    let content = match rng.u8(..8) {
        0 => (0..rng.usize(..40)).map(|_| random_line(rng, 60)).collect(),
        1 | 2 => old,
        _ => edited(rng, &old, 60),
    };
    match rng.u8(..8) {
        0..3 if !from.is_empty() => files.insert(from, content),
        0..5 => files.insert(to, content),
        _ => files.remove(&from).and(files.insert(to, content)),
    };
}

/// Each commit takes its files from its parents at random and then changes some, so merges do all manner of things.
fn generate(rng: &mut Rng, project: &Project) {
    let (mut stream, mut states) = (String::new(), Vec::<Files>::new());
    for number in 0..60 {
        let mut parents: Vec<_> = (0..[1, 1, 1, 2, 2, 3][rng.usize(..6)])
            .filter_map(|_| usize::checked_sub(number, rng.usize(1..5)))
            .collect();
        parents = crate::base::text::distinct(parents);
        let mut files = parents.first().map(|&parent| states[parent].clone()).unwrap_or_default();
        for (path, theirs) in parents.iter().skip(1).flat_map(|&parent| &states[parent]) {
            let ours = files.get(path).cloned().unwrap_or_default();
            let cut = rng.usize(..=ours.len().min(theirs.len()));
            files.extend(rng.bool().then(|| (path.clone(), [&ours[..cut], &theirs[cut..]].concat())));
        }
        (0..rng.usize(..12)).for_each(|_| mutate(rng, &mut files));
        let time = 1_700_000_000 + (number + rng.usize(..6)) / 2;
        stream += &format!(
            "reset refs/heads/main\ncommit refs/heads/main\nmark :{}\ncommitter t <t> {time} +0000\ndata {}\n{number}\n",
            number + 1,
            number.to_string().len()
        );
        parents.iter().enumerate().for_each(|(place, parent)| {
            stream += &format!("{} :{}\n", if place == 0 { "from" } else { "merge" }, parent + 1)
        });
        stream += "deleteall\n";
        for (path, lines) in &files {
            let mode = if lines.len() % 11 == 3 { "100755" } else { "100644" };
            stream += &format!("M {mode} inline {path}\ndata {}\n{}\n", lines.concat().len(), lines.concat());
        }
        states.push(files);
    }
    project.sandbox.write("stream", stream);
    let stream = std::fs::File::open(project.sandbox.path("stream")).unwrap();
    assert!(project.command(&["fast-import", "--quiet"]).stdin(stream).status().unwrap().success());
}

#[test]
fn generated_histories_agree_with_git() {
    let mut tally = Tally::default();
    for seed in seeds(10) {
        let project = Project::new();
        generate(&mut Rng::with_seed(seed), &project);
        println!("seed {seed}");
        compare_with_git(&project, &mut tally);
    }
    println!("{tally:?}");
    assert!(tally.inexact_moves > 0 && tally.moves_by_merges > 0 && tally.diffs > 0);
    assert!(0 < tally.authored_files && tally.authored_files < tally.merged_files);
}

#[test]
#[ignore = "reads the repository that BOARDCACHE_REPOSITORY names"]
fn a_real_history_agrees_with_git() {
    let mut tally = Tally::default();
    compare_with_git(&Tree::at(std::env::var("BOARDCACHE_REPOSITORY").expect("BOARDCACHE_REPOSITORY")), &mut tally);
    println!("{tally:?}");
    assert!(tally.commits > 0);
}
