use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub fn bump(&self) {
        self.add(1);
    }

    /// Takes back one [`Counter::bump`], for counters that are levels.
    pub fn lower(&self) {
        self.0.fetch_sub(1, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Adds the microseconds that `work` takes.
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(start.elapsed().as_micros() as u64);
        result
    }
}

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a cache has done since it was opened. All are totals, except where a field says "now".
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub struct Stats {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Stats {
            /// What was added after `earlier` was taken.
            pub fn since(&self, earlier: &Self) -> Self {
                Self { $($name: self.$name.saturating_sub(earlier.$name),)* }
            }
        }

        #[derive(Default)]
        pub struct Counters {
            $(pub $name: Counter,)*
        }

        impl Counters {
            pub fn snapshot(&self) -> Stats {
                Stats { $($name: self.$name.get(),)* }
            }
        }
    };
}

counters! {
    /// Refreshes that computed some of the nodes or issues again.
    builds,
    /// Refreshes that only listed the sessions again.
    splices,
    /// Refreshes that found the project's files unchanged.
    discharges,
    /// Times that a new board became the one that reads return.
    publications,
    /// Refreshes that failed, or took longer than the build timeout.
    failures,
    /// Changes that only the periodic comparison with the disk found.
    repairs,
    /// Files and folders whose metadata was sampled.
    files_checked,
    /// Files whose bytes were read.
    files_read,
    /// Names that were read from the listings of folders.
    names_listed,
    /// Files that git tracks and that were compared with a worktree.
    tracked_compared,
    /// Git objects that were read.
    objects_read,
    /// Texts that were parsed: specs, scenarios, readings, issues, session records, config and source files.
    parses,
    /// Source files that were parsed.
    source_parses,
    /// Lines of `evals.ndjson` files that were parsed for the board.
    reading_lines,
    /// Intermediate results that were computed.
    derivations,
    /// Session rows that were derived from records.
    session_rows,
    /// Times that the table of the session database was read.
    database_reads,
    /// Parts of the board, such as a node or a session, that were written as JSON.
    units_serialised,
    /// Times the whole JSON text was joined.
    boards_joined,
    /// Nodes whose review rows were derived.
    review_nodes,
    /// Times that a session's evals were brought up to date.
    session_evals,
    /// Findings that a check has looked for in its bases.
    findings_compared,
    /// Commits whose changes are needed and were not known.
    commits_wanted,
    /// Wanted commits that have been compared with their parents.
    commits_compared,
    /// Folders that are watched now.
    watches,
    /// Subscriptions that are open now.
    subscribers,
    /// Microseconds spent looking for changes on the disk.
    check_us,
    /// Microseconds spent reading history.
    history_us,
    /// Microseconds spent on specs, drift and the inputs of evals.
    nodes_us,
    /// Microseconds spent on freshness, selectors included.
    evals_us,
    /// Microseconds spent on worktrees.
    worktrees_us,
    /// Microseconds spent listing sessions, the host's provider included.
    sessions_us,
    /// Microseconds spent adding the sessions to the nodes and writing JSON.
    publish_us,
    /// Microseconds spent on review rows.
    review_us,
    /// Microseconds spent loading and writing the index.
    index_us,
}
