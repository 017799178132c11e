//! Decoding files and rendering diagnostics.

use rok_diagnostics::{Code, Colour, Diagnostic, FileId, SourceFiles, Span, decode, render, render_json};

fn place_of(text: &str, part: &str) -> Span {
    let start = text.find(part).unwrap();
    Span { file: FileId(0), start: start as u32, end: (start + part.len()) as u32 }
}

fn files(text: &str) -> SourceFiles {
    let mut files = SourceFiles::default();
    files.add("kernel.rok", text);
    files
}

fn decoding_error(bytes: &[u8]) -> String {
    let decoded = decode(FileId(0), bytes);
    render(&decoded.error.unwrap(), &files(&decoded.text), Colour::Never)
}

#[test]
fn an_error_shows_its_code_place_source_and_help() {
    let text = "\n\n\nlet é = add(x, y);";
    let error = Diagnostic::error(Code(412), place_of(text, "x"), "wrong").label("`f32`").help("use `addf`");
    let expected = "\
error[E0412]: wrong
  ┌─ kernel.rok:4:13
  │
4 │ let é = add(x, y);
  │             ^ `f32`
  │
  = help: use `addf`

";
    assert_eq!(render(&error, &files(text), Colour::Never), expected);
    assert!(render(&error, &files(text), Colour::Always).contains("\x1b["));
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let text = format!("{}oops{}", "é".repeat(50_000), "b".repeat(50_000));
    let shown =
        render(&Diagnostic::error(Code(1), place_of(&text, "oops"), "no"), &files(&text), Colour::Never);
    assert!(shown.contains("kernel.rok:1:50001") && shown.contains("éoopsb") && shown.len() < 400, "{shown}");
}

#[test]
fn distant_labels_keep_their_line_numbers() {
    let text = format!("first\n{}last", "filler\n".repeat(500));
    let error =
        Diagnostic::error(Code(1), place_of(&text, "last"), "no").also(place_of(&text, "first"), "here");
    let shown = render(&error, &files(&text), Colour::Never);
    assert!(
        shown.contains("  1 │ first") && shown.contains("502 │ last") && !shown.contains("filler"),
        "{shown}"
    );
}

#[test]
fn any_span_renders() {
    let text = "aé\n\n\x1b[2J한\n";
    for (start, end) in (0..16).flat_map(|start| (0..16).map(move |end| (start, end))) {
        let error = Diagnostic::error(Code(1), Span { file: FileId(0), start, end }, "no");
        let shown = render(&error, &files(text), Colour::Never);
        assert!(shown.contains("kernel.rok:") && !shown.contains('\x1b'), "{start}..{end}: {shown}");
    }
}

#[test]
fn json_is_one_line_with_positions() {
    let text = "a\n \"b\"";
    let line = render_json(&Diagnostic::warning(Code(7), place_of(text, "b"), "say \"b\"\n"), &files(text));
    let value: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert!(!line.contains('\n'));
    assert_eq!(value["type"], "warning");
    assert_eq!(value["message"], "say \"b\"\n");
    assert_eq!([&value["spans"][0]["line_start"], &value["spans"][0]["col_start"]], [2, 3]);
}

#[test]
fn line_breaks_and_the_byte_order_mark_make_no_difference() {
    for saved in ["a\nb\n", "a\r\nb\r\n", "a\rb\r", "\u{feff}a\r\nb\n"] {
        let decoded = decode(FileId(0), saved.as_bytes());
        assert_eq!((decoded.text.as_str(), decoded.error), ("a\nb\n", None));
    }
}

#[test]
fn other_encodings_are_named() {
    assert!(decoding_error(b"\xff\xfef\0n\0").contains("UTF-16"));
    assert!(decoding_error(b"f\0n\0").contains("UTF-16LE"));
    let latin = decoding_error(b"a\r\n// caf\xe9\r\n");
    assert!(latin.contains("kernel.rok:2:7") && latin.contains("`é` in Latin-1"), "{latin}");
}

#[test]
fn a_bidirectional_control_is_found_and_not_printed() {
    let text = "a\n// \u{202e} b";
    let error = rok_diagnostics::bidirectional_controls(FileId(0), text).next().unwrap();
    let shown = render(&error, &files(text), Colour::Never);
    assert!(shown.contains("U+202E") && shown.contains("kernel.rok:2:4") && !shown.contains('\u{202e}'));
}
