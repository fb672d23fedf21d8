//! Pure functions that the host runs at native speed. They need no grant, and serve every kind.

use crate::abi::{Format, Hash, Parse, Replace, Search, Split};
use crate::{Map, Result, Value, call};

pub use crate::ops::Match;

/// Runs any helper of the ABI by its name. [`abi`](crate::abi) has a struct for each.
pub fn run(name: &str, fields: Map) -> Result<Map> {
    call::help(name, fields.into())
}

/// Returns a digest in hex. The algorithm is a name in Python's `hashlib`.
pub fn hash(algorithm: &str, data: &[u8]) -> Result<String> {
    Ok(Hash { algorithm: algorithm.into(), data: data.into(), ..Default::default() }.run()?.hex)
}

/// Returns every match of a regular expression, in Python's syntax.
pub fn search(pattern: &str, text: &str) -> Result<Vec<Match>> {
    let search = Search { pattern: pattern.into(), texts: vec![text.into()], all: true, ..Default::default() };
    call::help::<Map>("search", search.into())?.take("matches")
}

/// Replaces every match, as Python's `re.sub` does.
pub fn replace(pattern: &str, template: &str, text: &str) -> Result<String> {
    let replace =
        Replace { pattern: pattern.into(), template: template.into(), text: text.into(), ..Default::default() };
    Value::from(replace.run()?.replaced).to()
}

/// Reads `json` or `yaml`.
pub fn parse(format: &str, text: &[u8]) -> Result<Value> {
    Ok(Parse { format: format.into(), text: text.into(), ..Default::default() }.run()?.value)
}

/// Writes a value as `json`, `yaml`, or the `text` that Python prints.
pub fn format(format: &str, value: impl Into<Value>) -> Result<String> {
    Ok(Format { format: format.into(), value: value.into(), ..Default::default() }.run()?.text)
}

/// Splits a command line into words, as a shell would.
pub fn split(text: &str) -> Result<Vec<String>> {
    Ok(Split { text: text.into(), ..Default::default() }.run()?.words)
}
