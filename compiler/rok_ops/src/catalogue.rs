//! Finds ops by name. An upstream definition is decoded the first time that it is asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rok_ods::OpDefinition;

/// The dialects that a program may use without a plugin.
pub const DIALECTS: &[&str] = &[
    "affine",
    "arith",
    "async",
    "bufferization",
    "cf",
    "complex",
    "dlti",
    "func",
    "gpu",
    "index",
    "linalg",
    "llvm",
    "math",
    "memref",
    "quant",
    "scf",
    "sparse_tensor",
    "tensor",
    "ub",
    "vector",
];

/// Each upstream op, by name, with the place of its definition in `ENCODED`.
const INDEX: &[(&str, usize)] = include!(concat!(env!("OUT_DIR"), "/index.rs"));
static ENCODED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/definitions.bin"));
static DECODED: [OnceLock<Option<Box<OpDefinition>>>; INDEX.len()] = [const { OnceLock::new() }; INDEX.len()];

/// The upstream ops, and those of the plugins that were added.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    plugin_dialects: BTreeSet<String>,
    plugin_ops: BTreeMap<String, OpDefinition>,
}

impl Catalogue {
    /// Admits a plugin's dialect. Without definitions, its ops are left to MLIR's verifier alone.
    pub fn add_dialect(&mut self, dialect: &str, definitions: impl IntoIterator<Item = OpDefinition>) {
        self.plugin_dialects.insert(dialect.to_owned());
        let own = definitions.into_iter().filter(|op| dialect_of(&op.name) == dialect);
        self.plugin_ops.extend(own.map(|op| (op.name.clone(), op)));
    }

    pub fn get(&self, name: &str) -> Option<&OpDefinition> {
        let Ok(position) = INDEX.binary_search_by_key(&name, |(name, _)| name) else {
            return self.plugin_ops.get(name);
        };
        DECODED[position].get_or_init(|| postcard::from_bytes(&ENCODED[INDEX[position].1..]).ok()).as_deref()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        INDEX.iter().map(|(name, _)| *name).chain(self.plugin_ops.keys().map(String::as_str))
    }

    pub fn ops(&self) -> impl Iterator<Item = &OpDefinition> {
        self.names().filter_map(|name| self.get(name))
    }

    pub fn has_dialect(&self, dialect: &str) -> bool {
        DIALECTS.contains(&dialect) || self.plugin_dialects.contains(dialect)
    }

    pub(crate) fn is_from_plugin(&self, name: &str) -> bool {
        self.plugin_ops.contains_key(name)
    }

    /// Whether `dialect` comes from a plugin that brought no definitions.
    pub(crate) fn is_undescribed(&self, dialect: &str) -> bool {
        self.plugin_dialects.contains(dialect)
            && self.plugin_ops.keys().all(|name| dialect_of(name) != dialect)
    }
}

pub(crate) fn dialect_of(op_name: &str) -> &str {
    op_name.split_once('.').map_or(op_name, |(dialect, _)| dialect)
}

/// Whether `name` matches `pattern`, in which each `*` stands for any text.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between.is_some_and(|between| {
        middle.split('*').try_fold(between, |left, part| Some(left.split_once(part)?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_every_op_of_the_listed_dialects() {
        let catalogue = Catalogue::default();
        assert_eq!(catalogue.ops().count(), 806);
        assert!(catalogue.names().all(|name| DIALECTS.contains(&dialect_of(name))));
    }

    #[test]
    fn a_plugin_adds_only_ops_of_its_own_dialect() {
        let op = |name: &str| OpDefinition { name: name.into(), ..OpDefinition::default() };
        let mut catalogue = Catalogue::default();
        catalogue.add_dialect("toy", [op("toy.add"), op("other.add")]);
        assert!(catalogue.get("toy.add").is_some());
        assert!(catalogue.get("other.add").is_none());
        assert!(!catalogue.is_undescribed("toy"));
    }

    #[test]
    fn stars_match_any_text() {
        assert!(matches("linalg.*_q", "linalg.conv_q"));
        assert!(matches("*conv*nhwc*", "linalg.conv_2d_nhwc_hwcf"));
        assert!(!matches("a*ab", "ab"));
        assert!(!matches("arith.add", "arith.addi"));
    }
}
