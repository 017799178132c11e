//! A rok program and its C peer, which call each other with random signatures.

use std::fmt::Write;

use fastrand::Rng;

use crate::types::{Definitions, Type};
use crate::values::{Code, Value};

#[derive(Default)]
pub struct Program {
    pub rok: String,
    /// The types and the prototypes of rok's exports, as a C programmer would write them.
    pub header: String,
    /// The C functions that rok calls.
    pub callees: String,
    /// The C functions that call rok. They compile with `header`, or with the one that rokc writes.
    pub callers: String,
    pub signatures: usize,
    pub variadic_signatures: usize,
    /// How many checks `call_exports` makes, and how many the whole program does.
    pub export_checks: usize,
    pub all_checks: usize,
}

pub fn generate(seed: u64, signatures: usize) -> Program {
    let mut writer = Writer { rng: Rng::with_seed(seed), ..Writer::default() };
    for number in 0..signatures {
        writer.types.float_share = [0.1, 0.5, 0.9][writer.rng.usize(..3)];
        let is_variadic = writer.rng.u8(..5) == 0;
        // Clang gets some unions wrong, which can be told only where C calls the function too.
        writer.types.makes_unions = !is_variadic;
        if is_variadic { writer.variadic(number) } else { writer.both_ways(number) }
    }
    let Writer { types, program, main, export_calls, .. } = writer;
    let prelude = include_str!("prelude.rok");
    Program {
        rok: format!(
            "{prelude}{}{}fn main() {{ unsafe {{\n{main}    call_exports();\n    report();\n}} }}\n",
            types.rok, program.rok
        ),
        header: types.c + &program.header,
        callers: format!("{}void call_exports(void) {{\n{export_calls}}}\n", program.callers),
        signatures,
        ..program
    }
}

#[derive(Default)]
struct Writer {
    rng: Rng,
    types: Definitions,
    program: Program,
    main: String,
    export_calls: String,
    next_check: usize,
}

/// One call: what is passed, and what comes back.
struct Call {
    arguments: Vec<Value>,
    result: Option<Value>,
}

fn list(values: &[Value], text: impl Fn(&Value) -> String) -> String {
    values.iter().map(text).collect::<Vec<_>>().join(", ")
}

fn rok_parameters(values: &[Value]) -> String {
    list(values, |it| format!("{}: {}", it.name, it.ty.rok()))
}

fn c_parameters(values: &[Value]) -> String {
    if values.is_empty() { "void".into() } else { list(values, |it| it.ty.c(&it.name)) }
}

impl Call {
    fn check_count(&self) -> usize {
        self.arguments.iter().chain(&self.result).map(|value| value.check_count).sum()
    }

    fn rok_result(&self) -> String {
        self.result.as_ref().map_or(String::new(), |it| format!(" -> ({})", it.ty.rok()))
    }

    fn c_head(&self, name: &str, parameters: &str) -> String {
        let declarator = format!("{name}({parameters})");
        self.result.as_ref().map_or(format!("void {declarator}"), |it| it.ty.c(&declarator))
    }

    /// The statements of the function that is called.
    fn callee(&self) -> Code {
        let mut body = Code::default();
        self.arguments.iter().for_each(|argument| body.append(&argument.checks));
        if let Some(Value { expression: Code { rok, c }, .. }) = &self.result {
            body.append(&Code { rok: format!("    {rok}\n"), c: format!("    return {c};\n") });
        }
        body
    }

    /// The statements that call `f`.
    fn caller(&self) -> Code {
        let rok = format!("f({});\n", list(&self.arguments, |it| it.expression.rok.clone()));
        let c = format!("f({});\n", list(&self.arguments, |it| it.expression.c.clone()));
        let Some(result) = &self.result else { return Code { rok, c } };
        Code {
            rok: format!("let result = {rok}{}", result.checks.rok),
            c: format!("__auto_type result = {c}{}", result.checks.c),
        }
    }
}

impl Writer {
    fn value(&mut self, ty: Type, name: &str) -> Value {
        let value = Value::random(&mut self.rng, ty, name, self.next_check);
        self.next_check += value.check_count;
        value
    }

    /// Plain numbers often come first, so that the registers run out at every position.
    fn call(&mut self, least_arguments: usize) -> Call {
        let leading = if self.rng.bool() { self.rng.usize(3..=10) } else { least_arguments };
        let mut arguments = vec![];
        for index in 0..leading + self.rng.usize(..=4) {
            let ty = match index < leading {
                true => self.types.without_parts(&mut self.rng),
                false => self.types.argument(&mut self.rng),
            };
            arguments.push(self.value(ty, &format!("p{index}")));
        }
        let result = (self.rng.u8(..8) > 0).then(|| self.types.argument(&mut self.rng));
        Call { arguments, result: result.map(|ty| self.value(ty, "result")) }
    }

