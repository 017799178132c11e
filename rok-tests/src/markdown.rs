//! Reads rok examples and section numbers out of a Markdown page.

use crate::section::SectionId;

const FENCE: &str = "```";

pub struct Example {
    /// The line of the opening fence.
    pub line: usize,
    pub source: String,
    /// The `output` block that follows the example.
    pub output: Option<String>,
}

pub fn examples(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    let mut lines = (1..).zip(page.lines());
    while let Some((line, text)) = lines.next() {
        let Some(language) = text.trim().strip_prefix(FENCE) else { continue };
        let inside = lines.by_ref().map(|(_, text)| text).take_while(|text| text.trim() != FENCE);
        let block: String = inside.flat_map(|text| [text, "\n"]).collect();
        match (language, examples.last_mut()) {
            ("rok", _) => examples.push(Example { line, source: block, output: None }),
            ("output", Some(example)) => example.output = Some(block),
            _ => {}
        }
    }
    examples
}

/// The numbers that open a heading (`## 2.6 Sum types`) or a rule (`- **2.6.4** ...`).
pub fn sections(page: &str) -> Vec<SectionId> {
    page.lines().filter_map(|line| heading_number(line).or_else(|| rule_number(line))).collect()
}

fn heading_number(line: &str) -> Option<SectionId> {
    let title = line.strip_prefix("##")?.trim_start_matches('#');
    let words: Vec<&str> = title.split_whitespace().take(2).collect();
    SectionId::parse(words.first()?).or_else(|| SectionId::parse(&words.join(" ")))
}

fn rule_number(line: &str) -> Option<SectionId> {
    SectionId::parse(line.strip_prefix("- **")?.split_once("**")?.0)
}
