//! Constants, statics, strings and source locations as global data.

use std::rc::Rc;

use indexmap::IndexSet;
use rok_diagnostics::{Diagnostic, FileId, Span};
use rok_hir::{DefId, Name};
use rok_ir::{Address, Global, GlobalData, GlobalId, SourceLines};
use rok_types::constant::Value;
use rok_types::{Instance, Ty};
use rustc_hash::FxHashMap;

use super::encoding::zeroed;
use super::{Failure, Request, Session};
use crate::layout::POINTER_SIZE;

/// A value as the bytes that it has in memory.
pub struct Constant {
    pub data: GlobalData,
    /// Present for a value that is too large to be scalars.
    pub global: Option<GlobalId>,
}

#[derive(Default)]
pub(super) struct Data {
    read_only: FxHashMap<(GlobalData, u64), GlobalId>,
    constants: FxHashMap<Instance, Option<Rc<Constant>>>,
    /// Statics that are written: by C, or on their first use.
    variables: FxHashMap<DefId, GlobalId>,
    c_variables: FxHashMap<Name, GlobalId>,
    /// The files that locations name, and the table of their paths.
    located_files: IndexSet<FileId>,
    path_table: Option<GlobalId>,
    sources: rok_diagnostics::SourceFiles,
}

const OF_STATIC: &str = "::static::";

/// The path of the static that a global holds, if that is computed when the program runs.
pub fn static_path(global: &Global) -> Option<&str> {
    global.symbol.split_once(OF_STATIC).map(|(_, path)| path)
}

impl Session<'_> {
    fn add_global(&mut self, global: Global) -> GlobalId {
        self.program.globals.push(global);
        GlobalId(self.program.globals.len() as u32 - 1)
    }

    fn add_private(&mut self, data: GlobalData, align: u64, is_mutable: bool) -> GlobalId {
        let symbol = format!("rok::data::{}", self.program.globals.len());
        self.add_global(Global { symbol, align, is_mutable, data: Some(data) })
    }

    fn read_only(&mut self, data: GlobalData, align: u64) -> GlobalId {
        let key = (data, align);
        self.data.read_only.get(&key).copied().unwrap_or_else(|| {
            let global = self.add_private(key.0.clone(), align, false);
            self.data.read_only.insert(key, global);
            global
        })
    }

    /// The bytes, and a NUL so that even an empty string has an address.
    pub fn string(&mut self, text: &str) -> GlobalId {
        self.read_only(GlobalData { bytes: text.bytes().chain([0]).collect(), pointers: vec![] }, 1)
    }

    pub fn zero_word(&mut self) -> GlobalId {
        self.read_only(zeroed(POINTER_SIZE), POINTER_SIZE)
    }

    pub fn c_variable(&mut self, symbol: Name, align: u64) -> GlobalId {
        self.data.c_variables.get(&symbol).copied().unwrap_or_else(|| {
            let global =
                self.add_global(Global { symbol: symbol.to_string(), align, is_mutable: true, data: None });
            self.data.c_variables.insert(symbol, global);
            global
        })
    }

    /// Zeroed storage for a static that is computed when the program runs.
    pub fn static_storage(&mut self, def: DefId, size: u64, align: u64) -> GlobalId {
        self.data.variables.get(&def).copied().unwrap_or_else(|| {
            let global = self.add_private(zeroed(size), align, true);
            self.program.globals[global.index()].symbol += &format!("{OF_STATIC}{}", def.path(self.db));
            self.data.variables.insert(def, global);
            global
        })
    }

    /// The value of a `const` or a `static`, unless it must be computed when the program runs.
    pub fn named_constant(
        &mut self,
        instance: Instance,
        ty: Ty,
        request: Request,
    ) -> Result<Option<Rc<Constant>>, Failure> {
        if let Some(constant) = self.data.constants.get(&instance) {
            return Ok(constant.clone());
        }
        let value = self.evaluate(instance, request.span)?;
        let constant = value.map(|value| self.constant(&value, ty, request)).transpose()?.map(Rc::new);
        self.data.constants.insert(instance, constant.clone());
        Ok(constant)
    }

    pub fn evaluate(&mut self, instance: Instance, span: Span) -> Result<Option<Value>, Failure> {
        use rok_types::constant::Failure::{Error, NeedsRuntime, Reported};
        match rok_types::constant::evaluate(self.db, instance) {
            Ok(value) => Ok(Some(value)),
            Err(NeedsRuntime) => Ok(None),
            Err(Error(error)) => Err(error.map_places(|site| site.span(self.db)).into()),
            Err(Reported) => {
                Err(Diagnostic::bug("this constant has an error that was never reported").at(span).into())
            }
        }
    }

    pub fn constant(&mut self, value: &Value, ty: Ty, request: Request) -> Result<Constant, Failure> {
        let layout = self.layouts.of(ty)?;
        let data = self.encoded(value, ty, request)?;
        Ok(match layout.is_in_memory() {
            true => {
                Constant { data: GlobalData::default(), global: Some(self.read_only(data, layout.align)) }
            }
            false => Constant { data, global: None },
        })
    }

    /// The index of the span's file in [`Self::path_table`], then its line and its column.
    pub fn location(&mut self, span: Span) -> [u64; 3] {
        if self.program.files.len() <= span.file.0 as usize {
            self.read_source_lines();
        }
        let span = self.data.sources.use_site(span);
        let lines = self.program.files.get(span.file.0 as usize);
        let (line, column) = lines.map_or((0, 0), |lines| lines.line_and_column(span.start));
        [self.data.located_files.insert_full(span.file).0 as u64, line.into(), column.into()]
    }

    /// An array of `str`.
    pub fn path_table(&mut self) -> GlobalId {
        let table = self
            .data
            .path_table
            .unwrap_or_else(|| self.add_private(GlobalData::default(), POINTER_SIZE, false));
        *self.data.path_table.insert(table)
    }

    fn read_source_lines(&mut self) {
        let known = self.program.files.len();
        self.data.sources = rok_hir::source_files(self.db);
        for (file, source) in self.data.sources.iter().filter(|(file, _)| file.0 as usize >= known) {
            self.program.files.resize(file.0 as usize, SourceLines::default());
            self.program.files.push(SourceLines {
                path: source.path().to_owned(),
                line_starts: source.written_line_starts(),
            });
        }
    }

    pub(super) fn complete_data(&mut self) {
        self.read_source_lines();
        let Some(table) = self.data.path_table else { return };
        let mut data = GlobalData::default();
        for file in std::mem::take(&mut self.data.located_files) {
            let path =
                self.program.files.get(file.0 as usize).map(|lines| lines.path.clone()).unwrap_or_default();
            data.pointers.push((data.bytes.len() as u64, Address::Global(self.string(&path))));
            data.bytes.extend([0, path.len() as u64].into_iter().flat_map(u64::to_le_bytes));
        }
        self.program.globals[table.index()].data = Some(data);
    }
}
