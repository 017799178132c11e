//! What templates make, and the code that they are given.

use serde_json::Value;

use crate::client::{Client, offset};

const ITEMS: &str = "#[impl_derive(Area)] @derive {
    impl @Self {
        /// How much it covers.
        pub fn area(self) -> i32 { 1 @for_fields { * self.@field } }
    }
}
#[impl_macro(getter)] @macro { (@f: ident) => { pub fn @concat(get_, @f)(self) -> i32 { self.@f } } }
#[impl_macro(doubled)] @macro { (@e: expr) => { { let two = 2; @e * two } } }
#[derive(Area)]
struct Plot { width: i32; depth: i32; }
impl Plot { getter!(depth); }
";

fn program(body: &str) -> String {
    format!("{ITEMS}fn main() {{\n    let plot = Plot {{ width: 2, depth: 3 }};\n    {body}\n}}\n")
}

/// The text from the start of the range on.
fn from(range: &Value) -> String {
    let text = program("");
    text[offset(&text, &range["start"])..].to_owned()
}

#[test]
fn hover_and_definition_reach_generated_items_and_arguments() {
    let mut client = Client::start();
    for (body, hover, definition) in [
        ("plot.ar$ea();", "pub fn area(self) -> i32\n```\n\nHow much it covers.", "area(self)"),
        ("doubled!(1); plot.get_$depth();", "pub fn get_depth(self) -> i32", "depth); }"),
        ("doubled!(doubled!(plot.wi$dth));", "width: i32", "width: i32;"),
        ("doubled!(1); doubled!(pl$ot.width);", "plot: Plot", "plot = Plot"),
    ] {
        let shown = client.ask("hover", "main.rok", &program(body));
        assert!(shown["contents"]["value"].as_str().is_some_and(|it| it.contains(hover)), "{body}: {shown}");
        let found = client.ask("definition", "main.rok", &program(body));
        assert!(from(&found["range"]).starts_with(definition), "{body}: {found}");
    }
}

#[test]
fn an_error_in_a_macro_is_at_the_call_and_names_the_template() {
    let text = program("doubled!(plot);");
    let found = Client::start().edit("main.rok", &text);
    assert!(text[offset(&text, &found[0]["range"]["start"])..].starts_with("doubled!(plot)"), "{found}");
    assert!(from(&found[0]["relatedInformation"][0]["location"]["range"]).contains("* two"), "{found}");
}
