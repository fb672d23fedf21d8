//! Pure functions that the host runs at native speed. They need no grant, and serve every kind.

use crate::{Map, Result, Value, call, cbor, host, map};

/// Runs any helper of the ABI by its name.
pub fn run(name: &str, fields: Map) -> Result<Map> {
    let mut message = Vec::new();
    cbor::write_message(&mut message, 0, 0, name, &fields.into());
    let reply = host::helper(&message);
    call::reply(cbor::Reader(&reply).next().expect("a helper replies").body)
}

/// Returns a digest in hex. The algorithm is a name in Python's `hashlib`.
pub fn hash(algorithm: &str, data: &[u8]) -> Result<String> {
    run("hash", map! { "algorithm" => algorithm, "data" => data.to_vec() })?.take("hex")
}

record! {
    /// Where a pattern matched, in bytes, and its groups, the whole match first.
    from Match { start: usize, end: usize, groups: Vec<String>, named: Map }
}

/// Returns every match of a regular expression, in Python's syntax.
pub fn search(pattern: &str, text: &str) -> Result<Vec<Match>> {
    run("search", map! { "pattern" => pattern, "texts" => vec![text], "all" => true })?.take("matches")
}

/// Replaces every match, as Python's `re.sub` does.
pub fn replace(pattern: &str, template: &str, text: &str) -> Result<String> {
    run("replace", map! { "pattern" => pattern, "template" => template, "text" => text })?.take("replaced")
}

/// Reads `json` or `yaml`.
pub fn parse(format: &str, text: &[u8]) -> Result<Value> {
    run("parse", map! { "format" => format, "text" => text.to_vec() })?.take("value")
}

/// Writes a value as `json`, `yaml`, or the `text` that Python prints.
pub fn format(format: &str, value: impl Into<Value>) -> Result<String> {
    run("format", map! { "format" => format, "value" => value.into() })?.take("text")
}

/// Splits a command line into words, as a shell would.
pub fn split(text: &str) -> Result<Vec<String>> {
    run("split", map! { "text" => text })?.take("words")
}
