//! Makes a project of a given size. As in real ones, work is done on branches and merged, a few files take most of the
//! edits, nodes move, and readings lag behind the code.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use boardcache_testkit::{Project, Tree};
use fastrand::Rng;
use serde_json::json;

use crate::Outcome;

pub const CHILDREN: usize = 8;
const FUNCTIONS: usize = 24;
const SCENARIOS: [&str; 4] = ["starts", "saves", "recovers", "stops"];

#[derive(clap::Args)]
pub struct Shape {
    pub folder: PathBuf,
    #[arg(long, default_value_t = 300)]
    nodes: usize,
    #[arg(long, default_value_t = 7500)]
    commits: usize,
    #[arg(long, default_value_t = 6000)]
    readings: usize,
    /// Two for every three nodes by default
    #[arg(long)]
    issues: Option<usize>,
    /// The most children of a node
    #[arg(long, default_value_t = CHILDREN)]
    children: usize,
    /// How many nodes have evals; three in four by default
    #[arg(long)]
    measured: Option<usize>,
    /// Make a project of SpexCode 0.7
    #[arg(long)]
    upgraded: bool,
    #[arg(long, default_value_t = 0)]
    pub sessions: usize,
    /// Source files; twice the nodes by default
    #[arg(long)]
    sources: Option<usize>,
    /// End with a commit that moves every source file, and edits one in ten
    #[arg(long)]
    move_all: bool,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

struct Generator {
    rng: Rng,
    stream: BufWriter<File>,
    commits: usize,
    children: usize,
    folders: Vec<String>,
    revisions: Vec<usize>,
    /// The version of each function of each source.
    sources: Vec<[u32; FUNCTIONS]>,
    top: &'static str,
}

fn file(path: &str, content: &str) -> String {
    format!("M 100644 inline {path}\ndata {}\n{content}\n", content.len())
}

/// `children` is the most that a node has.
pub fn folder_of(node: usize, children: usize) -> String {
    if node == 0 { "app".into() } else { format!("{}/n{node}", folder_of((node - 1) / children, children)) }
}

impl Generator {
    fn source_path(&self, index: usize) -> String {
        format!("{}/p{}/m{}/f{index}.ts", self.top, index / 400, index / 20 % 20)
    }

    fn source(&self, index: usize) -> String {
        let function = |(number, version): (usize, &u32)| {
            format!(
                "export function f{number}(input: Item[]): number {{\n  const chosen = input.filter((item) => item.file === {index})\n  return chosen.length + {version}\n}}\n\n"
            )
        };
        file(&self.source_path(index), &self.sources[index].iter().enumerate().map(function).collect::<String>())
    }

    fn governed(&self, node: usize, offset: usize) -> String {
        self.source_path((2 * node + offset) % self.sources.len())
    }

    fn spec(&self, node: usize) -> String {
        let related = self.source_path(node * 7 % self.sources.len());
        let body: String = (0..30)
            .map(|rule| {
                format!("Rule {rule} of node {node} holds, as of revision {}.\n", (self.revisions[node] + rule) / 30)
            })
            .collect();
        let header = format!(
            "title: Node {node}\ndesc: What node {node} is for\ncode:\n  - {}\n  - {}\nrelated:\n  - {related}",
            self.governed(node, 0),
            self.governed(node, 1)
        );
        file(&format!(".spec/{}/spec.md", self.folders[node]), &format!("---\n{header}\n---\n{body}"))
    }

    /// A tenth of the items take about half of the picks.
    fn skewed(&mut self, count: usize) -> usize {
        (self.rng.f64().powi(3) * count as f64) as usize * 7919 % count
    }

    fn change(&mut self) -> String {
        let (node, source) = (self.skewed(self.folders.len()), self.skewed(self.sources.len()));
        if node * self.children >= self.folders.len() && self.rng.u8(..100) == 0 {
            let moved = format!(
                "{}/n{node}",
                folder_of(self.rng.usize(..self.folders.len() / (self.children + 1) + 1), self.children)
            );
            let old = std::mem::replace(&mut self.folders[node], moved);
            return format!("D .spec/{old}/spec.md\n{}", self.spec(node));
        } else if self.rng.u8(..5) == 0 {
            self.revisions[node] += 1;
            return self.spec(node);
        }
        self.sources[source][self.rng.usize(..FUNCTIONS)] += 1;
        self.source(source)
    }

    /// Gives the commit's mark.
    fn commit(&mut self, parents: &[usize], changes: &str) -> Outcome<usize> {
        self.commits += 1;
        let (mark, acknowledged) = (self.commits, self.skewed(self.folders.len()));
        let trailer = if self.rng.u8(..20) == 0 { format!("\nSpec-OK: n{acknowledged}") } else { String::new() };
        let message = format!("Change number {mark}\n\nSession: s{}{trailer}", mark / 50);
        let parents: String =
            parents.iter().zip(["from", "merge"]).map(|(parent, word)| format!("{word} :{parent}\n")).collect();
        let time = 1_700_000_000 + mark * 60;
        write!(
            self.stream,
            "commit refs/heads/main\nmark :{mark}\ncommitter test <test@example.test> {time} +0000\ndata {}\n{message}\n{parents}{changes}\n",
            message.len()
        )?;
        Ok(mark)
    }

