//! Describes the user's functions to a debugger, with their variables. MLIR has given every function its lines, in a
//! compile unit that holds nothing else. The user's move to a second one.

mod types;

use std::cmp::Reverse;
use std::ptr::null_mut;

use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::debuginfo::{self as di, LLVMDWARFEmissionKind, LLVMDWARFSourceLanguage};
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMDIBuilderRef, LLVMMetadataRef, LLVMValueRef};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue};
use rok_diagnostics::Span;
use rok_ir::{CodegenOptions, Function, OptLevel, Program, VARIABLE_MARKER, Variable};
use rustc_hash::FxHashMap;

use crate::raw::{Block, Value};

/// Each `let` opens a scope within the last, and LLVM walks them by recursion.
const MAX_SCOPE_DEPTH: usize = 200;
const DW_OP_DEREF: u64 = 0x06;

/// A line and a column.
type Place = (u32, u32);

struct Describer<'a> {
    program: &'a Program,
    context: LLVMContextRef,
    builder: LLVMDIBuilderRef,
    is_optimized: bool,
    types: types::Types<'a>,
}

/// A call of [`VARIABLE_MARKER`].
struct Marker<'a> {
    call: LLVMValueRef,
    variable: &'a Variable,
}

pub fn describe_user_functions(module: &Module, program: &Program, options: &CodegenOptions) {
    let folder = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
    let (root, producer, is_optimized) = (&options.root_file, "rokc", options.level != OptLevel::O0);
    // SAFETY: the module is alive, and each text comes with its length.
    let builder = unsafe {
        let builder = di::LLVMCreateDIBuilder(module.as_mut_ptr());
        let file = di::LLVMDIBuilderCreateFile(
            builder,
            root.as_ptr().cast(),
            root.len(),
            folder.as_ptr().cast(),
            folder.len(),
        );
        // DWARF has no code for rok. As Rust, its types, tuples and strings are printed much as they are written.
        let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageRust;
        let (kind, none) = (LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull, c"".as_ptr());
        let (name, length) = (producer.as_ptr().cast(), producer.len());
        di::LLVMDIBuilderCreateCompileUnit(
            builder,
            language,
            file,
            name,
            length,
            is_optimized.into(),
            none,
            0,
            0,
            none,
            0,
            kind,
            0,
            0,
            0,
            none,
            0,
            none,
            0,
        );
        builder
    };
    let (context, types) = (module.get_context().raw(), types::Types::new(builder, &program.debug.types));
    let mut describer = Describer { program, context, builder, is_optimized, types };
    let (calls, mut markers) = find_markers(module, program);
    for function in program.functions.iter().filter(|it| program.debug.user_files.contains(&it.span.file)) {
        if let Some(definition) = module.get_function(&function.symbol) {
            describer.function(
                function,
                definition,
                markers.remove(&definition.as_value_ref()).unwrap_or_default(),
            );
        }
    }
    describer.types.finish();
    // SAFETY: each call is erased once and has no result, and the builder is not used again.
    unsafe {
        calls.into_iter().for_each(|call| llvm::LLVMInstructionEraseFromParent(call));
        di::LLVMDIBuilderFinalize(builder);
        di::LLVMDisposeDIBuilder(builder);
    }
}

/// All the calls, and those of each function in the order of their variables.
fn find_markers<'a>(
    module: &Module,
    program: &'a Program,
) -> (Vec<LLVMValueRef>, FxHashMap<LLVMValueRef, Vec<Marker<'a>>>) {
    let (mut calls, mut by_function) = (vec![], FxHashMap::<_, Vec<_>>::default());
    let Some(marker) = module.get_function(VARIABLE_MARKER) else { return (calls, by_function) };
    // SAFETY: each use of the marker is a call within a function, whose second argument is a constant.
    unsafe {
        let mut used = llvm::LLVMGetFirstUse(marker.as_value_ref());
        while !used.is_null() {
            calls.push(llvm::LLVMGetUser(used));
            used = llvm::LLVMGetNextUse(used);
        }
        let number =
            |call: LLVMValueRef| llvm::LLVMConstIntGetZExtValue(llvm::LLVMGetOperand(call, 1)) as usize;
        calls.sort_by_key(|call| number(*call));
        for &call in &calls {
            let function = llvm::LLVMGetBasicBlockParent(llvm::LLVMGetInstructionParent(call));
            by_function
                .entry(function)
                .or_default()
                .push(Marker { call, variable: &program.debug.variables[number(call)] });
        }
    }
    (calls, by_function)
}

