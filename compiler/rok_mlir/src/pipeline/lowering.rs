//! The module being lowered, and what every stage does to it: run passes and add support code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Settings;
use crate::ir::{
    Attribute, Builder, Context, Dialect, Location, Module, Op, OpName, OrBug, Pipeline, Result, Type, Value,
    View, func,
};
use crate::marks::{BORROWS, KERNEL};

/// What a function that equal ops share is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    Kernel,
    /// A kernel that is worth inlining.
    SmallKernel,
    LibraryCall,
}

pub(super) struct Lowering<'a> {
    pub(super) module: &'a mut Module,
    pub(super) settings: &'a Settings<'a>,
    /// The file tests run only some passes.
    only: Option<&'a [&'a str]>,
    /// Gathered when support code is first added.
    symbols: Option<FxHashSet<String>>,
    /// `schedules.mlir`, parsed when it is first needed.
    schedules: Option<Module>,
    /// The symbol of each shared function, by its text.
    shared: FxHashMap<String, String>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(module: &'a mut Module, settings: &'a Settings, only: Option<&'a [&'a str]>) -> Self {
        Self { module, settings, only, symbols: None, schedules: None, shared: FxHashMap::default() }
    }

    pub(super) fn context(&self) -> Context {
        self.module.context()
    }

    /// The `func.func`s. An `llvm.func` holds nothing that needs more than the final conversion.
    pub(super) fn functions(&self) -> Vec<Op> {
        self.module.body().ops().filter(|op| op.is(func::FUNC)).collect()
    }

    pub(super) fn functions_with(&self, is_wanted: impl Fn(Op) -> bool) -> Vec<Op> {
        let mut functions = self.functions();
        functions.retain(|function| function.descendants().into_iter().any(&is_wanted));
        functions
    }

    /// The functions in which some value has such a type.
    pub(super) fn functions_with_type(&self, is_wanted: impl Fn(Type) -> bool) -> Vec<Op> {
        let mut functions = self.functions();
        functions.retain(|function| function.inner_values().iter().any(|value| is_wanted(value.ty())));
        functions
    }

    /// Changes the type of every value, and the signature of every function. `change` gets no function type.
    pub(super) fn retype(&self, change: fn(Type) -> Type) {
        let mut known = FxHashMap::default();
        let mut replace = |ty: Type| *known.entry(ty).or_insert_with(|| changed(ty, change));
        for function in self.functions().into_iter().filter_map(func::Func::of) {
            function.with_function_type(replace(function.function_type()));
            function.inner_values().into_iter().for_each(|value| value.set_type(replace(value.ty())));
        }
    }

    pub(super) fn holding(&self, names: &[OpName]) -> Vec<Op> {
        self.functions_with(|op| names.contains(&op.name()))
    }

    pub(super) fn using(&self, dialect: Dialect) -> Vec<Op> {
        self.functions_with(|op| op.dialect() == dialect)
    }

    /// The wanted ops of every function, each before those inside it.
    pub(super) fn ops_where(&self, is_wanted: impl Fn(Op) -> bool) -> Vec<Op> {
        self.functions().into_iter().flat_map(Op::descendants).filter(|op| is_wanted(*op)).collect()
    }

    /// Runs one of MLIR's passes, written as in a pipeline, on each function.
    pub(super) fn run(&mut self, pass: &str, functions: &[Op]) -> Result {
        self.run_around(pass, functions, |pipeline, function| Ok(pipeline.run(function)?))
    }

    /// The same, where `run` has something to do just before or after the pass.
    pub(super) fn run_around(
        &mut self,
        pass: &str,
        functions: &[Op],
        run: fn(&Pipeline, Op) -> Result,
    ) -> Result {
        if functions.is_empty() {
            return Ok(());
        }
        let pipeline = Pipeline::parse(self.context(), func::FUNC, pass)?;
        self.rewrite(without_options(pass), functions, |_, function| run(&pipeline, function))
    }

    /// Every handle is stale afterwards.
    pub(super) fn run_on_module(&mut self, pass: &str) -> Result {
        self.rewrite_module(without_options(pass), |lowering| Ok(lowering.module.run_passes(pass)?))
    }

    /// Runs a rewrite of our own on each function, as a pass called `name`.
    pub(super) fn rewrite(
        &mut self,
        name: &str,
        functions: &[Op],
        mut rewrite: impl FnMut(&mut Self, Op) -> Result,
    ) -> Result {
        if self.skips(name) {
            return Ok(());
        }
        functions.iter().try_for_each(|function| rewrite(self, *function))?;
        self.settings.snapshots.after(name, functions)
    }

    /// Runs `rewrite` on each op that is wanted, as a pass called `name`. It must erase no other op that is wanted.
    pub(super) fn rewrite_each(
        &mut self,
        name: &str,
        is_wanted: impl Fn(Op) -> bool,
        rewrite: impl Fn(&mut Self, Op) -> Result,
    ) -> Result {
        let functions = self.functions_with(&is_wanted);
        self.rewrite(name, &functions, |lowering, function| {
            let wanted: Vec<_> = function.descendants().into_iter().filter(|op| is_wanted(*op)).collect();
            wanted.into_iter().try_for_each(|op| rewrite(lowering, op))
        })
    }

    /// Runs a rewrite that spans functions, as a pass called `name`.
    pub(super) fn rewrite_module(&mut self, name: &str, rewrite: impl FnOnce(&mut Self) -> Result) -> Result {
        if self.skips(name) {
            return Ok(());
        }
        rewrite(self)?;
        self.settings.snapshots.after(name, &[self.module.op()])
    }

    fn skips(&self, pass: &str) -> bool {
        self.only.is_some_and(|only| !only.contains(&pass))
    }

    /// Runs one sequence of `schedules.mlir` on a function.
    pub(super) fn transform(&mut self, function: Op, sequence: &str) -> Result {
        let schedules = match &self.schedules {
            Some(schedules) => schedules,
            None => self.schedules.insert(Module::parse(self.context(), include_str!("schedules.mlir"))?),
        };
        Ok(function.transform(schedules.op().lookup(sequence).or_bug()?)?)
    }

    fn defines(&mut self, symbol: &str) -> bool {
        self.symbols().contains(symbol)
    }

    /// A builder with which the caller must define `symbol`. Absent if the module has it already.
    pub(super) fn define(&mut self, symbol: &str) -> Option<Builder> {
        let is_new = self.symbols().insert(symbol.into());
        is_new.then(|| self.module.builder(Location::support_code(self.context())))
    }

    /// A name that starts with `prefix`, and that the module lacks.
    pub(super) fn fresh_symbol(&mut self, prefix: &str) -> String {
        format!("{prefix}{}", self.symbols().len())
    }

    /// Calls a function of a runtime library, which is declared from the call.
    pub(super) fn call_external(
        &mut self,
        builder: Builder,
        symbol: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Op {
        if let Some(top) = self.define(symbol) {
            top.declare_function(
                symbol,
                &arguments.iter().map(|value| value.ty()).collect::<Vec<_>>(),
                results,
            );
        }
        builder.call(symbol, arguments, results)
    }

    /// Calls the function whose body `build` makes from its parameters, or an earlier one that is the same.
    pub(super) fn call_shared(
        &mut self,
        builder: Builder,
        sharing: Sharing,
        arguments: &[Value],
        build: impl FnOnce(&mut Self, Builder, &[Value]) -> Result,
    ) -> Result {
        // MLIR prints an op in time that grows with the module around it.
        let draft = Module::new(self.context());
        let types: Vec<Type> = arguments.iter().map(|value| value.ty()).collect();
        let (body, parameters) = draft.builder(builder.location).define_function("draft", &types, &[]);
        let function = body.block().parent();
        build(self, Builder::before(*func::return_(body, &[])), &parameters)?;
        function.set_flag(KERNEL, sharing != Sharing::LibraryCall);
        if sharing != Sharing::SmallKernel {
            function.set_attribute("passthrough", Attribute::strings(self.context(), &["noinline"]));
        }
        let fresh = format!("rok.op.{}", self.shared.len());
        let symbol = self.shared.entry(function.generic_text()).or_insert(fresh).clone();
        if let Some(top) = self.define(&symbol) {
            function.set_attribute("sym_name", Attribute::string(self.context(), &symbol));
            top.take(function);
        }
        builder.call(&symbol, arguments, &[]).set_flag(BORROWS, true);
        Ok(())
    }

    /// Adds the functions and globals of a `.mlir` file, unless `symbol`, which is one of them, is there already.
    pub(super) fn require(&mut self, symbol: &str, file: &str) -> Result {
        if !self.defines(symbol) {
            self.adopt(Module::parse(self.context(), file)?);
        }
        Ok(())
    }

    /// Moves over each symbol of `donor` that the module lacks.
    fn adopt(&mut self, donor: Module) {
        for op in donor.body().ops().collect::<Vec<_>>() {
            if let Some(top) = op.symbol().and_then(|symbol| self.define(symbol)) {
                op.descendants().into_iter().chain([op]).for_each(|op| op.set_location(top.location));
                top.take(op);
            }
        }
    }

    fn symbols(&mut self) -> &mut FxHashSet<String> {
        let symbols = || self.module.body().ops().filter_map(Op::symbol).map(String::from).collect();
        self.symbols.get_or_insert_with(symbols)
    }
}

fn changed(ty: Type, change: fn(Type) -> Type) -> Type {
    let Some((inputs, results)) = ty.signature() else { return change(ty) };
    let all = |types: Vec<Type>| types.into_iter().map(|ty| changed(ty, change)).collect::<Vec<_>>();
    Type::function(ty.context(), &all(inputs), &all(results))
}

fn without_options(pass: &str) -> &str {
    pass.split('{').next().unwrap_or(pass)
}
