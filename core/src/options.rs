//! The options of a cache. To add one, put it in the `options!` table and give it its default in `resolve`.

mod value;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use crate::base::log::Log;
use crate::base::{Error, ErrorExt, Result, text};
use crate::host::{HostRequest, Responder};
use crate::inputs::Environment;
use crate::types::{LogRecord, SpexcodeVersion};
use value::{Milliseconds, Stored};
pub use value::{OptionKind, OptionValue};

/// How a cache is opened. Each setter says its default; some defaults come from SpexCode's environment variables.
///
/// ```
/// let options = boardcache::Options::new().watch(false).index(false);
/// ```
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) plain: Plain,
    pub(crate) log: Log,
    pub(crate) provider: Option<Responder>,
    pub(crate) summariser: Option<Responder>,
}

/// Defines each option that is a value: `setter(ARGUMENT) => json_key: STORED;`. Its key in JSON, its keyword in Python
/// and its types in every binding follow from that.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident($argument:ty) => $field:ident: $stored:ty;)*) => {
        /// The options of a cache that are values. One that is left out or null has its default.
        #[derive(Clone, Default, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "OptionValues"))]
        pub(crate) struct Plain {$(
            $(#[$doc])*
            #[cfg_attr(
                feature = "schema",
                schemars(extend("x-keyword" = stringify!($name), "x-kind" = <$stored as Stored>::KIND.name()))
            )]
            pub $field: Option<$stored>,
        )*}

        impl Options {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $name(mut self, value: $argument) -> Self {
                    self.plain.$field = Some(value.into());
                    self
                }
            )*

            /// The kind of value that the setter of this name takes, if there is such a setter.
            pub fn kind_of(name: &str) -> Option<OptionKind> {
                match name {
                    $(stringify!($name) => Some(<$stored as Stored>::KIND),)*
                    _ => None,
                }
            }

            /// Does what the setter of this name does. It is for hosts that get their options at run time.
            pub fn set(mut self, name: &str, value: OptionValue) -> Result<Self> {
                let refusal = |kind| Error::invalid(format!("the option {name} takes a {kind}"));
                match name {
                    $(stringify!($name) => {
                        self.plain.$field = Some(Stored::of(value).ok_or_else(|| refusal(<$stored as Stored>::KIND))?);
                    })*
                    _ => return Err(Error::invalid(format!("there is no option {name:?}"))),
                }
                Ok(self)
            }
        }
    };
}

options! {
    /// The version of SpexCode whose board is built. By default it is 0.7 while the project has a `.spec/spexcode.json`
    /// or session records of 0.7, and otherwise 0.6.
    spexcode(SpexcodeVersion) => spexcode: SpexcodeVersion;
    /// Whether to notice changes without being told. On by default.
    watch(bool) => watch: bool;
    /// Says that the program reads one board and exits, as a hook does. Nothing is watched, and no time is spent on
    /// finding edits that were made during the build. Off by default.
    single_read(bool) => single_read: bool;
    /// The most folders to watch. The project's come before the sessions', and the rest are checked on the disk
    /// instead. On macOS one watch covers a folder with all that is below it. With 0, no watcher is started at all.
    /// Unlimited by default.
    max_watches(usize) => max_watches: usize;
    /// Whether to save what was read from git's history in an index file, so that a restart is quick. On by default.
    index(bool) => index: bool;
    /// The index file. By default it is in the user's cache folder, one for each repository.
    index_path(impl Into<PathBuf>) => index_path: PathBuf;
    /// Use the index, and never write it or any file beside it. Off by default.
    read_only(bool) => read_only: bool;
    /// The most threads that one build keeps busy. By default the number of cores, but at most 8.
    threads(usize) => threads: usize;
    /// SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`.
    home(impl Into<PathBuf>) => home: PathBuf;
    /// The folder of local issues. By default `SPEXCODE_ISSUES_DIR`, or else the project's own.
    issues_dir(impl Into<PathBuf>) => issues_dir: PathBuf;
    /// Whether to compute the sessions' eval summaries while there is a subscriber. A summariser, or a summary that the
    /// host hands in, comes first. On by default.
    compute_summaries(bool) => compute_summaries: bool;
    /// Watch all that a session's eval summary depends on, and name the sessions that it has changed for in the
    /// provider's next request. It is for a host that keeps summaries itself. Off by default.
    track_summaries(bool) => track_summaries: bool;
    /// Whether to share history and parsed files with the other caches of this process. The board is the same either
    /// way. On by default.
    share(bool) => share: bool;
    /// How many of the latest boards a subscriber can resume from. By default `SPEXCODE_BOARD_RESUME_DEPTH`, or else 64.
    resume_depth(usize) => resume_depth: usize;
    /// Log a `cache-commit` record for each new board. By default, whether `SPEXCODE_BOARD_DEBUG` is `1`.
    debug(bool) => debug: bool;
    /// A refresh that takes longer is logged. By default `SPEXCODE_BOARD_BUDGET_MS`, or else 1.5 s.
    budget(Duration) => budget_ms: Milliseconds;
    /// How long a read waits unless it says otherwise. By default `SPEXCODE_BOARD_TIMEOUT_MS`, or else 20 s.
    /// A year or more is no limit.
    timeout(Duration) => timeout_ms: Milliseconds;
    /// A refresh that takes longer is cancelled. By default `SPEXCODE_BOARD_BUILD_TIMEOUT_MS`, or else 120 s.
    /// A year or more is no limit.
    build_timeout(Duration) => build_timeout_ms: Milliseconds;
    /// The pause after a failed refresh. By default `SPEXCODE_BOARD_RETRY_BACKOFF_MS`, or else 1 s.
    retry_backoff(Duration) => retry_backoff_ms: Milliseconds;
    /// How often everything is compared with the disk while the cache is in use. 15 s by default, and never with zero.
    patrol(Duration) => patrol_ms: Milliseconds;
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The options that are values, from a JSON object with the keys that `docs/options.md` lists.
    pub fn from_json(json: &str) -> Result<Self> {
        let plain = serde_json::from_str(json)
            .map_err(|error| Error::invalid(format!("the options are not valid: {error}")))?;
        Ok(Self { plain, ..Self::default() })
    }

    /// Receives log records, on one of the cache's threads. There is no log by default.
    #[must_use]
    pub fn log(mut self, sink: impl Fn(&LogRecord) + Send + Sync + 'static) -> Self {
        self.log = Log(Some(Arc::new(sink)));
        self
    }

    /// Is asked for host inputs whenever sessions are listed, on one of the cache's threads. It may answer later and from
    /// any thread. The answer is a document as [`Cache::set_host_inputs`](crate::Cache::set_host_inputs) takes it.
    #[must_use]
    pub fn provider(mut self, provider: impl Fn(HostRequest) + Send + Sync + 'static) -> Self {
        self.provider = Some(Arc::new(provider));
        self
    }

    /// Is asked for a session's eval summary, while there is a subscriber and whenever something that the summary can
    /// depend on has changed. The answer is `{"revision": …, "value": …}`.
    #[must_use]
    pub fn summariser(mut self, summariser: impl Fn(HostRequest) + Send + Sync + 'static) -> Self {
        self.summariser = Some(Arc::new(summariser));
        self
    }
}

