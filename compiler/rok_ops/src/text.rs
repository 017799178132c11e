//! Looks at type and attribute text before MLIR does, for what would overflow its stack or stall LLVM.

/// MLIR's parser, printer and folders all recurse.
const MAX_NESTING: usize = 256;
/// An affine expression is a tree as deep as its chain of operators is long.
const MAX_AFFINE_LENGTH: usize = 16 * 1024;
/// LLVM splits a vector into machine registers, in time that grows faster than its lanes.
const MAX_LANES: u64 = 16 * 1024;
const MAX_INTEGER_WIDTH: u64 = 4096;
/// More elements than any address space holds, and few enough that no size in bytes overflows.
const MAX_ELEMENTS: u64 = 1 << 48;
const MAX_RANK: usize = 64;

/// Says why `text` must not reach MLIR's parser, if there is a reason.
pub fn check_text(text: &str) -> Result<(), String> {
    if text.contains('\0') {
        return Err("it holds a NUL character".into());
    }
    let code = without_strings_and_spaces(text);
    if code.is_empty() {
        return Err("it is empty".into());
    }
    if nesting(&code) > MAX_NESTING {
        return Err(format!("it nests more than {MAX_NESTING} levels deep"));
    }
    if code.contains("affine_") && code.len() > MAX_AFFINE_LENGTH {
        return Err(format!("affine text may be at most {MAX_AFFINE_LENGTH} bytes long"));
    }
    if code.contains("dense_resource<") {
        return Err("a `dense_resource` refers to data outside the text; write `dense<..>`".into());
    }
    check_shapes(&code)?;
    check_integer_widths(&code)
}

/// Empties each string, and drops comments and white space.
fn without_strings_and_spaces(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => {
                skip_string(&mut letters);
                code.push_str("\"\"");
            }
            '/' if letters.peek() == Some(&'/') => drop(letters.find(|next| matches!(next, '\n' | '\r'))),
            _ if letter.is_whitespace() => {}
            _ => code.push(letter),
        }
    }
    code
}

fn skip_string(letters: &mut impl Iterator<Item = char>) {
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '"' => return,
            _ => {}
        }
    }
}

/// How `letter` changes the depth of brackets. The `>` of `->` closes nothing.
fn depth_change(previous: char, letter: char) -> isize {
    match letter {
        '(' | '[' | '{' | '<' => 1,
        '>' if previous == '-' => 0,
        ')' | ']' | '}' | '>' => -1,
        '=' if previous == '>' => 1,
        '=' if previous == '<' => -1,
        _ => 0,
    }
}

/// A run of minus signs nests too: each one is a negation.
fn nesting(code: &str) -> usize {
    let (mut depth, mut negations, mut deepest, mut previous) = (0usize, 0, 0, ' ');
    for letter in code.chars() {
        depth = depth.saturating_add_signed(depth_change(previous, letter));
        negations = if letter == '-' { negations + 1 } else { 0 };
        deepest = deepest.max(depth + negations);
        previous = letter;
    }
    deepest
}

fn check_shapes(code: &str) -> Result<(), String> {
    let limits = [("vector<", MAX_LANES), ("tensor<", MAX_ELEMENTS), ("memref<", MAX_ELEMENTS)];
    for (opening, limit) in limits {
        let container = opening.trim_end_matches('<');
        for parameters in code.split(opening).skip(1) {
            let extents = written_extents(parameters);
            if extents.len() > MAX_RANK {
                return Err(format!("a {container} may have at most {MAX_RANK} dimensions"));
            }
            if extents.into_iter().fold(1, |count: u64, extent| count.saturating_mul(extent.max(1))) > limit {
                return Err(format!("a {container} may have at most {limit} elements"));
            }
        }
    }
    Ok(())
}

/// The extents that start `parameters`, with one for each dynamic extent.
fn written_extents(parameters: &str) -> Vec<u64> {
    let extent = |text: &str| match text.trim_matches(['[', ']']) {
        "?" => Some(1),
        digits if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(digits.parse().unwrap_or(u64::MAX))
        }
        _ => None,
    };
    parameters.split('x').map_while(extent).collect()
}

