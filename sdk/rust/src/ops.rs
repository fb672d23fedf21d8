//! Operations, with the ABI's names for their fields. Await one to run it:
//!
//! ```ignore
//! let entry = Stat { path, ..Default::default() }.await?.entry;
//! ```
//!
//! Those that are started before the next `await` are one batch. They run in order, and on a target
//! they share one round trip:
//!
//! ```ignore
//! let (made, written) = (mkdir.start(), write.start());
//! made.await?;
//! written.await?;
//! ```
//!
//! One that is not granted ends the call, as does a target that cannot be reached. For an operation
//! that is not here, use [`send`](crate::send).

use crate::{Handle, Map, Pending, Result, call};
use std::time::Duration;

macro_rules! operations {
    ($($(#[$doc:meta])* $wire:literal $name:ident $fields:tt -> $reply:ty;)*) => {$(
        record! { $(#[$doc])* to $name $fields }

        impl $name {
            /// Adds it to the batch, without waiting.
            pub fn start(self) -> Pending<$reply> {
                call::start($wire, self.into())
            }
        }

        impl IntoFuture for $name {
            type Output = Result<$reply>;
            type IntoFuture = Pending<$reply>;

            fn into_future(self) -> Pending<$reply> {
                self.start()
            }
        }
    )*};
}

operations! {
    /// Describes a path on the target. A missing one has the kind `absent`.
    "stat" Stat { path: String, follow: bool, checksum: String } -> Described;
    /// Reads a file on the target; with `keep`, into a handle.
    "read" Read { path: String, limit: i64, keep: bool } -> Loaded;
    /// Lists a folder on the target, to any depth if that is 0.
    "list" List { path: String, depth: u32, follow: bool, checksum: String } -> Listed;
    /// Replaces a file on the target, atomically.
    "write" Write {
        path: String,
        content: Content,
        attrs: Attrs,
        /// Fail with the code `conflict` unless this still holds.
        r#if: Option<Unchanged>,
        /// A command that must accept the new file, whose path replaces `%s`.
        validate: Vec<String>,
        backup: bool,
        r#unsafe: bool,
    } -> Written;
    /// Makes a folder and its parents on the target.
    "mkdir" Mkdir { path: String, attrs: Attrs } -> ();
    /// Removes a path on the target, with all below it.
    "remove" Remove { path: String } -> ();
    /// Makes a link on the target.
    "link" Link { path: String, target: String, hard: bool } -> ();
    /// Sets the attributes of a path on the target.
    "change" Change { path: String, follow: bool, attrs: Attrs } -> ();
    /// Runs `argv`, or `script` in `shell`, on the target. A status other than 0 is no error.
    "exec" Exec {
        argv: Vec<String>,
        script: String,
        shell: String,
        dir: String,
        /// Each as `NAME=value`.
        env: Vec<String>,
        stdin: Option<Content>,
        timeout: Duration,
        /// Drop the line ends at the end of both outputs.
        trim: bool,
    } -> Output;

    /// Waits.
    "sleep" Sleep { r#for: Duration } -> ();
    /// Reads variables and facts of an action's host.
    "variables" Variables { names: Vec<String>, facts: Vec<String> } -> Answer;
    /// Evaluates a [`Template`](crate::Template) argument, into a handle.
    "render" Render { template: Handle, options: Map } -> Loaded;
    /// Gets a handle, good only in a [`Header`], for one of the controller's environment variables.
    "secret" Secret { name: String } -> Found;
    /// Makes a request from the controller; a GET if `method` is empty. Any status is a result.
    "http" Http { method: String, url: String, headers: Vec<Header>, body: Option<Content>, timeout: Duration } -> Response;
    /// Runs a program on the controller. A status other than 0 is no error.
    "run" Run { argv: Vec<String>, stdin: Option<Content>, timeout: Duration } -> Output;

    /// Reads variables and facts of a strategy's hosts.
    "query" Query { hosts: Vec<usize>, names: Vec<String>, facts: Vec<String> } -> Answers;
    /// Puts a strategy's question to the operator, who can `--approve` its name. No answer means no.
    "ask" Ask { name: String, question: String } -> Decision;

    /// Opens a connection's session through a program that runs the shell appended to `argv`.
    "open_process" OpenProcess { argv: Vec<String>, terminal_argv: Vec<String>, shell: String, timeout: Duration } -> Opened;
    /// Opens a connection's session on the controller.
    "open_local" OpenLocal { dir: String, shell: String } -> Opened;
}

record! {
    /// Bytes, or a handle with an optional path `below` it. Make one with `into`.
    to Content { data: Vec<u8>, handle: Option<Handle>, below: String, raw: bool }
}

impl From<Vec<u8>> for Content {
    fn from(data: Vec<u8>) -> Self {
        Content { data, ..Default::default() }
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<Handle> for Content {
    fn from(handle: Handle) -> Self {
        Content { handle: Some(handle), ..Default::default() }
    }
}

record! {
    /// The attributes to set. The others are left alone.
    to Attrs { mode: Option<u32>, owner: String, group: String }
}

record! {
    /// The file still has this checksum, or, if it is empty, is still absent.
    to Unchanged { sha1: String }
}

record! {
    /// An HTTP header. The host adds the text of `secret` to the end of `value`.
    both Header { name: String, value: String, secret: Option<Handle> }
}

record! {
    /// What is at a path. Times are in nanoseconds since 1970.
    from Entry {
        path: String,
        /// `absent`, `file`, `directory`, `link`, `block`, `char`, `fifo` or `socket`.
        kind: String,
        mode: u32,
        uid: u32,
        gid: u32,
        owner: String,
        group: String,
        size: i64,
        modified: i64,
        link_target: String,
        checksum: String,
    }
}

record! {
    /// The reply to [`Stat`].
    from Described { entry: Entry }
}

record! {
    /// The reply to [`List`], with relative paths.
    from Listed { entries: Vec<Entry> }
}

record! {
    /// The reply to [`Read`] and [`Render`].
    from Loaded { data: Vec<u8>, handle: Option<Handle>, sha1: String }
}

record! {
    /// The reply to [`Write`].
    from Written { backup_path: String }
}

record! {
    /// The reply to [`Exec`] and [`Run`]. The status is negative for a signal.
    from Output { status: i32, stdout: Vec<u8>, stderr: Vec<u8> }
}

record! {
    /// The variables and facts that are defined, of those asked for.
    from Answer { values: Map, fact_values: Map }
}

record! {
    /// The reply to [`Query`], with an answer for each host.
    from Answers { answers: Vec<Answer> }
}

record! {
    /// The reply to [`Secret`].
    from Found { handle: Handle }
}

record! {
    /// The reply to [`Http`].
    from Response { status: u16, response_headers: Vec<Header>, data: Vec<u8> }
}

record! {
    /// The reply to [`Ask`].
    from Decision { approved: bool }
}

record! {
    /// The reply to [`OpenProcess`] and [`OpenLocal`].
    from Opened { session: Handle }
}
