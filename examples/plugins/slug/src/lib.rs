//! A filter that makes a DNS label of a name, such as a branch's.

use drover::{Declare, Filter, Module, Result, Spec, Value};

drover::export!(|m: &mut Module| {
    m.filter::<Slug>("slug");
});

struct Slug {
    limit: usize,
}

impl Declare for Slug {
    fn declare(s: &mut Spec) -> Self {
        s.doc("Keeps ASCII letters and digits, in lower case, with one hyphen for whatever is between them.");
        Slug { limit: s.arg("limit", "The most characters that it may have.").default(63) }
    }
}

impl Filter for Slug {
    fn apply(&self, input: Value) -> Result<Value> {
        let name: String = input.to()?;
        let mut slug = String::with_capacity(name.len());
        for b in name.bytes() {
            if b.is_ascii_alphanumeric() {
                slug.push(b.to_ascii_lowercase().into());
            } else if !slug.is_empty() && !slug.ends_with('-') {
                slug.push('-');
            }
        }
        slug.truncate(self.limit);
        slug.truncate(slug.trim_end_matches('-').len());
        if slug.is_empty() {
            return Err(format!("nothing is left of {name:?}").into());
        }
        Ok(slug.into())
    }
}
