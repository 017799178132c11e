//! What helps while code is being typed: signatures, hints and the order of completions.

use serde_json::Value;

use crate::client::{Client, offset};
use crate::{ask, each};

#[test]
fn signature_help_marks_the_current_parameter() {
    let mut client = Client::start();
    let scale = "fn scale<T>(ref x: T, by: f64 = 2.0, f: fn(i32, i32) -> i32) -> T { x }";
    for (call, label, active) in [
        ("scale($);", "fn scale(ref x: T, by: f64 = 2.0, f: fn(i32, i32) -> i32) -> T", "ref x: T"),
        ("scale::<(u8, u8)>(ref a, [1, 2$", "fn scale(", "by: f64 = 2.0"),
        ("scale(ref a, f: |a, b| a + $);", "fn scale(", "f: fn(i32, i32) -> i32"),
        ("let xs = [1]; xs.insert(0, $", "fn insert(self, ", "T"),
        ("println(shapes::Fill::Striped($));", "Fill::Striped(u8)", "u8"),
        ("let add = |a: i32, b: u8| a; add(1, $);", "add(i32, u8) -> i32", "u8"),
    ] {
        let help = ask(&mut client, "signatureHelp", &format!("{scale}\n{call}"));
        let signature = &help["signatures"][0];
        let text = signature["label"].as_str().expect(call);
        let offsets = &signature["parameters"][help["activeParameter"].as_u64().unwrap() as usize]["label"];
        let [start, end] = [0, 1].map(|index| offsets[index].as_u64().unwrap() as usize);
        assert!(text.starts_with(label) && text[start..end].ends_with(active), "{call}: {help}");
    }
    assert_eq!(ask(&mut client, "signatureHelp", "ring.area(); $"), Value::Null);
}

#[test]
fn hints_show_the_types_that_are_not_written() {
    let text = "use tensor::Tensor;
fn main() {
    let a: Tensor<f32, (2, 3)> = Tensor::ones();
    let (b, n) = (a.transpose(), 1u8);
    for c in \"ab\".chars() {}
    let d = a.matmul(b)
        .sum();
}";
    let mut shown = text.to_owned();
    for hint in Client::start().ask_all("inlayHint", text).as_array().unwrap().iter().rev() {
        shown.insert_str(offset(text, &hint["position"]), &format!("«{}»", hint["label"].as_str().unwrap()));
    }
    let expected = text
        .replace("(b, n)", "(b«: Tensor<f32, (3, 2)>», n«: u8»)")
        .replace("for c", "for c«: char»")
        .replace("d = a.matmul(b)", "d«: f32» = a.matmul(b)«Tensor<f32, (2, 2)>»");
    assert_eq!(shown, expected);
}

#[test]
fn completion_puts_a_types_own_members_first() {
    let body = "trait Named { fn name(self) -> str { \"\" } } impl Named for shapes::Ring {} ring.$";
    let offered = ask(&mut Client::start(), "completion", body);
    assert_eq!(each(&offered, "label")[..3], ["radius", "area", "name"]);
    assert!(each(&offered, "sortText").is_sorted());
}
