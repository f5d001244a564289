//! The names and ranges of definitions.

use boardcache_syntax::{Definition, Language, Name, Parser};

/// Lines are counted from 1 here. The result has to be the same with CRLF and a byte order mark.
#[track_caller]
fn assert_definitions(file: &str, text: &str, expected: &[(&str, u32, u32)]) {
    let definition = |&(name, first, last): &(&str, u32, u32)| Definition {
        name: Name::of(name),
        first_line: first - 1,
        last_line: last - 1,
        is_type_only: false,
    };
    let described = |mut definitions: Vec<Definition>| {
        definitions.sort();
        let name =
            |definition: &Definition| expected.iter().map(|it| it.0).find(|name| Name::of(name) == definition.name);
        Vec::from_iter(
            definitions
                .iter()
                .map(|definition| (name(definition), definition.first_line + 1, definition.last_line + 1)),
        )
    };
    let language = Language::of_path(file.as_bytes()).unwrap();
    for text in [text.to_string(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let found = Parser::default().definitions(language, text.as_bytes()).unwrap();
        assert_eq!(described(found), described(expected.iter().map(definition).collect()));
    }
}

#[test]
fn only_interfaces_and_type_aliases_are_types_alone() {
    let text = "interface A {}\nexport type B = 1\nexport default interface C {}\nenum D {}\nclass E {}\nconst f = 1\n";
    let definitions = Parser::default().definitions(Language::TypeScript, text.as_bytes()).unwrap();
    let types = definitions.iter().filter(|definition| definition.is_type_only).map(|definition| definition.name);
    assert_eq!((definitions.len(), Vec::from_iter(types)), (6, ["A", "B", "C"].map(Name::of).into()));
}

#[test]
fn typescript_has_its_top_declarations_and_their_methods() {
    let text = "@outside
export class A {
  @skipped // why
  m() {}
  constructor() {}
  #p() {}
  'q r'() {}
  static async /* [ */ [Symbol.iterator]() {}
  overloaded(): void
  overloaded() {}
  field = () => {}
}
@inside
class B {}
export const x = 1,
  { y } = z, é = 2, $w = 3
function* generator() {}
abstract class Abstract { m() {} }
declare const ambient: 1
namespace N { export function inner() {} }
export default interface I {}
const enum E {}
type T = 1
using resource = open()
";
    let methods = [("A.m", 4, 4), ("A.constructor", 5, 5), ("A.#p", 6, 6), ("A.'q r'", 7, 7)];
    let more = [("A.[Symbol.iterator]", 8, 8), ("A.overloaded", 10, 10), ("A", 2, 12), ("B", 13, 14)];
    let rest = [("x", 15, 16), ("$w", 15, 16), ("I", 21, 21), ("E", 22, 22), ("T", 23, 23)];
    assert_definitions("a.ts", text, &[&methods[..], &more, &rest].concat());
}

#[test]
fn in_javascript_a_decorator_is_inside_its_method() {
    assert_definitions(
        "a.js",
        "class A {\n  @d\n  m() {}\n}\nexport default function () {}\n",
        &[("A", 1, 4), ("A.m", 2, 3)],
    );
}

#[test]
fn python_definitions_take_in_their_decorators_and_indented_comments() {
    let text = "class Shop:
    @property
    def total(self):
        def helper(): pass
        # of total

    # of Shop
# of nothing
if debug:
    async def view(): pass
limit = 1
";
    assert_definitions(
        "a.py",
        text,
        &[("Shop", 1, 7), ("Shop.total", 2, 5), ("Shop.total.helper", 4, 4), ("view", 10, 10)],
    );
}

#[test]
fn go_has_functions_methods_constants_and_types_at_any_depth() {
    let text = "package a
func (l *List[T]) Add() {
	const local = 1
}
func (Plain) M() {}
func (l * Spaced) Bare() {}
const (
	K, J = 1, 2
	L
)
type Array [N]int
type Generic[T any] struct {
}
type Alias = Array
var v = func() { type inner int }
";
    let functions = [("List.Add", 2, 4), ("local", 3, 3), ("Plain.M", 5, 5), ("Bare", 6, 6)];
    let rest = [("K", 8, 8), ("L", 9, 9), ("Array", 11, 11), ("Generic", 12, 13), ("inner", 15, 15)];
    assert_definitions("a.go", text, &[&functions[..], &rest].concat());
}

#[test]
fn rust_functions_take_the_prefix_of_the_nearest_impl() {
    let text = "/// Outside.
#[derive(Debug)]
pub struct Cart;
impl Cart { const K: u8 = 1; fn a() { fn nested() {} } }
impl<T> Pay for shop::Cart<T> { fn b() {} }
impl<T> List<T> { fn c() {} }
impl shop::Till { fn d() {} }
impl Pay for &Cart { fn e() {} }
impl Pay for dyn Any { fn f() {} }
impl From<u8> for &Cart { fn g() {} }
mod m { trait T { fn signature(); fn h() {} } }
static S: u8 = 1; union U { a: u8 } m! { fn hidden() {} }
const _: () = ();
";
    let first = [("Cart", 3, 3), ("K", 4, 4), ("Cart.a", 4, 4), ("Cart.nested", 4, 4), ("Cart.b", 5, 5), ("c", 6, 6)];
    let rest = [("shopTill.d", 7, 7), ("Pay.e", 8, 8), ("dyn.f", 9, 9), ("g", 10, 10), ("T", 11, 11), ("h", 11, 11)];
    assert_definitions("a.rs", text, &[&first[..], &rest, &[("_", 13, 13)]].concat());
}

#[test]
fn java_has_types_and_their_direct_members() {
    let text = "@Inside
class A {
  A() { class Local {} }
  final int k = 1, j;
  int mutable; String says = \"final\";
  interface I { final int CONSTANT = 1; void m(); }
  enum E { X; void hidden() {} }
  record Nested() { class Hidden {} }
}
record R() { class InRecord {} void notUnit() {} }
";
    let first = [("A", 1, 9), ("A.constructor", 3, 3), ("A.k", 4, 4), ("A.j", 4, 4), ("A.says", 5, 5)];
    let rest = [("A.I", 6, 6), ("A.I.m", 6, 6), ("A.E", 7, 7), ("InRecord", 10, 10)];
    assert_definitions("A.java", text, &[&first[..], &rest].concat());
}

#[test]
fn ruby_names_join_their_scopes() {
    let text = "module Shop
  class Web::Cart
    def add!; def hidden; end; end
    def self.make = 1
    def Other.lend; end
    class << self
      def inner=(x); end
    end
  end
  class ::Top; end
  K = Class.new { def hidden; end }
  A::B = 1; C ||= 1
end
";
    let methods = [("Shop.Web.Cart.add!", 3, 3), ("Shop.Web.Cart.make", 4, 4), ("Shop.Web.Cart.inner=", 7, 7)];
    let rest =
        [("Shop", 1, 13), ("Shop.Web.Cart", 2, 9), ("Other.lend", 5, 5), ("Shop..Top", 10, 10), ("Shop.K", 11, 11)];
    assert_definitions("a.rb", text, &[&methods[..], &rest].concat());
}
