//! Files as people really save them.

use std::path::PathBuf;

use crate::support::*;

type Saving = fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn line_ends_marks_and_blank_lines_leave_the_board_as_it_is() {
    let project = shop();
    project.session("s1");
    project.node("app/cart", "title: Корзина 购物车\ndesc: >\n  Long\ncode:\n  - src/cart.ts");
    project.write("spexcode.json", "{\n\"dashboard\": {\"title\": \"Caf\u{e9}\"}\n}\n");
    let in_project = [
        ".spec/app/cart/spec.md",
        ".spec/app/cart/eval.md",
        ".spec/app/cart/evals.ndjson",
        ".spec/.issues/slow.md",
        "spexcode.json",
    ];
    let files: Vec<PathBuf> =
        in_project.iter().map(|path| project.path(path)).chain([project.record_path("s1")]).collect();
    let clean = bytes(&first_board(&project, &project).unwrap());
    let savings: [(&str, Saving); 7] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("a mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16LE with CRLF", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
        ("no last line end", |text| text.trim_end().into()),
        ("blank lines at the end", |text| format!("{text}\n \n\n").into()),
        ("blank lines between", |text| text.replace('\n', "\n\n").replace(".\n\n", ".\n").into()),
    ];
    for file in &files {
        let text = project.read(file);
        for (how, save) in savings {
            project.write(file, save(&text));
            assert_eq!(bytes(&first_board(&project, &project).unwrap()), clean, "{} with {how}", file.display());
        }
        project.write(file, text);
    }
}

#[test]
fn what_cannot_be_read_as_meant_is_reported_with_file_line_and_cause() {
    let cases = [
        ("app/spec.md", "---\ntitle: Never closed\n", "spec.md:1", "never closed"),
        ("app/spec.md", "---\rtitle: Old Mac\r---\r", "spec.md:1", "lone CR"),
        ("app/spec.md", "---\nTitle: Capital\n---\n", "spec.md:2", "lower case"),
        ("app/spec.md", "---\nhue: 12,5\n---\n", "spec.md:2", "not a number"),
        ("app/spec.md", "---\n<<<<<<< HEAD\ntitle: a\n=======\ntitle: b\n>>>>>>> x\n---\n", "spec.md:2", "conflict"),
        ("app/cart/eval.md", "---\nscenarios:\n  - name: a\n", "eval.md:1", "never closed"),
        ("app/spec.md", "```md\n---\ntitle: Pasted\n---\n```\n", "spec.md:2", "not at the start of the file"),
        ("app/cart/eval.md", "---\nscenarios:\n\t- name: a\n  - name: b\n---\n", "eval.md:4", "indented deeper"),
        ("app/cart/eval.md", "---\nscenarios:\n- name: a\nexpected: b\n---\n", "eval.md:4", "not indented"),
        ("app/cart/eval.md", "---\nscenarios:\n  - name: a\n    Code: b\n---\n", "eval.md:4", "lower case"),
        ("app/cart/eval.md", "---\nscenarios:\n  - name: a  # checked\n---\n", "eval.md:3", "comment"),
        ("app/cart/eval.md", "scenarios:\n  - name: a\n", "eval.md:1", "not read"),
        ("app/cart/eval.md", "---\nscenarios:\n  - name: a\n  - name: a\n---\n", "eval.md:4", "declared again"),
        ("app/cart/evals.ndjson", "\n{\"scenario\":\"adds\",\"code\n", "evals.ndjson:2", "not a complete JSON object"),
        ("app/cart/evals.ndjson", "<<<<<<< HEAD\n", "evals.ndjson:1", "conflict"),
        ("app/cart/evals.ndjson", "{\"scenario\":\"adds\"}\n", "evals.ndjson:1", "codeSha"),
        (".issues/slow.md", "---\nconcern: Never closed\n", "slow.md:1", "never closed"),
        (".issues/slow.md", "\n---\nconcern: Low\n---\n", "slow.md:2", "opening `---`"),
        (".issues/slow.md", "# Slow\n\n---\nconcern: Low\n---\n", "slow.md:3", "not at the start of the file"),
        (".issues/slow.md", "---\nNodes: login\n---\n", "slow.md:2", "lower case"),
        (".issues/slow.md", "---\nnodes: [login]\n---\n", "slow.md:2", "brackets"),
        (".issues/slow.md", "<!-- reply: a @ b --> \n", "slow.md:1", "reply marker"),
    ];
    let project = shop();
    assert_eq!(see(&project).diagnostics, [""; 0]);
    for (file, text, place, cause) in cases {
        project.write(format!(".spec/{file}"), text);
        see(&project).assert_reports(&[place, cause]);
        project.git("checkout -q .");
    }
}

#[test]
fn a_word_that_a_session_record_cannot_have_is_reported_and_not_quoted() {
    let project = shop();
    let path = project.session("s1").root.clone();
    for (key, cause) in [("status", "read as active"), ("proposal", "not read")] {
        let record = json!({"session_id": "s1", "governed": true, "worktree_path": path}).to_string();
        project.write(project.record_path("s1"), record.replace('}', &format!(",\n\"{key}\": \"Secret\"}}")));
        let seen = see(&project);
        seen.assert_reports(&["session.json:2", cause]);
        assert!(!seen.diagnostics.concat().contains("Secret"));
    }
}

#[test]
fn half_an_emoji_as_javascript_writes_it_spoils_nothing_else() {
    let project = shop();
    project.session("s1");
    project.write(
        project.record_path("s1"),
        project.read(project.record_path("s1")).replacen('{', r#"{"note":"cut \ud83d \\ud83d \ud83d\ude00","#, 1),
    );
    project.replace(".spec/app/cart/evals.ndjson", "{", r#"{"by":"\udc00","#);
    let seen = see(&project);
    assert_eq!(
        (&seen.session("s1")["note"], &seen.row("cart", "adds")["by"]),
        (&json!("cut \u{fffd} \\ud83d 😀"), &json!("\u{fffd}"))
    );
}

#[test]
fn a_config_that_is_read_while_it_is_being_saved_fails_no_read() {
    let project = shop();
    project.write("spexcode.json", "{}");
    let cache = watched(&project);
    let parses = cache.stats().parses;
    project.write("spexcode.json", r#"{"dashboard": {"ti"#);
    std::thread::scope(|scope| {
        let read = scope.spawn(|| cache.get_board());
        while cache.stats().parses == parses {
            std::thread::yield_now();
        }
        project.write("spexcode.json", r#"{"dashboard": {"title": "Saved"}}"#);
        assert!(read.join().unwrap().unwrap().json().contains("Saved"));
    });
}
