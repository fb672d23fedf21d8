//! Strategies: which hosts advance, and how far.

use crate::call::{CURRENT, command};
use crate::{Declare, FromValue, Map, Result, Spec, Value, map};
use std::future::poll_fn;
use std::task::Poll;

/// A handler of events. Its arguments are the play's `strategy_options`.
pub trait Strategy: Declare {
    /// Runs whenever hosts have parked or are done; the first time, that is all of them. It must
    /// leave some host running, unless none is left or it stops the rollout. An error stops it too.
    ///
    /// It may await operations. Hosts go on meanwhile, and their events come in the next call.
    async fn on_events(&mut self, rollout: &mut Rollout, events: &[Event]) -> Result<()>;
}

/// Where a host stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Advanced, and not reported since.
    Running,
    /// Waiting before a step. Only such a host can be advanced or failed.
    Parked,
    /// Out of the play. This may also happen to a parked host.
    Done,
}

/// How a host's last step ended, or its play if it is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Outcome {
    /// It has taken no step yet, or the outcome is newer than this SDK.
    #[default]
    Unknown,
    Ok,
    Changed,
    Skipped,
    Failed,
    Unreachable,
    Ended,
}

impl FromValue for Outcome {
    fn from_value(value: Value) -> Result<Self> {
        Ok(match value.as_str() {
            Some("ok") => Outcome::Ok,
            Some("changed") => Outcome::Changed,
            Some("skipped") => Outcome::Skipped,
            Some("failed") => Outcome::Failed,
            Some("unreachable") => Outcome::Unreachable,
            Some("ended") => Outcome::Ended,
            _ => Outcome::Unknown,
        })
    }
}

record! {
    /// A host has parked, or is done.
    from Event {
        /// An index into [`Rollout::hosts`].
        host: usize,
        done: bool,
        /// The step that it is parked before: opaque, but steps sort in the play's order.
        step: Vec<u8>,
        outcome: Outcome,
        /// Since it was advanced.
        millis: i64,
    }
}

impl Event {
    /// Reports whether the host has left the play by failing or being unreachable.
    pub fn lost(&self) -> bool {
        self.done && matches!(self.outcome, Outcome::Failed | Outcome::Unreachable)
    }
}

/// One batch of hosts going through a play. The host enforces forks, throttle and failure limits
/// whatever the strategy asks.
#[derive(Debug)]
pub struct Rollout {
    hosts: Vec<String>,
    forks: usize,
    check: bool,
    states: Vec<State>,
    running: usize,
    left: usize,
    stopped: bool,
    /// Events that `states` reflects, and the handler has not seen.
    unseen: Vec<Event>,
}

impl Rollout {
    /// The hosts' names. Everywhere else a host is its index here.
    pub fn hosts(&self) -> &[String] {
        &self.hosts
    }

    /// How many hosts can work at once. Advancing more only queues them.
    pub fn forks(&self) -> usize {
        self.forks
    }

    /// Whether the play is a check. The host then refuses programs, and requests but GET and HEAD.
    pub fn check(&self) -> bool {
        self.check
    }

    /// Where a host stands.
    pub fn state(&self, host: usize) -> State {
        self.states[host]
    }

    /// How many hosts are running.
    pub fn running(&self) -> usize {
        self.running
    }

    /// How many hosts are not done.
    pub fn left(&self) -> usize {
        self.left
    }

    /// The parked hosts, in order. It looks at every host.
    pub fn parked(&self) -> impl Iterator<Item = usize> {
        (0..self.hosts.len()).filter(|&host| self.states[host] == State::Parked)
    }

    /// Lets each of `hosts` take one step.
    pub fn step(&mut self, hosts: &[usize]) {
        self.release("advance", hosts, map! { "until" => "one" });
    }

    /// Lets `hosts` go on until their first step that sorts at or after `step`.
    pub fn run_to(&mut self, step: &[u8], hosts: &[usize]) {
        self.release("advance", hosts, map! { "until" => "step", "step" => Value::Bytes(step.into()) });
    }

    /// Lets `hosts` run the rest of the play, handlers included.
    pub fn run_to_end(&mut self, hosts: &[usize]) {
        self.release("advance", hosts, map! { "until" => "end" });
    }

    /// Makes `hosts` fail where they stand. Each is reported again: parked in a rescue, or done.
    pub fn fail(&mut self, reason: &str, hosts: &[usize]) {
        self.release("fail", hosts, map! { "reason" => reason });
    }

    /// Lets running tasks finish, starts no other, and fails the run. No more events come.
    pub fn stop(&mut self, reason: impl Into<String>) {
        self.stopped = true;
        command("stop", map! { "reason" => reason.into() });
    }

    /// Shows the operator how the rollout stands.
    pub fn status(&self, text: impl Into<String>) {
        command("status", map! { "text" => text.into() });
    }

    fn release(&mut self, name: &str, hosts: &[usize], mut fields: Map) {
        // A parked host may have left the play while the handler awaited, which it cannot know yet.
        self.catch_up();
        let mut hosts = hosts.to_vec();
        hosts.retain(|&host| self.states[host] != State::Done || !self.unseen.iter().any(|e| e.host == host));
        if !hosts.is_empty() {
            hosts.iter().for_each(|&host| self.set(host, State::Running));
            fields.set("hosts", hosts);
            command(name, fields);
        }
    }

    fn set(&mut self, host: usize, state: State) {
        let old = std::mem::replace(&mut self.states[host], state);
        self.running = self.running + usize::from(state == State::Running) - usize::from(old == State::Running);
        self.left = self.left + usize::from(old == State::Done) - usize::from(state == State::Done);
    }

    fn catch_up(&mut self) {
        for mut report in CURRENT.with_borrow_mut(|call| std::mem::take(&mut call.reports)) {
            for event in report.take::<Vec<Event>>("events").expect("a report holds events") {
                self.set(event.host, if event.done { State::Done } else { State::Parked });
                self.unseen.push(event);
            }
        }
    }

    fn next_events(&mut self) -> Poll<Vec<Event>> {
        self.catch_up();
        if self.unseen.is_empty() { Poll::Pending } else { Poll::Ready(std::mem::take(&mut self.unseen)) }
    }
}

pub(crate) async fn roll<T: Strategy>(mut start: Map) -> Result<Map> {
    let mut strategy: T = Spec::bind(&mut start)?;
    let hosts: Vec<String> = start.take("hosts")?;
    let (count, forks, check) = (hosts.len(), start.take("forks")?, start.take("check")?);
    let states = vec![State::Running; count];
    let mut rollout =
        Rollout { hosts, forks, check, states, running: count, left: count, stopped: false, unseen: Vec::new() };
    while !rollout.stopped && (rollout.left > 0 || !rollout.unseen.is_empty()) {
        let events = poll_fn(|_| rollout.next_events()).await;
        strategy.on_events(&mut rollout, &events).await?;
    }
    Ok(Map::default())
}
