//! ODS names as Rust identifiers.

const KEYWORDS: &[&str] = &[
    "async", "await", "else", "final", "for", "if", "in", "loop", "mod", "ref", "return", "type", "while",
    "yield",
];

/// A keyword gets an underscore after it.
pub fn snake_case(name: &str) -> String {
    let name = words(name).join("_");
    if KEYWORDS.contains(&name.as_str()) { name + "_" } else { name }
}

pub fn camel_case(name: &str) -> String {
    let name: String = words(name).iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("Case{name}") }
}

pub fn upper_case(name: &str) -> String {
    words(name).join("_").to_uppercase()
}

/// In lower case.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}
