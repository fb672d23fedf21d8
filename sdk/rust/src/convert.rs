//! Conversions between values and Rust's types. None of them guesses or loses anything.

use crate::{Handle, Map, Result, Value, abi, ops};
use std::time::Duration;

/// A type that a [`Value`] can be converted to.
pub trait FromValue: Sized {
    /// Converts, or says what the value is instead.
    fn from_value(value: Value) -> Result<Self>;
}

fn mismatch<T>(want: &str, got: &Value) -> Result<T> {
    Err(format!("expected {want}, not {}", got.kind()).into())
}

macro_rules! variant {
    ($($type:ty: $variant:ident, $want:literal;)*) => {$(
        impl From<$type> for Value {
            fn from(v: $type) -> Value {
                Value::$variant(v)
            }
        }

        impl FromValue for $type {
            fn from_value(value: Value) -> Result<Self> {
                match value {
                    Value::$variant(v) => Ok(v),
                    other => mismatch($want, &other),
                }
            }
        }
    )*};
}

variant! {
    bool: Bool, "a boolean";
    i64: Int, "an integer";
    String: Text, "text";
    Map: Map, "a dict";
    Handle: Handle, "a handle";
}

macro_rules! integer {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(n: $type) -> Value {
                Value::Int(n as i64)
            }
        }

        impl FromValue for $type {
            fn from_value(value: Value) -> Result<Self> {
                let n: i64 = value.to()?;
                n.try_into().map_err(|_| format!("{n} is not between {} and {}", Self::MIN, Self::MAX).into())
            }
        }
    )*};
}

integer!(i32, u16, u32, usize);

/// An inode's number and the like take all 64 bits, which a [`Value::Int`] holds as they are.
impl FromValue for u64 {
    fn from_value(value: Value) -> Result<Self> {
        value.to().map(i64::cast_unsigned)
    }
}

impl FromValue for Value {
    fn from_value(value: Value) -> Result<Self> {
        Ok(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.into())
    }
}

impl From<f64> for Value {
    fn from(n: f64) -> Value {
        Value::Float(n)
    }
}

impl FromValue for f64 {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Float(n) => Ok(n),
            Value::Int(n) => Ok(n as f64),
            other => mismatch("a number", &other),
        }
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Value {
        String::from_utf8(bytes).map_or_else(|e| Value::Bytes(e.into_bytes()), Value::Text)
    }
}

impl FromValue for Vec<u8> {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Text(text) => Ok(text.into_bytes()),
            Value::Bytes(bytes) => Ok(bytes),
            other => mismatch("text", &other),
        }
    }
}

/// In milliseconds, rounded up so that a short timeout does not become none.
impl From<Duration> for Value {
    fn from(d: Duration) -> Value {
        Value::Int(d.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(i64::MAX))
    }
}

impl FromValue for Duration {
    fn from_value(value: Value) -> Result<Self> {
        value.to().map(Duration::from_millis)
    }
}

impl<T> From<Vec<T>> for Value
where
    Value: From<T>,
{
    fn from(items: Vec<T>) -> Value {
        Value::List(items.into_iter().map(Value::from).collect())
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::List(items) => items.into_iter().map(Value::to).collect(),
            other => mismatch("a list", &other),
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::Null, Into::into)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Null => Ok(None),
            other => other.to().map(Some),
        }
    }
}

macro_rules! content {
    ($($type:ty),*) => {$(
        impl From<Vec<u8>> for $type {
            fn from(data: Vec<u8>) -> Self {
                Self { data, ..Default::default() }
            }
        }

        impl From<String> for $type {
            fn from(text: String) -> Self {
                text.into_bytes().into()
            }
        }

        impl From<Handle> for $type {
            fn from(handle: Handle) -> Self {
                Self { handle: Some(handle), ..Default::default() }
            }
        }
    )*};
}

content!(abi::Content, ops::Content);

/// The reply of an operation that has nothing to say.
impl FromValue for () {
    fn from_value(_: Value) -> Result<Self> {
        Ok(())
    }
}
