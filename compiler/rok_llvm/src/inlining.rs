//! Keeps LLVM from inlining a whole program into one function, as its time grows with the square of a function's size.
//!
//! LLVM inlines any function that has one caller, however large that is already. So where a function would grow too
//! large, the calls that are in no loop stay calls, unless their callee is tiny.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::{CallSiteValue, FunctionValue};
use rustc_hash::FxHashMap;

use crate::raw::Block;

/// In instructions before optimization, as are the other sizes.
const MAX_CALLER: usize = 8000;
const TINY: usize = 40;

/// About the largest function with several callers that LLVM inlines.
const MAX_COPIED: usize = 300;

struct Call<'m> {
    site: CallSiteValue<'m>,
    block: usize,
    callee: usize,
}

pub fn limit_inlining(module: &Module) {
    let [never, always] = ["noinline", "alwaysinline"].map(Attribute::get_named_enum_kind_id);
    let functions: Vec<_> =
        module.get_functions().filter(|function| function.count_basic_blocks() > 0).collect();
    let has = |function: usize, kind| {
        functions[function].get_enum_attribute(AttributeLoc::Function, kind).is_some()
    };
    let numbers: FxHashMap<_, _> = functions.iter().copied().zip(0..).collect();
    let calls: Vec<_> = functions.iter().map(|function| calls_in(*function, &numbers)).collect();
    let callees: Vec<Vec<usize>> =
        calls.iter().map(|calls| calls.iter().map(|call| call.callee).collect()).collect();
    let mut callers = vec![0; functions.len()];
    callees.iter().flatten().for_each(|callee| callers[*callee] += 1);

    // What a call of each function adds to its caller.
    let mut growth = vec![0; functions.len()];
    for caller in postorder(&callees, 0..functions.len()).concat() {
        let own: usize = Block::all_of(functions[caller]).map(|block| block.instructions().count()).sum();
        let mut size = own + callees[caller].iter().map(|callee| growth[*callee]).sum::<usize>();
        if size > MAX_CALLER {
            let is_in_loop = blocks_in_loops(functions[caller]);
            for &Call { site, block, callee } in &calls[caller] {
                if !is_in_loop[block] && growth[callee] > TINY && !has(callee, always) {
                    site.add_attribute(
                        AttributeLoc::Function,
                        module.get_context().create_enum_attribute(never, 0),
                    );
                    size -= growth[callee];
                }
            }
        }
        if !has(caller, never) && (callers[caller] == 1 || size <= MAX_COPIED) {
            growth[caller] = size;
        }
    }
}

fn calls_in<'m>(function: FunctionValue<'m>, numbers: &FxHashMap<FunctionValue<'m>, usize>) -> Vec<Call<'m>> {
    let blocks = function.get_basic_block_iter().enumerate();
    let instructions =
        blocks.flat_map(|(number, block)| block.get_instructions().map(move |each| (number, each)));
    let call = |(block, instruction)| {
        let site = CallSiteValue::try_from(instruction).ok()?;
        Some(Call { site, block, callee: *numbers.get(&site.get_called_fn_value()?)? })
    };
    instructions.filter_map(call).collect()
}

/// By Kosaraju's algorithm for strongly connected components.
fn blocks_in_loops(function: FunctionValue) -> Vec<bool> {
    let numbers: FxHashMap<Block, usize> = Block::all_of(function).zip(0..).collect();
    let numbered = |block: Block| block.successors().iter().map(|next| numbers[next]).collect();
    let successors: Vec<Vec<usize>> = Block::all_of(function).map(numbered).collect();
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (block, nexts) in successors.iter().enumerate() {
        nexts.iter().for_each(|next| predecessors[*next].push(block));
    }
    let order = postorder(&successors, 0..successors.len()).concat();
    let mut is_in_loop = vec![false; successors.len()];
    for component in postorder(&predecessors, order.into_iter().rev()) {
        for &block in &component {
            is_in_loop[block] = component.len() > 1 || successors[block].contains(&block);
        }
    }
    is_in_loop
}

/// For each root, the nodes that it is the first to reach, each after those that it leads to.
fn postorder(edges: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut is_seen = vec![false; edges.len()];
    let mut is_new = |node: usize| !std::mem::replace(&mut is_seen[node], true);
    let search = |root: usize| {
        let (mut order, mut path) =
            (Vec::new(), Vec::from_iter(is_new(root).then(|| (root, edges[root].iter()))));
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|next| is_new(**next)) {
                Some(&next) => path.push((next, edges[next].iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order
    };
    roots.map(search).collect()
}

#[test]
fn a_huge_function_keeps_only_the_large_calls_that_are_in_no_loop() {
    let large = format!("define internal void @large() {{\n{}ret void\n}}", "fence seq_cst\n".repeat(100));
    let kept = |calls: usize| {
        let straight = "call void @large()\ncall void @tiny()\n".repeat(calls);
        let text = format!(
            "{large}\ndefine internal void @tiny() {{ ret void }}
            define void @main(i1 %again) {{
                br label %loop
            loop:
                call void @large()
                br i1 %again, label %loop, label %rest
            rest:
                {straight} ret void
            }}\0"
        );
        let buffer =
            inkwell::memory_buffer::MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "test");
        let context = inkwell::context::Context::create();
        let module = context.create_module_from_ir(buffer).unwrap();
        limit_inlining(&module);
        let printed = module.print_to_string().to_string();
        ["@large() #", "@tiny() #"].map(|call| printed.matches(call).count())
    };
    assert_eq!((kept(10), kept(100)), ([0, 0], [100, 0]));
}
