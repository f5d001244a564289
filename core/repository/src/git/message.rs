//! What a commit message says: its subject, its body and its trailers.

mod rules;

pub use rules::{TrailerRules, from_draft};

const BLANKS: [char; 3] = [' ', '\t', '\r'];

fn is_blank(line: &str) -> bool {
    line.trim_matches(BLANKS).is_empty()
}

/// The subject's lines, and the lines after them.
fn split(message: &str) -> (Vec<&str>, Vec<&str>) {
    let mut subject: Vec<_> = message.split('\n').skip_while(|line| is_blank(line)).collect();
    let body = subject.split_off(subject.iter().position(|line| is_blank(line)).unwrap_or(subject.len()));
    (subject, body)
}

pub fn subject(message: &str) -> String {
    split(message).0.iter().map(|line| line.trim_end_matches(BLANKS)).collect::<Vec<_>>().join(" ")
}

pub fn body(message: &str) -> String {
    split(message).1.join("\n")
}

/// The value of each trailer with this key, in any case.
pub fn trailer_values(message: &str, wanted: &str, rules: &TrailerRules) -> Vec<String> {
    let mut values: Vec<String> = Vec::new();
    let mut open = false;
    for line in trailer_block(split(message).1, rules) {
        if line.starts_with(BLANKS) {
            if let Some(value) = values.last_mut().filter(|_| open) {
                value.push(' ');
                value.push_str(line.trim_start_matches(BLANKS));
            }
            continue;
        }
        // A configured trailer is shown under its key, however it was written.
        let value = trailer(line, rules).filter(|(key, _)| {
            let shown = rules.find(key).and_then(|(_, own)| own.as_deref()).unwrap_or(key);
            shown.eq_ignore_ascii_case(wanted)
        });
        open = value.is_some();
        values.extend(value.map(|(_, value)| value.to_string()));
    }
    values
}

fn trailer<'a>(line: &'a str, rules: &TrailerRules) -> Option<(&'a str, &'a str)> {
    let (key, value) =
        line.split_once(|c| rules.separators.contains(c)).filter(|_| !line.starts_with(&rules.comment))?;
    let key = key.trim_end_matches([' ', '\t']);
    (!key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')).then_some((key, value))
}

/// The body's last paragraph, if git takes it for trailers.
fn trailer_block<'a>(mut body: Vec<&'a str>, rules: &TrailerRules) -> Vec<&'a str> {
    body.truncate(body.iter().position(|line| rules.is_scissors(line)).unwrap_or(body.len()));
    let is_filler = |line: &str| line.is_empty() || line.starts_with(&rules.comment);
    let tail = body.iter().rposition(|line| !is_filler(line) && !line.starts_with('\t') && *line != "Conflicts:");
    let tail = tail.map_or(0, |last| last + 1);
    if let Some(conflicts) = body[tail..].iter().position(|line| *line == "Conflicts:") {
        body.truncate(tail + conflicts);
    }
    while body.pop_if(|line| is_filler(line) || is_blank(line)).is_some() {}
    let block = body.split_off(body.iter().rposition(|line| is_blank(line)).map_or(0, |blank| blank + 1));

    let (mut trailers, mut others, mut is_known, mut continues) = (0, 0, false, false);
    for line in &block {
        if line.starts_with(BLANKS) {
            others += usize::from(!continues);
            continue;
        }
        let written_by_git = line.starts_with("Signed-off-by: ") || line.starts_with("(cherry picked from commit ");
        let key = trailer(line, rules).map(|(key, _)| key);
        is_known |= written_by_git || key.is_some_and(|key| rules.find(key).is_some());
        continues = written_by_git || key.is_some();
        trailers += usize::from(continues);
        others += usize::from(!continues && !line.starts_with(&rules.comment));
    }
    if others == 0 || (is_known && others <= 3 * trailers) { block } else { Vec::new() }
}
