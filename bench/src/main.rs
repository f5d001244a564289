//! The Rust half of the benchmark, and the soak test. `docs/performance.md` says how they are run.

mod driver;
mod generate;
mod lifecycle;
mod lint;
mod overlay;
mod revisions;
mod soak;

use std::path::PathBuf;

use boardcache_testkit::{Churn, Project};
use clap::Parser;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Command {
    /// Answer the benchmark's commands for the crate
    Driver { root: PathBuf },
    /// Make FOLDER/project, with FOLDER/home for its sessions
    Generate(generate::Shape),
    /// Lay generated specs and evals over an existing repository, as new commits
    Overlay(overlay::Shape),
    /// Make FOLDER/project for SpexCode 0.7, with many session records, and time changes to one lifecycle
    Lifecycle(lifecycle::Shape),
    /// Make FOLDER/project by random changes of every kind, for comparing with the reference
    Churn { folder: PathBuf, seed: u64, steps: usize },
    /// Time the boards of many revisions in one process, and `check --staged` as a whole command
    Revisions(revisions::Plan),
    /// Time `lint` and `owner` as whole commands, each after a new commit
    Lint(lint::Plan),
    /// Run git against many readers and subscribers, and check that all end right and nothing keeps growing
    Soak(soak::Plan),
}

fn main() -> Outcome {
    match Command::parse() {
        Command::Driver { root } => driver::run(&root),
        Command::Generate(shape) => generate::run(&shape),
        Command::Overlay(shape) => overlay::run(&shape),
        Command::Lifecycle(shape) => lifecycle::run(&shape),
        Command::Churn { folder, seed, steps } => {
            let project = Project::inside(&folder, "");
            let mut churn = Churn::smooth(&project, seed);
            (0..steps).for_each(|_| _ = churn.step());
            Ok(())
        }
        Command::Revisions(plan) => revisions::run(&plan),
        Command::Lint(plan) => lint::run(&plan),
        Command::Soak(plan) => soak::run(&plan),
    }
}
