//! Declares each function when it is first needed, and queues its body.

use std::rc::Rc;

use rok_diagnostics::{Code, Diagnostic, Span};
use rok_hir::{DefId, DefKind, InlineHint, Name};
use rok_ir::{Address, CSignature, Function, FunctionId, Inline, Linkage, Type};
use rok_types::{FunctionType, Instance, InstanceKind, Ty, TyKind, Tys};

use super::{Failure, Session};
use crate::abi::{CConvention, Convention};
use crate::codes;
use crate::layout::Problem;
use crate::limits::{MAX_INSTANCES, MAX_INSTANTIATION_DEPTH};

/// Longer names are cut, since nobody reads them and the symbol table would carry them.
const MAX_NAME_LENGTH: usize = 240;

/// One function of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// A function, or what computes a constant that cannot be data.
    Instance(Instance),
    /// The code of a function value, which calls the instance.
    AsValue(Instance, FunctionType),
    /// What C calls to reach the instance.
    CEntry(Instance),
    /// `rok_main`, or the entry with this number. It runs the instance and gives an exit code.
    Start(Instance, Option<usize>),
}

impl Job {
    pub fn instance(self) -> Instance {
        let (Job::Instance(instance)
        | Job::AsValue(instance, _)
        | Job::CEntry(instance)
        | Job::Start(instance, _)) = self;
        instance
    }
}

/// Where a function is needed.
#[derive(Clone, Copy)]
pub struct Request {
    pub by: Option<FunctionId>,
    pub span: Span,
}

/// How an instance of a generic function first came to be needed.
#[derive(Clone, Copy)]
pub struct Origin {
    pub job: Job,
    pub request: Request,
    /// How many generic instances lead up to this one.
    depth: usize,
}

