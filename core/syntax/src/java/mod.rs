//! Java, by the grammar in its specification. Definitions are classes, interfaces and enums, and some of their members.

mod declarations;
mod expressions;
mod statements;
mod types;

use std::borrow::Cow;

use crate::cursor::Cursor;
use crate::lexer::{self, Rules};
use crate::{Name, Parsed};

/// A `>` is always a token of its own, since `>>` may close two lists of type arguments.
const RULES: Rules = Rules {
    is_keyword,
    long_symbols: &[
        "==", "!=", "->", "::", "&&", "||", "++", "--", "<=", "...", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
        "<<=", "<<",
    ],
    long_string: ("\"\"\"", true),
    line_ends: *b"\n\r",
};

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    types::is_primitive(word) || matches!(
        word,
        "abstract" | "assert" | "break" | "case" | "catch" | "class" | "const" | "continue" | "default" | "do" | "else"
            | "enum" | "extends" | "final" | "finally" | "for" | "goto" | "if" | "implements" | "import" | "instanceof"
            | "interface" | "native" | "new" | "package" | "private" | "protected" | "public" | "return" | "static"
            | "strictfp" | "super" | "switch" | "synchronized" | "this" | "throw" | "throws" | "transient" | "try"
            | "volatile" | "while"
    )
}

/// Where a declaration stands, which decides whether it is a definition.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// In no class, interface or enum. A declaration of one of those is a definition under its own name.
    Outside,
    /// Directly in the body of the definition of this name, which is a class.
    InClass(Name),
    /// The same for an interface, whose constants are not definitions.
    InInterface(Name),
    /// Anywhere else in a definition. Nothing here is one.
    Hidden,
}

impl Place {
    /// The place of what lies inside a member, a block or an expression that stands here.
    fn inner(self) -> Self {
        if self == Self::Outside { self } else { Self::Hidden }
    }
}

pub fn parse(text: &str) -> Parsed {
    // A file may end in a Ctrl-Z.
    let text = text.strip_suffix('\x1a').unwrap_or(text);
    Cursor::parse(text, lexer::tokens(text, &RULES)?, declarations::file)
}

/// Java replaces escapes such as `\u0041` before it reads anything else. Each line of the text stays the same line.
pub fn without_unicode_escapes(text: &str) -> Cow<'_, str> {
    if memchr::memmem::find(text.as_bytes(), b"\\u").is_none() {
        return Cow::Borrowed(text);
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let digits = after.trim_start_matches('u');
        let code = digits.get(..4).filter(|_| after.starts_with('u')).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        rest = match (code, after.strip_prefix('\\')) {
            (Some(code), _) => {
                // A CR ends a comment just as an LF does. Half of a surrogate pair is no `char`.
                plain.push(if code == 10 { '\r' } else { char::from_u32(code).unwrap_or('\u{fffd}') });
                &digits[4..]
            }
            // A backslash that follows another starts no escape.
            (None, Some(after_pair)) => {
                plain.push_str("\\\\");
                after_pair
            }
            (None, None) => {
                plain.push('\\');
                after
            }
        };
    }
    Cow::Owned(plain + rest)
}
