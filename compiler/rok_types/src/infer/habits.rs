//! The rok way to do what Rust and Python do with other methods.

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

/// For a method of Rust's `Option`, called on a value that may be `none`.
pub(super) fn on_optional(written: Name) -> Option<&'static str> {
    Some(match written.as_str() {
        "unwrap" | "expect" => "write `value ?? panic(\"why\")`, or test it: `if let x: T = value`",
        "unwrap_or" | "unwrap_or_else" | "unwrap_or_default" | "or" | "or_else" => {
            "write `value ?? fallback`"
        }
        "ok_or" | "ok_or_else" => "write `value ?? throw error`",
        "is_some" => "write `value is T`, or `!(value is none)`",
        "is_none" => "write `value is none`",
        _ => return None,
    })
}

pub(super) const READ_ONLY_SLICE: &str =
    "a `Slice` is read-only: change the list itself, or a copy from `.to_list()`";
