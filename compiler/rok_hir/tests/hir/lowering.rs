//! Bodies and signatures.

use crate::{lowers, rejects};

#[test]
fn an_inner_variable_is_a_new_one() {
    lowers("let x = 1; { let x = x; x; } x;", "let x%1 = x%0;");
}

#[test]
fn an_item_of_an_inner_block_hides_a_variable() {
    lowers("fn f(g: i32) { { fn g() {} g(); } }", "pkg::f::g()");
}

#[test]
fn alternatives_share_their_variables() {
    lowers(
        "enum E { A(i32), B(i32) } fn f(e: E) { match e { E::A(n) | E::B(n) => n }; }",
        "(pkg::E::A(n%1) | pkg::E::B(n%1))",
    );
}

#[test]
fn a_constant_matches_in_an_arm_and_is_rebound_by_let() {
    lowers("const TOP: i32 = 9; match 1 { TOP => 1, _ => 0 };", "pkg::TOP => 1");
    lowers("const TOP: i32 = 9; fn f() { let TOP = 1; }", "let TOP%0 = 1");
}

#[test]
fn a_chain_ends_at_a_parenthesis() {
    lowers("fn f(a) { a?.b.c; (a?.b).c; }", "chain(a%0?.b.c);\n    chain(a%0?.b).c;");
}

#[test]
fn a_variable_before_two_colons_starts_a_slice() {
    lowers("fn f(xs, from, step) { xs[from::step]; }", "xs%0[from%1::step%2]");
}

#[test]
fn an_associated_type_does_not_name_itself() {
    lowers("struct Item; trait T { type Item; } impl T for i32 { type Item = Item; }", "Item = pkg::Item");
}

#[test]
fn only_arithmetic_stays_inside_a_type() {
    lowers("fn f<const N: usize>(a: [u8; N + 1]) {}", "[u8; (N + 1)]");
    lowers("fn f<const N: usize>(a: [u8; N << 1]) {}", "const pkg::f::{constant#0} = (N << 1)");
}

#[test]
fn nested_items_see_neither_variables_nor_generics() {
    rejects("fn f(n: i32) { fn g() -> i32 { n } }", "variable of the function around");
    rejects("fn f<T>() { fn g(x: T) {} }", "belongs to the item around");
    rejects("fn f(n: usize) { [0; n]; }", "is a variable");
}

#[test]
fn no_jump_leaves_a_closure() {
    rejects("'outer: loop { let f = || { break 'outer; }; }", "cannot find the label");
}

#[test]
fn a_labelled_block_can_be_a_body() {
    lowers("fn f(c: bool) -> i32 'all: { if c 'part: { break 'part; } break 'all 1; }", "break '0 1");
}

#[test]
fn a_literal_means_the_struct_and_not_the_associated_type_of_its_name() {
    let text = "struct Item { n: i32; } trait T { type Item; fn f(); } impl T for i32 { type Item = Item; fn f() { Item { n: 1 }; Item::new(); } }";
    lowers(text, "pkg::Item { n: 1 };\n    pkg::Item.{new}();");
}
