//! `--gpu`: the PTX goes through NVIDIA's assembler, and programs run against a stand-in for the driver.

use crate::sandbox::{Run, Sandbox};

/// `tools/setup --test` installs it.
const PTXAS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/ptxas/nvidia/cuda_nvcc/bin/ptxas");

const MATMUL: &str = include_str!("../../../../examples/gpu_matmul.rok");
const BLOCK_SUM: &str = include_str!("../../../../rok-tests/cases/hatch/parallel/gpu_block_sum.rok");
const REDUCTIONS: &str = include_str!("../../../../rok-tests/cases/hatch/parallel/gpu_reductions.rok");
const SUBGROUPS: &str = include_str!("../../../../rok-tests/cases/hatch/parallel/gpu_subgroups.rok");
const TENSORS: &str = include_str!("gpu/gpu_tensors.rok");
const PRODUCTS: &str = include_str!("gpu/gpu_products.rok");
const FULL_BLOCK: &str = include_str!("../../../../rok-tests/cases/hatch/parallel/gpu_full_block.rok");

/// A program whose kernel stores `work(x)`, with that many bytes of workgroup memory.
fn kernel(work: &str, workgroup_bytes: u32) -> String {
    format!(
        r#"use rok::bare::mlir::{{__mlir_op, __mlir_attr, __mlir_type}};
        #[mlir_type("index")] struct I;
        #[mlir_type("memref<f32>")] struct Cell;
        extern "C" {{ static mut optind: i32; }}
        unsafe fn work(x: f32) -> f32 {{ {work} }}
        fn main() {{ unsafe {{
            let one = __mlir_op::<"arith.index_cast", I>(1i64);
            let cell = __mlir_op::<"gpu.alloc", Cell>(attributes = {{ "hostShared": __mlir_attr::<"unit"> }});
            __mlir_op::<"gpu.memset", ()>(cell, 2.5f32);
            __mlir_op::<"gpu.launch", ()>((), one, one, one, one, one, one, (), (), (), ({workgroup_bytes}i32,), regions = [
                |_a: I, _b: I, _c: I, _d: I, _e: I, _f: I, _g: I, _h: I, _i: I, _j: I, _k: I, _l: I| {{
                    __mlir_op::<"memref.store", ()>(work(__mlir_op::<"memref.load", f32>(cell)), cell);
                    __mlir_op::<"gpu.terminator", ()>();
                }},
            ]);
            println(__mlir_op::<"memref.load", f32>(cell));
        }} }}"#
    )
}

fn assembled(source: &str, chip: &str, level: &str) -> String {
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    sandbox.run(&format!("rokc emit a.rok {level} --gpu={chip} --emit=ptx -o a.ptx")).exits(0);
    sandbox.run(&format!("{PTXAS} --gpu-name={chip} --warning-as-error a.ptx")).exits(0);
    let ptx = sandbox.read("a.ptx");
    assert!(ptx.contains(&format!(".target {chip}")) && !ptx.contains(".extern .func"), "{ptx}");
    ptx
}

#[test]
fn kernels_assemble() {
    for (source, chip, level) in [
        (MATMUL, "sm_80", "-O2"),
        (MATMUL, "sm_52", "-O0"),
        (BLOCK_SUM, "sm_90", "-O0"),
        (REDUCTIONS, "sm_120", "-O2"),
    ] {
        let ptx = assembled(source, chip, level);
        assert!(
            ["%tid.x", "bar.sync", "ld.shared", "st.shared"].iter().all(|word| ptx.contains(word)),
            "{ptx}"
        );
    }
}

#[test]
fn subgroup_ops_and_tensor_ops_assemble() {
    assert!(assembled(SUBGROUPS, "sm_75", "-O0").contains("shfl.sync.idx"));
    let ptx = assembled(TENSORS, "sm_90", "-O0");
    assert!(ptx.contains("ld.global") && ptx.contains("fma.rn.f32") && !ptx.contains("ld.local"), "{ptx}");
}

#[test]
fn a_format_must_fit_its_values() {
    for (format, words) in
        [("%d", "cannot print a `f32`"), ("%s", "must end in"), ("%f %f", "more conversions")]
    {
        let attributes = format!("attributes = {{ \"format\": __mlir_attr::<r#\"\"{format}\"\"#> }}");
        let work = format!("__mlir_op::<\"gpu.printf\", ()>(x, {attributes}); x");
        Sandbox::with(&[("a.rok", &kernel(&work, 0))])
            .run("rokc build a.rok")
            .exits(1)
            .says(words)
            .says("a.rok:5:");
    }
}

