//! `boardcache owner`.

use std::io::{self, Write};

use boardcache::types::{OwnersReport, OwnersRequest, PathOwners};
use boardcache::{Cache, Cancel};
use clap::Args;

use crate::style::{self, BOLD, DIM, paint};
use crate::view::View;
use crate::{Outcome, SUCCESS, terminal};

#[derive(Args)]
pub struct Owner {
    /// A file. With a line, a selector counts only if what it names holds that line
    #[arg(value_name = "PATH[:LINE]", required = true)]
    paths: Vec<String>,
    /// Leave out the scenarios, and read no eval.md
    #[arg(long)]
    no_scenarios: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    view: View,
}

impl Owner {
    pub fn run(self, cache: &Cache) -> Outcome {
        let View { rev, staged, .. } = self.view;
        let request = OwnersRequest { paths: self.paths, scenarios: Some(!self.no_scenarios), rev, staged };
        let report = cache.owners(&request, &Cancel::default())?;
        if self.json {
            terminal::print_json(&[&serde_json::to_string(&report)?])?
        } else {
            print(&report)?
        }
        Ok(SUCCESS)
    }
}

fn print(report: &OwnersReport) -> io::Result<()> {
    let mut text = Vec::new();
    for PathOwners { path, line, governors, references, scenarios, .. } in &report.paths {
        writeln!(text, "{}", paint(BOLD, &line.map_or(path.clone(), |line| format!("{path}:{line}"))))?;
        if governors.is_empty() && references.is_empty() {
            writeln!(text, "  No spec lists it.")?;
        }
        for (relation, nodes) in [("governed by  ", governors), ("referenced by", references)] {
            for it in nodes {
                writeln!(
                    text,
                    "  {relation}  {}{}  {}",
                    paint(BOLD, &it.node),
                    selectors(&it.selectors),
                    paint(DIM, &it.spec)
                )?;
            }
        }
        for it in scenarios {
            writeln!(
                text,
                "  scenario       {} of {}{}",
                paint(BOLD, &it.scenario),
                terminal::harmless(&it.node),
                selectors(&it.selectors)
            )?;
        }
    }
    style::print(&text)
}

fn selectors(names: &[String]) -> String {
    names.iter().map(|name| format!("  #{}", terminal::harmless(name))).collect()
}
