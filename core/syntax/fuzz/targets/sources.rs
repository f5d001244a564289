//! The parsers of source files. None may panic, and every line that they name has to be in the file.

#![no_main]

use boardcache_syntax::{Language, Parser, Rejection};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, text)) = bytes.split_first() else { return };
    let name = ["a.ts", "a.tsx", "a.js", "a.py", "a.go", "a.rs", "a.java", "a.rb"][usize::from(choice % 8)];
    let last_line = text.iter().filter(|&&byte| byte == b'\n').count() as u32;
    match Parser::default().definitions(Language::of_path(name.as_bytes()).expect("a language"), text) {
        Ok(definitions) => assert!(
            definitions
                .iter()
                .all(|definition| definition.first_line <= definition.last_line && definition.last_line <= last_line)
        ),
        Err(Rejection::Syntax { line }) => assert!(line <= last_line),
        Err(other) => assert_eq!(other, Rejection::TooComplex),
    }
});
