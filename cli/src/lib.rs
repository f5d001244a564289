//! The `boardcache` command as a function, which the executable, the Python package and the npm package all call.

mod adapter_modes;
mod check;
mod demo;
mod demo_repository;
mod lint;
mod owner;
mod progress;
mod session_evals;
mod status;
mod style;
mod terminal;
mod tree;
mod view;
mod why;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use boardcache::types::IndexState;
use boardcache::{Cache, Diagnostic, IndexAction, LogKind, Options, SpexcodeVersion};
use clap::{Args, CommandFactory, Parser, Subcommand};
use view::View;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
/// A lint or a check has failed.
const FOUND: u8 = 3;
/// The status of any Rust program that panics.
const PANICKED: u8 = 101;

type Outcome<T = u8> = Result<T, Box<dyn std::error::Error>>;

/// Shows which specs of a SpexCode project are behind their code, and checks that a change breaks none.
///
/// A node is a folder under .spec with a spec.md. It drifts when its code changes and its spec does not. Its scenarios
/// are checks of its behaviour, and a result goes stale when the code that it checked changes. The board is all of
/// this as one JSON document.
///
/// Start with `boardcache tree` in a project, or `boardcache demo` anywhere.
#[derive(Parser)]
#[command(name = "boardcache", version)]
struct Command {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show the nodes with their status, drift and scenario results, and any problems with their files
    Tree {
        #[command(flatten)]
        selection: tree::Selection,
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        project: Project,
    },
    /// Explain a node: the commits that make it drift, and why its scenarios are stale
    Why {
        /// The node's id, or a file that it governs
        #[arg(value_name = "NODE|PATH")]
        node: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        project: Project,
    },
    /// Show the nodes that govern and reference a file, and the scenarios that depend on it
    Owner {
        #[command(flatten)]
        owner: owner::Owner,
        #[command(flatten)]
        project: Project,
    },
    /// Check the project against SpexCode's rules. Exits with 3 if there is an error
    Lint {
        #[command(flatten)]
        lint: lint::Lint,
        #[command(flatten)]
        project: Project,
    },
    /// Show the findings that a change adds. Exits with 3 if one of them is an error
    Check {
        #[command(flatten)]
        check: check::Check,
        #[command(flatten)]
        project: Project,
    },
    /// Print the board as JSON
    Board {
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        project: Project,
    },
    /// Print the board, with every issue and scenario result, as JSON: {board, review}
    Dump {
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        project: Project,
    },
    /// Print the board as one line of JSON, and then a patch for each change, until interrupted
    Watch(Project),
    /// Print, as JSON, the scenarios that each session's work affects, with their results
    SessionEvals {
        #[command(flatten)]
        project: Project,
        /// Only these sessions. Each is an id or its start, a branch, a node, or `.` for the one that you are in
        #[arg(value_name = "SESSION")]
        ids: Vec<String>,
    },
    /// Show the state of the index, boardcache's own cache file. For the state of the project, use `tree`
    Status {
        #[command(flatten)]
        project: Project,
        /// Exit with status 1 unless the index is complete and was written at the current HEAD
        #[arg(long)]
        check: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Bring the index up to date
    Index {
        #[command(flatten)]
        project: Project,
        /// Read everything from git again, and replace the file
        #[arg(long)]
        rebuild: bool,
        /// Write nothing: check every page and row, and exit with status 1 on damage
        #[arg(long, conflicts_with = "rebuild")]
        integrity_check: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of the board, the review rows, frames, diagnostics, options and host inputs
    Schema,
    /// Print a tab completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Make a small project in a temporary folder, show its board, change it, and show the patches
    Demo,
}

#[derive(Args)]
struct Project {
    /// A folder in the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Build the board of this version of SpexCode, 0.6 or 0.7 [default: what its config and session records show]
    #[arg(long, value_name = "VERSION")]
    spexcode: Option<SpexcodeVersion>,
    /// Do not use the index, the cache file that makes later runs faster
    #[arg(long, conflicts_with = "index")]
    no_index: bool,
    /// Use this index file, not the one in the user's cache folder
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
    /// Read the index, and never write it
    #[arg(long)]
    read_only: bool,
    /// At the end, print how much work was done, as JSON on standard error. `watch` prints it after each of its lines
    #[arg(long)]
    stats: bool,
}

impl Project {
    /// A person can interrupt the command, so nothing times out.
    fn open(&self, options: Options) -> Outcome<Cache> {
        let mut options =
            options.index(!self.no_index).read_only(self.read_only).timeout(Duration::MAX).build_timeout(Duration::MAX);
        if let Some(path) = &self.index {
            options = options.index_path(path);
        }
        if let Some(version) = self.spexcode {
            options = options.spexcode(version);
        }
        Ok(Cache::open(&self.root, options)?)
    }

    fn once<T>(&self, work: impl FnOnce(&Cache) -> Outcome<T>) -> Outcome<T> {
        let cache = self.open(Options::new().single_read(true))?;
        let result = work(&cache);
        cache.clone().close_before_exit();
        self.print_stats(&cache)?;
        result
    }

    fn print_stats(&self, cache: &Cache) -> Outcome<()> {
        if self.stats {
            writeln!(io::stderr(), "{}", serde_json::to_string(&cache.stats())?)?;
        }
        Ok(())
    }

    fn print_board(&self, view: &View) -> Outcome {
        self.once(|cache| {
            let board = progress::during(cache, || view.board(cache))?;
            print_with_diagnostics(&[board.json()], board.diagnostics())
        })
    }

    fn print_dump(&self, view: &View) -> Outcome {
        self.once(|cache| {
            let board = progress::during(cache, || view.board(cache))?;
            let review = progress::during(cache, || board.review_json())?;
            print_with_diagnostics(&[r#"{"board":"#, board.json(), r#","review":"#, &review, "}"], board.diagnostics())
        })
    }

    fn watch(&self) -> Outcome {
        let (sender, failures) = std::sync::mpsc::sync_channel::<String>(16);
        let log = move |record: &boardcache::LogRecord| {
            if record.kind != LogKind::Budget {
                drop(sender.try_send(record.message.clone()));
            }
        };
        let cache = self.open(Options::new().log(log))?;
        progress::during(&cache, || cache.get_board())?;
        std::thread::spawn(move || {
            for message in failures {
                terminal::warn(&message);
            }
        });
        for frame in cache.subscribe_deltas()? {
            terminal::print_json(&[frame.json()])?;
            // A signal is what ends this command, so there is no later moment for them.
            self.print_stats(&cache)?;
        }
        Ok(SUCCESS)
    }

    fn maintain(&self, action: IndexAction, json: bool, passes: fn(&boardcache::IndexStatus) -> bool) -> Outcome {
        self.once(|cache| {
            let status = progress::during(cache, || cache.index(action))?;
            if json {
                terminal::print_json(&[&serde_json::to_string(&status::Status::from(&status))?])?
            } else {
                status::print(&(&status).into())?
            }
            Ok(if passes(&status) { SUCCESS } else { FAILURE })
        })
    }
}

fn print_with_diagnostics(json: &[&str], diagnostics: &[Diagnostic]) -> Outcome {
    terminal::print_json(json)?;
    diagnostics.iter().for_each(|diagnostic| terminal::warn(&diagnostic.to_string()));
    Ok(SUCCESS)
}

/// The exit status of a lint or a check, given how the printing of its findings went.
fn verdict(printed: io::Result<()>, has_passed: bool) -> Outcome {
    match printed {
        // A reader that stops early must not turn a failure into a pass.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if has_passed { SUCCESS } else { FOUND }),
    }
}

fn run(action: Action) -> Outcome {
    match action {
        Action::Board { view, project } => project.print_board(&view),
        Action::Dump { view, project } => project.print_dump(&view),
        Action::Watch(project) => project.watch(),
        Action::SessionEvals { project, ids } => project.once(|cache| {
            let board = progress::during(cache, || cache.get_board())?;
            terminal::print_json(&[&session_evals::json(cache, &board, &project.root, &ids)?])?;
            Ok(SUCCESS)
        }),
        Action::Tree { selection, view, project } => project.once(|cache| {
            let board = progress::during(cache, || view.board(cache))?;
            tree::print(&board, &progress::during(cache, || board.all_diagnostics())?, &selection)?;
            Ok(SUCCESS)
        }),
        Action::Why { node, json, view, project } => project.once(|cache| {
            let board = progress::during(cache, || view.board(cache))?;
            why::print_all(&board, &project.root, &node, json)?;
            Ok(SUCCESS)
        }),
        Action::Owner { owner, project } => project.once(|cache| owner.run(cache)),
        Action::Lint { lint, project } => project.once(|cache| lint.run(cache)),
        Action::Check { check, project } => match check.request()? {
            Some(request) => project.once(|cache| check.run(cache, request)),
            None => Ok(SUCCESS),
        },
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "boardcache", &mut script);
            io::stdout().write_all(&script)?;
            Ok(SUCCESS)
        }
        Action::Status { project, check: false, json } => project.maintain(IndexAction::Status, json, |_| true),
        Action::Status { project, json, .. } => {
            project.maintain(IndexAction::Status, json, |status| status.index_matches_workspace)
        }
        Action::Index { project, integrity_check: true, json, .. } => {
            project.maintain(IndexAction::IntegrityCheck, json, |status| {
                matches!(status.state, IndexState::Ready | IndexState::Stale | IndexState::Degraded)
            })
        }
        Action::Index { project, rebuild, json, .. } => {
            project.maintain(if rebuild { IndexAction::Rebuild } else { IndexAction::Update }, json, |_| true)
        }
        Action::Schema => {
            writeln!(io::stdout(), "{:#}", boardcache::types::schema())?;
            Ok(SUCCESS)
        }
        Action::Demo => demo::run().map(|()| SUCCESS),
    }
}

fn parse_and_run(arguments: Vec<OsString>) -> u8 {
    let command = match Command::try_parse_from(std::iter::once("boardcache".into()).chain(arguments)) {
        Ok(command) => command,
        // `--help` and `--version` come this way too.
        Err(message) => {
            let _ = message.print();
            return u8::try_from(message.exit_code()).unwrap_or(FAILURE);
        }
    };
    run(command.action).unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return SUCCESS;
        }
        terminal::warn(&error.to_string());
        FAILURE
    })
}

/// Runs the command with `arguments`, which do not include the program's name, and returns its exit status.
///
/// It prints to the process's standard output and error. It does not free its memory, so the process should exit next.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let status = std::panic::catch_unwind(|| parse_and_run(arguments)).unwrap_or(PANICKED);
    // Only a Rust executable does this by itself.
    let _ = io::stdout().flush();
    status
}
