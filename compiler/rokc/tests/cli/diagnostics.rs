//! A snapshot of how each error code is rendered. `INSTA_UPDATE=always` writes them anew.

use crate::explaining::{example, sections, side, with_hatch};
use crate::sandbox::{HELLO, Sandbox};

const CHECK: &str = "rokc check main.rok";
const BUILD: &str = "rokc build main.rok";

/// `manifest FIELDS OPTION` writes a manifest and resolves it.
const FUNCTIONS: &str = r#"rokc() { "$0" -q "$@"; }
rok() { "${0%c}" -q "$@"; }
manifest() { echo "Package { $1 }" > rok.rokon; rok deps $2; }"#;

/// Only a fault in the compiler gives it.
const BUG: &str = "E0001";

const SUBTRACT: &str = r#"println(unsafe { __mlir_op::<"arith.subf", f64>(2.0, 1.0) });"#;

/// For each code with no example in `docs/errors`: the text of `main.rok`, and a line of the shell.
const PROVOCATIONS: &[(&str, &str, &str)] = &[
    ("E0002", "use rok::std::net::tls;", CHECK),
    ("E0003", "fn grow<T>(value: T) { grow([value]); }\ngrow(1);", BUILD),
    ("E0004", "", r#"printf 'println("caf\351");' > main.rok; rokc check main.rok"#),
    ("E0005", "println(\"a\u{202E}b\");", CHECK),
    ("E0403", SUBTRACT, "rokc build main.rok --load-mlir-plugin missing.mlir"),
    ("E0404", SUBTRACT, "rokc build main.rok --mlir-pass no-such-pass"),
    ("E0405", SUBTRACT, "rokc build main.rok --mlir-pass convert-arith-to-spirv"),
    (
        "E0406",
        r#"unsafe { __mlir_op::<"mine.nothing", ()>(); }"#,
        "echo 'irdl.dialect @mine { irdl.operation @nothing {} }' > mine.mlir
         rokc build main.rok --load-mlir-plugin mine.mlir",
    ),
    ("E0407", "", "rokc plugin new 9lives"),
    (
        "W0408",
        SUBTRACT,
        r#"echo 'module attributes {transform.with_named_sequence} {
             transform.named_sequence @__transform_main(%all: !transform.any_op {transform.readonly}) {
               %op = transform.structured.match ops{["arith.subf"]} in %all : (!transform.any_op) -> !transform.any_op
               transform.debug.emit_remark_at %op, "found it" : !transform.any_op
               transform.yield
           } }' > find.mlir
           rokc build main.rok --mlir-schedule find.mlir"#,
    ),
    ("E0436", r#"_ = unsafe { __mlir_op::<"vector.vscale", __mlir_type<"index">>() };"#, CHECK),
    (
        "E0700",
        r#"#[mlir_type("tensor<*xf32>")] struct Unranked;
let all: List<Unranked> = List::with_capacity(1);
println(all.len());"#,
        BUILD,
    ),
    (
        "E0701",
        "trait Holds { type Part; }
struct Outer<T: Holds> { part: T::Part?; }
impl Holds for i32 { type Part = Outer<i32>; }
println(Outer::<i32> { part: none }.part is none);",
        BUILD,
    ),
    (
        "E0702",
        r#"#[mlir_type(f"vector<{N}xf32>")] struct Lanes<const N: usize>;
fn splat<const N: usize>() -> Lanes<N> { unsafe { __mlir_op::<"vector.broadcast", _>(1.0f32) } }
_ = splat::<0>();"#,
        BUILD,
    ),
    (
        "E0704",
        r#"fn run<T>(step: fn() -> T) {
    unsafe { __mlir_op::<"scf.execute_region", ()>(regions = [|| { step(); __mlir_op::<"scf.yield", ()>(); }]); }
}
run::<!>(|| panic("stop"));"#,
        BUILD,
    ),
    (
        "E0706",
        r#"#[export_name("size")] pub extern "C" fn height() -> i32 { 2 }
let _width: extern "C" fn() -> i32 = shapes::width;"#,
        r#"echo '#[export_name("size")] pub extern "C" fn width() -> i32 { 1 }' > shapes.rok
           rokc build main.rok --extern shapes=shapes.rok"#,
    ),
    ("E0710", "use autodiff::gradient;\n_ = gradient(1.5, |x: f64| f64::from_bits(x.to_bits() + 1));", BUILD),
    ("E0711", "use autodiff::gradient;\n_ = gradient(3, |n: i32| n as f64);", BUILD),
    (
        "E0750",
        r#"_ = unsafe { __mlir_op::<"arith.truncf", __mlir_type<"f8E5M2">>(rok::core::hint::black_box(1.0)) };"#,
        BUILD,
    ),
    ("W0751", HELLO, "rokc build main.rok --mlir-print-after=no-such-pass"),
    (
        "E0760",
        r#"let name = rok::core::hint::black_box(255u32);
println(unsafe {
    __mlir_op::<"llvm.call_intrinsic", u32>(name, name, attributes = { "intrin": __mlir_attr::<"\"llvm.x86.bmi.pdep.32\""> })
});"#,
        BUILD,
    ),
    ("E0761", HELLO, "PATH=. $0 -q build main.rok"),
    ("E0762", "extern \"C\" { fn nowhere(); }\nunsafe { nowhere(); }", BUILD),
    ("E0763", HELLO, "rokc build main.rok -l nowhere"),
    ("E0764", HELLO, "ROK_CC=false $0 -q build main.rok"),
    ("E0765", HELLO, "echo junk > libLLVM.so.22.1; LD_LIBRARY_PATH=. $0 -q build main.rok"),
    ("E0800", HELLO, "rokc build main.rok -o main.rok/program"),
    ("E0801", "", "rokc check"),
    ("E0802", HELLO, "rokc build --shared main.rok"),
    ("E0803", "", "rokc ops nothing.like.it"),
    ("E0900", "", r#"manifest 'name: app'"#),
    ("E0901", "", r#"manifest 'dev_dep: {}'"#),
    ("E0902", "", r#"mkdir util; manifest 'deps: { "util": Dep::path("util") }'"#),
    (
        "E0903",
        "",
        r#"rok new --lib a; rok new --lib b
           manifest 'deps: { "util": Dep::path("a") }, dev_deps: { "util": Dep::path("b") }'"#,
    ),
    ("E0904", "", r#"manifest 'name: "app", deps: { "app": Dep::path(".") }'"#),
    ("E0905", "", r#"manifest 'features: { "fast": [], "full": ["fats"] }'"#),
    ("E0906", "", r#"manifest 'deps: { "util": Dep::git("/srv/util.git", tag: "v1") }' --offline"#),
    ("E0907", "", "echo 'Lock { version: 2 }' > rok.lock; manifest ''"),
    ("E0908", "", r#"manifest 'deps: { "util": Dep::git("/srv/util.git") }' --locked"#),
    ("W0909", "", "touch Rok.lock; manifest ''"),
    ("E0910", "", "manifest ''; rok remove util"),
    ("W0930", "let total = ;", "rokc fmt main.rok"),
    ("E0940", "pub fn first<T>(items: List<T>) -> T { items[0] }", "rokc build --python main.rok"),
    ("E0941", "pub fn one() -> i32 { 1 }", "rokc build --python main.rok --name import"),
];

#[test]
fn each_code_is_rendered_as_its_snapshot() {
    for section in sections().iter().filter(|section| !section.starts_with(BUG)) {
        let code = &section[..5];
        let (source, line) = match (example(section), PROVOCATIONS.iter().find(|row| row.0 == code)) {
            (Some(diff), _) => (side(diff, '+'), CHECK),
            (None, Some(&(_, source, line))) => (with_hatch(source), line),
            (None, None) => panic!("{code} needs an example, or a row of PROVOCATIONS"),
        };
        let sandbox = Sandbox::with(&[("main.rok", &source)]);
        let run = sandbox.shell(&format!("{FUNCTIONS}\n{line}")).says(&format!("[{code}]"));
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(code, run.stderr);
        });
    }
}
