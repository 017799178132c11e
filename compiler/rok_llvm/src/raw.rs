//! Views of LLVM IR, and the few edits that keep bases alive. inkwell's own views panic on types that it does not know.

use std::iter::successors;
use std::marker::PhantomData;

use inkwell::AddressSpace;
use inkwell::builder::Builder;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMOpcode, LLVMTypeKind};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::types::{AsTypeRef, FunctionType};
use inkwell::values::{AsValueRef, BasicValueEnum, FunctionValue, InstructionValue, PointerValue};

/// A value of a module that outlives `'m`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m>(LLVMBasicBlockRef, PhantomData<&'m ()>);

impl<'m> Block<'m> {
    pub fn all_of(function: FunctionValue<'m>) -> impl Iterator<Item = Self> {
        function.get_basic_block_iter().map(|block| Self(block.as_mut_ptr(), PhantomData))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'m>> {
        // SAFETY: the block is alive.
        let first = Value::new(unsafe { llvm::LLVMGetFirstInstruction(self.0) });
        // SAFETY: each value is an instruction of the block.
        successors(first, |last| Value::new(unsafe { llvm::LLVMGetNextInstruction(last.0) }))
    }

    pub fn successors(self) -> Vec<Self> {
        // SAFETY: a block of a valid module ends in a terminator.
        unsafe {
            let terminator = llvm::LLVMGetBasicBlockTerminator(self.0);
            let successor = |index| Self(llvm::LLVMGetSuccessor(terminator, index), PhantomData);
            (0..llvm::LLVMGetNumSuccessors(terminator)).map(successor).collect()
        }
    }
}

impl<'m> Value<'m> {
    fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub fn of(instruction: InstructionValue<'m>) -> Self {
        Self(instruction.as_value_ref(), PhantomData)
    }

    pub fn raw(self) -> LLVMValueRef {
        self.0
    }

    /// Absent for anything but an instruction.
    pub fn opcode(self) -> Option<LLVMOpcode> {
        // SAFETY: the value is alive, and is asked for its opcode only if it is an instruction.
        unsafe { Self::new(llvm::LLVMIsAInstruction(self.0)).map(|_| llvm::LLVMGetInstructionOpcode(self.0)) }
    }

    /// Empty for anything but an instruction.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Self> {
        // SAFETY: every instruction has a list of operands.
        let count = self.opcode().map_or(0, |_| unsafe { llvm::LLVMGetNumOperands(self.0) });
        // SAFETY: the index is within that list.
        (0..count as u32).filter_map(move |index| Self::new(unsafe { llvm::LLVMGetOperand(self.0, index) }))
    }

    /// The new operand has the type of the old, and is defined wherever that is.
    pub fn set_operand(self, index: usize, operand: Self) {
        // SAFETY: both values are alive, and callers take the index from `operands`.
        unsafe { llvm::LLVMSetOperand(self.0, index as u32, operand.0) }
    }

    /// Puts a copy of an instruction just before it.
    pub fn duplicate(self) -> Self {
        // SAFETY: the instruction is alive and in a block, which then owns the copy.
        unsafe {
            let copy = llvm::LLVMInstructionClone(self.0);
            let builder = llvm::LLVMCreateBuilderInContext(llvm::LLVMGetTypeContext(llvm::LLVMTypeOf(copy)));
            llvm::LLVMPositionBuilderBefore(builder, self.0);
            llvm::LLVMInsertIntoBuilder(builder, copy);
            llvm::LLVMDisposeBuilder(builder);
            Self(copy, PhantomData)
        }
    }

    pub fn is_constant(self) -> bool {
        // SAFETY: the value is alive.
        unsafe { llvm::LLVMIsConstant(self.0) != 0 }
    }

    pub fn is_non_negative_constant(self) -> bool {
        // SAFETY: the value is alive, and is read as an integer only if it is one of at most 64 bits.
        unsafe {
            !llvm::LLVMIsAConstantInt(self.0).is_null()
                && llvm::LLVMGetIntTypeWidth(llvm::LLVMTypeOf(self.0)) <= 64
                && llvm::LLVMConstIntGetSExtValue(self.0) >= 0
        }
    }

    /// In the default address space, where the collector's memory is.
    pub fn is_pointer(self) -> bool {
        // SAFETY: the value is alive, and only a pointer type is asked for its address space.
        unsafe {
            let ty = llvm::LLVMTypeOf(self.0);
            llvm::LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMPointerTypeKind
                && llvm::LLVMGetPointerAddressSpace(ty) == 0
        }
    }

    /// Absent unless it is a `<1 x i1>`, or an array of them, as a vector of several dimensions is.
    pub fn as_one_lane_masks(self) -> Option<BasicValueEnum<'m>> {
        // SAFETY: the value is alive, only an array is asked for its elements, and inkwell knows such types.
        unsafe {
            let mut ty = llvm::LLVMTypeOf(self.0);
            while llvm::LLVMGetTypeKind(ty) == LLVMTypeKind::LLVMArrayTypeKind {
                ty = llvm::LLVMGetElementType(ty);
            }
            let mask = llvm::LLVMVectorType(llvm::LLVMInt1TypeInContext(llvm::LLVMGetTypeContext(ty)), 1);
            (ty == mask).then(|| BasicValueEnum::new(self.0))
        }
    }

    pub fn is_intrinsic(self) -> bool {
        // SAFETY: the value is alive, and the second call accepts any function.
        unsafe { !llvm::LLVMIsAFunction(self.0).is_null() && llvm::LLVMGetIntrinsicID(self.0) != 0 }
    }
}

