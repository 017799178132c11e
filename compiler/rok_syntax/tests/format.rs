//! The standard format. `rok_testing` checks on many programs that it keeps the tree and settles at once.

use rok_diagnostics::{Code, FileId};
use rok_syntax::{MAX_CHAIN, MAX_NESTING, STANDARD_WIDTH, codes, format};

#[track_caller]
fn wraps(width: usize, written: &str, standard: &str) {
    for text in [written, standard] {
        let formatted = format(FileId(0), text, width).unwrap();
        assert_eq!((formatted.text, formatted.warning), (format!("{standard}\n"), None));
    }
}

#[track_caller]
fn check(written: &str, standard: &str) {
    wraps(STANDARD_WIDTH, written, standard);
}

#[test]
fn spaces_depend_on_what_a_sign_means() {
    for (written, standard) in [
        ("let  x:i32=- a*-b-1 ;", "let x: i32 = -a * -b - 1;"),
        ("f (a ,b:2,ref  c,.. d) . g :: < T > ( ) ?;", "f(a, b: 2, ref c, ..d).g::<T>()?;"),
        ("let m:Dict< str,List < i32 > >={\"a\":[1;2]};", "let m: Dict<str, List<i32>> = { \"a\": [1; 2] };"),
        ("xs [ 1 : n-1 ] [ :: 2 ] [ a .. b ];", "xs[1:n - 1][::2][a..b];"),
        ("a<b||c>>1>d;", "a < b || c >> 1 > d;"),
        ("xs.map(| a,b:i32 |a|b);", "xs.map(|a, b: i32| a | b);"),
        ("let f=[ref n]| |{n+=1};", "let f = [ref n] || { n += 1 };"),
        ("each(xs)|x|{x};", "each(xs) |x| { x };"),
        ("use a :: { b , c :: * };", "use a::{b, c::*};"),
        (
            "pub ( pkg )fn f<T:A+B>(g:fn (T)->T?)throws(E)->!{}",
            "pub(pkg) fn f<T: A + B>(g: fn(T) -> T?) throws (E) -> ! {}",
        ),
        ("impl<T>!Sync for(T,){ }", "impl<T> !Sync for (T,) {}"),
        ("'a :for i in 0 ..{break 'a}", "'a: for i in 0.. { break 'a }"),
        (
            "match x{-1|1..=3=>P{a,..b},n@_ if!c=>try!f()}",
            "match x { -1 | 1..=3 => P { a, ..b }, n @ _ if !c => try! f() }",
        ),
        (
            "#[cfg( all(a,b=\"c\") )]struct P{x:f64;y:f64;}",
            "#[cfg(all(a, b = \"c\"))] struct P { x: f64; y: f64; }",
        ),
        ("f\"{a+b :>4}  \"  .len();", "f\"{a+b :>4}  \".len();"),
    ] {
        check(written, standard);
    }
}

#[test]
fn tokens_that_would_merge_stay_apart() {
    for text in ["x? .y;", "xs[a: :b];", "t.0 .1;", "¬ ¬x;", "90° - x;", "a ⊕ -b;"] {
        check(text, text);
    }
}

#[test]
fn what_may_be_a_registered_operator_is_neither_split_nor_made() {
    check("a  <-  b; - -c; d*-e;", "a <- b;\n- -c;\nd * -e;");
    let registration = "#[infix(\"*-\")] fn f();\n";
    check(&format!("{registration}d*-e;"), &format!("{registration}d *-e;"));
}

#[test]
fn each_statement_has_a_line() {
    check(
        "\n\nfn f(){let a=1;\tg(a);}fn g(a:i32){\n\n\ta;\n\n\n\n a\n\n}",
        "fn f() {\n    let a = 1;\n    g(a);\n}\nfn g(a: i32) {\n    a;\n\n    a\n}",
    );
    assert_eq!(format(FileId(0), " \n", STANDARD_WIDTH).unwrap().text, "");
}

#[test]
fn stray_breaks_are_joined() {
    check("fn\nf(a: i32\n)\n{\nlet\nb = a\n;\n}", "fn f(a: i32) {\n    let b = a;\n}");
    check("if a {\nb\n}\nelse\n{ c }", "if a {\n    b\n} else {\n    c\n}");
}

#[test]
fn the_authors_rows_and_continuations_are_kept() {
    check("let m = [1, 0,\n0, 1];", "let m = [\n    1, 0,\n    0, 1\n];");
    check("xs.a()\n  .b(|x| {\n  x\n  });", "xs.a()\n    .b(|x| {\n        x\n    });");
    check("if a &&\nb { c }", "if a\n    && b\n{\n    c\n}");
    check("fn f()\nwhere\n  A: B,\n  C: D, {\nx\n}", "fn f()\nwhere\n    A: B,\n    C: D,\n{\n    x\n}");
}