#[test]
fn a_kernel_asks_for_no_more_registers_than_its_block_can_have() {
    const REGISTERS_OF_A_BLOCK: u32 = 64 << 10;
    let unknown_size = FULL_BLOCK.replace("idx(32)", "idx(black_box(32))");
    for (source, level) in [(FULL_BLOCK, "-O0"), (FULL_BLOCK, "-O2"), (&unknown_size, "-O2")] {
        let sandbox = Sandbox::with(&[("a.ptx", &assembled(source, "sm_80", level))]);
        let report = sandbox.run(&format!("{PTXAS} --gpu-name=sm_80 --verbose a.ptx")).exits(0).stderr;
        let used = report.split_once("Used ").and_then(|(_, rest)| rest.split_once(" registers")).unwrap().0;
        assert!(used.parse::<u32>().unwrap() * 1024 <= REGISTERS_OF_A_BLOCK, "{report}");
    }
    // A smaller block leaves more for each thread.
    assert!(assembled(MATMUL, "sm_80", "-O2").contains(".maxntid 256"));
}

#[test]
fn math_is_inlined_and_a_panic_is_logged_before_a_trap() {
    let work = r#"if x < 0.0 { panic(f"{x} is negative"); }
        __mlir_op::<"math.erf", f32>(__mlir_op::<"math.exp", f32>(__mlir_op::<"math.log", f32>(x.sqrt())))
        + x.sin() * x.powf(1.5) + (x as f64).ln().cos().tanh() as f32"#;
    let ptx = assembled(&kernel(work, 0), "sm_80", "-O0");
    assert!(ptx.contains("trap;") && ptx.contains("rok_log") && ptx.contains("sqrt.rn.f32"), "{ptx}");
}

#[test]
fn the_math_of_kernels_agrees_with_the_c_library() {
    let library = include_str!("../../../rok_mlir/src/pipeline/gpu/device/math.mlir");
    let sandbox = Sandbox::with(&[("math.mlir", library), ("check.c", include_str!("device_math.c"))]);
    sandbox.run("mlir-opt --convert-scf-to-cf --convert-to-llvm math.mlir -o low.mlir").exits(0);
    sandbox.run("mlir-translate-22 --mlir-to-llvmir low.mlir -o math.ll").exits(0);
    sandbox.run("llc-22 --relocation-model=pic math.ll -o math.s").exits(0);
    sandbox.run("cc -Wall -Werror check.c math.s -lm").exits(0);
    sandbox.run("./a.out").prints("checked\n");
}

#[test]
fn what_a_device_cannot_do_is_an_error_at_the_call() {
    for (work, words) in [
        ("let all = List::new(); all.push(x); all[0]", "must not allocate"),
        ("println(\"here\"); x", "must not do input or output"),
        ("optind += 1; x", "a static in the host's memory"),
        ("__mlir_op::<\"math.cbrt\", f32>(x)", "`cbrt` of `f32` is not supported yet"),
    ] {
        let sandbox = Sandbox::with(&[("a.rok", &kernel(work, 0))]);
        sandbox.run("rokc build a.rok --gpu=sm_80").exits(1).says(words).says("a.rok:12:");
    }
}

#[test]
fn a_type_that_a_device_lacks_is_an_error_at_the_call() {
    let op = |name: &str, ty: &str, operand: &str| {
        format!("__mlir_op::<{name:?}, __mlir_type<{ty:?}>>({operand})")
    };
    let load = |buffer: String| format!("__mlir_op::<\"memref.load\", f32>({buffer})");
    let cell = op("memref.alloca", "memref<f32>", "");
    let in_space = |space: u32| load(op("memref.memory_space_cast", &format!("memref<f32, {space}>"), &cell));
    for (work, words) in [
        (in_space(2), "address space 2"),
        (in_space(4), "address space 4"),
        (load(op("memref.alloca", "memref<f32, 3>", "")), "stack memory"),
        (
            format!(
                "__mlir_op::<\"arith.truncf\", f32>({})",
                op("math.absf", "f128", &op("arith.extf", "f128", "x"))
            ),
            "no `f128`",
        ),
        (format!("__mlir_op::<\"arith.sitofp\", f32>({})", op("arith.fptosi", "i128", "x")), "over 64 bits"),
    ] {
        let sandbox = Sandbox::with(&[("a.rok", &kernel(&work, 0))]);
        sandbox.run("rokc build a.rok --gpu=sm_80").exits(1).says(words).says("a.rok:12:");
    }
    for space in ["\"odd\"", "270"] {
        let work = load(op("memref.memory_space_cast", &format!("memref<f32, {space}>"), &cell));
        let sandbox = Sandbox::with(&[("a.rok", &kernel(&work, 0))]);
        sandbox.run("rokc build a.rok").exits(1).says("a number below 256").says("a.rok:5:");
    }
}

