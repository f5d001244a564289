//! The library as a host uses it, on real repositories.

mod costs;
mod evals;
mod git_rules;
mod hosts;
mod incremental;
mod index;
mod issues;
mod lifecycle;
mod limits;
mod live_git;
mod long_work;
mod repositories;
mod rough_files;
mod selectors;
mod session_evals;
mod sessions;
mod sharing;
mod streams;
mod summaries;
mod support;
mod tree;
mod typed;
mod unwatchable;
mod versions;
mod watching;
mod worktrees;
