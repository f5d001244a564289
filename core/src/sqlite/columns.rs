//! The names of a table's columns, from the `CREATE TABLE` statement that the database keeps.

const CONSTRAINTS: [&str; 5] = ["constraint", "primary", "unique", "check", "foreign"];

/// In the order in which rows store them, and in lower case.
pub fn names(statement: &str) -> Vec<String> {
    let (mut names, mut depth, mut starts_item) = (Vec::new(), 0, false);
    for token in tokens(statement) {
        if std::mem::take(&mut starts_item) && !CONSTRAINTS.iter().any(|word| token.eq_ignore_ascii_case(word)) {
            names.push(token.trim_matches(['"', '\'', '`', '[', ']']).to_ascii_lowercase());
        }
        match token {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        starts_item = depth == 1 && matches!(token, "(" | ",");
    }
    names
}

/// Words, quoted texts and single signs, without white space and comments.
fn tokens(statement: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let (mut tokens, mut rest) = (Vec::new(), statement.trim_start());
    while let Some(first) = rest.chars().next() {
        let through = |start: usize, end: &str| rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len());
        let is_comment = rest.starts_with("--") || rest.starts_with("/*");
        let length = match first {
            '-' if is_comment => through(2, "\n"),
            '/' if is_comment => through(2, "*/"),
            '"' | '\'' | '`' => through(1, &rest[..1]),
            '[' => through(1, "]"),
            _ if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if !is_comment {
            tokens.push(&rest[..length]);
        }
        rest = rest[length..].trim_start();
    }
    tokens
}