#[test]
fn a_kernel_cannot_call_a_function_value_of_the_host() {
    let source = r#"use rok::bare::mlir::{__mlir_op, __mlir_type};
        type I = __mlir_type<"index">;
        fn launch(work: fn()) { unsafe {
            let n = __mlir_op::<"arith.index_cast", I>(1);
            __mlir_op::<"gpu.launch", ()>(n, n, n, n, n, n, regions = [
                |_: I, _: I, _: I, _: I, _: I, _: I, _: I, _: I, _: I, _: I, _: I, _: I| {
                    work();
                    __mlir_op::<"gpu.terminator", ()>();
                },
            ]);
        } }
        launch(|| {});"#;
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    sandbox.run("rokc build a.rok --gpu=sm_80").exits(1).says("function value").says("a.rok:7:");
}

#[test]
fn ptx_needs_a_known_chip() {
    let sandbox = Sandbox::with(&[("a.rok", MATMUL)]);
    sandbox.run("rokc emit a.rok --emit=ptx").exits(2).says("--gpu=sm_80");
    sandbox.run("rokc build a.rok --gpu=sm_81").exits(2).says("sm_86");
}

fn built_with_stand_in(source: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("a.rok", source), ("driver.c", include_str!("stand_in_driver.c"))]);
    sandbox.run("cc -Wall -Werror -shared -fPIC driver.c -Wl,-soname,libcuda.so.1 -o libcuda.so.1").exits(0);
    sandbox.run("ln -s libcuda.so.1 libcuda.so").exits(0);
    let link = if source.contains("fn cuCtx") { " -L . -l cuda" } else { "" };
    sandbox.run(&format!("rokc build a.rok --gpu=sm_80 -C gpu-threshold=0 -o a{link}")).exits(0);
    sandbox
}

