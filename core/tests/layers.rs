//! The diagram in `docs/architecture.md` is the rule for what each module may import.

use std::fs;
use std::path::{Path, PathBuf};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// Each module of the diagram, with the number of its row from the top.
fn rows() -> Vec<(String, usize)> {
    let page = fs::read_to_string(format!("{CRATE}/../docs/architecture.md")).unwrap();
    let diagram = page.split("```").nth(1).unwrap();
    let lists = diagram.lines().filter_map(|line| line.split("  ").next()).filter(|list| !list.is_empty());
    lists.enumerate().flat_map(|(row, list)| list.split(" · ").map(move |name| (name.to_string(), row))).collect()
}

/// The product's source files, without unit tests.
fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().unwrap() == "tests" => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

/// Each source file with its module and its text.
fn modules() -> Vec<(String, PathBuf, String)> {
    let top = Path::new(CRATE).join("src");
    let module_of =
        |file: &Path| file.strip_prefix(&top).unwrap().iter().next().unwrap().to_str().unwrap().replace(".rs", "");
    let files =
        sources(&top).into_iter().map(|file| (module_of(&file), file.clone(), fs::read_to_string(file).unwrap()));
    // These three name everything.
    files
        .filter(|(module, file, _)| !["lib", "fuzzing"].contains(&&**module) && !file.ends_with("types/schema.rs"))
        .collect()
}

#[test]
fn each_module_imports_only_from_the_rows_below_its_own() {
    let rows = rows();
    let row_of = |module: &str| rows.iter().find(|(name, _)| name == module).map(|(_, row)| *row);
    let (bottom, modules) = (rows.last().unwrap().1, modules());
    for (module, file, text) in &modules {
        let own = row_of(module).unwrap_or_else(|| panic!("the diagram lacks {module}"));
        for rest in text.split("crate::").skip(1) {
            let imported = rest.split(|c: char| !c.is_ascii_lowercase() && c != '_').next().unwrap();
            let is_allowed = row_of(imported).is_none_or(|row| row > own || row == bottom || imported == module);
            assert!(is_allowed && !rest.starts_with('{'), "{} imports {imported}", file.display());
        }
    }
    for (name, _) in &rows {
        assert!(modules.iter().any(|(module, ..)| module == name), "there is no module {name}");
    }
}

#[test]
fn git_and_history_name_none_of_spexcodes_files_or_trailers() {
    for (_, file, text) in modules().iter().filter(|(module, ..)| ["git", "history"].contains(&&**module)) {
        for word in [".spec", "spec.md", "eval.md", "spexcode", "spec-ok", "session:"] {
            assert!(!text.to_lowercase().contains(word), "{} holds {word}", file.display());
        }
    }
}