impl Session<'_> {
    pub fn add_root(&mut self, job: Job) {
        let span = job.instance().def.name_site(self.db).span(self.db);
        if let Err(failure) = self.function(job, Request { by: None, span }) {
            self.report_failure(failure, Request { by: None, span });
        }
    }

    pub fn function(&mut self, job: Job, request: Request) -> Result<FunctionId, Failure> {
        if let Some(function) = self.declared.get(&job) {
            return Ok(*function);
        }
        let instance = job.instance();
        let origin = (!instance.args.is_empty()).then(|| self.checked_origin(job, request)).transpose()?;
        let header = self.header(job)?;
        let function = self.add_function(header);
        self.declared.insert(job, function);
        self.origins.extend(origin.map(|origin| (function, origin)));
        if job == Job::Instance(instance)
            && rok_types::instance_kind(self.db, instance) == InstanceKind::Virtual
        {
            self.dispatchers.push((function, instance, None));
        } else if !self.left_undefined.contains(&instance) {
            self.waiting.push((function, job));
        }
        Ok(function)
    }

    /// Adds a function, with a number after its symbol if that is taken.
    pub fn add_function(&mut self, mut function: Function) -> FunctionId {
        let id = FunctionId(self.program.functions.len() as u32);
        if function.linkage != Linkage::Internal {
            self.c_symbols.insert(function.symbol.clone(), id);
        }
        function.symbol = self.unique_symbol(function.symbol);
        self.program.functions.push(function);
        id
    }

    pub(super) fn unique_symbol(&mut self, wanted: String) -> String {
        let count = self.symbols.entry(wanted.clone()).or_default();
        *count += 1;
        if *count == 1 { wanted } else { format!("{wanted}#{count}") }
    }

    /// The C function of that name. If it was declared before, it keeps the types that it had then.
    pub fn import(&mut self, symbol: &str, convention: &CConvention, span: Span) -> FunctionId {
        self.c_symbols.get(symbol).copied().unwrap_or_else(|| {
            let linkage = Linkage::Imported(convention.signature.clone());
            let header = c_header(symbol.to_owned(), convention, span);
            self.add_function(Function { linkage, never_returns: convention.result.is_never(), ..header })
        })
    }

    /// The code of a function value, or the pointer that C calls.
    pub fn function_address(
        &mut self,
        instance: Instance,
        ty: Ty,
        request: Request,
    ) -> Result<Address, Failure> {
        let TyKind::Function(ty) = ty.kind() else {
            return Err(Problem::NotConcrete(ty).into());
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

    pub fn convention(&mut self, instance: Instance) -> Result<Rc<Convention>, Failure> {
        if let Some(convention) = self.conventions.get(&instance) {
            return Ok(convention.clone());
        }
        let db = self.db;
        let tracks_caller = rok_types::instance_kind(db, instance) == InstanceKind::Virtual
            || (instance.def.kind(db) == DefKind::Function
                && rok_hir::function_data(db, instance.def).tracks_caller);
        let signature = rok_types::instance_signature(db, instance);
        let convention = Rc::new(Convention::of_function(&mut self.layouts, &signature, tracks_caller)?);
        self.conventions.insert(instance, convention.clone());
        Ok(convention)
    }

    pub fn c_convention(&mut self, instance: Instance) -> Result<CConvention, Failure> {
        let data = rok_hir::function_data(self.db, instance.def);
        let signature = rok_types::instance_signature(self.db, instance);
        if signature.params.iter().any(|param| param.is_ref) || !signature.throws.is_never() {
            let feature = "`ref` parameters and `throws` on a function that C defines or calls";
            return Err(Diagnostic::unsupported(data.site.span(self.db), feature).into());
        }
        let params: Vec<_> = signature.params.iter().map(|param| param.ty).collect();
        if !instance.def.is_in_stdlib(self.db)
            && let Some(fault) = rok_types::c_types::signature_fault(self.db, &params, signature.result)
        {
            return Err(fault.at(instance.def.name_site(self.db).span(self.db)).into());
        }
        Ok(self.c_convention_for(&params, signature.result)?)
    }

    pub fn c_convention_for(&mut self, params: &[Ty], result: Ty) -> Result<CConvention, Problem> {
        let abi = &self.program.target.architecture().c_abi;
        CConvention::new(self.db, &mut self.layouts, abi, params, result)
    }

    fn header(&mut self, job: Job) -> Result<Function, Failure> {
        let (db, instance) = (self.db, job.instance());
        let span = instance.def.name_site(db).span(db);
        let name = shortened(rok_types::instance_name(db, instance));
        let is_member = instance
            .def
            .parent(db)
            .is_some_and(|parent| matches!(parent.kind(db), DefKind::Impl | DefKind::Trait));
        let symbol =
            if is_member { name.clone() } else { format!("{}::{name}", instance.def.module(db).path(db)) };
        let header = match job {
            Job::Instance(_) => {
                let header = self.convention(instance)?.header(symbol, span);
                self.with_attributes(instance, header)
            }
            Job::AsValue(_, ty) => {
                Convention::of_value(&mut self.layouts, ty)?.header(symbol + "::{value}", span)
            }
            Job::CEntry(_) => self.export_header(instance, symbol, span)?,
            Job::Start(_, number) => {
                let symbol = number.map_or("rok_main".to_owned(), |number| format!("rok_entry.{number}"));
                let blank = Function::new(self.unclaimed(symbol, span)?, span);
                Function {
                    results: vec![Type::I32],
                    linkage: Linkage::Exported(CSignature::default()),
                    ..blank
                }
            }
        };
        Ok(Function { name, ..header })
    }

    fn with_attributes(&self, instance: Instance, header: Function) -> Function {
        if instance.def.kind(self.db) != DefKind::Function {
            return header;
        }
        let data = rok_hir::function_data(self.db, instance.def);
        let inline = match data.inline {
            InlineHint::Auto => Inline::Auto,
            InlineHint::Hint => Inline::Hint,
            InlineHint::Always => Inline::Always,
            InlineHint::Never => Inline::Never,
        };
        Function { inline, is_cold: data.is_cold || header.is_cold, ..header }
    }

    fn export_header(
        &mut self,
        instance: Instance,
        own_symbol: String,
        span: Span,
    ) -> Result<Function, Failure> {
        let symbol = match rok_hir::function_data(self.db, instance.def).symbol {
            Some(written) => self.unclaimed(written.to_string(), span)?,
            None => own_symbol + "::{c}",
        };
        let convention = self.c_convention(instance)?;
        Ok(Function {
            linkage: Linkage::Exported(convention.signature_of_definition()),
            ..c_header(symbol, &convention, span)
        })
    }

    fn unclaimed(&self, symbol: String, span: Span) -> Result<String, Failure> {
        let Some(first) = self.c_symbols.get(&symbol) else { return Ok(symbol) };
        let error = Diagnostic::error(
            codes::EXPORTED_TWICE,
            span,
            format!("two functions are exported as `{symbol}`"),
        );
        let error = error.also(self.program.functions[first.index()].span, "the first is here");
        Err(error.help("give one of them another name").into())
    }

    /// The instance that needed a function, the one that needed that, and so on while they are generic.
    pub(super) fn origins_of(&self, function: Option<FunctionId>) -> impl Iterator<Item = &Origin> {
        let origin = |function: Option<FunctionId>| self.origins.get(&function?);
        std::iter::successors(origin(function), move |inner| origin(inner.request.by))
    }

    fn checked_origin(&mut self, job: Job, request: Request) -> Result<Origin, Failure> {
        let Instance { def, args } = job.instance();
        let count = self.instance_counts.entry(def).or_default();
        *count += 1;
        let count = *count;
        let depth = self.origins_of(request.by).next().map_or(0, |outer| outer.depth + 1);
        let is_repeat = |outer: Instance| outer.def == def && may_be_endless(outer.args, args);
        let repeats = || self.origins_of(request.by).filter(|outer| is_repeat(outer.job.instance())).count();
        let name = def.name(self.db);
        let message = if args.iter().any(|arg| arg.size() > Ty::MAX_SIZE) {
            format!("a type argument of `{name}` has grown to more than {} parts", Ty::MAX_SIZE)
        } else if count > MAX_INSTANCES {
            format!("`{name}` has more than {MAX_INSTANCES} instances")
        } else if count > MAX_INSTANTIATION_DEPTH
            && depth >= MAX_INSTANTIATION_DEPTH
            && repeats() >= MAX_INSTANTIATION_DEPTH
        {
            format!(
                "`{name}` leads to itself with other generic arguments more than {MAX_INSTANTIATION_DEPTH} times"
            )
        } else {
            return Ok(Origin { job, request, depth });
        };
        self.has_hit_limit = true;
        let error = Diagnostic::error(Code::LIMIT, request.span, message);
        Err(error
            .help("a generic function that calls itself must come back to arguments that it has had")
            .into())
    }
}

pub fn c_symbol(db: &dyn rok_types::Db, function: DefId) -> Name {
    rok_hir::function_data(db, function).symbol.unwrap_or_else(|| function.name(db))
}

/// Whether recursion from `outer` to `inner` arguments may be endless. A step to a smaller type, or to another
/// named one, only walks the program's own types, which are finite.
fn may_be_endless(outer: Tys, inner: Tys) -> bool {
    let size = |args: Tys| args.iter().map(|arg| u64::from(arg.size())).sum::<u64>();
    let name = |arg: Ty| if let TyKind::Adt(def, _) = arg.kind() { Some(def) } else { None };
    size(outer) < size(inner)
        || (size(outer) == size(inner) && outer.iter().map(name).eq(inner.iter().map(name)))
}

pub fn shortened(mut name: String) -> String {
    if name.len() > MAX_NAME_LENGTH {
        name.truncate(name.floor_char_boundary(MAX_NAME_LENGTH));
        name.push_str("..");
    }
    name
}

fn c_header(symbol: String, convention: &CConvention, span: Span) -> Function {
    Function {
        params: convention.param_types.clone(),
        results: convention.result_types.clone(),
        ..Function::new(symbol, span)
    }
}
