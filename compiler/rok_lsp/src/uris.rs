//! Some editors leave `[`, `é` or a space in a URI unescaped, which `lsp_types` refuses. They also know a
//! document only by their own spelling, so it is restored in what the server sends.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;

/// The bytes that are escaped in a path.
pub const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The editor's spelling of each URI that it has sent, by the normal one.
#[derive(Default)]
pub struct Spellings(HashMap<String, String>);

impl Spellings {
    pub fn normalize(&mut self, params: &mut Value) {
        for_each_uri(params, &mut |uri| {
            let Some((scheme, rest)) = uri.split_once(':') else { return };
            let bytes: Vec<u8> = percent_decode_str(rest).collect();
            let normal = format!("{}:{}", scheme.to_lowercase(), percent_encode(&bytes, RESERVED));
            self.0.insert(normal.clone(), std::mem::replace(uri, normal));
        });
    }

    pub fn restore(&self, body: &mut Value) {
        for_each_uri(body, &mut |uri| self.0.get(uri).into_iter().for_each(|own| uri.clone_from(own)));
    }
}

fn for_each_uri(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_uri(item, visit)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| match field {
            Value::String(uri) if key == "uri" => visit(uri),
            // The edits of a `WorkspaceEdit` are keyed by URI.
            Value::Object(edits) if key == "changes" => {
                for (mut uri, edits_of_file) in std::mem::take(edits) {
                    visit(&mut uri);
                    edits.insert(uri, edits_of_file);
                }
            }
            _ => for_each_uri(field, visit),
        }),
        _ => {}
    }
}
