//! Adds and removes dependencies, and leaves the rest of the text as the user wrote it.

mod layout;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::{Path, PathBuf};

use rok_diagnostics::{FileId, decode};

use self::layout::{Edit, View};
use crate::manifest::split_feature;
use crate::rokon::{self, Bracket, Entry, Group, Key, Value};
use crate::script::{COMMENT, FENCE, Header};
use crate::{Declaration, Outcome, Reader, cannot, code_name, codes, error};

const FEATURES: &str = "features";

/// The text of a new package's manifest.
pub fn new_manifest(name: &str, dependencies: &[Declaration]) -> String {
    let fields = [
        Entry::field("name", Value::of_text(name)),
        Entry::field("version", Value::of_text("0.1.0")),
        Entry::field(
            "deps",
            Value::of_group("", Bracket::Curly, dependencies.iter().map(Declaration::to_entry)),
        ),
    ];
    Value::of_group("Package", Bracket::Curly, fields).canonical() + "\n"
}

/// A manifest or a script that is being edited.
pub struct Draft {
    pub path: PathBuf,
    /// With its own byte-order mark and line breaks.
    pub text: String,
    id: FileId,
    is_script: bool,
}

impl Draft {
    /// A manifest that does not exist yet starts with no fields.
    pub fn of_manifest(reader: &mut Reader, path: &Path) -> Outcome<Self> {
        let file = reader.file(path)?;
        let (id, text) = file.map_or((FileId::default(), "Package {}\n".into()), |it| (it.id, it.as_saved));
        Ok(Self { path: path.into(), text, id, is_script: false })
    }

    pub fn of_script(reader: &mut Reader, path: &Path) -> Outcome<Self> {
        let missing = cannot("read", path);
        let file = reader.file(path)?.ok_or_else(|| missing(std::io::ErrorKind::NotFound.into()))?;
        Ok(Self { path: path.into(), text: file.as_saved, id: file.id, is_script: true })
    }

    /// Replaces a dependency of the same name.
    pub fn add(&mut self, declaration: &Declaration) -> Outcome {
        let header = self.header()?;
        if self.is_script && header.block.is_none() {
            let gap = if self.decoded()[..header.end].ends_with('\n') || header.end == 0 { "" } else { "\n" };
            let block = format!("{gap}{COMMENT} {FENCE}rokon\n{COMMENT} Package {{}}\n{COMMENT} {FENCE}\n");
            self.replace(header.end..header.end, &block);
        }
        let was_canonical = self.view()?.canonical().is_none();
        self.set(if declaration.is_dev { "dev_deps" } else { "deps" }, declaration.to_entry())?;
        let name = &declaration.name;
        let key = Key::Text(name.clone());
        if declaration.is_optional
            && section(&self.view()?.root, FEATURES).is_none_or(|it| it.get(&key).is_none())
        {
            self.set(FEATURES, Entry::new(key, Value::of_list([Value::of_text(&format!("dep:{name}"))])))?;
        }
        let wrapped = self.view()?.canonical().filter(|_| was_canonical);
        self.apply(wrapped.into_iter().collect());
        Ok(())
    }

    /// Removes it from these sections, and from the features that name it.
    pub fn remove(&mut self, name: &str, sections: &[&str]) -> Outcome {
        let undeclared = || error(codes::UNDECLARED, format!("there is no dependency `{name}` to remove"));
        if self.is_script && !self.has_block()? {
            return Err(undeclared());
        }
        let mut removed = vec![];
        for &field in sections {
            if self
                .remove_entry(|root| section(root, field).and_then(|it| Some((it, position(it, name)?))))?
            {
                removed.push(field);
            }
        }
        if removed.is_empty() {
            return Err(undeclared());
        }
        if removed.contains(&"deps") {
            self.remove_from_features(name)?;
        }
        let View { root, code, .. } = self.view()?;
        let mut fields = root.group().into_iter().flat_map(|root| &root.entries);
        let is_empty = fields.all(|field| field.value.group().is_some_and(|it| it.entries.is_empty()));
        // Nothing but a comment has a `/` where there are no strings.
        if is_empty && !code.contains('/') {
            self.remove_block()?;
        }
        Ok(())
    }

    pub fn has_block(&self) -> Outcome<bool> {
        Ok(self.header()?.block.is_some())
    }

