//! `boardcache why`, as a person reads it.

use std::io::{self, Write};
use std::path::Path;

use boardcache::Board;
use boardcache::types::{FileDrift, JudgedScenario, ReadingInfo, Why};

use crate::Outcome;
use crate::style::{self, BOLD, DIM, RED, YELLOW, commit_line, count, paint, short_id, start_of};
use crate::terminal::{self, harmless};

/// Explains each node that `name` stands for. As a path, it may start at `folder`.
pub fn print_all(board: &Board, folder: &Path, name: &str, json: bool) -> Outcome<()> {
    let here = folder.join(name).canonicalize().ok().filter(|_| board.require_node(name).is_err());
    let of_here = here.and_then(|path| board.nodes_named(path.to_str()?).ok());
    for (place, id) in of_here.map_or_else(|| board.nodes_named(name), Ok)?.iter().enumerate() {
        let Some(why) = board.why(id)? else { continue };
        if json {
            terminal::print_json(&[&serde_json::to_string(&why)?])?;
        } else {
            style::print(if place == 0 { b"" } else { b"\n" })?;
            print(&why)?;
        }
    }
    Ok(())
}

pub fn print(why: &Why) -> io::Result<()> {
    let mut text = Vec::new();
    writeln!(text, "{}  {}  {}", paint(BOLD, &why.node), why.status, paint(DIM, &why.path))?;
    match &why.version_commit {
        Some(commit) => writeln!(text, "The spec last changed in version {}: {}", why.version, commit_line(commit))?,
        None => writeln!(text, "Its spec is not committed yet, so nothing can drift from it.")?,
    }
    if why.drift.is_empty() && why.evals.is_empty() && why.failing.is_empty() {
        writeln!(text, "It has no drift, and no scenario is stale or failing.")?;
    }
    for (heading, style, files) in
        [("Drift", YELLOW, &why.drift), ("Related files, which are not drift", BOLD, &why.related_drift)]
    {
        if !files.is_empty() {
            writeln!(text, "\n{}", paint(style, heading))?;
            write_files(&mut text, files)?;
        }
    }
    for acknowledgement in &why.acknowledgements {
        writeln!(text, "\n{} {}", paint(BOLD, "Acknowledged by"), commit_line(&acknowledgement.commit))?;
        write_files(&mut text, &acknowledgement.excused)?;
    }
    for (heading, style, states) in [("Stale scenarios", YELLOW, &why.evals), ("Failing scenarios", RED, &why.failing)]
    {
        if !states.is_empty() {
            writeln!(text, "\n{}", paint(style, heading))?;
            states.iter().try_for_each(|state| write_scenario(&mut text, state))?;
        }
    }
    if !why.undeclared.is_empty() {
        writeln!(
            text,
            "\n{}",
            paint(BOLD, "Readings of scenarios that are no longer declared, which are not counted")
        )?;
        for scenario in &why.undeclared {
            let (name, readings) = (paint(BOLD, &scenario.scenario), count(scenario.readings, "reading"));
            writeln!(text, "  {name}  {readings}, the newest of which {}", outcome(&scenario.reading))?;
        }
    }
    style::print(&text)
}

fn write_files(text: &mut Vec<u8>, files: &[FileDrift]) -> io::Result<()> {
    for FileDrift { file, commits, .. } in files {
        writeln!(text, "  {}  {}", harmless(file), count(commits.len(), "commit"))?;
        commits.iter().try_for_each(|commit| writeln!(text, "    {}", commit_line(commit)))?;
    }
    Ok(())
}

fn outcome(reading: &ReadingInfo) -> String {
    let verdict = match reading.passed {
        Some(true) => "passed",
        Some(false) => "failed",
        None => "gave no verdict",
    };
    let date = reading.ts.as_ref().map(|time| format!(" on {}", start_of(time, 10))).unwrap_or_default();
    harmless(&format!("{verdict} at {}{date}", short_id(&reading.code_sha)))
}

fn write_scenario(text: &mut Vec<u8>, state: &JudgedScenario) -> io::Result<()> {
    writeln!(text, "  {}  {}", paint(BOLD, &state.scenario), outcome(&state.reading))?;
    if !state.reasons.is_empty() {
        writeln!(text, "    Stale because {}.", harmless(&state.cause))?;
    }
    for file in &state.files {
        writeln!(text, "    {}", harmless(&file.file))?;
        file.problems.iter().try_for_each(|problem| writeln!(text, "      {}", paint(YELLOW, problem)))?;
        for hit in &file.commits {
            let selectors: String = hit.selectors.iter().map(|selector| format!("  #{selector}")).collect();
            writeln!(text, "      {}{}", commit_line(&hit.commit), paint(YELLOW, &selectors))?;
        }
    }
    Ok(())
}
