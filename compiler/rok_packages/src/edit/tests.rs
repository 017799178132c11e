use rok_diagnostics::FileId;

use super::{Draft, section};
use crate::rokon::{self, Key, Value};
use crate::{Declaration, Source};

fn draft(text: &str, is_script: bool) -> Draft {
    Draft { path: "file".into(), text: text.into(), id: FileId::default(), is_script }
}

fn by_path(name: &str) -> Declaration {
    Declaration {
        name: name.into(),
        source: Source::Path(format!("../{name}")),
        is_dev: false,
        is_optional: false,
        features: vec![],
        has_default_features: true,
    }
}

#[test]
fn adding_follows_the_layout_and_removing_restores_it() {
    let new = r#""b": Dep::path("../b")"#;
    for (before, after) in [
        ("Package { deps: {} }", "Package { deps: { NEW } }"),
        ("{deps:{\"a\":\"1\"}} // why", "{deps:{\"a\":\"1\", NEW}} // why"),
        (
            "{ deps: {\n\t\"a\": \"1\", // why\n\t// last\n} }",
            "{ deps: {\n\t\"a\": \"1\", // why\n\t// last\n\tNEW,\n} }",
        ),
        (
            "\u{feff}{ // é\r\n  deps: {\r\n  },\r\n}\r\n",
            "\u{feff}{ // é\r\n  deps: {\r\n      NEW,\r\n  },\r\n}\r\n",
        ),
    ] {
        let mut draft = draft(before, false);
        draft.add(&by_path("b")).unwrap();
        assert_eq!(draft.text, after.replace("NEW", new));
        draft.remove("b", &["deps"]).unwrap();
        assert_eq!(draft.text, before);
    }
}

#[test]
fn a_script_gains_and_loses_its_block_after_its_own_header() {
    let original = "#!/usr/bin/env rok\n//! Greets.\n\nprintln(1);\n";
    let mut script = draft(original, true);
    script.add(&by_path("b")).unwrap();
    let block = "//! ```rokon\n//! Package { deps: { \"b\": Dep::path(\"../b\") } }\n//! ```\n";
    assert_eq!(script.text, original.replace("\n\n", &format!("\n{block}\n")));
    let long = "a-name-so-long-that-the-manifest-must-wrap";
    script.add(&by_path(long)).unwrap();
    assert!(
        script.text.contains("\n//!     deps: {\n//!         \"b\": Dep::path(\"../b\"),\n"),
        "{}",
        script.text
    );
    ["b", long].iter().for_each(|name| script.remove(name, &["deps"]).unwrap());
    assert_eq!(script.text, original);
}

#[test]
fn an_optional_dependency_comes_and_goes_with_its_feature() {
    let mut draft = draft(r#"{features: { "all": ["b?/x", "y"] } }"#, false);
    draft.add(&Declaration { is_optional: true, ..by_path("b") }).unwrap();
    assert!(draft.text.contains(r#""b": ["dep:b"]"#), "{}", draft.text);
    draft.remove("b", &["deps"]).unwrap();
    assert_eq!(draft.text, r#"{features: { "all": ["y"] }, deps: {} }"#);
}

#[test]
fn random_edits_keep_every_comment_and_give_the_expected_names() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let mut names: Vec<String> = (0..random.usize(..4)).map(|number| format!("p{number}")).collect();
        let mut gap = || ["", " ", "\n", "\n  ", " /* note */ ", " // note\n", "\r\n\t"][random.usize(..7)];
        let entries: Vec<_> = names.iter().map(|name| format!("{}\"{name}\": \"1\"", gap())).collect();
        let comma = if gap().len() > 2 && !names.is_empty() { "," } else { "" };
        let text = format!("Package {{{}deps: {{{}{comma}{}}}{}}}", gap(), entries.join(","), gap(), gap());
        let mut draft = draft(&text, false);
        for number in 4..10 {
            if random.bool() || names.is_empty() {
                names.push(format!("p{number}"));
                draft.add(&by_path(&names[names.len() - 1])).unwrap();
            } else {
                draft.remove(&names.remove(random.usize(..names.len())), &["deps"]).unwrap();
            }
            let root = draft.view().unwrap().root;
            let keys = section(&root, "deps").unwrap().entries.iter().map(|entry| entry.key.clone());
            assert!(keys.eq(names.iter().cloned().map(Key::Text)), "{text}\n{}", draft.text);
            assert_eq!(draft.text.matches("note").count(), text.matches("note").count(), "{text}");
        }
    }
}

#[test]
fn any_text_is_read_back_as_it_was_written() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut character = || match random.bool() {
            true => random.char(..),
            false => ['"', '\\', '\'', '\n', '\r', '\0', '{', '\u{202e}', '/'][random.usize(..9)],
        };
        let text: String = (0..6).map(|_| character()).collect();
        let read = rokon::parse(FileId::default(), &Value::of_text(&text).canonical());
        assert_eq!(read.unwrap().text().unwrap().value, text);
    }
}
