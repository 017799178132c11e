//! The rok names of methods that Rust and Python call something else.

use rok_hir::Name;

/// The rok name to suggest for `written`, if it is among the receiver's `members`.
pub(super) fn rok_method(written: Name, members: &[Name]) -> Option<&'static str> {
    let candidates: &[&str] = match written.as_str() {
        "append" | "add" => &["push", "insert"],
        "size" | "length" => &["len"],
        "to_string" | "to_owned" => &["to_str"],
        "to_vec" | "tolist" => &["to_list"],
        "strip" => &["trim"],
        "lstrip" => &["trim_start"],
        "rstrip" => &["trim_end"],
        "upper" => &["to_uppercase"],
        "lower" => &["to_lowercase"],
        "splitlines" => &["lines"],
        "items" | "iter_mut" => &["entries", "iter"],
        "discard" => &["remove"],
        _ => &[],
    };
    candidates.iter().copied().find(|candidate| members.contains(&Name::new(candidate)))
}
