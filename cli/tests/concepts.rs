//! The page of concepts is run as a reader would run it.

use std::process::Command;

use boardcache_testkit::Project;
use serde_json::Value;

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(members), _) => members.iter().all(|(key, value)| is_part_of(value, &whole[key])),
        (Value::Array(some), Value::Array(all)) => {
            some.len() == all.len() && some.iter().zip(all).all(|(a, b)| is_part_of(a, b))
        }
        _ => part == whole,
    }
}

#[test]
fn each_json_block_is_what_the_commands_before_it_lead_to() {
    let (project, mut checked) = (Project::new(), 0);
    let environment = project.command(&[]);
    let run = |command: &mut Command| {
        command.envs(environment.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output = command.env("SPEXCODE_HOME", project.home()).current_dir(&project.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    for block in include_str!("../../docs/concepts.md").split("```").skip(1).step_by(2) {
        if let Some(script) = block.strip_prefix("sh\n") {
            run(Command::new("sh").args(["-ec", script]));
            continue;
        }
        let dump = run(Command::new(env!("CARGO_BIN_EXE_boardcache")).args(["dump", "--no-index"]));
        let dump: Value = serde_json::from_slice(&dump).unwrap();
        let mut node = dump["board"]["nodes"][0].clone();
        node["evals"] = dump["review"]["evalNodes"][0]["evals"].clone();
        assert!(
            is_part_of(&serde_json::from_str(block.strip_prefix("json\n").unwrap()).unwrap(), &node),
            "{block}\n{node}"
        );
        checked += 1;
    }
    assert_eq!(checked, 6);
}
