//! Names that people bring from other languages, and names of parts of rok that are not built yet.

/// The rok form of a name from Rust or Python.
pub(super) fn rok_form(name: &str) -> Option<&'static str> {
    Some(match name {
        "Vec" | "vec" | "list" | "Array" => "a growable list is `List<T>`, and is written `[a, b]`",
        "String" | "string" => "text is `str`; to build it piece by piece, use `StrBuf`",
        "HashMap" | "BTreeMap" | "Map" | "dict" => "a map is `Dict<K, V>`, and is written `{key: value}`",
        "HashSet" | "BTreeSet" | "set" => "a set is `Set<T>`, and is written `{a, b}`",
        "VecDeque" => "a double-ended queue is `Deque<T>`",
        "Option" | "Optional" => "a value that may be absent has the type `T | none`, or `T?` for short",
        "Some" => "write the value itself: a `T` is already a `T | none`; in a pattern, write `x: T`",
        "None" | "null" | "nil" | "NULL" => "the absent value is `none`",
        "True" | "False" => "the truth values are `true` and `false`",
        "Box" | "Rc" | "Arc" => "memory is collected; a type can hold itself through a `List` or a `GcPtr`",
        "BigInt" | "BigFloat" => "the numbers with no bounds are `int` and `float`",
        "long" => "the integer types are `i8` to `i64`, `u8` to `u64`, `isize` and `usize`",
        "i128" | "u128" => "the widest integer types are `i64` and `u64`",
        "double" => "the floating-point types are `f32` and `f64`",
        "Channel" => "`channel::<T>()` gives a `Sender<T>` and a `Receiver<T>`",
        "boolean" => "the type of truth values is `bool`",
        "void" => "leave out the result type, or write `()`",
        "len" => "the length of `x` is `x.len()`",
        "range" => "a range is written `0..n`",
        "format" => "format with an f-string: `f\"{x}\"`",
        "this" => "a method's receiver is `self`",
        "crate" => "a path from the package's root starts with `pkg::`",
        "super" => "a path from the parent module starts with `sup::`",
        "std" | "core" | "bare" => "paths into the standard library start with `rok::`, as in `rok::std::fs`",
        _ => return None,
    })
}

/// The feature that a name of the standard library belongs to, if this compiler lacks that feature.
pub(super) fn missing_feature(name: &str) -> Option<&'static str> {
    Some(match name {
        "tls" => "TLS",
        "wit" | "mlir_plugin" => "this module of the standard library",
        _ => return None,
    })
}
