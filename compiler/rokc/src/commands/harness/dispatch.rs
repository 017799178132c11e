//! The entry point of a harness, which hands a table of the marked functions to the runtime.

use std::collections::HashMap;

use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Address, FunctionId, Global, GlobalData, GlobalId, Op, Program, Type};

use crate::glue::{self, Glue};
use crate::reporter::Outcome;

const POINTER_SIZE: usize = 8;

pub fn add_main(program: &mut Program, count: usize) -> Outcome {
    let table = GlobalId(program.globals.len() as u32);
    let data = Some(table_of_entries(program, count)?);
    program.globals.push(Global {
        symbol: "rok_entries".into(),
        align: POINTER_SIZE as u64,
        is_mutable: false,
        data,
    });
    let runner = glue::add(program, glue::c_function("rok_run_entry", &[Type::Ptr], &[Type::I32], None));
    let mut main = Glue::new(&[], Span::default());
    let arguments = main.push(Op::AddressOf(Address::Global(table)), &[Type::Ptr]);
    let exit_code = main.push(Op::Call { callee: runner, arguments }, &[Type::I32]);
    glue::add(program, glue::c_function("rok_main", &[], &[Type::I32], Some(main.returning(exit_code))));
    Ok(())
}

/// Ends with a null pointer.
fn table_of_entries(program: &Program, count: usize) -> Outcome<GlobalData> {
    let ids: HashMap<&str, u32> =
        program.functions.iter().map(|function| function.symbol.as_str()).zip(0..).collect();
    let entry = |index: usize| {
        let id = ids.get(format!("rok_entry.{index}").as_str());
        let id = id.ok_or_else(|| Diagnostic::bug("a marked function was not compiled"))?;
        Ok(((index * POINTER_SIZE) as u64, Address::Function(FunctionId(*id))))
    };
    let pointers = (0..count).map(entry).collect::<Outcome<_>>()?;
    Ok(GlobalData { bytes: vec![0; (count + 1) * POINTER_SIZE], pointers })
}
