//! The rok source that takes each function's arguments from a call, and gives it the result.
//!
//! It goes at the end of the root file, where a default means what it did in its signature. Its names start with `__`
//! and its paths with a package, so that no name of the user's changes what it means.

use indexmap::IndexSet;
use rok_hir::Primitive;
use rok_python_interface::{Kind, Scalar, Sequence, Type};

use super::exports::{ErrorText, Export, scalar};

/// The name of the package in `stdlib/python`.
pub const SUPPORT: &str = "rok_python";

pub fn symbol(number: usize) -> String {
    format!("rok_python_body.{number}")
}

pub fn source(exports: &[Export]) -> String {
    // A script's last statement may lack its `;`.
    let mut writer = Writer { source: "\n;".into(), ..Writer::default() };
    exports.iter().enumerate().for_each(|(number, export)| writer.body(number, export));
    writer.source
}

#[derive(Default)]
struct Writer {
    source: String,
    /// The types that have a function to take one, and to give one.
    taken: IndexSet<Type>,
    given: IndexSet<Type>,
}

impl Writer {
    fn item(&mut self, text: &str) {
        self.source += &format!("\n#[allow(warnings)]\n{text}\n");
    }

    fn body(&mut self, number: usize, Export { rok_name, parameters, result, error, .. }: &Export) {
        let mut statements = String::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let mut value = self.take(&parameter.ty);
            if let Some(default) = &parameter.default {
                value = format!("if __call.take() != 0 {{ {value} }} else {{ {} }}", default.source);
            }
            statements += &format!("let __argument{index}: {} = {value};\n", spelled(&parameter.ty));
        }
        let arguments: Vec<_> = (0..parameters.len()).map(|index| format!("__argument{index}")).collect();
        let mut call = format!("pkg::{rok_name}({})", arguments.join(", "));
        if let Some(error) = error {
            let message = match error {
                ErrorText::Display => "f\"{__error}\"".into(),
                ErrorText::Debug => "f\"{__error:?}\"".into(),
                ErrorText::Fixed(name) => format!("{name:?}"),
            };
            call = format!("try {call} catch __error {{ __call.fail({message}); return; }}");
        }
        statements += &match result {
            Some(ty) => format!("let __result: {} = {call};\n{}", spelled(ty), self.give(ty, "__result")),
            None => format!("{call};"),
        };
        let head = format!("extern \"C\" fn __python_body{number}(__call: {SUPPORT}::Call)");
        self.item(&format!("#[export_name(\"{}\")]\n{head} {{\n{statements}\n}}", symbol(number)));
    }

    /// An expression for the next value.
    fn take(&mut self, ty: &Type) -> String {
        let (number, is_new) = self.taken.insert_full(ty.clone());
        if is_new {
            let body = self.taking(ty);
            self.item(&format!(
                "fn __python_take{number}(__call: {SUPPORT}::Call) -> {} {{ {body} }}",
                spelled(ty)
            ));
        }
        format!("__python_take{number}(__call)")
    }

    fn taking(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar { kind: Kind::Bool, .. }) => "__call.take() != 0".into(),
            Type::Scalar(Scalar { kind: Kind::Float, .. }) => format!("__call.take_float() as {}", spelled(ty)),
            Type::Scalar(_) => format!("__call.take() as {}", spelled(ty)),
            Type::Char => "__call.take_char()".into(),
            Type::Str => "__call.take_text()".into(),
            Type::Unit => String::new(),
            Type::Optional(inner) => format!("if __call.take() != 0 {{ {} }} else {{ none }}", self.take(inner)),
            Type::Tuple(parts) => tuple(parts.iter().map(|part| self.take(part))),
            Type::Sequence(Sequence::Array(0), _) => "_ = __call.take(); []".into(),
            Type::Sequence(Sequence::Array(length), item) => format!(
                "_ = __call.take(); let __items: {} = [{next}; {length}];
                for __index in 1usize..{length} {{ __items[__index] = {next}; }} __items",
                spelled(ty),
                next = self.take(item),
            ),
            Type::Sequence(kind, item) => format!(
                "let __count = __call.take() as usize; let __items = {SUPPORT}::List::<{}>::with_capacity(__count);
                for _ in 0..__count {{ __items.push({}); }} __items{}",
                spelled(item),
                self.take(item),
                if *kind == Sequence::Slice { ".as_slice()" } else { "" },
            ),
            Type::Tensor(..) => "__call.take_tensor()".into(),
        }
    }

    /// A statement that adds a value to the result.
    fn give(&mut self, ty: &Type, value: &str) -> String {
        let (number, is_new) = self.given.insert_full(ty.clone());
        if is_new {
            let (parameters, body) =
                (format!("__call: {SUPPORT}::Call, __value: {}", spelled(ty)), self.giving(ty));
            self.item(&format!("fn __python_give{number}({parameters}) -> () {{ {body} }}"));
        }
        format!("__python_give{number}(__call, {value});")
    }

    fn giving(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar { kind: Kind::Bool, .. }) => {
                "__call.give(if __value { 1 } else { 0 });".into()
            }
            Type::Scalar(Scalar { kind: Kind::Float, .. }) => "__call.give_float(__value as f64);".into(),
            Type::Scalar(_) => "__call.give(__value as u64);".into(),
            Type::Char => "__call.give_text(f\"{__value}\");".into(),
            Type::Str => "__call.give_text(__value);".into(),
            Type::Unit => String::new(),
            Type::Optional(inner) => format!(
                "if let __present: {} = __value {{ __call.give(1); {} }} else {{ __call.give(0); }}",
                spelled(inner),
                self.give(inner, "__present"),
            ),
            Type::Tuple(parts) => parts
                .iter()
                .enumerate()
                .map(|(index, part)| self.give(part, &format!("__value.{index}")))
                .collect(),
            Type::Sequence(_, item) => {
                format!(
                    "__call.give(__value.len() as u64); for __item in __value {{ {} }}",
                    self.give(item, "__item")
                )
            }
            Type::Tensor(..) => "__call.give_tensor(__value);".into(),
        }
    }
}

fn tuple(parts: impl Iterator<Item = String>) -> String {
    format!("({})", parts.map(|part| part + ",").collect::<String>())
}

fn spelled(ty: &Type) -> String {
    match ty {
        Type::Scalar(wanted) => {
            match Primitive::ALL.iter().find(|primitive| scalar(**primitive) == Some(*wanted)) {
                Some(primitive) => primitive.name().into(),
                None if wanted.kind == Kind::BrainFloat => format!("{SUPPORT}::Bf16"),
                None => format!("{SUPPORT}::F16"),
            }
        }
        Type::Char => "char".into(),
        Type::Str => "str".into(),
        Type::Unit => "()".into(),
        Type::Optional(inner) => format!("{} | none", spelled(inner)),
        Type::Tuple(parts) => tuple(parts.iter().map(spelled)),
        Type::Sequence(Sequence::List, item) => format!("{SUPPORT}::List<{}>", spelled(item)),
        Type::Sequence(Sequence::Slice, item) => format!("{SUPPORT}::Slice<{}>", spelled(item)),
        Type::Sequence(Sequence::Array(length), item) => format!("[{}; {length}]", spelled(item)),
        Type::Tensor(element, shape) => {
            let extents =
                shape.iter().map(|extent| extent.map_or(format!("{SUPPORT}::Dyn"), |size| size.to_string()));
            format!("{SUPPORT}::Tensor<{}, {}>", spelled(&Type::Scalar(*element)), tuple(extents))
        }
    }
}