fn run(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Run {
    let mut command = sandbox.command("./a");
    sandbox.finish(command.env("LD_LIBRARY_PATH", sandbox.path("")).envs(variables.iter().copied()), "")
}

#[test]
fn the_driver_is_called_in_the_documented_order() {
    let sandbox = built_with_stand_in(BLOCK_SUM);
    let expected = [
        "cuInit 0",
        "cuDeviceGetCount",
        "cuDeviceGet 0",
        "cuDevicePrimaryCtxRetain 40",
        "cuMemAlloc_v2 1024",
        "cuMemAlloc_v2 16",
        "cuMemcpy 1024 to 0 from -1",
        "cuCtxSynchronize",
        "cuModuleLoadData",
        "cuModuleGetGlobal_v2 rok_log",
        "cuModuleGetFunction",
        "cuLaunchKernel grid 4 1 1, block 64 1 1, 256 shared",
        "cuCtxSynchronize",
        "cuMemcpy 16 to -1 from 1",
        "cuCtxSynchronize",
        "cuMemFree_v2 0",
        "cuMemFree_v2 1",
    ];
    assert_eq!(run(&sandbox, &[]).exits(0).stderr.lines().collect::<Vec<_>>(), expected);
    sandbox.run("rokc emit a.rok --gpu=sm_80 --emit=ptx").prints(&sandbox.read("loaded.ptx"));
}

#[test]
fn the_context_of_the_c_code_around_stays_current() {
    let declarations = r#"use rok::bare::ptr::{Ptr, addr_of};
        extern "C" {
            fn cuCtxPushCurrent_v2(context: usize) -> i32;
            fn cuCtxGetCurrent(context: Ptr<usize>) -> i32;
        }
        fn main() { unsafe {
            let current = 0usize;
            _ = cuCtxPushCurrent_v2(77);
            use_gpu();
            _ = cuCtxGetCurrent(addr_of(ref current));
            println(current);
        } }"#;
    let sandbox = built_with_stand_in(&(kernel("x", 0).replace("fn main", "fn use_gpu") + declarations));
    run(&sandbox, &[]).prints("2.5\n77\n");
}

#[test]
fn the_folder_for_a_real_gpu_tells_agreement_from_difference_and_from_no_driver() {
    let sandbox = built_with_stand_in(BLOCK_SUM);
    let build = || {
        let mut command = sandbox.command(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/test-gpu"));
        sandbox.finish(
            command
                .args(["folder", "sm_75", "block_sum", "full_block"])
                .env("ROKC", env!("CARGO_BIN_EXE_rokc")),
            "",
        )
    };
    let run_folder = || {
        sandbox.finish(sandbox.command("sh").arg("folder/run").env("LD_LIBRARY_PATH", sandbox.path("")), "")
    };
    build().exits(0).shows("gpu_block_sum").shows("gpu_full_block");
    build().exits(1).says("not empty");
    // The stand-in runs no kernel, so only a program that is built for the CPU can agree.
    sandbox.run("rokc build a.rok -o on_cpu").exits(0);
    std::fs::copy(sandbox.path("on_cpu"), sandbox.path("folder/gpu_block_sum.O2")).unwrap();
    run_folder().exits(1).shows("FAIL gpu_block_sum.O0").shows("ok   gpu_block_sum.O2").shows("1 passed");
    sandbox.write("libcuda.so.1", "not a library");
    run_folder().exits(2).says("Nothing was tested").says("cannot load NVIDIA's driver");
}

#[test]
fn each_failure_of_the_driver_ends_the_program_with_its_reason() {
    let sandbox = built_with_stand_in(BLOCK_SUM);
    for (failure, words) in [
        ("cuInit:100", "there is no NVIDIA GPU"),
        ("cuInit:35", "cannot start NVIDIA's driver: unknown error (CUDA error 35)"),
        ("cuDeviceGetCount:4", "cannot count the GPUs"),
        ("cuDeviceGet:101", "cannot open the GPU"),
        ("cuDevicePrimaryCtxRetain:2", "cannot open the GPU"),
        ("cuCtxPushCurrent_v2:4", "cannot use the GPU"),
        ("cuCtxPopCurrent_v2:4", "cannot restore"),
        ("cuMemAlloc_v2:2", "cannot allocate 1024 bytes on the GPU: out of memory"),
        ("cuMemcpy:2", "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"),
        ("cuMemcpy:1", "cannot copy 1024 bytes"),
        ("cuCtxSynchronize:700", "cannot copy 1024 bytes"),
        ("cuModuleLoadData:209", "cannot load the kernels"),
        ("cuModuleGetFunction:500", "cannot find a kernel"),
        ("cuLaunchKernel:701", "cannot launch a kernel"),
        ("cuMemFree_v2:1", "cannot free memory"),
    ] {
        run(&sandbox, &[("FAIL", failure)]).exits(101).says(words);
    }
    run(&sandbox, &[("DEVICES", "0")]).exits(101).says("there is no NVIDIA GPU");
    // Removing it would let a real driver be found.
    sandbox.write("libcuda.so.1", "not a library");
    run(&sandbox, &[]).exits(101).says("cannot load NVIDIA's driver").says("without `--gpu`");
}

#[test]
fn shared_memory_is_managed_and_much_workgroup_memory_is_asked_for() {
    let sandbox = built_with_stand_in(&kernel("x", 60_000));
    run(&sandbox, &[]).prints("2.5\n").says("cuMemAllocManaged 1\n").says("cuFuncSetAttribute 8 60000\n");
    run(&sandbox, &[("FAIL", "cuFuncSetAttribute:1")]).exits(101).says("60000 bytes of workgroup memory");
}

#[test]
fn cublas_is_given_each_layout_of_a_product() {
    let sandbox = built_with_stand_in(PRODUCTS);
    sandbox.write("blas.c", include_str!("stand_in_blas.c"));
    sandbox.run("cc -Wall -Werror -shared -fPIC blas.c -o libcublas.so.13").exits(0);
    // The stand-in for the driver runs no kernel, so the results can only be those of the calls.
    run(&sandbox, &[("ROK_GPU_STATS", "1")]).prints("checked\n").says("gpu: 0 launches");
}

/// The conformance suite would take a minute to verify each pass on these.
#[test]
fn tensor_ops_are_right_on_a_simulated_device() {
    let check = |source: &str, level: &str, expected: &str| {
        let command = format!("rokc run a.rok -q {level} --gpu=simulated -C gpu-threshold=0");
        Sandbox::with(&[("a.rok", source)]).run(&command).prints(expected);
    };
    check(TENSORS, "-O2", include_str!("gpu/gpu_tensors.stdout"));
    check(PRODUCTS, "-O0", include_str!("gpu/gpu_products.stdout"));
    for case in
        ["carried_by_loops", "layers", "layout", "no_elements", "partly_written_destinations", "reductions"]
    {
        let path = format!("{}/../../rok-tests/cases/tensor/{case}", env!("CARGO_MANIFEST_DIR"));
        let read = |extension: &str| std::fs::read_to_string(format!("{path}.{extension}")).unwrap();
        check(&read("rok"), "-O0", &read("stdout"));
    }
}

/// Runs the statements on a simulated GPU, with `x` as 256 KiB of ones.
fn simulated(statements: &str, variables: &[(&str, &str)]) -> Run {
    let source = format!(
        "use tensor::{{Dyn, Tensor}};
        type Matrix = Tensor<f32, (Dyn, Dyn)>;
        #[inline(never)]
        fn plus(left: Matrix, right: Matrix) -> Matrix {{ left + right }}
        fn main() {{
            let ones: List<f32> = List::new();
            for _ in 0..65536 {{ ones.push(1.0); }}
            let x = Matrix::from_list(ones, [black_box(256), 256]);
            {statements}
        }}"
    );
    let sandbox = Sandbox::with(&[("a.rok", &source)]);
    sandbox.run("rokc build a.rok -O2 --gpu=simulated -o a").exits(0);
    run(&sandbox, &[variables, &[("ROK_GPU_STATS", "1")]].concat())
}

#[test]
fn a_tensor_crosses_only_when_the_other_side_reads_it() {
    let statements =
        "let y = x; for _ in 0..10 { y = plus(y, x); } println(y[(0, 0)] + y[(9, 9)] + plus(y, y).sum());";
    let counts = "13 launches, 0 calls of cuBLAS, 262144 bytes uploaded, 262148 downloaded";
    simulated(statements, &[]).prints("1441814\n").says(counts);
}

#[test]
fn a_layer_norm_is_one_kernel() {
    let statements = "let gain = Tensor::<f32, (Dyn,)>::ones([256]);
        println(x.layer_norm(gain, gain)[(3, 4)]);";
    simulated(statements, &[]).prints("1\n").says("gpu: 1 launches");
}

#[test]
fn a_full_device_collects_garbage_and_then_moves_tensors_to_the_host() {
    let statements = "let kept: List<Matrix> = List::new();
        let y = x;
        for step in 0..40 { y = plus(y, x); if step % 4 == 0 { kept.push(y); } }
        let total = 0.0f32;
        for each in kept { total += plus(each, x)[(255, 255)]; }
        println(total);
        let tall = x.concat::<0, (Dyn, Dyn), (Dyn, Dyn)>(x);
        println(plus(tall, plus(tall, tall))[(0, 0)]);";
    let full = simulated(statements, &[("ROK_GPU_MEMORY", "1")]);
    assert_eq!(full.exits(101).says("cannot allocate 524288 bytes on the GPU").stdout, "210\n");
}

#[test]
fn a_growing_tensor_is_read_anew_after_each_append_and_each_collection() {
    let statements = "let wrong = 0;
        for round in 0..20 {
            let cache = Matrix::zeros([0, 256]);
            for step in 1..5 {
                let (older, rows) = (cache, Matrix::from_list(List::filled(65536, round as f32), [256, 256]));
                cache = cache.concat::<0>(rows);
                if plus(cache, cache)[(256 * step - 1, 255)] != ((2 * round) as f32) { wrong += 1; }
                if step > 1 && plus(older, older)[(0, 0)] != ((2 * round) as f32) { wrong += 1; }
            }
            rok::bare::gc::collect();
        }
        println(f\"{wrong} {x.len()}\");";
    simulated(statements, &[]).prints("0 65536\n").says("gpu: 140 launches");
}

#[test]
fn a_simulated_device_has_a_memory_of_its_own() {
    let not_shared = kernel("x", 0).replace(r#"attributes = { "hostShared": __mlir_attr::<"unit"> }"#, "");
    let past_the_end = BLOCK_SUM.replace("idx(4), one, one", "idx(5), one, one");
    assert_ne!(past_the_end, BLOCK_SUM);
    for source in [not_shared, past_the_end] {
        let sandbox = Sandbox::with(&[("a.rok", &source)]);
        sandbox.run("rokc run a.rok --gpu=simulated").says("invalid memory access");
    }
}

#[test]
#[ignore = "slow: `tools/test --all` runs it"]
fn tiny_language_models_are_right_on_a_simulated_device() {
    let (sandbox, root) = (Sandbox::with(&[]), concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let build =
        format!("rokc build {root}/examples/generate/main.rok -O2 --gpu=simulated -C gpu-threshold=0 -o a");
    sandbox.run(&build).exits(0);
    sandbox
        .run(&format!("/usr/bin/python3 -B {root}/compiler/rokc/tests/cli/models/check_generate.py ./a"))
        .exits(0);
}
