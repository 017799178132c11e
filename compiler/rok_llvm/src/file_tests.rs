//! Runs each `tests/passes/PASS/NAME.ll` through that pass alone.

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::passes::PassBuilderOptions;
use rok_ir::OptLevel;
use rok_target::Target;

use crate::{cpu, keep_bases, mask_arguments, optimize, vector_math};

#[test]
fn passes() {
    rok_filetest::check(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes"), "ll", |pass, text| {
        let (context, mut target) = (Context::create(), Target::default());
        let buffer = MemoryBuffer::create_from_memory_range_copy(format!("{text}\0").as_bytes(), "test");
        let module = context.create_module_from_ir(buffer).unwrap();
        match pass {
            "attributes" => {
                target.set_feature("avx2", true).unwrap();
                optimize::add_attributes(&module, &target, OptLevel::Size);
            }
            "index_checks" => {
                let machine = cpu::target_machine(&target, OptLevel::O2).unwrap();
                module
                    .run_passes(optimize::SPLIT_OFF_INDEX_CHECKS, &machine, PassBuilderOptions::create())
                    .unwrap();
            }
            "keep_bases" => keep_bases::keep_bases_alive(&module),
            "mask_arguments" => mask_arguments::rebuild_one_lane_masks(&module).unwrap(),
            "vector_math" => vector_math::use_vector_math(&module, &target).unwrap(),
            _ => panic!("there is no pass `{pass}`"),
        }
        module.verify().unwrap();
        let printed = module.print_to_string().to_string();
        // The first lines only name the module.
        printed.split_once("\n\n").unwrap().1.to_owned()
    });
}
