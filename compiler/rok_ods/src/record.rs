//! Walks the records of a TableGen dump. A field that is missing or unset reads as empty.

use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Records<'a>(pub &'a Value);

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub all: Records<'a>,
    fields: &'a Value,
}

impl<'a> Records<'a> {
    pub fn instances_of(self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        items(&self.0["!instanceof"][class]).filter_map(move |name| self.named(name))
    }

    fn named(self, name: &Value) -> Option<Record<'a>> {
        Some(Record { all: self, fields: self.0.get(name.as_str()?)? })
    }
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.text("!name")
    }

    pub fn is_a(self, class: &str) -> bool {
        items(&self.fields["!superclasses"]).any(|superclass| superclass == class)
    }

    pub fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default().trim()
    }

    pub fn integer(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub fn texts(self, field: &str) -> Vec<String> {
        items(&self.fields[field]).filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub fn record(self, field: &str) -> Option<Record<'a>> {
        self.all.named(&self.fields[field]["def"])
    }

    pub fn records(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        items(&self.fields[field]).filter_map(move |item| self.all.named(&item["def"]))
    }

    /// The arguments of a `(ins ..)` or `(outs ..)` field, with their names.
    pub fn arguments(self, field: &str) -> impl Iterator<Item = (&'a str, Record<'a>)> + use<'a> {
        items(&self.fields[field]["args"]).filter_map(move |pair| {
            let argument = self.all.named(&pair[0]["def"])?;
            let decorated = argument.record("constraint").filter(|_| argument.is_a("OpVariable"));
            Some((pair[1].as_str().unwrap_or_default(), decorated.unwrap_or(argument)))
        })
    }

    /// The name of the dialect that `field` refers to.
    pub fn dialect(self, field: &str) -> &'a str {
        self.record(field).map_or("", |dialect| dialect.text("name"))
    }

    pub fn summary(self) -> String {
        self.text("summary").split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A C++ name without its namespace.
pub fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name).trim()
}