impl Describer<'_> {
    fn place(&self, span: Span, offset: u32) -> Place {
        self.program.files.get(span.file.0 as usize).map_or((0, 0), |file| file.line_and_column(offset))
    }

    fn function(&mut self, function: &Function, definition: FunctionValue, markers: Vec<Marker>) {
        let name = function.symbol.strip_prefix("pkg::").unwrap_or(&function.symbol);
        let line = self.place(function.span, function.span.start).0;
        // SAFETY: the function is alive, its subprogram is read only if it has one, and the name has that length.
        let (file, subprogram) = unsafe {
            let old = di::LLVMGetSubprogram(definition.as_value_ref());
            if old.is_null() || definition.count_basic_blocks() == 0 {
                return;
            }
            let file = di::LLVMDIScopeGetFile(old);
            let ty = di::LLVMDIBuilderCreateSubroutineType(self.builder, file, null_mut(), 0, 0);
            let (text, length, is_optimized) = (name.as_ptr().cast(), name.len(), self.is_optimized.into());
            let new = di::LLVMDIBuilderCreateFunction(
                self.builder,
                file,
                text,
                length,
                c"".as_ptr(),
                0,
                file,
                line,
                ty,
                0,
                1,
                line,
                0,
                is_optimized,
            );
            di::LLVMSetSubprogram(definition.as_value_ref(), new);
            (file, new)
        };
        let scopes = self.declare_all(file, subprogram, markers);
        for instruction in Block::all_of(definition).flat_map(Block::instructions) {
            self.relocate(instruction, file, &scopes);
        }
    }

    /// Gives the scope from each place on, in order.
    fn declare_all(
        &mut self,
        file: LLVMMetadataRef,
        subprogram: LLVMMetadataRef,
        mut markers: Vec<Marker>,
    ) -> Vec<(Place, LLVMMetadataRef)> {
        const EVERYWHERE: (Place, Place) = ((0, 0), (u32::MAX, 0));
        let extent = |it: &Marker| {
            it.variable.scope.map_or(EVERYWHERE, |it| (self.place(it, it.start), self.place(it, it.end)))
        };
        let mut sorted: Vec<_> = markers.drain(..).map(|marker| (extent(&marker), marker)).collect();
        sorted.sort_by_key(|((start, end), _)| (*start, Reverse(*end)));
        let (mut open, mut scopes) = (vec![(EVERYWHERE, subprogram)], vec![(EVERYWHERE.0, subprogram)]);
        let close_before = |open: &mut Vec<((Place, Place), _)>, scopes: &mut Vec<_>, place: Place| {
            while let [.., (_, outer), ((_, end), _)] = open[..]
                && end <= place
            {
                scopes.push((end, outer));
                open.pop();
            }
        };
        let mut parameters = 0;
        for ((start, end), marker) in sorted {
            close_before(&mut open, &mut scopes, start);
            let (around, mut scope) = open[open.len() - 1];
            if around != (start, end) && open.len() < MAX_SCOPE_DEPTH {
                // SAFETY: the scope and the file are the builder's own.
                scope = unsafe {
                    di::LLVMDIBuilderCreateLexicalBlock(self.builder, scope, file, start.0, start.1)
                };
                open.push(((start, end.min(around.1)), scope));
                scopes.push((start, scope));
            }
            let is_parameter = marker.variable.is_parameter && scope == subprogram;
            parameters += u32::from(is_parameter);
            self.declare(&marker, file, scope, is_parameter.then_some(parameters));
        }
        close_before(&mut open, &mut scopes, EVERYWHERE.1);
        scopes
    }

    fn declare(
        &mut self,
        marker: &Marker,
        file: LLVMMetadataRef,
        scope: LLVMMetadataRef,
        position: Option<u32>,
    ) {
        let Variable { name, span, ty, offsets, .. } = marker.variable;
        let ((line, column), ty) = (self.place(*span, span.start), self.types.get(*ty));
        let (builder, text, length) = (self.builder, name.as_ptr().cast(), name.len());
        let mut steps = Vec::from_iter(offsets.is_none().then_some(DW_OP_DEREF));
        // SAFETY: the metadata is the builder's own, and the marker's first argument is the variable's slot.
        unsafe {
            let variable = match position {
                Some(number) => di::LLVMDIBuilderCreateParameterVariable(
                    builder, scope, text, length, number, file, line, ty, 0, 0,
                ),
                None => {
                    di::LLVMDIBuilderCreateAutoVariable(builder, scope, text, length, file, line, ty, 0, 0, 0)
                }
            };
            let path = di::LLVMDIBuilderCreateExpression(builder, steps.as_mut_ptr(), steps.len());
            let location =
                di::LLVMDIBuilderCreateDebugLocation(self.context, line, column, scope, null_mut());
            let slot = llvm::LLVMGetOperand(marker.call, 0);
            di::LLVMDIBuilderInsertDeclareRecordBefore(builder, slot, variable, path, location, marker.call);
        }
    }

    /// Moves the instruction's location to the scope that holds it.
    fn relocate(&self, instruction: Value, file: LLVMMetadataRef, scopes: &[(Place, LLVMMetadataRef)]) {
        // SAFETY: the instruction is alive, and a location is read only if there is one.
        unsafe {
            let mut old = di::LLVMInstructionGetDebugLoc(instruction.raw());
            if old.is_null() {
                return;
            }
            while !di::LLVMDILocationGetInlinedAt(old).is_null() {
                old = di::LLVMDILocationGetInlinedAt(old);
            }
            let place = (di::LLVMDILocationGetLine(old), di::LLVMDILocationGetColumn(old));
            let scope = match di::LLVMDIScopeGetFile(di::LLVMDILocationGetScope(old)) {
                own if own == file => scopes[scopes.partition_point(|(start, _)| *start <= place) - 1].1,
                other => di::LLVMDIBuilderCreateLexicalBlockFile(self.builder, scopes[0].1, other, 0),
            };
            let new = di::LLVMDIBuilderCreateDebugLocation(self.context, place.0, place.1, scope, null_mut());
            di::LLVMInstructionSetDebugLoc(instruction.raw(), new);
        }
    }
}
