//! The `.pyi` file, from which editors and type checkers learn what a module has.

use rok_python_interface::{EXCEPTIONS, Kind, Scalar, Type};

use super::exports::{Export, ExportedParameter};

/// Each name that the stub needs starts with `_`, so that it is no part of the module.
const IMPORTS: &str =
    "import builtins as _builtins\nimport collections.abc as _abc\nimport typing as _typing\n";
const TENSORS: &str = "
import numpy as _numpy
import numpy.typing as _npt
from typing_extensions import Buffer as _Buffer

class _DLPack(_typing.Protocol):
    def __dlpack__(self) -> _builtins.object: ...
";

pub fn of(module: &str, docs: &str, exports: &[Export]) -> String {
    let mut stub = format!("# The functions of the rok module {module}, written by rokc.\n# ruff: noqa\n");
    if !docs.is_empty() {
        stub += &docstring(docs, "");
    }
    stub += &format!("\n{IMPORTS}");
    let types =
        exports.iter().flat_map(|it| it.parameters.iter().map(|parameter| &parameter.ty).chain(&it.result));
    if types.into_iter().any(|ty| ty.has_tensor(&|_| true)) {
        stub += TENSORS;
    }
    let speller = Speller { exports };
    for (name, docs) in EXCEPTIONS {
        stub += &format!("\nclass {name}({}):\n{}", speller.builtin("RuntimeError"), docstring(docs, "    "));
    }
    for export in exports {
        let parameters = parameter_list(export, |ty| Some(speller.spell(ty, true)));
        let result = export.result.as_ref().map_or("_typing.NoReturn".into(), |ty| speller.spell(ty, false));
        let body = if export.docs.is_empty() {
            " ...\n".into()
        } else {
            format!("\n{}", docstring(&export.docs, "    "))
        };
        stub += &format!("\ndef {}({parameters}) -> {result}:{body}", export.name);
    }
    stub
}

/// Python lets only a keyword's parameter go without a default after one that has a default.
pub fn parameter_list(export: &Export, annotate: impl Fn(&Type) -> Option<String>) -> String {
    let mut list = vec![];
    let is_misfit = |pair: &[ExportedParameter]| pair[0].default.is_some() && pair[1].default.is_none();
    let last_positional = export.parameters.windows(2).position(is_misfit);
    for (index, parameter) in export.parameters.iter().enumerate() {
        let (annotation, equals) =
            annotate(&parameter.ty).map_or((String::new(), "="), |ty| (format!(": {ty}"), " = "));
        let default = parameter.default.as_ref().map_or(String::new(), |it| format!("{equals}{}", it.shown));
        list.push(format!("{}{annotation}{default}", parameter.name));
        list.extend((last_positional == Some(index)).then(|| "*".into()));
    }
    list.join(", ")
}

/// A Python literal in ASCII, which is all that `inspect.signature` reads.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text, |letter| matches!(letter, ' '..='~')))
}

fn escaped(text: &str, is_plain: impl Fn(char) -> bool) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if is_plain(letter) => letter.into(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    text.chars().map(escape).collect()
}

fn docstring(docs: &str, indent: &str) -> String {
    let lines = docs.lines().map(|line| escaped(line, |letter| !letter.is_control()));
    let indented: Vec<_> =
        lines.map(|line| if line.is_empty() { line } else { format!("{indent}{line}") }).collect();
    format!("{indent}\"\"\"{}\"\"\"\n", indented.join("\n").trim_start())
}

struct Speller<'a> {
    exports: &'a [Export],
}

impl Speller<'_> {
    /// A function of the module hides a builtin of its name.
    fn builtin(&self, name: &str) -> String {
        let is_hidden = self.exports.iter().any(|export| export.name == name);
        if is_hidden { format!("_builtins.{name}") } else { name.into() }
    }

    fn spell(&self, ty: &Type, is_parameter: bool) -> String {
        let spell = |inner| self.spell(inner, is_parameter);
        match ty {
            Type::Scalar(Scalar { kind: Kind::Bool, .. }) => self.builtin("bool"),
            Type::Scalar(Scalar { kind: Kind::Signed | Kind::Unsigned, .. }) => self.builtin("int"),
            Type::Scalar(_) => self.builtin("float"),
            Type::Char | Type::Str => self.builtin("str"),
            Type::Unit => "None".into(),
            Type::Optional(inner) => format!("{} | None", spell(inner)),
            Type::Tuple(parts) => {
                format!(
                    "{}[{}]",
                    self.builtin("tuple"),
                    parts.iter().map(spell).collect::<Vec<_>>().join(", ")
                )
            }
            Type::Sequence(_, item) if is_parameter => format!("_abc.Sequence[{}]", spell(item)),
            Type::Sequence(_, item) => format!("{}[{}]", self.builtin("list"), spell(item)),
            Type::Tensor(element, _) => {
                let dtype = match element.kind {
                    Kind::BrainFloat => "_typing.Any".into(),
                    Kind::Bool => "_numpy.bool_".into(),
                    _ => format!("_numpy.{}", element.dtype()),
                };
                format!("_npt.NDArray[{dtype}]{}", if is_parameter { " | _DLPack | _Buffer" } else { "" })
            }
        }
    }
}
