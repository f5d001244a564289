//! Parses the files whose paths are on standard input, one to a line. It lists those that are rejected, and then gives
//! each language's totals. Feed it files that their own compiler accepts.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use boardcache_syntax::{Language, Parser};

#[derive(Default)]
struct Totals {
    files: usize,
    rejected: usize,
    bytes: usize,
    time: Duration,
}

fn main() -> std::io::Result<()> {
    let mut by_language: BTreeMap<&str, Totals> = BTreeMap::new();
    for path in std::io::stdin().lines() {
        let path = path?;
        let Some(language) = Language::of_path(path.as_bytes()) else { continue };
        let (bytes, started) = (std::fs::read(&path)?, Instant::now());
        let outcome = Parser::default().definitions(language, &bytes);
        let totals = by_language.entry(language.name()).or_default();
        totals.time += started.elapsed();
        totals.files += 1;
        totals.bytes += bytes.len();
        if let Err(rejection) = outcome {
            totals.rejected += 1;
            println!("{path}: {rejection:?}");
        }
    }
    for (language, Totals { files, rejected, bytes, time }) in by_language {
        let megabytes = bytes as f64 / 1e6;
        let speed = megabytes / time.as_secs_f64();
        println!("{language}: {rejected} of {files} files rejected; {megabytes:.0} MB at {speed:.0} MB/s");
    }
    Ok(())
}
