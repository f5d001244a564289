//! Output that keeps a project's text from acting on the terminal.

use std::io::{self, IsTerminal, Write};

/// Control characters, and those that reorder or break a line.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, escaped: fn(char) -> String) -> String {
    text.chars().map(|c| if is_active(c) { escaped(c) } else { c.into() }).collect()
}

pub fn harmless(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

pub fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "boardcache: {}", harmless(message));
}

/// Prints one line. JSON has its C0 characters escaped already; for a terminal, the others are too.
pub fn print_json(pieces: &[&str]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for piece in pieces {
        match out.is_terminal() {
            true => out.write_all(escape(piece, |c| format!("\\u{:04x}", u32::from(c))).as_bytes())?,
            false => out.write_all(piece.as_bytes())?,
        }
    }
    writeln!(out)
}

/// CI runners take `##[` anywhere in a line for a command.
pub fn without_commands(text: &str) -> String {
    text.replace("##[", "##\\[")
}
