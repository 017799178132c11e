//! The entry point of a harness, which hands a table of the marked functions to the runtime.

use rok_diagnostics::Span;
use rok_ir::{Address, Op, Program, Type};

use crate::glue::{self, Glue};
use crate::reporter::Outcome;

pub fn add_main(program: &mut Program, count: usize) -> Outcome {
    let entries = glue::find_all(program, (0..count).map(|index| format!("rok_entry.{index}")))?;
    let table = glue::add_data(program, "rok_entries", glue::table_of(&entries));
    let runner = glue::add(program, glue::c_function("rok_run_entry", &[Type::Ptr], &[Type::I32], None));
    let mut main = Glue::new(&[], Span::default());
    let arguments = main.push(Op::AddressOf(Address::Global(table)), &[Type::Ptr]);
    let exit_code = main.push(Op::Call { callee: runner, arguments }, &[Type::I32]);
    glue::add(program, glue::c_function("rok_main", &[], &[Type::I32], Some(main.returning(exit_code))));
    Ok(())
}