#[test]
fn a_long_line_breaks_at_its_outermost_group() {
    for (written, standard) in [
        ("combine(first(1, 2), second(3));", "combine(\n    first(1, 2), second(3)\n);"),
        (
            "combine(first(1, 2), second(3), third);",
            "combine(\n    first(1, 2),\n    second(3),\n    third\n);",
        ),
        (
            "fn area(wide: f64, high: f64) -> f64 { wide }",
            "fn area(\n    wide: f64,\n    high: f64\n) -> f64 {\n    wide\n}",
        ),
        (
            "let total = items.iter().map(price).sum();",
            "let total = items.iter()\n    .map(price)\n    .sum();",
        ),
        ("let total = first(1) + second(2);", "let total =\n    first(1) + second(2);"),
        ("wide * high + deep * long + margin", "wide * high\n    + deep * long\n    + margin"),
        ("items.each(1, |item| { show(item); });", "items.each(1, |item| {\n    show(item);\n});"),
        ("if is_ready { go() } else { wait() }", "if is_ready {\n    go()\n} else {\n    wait()\n}"),
        ("[10, 11, 12, 13, 14, 15, 16, 17, 18];", "[\n    10, 11, 12, 13, 14, 15,\n    16, 17, 18\n];"),
        ("say(\"no break could make this text fit\");", "say(\"no break could make this text fit\");"),
    ] {
        wraps(30, written, standard);
    }
}

#[test]
fn a_break_never_ends_an_arm_early() {
    let standard = "match x {\n    _ => { first_value } -\n        second_value_of_it\n}";
    wraps(30, "match x { _ => { first_value } - second_value_of_it }", standard);
}

#[test]
fn comments_stay_beside_their_tokens() {
    check(
        "#!/bin/rok\nf(a,   // one  \n/* two */b/* three */);{\n// four\n}\n\n\n// five",
        "#!/bin/rok\nf(\n    a, // one\n    /* two */ b /* three */\n);\n{\n    // four\n}\n\n// five",
    );
    check("let a = b + // why\nc;", "let a = b + // why\n    c;");
    check("if a {\nb\n}\n// why\nelse { c }", "if a {\n    b\n}\n// why\nelse {\n    c\n}");
}

#[test]
fn strings_and_block_comments_are_left_as_they_are() {
    let inner = "let s = f\"\"\"a  \n\n\n {\n x }\"\"\"; /* b  \n\n\n c */\n";
    check(&format!("{{\n{inner}}}"), &format!("{{\n    {inner}}}"));
}

#[test]
fn templates_and_the_arguments_of_macros_are_only_indented() {
    check(
        "#[impl_derive(T)]pub @derive {\nimpl T for @Self {\n@for_fields { f( self.@field ); }\n}\n}",
        "#[impl_derive(T)] pub @derive {\n    impl T for @Self {\n        @for_fields { f( self.@field ); }\n    }\n}",
    );
    check("let x=sql!(a<b  ,\nc)-1;", "let x = sql!(a<b  ,\n    c) - 1;");
}

#[test]
fn a_file_that_does_not_parse_is_only_indented() {
    let formatted = format(FileId(0), "fn f() {\nlet  = a\n  .b();\n  }", STANDARD_WIDTH).unwrap();
    assert_eq!(formatted.text, "fn f() {\n    let  = a\n      .b();\n}\n");
    assert_eq!(formatted.warning.unwrap().code, codes::ONLY_INDENTED);
    assert_eq!(format(FileId(0), "  a  <$> b;", STANDARD_WIDTH).unwrap().text, "a  <$> b;\n");
    assert_eq!(format(FileId(0), "fn f() {", STANDARD_WIDTH).unwrap_err()[0].code, codes::UNBALANCED_BRACKET);
}

/// Work that grew with the square of these sizes would not end.
#[test]
fn huge_and_deep_lines_are_wrapped() {
    let run = || {
        let nested = |depth| format!("{}x{};", "f(argument, ".repeat(depth), ")".repeat(depth));
        for text in [
            format!("[{}];", "f(1), ".repeat(10_000)),
            format!("[{}];", "1, ".repeat(20_000)),
            "a; ".repeat(20_000),
            format!("x{};", ".f(1)".repeat(MAX_CHAIN / 2)),
            format!("x{};", " + f(1)".repeat(MAX_CHAIN - 1)),
            format!("{}{{}}", "if a { b } else ".repeat(MAX_CHAIN - 1)),
        ] {
            let formatted = format(FileId(0), &text, STANDARD_WIDTH).unwrap().text;
            assert!(formatted.lines().all(|line| line.len() <= STANDARD_WIDTH), "{}", &text[..20]);
        }
        let deep = nested(MAX_NESTING).repeat(20);
        assert!(format(FileId(0), &deep, STANDARD_WIDTH).unwrap().text.len() < 3 * deep.len());
        assert_eq!(format(FileId(0), &nested(20_000), STANDARD_WIDTH).unwrap_err()[0].code, Code::LIMIT);
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap();
}
