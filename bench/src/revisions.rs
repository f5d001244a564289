//! Times the boards of many revisions against a first board, and `check --staged` as a whole command.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use boardcache::types::BoardNode;
use boardcache::{Cache, IndexAction, Options, Revision};
use boardcache_testkit::Tree;

use crate::Outcome;

const REVISIONS: usize = 100;
/// Linux reports CPU time to programs in hundredths of a second.
const TICK_MS: f64 = 10.0;

#[derive(clap::Args)]
pub struct Plan {
    /// A scratch clone of this project is timed; the project itself is left alone
    project: PathBuf,
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

/// In milliseconds.
#[derive(Clone, Copy)]
struct Time {
    wall: f64,
    cpu: f64,
}

/// The CPU time of this process and of the children that it has waited for, in milliseconds.
fn cpu_so_far() -> Outcome<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(4);
    let ticks = fields.map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks * TICK_MS)
}

/// The median wall time and, since CPU time comes in coarse ticks, the mean of that.
fn measure(name: &str, rounds: usize, mut work: impl FnMut(usize) -> Outcome) -> Outcome<Time> {
    let (mut walls, cpu_before) = (Vec::new(), cpu_so_far()?);
    for round in 0..rounds.max(1) {
        let started = Instant::now();
        work(round)?;
        walls.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    walls.sort_by(f64::total_cmp);
    let time = Time { wall: walls[walls.len() / 2], cpu: (cpu_so_far()? - cpu_before) / walls.len() as f64 };
    println!("{name:<56}{:>8.1} ms wall {:>8.1} ms CPU", time.wall, time.cpu);
    Ok(time)
}

fn print_ratio(name: &str, of: Time, to: Time) {
    println!("  {name:<54}{:>8.1} ×       {:>8.1} ×", of.wall / to.wall, of.cpu / to.cpu);
}

pub fn scratch_clone(project: &Path, scratch: &Path) -> Outcome<Tree> {
    let clone = Tree::at(scratch.join("project"));
    let cloned = Tree::at(scratch).command(&["clone", "-q"]).arg(project.canonicalize()?).arg(&clone.root).status()?;
    if cloned.success() { Ok(clone) } else { Err("the project cannot be cloned".into()) }
}

/// The files that are in some node's `code`. There is at least one.
pub fn governed_files(clone: &Tree) -> Outcome<Vec<String>> {
    let nodes = Cache::open(&clone.root, Options::new().watch(false).index(false))?.get_board()?.data()?.nodes;
    let of_specs = nodes.iter().filter_map(|node| if let BoardNode::Spec(spec) = node { Some(spec) } else { None });
    let files: Vec<_> =
        of_specs.flat_map(|spec| &spec.code).filter(|file| clone.path(file).is_file()).cloned().collect();
    if files.is_empty() { Err("no node of the project has a file in its `code`".into()) } else { Ok(files) }
}

pub fn run(plan: &Plan) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let clone = scratch_clone(&plan.project, scratch.path())?;
    let index = scratch.path().join("index");
    let options = || Options::new().watch(false).share(false).home(scratch.path().join("home"));
    Cache::open(&clone.root, options().index_path(&index))?.index(IndexAction::Update)?;
    many_revisions(plan, &clone, "no index", &|| options().index(false))?;
    many_revisions(plan, &clone, "index of HEAD", &|| options().index_path(&index).read_only(true))?;
    check_staged(plan, &clone, scratch.path())
}

fn many_revisions(plan: &Plan, clone: &Tree, state: &str, options: &dyn Fn() -> Options) -> Outcome {
    let first = measure(&format!("first board, {state}"), plan.rounds, |_| {
        std::hint::black_box(Cache::open(&clone.root, options())?.get_board()?.json());
        Ok(())
    })?;
    for (order, flags) in [("newest first", ""), ("oldest first", " --reverse")] {
        let commits = clone.git(&format!("rev-list --first-parent -{REVISIONS}{flags} HEAD"));
        let all = measure(&format!("{} revisions, {order}, {state}", commits.lines().count()), plan.rounds, |_| {
            let cache = Cache::open(&clone.root, options())?;
            for commit in commits.lines() {
                std::hint::black_box(cache.board_at(&Revision::named(commit))?.json());
            }
            Ok(())
        })?;
        print_ratio("in first boards", all, first);
    }
    Ok(())
}

fn check_staged(plan: &Plan, clone: &Tree, scratch: &Path) -> Outcome {
    let files = governed_files(clone)?;
    // Each round has a change of its own, in a git index of its own, so that none finds its answer in our index.
    let rounds = (plan.rounds * 4).min(files.len());
    let staged_index = |round: usize| scratch.join(format!("staged-{round}"));
    for round in 0..rounds {
        clone.git("reset -q --hard");
        let file = &files[round * files.len() / rounds];
        clone.append(file, "\n");
        clone.git("add -u");
        std::fs::copy(clone.path(".git/index"), staged_index(round))?;
    }
    let (command, index) = (std::env::current_exe()?.with_file_name("boardcache"), scratch.join("index"));
    measure("boardcache check --staged, one file of code changed", rounds, |round| {
        std::fs::rename(staged_index(round), clone.path(".git/index"))?;
        let mut check = Command::new(&command);
        check.args(["check", "--staged", "--index"]).arg(&index).current_dir(&clone.root);
        let output = check.env("HOME", scratch).env("SPEXCODE_HOME", scratch.join("home")).output()?;
        match output.status.code() {
            Some(0 | 3) => Ok(()),
            _ => Err(format!("the check did not finish: {}", String::from_utf8_lossy(&output.stderr)).into()),
        }
    })?;
    Ok(())
}
