//! `rokc doc`, and the examples in doc comments.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

const LIBRARY: &str = r#"//! Shapes & <b>more</b>: [`Point::new`], [a trap](javascript:alert(1)), [a site](https://example.com/).
mod hidden {
    /// A place, *exactly*.
    #[derive(Clone)]
    pub struct Point { pub x: f64; secret: f64; }
    impl Point {
        pub fn new() -> Point { Point { x: 0.0, secret: 0.0 } }
        fn concealed(self) {}
    }
}
pub use hidden::Point;
/// Twice the value.
#[impl_macro(double)] pub @macro { (@x: expr) => { @x * 2 } }
pub mod lines {
    /// "Joins" </script>
    pub fn join<Point>(all: List<sup::Point>, other: Point, unit: units::Metre) {}
}
"#;

/// The values of an attribute in a page.
fn values<'a>(page: &'a str, attribute: &str) -> Vec<&'a str> {
    page.split(&format!(" {attribute}=\"")).skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

fn assert_links_lead_somewhere(sandbox: &Sandbox) {
    let files = sandbox.files().into_iter().filter(|file| file.contains("target/doc/"));
    let pages: HashMap<PathBuf, String> =
        files.map(|file| (sandbox.path(&file).canonicalize().unwrap(), sandbox.read(&file))).collect();
    let ids: HashMap<&Path, _> =
        pages.iter().map(|(path, page)| (path.as_path(), values(page, "id"))).collect();
    for (path, page) in &pages {
        for href in values(page, "href").into_iter().filter(|href| !href.starts_with("https:")) {
            let (file, anchor) = href.split_once('#').unwrap_or((href, ""));
            let to =
                if file.is_empty() { Ok(path.clone()) } else { path.with_file_name(file).canonicalize() };
            let is_there = to.is_ok_and(|to| anchor.is_empty() || ids[to.as_path()].contains(&anchor));
            assert!(is_there, "{href} in {}", path.display());
        }
    }
}

#[test]
fn pages_show_the_public_items_with_links_and_escaped_text() {
    let sandbox = Sandbox::with(&[
        ("geo/src/lib.rok", LIBRARY),
        ("geo/rok.rokon", r#"{ deps: { "units": Dep::path("../units") } }"#),
        ("units/src/lib.rok", "pub struct Metre(pub f64, i32);"),
    ]);
    sandbox.run("rok doc geo --std").exits(0).says("geo/target/doc/index.html");
    assert_links_lead_somewhere(&sandbox);
    let [root, lines] =
        ["geo", "geo/lines"].map(|module| sandbox.read(&format!("geo/target/doc/{module}/index.html")));
    for shown in
        ["Shapes &amp; &lt;b&gt;", "href=\"#struct.Point.new\"", "<em>exactly</em>", "id=\"struct.Point.x\""]
    {
        assert!(root.contains(shown), "no {shown} in {root}");
    }
    assert!(["javascript", "secret", "concealed"].iter().all(|word| !root.contains(word)), "{root}");
    assert_eq!(lines.matches("geo/index.html#struct.Point\"").count(), 1, "{lines}");
    assert!(lines.contains("#struct.List\"") && lines.contains("units/index.html#struct.Metre\""), "{lines}");

    let index = sandbox.read("geo/target/doc/search-index.js");
    let entries: Vec<[String; 4]> =
        serde_json::from_str(&index[index.find('[').unwrap()..index.len() - 2]).unwrap();
    let summary = |path: &str| entries.iter().find(|entry| entry[0] == path).map(|entry| entry[3].as_str());
    assert_eq!(summary("geo::double"), Some("Twice the value."));
    assert_eq!(summary("geo::lines::join"), Some("\"Joins\" </script>"));
    for path in [
        "rok::std::fs::read_to_str",
        "rok::std::process::Command",
        "rok::core::str::len",
        "tensor::Tensor::matmul",
        "json::Json::Null",
    ] {
        assert!(summary(path).is_some(), "{path}");
    }

    sandbox.write("geo/target/doc/mine.txt", "kept");
    sandbox.run("rok doc geo").exits(0);
    assert!(!sandbox.path("geo/target/doc/rok-core").exists());
    assert_links_lead_somewhere(&sandbox);
    sandbox.run("rok clean geo").exits(0);
    assert_eq!(sandbox.files().iter().filter(|file| file.contains("target")).count(), 1);
}

const EXAMPLES: &str = r#"//! ```
//! use sums::add;
//! # let one = 1;
//! assert(add(one, 1) == 2);
//! ```

/// ```rok
/// assert(add(2, 2) == 5);
/// ```
/// ```should_panic
/// fn main() { panic("as promised"); }
/// ```
/// ```no_run
/// panic("never")
/// ```
/// ```compile_fail
/// add("one", 1);
/// ```
/// ```text
/// not rok
/// ```
pub fn add(left: i32, right: i32) -> i32 { left + right }

mod inner {
    struct Cell;
    impl Cell {
        /**
         * ```
         * Cell.fail();
         * ```
         */
        fn fail(self) { panic("within") }
    }
}

/// ```
/// absent();
/// ```
#[cfg(never)]
fn absent() {}

/// ```
/// assert(double!(3) == 6);
/// ```
#[impl_macro(double)] pub @macro { (@x: expr) => { @x * 2 } }
"#;

#[test]
fn examples_run_as_tests_and_keep_their_places() {
    let sandbox = Sandbox::with(&[("sums/src/lib.rok", EXAMPLES)]);
    sandbox
        .run("rokc test --cwd sums")
        .exits(1)
        .shows("test src/lib.rok (line 1) ... ok")
        .shows("test src/lib.rok - add (line 7) ... FAILED")
        .shows("test src/lib.rok - inner::Cell::fail (line 28) ... FAILED")
        .shows("src/lib.rok:8:5")
        .shows("src/lib.rok:32:25")
        .shows("5 passed; 2 failed");
}

#[test]
fn an_error_in_an_example_points_into_the_comment() {
    let sandbox =
        Sandbox::with(&[("a.rok", "/// ```\n/// twice(true);\n/// ```\nfn twice(n: i32) {}\ntwice(1);\n")]);
    sandbox.run("rokc test a.rok").exits(1).says("a.rok:2:11").says("/// twice(true);");
}
