//! Constants, statics, strings and source locations as global data.

use std::rc::Rc;

use indexmap::IndexSet;
use rok_diagnostics::{Diagnostic, FileId, Span};
use rok_hir::{DefId, Name, Primitive};
use rok_ir::{Address, Global, GlobalData, GlobalId, SourceLines};
use rok_types::constant::Value;
use rok_types::{Instance, Ty, TyKind};
use rustc_hash::FxHashMap;

use super::{Failure, Job, Request, Session};
use crate::layout::{Leaf, POINTER_SIZE};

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

    pub fn c_variable(&mut self, symbol: Name, align: u64) -> GlobalId {
        self.data.c_variables.get(&symbol).copied().unwrap_or_else(|| {
            let global =
                self.add_global(Global { symbol: symbol.to_string(), align, is_mutable: true, data: None });
            self.data.c_variables.insert(symbol, global);
            global
        })
    }

    /// Zeroed room for a static that is computed when the program runs.
    pub fn static_room(&mut self, def: DefId, size: u64, align: u64) -> GlobalId {
        self.data.variables.get(&def).copied().unwrap_or_else(|| {
            let global = self.add_private(zeroed(size), align, true);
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

    fn encoded(&mut self, value: &Value, ty: Ty, request: Request) -> Result<GlobalData, Failure> {
        let mut data = zeroed(self.layouts.of(ty)?.size);
        Encoder { session: self, data: &mut data, request }.encode(value, ty, 0)?;
        data.pointers.sort_by_key(|(offset, _)| *offset);
        Ok(data)
    }

    /// The index of the span's file in [`Self::path_table`], then its line and its column.
    pub fn location(&mut self, span: Span) -> [u64; 3] {
        if self.program.files.len() <= span.file.0 as usize {
            self.read_source_lines();
        }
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
        for (file, source) in
            rok_hir::source_files(self.db).iter().filter(|(file, _)| file.0 as usize >= known)
        {
            let breaks = source.text().match_indices('\n').map(|(offset, _)| offset as u32 + 1);
            self.program.files.resize(file.0 as usize, SourceLines::default());
            self.program.files.push(SourceLines {
                path: source.path().to_owned(),
                line_starts: [0].into_iter().chain(breaks).collect(),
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

    /// The code of a function value, or the pointer that C calls.
    pub fn function_address(
        &mut self,
        instance: Instance,
        ty: Ty,
        request: Request,
    ) -> Result<Address, Failure> {
        let TyKind::Function(ty) = ty.kind() else {
            return Err(crate::layout::Problem::NotConcrete(ty).into());
        };
        let data = rok_hir::function_data(self.db, instance.def);
        Ok(Address::Function(match (ty.is_c, data.has_body) {
            (false, _) => self.function(Job::AsValue(instance, ty), request)?,
            (true, true) => self.function(Job::CEntry(instance), request)?,
            (true, false) => {
                let convention = self.c_convention(instance)?;
                self.import(c_symbol(self.db, instance.def).as_str(), &convention, request.span)
            }
        }))
    }
}

pub fn c_symbol(db: &dyn rok_types::Db, function: DefId) -> Name {
    rok_hir::function_data(db, function).symbol.unwrap_or_else(|| function.name(db))
}

fn zeroed(size: u64) -> GlobalData {
    GlobalData { bytes: vec![0; size as usize], pointers: vec![] }
}

/// The bits of a number, a `bool` or a `char` of type `ty`, which may have more than the type does.
pub fn scalar_bits(value: &Value, ty: Ty) -> Option<u64> {
    Some(match (value, ty.as_primitive()) {
        (Value::Integer(integer), Some(Primitive::F32)) => (*integer as f32).to_bits().into(),
        (Value::Integer(integer), Some(Primitive::F64)) => (*integer as f64).to_bits(),
        (Value::Integer(integer), _) => *integer as u64,
        (Value::Float(bits), Some(Primitive::F32)) => (f64::from_bits(*bits) as f32).to_bits().into(),
        (Value::Float(bits), _) => *bits,
        (Value::Bool(truth), _) => (*truth).into(),
        (Value::Char(character), _) => (*character).into(),
        _ => return None,
    })
}

struct Encoder<'a, 'db> {
    session: &'a mut Session<'db>,
    data: &'a mut GlobalData,
    request: Request,
}

impl Encoder<'_, '_> {
    fn encode(&mut self, value: &Value, ty: Ty, offset: u64) -> Result<(), Failure> {
        let (db, layout) = (self.session.db, self.session.layouts.of(ty)?);
        match (value, ty.kind()) {
            (Value::Str(text), _) => {
                self.data.pointers.push((offset, Address::Global(self.session.string(text.as_str()))));
                self.put(offset + POINTER_SIZE, POINTER_SIZE, text.as_str().len() as u64);
            }
            (Value::Function(instance), _) => {
                self.data
                    .pointers
                    .push((offset, self.session.function_address(*instance, ty, self.request)?));
            }
            (Value::Array(elements), TyKind::Array { element, .. }) => {
                let stride = self.session.layouts.of(element)?.size;
                (0..)
                    .zip(elements.iter())
                    .try_for_each(|(index, each)| self.encode(each, element, offset + index * stride))?;
            }
            (Value::Alternative { index, value }, _) => self.encode_variant(*index, value, ty, offset)?,
            (Value::Aggregate { variant, .. }, _) if !layout.variants().is_empty() => {
                self.encode_variant(*variant as usize, value, ty, offset)?;
            }
            (Value::Aggregate { fields, .. }, _) => {
                let types = rok_types::field_types(db, ty, 0);
                for ((value, ty), field) in fields.iter().zip(types.iter()).zip(layout.fields()) {
                    self.encode(value, ty, offset + field.offset)?;
                }
            }
            _ => self.put(offset, layout.size.min(POINTER_SIZE), scalar_bits(value, ty).unwrap_or(0)),
        }
        Ok(())
    }

    fn encode_variant(&mut self, index: usize, payload: &Value, ty: Ty, offset: u64) -> Result<(), Failure> {
        let layout = self.session.layouts.of(ty)?;
        let variant = layout.variants()[index];
        self.encode(payload, variant.payload, offset + variant.offset)?;
        if let Some((Leaf { offset: tag_offset, size, .. }, tag)) = layout.tag().zip(variant.tag) {
            self.put(offset + tag_offset, size, tag);
        }
        Ok(())
    }

    fn put(&mut self, offset: u64, size: u64, bits: u64) {
        self.data.bytes[offset as usize..][..size as usize]
            .copy_from_slice(&bits.to_le_bytes()[..size as usize]);
    }
}
