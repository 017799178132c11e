//! Loops over collections that change on the way. Every element is a number of its own.

use std::collections::BTreeSet;

use fastrand::Rng;

struct Collection {
    ty: &'static str,
    /// Each with the pattern that binds `x` to the element.
    loops: &'static [(&'static str, &'static str)],
    /// Changes that move no element, and so must not panic. `new` is a fresh element.
    harmless: &'static [&'static str],
    moving: &'static [&'static str],
}

const COLLECTIONS: [Collection; 5] = [
    Collection {
        ty: "List<i32>",
        loops: &[
            ("x", "c"),
            ("ref x", "c"),
            ("x", "c.iter().rev()"),
            ("(_, x)", "c.iter().enumerate()"),
            ("(_, x)", "c.iter().enumerate().rev()"),
            ("(x, _)", "c.iter().zip(0..1000)"),
            ("x", "c.iter().skip(0).step_by(1).map(|x| x)"),
            ("x", "c[:]"),
            ("x", "c[::-1]"),
            ("x", "c.as_slice().iter().rev()"),
            ("x", "c.chunks(1).flatten()"),
            ("x", "c.windows(1).map(|window| window[0])"),
        ],
        harmless: &["c.push(new)", "c[0] = new", "c.reserve(100)", "c.shrink_to_fit()", "c += [new]"],
        moving: &[
            "_ = c.pop()",
            "c.truncate(4)",
            "c.clear()",
            "c.insert(c.len() / 2, new)",
            "c.insert(0, new)",
            "if !c.is_empty() { _ = c.remove(0); }",
            "if !c.is_empty() { _ = c.remove(c.len() - 1); }",
            "_ = c.drain(c.len() / 3..c.len() / 2)",
            "c.retain(|y| y % 3 != 0)",
            "if !c.is_empty() { c.swap(0, c.len() - 1); }",
            "c.reverse()",
            "c.sort_by_key(|y| -y)",
        ],
    },
    Collection {
        ty: "Deque<i32>",
        loops: &[("x", "c"), ("x", "c.iter().rev()"), ("(_, x)", "c.iter().enumerate().rev()")],
        harmless: &["c.push_back(new)", "_ = c.pop_back()"],
        moving: &["c.push_front(new)", "_ = c.pop_front()", "c.clear()"],
    },
    Collection {
        ty: "BinaryHeap<i32>",
        loops: &[("x", "c"), ("x", "c.iter().rev()")],
        harmless: &["_ = c.peek()"],
        moving: &["c.push(new)", "_ = c.pop()", "c.retain(|y| y % 3 != 0)", "c.clear()"],
    },
    Collection {
        ty: "Set<i32>",
        loops: &[("x", "c"), ("(_, x)", "c.iter().enumerate()")],
        harmless: &["_ = c.remove(x)", "_ = c.remove(x + 1)", "c.retain(|y| y % 3 != 0)"],
        moving: &["_ = c.insert(new)", "_ = c.remove(x); c.extend(new..new + 9)", "c.clear()"],
    },
    Collection {
        ty: "Dict<i32, i32>",
        loops: &[("(x, _)", "c"), ("x", "c.keys()"), ("x", "c.values()")],
        harmless: &["_ = c.remove(x)", "_ = c.remove(x + 1)", "c.entry(x).and_modify(|y| y)"],
        moving: &[
            "c[new] = new",
            "_ = c.remove(x); c[new] = new",
            "_ = c.entry(new).or_insert(new)",
            "c.clear()",
        ],
    },
];

pub struct Loop {
    /// Prints `has` and the elements, at first and after each change, and `sees` and the element of each round.
    pub text: String,
    pub may_panic: bool,
}

pub fn random(rng: &mut Rng) -> Loop {
    let collection = &COLLECTIONS[rng.usize(..COLLECTIONS.len() + 3).saturating_sub(3)];
    let (pattern, iterable) = rng.choice(collection.loops).unwrap();
    let is_dict = collection.ty.starts_with("Dict");
    let (pairs, elements) = if is_dict { (".map(|n| (n, n))", "keys") } else { ("", "iter") };
    let show = format!("println(f\"has {{c.{elements}().collect::<List<i32>>():?}}\");");
    let (length, may_panic) = (rng.usize(3..12), rng.u32(..4) != 0);
    let mut changes = String::new();
    for _ in 0..rng.usize(1..5) {
        let choices = if may_panic && rng.bool() { collection.moving } else { collection.harmless };
        let change = rng.choice(choices).unwrap();
        let (first, count) = (rng.usize(..length), rng.usize(1..8));
        let when = format!("round >= {first} && round < {}", first + count);
        changes += &format!("if {when} {{ new += 10; {change}; {show} }} ");
    }
    let text = format!(
        "let c: {} = (0..{length}){pairs}.collect(); let (round, new) = (0, 100); {show} \
         for {pattern} in {iterable} {{ println(f\"sees {{x}}\"); {changes}round += 1; }}",
        collection.ty
    );
    Loop { text, may_panic }
}

/// An element that the collection had throughout, and that the loop did not see exactly once.
pub fn missed_element(output: &str) -> Option<&str> {
    let contents = output.lines().filter_map(|line| line.strip_prefix("has ["));
    let sets = contents.map(|list| list.trim_end_matches(']').split(", ").collect::<BTreeSet<_>>());
    let survivors = sets.reduce(|so_far, next| &so_far & &next).expect("a loop prints its collection");
    let visits = |element| output.lines().filter(|line| line.strip_prefix("sees ") == Some(element)).count();
    survivors.into_iter().find(|element| !element.is_empty() && visits(*element) != 1)
}
