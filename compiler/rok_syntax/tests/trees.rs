//! The trees that valid programs give, as S-expressions.

use rok_diagnostics::FileId;

/// Each case is a source and its dump, whose layout does not matter.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let parsed = rok_syntax::parse(FileId(0), source);
        assert_eq!(parsed.diagnostics, [], "{source}");
        let dump = rok_syntax::dump(&parsed.file);
        assert_eq!(dump.lines().map(str::trim).collect::<Vec<_>>().join(" "), *expected, "{source}");
    }
}

#[test]
fn operators_follow_the_precedence_table() {
    check(&[
        ("1 + 2 * 3 << 4", "(+ 1 (* 2 (<< 3 4)))"),
        ("a & b ^ c | d == e", "(== (| (^ (& a b) c) d) e)"),
        ("a || b && c ?? d ?? e..f", "(.. (?? (|| a (&& b c)) (?? d e)) f)"),
        ("a - b - c %% d", "(- (- a b) (%% c d))"),
        ("-x.y as i64 + z is T", "(+ (as (- (. x y)) i64) (is z T))"),
        ("a .+ b .* c ≤ √d ÷ f ∘ g", "(<= (.+ a (.* b c)) (/ (√ d) (∘ f g)))"),
        ("x <<= 1; y %%= 2; _ = (z = 3)", "(<<= x 1) (%%= y 2) (= _ (paren (= z 3)))"),
    ]);
}

#[test]
fn try_jumps_and_closures_take_all_to_their_right() {
    check(&[
        ("x = try a + b catch { 0 }", "(= x (handle (try (+ a b)) (catch _ (block (tail 0)))))"),
        ("a + try? b ?? c", "(+ a (try? (?? b c)))"),
        ("try !a", "(try (! a))"),
        ("a ?? return b + c", "(?? a (return (+ b c)))"),
        ("|x| try x finally {}", "(closure (parameters x) (handle (try x) (finally block)))"),
        ("|| n += 1", "(closure (+= n 1))"),
        (
            "a catch E { f } { f } catch F { g }",
            "(handle a (catch (struct E (f f)) (block (tail f))) (catch F (block (tail g))))",
        ),
    ]);
}

#[test]
fn a_brace_opens_what_its_place_and_content_say() {
    check(&[
        (
            "_ = {a: 1}; _ = {a,}; _ = {a}; _ = {}",
            "(= _ (dict (: a 1))) (= _ (set a)) (= _ (block (tail a))) (= _ block)",
        ),
        ("_ = { |a, b| a }", "(= _ (block (tail (closure (parameters a b) a))))"),
        ("P { x }; p { x, y }; P { ..q }", "(struct P (x x)) (struct p (x x) (y y)) (struct P (.. q))"),
        ("run { x }", "(call run (trailing (closure (block (tail x)))))"),
        ("if a == B { c }", "(if (== a B) (block (tail c)))"),
        ("for i in 0.. {}", "(for i (.. 0 _) block)"),
        ("match v { n: i32 => {} _ => 0 }", "(match v (=> (: n i32) block) (=> _ 0))"),
        ("using a = f(), b = g() {}", "(using (= a (call f)) (= b (call g)) block)"),
    ]);
}

#[test]
fn a_block_ends_its_statement_unless_a_member_follows() {
    check(&[
        ("if a {} -b", "(if a block) (- b)"),
        ("loop {} (a); {} [b]", "(loop block) (paren a) block (list b)"),
        ("match a {}.len() + 1", "(+ (method (match a) len) 1)"),
        ("let x = if a {} else {} + 1 else {};", "(let x (+ (if a block block) 1) (else block))"),
        ("f(1) {} g();;", "(call f 1 (trailing (closure block))) (call g)"),
        ("'a: loop { break 'a 'b' }", "(loop (label a) (block (tail (break (label a) 'b'))))"),
    ]);
}

#[test]
fn a_bar_is_an_operator_a_sum_or_a_closure() {
    check(&[
        ("a | b | c", "(| (| a b) c)"),
        (
            "a.map |x| -> T { x }",
            "(method a map (trailing (closure (parameters x) (-> T) (block (tail x)))))",
        ),
        ("[ref a, b] || a", "(closure (captures (a ref) b) a)"),
        ("|x: i32 | none| x", "(closure (parameters (: x (sum i32 none))) x)"),
        ("x as u8 | y", "(| (as x u8) y)"),
        ("match v { n: A | B => 0, 1 | -2 => 1 }", "(match v (=> (: n (sum A B)) 0) (=> (or 1 (- 2)) 1))"),
    ]);
}

