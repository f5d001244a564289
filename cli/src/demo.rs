//! A small project, made from nothing, to show a board, a change, and what the change costs.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use boardcache::{Cache, Options, Stats};

use crate::demo_repository::Repository;
use crate::{Outcome, tree};

const CART: &str = "export function add(cart, item) {\n  return [...cart, item]\n}\n\nexport function total(cart) {\n  return cart.length\n}\n";
const CART_EVALS: &str = "---\nscenarios:\n  - name: adds an item\n    code: src/cart.js#add\n  - name: sums the prices\n    code: src/cart.js#total\n---\n";

fn fill(project: &Repository) -> Outcome<()> {
    project.write("spexcode.json", r#"{"dashboard": {"title": "Corner shop"}}"#)?;
    project.write(".spec/shop/spec.md", "---\ntitle: The shop\n---\n")?;
    project.write(".spec/shop/cart/spec.md", "---\ntitle: Cart\ncode:\n  - src/cart.js\n---\n")?;
    project.write(".spec/shop/cart/eval.md", CART_EVALS)?;
    project.write(".spec/shop/login/spec.md", "---\ntitle: Login\ncode:\n  - src/login.js\n---\n")?;
    project.write(".spec/shop/search/spec.md", "---\ntitle: Search\nstatus: pending\n---\n")?;
    project.write(".spec/.issues/slow-login.md", "---\nconcern: Login is slow\nnodes: login\n---\n")?;
    project.write("src/cart.js", CART)?;
    project.write("src/login.js", "export const login = () => true\n")?;
    let measured = project.commit("Open the shop")?;
    let reading = |scenario| {
        format!("{{\"scenario\":\"{scenario}\",\"codeSha\":\"{measured}\",\"verdict\":{{\"status\":\"pass\"}}}}\n")
    };
    project.write(".spec/shop/cart/evals.ndjson", ["adds an item", "sums the prices"].map(reading).concat())?;
    project.commit("Measure the cart").map(drop)
}

fn cost(stats: &Stats, took: Duration) -> String {
    let Stats { files_read, objects_read, parses, units_serialised, .. } = stats;
    format!(
        "{took:.1?}; files read: {files_read}, git objects read: {objects_read}, parses: {parses}, parts written as JSON: {units_serialised}"
    )
}

pub fn run() -> Outcome<()> {
    let folder = tempfile::Builder::new().prefix("boardcache-demo").tempdir()?;
    let project = Repository::create(folder.path())?;
    fill(&project)?;
    let cache = Cache::open(folder.path(), Options::new().index(false).home(folder.path().join("no-sessions")))?;
    let mut out = io::stdout();

    let started = Instant::now();
    let mut board = cache.get_board()?;
    let took = started.elapsed();
    tree::print(&board, board.diagnostics(), &tree::Selection::default())?;
    writeln!(out, "\nThe first board is {} bytes. Cost: {}", board.json().len(), cost(&cache.stats(), took))?;

    let retitle =
        || Ok(project.write(".spec/shop/search/spec.md", "---\ntitle: Find anything\nstatus: pending\n---\n")?);
    let rework = || {
        project.write("src/cart.js", CART.replace("cart.length", "cart.reduce((sum, item) => sum + item.price, 0)"))?;
        project.commit("Sum the prices").map(drop)
    };
    let changes: [(&str, &dyn Fn() -> Outcome<()>); 2] = [
        ("Retitling one spec", &retitle),
        ("Committing a change to `total` in src/cart.js, but not to `add`", &rework),
    ];
    for (what, change) in changes {
        let before = cache.stats();
        change()?;
        let started = Instant::now();
        let next = cache.get_board()?;
        let took = started.elapsed();
        let frame = next.frame_since(&board).ok_or("the change did not reach the board")?;
        writeln!(
            out,
            "\n{what} gives this {}:\n{}\nCost: {}",
            frame.event(),
            frame.json(),
            cost(&cache.stats().since(&before), took)
        )?;
        board = next;
    }
    writeln!(out)?;
    tree::print(&board, board.diagnostics(), &tree::Selection::default())
}
