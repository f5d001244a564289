//! Files that are not plain UTF-8 with LF.

use boardcache_syntax::{Language, Name, Parser, Rejection};

fn names(extension: &str, bytes: &[u8]) -> Result<Vec<Name>, Rejection> {
    let definitions =
        Parser::default().definitions(Language::of_path(format!("a.{extension}").as_bytes()).unwrap(), bytes)?;
    Ok(definitions.iter().map(|definition| definition.name).collect())
}

#[test]
fn a_script_is_never_cut_short_at_a_byte_that_is_not_utf_8() {
    let utf_16 = |start: &str| Vec::from_iter(format!("{start}let a\nlet b").encode_utf16().flat_map(u16::to_le_bytes));
    for extension in ["ts", "tsx", "js"] {
        for second_line in [&b"let caf\xe9"[..], b"\xe9", b"f(); caf\xe9()", b"let x = 1 \xa0"] {
            let text = [b"function a() {}\n", second_line, b"\nfunction b() {}\n"].concat();
            assert_eq!(names(extension, &text), Err(Rejection::Syntax { line: 1 }));
        }
        for text in [utf_16("\u{feff}"), utf_16("")] {
            assert_eq!(names(extension, &text), Err(Rejection::Syntax { line: 0 }));
        }
        let harmless = b"let a = 'caf\xe9' // \xe9\nlet b = /\xe9/ + `\xe9`\n";
        assert_eq!(names(extension, harmless), Ok(vec![Name::of("a"), Name::of("b")]));
    }
}

#[test]
fn a_lone_cr_ends_a_comment_in_java_and_not_in_go() {
    assert_eq!(names("go", b"package p\n// one\r two ( \nfunc F() {}\r\n"), Ok(vec![Name::of("F")]));
    assert_eq!(names("java", b"// one\rclass A {}"), Ok(vec![Name::of("A")]));
}

#[test]
fn python_and_ruby_are_read_in_the_encoding_that_they_name() {
    let latin = ["# -*- coding: latin-1 -*-", "#!/bin/run\n# encoding: ISO-8859-1", "# vim: set fileencoding=cp1252 :"];
    let japanese = ["# coding: Shift_JIS", "# -*- coding: sjis-dos -*-\r", "# coding=cp932", "# Encoding: Windows-31J"];
    // The second byte of the Japanese letter is that of a backslash.
    let cases: [(&[&str], &[u8], &str); 2] = [(&latin, b"caf\xe9", "café"), (&japanese, b"a\x95\x5c", "a表")];
    for (comments, word, name) in cases {
        for comment in comments {
            for (extension, after_name, end) in [("py", "():\n  '", "'\n"), ("rb", "\n  '", "'\nend\n")] {
                let text = [comment.as_bytes(), b"\ndef ", word, after_name.as_bytes(), word, end.as_bytes()].concat();
                assert_eq!(names(extension, &text), Ok(vec![Name::of(name)]), "{extension} {comment}");
            }
        }
    }
    assert!(names("py", b"x = 1\n# coding: latin-1\ndef caf\xe9(): pass\n").is_err());
}
