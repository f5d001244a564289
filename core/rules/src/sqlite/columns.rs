//! What has to be known of a table's columns, from the `CREATE TABLE` statement that the database keeps.

const CONSTRAINTS: [&str; 5] = ["constraint", "primary", "unique", "check", "foreign"];

pub struct Column {
    /// In lower case.
    pub name: String,
    /// Its place in a row. A virtual column has none.
    pub place: Option<usize>,
    /// What a row has here if it is older than the column.
    pub default: DefaultValue,
    /// The table's first automatic index has this column alone, in rising byte order.
    pub has_first_index: bool,
}

#[derive(Clone)]
pub enum DefaultValue {
    Null,
    Text(String),
    /// It would take SQLite to work it out.
    Other,
}

pub fn parse(statement: &str) -> Vec<Column> {
    let (mut columns, mut stored, mut has_index) = (Vec::new(), 0, false);
    for item in items(statement) {
        let Some((name, words)) = item.split_first() else { continue };
        // Constraints of the whole table come after all columns.
        if CONSTRAINTS.iter().any(|word| name.eq_ignore_ascii_case(word)) {
            break;
        }
        let position = |word: &str| words.iter().position(|token| token.eq_ignore_ascii_case(word));
        let has = |word| position(word).is_some();
        let is_stored = !has("as") || has("stored");
        // `SET DEFAULT` is what a foreign key does on a change.
        let is_default =
            |at: &usize| item[at + 1].eq_ignore_ascii_case("default") && !item[*at].eq_ignore_ascii_case("set");
        let default = match (0..words.len()).find(is_default).and_then(|at| words.get(at + 1)) {
            Some(value) if value.starts_with('\'') => DefaultValue::Text(unquoted(value)),
            Some(value) if !value.eq_ignore_ascii_case("null") => DefaultValue::Other,
            _ => DefaultValue::Null,
        };
        let is_key = has("primary") || has("unique");
        let has_first_index = is_key && !has_index && !["integer", "collate", "desc"].into_iter().any(has);
        let name = unquoted(name).to_ascii_lowercase();
        columns.push(Column { name, place: is_stored.then_some(stored), default, has_first_index });
        (stored, has_index) = (stored + usize::from(is_stored), has_index || is_key);
    }
    columns
}

/// The tokens of each column or constraint. A part in brackets is only its opening bracket.
fn items(statement: &str) -> Vec<Vec<&str>> {
    let (mut items, mut depth) = (Vec::<Vec<_>>::new(), 0);
    for token in tokens(statement) {
        match (depth, token, items.last_mut()) {
            (0, "(", _) | (1, ",", _) => items.push(Vec::new()),
            (1, ")", _) => break,
            (1, _, Some(item)) => item.push(token),
            _ => {}
        }
        depth += i64::from(token == "(") - i64::from(token == ")");
    }
    items
}

fn unquoted(token: &str) -> String {
    let inside =
        |open: &str, close: &str| Some(token.strip_prefix(open)?.strip_suffix(close)?.replace(&close.repeat(2), close));
    let quotes = [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]")];
    quotes.into_iter().find_map(|(open, close)| inside(open, close)).unwrap_or_else(|| token.into())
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
            '"' | '\'' | '`' => {
                // A quote that is doubled stands for itself.
                let mut end = through(1, &rest[..1]);
                while rest[end..].starts_with(first) {
                    end = through(end + 1, &rest[..1]);
                }
                end
            }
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
