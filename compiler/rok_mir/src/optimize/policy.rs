//! Which calls are inlined here and not left to LLVM.

use rok_ir::{
    AutodiffOp, Body, Function, FunctionId, Inline, Linkage, MlirClass, MlirType, Op, Program, Type,
};

use crate::ssa::loop_headers;

/// Inlining such a function makes the program no larger than the call did.
const TRIVIAL_SIZE: usize = 10;
/// Left to itself, LLVM first turns the flag or the tag that such a function returns into arithmetic, which
/// defeats jump threading into the caller's branches.
const SMALL_SIZE: usize = 32;
/// For a function that is inlined to find out which closure it calls, for that closure, and for one
/// that LLVM would have to inline in any case.
const CLOSURE_SIZE: usize = 160;
/// For a function that is inlined so that tensor ops can fuse.
const FUSION_SIZE: usize = 600;

#[derive(Clone, Debug)]
pub struct Summary {
    pub size: usize,
    /// The parameters that are the code of a function value which it calls, or has another function call.
    pub called_params: Vec<usize>,
    is_one_block: bool,
    has_loop: bool,
    has_slots: bool,
    has_hatch: bool,
    has_regions: bool,
    has_tensors: bool,
    calls_a_value: bool,
    /// It asks for a derivative, or has another marker that cannot stand in a region.
    records: bool,
    /// It calls a function that is not optimized yet, which means a cycle in the call graph.
    is_recursive: bool,
    /// An `affine` op is valid only at some places, and an `alloca` in a loop would fill the stack.
    must_keep_its_shape: bool,
}

/// What is known at a call.
pub struct Call {
    pub is_for_speed: bool,
    /// The callee is the user's own.
    pub is_local: bool,
    pub is_in_region: bool,
    /// The callee was a function value, or is given one whose code is known.
    pub has_known_closure: bool,
}

pub fn is_tensor(ty: Type, mlir_types: &[MlirType]) -> bool {
    matches!(ty, Type::Mlir(id) if matches!(mlir_types[id.index()].class, MlirClass::Tensor(_)))
}

fn called_params(body: &Body, others: &[Option<Summary>]) -> Vec<usize> {
    let mut is_called = vec![false; body.value_types.len()];
    body.walk(|instruction| match &instruction.op {
        Op::CallIndirect { callee, c_signature: None, .. } => is_called[callee.index()] = true,
        // What is differentiated is a closure around the user's, which may be any parameter.
        Op::Autodiff { op: AutodiffOp::Record, .. } => is_called.fill(true),
        Op::Call { callee, arguments } => {
            let called = others[callee.index()].iter().flat_map(|callee| &callee.called_params);
            called.for_each(|index| is_called[arguments[*index].index()] = true);
        }
        _ => {}
    });
    let params = &body.blocks[0].params;
    (0..params.len()).filter(|index| is_called[params[*index].index()]).collect()
}

impl Summary {
    pub fn of(body: &Body, others: &[Option<Summary>], program: &Program) -> Summary {
        let mut summary = Summary {
            size: body.blocks.iter().map(|block| block.terminator.edges().len()).sum(),
            called_params: called_params(body, others),
            is_one_block: body.blocks.len() == 1,
            has_loop: loop_headers(&body.blocks).contains(&true),
            has_slots: false,
            has_hatch: false,
            has_regions: false,
            has_tensors: body.value_types.iter().any(|ty| is_tensor(*ty, &program.mlir_types)),
            calls_a_value: false,
            records: false,
            is_recursive: false,
            must_keep_its_shape: false,
        };
        let is_unfinished = |callee: FunctionId| {
            others[callee.index()].is_none() && program.functions[callee.index()].linkage == Linkage::Internal
        };
        body.walk(|instruction| {
            summary.note(&instruction.op);
            summary.is_recursive |=
                matches!(instruction.op, Op::Call { callee, .. } if is_unfinished(callee));
        });
        summary
    }

    fn note(&mut self, op: &Op) {
        self.size += usize::from(!matches!(op, Op::Constant(_) | Op::Undefined));
        match op {
            Op::SlotAddress(_) | Op::Variable { .. } => self.has_slots = true,
            Op::CallIndirect { c_signature: None, .. } => self.calls_a_value = true,
            Op::Autodiff { op: AutodiffOp::Record | AutodiffOp::Splat, .. } => self.records = true,
            Op::Hatch(hatch) => {
                self.has_hatch = true;
                self.has_regions |= hatch.regions.is_some();
                self.must_keep_its_shape |=
                    hatch.name.starts_with("affine.") || hatch.name.contains(".alloca");
            }
            _ => {}
        }
    }

    pub fn wants_if_conversion(&self) -> bool {
        self.has_tensors && self.has_hatch && !self.is_one_block && !self.must_keep_its_shape
    }

    pub fn is_worth_inlining(&self, callee: &Function, call: &Call) -> bool {
        if callee.inline == Inline::Never || callee.linkage != Linkage::Internal || self.must_keep_its_shape {
            return false;
        }
        if self.size <= TRIVIAL_SIZE && self.is_one_block && !self.has_slots && !self.has_hatch {
            return !callee.is_cold && (call.is_for_speed || !call.is_local);
        }
        if !call.is_for_speed || callee.is_cold || self.is_recursive {
            return false;
        }
        if call.is_in_region {
            // A region has no loops of MIR's own, and its iterations may run at once, so they cannot share a slot.
            return !self.has_loop && !self.has_slots && !self.records && self.size <= FUSION_SIZE;
        }
        if self.records && callee.inline == Inline::Always {
            // Its caller then knows which pullback it gets, and so can be differentiated in turn.
            return true;
        }
        let may_fuse = self.has_tensors || (self.has_regions && call.has_known_closure);
        let is_small = self.size <= SMALL_SIZE && !self.has_loop && !self.has_slots;
        let is_wanted = self.calls_a_value || call.has_known_closure || callee.inline == Inline::Always;
        is_small || (may_fuse && self.size <= FUSION_SIZE) || (is_wanted && self.size <= CLOSURE_SIZE)
    }
}
