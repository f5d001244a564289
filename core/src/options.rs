use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use crate::base::log::{Log, LogRecord};
use crate::base::{Error, Result, text};
use crate::host::{HostRequest, Responder};
use crate::inputs::Environment;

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

/// The options that are values. Durations are in milliseconds.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Plain {
    pub watch: Option<bool>,
    pub max_watches: Option<usize>,
    pub index: Option<bool>,
    pub index_path: Option<PathBuf>,
    pub read_only: Option<bool>,
    pub threads: Option<usize>,
    pub home: Option<PathBuf>,
    pub issues_dir: Option<PathBuf>,
    pub track_summaries: Option<bool>,
    pub share: Option<bool>,
    pub debug: Option<bool>,
    pub budget_ms: Option<f64>,
    pub timeout_ms: Option<f64>,
    pub build_timeout_ms: Option<f64>,
    pub retry_backoff_ms: Option<f64>,
    pub patrol_ms: Option<f64>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($value:ident: $type:ty) => $field:ident = $stored:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $value: $type) -> Self {
            self.plain.$field = Some($stored);
            self
        }
    )*};
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The options that are values, from a JSON object with the keys that `docs/options.md` lists.
    pub fn from_json(json: &str) -> Result<Self> {
        let plain: Plain =
            serde_json::from_str(json).map_err(|error| Error::invalid(format!("the options are refused: {error}")))?;
        let durations =
            [plain.budget_ms, plain.timeout_ms, plain.build_timeout_ms, plain.retry_backoff_ms, plain.patrol_ms];
        if durations.into_iter().flatten().any(|duration| duration < 0.0) {
            return Err(Error::invalid("the options are refused: a duration is negative"));
        }
        Ok(Self { plain, ..Self::default() })
    }

    setters! {
        /// Whether to notice changes without being told. On by default.
        watch(on: bool) => watch = on;
        /// The most folders to watch. Past that, a fresh read checks the disk, and subscribers are served by polling it.
        /// With 0, no watcher is started at all, as on platforms that have none. Unlimited by default.
        max_watches(count: usize) => max_watches = count;
        /// Whether to keep permanent facts in an index, so that a restart is quick. On by default.
        index(on: bool) => index = on;
        /// The index file. By default it is in the user's cache folder, one for each repository.
        index_path(path: impl Into<PathBuf>) => index_path = path.into();
        /// Use the index, and never write it or any file beside it. Off by default.
        read_only(on: bool) => read_only = on;
        /// The most threads that one build keeps busy. By default the number of cores, but at most 8.
        threads(count: usize) => threads = count;
        /// SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`.
        home(path: impl Into<PathBuf>) => home = path.into();
        /// The folder of local issues. By default `SPEXCODE_ISSUES_DIR`, or else the project's own.
        issues_dir(path: impl Into<PathBuf>) => issues_dir = path.into();
        /// Watch all that a session's eval summary depends on, and name the sessions that it has changed for in the
        /// provider's next request. It is for a host that keeps summaries itself. Off by default.
        track_summaries(on: bool) => track_summaries = on;
        /// Whether to share history and parsed files with the other caches of this process. The board is the same either
        /// way. On by default.
        share(on: bool) => share = on;
        /// Log a `cache-commit` row for each publication. By default, whether `SPEXCODE_BOARD_DEBUG` is `1`.
        debug(on: bool) => debug = on;
        /// A build or splice that takes longer is logged. By default `SPEXCODE_BOARD_BUDGET_MS`, or else 1.5 s.
        budget(limit: Duration) => budget_ms = milliseconds(limit);
        /// How long a read waits unless it says otherwise. By default `SPEXCODE_BOARD_TIMEOUT_MS`, or else 20 s.
        /// [`Duration::MAX`] is no limit.
        timeout(limit: Duration) => timeout_ms = milliseconds(limit);
        /// When the watchdog cancels a refresh. By default `SPEXCODE_BOARD_BUILD_TIMEOUT_MS`, or else 120 s.
        /// [`Duration::MAX`] is no limit.
        build_timeout(limit: Duration) => build_timeout_ms = milliseconds(limit);
        /// The pause after a failed refresh. By default `SPEXCODE_BOARD_RETRY_BACKOFF_MS`, or else 1 s.
        retry_backoff(pause: Duration) => retry_backoff_ms = milliseconds(pause);
        /// How often everything is compared with the disk while the cache is in use. 15 s by default, and never with zero.
        patrol(period: Duration) => patrol_ms = milliseconds(period);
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

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

/// The options with all defaults filled in.
pub(crate) struct Resolved {
    pub watch: bool,
    pub max_watches: usize,
    /// The names in `SPEXCODE_DISABLE_WATCHERS`.
    pub unwatched: Vec<String>,
    pub index: bool,
    pub index_path: Option<PathBuf>,
    pub read_only: bool,
    pub threads: usize,
    pub home: Option<PathBuf>,
    pub issues_dir: Option<PathBuf>,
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
        let duration = |given: Option<f64>, variable: &str, default: f64| {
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
        Ok(Resolved {
            watch: plain.watch.unwrap_or(true),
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
            track_summaries: plain.track_summaries.unwrap_or(false) || self.summariser.is_some(),
            share: plain.share.unwrap_or(true),
            debug: plain.debug.unwrap_or(environment.text("SPEXCODE_BOARD_DEBUG") == Some("1")),
            budget: duration(plain.budget_ms, "BUDGET", 1500.0),
            timeout: duration(plain.timeout_ms, "TIMEOUT", 20_000.0),
            build_timeout: duration(plain.build_timeout_ms, "BUILD_TIMEOUT", 120_000.0),
            retry_backoff: duration(plain.retry_backoff_ms, "RETRY_BACKOFF", 1000.0).unwrap_or(YEAR),
            patrol: duration(plain.patrol_ms.or(Some(15_000.0)), "PATROL", 0.0).filter(|period| !period.is_zero()),
        })
    }
}

/// Paths are fixed when the cache is opened, since the host may change its working folder later.
pub(crate) fn absolute(path: PathBuf) -> Result<PathBuf> {
    if path.as_os_str().as_encoded_bytes().contains(&0) {
        return Err(Error::invalid(format!("the path {path:?} holds a NUL")));
    }
    std::path::absolute(&path).map_err(|error| Error::invalid(format!("the path {path:?} cannot be used: {error}")))
}
