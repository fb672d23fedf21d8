//! Write drover plugins in Rust. Build them as a `cdylib` for `wasm32-unknown-unknown`.
//!
//! A plugin is a struct. [`Declare`] says what it takes, and one of [`Action`], [`Strategy`],
//! [`Connection`], [`Filter`], [`Lookup`], [`Inventory`] and [`Callback`] does the work. Each call
//! gets a new one.
//!
//! ```ignore
//! use drover::{Action, Declare, Grant, Module, Result, Spec, Task, ops};
//!
//! struct Motd {
//!     text: String,
//! }
//!
//! impl Declare for Motd {
//!     fn declare(s: &mut Spec) -> Self {
//!         s.doc("Sets the message of the day.");
//!         Motd { text: s.arg("text", "What it says.").required() }
//!     }
//! }
//!
//! impl Action for Motd {
//!     async fn run(self, task: &mut Task) -> Result<()> {
//!         let path = String::from("/etc/motd");
//!         let old = ops::Read { path: path.clone(), ..Default::default() }.await?;
//!         task.changed = old.data != self.text.as_bytes();
//!         if task.changed {
//!             ops::Write { path, content: self.text.into(), ..Default::default() }.await?;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! drover::export!(|m: &mut Module| {
//!     m.action::<Motd>("motd").needs(Grant::Target, &["read", "write"]);
//! });
//! ```
//!
//! The host is the executor: await only what is in [`ops`] or [`abi`]. Many calls share one instance of the
//! module, and take turns where they wait. A panic's message and place reach the user, and fail
//! every call in flight on that instance.

#![warn(missing_docs)]
// A guest has one thread, so no future needs to be Send.
#![allow(async_fn_in_trait)]
// A literal that names every field of a message today will not once the ABI has grown.
#![allow(clippy::needless_update)]

#[macro_use]
mod message;
pub mod abi;
mod call;
mod cbor;
mod convert;
mod error;
pub mod helpers;
mod host;
mod module;
pub mod ops;
mod outside;
mod plugin;
mod rollout;
mod spec;
mod strategy;
mod value;

pub use abi::{Error, HostOutcome as Outcome, Level};
pub use call::{Pending, flush, log, send};
pub use convert::FromValue;
pub use error::Result;
#[doc(hidden)]
pub use module::receive;
pub use module::{Grant, Module};
pub use ops::Event;
pub use outside::{Callback, Feed, Finding, Inventory, Listing, Lookup};
pub use plugin::{Action, Connection, Filter, Task};
pub use spec::{Arg, ArgType, Declare, Destination, File, Mode, Path, Secret, Spec, Template};
pub use strategy::{Batch, Held, Rollout, State, Strategy};
pub use value::{Handle, Map, Value};

/// Makes the crate a plugin module. It takes a `fn(&mut Module)` that adds the plugins.
#[macro_export]
macro_rules! export {
    ($register:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn drover_receive(length: usize) {
            $crate::receive(length, $register)
        }
    };
}

/// Builds a [`Map`]: `map! { "path" => path, "depth" => 2 }`.
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Map(vec![$(($crate::Value::from($key), $crate::Value::from($value))),*])
    };
}
