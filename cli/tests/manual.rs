//! The manual's commands are run as a reader would run them, in the project that the page of concepts builds.

use std::fs;
use std::path::Path;
use std::process::Command;

use boardcache_testkit::Project;
use serde_json::Value;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(DOCS).join(name)).unwrap()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Runs a script with the command on the path, and with none of the user's own files. It may end as `check` does when it
/// has findings.
fn run(project: &Project, script: &str) -> String {
    let (git, mut shell) = (project.command(&[]), Command::new("sh"));
    for (name, value) in git.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let folder = Path::new(env!("CARGO_BIN_EXE_boardcache")).parent().unwrap();
    shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    shell.env("SPEXCODE_HOME", project.home()).env("XDG_CACHE_HOME", project.sandbox.path("cache"));
    let output = shell.env("NO_COLOR", "1").args(["-ec", script]).current_dir(&project.root).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 3)), "{script}{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(members), _) => members.iter().all(|(key, value)| is_part_of(value, &whole[key])),
        (Value::Array(some), Value::Array(all)) => {
            some.len() == all.len() && some.iter().zip(all).all(|(a, b)| is_part_of(a, b))
        }
        _ => part == whole,
    }
}

/// Short commit ids and dates both have ten characters.
fn without_ids_and_dates(text: &str) -> String {
    let is_id_or_date = |word: &str| word.len() == 10 && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let words = text.split([' ', '\n', '.']).filter(|word| is_id_or_date(word));
    words.fold(text.to_string(), |text, word| text.replace(word, "*"))
}

/// In the pattern, `…` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|at| text.get(at..)).any(|text| matches(rest, text))
}

#[test]
fn each_json_block_of_the_concepts_is_what_the_commands_before_it_lead_to() {
    let (project, mut checked) = (Project::new(), 0);
    for (language, text) in blocks(&page("concepts.md")) {
        if language == "sh" {
            run(&project, text);
        } else if language == "json" {
            let dump: Value = serde_json::from_str(&run(&project, "boardcache dump")).unwrap();
            let mut node = dump["board"]["nodes"][0].clone();
            node["evals"] = dump["review"]["evalNodes"][0]["evals"].clone();
            assert!(is_part_of(&serde_json::from_str(text).unwrap(), &node), "{text}\n{node}");
            checked += 1;
        }
    }
    assert_eq!(checked, 6);
}

#[test]
fn each_console_block_shows_what_its_commands_print() {
    let concepts = page("concepts.md");
    let setup: String = blocks(&concepts).filter(|(language, _)| *language == "sh").map(|(_, text)| text).collect();
    let mut checked = 0;
    for entry in fs::read_dir(DOCS).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if !name.ends_with(".md") {
            continue;
        }
        for (_, block) in blocks(&page(&name)).filter(|(language, _)| *language == "console") {
            let project = Project::new();
            run(&project, &setup);
            if name == "session-evals.md" {
                project.session("s1");
            }
            let lines = || block.split_inclusive('\n');
            let script: String = lines().filter_map(|line| line.strip_prefix("$ ")).collect();
            let shown: String = lines().filter(|line| !line.starts_with("$ ")).collect();
            let printed = run(&project, &script);
            let is_shown = matches(&without_ids_and_dates(&shown), &without_ids_and_dates(&printed));
            assert!(is_shown, "{name} shows:\n{block}\nbut the output is:\n{printed}");
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn the_example_of_host_inputs_is_accepted() {
    let (project, options) = (Project::new(), page("options.md"));
    project.node("login", "title: Login");
    let (_, inputs) = blocks(&options).find(|(language, _)| *language == "json").unwrap();
    let cache = boardcache::Cache::open(&project.root, boardcache::Options::new().index(false).home(project.home()));
    let cache = cache.unwrap();
    cache.set_host_inputs(inputs).unwrap();
    assert!(cache.get_board().unwrap().json().contains(r#""openIds":["github#12"]"#));
}
