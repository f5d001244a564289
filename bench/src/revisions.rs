//! Times the boards of many revisions against a first board, and `check --staged` against SpexCode's own check.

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
    /// A built SpexCode, whose `spex spec lint` is timed too; it needs Node 22 on the path
    #[arg(long)]
    reference: Option<PathBuf>,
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

pub fn run(plan: &Plan) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let clone = Tree::at(scratch.path().join("project"));
    let source = plan.project.canonicalize()?;
    let cloned = Tree::at(scratch.path()).command(&["clone", "-q"]).arg(source).arg(&clone.root).status()?;
    if !cloned.success() {
        return Err("the project cannot be cloned".into());
    }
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
    let nodes = Cache::open(&clone.root, Options::new().watch(false).index(false))?.get_board()?.data()?.nodes;
    let of_specs = nodes.iter().filter_map(|node| if let BoardNode::Spec(spec) = node { Some(spec) } else { None });
    let files: Vec<_> = of_specs.flat_map(|spec| &spec.code).filter(|file| clone.path(file).is_file()).collect();
    let run = |program: &Path, arguments: &[&str], summary: &str| -> Outcome {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&clone.root);
        let output = command.env("HOME", scratch).env("SPEXCODE_HOME", scratch.join("home")).output()?;
        // A crash can end with the same status as findings do, so the usual summary has to be there.
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !said.contains(summary) {
            return Err(format!("{} did not finish: {said}", program.display()).into());
        }
        Ok(())
    };
    // Each round has a change of its own, in a git index of its own, so that none finds its answer in our index.
    let rounds = (plan.rounds * 4).min(files.len());
    let staged_index = |round: usize| scratch.join(format!("staged-{round}"));
    for round in 0..rounds {
        clone.git("reset -q --hard");
        let file = files[round * files.len() / rounds];
        clone.append(file, "\n");
        clone.git("add -u");
        std::fs::copy(clone.path(".git/index"), staged_index(round))?;
    }
    let (command, index) = (std::env::current_exe()?.with_file_name("boardcache"), scratch.join("index"));
    let ours = measure("boardcache check --staged, one file of code changed", rounds, |round| {
        std::fs::rename(staged_index(round), clone.path(".git/index"))?;
        run(&command, &["check", "--staged", "--index", &index.to_string_lossy()], "finding")
    })?;
    if let Some(reference) = &plan.reference {
        let spex = reference.canonicalize()?.join("spec-cli/bin/spex.mjs");
        let lint = |_| run(Path::new("node"), &[&spex.to_string_lossy(), "spec", "lint"], "warning(s)");
        // It keeps a cache too.
        lint(0)?;
        print_ratio("times as long", measure("spex spec lint", plan.rounds, lint)?, ours);
    }
    Ok(())
}
