//! The data that playbooks hold.

use crate::{FromValue, Result};

/// Any value of a playbook. Make one with `into`, and take one apart with [`Value::to`] or `match`.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// A string that is not UTF-8.
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Map(Map),
    Handle(Handle),
}

impl Value {
    /// Converts to a Rust type, or says what it is instead.
    pub fn to<T: FromValue>(self) -> Result<T> {
        T::from_value(self)
    }

    /// Returns the text, if that is what it is.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "an integer",
            Value::Float(_) => "a float",
            Value::Text(_) => "text",
            Value::Bytes(_) => "bytes that are not UTF-8",
            Value::List(_) => "a list",
            Value::Map(_) => "a dict",
            Value::Handle(_) => "a handle",
        }
    }
}

/// Stands for something that stays on the host. It is valid only in the call that received it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle(pub(crate) u64);

/// A dict, in its order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map(pub Vec<(Value, Value)>);

impl Map {
    fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(k, _)| k.as_str() == Some(key))
    }

    /// Returns a key's value.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|i| &self.0[i].1)
    }

    /// Adds a key, or replaces its value.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        match self.position(key) {
            Some(i) => self.0[i].1 = value.into(),
            None => self.0.push((key.into(), value.into())),
        }
    }

    /// Removes a key and converts its value. One that is absent or null gives the type's default.
    pub fn take<T: FromValue + Default>(&mut self, key: &str) -> Result<T> {
        match self.position(key).map(|i| self.0.remove(i).1) {
            None | Some(Value::Null) => Ok(T::default()),
            Some(value) => value.to().map_err(|e| e.within(key)),
        }
    }

    /// Adds an item to the list under a key, which it starts if there is none.
    pub fn push(&mut self, key: &str, item: impl Into<Value>) {
        match self.position(key).map(|i| &mut self.0[i].1) {
            Some(Value::List(items)) => items.push(item.into()),
            Some(other) => *other = Value::List(vec![std::mem::take(other), item.into()]),
            None => self.set(key, Value::List(vec![item.into()])),
        }
    }
}
