//! File systems that ignore case or normalise Unicode.

use std::fs;

use crate::support::*;

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

/// Gives the file a second name in its folder, unless the file system takes the two for one already. A write by that
/// name then raises an event under it, and under no other.
fn alias(project: &Project, path: &str, other: &str) {
    if !project.path(other).exists() {
        fs::hard_link(project.path(path), project.path(other)).unwrap();
    }
}

#[test]
fn an_event_under_another_spelling_counts_for_the_file_that_was_read() {
    let upper = COMPOSED.to_uppercase();
    for (read, written) in
        [("cart", "CART"), ("Cart", "cart"), ("Cart", "cART"), (COMPOSED, DECOMPOSED), (DECOMPOSED, &upper)]
    {
        let (project, [read, written]) = (Project::new(), [read, written].map(|name| format!("src/{name}.ts")));
        project.node("cart", "");
        project.scenarios("cart", &[("adds", &format!("{read}#a"))]);
        project.write(&read, functions(0, 0));
        let measured = project.commit("measure");
        project.reading("cart", "adds", &measured, json!({}));
        project.write(&read, functions(0, 1));
        project.commit("change b");
        alias(&project, &read, &written);

        let cache = watched(&project);
        let (subscription, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
        mirror.apply(next_frame(&subscription).json());
        for (name, passing) in [(" z(", 0), (" a(", 1), (" y(", 0)] {
            project.write(&written, functions(0, 1).replace(" a(", name));
            follow(&subscription, &mut mirror, |board| board["nodes"][0]["reviewSummary"]["evals"]["pass"] == passing);
        }
    }
}

#[test]
fn a_node_whose_folder_is_listed_decomposed_has_the_history_that_git_stores_composed() {
    let project = Project::new();
    project.git("config core.precomposeUnicode true");
    project.node(&format!("{COMPOSED}/menu"), "code:\n  - menu.ts");
    project.write("menu.ts", "");
    project.commit("open");
    project.write("menu.ts", "changed");
    project.commit("drift");
    project.session("s1").append(format!(".spec/{COMPOSED}/menu/spec.md"), "More.\n");
    let before = see(&project).board["nodes"].clone();
    assert_eq!(pick(&before[0], "version drift status"), json!([1, 1, "active"]));

    fs::rename(project.path(format!(".spec/{COMPOSED}")), project.path(format!(".spec/{DECOMPOSED}"))).unwrap();
    let after = see(&project).board["nodes"].clone();
    if is_macos() {
        assert_eq!(after, before);
    } else {
        // Elsewhere git ignores the setting, and takes it for a new folder.
        assert_eq!(pick(&after[0], "path version"), json!([format!(".spec/{DECOMPOSED}/menu/spec.md"), 0]));
    }
}
