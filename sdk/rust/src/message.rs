//! What makes a declaration in `abi` or `ops` a message.

/// A message that gets no reply.
pub trait Command: Into<crate::Value> {
    const NAME: &str;
}

/// Returns a field's name on the wire, which has no `r#`.
pub const fn key(field: &str) -> &str {
    match field.as_bytes() {
        [b'r', b'#', ..] => field.split_at(2).1,
        _ => field,
    }
}

/// Declares a struct that travels as a map of its fields: `to` the host, `from` it, or `both`.
macro_rules! record {
    ($(#[$doc:meta])* $way:ident $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[allow(missing_docs)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type),*
        }
        record!(@$way $name $($field: $type),*);
    };
    (@both $($rest:tt)*) => {
        record!(@to $($rest)*);
        record!(@from $($rest)*);
    };
    (@to $name:ident $($field:ident: $type:ty),*) => {
        impl From<$name> for $crate::Value {
            #[allow(unused_mut)]
            fn from(_record: $name) -> Self {
                let mut fields = $crate::Map::default();
                $(if _record.$field != <$type>::default() {
                    fields.set(record!(@key $field), _record.$field);
                })*
                fields.into()
            }
        }
    };
    (@from $name:ident $($field:ident: $type:ty),*) => {
        impl $crate::FromValue for $name {
            fn from_value(value: $crate::Value) -> $crate::Result<Self> {
                let mut fields: $crate::Map = value.to()?;
                Ok($name { $($field: fields.take(record!(@key $field))?),* })
            }
        }
    };
    (@key $field:ident) => { const { $crate::message::key(stringify!($field)) } };
}

/// Declares an enum that travels as text. One that can come from the host has a variant for
/// what this SDK does not know.
macro_rules! choice {
    ($(#[$doc:meta])* to $name:ident { $($(#[$each_doc:meta])* $each:ident = $wire:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum $name {
            $($(#[$each_doc])* $each),*
        }

        impl From<$name> for $crate::Value {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$each => $wire),*
                }.into()
            }
        }
    };
    ($(#[$doc:meta])* $way:ident $name:ident { $($(#[$each_doc:meta])* $each:ident = $wire:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum $name {
            /// There is none, or it is newer than this SDK.
            #[default]
            Unknown,
            $($(#[$each_doc])* $each),*
        }

        impl From<$name> for $crate::Value {
            fn from(choice: $name) -> Self {
                match choice {
                    $name::Unknown => $crate::Value::Null,
                    $($name::$each => $wire.into()),*
                }
            }
        }

        impl $crate::FromValue for $name {
            fn from_value(value: $crate::Value) -> $crate::Result<Self> {
                Ok(match value.as_str() {
                    $(Some($wire) => $name::$each,)*
                    _ => $name::Unknown,
                })
            }
        }
    };
}

macro_rules! operation {
    ($wire:literal $name:ident -> $reply:ty) => {
        impl $name {
            /// Adds it to the batch, without waiting.
            pub fn start(self) -> $crate::Pending<$reply> {
                $crate::call::start($wire, self.into())
            }
        }

        impl IntoFuture for $name {
            type Output = $crate::Result<$reply>;
            type IntoFuture = $crate::Pending<$reply>;

            fn into_future(self) -> Self::IntoFuture {
                self.start()
            }
        }
    };
}

macro_rules! helper {
    ($wire:literal $name:ident -> $reply:ty) => {
        impl $name {
            /// Has the host run it, at once.
            pub fn run(self) -> $crate::Result<$reply> {
                $crate::call::help($wire, self.into())
            }
        }
    };
}

macro_rules! command {
    ($wire:literal $name:ident) => {
        impl $crate::message::Command for $name {
            const NAME: &str = $wire;
        }
    };
}
