//! Read-only views of LLVM IR. inkwell's own views panic on types that it does not know.

use std::iter::successors;
use std::marker::PhantomData;

use inkwell::AddressSpace;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMOpcode, LLVMTypeKind};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, FunctionValue};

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

    pub fn is_pointer(self) -> bool {
        // SAFETY: the value is alive.
        unsafe { llvm::LLVMGetTypeKind(llvm::LLVMTypeOf(self.0)) == LLVMTypeKind::LLVMPointerTypeKind }
    }

    pub fn is_intrinsic(self) -> bool {
        // SAFETY: the value is alive, and the second call accepts any function.
        unsafe { !llvm::LLVMIsAFunction(self.0).is_null() && llvm::LLVMGetIntrinsicID(self.0) != 0 }
    }
}

/// Makes each pointer live just after its call, with empty assembly. `llvm.fake.use` would not do: the code
/// generator lifts it out of loops.
pub fn add_empty_uses<'m>(module: &'m Module, uses: &[(Value<'m>, Value<'m>)]) {
    let context = module.get_context();
    let ty = context.void_type().fn_type(&[context.ptr_type(AddressSpace::default()).into()], false);
    let assembly = context.create_inline_asm(ty, String::new(), "r".into(), true, false, None, false);
    let builder = context.create_builder();
    let (builder, ty, assembly) = (builder.as_mut_ptr(), ty.as_type_ref(), assembly.as_value_ref());
    for (call, Value(value, _)) in uses {
        // SAFETY: a call is never last in its block, and the assembly takes one pointer.
        unsafe {
            llvm::LLVMPositionBuilderBefore(builder, llvm::LLVMGetNextInstruction(call.0));
            llvm::LLVMBuildCall2(builder, ty, assembly, [*value].as_mut_ptr(), 1, c"".as_ptr());
        }
    }
}

pub fn buffer_bytes<'b>(buffer: &'b MemoryBuffer) -> &'b [u8] {
    let raw = buffer.as_mut_ptr();
    // SAFETY: the buffer owns this many bytes for as long as it is borrowed.
    unsafe { std::slice::from_raw_parts(llvm::LLVMGetBufferStart(raw).cast(), llvm::LLVMGetBufferSize(raw)) }
}
