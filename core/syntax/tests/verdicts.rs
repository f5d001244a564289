//! What is valid, what is not, and what is refused.

use boardcache_syntax::{Language, Parser, Rejection};

fn verdict(extension: &str, text: &str) -> Result<(), Rejection> {
    Parser::default()
        .definitions(Language::of_path(format!("a.{extension}").as_bytes()).unwrap(), text.as_bytes())
        .map(drop)
}

#[rustfmt::skip]
const VALID: &[(&str, &[&str])] = &[
    ("ts", &[
        r#"let rows: import("x").Row[] = []"#, r#"export type * as N from "x""#, "interface A<in out T> {}",
        "for (let i = 0; i < unique.length; i++) {}", "sql<{ total: number }>`select 1`", "const a = <T>b",
        r#"export { default } from "d" with { type: "json" }"#, "export const ambient: number", "await using x = y",
        r#"import defer * as m from "m""#, "class A { accessor x = 1; static { } }", "export = a", "import a = require('a')",
        "function f<const T>(x: T): asserts x is T {}", "await 1; export {}", "const await = 1", "function f(a?: 1, b: 2) {}",
    ]),
    ("tsx", &["<p>Terms & conditions</p>", "const f = <T,>(x: T) => x", "const g: <T>(x: T) => T = h", "<A<B> c='&' />"]),
    ("js", &[
        r#"<a href="?q=1&p=2">Q&A</a>"#, r#"import d from "d" assert { type: "json" }"#, "with (a) { b }", "return",
        "#!/usr/bin/env node\n010; yield = 1", "import.meta.url; await x", "x\n--> an old comment", "/[/]/v.test(a)",
    ]),
    ("py", &[
        "class C[T = str]: pass", "def f[*Ts = *tuple[int], **P = [int]](): pass", r#"t"{x!r:>{y}}""#, r#"f"{a["b"]}""#,
        "try: pass\nexcept A, B: pass", "type X[T] = T", "a[*b]", "print 'old'", "x = (a\n  +\n b)\n", "match = case = 1",
    ]),
    ("rs", &[
        r#"unsafe extern "C" { safe fn tick(); safe static S: u8; }"#, "fn f() { let p = &raw const x; safe = 1; }",
        "fn f() -> impl Sized + use<> { if let A = a && b {} }", "#[unsafe(no_mangle)] fn f() { c\"x\"; async || {}; }",
        "fn gen() {}", "fn async(dyn: u8) { try!(x) }", "trait T { fn f<F: Fn() -> u8>(&str, Map<A, F>); }", "safe! { a } safe::m!();",
        "const S: &str = \"a \\\r\n b\";", "m! { $ ~ # }", "#!/usr/bin/env run\nfn main() {}",
    ]),
    ("go", &[
        "var p = new(1 + 2)", "type A[T any] = B[T]", "func (r R) M[T any]() {}", "type P[T *C,] int", "type N [a * b]int",
        "func f() { for range 3 {}; if x := (T{}); x == y {} else if []int{1}[0] > 0 {} }", "func new(a, b int, c ...[]T)",
        "func f() { switch v := x.(type) { case *T, []int, func(): default: }; L: }", "var c <-chan chan<- int = f(0x1p-2)",
    ]),
    ("java", &[
        "import module java.base; class A {}", "void main() { IO.println(1); } int count;", "open module a.b { requires static c; }",
        "class A { A() { int x = 1; super(x); } void f(String @N ... s, A this) {} }", "class \\u0041 { char c = '\\u005c''; }",
        "class A { int f(Object o) { return switch (o) { case a.B(int _, var y) when y > 0 -> 1; case C _, D _ -> 2; \
         case null, default -> { yield (int) -1; } }; } }",
        "sealed interface S permits T {} non-sealed class T { int record, sealed[] = {,}; int i = a >>> 1 >= b ? c : d; }",
        "class A { Object o = (F & G) () -> Map.Entry<K, V[]>[]::new, s = \"\"\"\n a \\\"\"\" \"\"\"; }",
    ]),
    ("rb", &[
        "def f(*, **, &) = g(*, **, &)", "case a\nin {x: ^(1 + 2)} then it\nend", "x = {a:, b:}", "a\n  && b", "yield 1",
        "# encoding: us-ascii\ns = 'caf\u{fffd}'", "x = /\\xa4\\xa2/", "é = \"\\u{e9}\"; É = 1", "__END__\n(((", "/\\p{Han}/",
        "class Été; end",
    ]),
];

#[test]
fn valid_code_has_definitions_however_rare_its_syntax() {
    let cases = VALID.iter().flat_map(|(extension, texts)| texts.iter().map(move |text| (*extension, *text)));
    let rejected: Vec<_> = cases.filter(|(extension, text)| verdict(extension, text).is_err()).collect();
    assert_eq!(rejected, []);
}

