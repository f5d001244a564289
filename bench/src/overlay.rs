//! Gives a repository that has never had specs some, over its own files and history.

use std::path::PathBuf;

use boardcache_testkit::Tree;
use fastrand::Rng;

use crate::Outcome;
use crate::generate::{CHILDREN, folder_of, write_evals, write_issues};

/// How a function begins at the top of a file, by extension.
const OPENINGS: [(&str, &str); 5] =
    [(".rs", "fn "), (".py", "def "), (".go", "func "), (".ts", "function "), (".js", "function ")];

#[derive(clap::Args)]
pub struct Shape {
    root: PathBuf,
    #[arg(long, default_value_t = 300)]
    nodes: usize,
    #[arg(long, default_value_t = 6000)]
    readings: usize,
    /// The specs are committed on a branch from this many commits back, so that they have drifted
    #[arg(long, default_value_t = 1000)]
    back: usize,
}

pub fn run(shape: &Shape) -> Outcome {
    let (tree, mut rng) = (Tree::at(&shape.root), Rng::with_seed(1));
    let (branch, files, commits) =
        (tree.git("symbolic-ref --short HEAD"), tree.git("ls-files"), tree.git("rev-list HEAD"));
    let selector = |path: &str| {
        let (_, opening) = OPENINGS.iter().find(|(extension, _)| path.ends_with(extension))?;
        let text = tree.read(path);
        let name = text
            .lines()
            .find_map(|line| {
                line.trim_start_matches("pub ").trim_start_matches("export ").strip_prefix(opening)?.split_once('(')
            })?
            .0;
        Some((path.to_string(), format!("{path}#{name}")))
            .filter(|_| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    let sources: Vec<_> = files.lines().filter(|path| !path.contains([' ', '"', ','])).filter_map(selector).collect();
    if sources.is_empty() {
        return Err("the repository has no source file with a function at its top".into());
    }

    tree.git(&format!("checkout -q -b specs HEAD~{}", shape.back));
    let node = |node: usize| {
        let [first, second, related] = [(); 3].map(|()| &sources[rng.usize(..sources.len())]);
        tree.node(
            &folder_of(node, CHILDREN),
            &format!("title: Node {node}\ncode:\n  - {}\n  - {}\nrelated: {}", first.0, second.0, related.0),
        );
        (folder_of(node, CHILDREN), vec![first.1.clone(), second.1.clone()])
    };
    let nodes: Vec<_> = (0..shape.nodes).map(node).collect();
    write_evals(&tree, &mut rng, &nodes, &Vec::from_iter(commits.lines()), shape.readings);
    write_issues(&tree, &mut rng, nodes.len(), nodes.len() * 2 / 3);
    ["add -f .spec", "commit -qm Specify", &format!("checkout -q {branch}"), "merge -q --no-edit specs"]
        .iter()
        .for_each(|line| drop(tree.git(line)));
    Ok(())
}
