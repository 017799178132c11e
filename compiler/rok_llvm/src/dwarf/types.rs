//! The debugger's types, as LLVM's metadata.

use std::ptr::null_mut;

use inkwell::llvm_sys::debuginfo as di;
use inkwell::llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};
use rok_ir::{DebugMember, DebugType, DebugTypeId, DebugTypeKind, Encoding};

const DW_TAG_STRUCTURE_TYPE: u32 = 0x13;

pub(super) struct Types<'a> {
    builder: LLVMDIBuilderRef,
    types: &'a [DebugType],
    /// For a record it is a placeholder until the end, so that types can refer to themselves.
    made: Vec<Option<LLVMMetadataRef>>,
    records: Vec<(DebugTypeId, &'a [DebugMember])>,
}

impl<'a> Types<'a> {
    pub fn new(builder: LLVMDIBuilderRef, types: &'a [DebugType]) -> Self {
        Types { builder, types, made: vec![None; types.len()], records: vec![] }
    }

    pub fn get(&mut self, id: DebugTypeId) -> LLVMMetadataRef {
        let made = self.made[id.index()].unwrap_or_else(|| self.make(id));
        *self.made[id.index()].insert(made)
    }

    fn make(&mut self, id: DebugTypeId) -> LLVMMetadataRef {
        let DebugType { name, size, kind } = &self.types[id.index()];
        let (builder, text, length, bits) = (self.builder, name.as_ptr().cast(), name.len(), 8 * size);
        // SAFETY: all the metadata is the builder's own, and each text and each list comes with its length.
        unsafe {
            match kind {
                DebugTypeKind::Scalar(encoding) => {
                    di::LLVMDIBuilderCreateBasicType(builder, text, length, bits, code(*encoding), 0)
                }
                DebugTypeKind::Pointer(target) => {
                    di::LLVMDIBuilderCreatePointerType(builder, self.get(*target), bits, 0, 0, text, length)
                }
                DebugTypeKind::Array { element, length } => {
                    let mut range = di::LLVMDIBuilderGetOrCreateSubrange(builder, 0, *length as i64);
                    di::LLVMDIBuilderCreateArrayType(builder, bits, 0, self.get(*element), &raw mut range, 1)
                }
                DebugTypeKind::Enumeration(cases) => {
                    let case = |(name, value): &(String, u64)| {
                        di::LLVMDIBuilderCreateEnumerator(
                            builder,
                            name.as_ptr().cast(),
                            name.len(),
                            *value as i64,
                            1,
                        )
                    };
                    let mut cases: Vec<_> = cases.iter().map(case).collect();
                    let tag = di::LLVMDIBuilderCreateBasicType(
                        builder,
                        c"tag".as_ptr(),
                        3,
                        bits,
                        code(Encoding::Unsigned),
                        0,
                    );
                    let (list, count) = (cases.as_mut_ptr(), cases.len() as u32);
                    di::LLVMDIBuilderCreateEnumerationType(
                        builder,
                        null_mut(),
                        text,
                        length,
                        null_mut(),
                        0,
                        bits,
                        0,
                        list,
                        count,
                        tag,
                    )
                }
                DebugTypeKind::Record(members) => {
                    self.records.push((id, members));
                    let (tag, none) = (DW_TAG_STRUCTURE_TYPE, null_mut());
                    di::LLVMDIBuilderCreateReplaceableCompositeType(
                        builder,
                        tag,
                        text,
                        length,
                        none,
                        none,
                        0,
                        0,
                        bits,
                        0,
                        0,
                        c"".as_ptr(),
                        0,
                    )
                }
            }
        }
    }

    /// Replaces the placeholders. LLVM may then merge equal metadata, so none that was made before is used again.
    pub fn finish(mut self) {
        let mut replacements = vec![];
        while let Some((id, members)) = self.records.pop() {
            let mut members: Vec<_> = members.iter().map(|member| self.member(member)).collect();
            let (DebugType { name, size, .. }, key, none) =
                (&self.types[id.index()], id.0.to_string(), null_mut());
            let (text, list, count) = (name.as_ptr().cast(), members.as_mut_ptr(), members.len() as u32);
            // SAFETY: as in `make`. The key keeps LLVM from merging two records.
            let record = unsafe {
                di::LLVMDIBuilderCreateStructType(
                    self.builder,
                    none,
                    text,
                    name.len(),
                    none,
                    0,
                    8 * size,
                    0,
                    0,
                    none,
                    list,
                    count,
                    0,
                    none,
                    key.as_ptr().cast(),
                    key.len(),
                )
            };
            replacements.push((self.get(id), record));
        }
        // SAFETY: each placeholder is replaced once.
        replacements
            .into_iter()
            .for_each(|(old, new)| unsafe { di::LLVMMetadataReplaceAllUsesWith(old, new) });
    }

    fn member(&mut self, DebugMember { name, offset, ty }: &DebugMember) -> LLVMMetadataRef {
        let (bits, text, none) = (8 * self.types[ty.index()].size, name.as_ptr().cast(), null_mut());
        let ty = self.get(*ty);
        // SAFETY: as in `make`.
        unsafe {
            di::LLVMDIBuilderCreateMemberType(
                self.builder,
                none,
                text,
                name.len(),
                none,
                0,
                bits,
                0,
                8 * offset,
                0,
                ty,
            )
        }
    }
}

/// DWARF's `DW_ATE_` constant.
fn code(encoding: Encoding) -> u32 {
    match encoding {
        Encoding::Bool => 0x02,
        Encoding::Float => 0x04,
        Encoding::Signed => 0x05,
        Encoding::Unsigned => 0x07,
        Encoding::Char => 0x10,
    }
}
