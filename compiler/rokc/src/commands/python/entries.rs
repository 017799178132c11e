//! The C functions that Python calls: one to import the module, and one for each of its functions.

use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Address, FunctionId, GlobalData, Op, Program, Type};
use rok_python_interface::Module;

use super::wrappers;
use crate::glue::{self, Glue};
use crate::reporter::Outcome;

pub fn bodies(program: &Program, count: usize) -> Outcome<Vec<FunctionId>> {
    glue::find_all(program, (0..count).map(wrappers::symbol))
}

/// These do not announce their thread to the runtime, as they hold the GIL and run no rok code.
pub fn add(program: &mut Program, module: &Module, bodies: &[FunctionId]) -> Outcome {
    let [pointer, word] = [Type::Ptr, Type::I64];
    let mut import =
        |symbol, params: &[Type]| glue::add(program, glue::c_function(symbol, params, &[pointer], None));
    let call = import("rok_python_call", &[word, pointer, word, pointer]);
    let create = import("rok_python_create", &[pointer, word, pointer]);

    let mut table = vec![];
    for (number, body) in (0..).zip(bodies) {
        // The module, the arguments, how many are positional, and the keywords of the rest.
        let params = [pointer, pointer, word, pointer];
        let mut method = Glue::new(&params, Span::default());
        let mut arguments = method.params.clone();
        arguments[0] = method.push(Op::Constant(number), &[word])[0];
        let result = method.push(Op::Call { callee: call, arguments }, &[pointer]);
        let symbol = format!("rok_python_method.{number}");
        let method = glue::c_function(&symbol, &params, &[pointer], Some(method.returning(result)));
        table.extend([glue::add(program, method), *body]);
    }

    let bytes = postcard::to_stdvec(module).map_err(|error| Diagnostic::bug(error.to_string()))?;
    let length = Op::Constant(bytes.len() as u128);
    let description = glue::add_data(program, "rok_python_module", GlobalData { bytes, pointers: vec![] });
    let table = glue::add_data(program, "rok_python_entries", glue::table_of(&table));
    let mut start = Glue::new(&[], Span::default());
    let [description, table] = [description, table].map(|global| Op::AddressOf(Address::Global(global)));
    let arguments =
        [(description, pointer), (length, word), (table, pointer)].map(|(op, ty)| start.push(op, &[ty])[0]);
    let result = start.push(Op::Call { callee: create, arguments: arguments[..].into() }, &[pointer]);
    let symbol = format!("PyInit_{}", module.name);
    glue::add(program, glue::c_function(&symbol, &[], &[pointer], Some(start.returning(result))));
    Ok(())
}
