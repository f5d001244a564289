use crate::support::*;

/// Commits `text`, measures each selector, and then replaces `HIT`. Gives what a new cache sees.
fn after_edit(file: &str, text: &str, selectors: &[&str]) -> Seen {
    let project = Project::new();
    project.node("app", "");
    let code: Vec<_> = selectors.iter().map(|selector| format!("{file}#{selector}")).collect();
    project.scenarios("app", &Vec::from_iter(selectors.iter().copied().zip(code.iter().map(String::as_str))));
    project.write(file, text.replace("HIT", "1"));
    let commit = project.commit("start");
    selectors.iter().for_each(|selector| project.reading("app", selector, &commit, json!({})));
    project.write(file, text.replace("HIT", "2"));
    project.commit("edit");
    see(&project)
}

#[test]
fn in_each_language_only_the_edited_units_go_stale() {
    let script = "export class A {\n  m() { return HIT }\n  n() {}\n}\nconst k = 1\n";
    let cases: [(&str, &str, &[&str], &[&str]); 8] = [
        (
            "a.ts",
            &format!("{script}interface I {{}}\ntype T = 1\nenum E {{}}\n"),
            &["A", "A.m"],
            &["A.n", "k", "I", "T", "E"],
        ),
        ("a.tsx", &format!("{script}function V() {{ return <p/> }}\n"), &["A", "A.m"], &["V"]),
        ("a.mjs", script, &["A", "A.m"], &["A.n", "k"]),
        (
            "a.py",
            "class A:\n    @d(HIT)\n    def m(s): pass\n    def n(s):\n        def inner(): pass\n",
            &["A", "A.m"],
            &["A.n", "A.n.inner"],
        ),
        (
            "a.go",
            "package a\ntype L[T any] int\nfunc (l *L[T]) M() int { return HIT }\nconst (\n K, J = 1, 2\n)\nfunc F() {}\n",
            &["L.M"],
            &["L", "K", "F"],
        ),
        (
            "a.rs",
            "struct C;\nimpl Pay for a::C {\n fn m() { HIT; }\n}\nimpl<T> L<T> {\n fn bare() {}\n}\nimpl C {\n fn n() {}\n}\n",
            &["C.m"],
            &["C", "bare", "C.n"],
        ),
        (
            "A.java",
            "class A {\n A() { f(HIT); }\n final int k = 1;\n class B {\n  void m() {}\n }\n}\n",
            &["A", "A.constructor"],
            &["A.k", "A.B.m"],
        ),
        (
            "a.rb",
            "module S\n class W::C\n  def m?; HIT; end\n  K = 1\n  def O.lend; end\n end\nend\n",
            &["S", "S.W.C.m?"],
            &["S.W.C.K", "O.lend"],
        ),
    ];
    for (file, text, hit, missed) in cases {
        let seen = after_edit(file, text, &[hit, missed].concat());
        assert_eq!((seen.stale("app"), seen.diagnostics.len()), (hit.to_vec(), 0), "{file}");
    }
}

#[test]
fn a_selector_that_names_no_unit_or_several_is_stale_and_reported() {
    let seen = after_edit(
        "a.js",
        "class A {\n get x() {}\n set x(v) {}\n}\nconst ok = 1\nconst edited = HIT\n",
        &["A.x", "gone", "ok"],
    );
    assert_eq!(seen.stale("app"), ["A.x", "gone"]);
    seen.assert_reports(&["a.js", "\"gone\" is dead"]);
    seen.assert_reports(&["a.js", "\"A.x\" is ambiguous"]);
    after_edit("a.txt", "HIT", &["a"]).assert_reports(&["a.txt", "not in a language"]);
}

#[test]
fn a_dead_selector_is_reported_even_where_no_count_depends_on_it() {
    let project = shop();
    project.node("app/login", "code: src/cart.ts#typo");
    see(&project).assert_reports(&["src/cart.ts", "\"typo\" is dead"]);
}

#[test]
fn a_version_with_a_syntax_error_hits_every_selector() {
    let project = shop();
    assert_eq!(see(&project).stale("cart"), [""; 0]);
    for text in [functions(0, 1) + "(((", functions(0, 1)] {
        project.write("src/cart.ts", text);
        project.commit("break, and mend");
    }
    assert_eq!(see(&project).stale("cart"), ["adds"]);
}

#[test]
fn a_move_is_followed_and_is_no_hit() {
    let project = shop();
    project.git("mv src/cart.ts src/basket.js");
    project.replace(".spec/app/cart/eval.md", "cart.ts", "basket.js");
    project.commit("move");
    assert_eq!(see(&project).stale("cart"), [""; 0]);
}

#[test]
fn a_syntax_error_on_disk_is_reported_with_its_line() {
    let project = shop();
    project.replace("src/cart.ts", "return 1", "return 1 +* 2");
    let seen = see(&project);
    assert_eq!(seen.stale("cart"), ["adds"]);
    seen.assert_reports(&["src/cart.ts:6: ", "as TypeScript", "a syntax error, or syntax that is newer"]);
}
