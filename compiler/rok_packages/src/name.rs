//! The names of packages and features.

/// What code calls the package. Two names with the same code name are one package.
pub fn code_name(name: &str) -> String {
    name.replace('-', "_")
}

fn is_allowed(character: char) -> bool {
    matches!(character, 'a'..='z' | '0'..='9' | '_' | '-')
}

pub fn check_name(name: &str) -> Result<(), String> {
    if !name.starts_with(|first: char| first.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        return Err(format!(
            "`{name}` is not a package name: use lowercase letters, digits, `_` and `-`, and start with a letter"
        ));
    }
    let reason = match name {
        "rok" => "is reserved for the standard library",
        "pkg" | "sup" => "already starts a path in every package",
        _ if rok_syntax::is_keyword(name) => "is a keyword",
        _ => return Ok(()),
    };
    Err(format!("`{name}` {reason}; name the package something else, such as `{name}_util`"))
}

/// The name of a folder or a file, spelt as a package's must be. It may still be reserved.
pub fn name_from(file_name: &str) -> String {
    let respelt = file_name.to_lowercase().replace(|character| !is_allowed(character), "_");
    let name = respelt.trim_start_matches(['_', '-']);
    if name.starts_with(|first: char| first.is_ascii_lowercase()) {
        name.into()
    } else {
        format!("package_{name}")
    }
}

pub(crate) fn is_feature_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric()) && name.chars().all(is_allowed)
}
