//! The data of boards, reports and hosts. `boardcache::types` exports all of it.

#![warn(missing_docs)]

mod board;
mod call;
mod check;
mod details;
mod frame;
mod host;
mod issue;
mod lint;
mod node;
mod owners;
mod review;
#[cfg(feature = "schema")]
mod schema;
mod session;
mod session_evals;
mod verbatim;
mod why;

pub use board::*;
pub use call::*;
pub use check::*;
pub use details::*;
pub use frame::*;
pub use host::*;
pub use issue::*;
pub use lint::*;
pub use node::*;
pub use owners::*;
pub use review::*;
pub use session::*;
pub use session_evals::*;
pub(crate) use verbatim::present;
pub use verbatim::{Members, Verbatim};
pub use why::*;

pub use crate::base::json::Number;
pub use crate::base::log::{LogKind, LogRecord};
pub use crate::base::stats::Stats;
use crate::base::words;
pub use crate::base::{Diagnostic, DiagnosticCode, ErrorKind};
pub use boardcache_incremental::scheduler::Consistency;
