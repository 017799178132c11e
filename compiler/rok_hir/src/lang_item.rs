//! The items of the standard library that the compiler must find, each marked `#[lang("name")]`.
//!
//! Operator traits need no mark: `#[infix("+")]`, `#[infix("+=")]`, `#[infix(".+")]` or `#[prefix("-")]`
//! on a trait method ties it to its token. Each of the six comparisons has a method.

macro_rules! lang_items {
    ($($(#[$doc:meta])* $variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum LangItem { $($(#[$doc])* $variant),* }

        impl LangItem {
            pub const ALL: &[LangItem] = &[$(LangItem::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(LangItem::$variant => $text),* }
            }
        }
    };
}

lang_items! {
    /// Sealed. Its types take the built-in operators, literals and casts, as do those of the next four.
    Number "number"
    Integer "integer"
    Signed "signed"
    Unsigned "unsigned"
    Float "float"
    /// A struct with the functions `literal(i64)` and `parsed_literal(str)`. The next has them for an `f64`.
    BigInt "int_type"
    BigFloat "float_type"

    /// `fn eq(self, rhs: Rhs) -> bool`. The compiler writes the impls of this and the following traits, up
    /// to `Display`, for tuples, sums, `none` and derives. It supplies the one method named here.
    PartialEq "eq_trait"
    Eq "total_eq_trait"
    /// `fn partial_cmp(self, rhs: Rhs) -> Ordering | none`
    PartialOrd "cmp_trait"
    /// `fn cmp(self, rhs: Self) -> Ordering`
    Ord "ord_trait"
    /// `fn hash(self) -> u64`
    Hash "hash_trait"
    /// `fn clone(self) -> Self`
    Clone "clone_trait"
    Copy "copy_trait"
    /// `fn default() -> Self`
    Default "default_trait"
    /// `fn fmt(self, ref f: Formatter) throws (FmtError)`, in `Display` too.
    Debug "debug_trait"
    Display "display_trait"

    /// Holds for a type whose fields all have it, unless an impl says otherwise. So does `Sync`.
    Send "send_trait"
    Sync "sync_trait"
    /// Every type has it. The compiler writes its methods, which copy a value for another thread.
    HandOff "hand_off_trait"
    /// `fn transfer(self, memo: Memo) -> Self`: how `HandOff` copies one of the library's handles.
    Transfer "transfer_trait"
    /// `fn<F>(function: F) -> F`: how it treats a function value whose type is not `Send`.
    HandOverFunction "hand_over_function"
    /// A marker, whose impls and derives the compiler checks.
    Pod "pod_trait"
    Error "error_trait"
    /// Every type has this and the next. The compiler writes `type_name_of` and `size_of` for a sum or an `any`.
    Reflect "reflect_trait"
    /// The compiler writes its methods, which are for the library alone.
    Members "members_trait"
    /// Derivable. The compiler writes `field_names`, `get_field` and `set_field`.
    Inspect "inspect_trait"
    /// `fn(value: any) -> any Reflect`
    AsReflect "as_reflect"
    /// `fn<const NAME: str, const MODULE: str>(value: any) -> any`, for `value.NAME` in the module of that path.
    FieldOfAny "field_of_any"
    /// `fn<T>(ref field: T, value: any) -> bool`
    SetField "set_field"
    /// `#[derive(Rokon)]` gives these two. Their bodies call the next five.
    ToRokon "to_rokon_trait"
    FromRokon "from_rokon_trait"
    /// `fn(owner: str, variant: str, names: List<str>, values: List<Value>) -> Value`
    RokonForm "rokon_form"
    /// `fn(value: Value, owner: str, variants: List<str>) throws (RokonError) -> usize`
    RokonVariant "rokon_variant"
    /// `fn(owner: str, variant: str, names: List<str>, value: Value) throws (RokonError) -> Fields`
    RokonFields "rokon_fields"
    /// `fn(fields: Fields, index: usize) -> bool`
    RokonHasField "rokon_has_field"
    /// `fn<T: FromRokon>(fields: Fields, index: usize) throws (RokonError) -> T`
    RokonField "rokon_field"
    /// `fn drop(ref self)`
    Drop "drop_trait"
    /// `trait Cast<Target> { fn cast(self) -> Target; }`, for `as` between types that are not primitive.
    Cast "cast_trait"
    /// `type Item; fn next(ref self) -> Item | none`
    Iterator "iterator_trait"
    /// `type Item; type IntoIter; fn into_iter(self) -> IntoIter`
    IntoIterator "into_iterator_trait"
    /// `type Item; type Error; fn next(ref self) throws (Error) -> Item | none`
    TryIterator "try_iterator_trait"
    /// `type Output; fn poll(ref self, ref ctx: Context) -> Poll<Output>`
    Future "future_trait"
    /// `fn into_future(self) -> IntoFuture`
    IntoFuture "into_future_trait"
    /// Like `Future`, with a `poll` that throws.
    TryFuture "try_future_trait"
    /// `type Item; fn poll_next(ref self, ref ctx: Context) -> Poll<Item | none>`
    Stream "stream_trait"
    /// `fn into_stream(self) -> IntoStream`
    IntoStream "into_stream_trait"
    /// Like `Stream`, with a `poll_next` that throws.
    TryStream "try_stream_trait"
    /// `fn index(self, idx: Idx) -> Output`. A positional collection has one impl, for every `I: Integer`.
    /// Indexing a fixed array with an integer is built in.
    Index "index_trait"
    /// `type Value; fn index_set(self, idx: Idx, value: Value)`
    IndexSet "index_set_trait"
    /// `fn slice(self, range: R) -> Output`. The type also has a method `len`, and its output may have `step`.
    Sliceable "slice_trait"
    /// The collections whose negative indices count from the end.
    Positional "positional_trait"

    /// `enum Ordering { Less, Equal, Greater }`
    Ordering "ordering_type"
    /// `struct Ptr<T>;` with no fields. The compiler lays it out as a pointer, and `ConstPtr<T>` too.
    Ptr "ptr_type"
    ConstPtr "const_ptr_type"
    List "list_type"
    Dict "dict_type"
    Set "set_type"
    /// The type of a variadic parameter.
    Slice "slice_type"
    /// Each range is a struct with the fields `start` and `end`, if it has them. Others have defaults.
    Range "range_type"
    RangeInclusive "range_inclusive_type"
    RangeFrom "range_from_type"
    RangeTo "range_to_type"
    RangeToInclusive "range_to_inclusive_type"
    RangeFull "range_full_type"
    /// `struct GenIter<T> { step: fn() -> T?; }`
    Generator "generator_type"
    /// A struct with no fields, which a benchmark may take.
    Bench "bench_type"
    /// `struct TryGenIter<T, E> { step: fn() throws (E) -> T?; }`
    TryGenerator "try_generator_type"
    /// `struct AsyncFuture<T> { step: fn(Context) -> Step<T>; }`. The next three differ as generators do.
    AsyncFuture "async_future_type"
    TryAsyncFuture "try_async_future_type"
    /// It has a method `poll_close`, as the next does.
    AsyncStream "async_stream_type"
    TryAsyncStream "try_async_stream_type"
    /// `enum Step<T> { Ready(T), Pending, CleaningUp, Finished }`
    Step "step_type"
    /// `enum Poll<T> { Ready(T), Pending }`
    Poll "poll_type"
    /// `rok_types/src/desugar/awaiting.rs` calls its methods by name.
    Context "context_type"

    /// `fn<Captures, F>(step: F) -> F`: lets the frame of a new future or stream be copied for another thread.
    NewFrame "new_frame"
    /// `fn()`: makes the calling thread a task, at the start of a `main` or a test that awaits.
    BeginRootTask "begin_root_task"
    /// `fn() -> Context`: that of such a task.
    RootContext "root_context"
    /// `task::spawn`, whose future may capture only what is `Send`.
    Spawn "spawn_task"

    /// `fn<T, const N: usize>(elements: [T; N]) -> List<T>`
    ListFromArray "list_from_array"
    /// `fn<T, I: IntoIterator<Item = T>>(list: List<T>, more: I)`
    ListExtend "list_extend"
    /// `fn<T>(list: List<T>) -> Slice<T>`
    ListAsSlice "list_as_slice"
    /// `fn<T>(list: List<T>) -> u64`: a number that changes whenever elements move.
    ListVersion "list_version"
    /// `fn<T>(list: List<T>, version: u64) -> List<T>`: the same list, or a panic if it has another version.
    ListAtVersion "list_at_version"
    /// `fn<T>(generator: GenIter<T>)`: runs its pending cleanups, and ends it.
    CloseGenerator "close_generator"
    /// `fn<T, E>(generator: TryGenIter<T, E>) throws (E)`
    CloseTryGenerator "close_try_generator"
    /// `fn<K: Hash + Eq, V, const N: usize>(entries: [(K, V); N]) -> Dict<K, V>`
    DictFromArray "dict_from_array"
    /// `fn<T: Hash + Eq, const N: usize>(elements: [T; N]) -> Set<T>`
    SetFromArray "set_from_array"
    /// `fn<I: Integer>(bound: I) -> isize`, saturating.
    SliceIndex "slice_index"
    /// `fn(start: isize | none, stop: isize | none, step: isize, len: usize) -> Range<usize>`
    SliceRange "slice_range"
    /// `fn<I: Integer>(end: I, len: usize) -> isize`: the exclusive bound for the `end` of `a..=end`.
    SliceIndexAfter "slice_index_after"
    /// `fn<I: Integer>(index: I, len: usize) -> !`, with `#[track_caller]`.
    IndexOutOfBounds "index_out_of_bounds"
    /// `fn<A: IntoIterator, U>(f: fn(A::Item) -> U, a: A) -> List<U>`, for `f.(a)`.
    BroadcastOne "broadcast_one"
    /// `fn<A: IntoIterator, B: IntoIterator, U>(f: fn(A::Item, B::Item) -> U, a: A, b: B) -> List<U>`
    BroadcastTwo "broadcast_two"
    /// The same for three.
    BroadcastThree "broadcast_three"

    /// `fn<C: Positional, I: Integer>(collection: C, index: I) -> usize`: the index, counted from the start.
    PositionIn "position_in"
    /// `fn(overlaps: bool)`: the panic of a call whose `ref` arguments overlap.
    ForbidOverlap "forbid_overlap"
    /// `fn<A, B>(a: A, b: B) -> bool`: whether the two have one type and the same bits.
    IsIdentical "is_identical"
    /// `fn<I: Integer, J: Integer>(len: usize, i: I, j: J) -> bool`
    SamePosition "same_position"
    /// `fn<C, I, J>(container: C, i: I, j: J) -> bool`: whether two indices name one element. An instance whose
    /// types meet the bounds of one of the next three calls the first such instead.
    SameIndex "same_index"
    SamePositionalIndex "same_positional_index"
    SameIntegerIndex "same_integer_index"
    SameKeyIndex "same_key_index"

    /// `fn(state: u64, hash: u64) -> u64`: folds the hash of one more field into that of a value.
    HashCombine "hash_combine"

    /// `fn(message: str) -> !`, with `#[track_caller]`.
    Panic "panic_fn"
    /// `fn(description: str) -> !`, with `#[track_caller]`: the panic of a failed `try!`.
    ForcedError "forced_error"
    /// `fn(description: str)`, with `#[track_caller]`: prints an error that left `main`, and its place.
    ReportUncaught "report_uncaught"

    /// `fn() -> Formatter`. An f-string is this, then a call per part, then `FormatEnd`.
    FormatBegin "format_begin"
    /// `fn(ref f: Formatter, text: str)`
    FormatText "format_text"
    /// `fn<T: Display>(ref f: Formatter, value: T)`, for a hole with no spec.
    FormatPlain "format_plain"
    /// `fn(f: Formatter) -> str`
    FormatEnd "format_end"
    /// `fn(fill: char, align: char, sign: char, alternate: bool, zero: bool, width: isize, precision: isize,
    /// kind: char) -> FormatSpec`. What was not written is `'\0'` or `-1`.
    FormatSpec "format_spec"
    /// `fn(text: str) -> FormatSpec`, with `#[track_caller]`.
    FormatParseSpec "format_parse_spec"
    /// `fn<T: Display>(ref f: Formatter, value: T, spec: FormatSpec)`. The next nine differ in their bound.
    FormatDisplay "format_display"
    FormatDebug "format_debug"
    FormatFixed "format_fixed"
    FormatBinary "format_binary"
    FormatOctal "format_octal"
    FormatLowerHex "format_lower_hex"
    FormatUpperHex "format_upper_hex"
    FormatLowerExp "format_lower_exp"
    FormatUpperExp "format_upper_exp"
    /// For a `T: Number` whose type letter is known only at run time.
    FormatNumber "format_number"
    /// For an `int` or a `float`, with any type letter but `?`.
    FormatBig "format_big"
    /// `fn(ref f: Formatter, name: str, opening: str) throws (FmtError)`. A written `Debug` impl calls this,
    /// `DebugField` for each field, and `DebugEnd`. The opening is `(` or `{`.
    DebugBegin "debug_begin"
    /// `fn<T: Debug>(ref f: Formatter, position: usize, name: str, value: T) throws (FmtError)`. The name of
    /// a positional field is empty.
    DebugField "debug_field"
    /// `fn(ref f: Formatter, closing: str) throws (FmtError)`. The closing is `)`, `,)` or `}`.
    DebugEnd "debug_end"

    /// `unsafe fn __mlir_op();`. Its calls follow rules of their own, as do the uses of the next three.
    MlirOp "mlir_op"
    /// `fn __mlir_attr();`
    MlirAttr "mlir_attr"
    /// `struct __mlir_type;`
    MlirType "mlir_type"
    /// `unsafe fn memref_from_raw();`
    MemRefFromRaw "memref_from_raw"
    /// `struct Shape;`
    Shape "shape_type"
    /// `struct Dyn;`
    Dyn "dyn_type"
    /// `struct Extent;`
    Extent "extent_type"
}
