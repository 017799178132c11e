//! The module being lowered, and what every stage does to it: run passes and add support code.

use rustc_hash::FxHashSet;

use super::Settings;
use super::workarounds::{CANONICALIZE, erase_after_mismatches, expand_ambiguous_views};
use crate::ir::{Context, Failed, Location, Op, Pipeline, Result};

pub(super) struct Lowering<'a> {
    pub(super) module: Op,
    pub(super) settings: &'a Settings<'a>,
    /// Gathered when support code is first added.
    symbols: Option<FxHashSet<String>>,
    /// `schedules.mlir`, parsed when it is first needed.
    schedules: Option<Op>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(module: Op, settings: &'a Settings) -> Self {
        Self { module, settings, symbols: None, schedules: None }
    }

    pub(super) fn context(&self) -> Context {
        self.module.context()
    }

    /// The `func.func`s. An `llvm.func` holds nothing that needs more than the final conversion.
    pub(super) fn functions(&self) -> Vec<Op> {
        self.module.children().filter(|op| op.name() == "func.func").collect()
    }

    pub(super) fn functions_with(&self, is_wanted: impl Fn(Op) -> bool) -> Vec<Op> {
        let mut functions = self.functions();
        functions.retain(|function| function.descendants().into_iter().any(&is_wanted));
        functions
    }

    /// Runs passes, each written as in a pipeline, on `ops`, which all have one name.
    pub(super) fn run(&self, ops: &[Op], passes: &[&str]) -> Result {
        let Some(&anchor) = ops.first() else { return Ok(()) };
        for pass in passes {
            let pipeline = Pipeline::parse(anchor, pass)?;
            for &op in ops {
                if *pass == CANONICALIZE {
                    expand_ambiguous_views(op)?;
                    pipeline.run(op)?;
                    erase_after_mismatches(op);
                } else {
                    pipeline.run(op)?;
                }
            }
            self.report(pass.split('{').next().unwrap_or(pass), ops);
            self.stop_if_invalid()?;
        }
        Ok(())
    }

    /// Runs a rewrite of our own as if it were a pass called `name`.
    pub(super) fn rewrite(
        &mut self,
        name: &str,
        ops: &[Op],
        mut rewrite: impl FnMut(&mut Self, Op) -> Result,
    ) -> Result {
        ops.iter().try_for_each(|op| rewrite(self, *op))?;
        self.report(name, ops);
        self.stop_if_invalid()
    }

    fn stop_if_invalid(&self) -> Result {
        self.settings.snapshots.faulty_pass().map_or(Ok(()), |_| Err(Failed))
    }

    /// Runs `rewrite` on each op that is wanted, as a pass called `name`. None of them may be inside another.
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

    /// Runs one sequence of `schedules.mlir` on a function.
    pub(super) fn transform(&mut self, function: Op, sequence: &str) -> Result {
        let schedules = match self.schedules {
            Some(schedules) => schedules,
            None => *self.schedules.insert(Op::parse_module(self.context(), include_str!("schedules.mlir"))?),
        };
        function.transform(schedules, sequence)
    }

    /// Prints or verifies `ops` after the pass called `name`, if the user asked for that.
    pub(super) fn report(&self, name: &str, ops: &[Op]) {
        self.settings.snapshots.after(name, ops);
    }

    pub(super) fn defines(&mut self, symbol: &str) -> bool {
        self.symbols().contains(symbol)
    }

    /// Adds the functions and globals in `text`, unless `symbol`, which is one of them, is there already.
    pub(super) fn require(&mut self, symbol: &str, text: &str) -> Result {
        if self.defines(symbol) { Ok(()) } else { self.adopt(Op::parse_module(self.context(), text)?) }
    }

    /// Moves over each symbol of `donor` that the module lacks, and erases the rest.
    pub(super) fn adopt(&mut self, donor: Op) -> Result {
        let body = self.module.body().ok_or(Failed)?;
        // LLVM wants a place on each call in a function that has line tables.
        let nowhere = Location::support_code(self.context());
        for op in donor.descendants() {
            op.set_location(nowhere);
        }
        for op in donor.children().collect::<Vec<_>>() {
            if op.symbol().is_some_and(|symbol| self.symbols().insert(symbol.to_string())) {
                op.move_to_end(body);
            }
        }
        donor.erase();
        Ok(())
    }

    fn symbols(&mut self) -> &mut FxHashSet<String> {
        let module = self.module;
        self.symbols
            .get_or_insert_with(|| module.children().filter_map(Op::symbol).map(String::from).collect())
    }
}

impl Drop for Lowering<'_> {
    fn drop(&mut self) {
        if let Some(schedules) = self.schedules {
            schedules.erase();
        }
    }
}
