//! Times the lint and the owners of a file as whole commands, each after a new commit, beside SpexCode's own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use boardcache_testkit::Tree;

use crate::Outcome;
use crate::revisions::{governed_files, scratch_clone};

/// Our arguments, SpexCode's for the same answer, and a word that SpexCode prints only if it has finished. `FILE` is the
/// file that the new commit has changed.
const COMMANDS: [(&str, &str, &str); 4] = [
    ("lint", "spec lint", "warning(s)"),
    ("lint --evals --changed", "eval lint --changed", "flagged"),
    ("owner --no-scenarios FILE", "spec owner FILE", "FILE"),
    ("owner FILE", "spec owner FILE", "FILE"),
];
/// Ours is timed this many times for each time that SpexCode is.
const RUNS_PER_ROUND: usize = 4;

#[derive(clap::Args)]
pub struct Plan {
    /// A scratch clone of this project is timed; the project itself is left alone
    project: PathBuf,
    /// A built SpexCode, whose commands are timed too; it needs Node 22 on the path
    #[arg(long)]
    reference: Option<PathBuf>,
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

pub fn run(plan: &Plan) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let clone = scratch_clone(&plan.project, scratch.path())?;
    clone.git("checkout -q -B main");
    clone.git("checkout -q -b node/benchmark");
    let files = governed_files(&clone)?;
    let ours = std::env::current_exe()?.with_file_name("boardcache");
    let spex =
        plan.reference.as_ref().map(|it| it.canonicalize()).transpose()?.map(|it| it.join("spec-cli/bin/spex.mjs"));
    let runs = plan.rounds.max(1) * RUNS_PER_ROUND;
    for (our_line, their_line, finished) in COMMANDS {
        let (mut our_times, mut their_times) = (Vec::new(), Vec::new());
        // Run 0 fills each program's cache, and is not counted.
        for run in 0..=runs {
            let file = &files[run * (files.len() - 1) / runs];
            clone.git("reset -q --hard main");
            clone.append(file, "\n");
            clone.commit(&format!("{our_line} {run}"));
            let words = |line: &str| Vec::from_iter(line.split(' ').map(|word| word.replace("FILE", file)));
            our_times.push(time(Command::new(&ours).args(words(our_line)), &clone, scratch.path(), "")?);
            if let Some(spex) = spex.as_ref().filter(|_| run % RUNS_PER_ROUND == 0) {
                let mut node = Command::new("node");
                their_times.push(time(
                    node.arg(spex).args(words(their_line)),
                    &clone,
                    scratch.path(),
                    &words(finished)[0],
                )?);
            }
        }
        let our_time = median(&mut our_times[1..]);
        print!("{our_line:<28}{our_time:>8.1} ms");
        if spex.is_some() {
            let their_time = median(&mut their_times[1..]);
            print!("    spex {their_line:<22}{their_time:>8.0} ms {:>8.1} ×", their_time / our_time);
        }
        println!();
    }
    Ok(())
}

/// The wall time in milliseconds. A crash of SpexCode has the same status as its findings, so `finished` has to be printed.
fn time(command: &mut Command, clone: &Tree, scratch: &Path, finished: &str) -> Outcome<f64> {
    command.current_dir(&clone.root).env("HOME", scratch).env("SPEXCODE_HOME", scratch.join("home"));
    let started = Instant::now();
    let output = command.env_remove("XDG_CACHE_HOME").output()?;
    let elapsed = started.elapsed().as_secs_f64() * 1000.0;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let has_finished =
        if finished.is_empty() { matches!(output.status.code(), Some(0 | 3)) } else { said.contains(finished) };
    if has_finished { Ok(elapsed) } else { Err(format!("{command:?} did not finish: {said}").into()) }
}

fn median(times: &mut [f64]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