    /// Takes the `rokon` block out of a script.
    pub fn remove_block(&mut self) -> Outcome {
        self.header()?.block.into_iter().for_each(|block| self.replace(block.lines, ""));
        Ok(())
    }

    /// The feature that `rok add --optional` made goes too, unless it has another use.
    fn remove_from_features(&mut self, name: &str) -> Outcome {
        let names_it =
            |entry: &str| split_feature(entry).is_some_and(|it| code_name(it.0) == code_name(name));
        let mut was_named = false;
        while self.remove_entry(|root| feature_entry(root, &names_it))? {
            was_named = true;
        }
        self.remove_entry(|root| {
            let features = section(root, FEATURES)?;
            let index = position(features, name)?;
            let is_idle = features.entries[index].value.group()?.entries.is_empty()
                && feature_entry(root, &|entry| code_name(entry) == code_name(name)).is_none();
            (was_named && is_idle).then_some((features, index))
        })
        .map(drop)
    }

    fn set(&mut self, field: &str, entry: Entry) -> Outcome {
        let view = self.view()?;
        let root = view.root.group().ok_or_else(|| view.root.expected("`Package { .. }`"))?;
        let alone = Value::of_group("", Bracket::Curly, [entry.clone()]);
        let edits = match root.get(&Key::Field(field.into())) {
            None => view.insert(root, &Entry::field(field, alone)),
            Some(absent) if absent.is_word("none") => vec![(absent.span.range(), alone.on_one_line())],
            Some(value) => {
                let dict = value.group().ok_or_else(|| value.expected("a dict"))?;
                let old = if let Key::Text(name) = &entry.key { position(dict, name) } else { None };
                match old.map(|index| &dict.entries[index]) {
                    Some(old) => vec![(old.value.span.range(), entry.value.on_one_line())],
                    None => view.insert(dict, &entry),
                }
            }
        };
        self.apply(edits);
        Ok(())
    }

    /// Says whether `find` found one.
    fn remove_entry(&mut self, find: impl Fn(&Value) -> Option<(&Group, usize)>) -> Outcome<bool> {
        let view = self.view()?;
        let Some((group, index)) = find(&view.root) else { return Ok(false) };
        self.replace(view.extent_to_remove(group, index), "");
        Ok(true)
    }

    fn decoded(&self) -> String {
        decode(self.id, self.text.as_bytes()).text
    }

    fn header(&self) -> Outcome<Header> {
        Header::of(self.id, &if self.is_script { self.decoded() } else { String::new() })
    }

    fn view(&self) -> Outcome<View> {
        let text = self.decoded();
        let code = self.header()?.block.map_or_else(|| text.clone(), |block| block.code);
        Ok(View { root: rokon::parse(self.id, &code)?, text, code })
    }

    /// The edits are in the order of the text.
    fn apply(&mut self, edits: Vec<Edit>) {
        edits.into_iter().rev().for_each(|(range, text)| self.replace(range, &text));
    }

    /// `range` is one of the decoded text.
    fn replace(&mut self, range: Range<usize>, new: &str) {
        let bytes = self.text.as_bytes();
        let first = if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let kept = (first..bytes.len()).filter(|at| !bytes[..=*at].ends_with(b"\r\n"));
        let [start, end] =
            [range.start, range.end].map(|offset| kept.clone().nth(offset).unwrap_or(bytes.len()));
        let line_break = ["\r\n", "\r"].into_iter().find(|it| self.text.contains(it)).unwrap_or("\n");
        self.text.replace_range(start..end, &new.replace('\n', line_break));
    }
}

fn section<'a>(root: &'a Value, field: &str) -> Option<&'a Group> {
    root.group()?.field(field)?.group()
}

fn position(dict: &Group, name: &str) -> Option<usize> {
    dict.entries
        .iter()
        .position(|entry| matches!(&entry.key, Key::Text(key) if code_name(key) == code_name(name)))
}

/// The first entry of any feature that `is_wanted` accepts.
fn feature_entry<'a>(root: &'a Value, is_wanted: &dyn Fn(&str) -> bool) -> Option<(&'a Group, usize)> {
    section(root, FEATURES)?.entries.iter().find_map(|feature| {
        let list = feature.value.group()?;
        Some((
            list,
            list.entries.iter().position(|it| it.value.text().is_ok_and(|text| is_wanted(&text.value)))?,
        ))
    })
}