/// An integer type follows a shape's `x`, or punctuation.
fn check_integer_widths(code: &str) -> Result<(), String> {
    let code = without_affine_text(code);
    let words =
        code.split(|letter: char| letter == 'x' || !(letter.is_alphanumeric() || "_@.$".contains(letter)));
    let mut widths = words.filter_map(|word| crate::TypeText(word).integer_width());
    match widths.find(|width| !(1..=MAX_INTEGER_WIDTH).contains(width)) {
        Some(width) => Err(format!("an integer may have 1 to {MAX_INTEGER_WIDTH} bits, not {width}")),
        None => Ok(()),
    }
}

/// A map or a set holds no types, but may name a dimension `i0`.
fn without_affine_text(code: &str) -> String {
    let (mut kept, mut depth, mut previous) = (String::new(), 0, ' ');
    for letter in code.chars() {
        if depth > 0 || (letter == '<' && (kept.ends_with("affine_map") || kept.ends_with("affine_set"))) {
            depth += depth_change(previous, letter);
        } else {
            kept.push(letter);
        }
        previous = letter;
    }
    kept
}

/// The entries of `[a, b, ..]`, if `text` is such a list or a dense array.
pub fn list_entries(text: &str) -> Option<Vec<&str>> {
    let text = text.trim();
    let inside = match text.strip_prefix("array<") {
        Some(rest) => rest.strip_suffix('>')?.split_once(':').map_or("", |(_, entries)| entries),
        None => text.strip_prefix('[')?.strip_suffix(']')?,
    };
    Some(split_outside_brackets(inside))
}

/// Splits at each comma that is in no bracket and no string, and trims the parts.
pub(crate) fn split_outside_brackets(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut previous) = (Vec::new(), 0, 0, ' ');
    let mut letters = text.char_indices();
    while let Some((place, letter)) = letters.next() {
        depth += depth_change(previous, letter);
        previous = letter;
        if letter == '"' {
            skip_string(&mut letters.by_ref().map(|(_, letter)| letter));
        } else if letter == ',' && depth == 0 {
            parts.push(text[start..place].trim());
            start = place + 1;
        }
    }
    if !text.trim().is_empty() {
        parts.push(text[start..].trim());
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_would_stop_mlir() {
        let deep = "[".repeat(300);
        let negated = format!("affine_map<(i) -> ({}i)>", "- ".repeat(300));
        for text in ["", "i\0", &deep, &negated, "vector< 200 x 200 x f32>", "tensor<4xi0>", "1 : i99999"] {
            assert!(check_text(text).is_err(), "{text}");
        }
    }

    #[test]
    fn brackets_in_strings_do_not_nest() {
        assert_eq!(check_text(&format!("\"\\\"{}\"", "[".repeat(300))), Ok(()));
        assert_eq!(check_text("affine_set<(i0) : (i0 >= 0)>"), Ok(()));
    }

    #[test]
    fn a_layout_does_not_hide_a_width() {
        assert!(check_text("memref<4xi99999, affine_map<(i) -> (i + 1)>>").is_err());
        assert!(check_text("[affine_set<(i) : (i >= 0, i <= 9)>, 1 : i99999]").is_err());
        assert_eq!(check_text("memref<4xi8, affine_map<(i0) -> (i0 + 1)>>"), Ok(()));
    }

    #[test]
    fn splits_lists() {
        let maps = "[affine_map<(i, j) -> (i)>, \"a,b\", [1, 2]]";
        assert_eq!(list_entries(maps), Some(vec!["affine_map<(i, j) -> (i)>", "\"a,b\"", "[1, 2]"]));
        assert_eq!(list_entries("array<i32: 2, 1>"), Some(vec!["2", "1"]));
        assert_eq!(list_entries("[ ]"), Some(vec![]));
    }
}