/// The options with all defaults filled in.
pub(crate) struct Resolved {
    pub spexcode: Option<SpexcodeVersion>,
    pub resume_depth: usize,
    pub watch: bool,
    pub single_read: bool,
    pub max_watches: usize,
    /// The names in `SPEXCODE_DISABLE_WATCHERS`.
    pub unwatched: Vec<String>,
    pub index: bool,
    pub index_path: Option<PathBuf>,
    pub read_only: bool,
    pub threads: usize,
    pub home: Option<PathBuf>,
    pub issues_dir: Option<PathBuf>,
    pub compute_summaries: bool,
    pub track_summaries: bool,
    pub share: bool,
    pub debug: bool,
    pub budget: Option<Duration>,
    pub timeout: Option<Duration>,
    pub build_timeout: Option<Duration>,
    pub retry_backoff: Duration,
    pub patrol: Option<Duration>,
}

impl Options {
    pub(crate) fn resolve(&self, environment: &Environment) -> Result<Resolved> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let plain = self.plain.clone();
        let duration = |given: Option<Milliseconds>, variable: &str, default: f64| {
            let given = given.map(|given| given.0);
            let from_variable = environment
                .text(&format!("SPEXCODE_BOARD_{variable}_MS"))
                .and_then(text::number)
                .filter(|value| *value >= 0.0);
            Duration::try_from_secs_f64(given.or(from_variable).unwrap_or(default) / 1000.0)
                .ok()
                .filter(|duration| *duration < YEAR)
        };
        let home = plain
            .home
            .or_else(|| environment.path("SPEXCODE_HOME"))
            .or_else(|| Some(std::env::home_dir()?.join(".spexcode")));
        let issues_dir =
            environment.text("SPEXCODE_ISSUES_DIR").map(text::trim).filter(|path| !path.is_empty()).map(PathBuf::from);
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        let resume_depth = environment.text("SPEXCODE_BOARD_RESUME_DEPTH").and_then(|depth| depth.trim().parse().ok());
        Ok(Resolved {
            spexcode: plain.spexcode,
            resume_depth: plain.resume_depth.or(resume_depth).unwrap_or(64),
            watch: plain.watch.unwrap_or(true) && plain.single_read != Some(true),
            single_read: plain.single_read.unwrap_or(false),
            max_watches: plain.max_watches.unwrap_or(usize::MAX),
            unwatched: text::comma_list(environment.text("SPEXCODE_DISABLE_WATCHERS").unwrap_or_default())
                .map(String::from)
                .collect(),
            index: plain.index.unwrap_or(true),
            index_path: plain.index_path.map(absolute).transpose()?,
            read_only: plain.read_only.unwrap_or(false),
            threads: plain.threads.filter(|count| *count > 0).unwrap_or_else(cores).min(64),
            home: home.map(absolute).transpose()?,
            issues_dir: plain.issues_dir.or(issues_dir),
            compute_summaries: plain.compute_summaries.unwrap_or(true),
            track_summaries: plain.track_summaries.unwrap_or(false) && self.provider.is_some(),
            share: plain.share.unwrap_or(true),
            debug: plain.debug.unwrap_or(environment.text("SPEXCODE_BOARD_DEBUG") == Some("1")),
            budget: duration(plain.budget_ms, "BUDGET", 1500.0),
            timeout: duration(plain.timeout_ms, "TIMEOUT", 20_000.0),
            build_timeout: duration(plain.build_timeout_ms, "BUILD_TIMEOUT", 120_000.0),
            retry_backoff: duration(plain.retry_backoff_ms, "RETRY_BACKOFF", 1000.0).unwrap_or(YEAR),
            patrol: duration(plain.patrol_ms.or(Some(Milliseconds(15_000.0))), "PATROL", 0.0)
                .filter(|period| !period.is_zero()),
        })
    }
}

/// Paths are fixed when the cache is opened, since the host may change its working folder later.
pub(crate) fn absolute(path: PathBuf) -> Result<PathBuf> {
    if path.as_os_str().as_encoded_bytes().contains(&0) {
        return Err(Error::invalid(format!("the path {path:?} contains a NUL byte")));
    }
    std::path::absolute(&path).map_err(|error| Error::invalid(format!("the path {path:?} cannot be used: {error}")))
}