    fn history(&mut self, shape: &Shape) -> Outcome {
        let all = (0..self.folders.len())
            .map(|node| self.spec(node))
            .chain((0..self.sources.len()).map(|index| self.source(index)));
        let mut main = self.commit(&[], &all.collect::<String>())?;
        while self.commits < shape.commits {
            let (mut side, mut work) = (main, String::new());
            let [on_main, on_side] = [self.rng.usize(..2), self.rng.usize(1..4)];
            for step in 0..on_main + on_side {
                let changes: String = (0..self.rng.usize(1..4)).map(|_| self.change()).collect();
                if step < on_main {
                    main = self.commit(&[main], &changes)?;
                } else {
                    side = self.commit(&[side], &changes)?;
                    work += &changes;
                }
            }
            main = self.commit(&[main, side], &work)?;
        }
        if shape.move_all {
            self.top = "lib";
            self.sources.iter_mut().step_by(10).for_each(|versions| versions[0] += 1);
            let moved: String = (0..self.sources.len()).map(|index| self.source(index)).collect();
            self.commit(&[main], &format!("D src\n{moved}"))?;
        }
        Ok(self.stream.flush()?)
    }
}

/// Three nodes in four have evals, and half of the scenarios have a selector. `commits` are newest first.
pub fn write_evals(tree: &Tree, rng: &mut Rng, nodes: &[(String, Vec<String>)], commits: &[&str], readings: usize) {
    let measured: Vec<_> = nodes.iter().enumerate().filter(|(index, _)| index % 4 != 3).map(|(_, node)| node).collect();
    for (folder, selectors) in &measured {
        let code = (0..SCENARIOS.len())
            .map(|place| selectors.get(place / 2).filter(|_| place % 2 == 0).map_or("", String::as_str));
        tree.scenarios(folder, &Vec::from_iter(SCENARIOS.into_iter().zip(code)));
    }
    for number in 0..readings {
        let age = (1.0 - number as f64 / readings as f64).powi(2);
        let commit = commits[(age * (commits.len() - 1) as f64) as usize];
        let more = json!({"verdict": {"status": if rng.u8(..8) == 0 { "fail" } else { "pass" }, "note": "Seen to work. ".repeat(20)}, "ts": format!("2026-02-01T{number:09}")});
        tree.reading(&measured[rng.usize(..measured.len())].0, SCENARIOS[rng.usize(..SCENARIOS.len())], commit, more);
    }
}

pub fn write_issues(tree: &Tree, rng: &mut Rng, nodes: usize, issues: usize) {
    for number in 0..issues {
        let header =
            format!("concern: Concern {number}\nnodes: n{}\ncreated: 2026-02-01T{number:09}", rng.usize(..nodes));
        tree.issue(&format!("issue-{number}"), &header, &"It could be better. ".repeat(50));
    }
}

pub fn run(shape: &Shape) -> Outcome {
    let project = Project::inside(&shape.folder, "");
    if shape.upgraded {
        project.upgrade();
    }
    fill(&project, shape)
}

pub fn fill(project: &Project, shape: &Shape) -> Outcome {
    let stream = project.sandbox.path("stream");
    let mut generator = Generator {
        rng: Rng::with_seed(shape.seed),
        stream: BufWriter::new(File::create(&stream)?),
        commits: 0,
        children: shape.children,
        folders: (0..shape.nodes).map(|node| folder_of(node, shape.children)).collect(),
        revisions: vec![0; shape.nodes],
        sources: vec![[0; FUNCTIONS]; shape.sources.unwrap_or(2 * shape.nodes)],
        top: "src",
    };
    generator.history(shape)?;
    if !project.command(&["fast-import", "--quiet"]).stdin(File::open(&stream)?).status()?.success() {
        return Err("git fast-import failed".into());
    }
    project.remove(stream);
    project.git("reset -q --hard");

    let selectors = |node: usize| {
        (0..2).map(|offset| format!("{}#f{}", generator.governed(node, offset), node % FUNCTIONS)).collect()
    };
    let nodes: Vec<_> =
        generator.folders.iter().enumerate().map(|(node, folder)| (folder.clone(), selectors(node))).collect();
    if shape.move_all {
        (0..shape.nodes)
            .map(|node| format!(".spec/{}/spec.md", nodes[node].0))
            .for_each(|path| project.write(&path, project.read(&path).replace("src/", "lib/")));
    }
    write_evals(
        project,
        &mut generator.rng,
        &nodes[..shape.measured.map_or(nodes.len(), |measured| nodes.len().min(measured * 4 / 3))],
        &Vec::from_iter(project.git("rev-list HEAD").lines()),
        shape.readings,
    );
    write_issues(project, &mut generator.rng, shape.nodes, shape.issues.unwrap_or(shape.nodes * 2 / 3));
    project.git("add -- :(exclude)*/spec.md");
    project.git("commit -qm Measure");
    project.git("repack -qad");
    for number in 0..shape.sessions {
        let (tree, folder) = (project.session(&format!("s{number}")), &nodes[generator.rng.usize(..nodes.len())].0);
        tree.node(&format!("{folder}/proposal-{number}"), "title: Proposed");
        tree.commit("Propose a node");
        tree.append(format!(".spec/{folder}/spec.md"), "A proposed rule.\n");
    }
    Ok(())
}
