//! `rokc build --python`. The checks that need PyTorch, JAX or Dask are in `tools/test-python`.

use crate::sandbox::{Run, Sandbox};

const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/venv/bin/python");
const DIVIDE: &str = "pub fn divide(a: i32, b: i32) -> i32 { a / b }";

fn python(sandbox: &Sandbox, path: &str, arguments: &[&str]) -> Run {
    let mut command = sandbox.command(PYTHON);
    sandbox.finish(command.env("PYTHONPATH", path).env("ROK_NUM_THREADS", "3").arg("-B").args(arguments), "")
}

#[test]
fn a_module_works_in_python() {
    let sandbox = Sandbox::with(&[
        ("sample.rok", include_str!("python/sample.rok")),
        ("check.py", include_str!("python/check.py")),
        ("divide.rok", DIVIDE),
    ]);
    sandbox.run("rokc build --python divide.rok -o other.so").exits(0);
    for level in ["-O0", "-O2"] {
        let built = sandbox.run(&format!("rokc build -q --python {level} sample.rok -o sample.abi3.so"));
        assert_eq!(built.exits(0).stderr, "");
        python(&sandbox, "", &["check.py"]).exits(0);
    }
}

#[test]
fn pip_installs_the_wheel_of_the_example() {
    let sandbox = Sandbox::with(&[
        ("kernels.rok", include_str!("../../../../examples/from_python/kernels.rok")),
        ("call.py", include_str!("../../../../examples/from_python/call.py")),
    ]);
    sandbox.run("rokc build --python --wheel kernels.rok").exits(0);
    sandbox.run("rokc build --python --wheel kernels.rok").says("Fresh");
    let install =
        "-m pip install --isolated --no-index --no-deps --find-links target/debug --target site kernels";
    python(&sandbox, "", &install.split(' ').collect::<Vec<_>>()).exits(0);
    assert!(sandbox.read("site/kernels-0.1.0.dist-info/METADATA").contains("Requires-Dist: numpy\n"));
    assert!(sandbox.read("site/kernels-stubs/__init__.pyi").contains("def dense("));
    python(&sandbox, "site", &["call.py"]).prints(
        "[[ 4.   10.    0.  ]\n [ 8.   24.   -0.05]]\n(1, 24.0)\n\
        largest() argument 'row': expected the shape (Dyn,), found (2, 2)\n",
    );
}

#[test]
fn a_wheel_has_the_name_and_version_of_the_manifest() {
    let manifest = |version| format!("Package {{ name: \"my-sums\", version: \"{version}\" }}");
    let sandbox = Sandbox::with(&[("src/lib.rok", DIVIDE), ("rok.rokon", &manifest("1.2.0-beta.3"))]);
    let build = || sandbox.run("rok build --python --wheel");
    build().exits(0).says("target/debug/my_sums-1.2.0b3-cp310-abi3-manylinux_2_");
    sandbox.write("rok.rokon", &manifest("../next"));
    build().exits(1).says("E0941");
}

#[test]
fn the_root_file_may_be_written_in_any_way() {
    let source = "\u{FEFF}mod tensor { pub const SEVEN: i32 = 7; }\r\nstruct List;\r\n\
        pub fn from(x: [i32; 1] = [tensor::SEVEN]) -> (i32,) { (x[0],) }\r\n\
        #[export_name(\"for_c\")] pub extern \"C\" fn for_c() {}\r\nprintln(1) // The end";
    let sandbox = Sandbox::with(&[("my-script.rok", source), ("library/src/lib.rok", DIVIDE)]);
    sandbox.run("rokc build --python my-script.rok").exits(0);
    sandbox.run("rokc build --python library").exits(0);
    let script =
        "import my_script as m, library; print(m.from_(), hasattr(m, 'for_c'), library.divide(7, 2))";
    python(&sandbox, "target/debug:library/target/debug", &["-c", script]).prints("(7,) False 3\n");
}

#[test]
fn what_python_cannot_call_is_refused() {
    let source = "pub struct Point;
        pub fn a(x) { x }
        pub unsafe fn b() {}
        pub fn c(ref x: i32) { x += 1; }
        pub fn d(_x: ...i32) {}
        pub fn e() -> List<Point> { [] }
        pub fn f(_x: i32 | str) {}";
    let sandbox = Sandbox::with(&[("main.rok", source), ("none.rok", "fn _a() {}"), ("3d.rok", DIVIDE)]);
    let refusal = sandbox.run("rokc build --python main.rok").exits(1);
    assert_eq!(refusal.stderr.matches("error[E0940]").count(), 6, "{}", refusal.stderr);
    sandbox.run("rokc build --python none.rok").exits(1).says("no `pub fn`");
    sandbox.run("rokc build --python 3d.rok").exits(1).says("--name");
    sandbox.run("rokc build --python 3d.rok -o module.txt").exits(2).says("module.abi3.so");
    sandbox.run("rokc build --wheel 3d.rok").exits(2).says("--python");
    sandbox.write("module.pyi", "# Mine\n");
    sandbox.run("rokc build --python 3d.rok -o module.so").exits(1).says("no record of making");
}