#[test]
fn types_split_the_tokens_that_they_end_in() {
    check(&[
        ("let x: A<B<C>>= y;", "(let x (: (A (<> (B (<> C))))) y)"),
        ("type T = i32??;", "(type T (? (? i32)))"),
        ("x as i32 ?? 0; x as i32<y", "(?? (as x i32) 0) (< (as x i32) y)"),
        (
            "type T = fn(A) throws -> B? + Send | none;",
            "(type T (sum (fn A throws (-> (? B)) (+ Send)) none))",
        ),
        ("type T = any (A + B<Item = C>);", "(type T (any A (B (<> (= Item C)))))"),
        ("<T as Tr<A>>::f::<B>()", "(call (f (qualified T (as (Tr (<> A)))) (<> B)))"),
    ]);
}

#[test]
fn the_escape_hatch_has_constants_shapes_and_assigned_arguments() {
    check(&[
        (
            "type T = A<(Dyn, 784), (3,), ()>;",
            "(type T (A (<> (tuple Dyn (const 784)) (tuple (const 3)) tuple)))",
        ),
        (
            "type T = A<N + 1, (N - 1) / 2, f(N)>;",
            "(type T (A (<> (const (+ N 1)) (const (/ (paren (- N 1)) 2)) (const (call f N)))))",
        ),
        (
            r#"op::<"a.b", _>(..x, attributes = {})"#,
            r#"(call (op (<> (const "a.b") _)) (spread x) (attributes= dict))"#,
        ),
        (
            r#"#[mlir_type(f"v<{V<T>}>")] struct S;"#,
            r#"(struct (#mlir_type (format "v<" (hole (V (<> T))) ">")) S)"#,
        ),
    ]);
}

#[test]
fn postfix_forms() {
    check(&[
        ("t.0.1?.x?", "(? (?. (. (. t 0) 1) x))"),
        (
            "a[::2]; a[i::-1]; a[m::n]; a[1, 2]",
            "(slice a _ _ 2) (slice a i _ (- 1)) (index a m::n) (index a 1 2)",
        ),
        ("1.max(2); 1..2; f.(x)", "(method 1 max 2) (.. 1 2) (broadcast f x)"),
        ("x.match(if: ref y, ..=1)", "(method x match (if: (ref y)) (..= _ 1))"),
    ]);
}

#[test]
fn literals_are_decoded() {
    check(&[
        ("[0xFFu8, 0b1_0, 0o17, 012, 1f64, 1., 2.5e-3f32]", "(list 255u8 2 15 12 1f64 1. 2.5e-3f32)"),
        (
            "[\"\\x41\\u{e_9}\\\n  b\", r#\"\\\"\"#, b\"\\xff\", c'\\n', '세']",
            r#"(list "Aéb" "\\\"" b"\xff" c'\n' '세')"#,
        ),
        (r#"f"{{{f"{a["k"]}"}\u{41}""#, r#"(format "{" (hole (format (hole (index a "k")))) "A")"#),
        (
            r#"f"{x:*>+#08.2f}""#,
            "(format (hole x (spec # 0 fill='*' align='>' sign='+' type='f' width=8 precision=2)))",
        ),
        (r#"f"{x:<${w}.{p}}""#, r#"(format (hole x (spec "<" (hole w) "." (hole p))))"#),
        ("f\"\"\"\"{a\n}\" \"\"\"", r#"(format "\"" (hole a) "\" ")"#),
    ]);
}

#[test]
fn names_are_unicode_and_keywords_are_contextual() {
    check(&[
        ("[σ², f′, ∂u, 변수1, 🚀count, ifé, e\u{301}, ❤\u{fe0f}]", "(list σ² f′ ∂u 변수1 🚀count ifé é ❤)"),
        (
            "let type = const; union(static); for in in any {}",
            "(let type const) (call union static) (for in any block)",
        ),
    ]);
}

#[test]
fn items_keep_their_attributes_and_docs() {
    check(&[
        (
            "#!/bin/rok\n//! File.\n/// One.\npub #[cold] fn f() { #![a] }",
            r#"(#doc = "File.") (fn pub (#doc = "One.") #cold #a f block)"#,
        ),
        (
            "/**\n * A\n *  b\n */ struct S(pub(pkg) (A, B));",
            r#"(struct (#doc = "A\n b") S (tuple (_ pub(pkg) (tuple A B))))"#,
        ),
        (
            "enum E { A = 1, B(C), D { if: E = 2; } }",
            "(enum E (A (= 1)) (B (tuple (_ C))) (D (fields (if E (= 2)))))",
        ),
        ("use a::{b as c, d::*, e::**};", "(use (a (b (as c)) (d *) (e **)))"),
        (
            "impl<T> !Send for A<T> where T: B + C {}",
            "(impl ! (generics T) (where (: T B C)) (trait Send) (A (<> T)))",
        ),
        (
            "unsafe yield fn f(ref self, x: ...T) rethrows;",
            "(fn unsafe generator f (parameters (self ref) (x ... T)) rethrows)",
        ),
        (
            "@derive { impl @Self } async fn f() { await g }",
            "(meta derive) (fn future f (block (tail (await g))))",
        ),
    ]);
}