#[test]
fn a_syntax_error_is_found_on_its_line_even_between_balanced_brackets() {
    let cases = [
        ("ts", "function f() {\n  a\n  return 1 +* 2\n}\n"),
        ("ts", "await 1\nexport {}\nconst s = 'open\n"),
        ("tsx", "a\nb\nconst v = <p></q>\n"),
        ("js", "a\nb\n<<<<<<< HEAD\nc\n=======\nd\n>>>>>>> other\n"),
        ("js", "a\nb\nlet typed: number\n"),
        ("py", "def f():\n    a\n    return 1 +\n\nx = 1\n"),
        ("rs", "fn f() {\n    a;\n    let = 1;\n}\n"),
        ("go", "package a\nfunc f() {\n\tx := := 1\n}\n"),
        ("go", "package a\nfunc f() {\n\tg()\n"),
        ("java", "class A {\n  void f() {\n    int x = 1 +;\n  }\n}\n"),
        ("java", "class A {\n  void f() {\n    List<int x;\n  }\n}\n"),
        ("rb", "def f\n  a\n  x = )\nend\n"),
    ];
    for (extension, text) in cases {
        assert_eq!(verdict(extension, text), Err(Rejection::Syntax { line: 2 }), "{text}");
    }
}

/// What comes first, and what is then repeated to nest.
#[rustfmt::skip]
const NESTING: &[(&str, &str, &[&str])] = &[
    ("ts", "x = ", &["(", "[", "{a:", "a=>", "!", "a?b:", "a=", "a**", "new ", "`${", "a<", "(a=", "class extends ", "(')',"]),
    ("ts", "if (a) /`/\n", &["{", "if(a)", "if(a);else ", "a:", "function f(){", "namespace a{", "@("]),
    ("ts", "type T = ", &["(", "A<", "keyof ", "()=>", "{a:", "A extends B?C:"]),
    ("tsx", "x = ", &["<a>", "<a b={"]),
    ("py", "x = ", &["(", "[", "-", "not ", "lambda a,b:", "a if b else ", "a**", "a+", "a.", "f'{", "(]", "await "]),
    ("rs", "fn f() { ", &["(", "{", "!", "&", "||", "|a,b|", "a=", "if a {} else ", "return ", "(]", "x::<A<B,", "a+"]),
    ("rs", "", &["mod a{", "use a::{", "#[cfg(not(", "m!{", "type A=B<;"]),
    ("go", "var x = ", &["(", "[]", "T{", "func(){", "f(", "map[", "[]T{{"]),
    ("go", "var x ", &["*", "func(a ", "chan ", "struct{a ", "A["]),
    ("java", "class A { int x = ", &["(", "a->", "a?", "f(", "{", "new A(){int x=", "switch(a){case ", "(@A(", "a<"]),
    ("java", "class A { ", &["class B{", "{", "{if(a)", "A<", "@A("]),
    ("rb", "x = ", &["(", "[", "!", "->{", "a=", "a ? b : ", "\"#{", "if a\n", "class A\n", "a ", "def a\n"]),
];

/// A host may call from a thread with very little stack.
fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_rejected_with_or_without_brackets() {
    on_a_small_stack(|| {
        for (extension, start, openers) in NESTING {
            for opener in *openers {
                assert!(verdict(extension, &format!("{start}{}", opener.repeat(100_000))).is_err(), "{opener}");
            }
        }
    });
}

#[test]
fn nesting_that_real_code_can_have_is_within_the_limits() {
    on_a_small_stack(|| {
        let nested = format!("{}1{}", "(".repeat(1000), ")".repeat(1000));
        let (chain, list) = (format!("{}1", "a + ".repeat(5000)), format!("f({}1)", "-a, 1 << 2, ".repeat(50_000)));
        for value in [nested, chain, list] {
            for (extension, frame) in [
                ("ts", "x = @"),
                ("py", "x = @"),
                ("rs", "const X: T = @;"),
                ("go", "var x = @"),
                ("java", "int x = @;"),
                ("rb", "x = @"),
            ] {
                assert_eq!(verdict(extension, &frame.replace('@', &value)), Ok(()), "{extension} {}", &value[..12]);
            }
        }
        assert_eq!(verdict("js", &format!("{}{{}}", "if (a) {} else ".repeat(5000))), Ok(()));
        assert_eq!(verdict("rb", &format!("x = a{}", ".b".repeat(300_000))), Ok(()));
        assert_eq!(verdict("js", &format!("x = a{}", "+b".repeat(300_000))), Ok(()));
    });
}

#[test]
fn a_short_file_that_would_backtrack_for_ever_is_refused() {
    let nested = |opener: &str, closer: &str| format!("{}1{}", opener.repeat(60), closer.repeat(60));
    let cases = [
        ("ts", format!("x = {}", nested("a<(b=", ")"))),
        ("ts", format!("x = {}", nested("f<{[", "]}"))),
        ("go", nested("type A[a + func(){ ", " }]int")),
        ("java", format!("int x = {};", nested("(@A(", ") int)"))),
    ];
    for (extension, text) in cases {
        assert_eq!(verdict(extension, &text), Err(Rejection::TooComplex), "{text}");
    }
}
