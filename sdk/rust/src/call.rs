//! Calls as futures. A delivery is for one call, which is the current one while it is polled.

use crate::abi::{Finish, Log};
use crate::cbor::{self, Message};
use crate::message::Command;
use crate::{Error, FromValue, Level, Map, Result, Value, host};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// The work of a call. It ends by calling [`finish`].
pub(crate) type Work = Pin<Box<dyn Future<Output = ()>>>;

#[derive(Default)]
pub(crate) struct Call {
    id: u64,
    last_op: u64,
    replies: BTreeMap<u64, Map>,
    /// A strategy's reports that it has not yet been handed.
    pub reports: Vec<Map>,
}

thread_local! {
    pub(crate) static CURRENT: RefCell<Call> = RefCell::default();
    static WAITING: RefCell<BTreeMap<u64, (Call, Work)>> = RefCell::default();
    static OUTBOX: RefCell<Vec<u8>> = RefCell::default();
}

/// Handles one delivery. `begin` starts a new call, and returns its work if it may have to wait.
pub(crate) fn deliver(bytes: &[u8], begin: impl Fn(&[u8], Map) -> Option<Work>) {
    let mut work = None;
    for (i, Message { call: id, op, name, body }) in cbor::Reader(bytes).enumerate() {
        if i == 0 {
            let call;
            (call, work) = WAITING.with_borrow_mut(|calls| calls.remove(&id)).unzip();
            CURRENT.set(call.unwrap_or(Call { id, ..Default::default() }));
        }
        match name {
            b"done" => drop(CURRENT.with_borrow_mut(|call| call.replies.insert(op, body))),
            b"report" => CURRENT.with_borrow_mut(|call| call.reports.push(body)),
            b"cancel" => work = None,
            _ if work.is_none() => work = begin(name, body),
            _ => {}
        }
    }
    if let Some(mut work) = work
        && work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending()
    {
        let call = CURRENT.take();
        WAITING.with_borrow_mut(|calls| calls.insert(call.id, (call, work)));
    }
    flush();
}

fn post(op: u64, name: &str, body: Value) {
    let id = CURRENT.with_borrow(|call| call.id);
    OUTBOX.with_borrow_mut(|out| cbor::write_message(out, id, op, name, &body));
}

pub(crate) fn command<T: Command>(message: T) {
    post(0, T::NAME, message.into());
}

/// Ends the current call with what it gave, or its error.
pub(crate) fn finish(result: Result<Finish>) {
    command(result.unwrap_or_else(|error| Finish { error: Some(error), ..Default::default() }));
}

/// Ends a `describe`. The manifest is a map, since an [`ArgType`](crate::ArgType) names its type by text.
pub(crate) fn describe(manifest: Map) {
    post(0, Finish::NAME, crate::map! { "manifest" => manifest }.into());
}

/// Ends the batch: operations started from now on run side by side with those before.
pub fn flush() {
    OUTBOX.with_borrow_mut(|out| {
        if !out.is_empty() {
            host::submit(out);
            out.clear();
        }
    });
}

/// Starts any operation of the ABI by its name. Its reply is a [`Map`].
pub fn send(name: &str, fields: Map) -> Pending<Map> {
    start(name, fields.into())
}

pub(crate) fn start<T>(name: &str, fields: Value) -> Pending<T> {
    let op = CURRENT.with_borrow_mut(|call| {
        call.last_op += 1;
        call.last_op
    });
    post(op, name, fields);
    Pending { op, reply: PhantomData }
}

pub(crate) fn help<T: FromValue>(name: &str, fields: Value) -> Result<T> {
    let mut message = Vec::new();
    cbor::write_message(&mut message, 0, 0, name, &fields);
    reply(cbor::Reader(&host::helper(&message)).next().expect("a helper replies").body)
}

/// Turns the body of a `done` into its error, or else a `T`.
fn reply<T: FromValue>(mut body: Map) -> Result<T> {
    match body.take::<Option<Error>>("error")? {
        Some(error) => Err(error),
        None => Value::Map(body).to(),
    }
}

/// An operation that has been started.
#[must_use = "await it, or its error is lost and it may be cancelled"]
pub struct Pending<T> {
    op: u64,
    reply: PhantomData<T>,
}

impl<T: FromValue> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<Result<T>> {
        match CURRENT.with_borrow_mut(|call| call.replies.remove(&self.op)) {
            Some(body) => Poll::Ready(reply(body)),
            None => Poll::Pending,
        }
    }
}

/// Shows the operator a line, under the plugin's name.
pub fn log(level: Level, text: impl Into<String>) {
    command(Log { level: Some(level), text: text.into(), ..Default::default() });
}
