//! Lookups, inventories and callbacks: the kinds that deal with what lies outside a play's hosts.

use crate::abi::{CallbackEvent, Finish, InventoryGroup, InventoryHost, Listen, RunCallback, RunInventory, RunLookup};
use crate::{Declare, Map, Result, Spec, Value};

/// Brings values from outside into an expression. Its arguments are the options given by name.
pub trait Lookup: Declare {
    /// `terms` are the other arguments of `lookup()`, or the items of a `with_` keyword.
    async fn find(self, terms: Vec<Value>, finding: &mut Finding) -> Result<()>;
}

/// What a lookup found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Finding {
    /// Usually one for each term.
    pub values: Vec<Value>,
    /// The host masks their text wherever the run would show it.
    pub secret: bool,
}

pub(crate) async fn find<T: Lookup>(start: Map) -> Result<Finish> {
    let RunLookup { args, terms, .. } = Value::Map(start).to()?;
    let mut finding = Finding::default();
    Spec::bind::<T>(args)?.find(terms, &mut finding).await?;
    Ok(Finish { outputs: finding.values, secret: finding.secret, ..Default::default() })
}

/// Finds hosts and their groups. Its arguments are the keys of the file that names it.
pub trait Inventory: Declare {
    /// An error stops the run before it starts.
    async fn list(self, listing: &mut Listing) -> Result<()>;
}

/// What an inventory found. A name may come twice: then its groups add up, and its later variables win.
#[derive(Debug, Default)]
pub struct Listing(Finish);

impl Listing {
    /// Adds a host, as a member of `groups`.
    pub fn host(&mut self, name: impl Into<String>, vars: Map, groups: &[&str]) {
        self.0.hosts.push(InventoryHost { name: name.into(), vars, groups: owned(groups), ..Default::default() });
    }

    /// Gives a group variables and child groups.
    pub fn group(&mut self, name: impl Into<String>, vars: Map, children: &[&str]) {
        self.0.groups.push(InventoryGroup { name: name.into(), vars, children: owned(children), ..Default::default() });
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

pub(crate) async fn list<T: Inventory>(start: Map) -> Result<Finish> {
    let RunInventory { args, .. } = Value::Map(start).to()?;
    let mut listing = Listing::default();
    Spec::bind::<T>(args)?.list(&mut listing).await?;
    Ok(listing.0)
}

/// Follows a run, and can neither slow nor fail it. See also [`Spec::events`].
pub trait Callback: Declare {
    /// Runs once, and usually loops over [`Feed::batch`]. An error is shown as a warning.
    async fn watch(self, feed: &mut Feed) -> Result<()>;
}

/// The events of a run.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Feed {
    /// The run is a check.
    pub check: bool,
    /// How many events have been lost so far, because the callback fell too far behind.
    pub dropped: i64,
    ended: bool,
}

impl Feed {
    /// Waits for events, and returns all that have come since the last time, or `None` after the run's last.
    pub async fn batch(&mut self) -> Result<Option<Vec<CallbackEvent>>> {
        if self.ended {
            return Ok(None);
        }
        let reply = Listen::default().await?;
        self.ended = reply.ended;
        self.dropped += reply.dropped;
        Ok(Some(reply.events).filter(|events| !events.is_empty()))
    }
}

pub(crate) async fn watch<T: Callback>(start: Map) -> Result<Finish> {
    let RunCallback { args, check, .. } = Value::Map(start).to()?;
    Spec::bind::<T>(args)?.watch(&mut Feed { check, ..Default::default() }).await?;
    Ok(Finish::default())
}