/// Makes pointers live at chosen places, with empty assembly. `llvm.fake.use` would not do: the code generator
/// lifts it out of loops.
pub struct EmptyUses<'m> {
    builder: Builder<'m>,
    ty: FunctionType<'m>,
    assembly: PointerValue<'m>,
}

impl<'m> EmptyUses<'m> {
    pub fn new(module: &Module<'m>) -> Self {
        let context = module.get_context();
        let ty = context.void_type().fn_type(&[context.ptr_type(AddressSpace::default()).into()], false);
        let assembly = context.create_inline_asm(ty, String::new(), "r".into(), true, false, None, false);
        Self { builder: context.create_builder(), ty, assembly }
    }

    /// Or just before it, if it ends its block. It is not a `phi`.
    pub fn add_after(&self, instruction: Value<'m>, pointer: Value<'m>) {
        // SAFETY: the instruction is alive.
        let next = Value::new(unsafe { llvm::LLVMGetNextInstruction(instruction.0) });
        self.add_before(next.unwrap_or(instruction), pointer.0);
    }

    /// The use is in `to`, through a `phi`, since the pointer may not exist on the other ways there.
    pub fn add_on_edge(
        &self,
        from: Block<'m>,
        to: Block<'m>,
        predecessors: impl Iterator<Item = Block<'m>>,
        pointer: Value<'m>,
    ) {
        let is_body = |instruction: &Value| instruction.opcode() != Some(LLVMOpcode::LLVMPHI);
        let Some(first) = to.instructions().find(is_body) else { return };
        let builder = self.builder.as_mut_ptr();
        // SAFETY: the `phi` goes after the others, and gets one value of its type for each incoming edge.
        unsafe {
            let ty = llvm::LLVMTypeOf(pointer.0);
            llvm::LLVMPositionBuilderBefore(builder, first.0);
            let phi = llvm::LLVMBuildPhi(builder, ty, c"".as_ptr());
            for mut block in predecessors {
                let mut value = if block == from { pointer.0 } else { llvm::LLVMGetPoison(ty) };
                llvm::LLVMAddIncoming(phi, &raw mut value, &raw mut block.0, 1);
            }
            self.add_before(first, phi);
        }
    }

    fn add_before(&self, instruction: Value<'m>, mut pointer: LLVMValueRef) {
        let (builder, ty) = (self.builder.as_mut_ptr(), self.ty.as_type_ref());
        // SAFETY: the assembly takes one pointer.
        unsafe {
            llvm::LLVMPositionBuilderBefore(builder, instruction.0);
            llvm::LLVMBuildCall2(
                builder,
                ty,
                self.assembly.as_value_ref(),
                &raw mut pointer,
                1,
                c"".as_ptr(),
            );
        }
    }
}

pub fn buffer_bytes<'b>(buffer: &'b MemoryBuffer) -> &'b [u8] {
    let raw = buffer.as_mut_ptr();
    // SAFETY: the buffer owns this many bytes for as long as it is borrowed.
    unsafe { std::slice::from_raw_parts(llvm::LLVMGetBufferStart(raw).cast(), llvm::LLVMGetBufferSize(raw)) }
}