    /// Each side defines a function of the signature. The other calls it by name and through a pointer.
    fn both_ways(&mut self, number: usize) {
        let call = self.call(0);
        let (callee, caller, result) = (call.callee(), call.caller(), call.rok_result());
        let (in_rok, in_c) = (rok_parameters(&call.arguments), c_parameters(&call.arguments));
        let pointer = format!("extern \"C\" fn({}){result}", list(&call.arguments, |it| it.ty.rok()));
        let Program { rok, header, callees, callers, .. } = &mut self.program;
        writeln!(
            rok,
            "extern \"C\" {{ fn in_c_{number}({in_rok}){result}; fn call_back_{number}(f: {pointer}); }}\n\
             #[export_name(\"in_rok_{number}\")]\n\
             extern \"C\" fn in_rok_{number}({in_rok}){result} {{ unsafe {{\n{}}} }}\n\
             unsafe fn by_name_{number}() {{\n    {}}}\n\
             unsafe fn by_pointer_{number}(f: unsafe {pointer}) {{\n    {}}}",
            callee.rok,
            caller.rok.replacen("f(", &format!("in_c_{number}("), 1),
            caller.rok
        )
        .unwrap();
        writeln!(header, "{};", call.c_head(&format!("in_rok_{number}"), &in_c)).unwrap();
        writeln!(callees, "{} {{\n{}}}", call.c_head(&format!("in_c_{number}"), &in_c), callee.c).unwrap();
        writeln!(callers, "void call_back_{number}(__typeof__(in_rok_{number}) *f) {{\n    {}}}", caller.c)
            .unwrap();
        writeln!(self.export_calls, "    call_back_{number}(in_rok_{number});").unwrap();
        writeln!(
            self.main,
            "    by_name_{number}();\n    call_back_{number}(in_rok_{number});\n    \
             let pointer_{number}: unsafe {pointer} = in_c_{number};\n    \
             by_pointer_{number}(black_box(pointer_{number}));\n    by_pointer_{number}(in_rok_{number});"
        )
        .unwrap();
        self.program.export_checks += call.check_count();
        self.program.all_checks += 5 * call.check_count();
    }

    /// Rok declares the function with `...`, or else with a parameter for each argument of this call.
    fn variadic(&mut self, number: usize) {
        let mut call = self.call(1);
        let (fixed, has_ellipsis) = (call.arguments.len(), self.rng.u8(..3) > 0);
        let mut reads = format!("    va_list rest;\n    va_start(rest, p{});\n", fixed - 1);
        for index in fixed..fixed + self.rng.usize(..=12) {
            let ty = self.types.without_parts(&mut self.rng);
            let promoted = match &ty {
                Type::Scalar(scalar) if scalar.c == "float" => Some("double"),
                Type::Scalar(scalar) if ["_Float16", "__bf16"].contains(&scalar.c) => None,
                Type::Scalar(scalar) if scalar.bytes >= 4 => None,
                _ => Some("int"),
            };
            if has_ellipsis || promoted != Some("double") {
                let (name, own) = (format!("p{index}"), ty.c(""));
                // An integer stays an `int`, to show that all of that was passed.
                let kept = if promoted == Some("int") { "int" } else { &own };
                writeln!(reads, "    {kept} {name} = va_arg(rest, {});", promoted.unwrap_or(&own)).unwrap();
                call.arguments.push(self.value(ty, &name));
            }
        }
        let head =
            call.c_head(&format!("in_c_{number}"), &(c_parameters(&call.arguments[..fixed]) + ", ..."));
        writeln!(self.program.callees, "{head} {{\n{reads}    va_end(rest);\n{}}}", call.callee().c).unwrap();
        let parameters = match has_ellipsis {
            true => rok_parameters(&call.arguments[..fixed]) + ", ...",
            false => rok_parameters(&call.arguments),
        };
        writeln!(
            self.program.rok,
            "extern \"C\" {{ fn in_c_{number}({parameters}){}; }}\nunsafe fn by_name_{number}() {{\n    {}}}",
            call.rok_result(),
            call.caller().rok.replacen("f(", &format!("in_c_{number}("), 1)
        )
        .unwrap();
        writeln!(self.main, "    by_name_{number}();").unwrap();
        self.program.variadic_signatures += 1;
        self.program.all_checks += call.check_count();
    }
}
