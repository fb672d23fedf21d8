//! Strategies: which hosts advance, and how far.

use crate::abi::{self, Advance, Fail, Finish, Halt, RunStrategy, Status, Stop, Until};
use crate::call::{CURRENT, command};
use crate::{Declare, Event, Map, Outcome, Result, Spec, Value};
use std::future::poll_fn;
use std::task::Poll;

/// A handler of events. Its arguments are the play's `strategy_options`.
pub trait Strategy: Declare {
    /// Runs before any event, even with no hosts, as under [`Spec::vets`]. No host is parked yet.
    async fn begin(&mut self, _rollout: &mut Rollout) -> Result<()> {
        Ok(())
    }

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

/// Which of the play's batches a rollout is. The hosts of the others have the indexes after its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    /// From 1.
    pub number: usize,
    /// How many the play has.
    pub count: usize,
    /// How many hosts the batches before it have.
    pub earlier: usize,
    /// How many hosts the batches after it have.
    pub later: usize,
}

/// Why a host is held. Advancing it tries the task again, and failing it lets the failure stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// Its action had been sent, so it may have been carried out.
    pub unknown: bool,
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
    batch: Batch,
    resumed: bool,
    halted: Option<Halt>,
    hold_failed: bool,
    hold_unreachable: bool,
    held: Vec<Option<Held>>,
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

    /// Which of the play's batches this is.
    pub fn batch(&self) -> Batch {
        self.batch
    }

    /// Whether the run goes on from an earlier one. See [`Rollout::catch_up`].
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// Why the play starts no further task, under [`Spec::winds_up`].
    pub fn halted(&self) -> Option<Halt> {
        self.halted
    }

    /// Says at which mishaps the hosts that are advanced from now on are held.
    pub fn hold(&mut self, failed: bool, unreachable: bool) {
        (self.hold_failed, self.hold_unreachable) = (failed, unreachable);
    }

    /// Whether a parked host is held, at a task that has gone wrong.
    pub fn held(&self, host: usize) -> Option<Held> {
        self.held[host]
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
        self.advance(hosts, Until::One, &[], "");
    }

    /// Lets `hosts` go on until their first step that sorts at or after `step`.
    pub fn run_to(&mut self, step: &[u8], hosts: &[usize]) {
        self.advance(hosts, Until::Step, step, "");
    }

    /// Lets `hosts` run the rest of the play, handlers included.
    pub fn run_to_end(&mut self, hosts: &[usize]) {
        self.advance(hosts, Until::End, &[], "");
    }

    /// Lets `hosts` go on until they stand before a task of that name, or are done. If the run has
    /// no such task the call ends, and no host moves. With no hosts it only checks that.
    pub fn run_to_task(&mut self, name: &str, hosts: &[usize]) {
        self.advance(hosts, Until::Task, &[], name);
    }

    /// Is [`Rollout::run_to_task`] for a task with a tag.
    pub fn run_to_tag(&mut self, tag: &str, hosts: &[usize]) {
        self.advance(hosts, Until::Tag, &[], tag);
    }

    /// Brings `hosts` to where they stood before the run was resumed, and does nothing to them.
    pub fn catch_up(&mut self, hosts: &[usize]) {
        self.advance(hosts, Until::CaughtUp, &[], "");
    }

    /// Takes parked or done `hosts` out of the run as failed, with no rescue or always.
    pub fn drop_hosts(&mut self, reason: &str, hosts: &[usize]) {
        self.take_reports();
        for &host in hosts {
            if self.states[host] == State::Parked {
                self.set(host, State::Running);
            }
        }
        command(abi::Drop { hosts: indexes(hosts), reason: reason.into(), ..Default::default() });
    }

    /// Makes `hosts` fail where they stand. Each is reported again: parked in a rescue, or done.
    pub fn fail(&mut self, reason: &str, hosts: &[usize]) {
        let hosts = self.release(hosts);
        if !hosts.is_empty() {
            command(Fail { hosts, reason: reason.into(), ..Default::default() });
        }
    }

    /// Lets running tasks finish, starts no other, and fails the run. No more events come.
    pub fn stop(&mut self, reason: impl Into<String>) {
        self.stopped = true;
        command(Stop { reason: reason.into(), ..Default::default() });
    }

    /// Is [`Rollout::stop`] for a strategy that has undone its hosts' work.
    pub fn stop_rolled_back(&mut self, reason: impl Into<String>) {
        self.stopped = true;
        command(Stop { reason: reason.into(), rolled_back: true, ..Default::default() });
    }

    /// Shows the operator how the rollout stands.
    pub fn status(&self, text: impl Into<String>) {
        command(Status { text: text.into(), ..Default::default() });
    }

    fn advance(&mut self, hosts: &[usize], until: Until, step: &[u8], name: &str) {
        let hosts = self.release(hosts);
        if !hosts.is_empty() || !name.is_empty() {
            command(Advance {
                hosts,
                until: Some(until),
                step: step.into(),
                name: name.into(),
                hold_failed: self.hold_failed,
                hold_unreachable: self.hold_unreachable,
                ..Default::default()
            });
        }
    }

    fn release(&mut self, hosts: &[usize]) -> Vec<i64> {
        // A parked host may have left the play while the handler awaited, which it cannot know yet.
        self.take_reports();
        let mut hosts = hosts.to_vec();
        hosts.retain(|&host| self.states[host] != State::Done || !self.unseen.iter().any(|e| e.host == host));
        hosts.iter().for_each(|&host| self.set(host, State::Running));
        indexes(&hosts)
    }

    fn set(&mut self, host: usize, state: State) {
        self.held[host] = None;
        let old = std::mem::replace(&mut self.states[host], state);
        self.running = self.running + usize::from(state == State::Running) - usize::from(old == State::Running);
        self.left = self.left + usize::from(old == State::Done) - usize::from(state == State::Done);
    }

    fn take_reports(&mut self) {
        for mut report in CURRENT.with_borrow_mut(|call| std::mem::take(&mut call.reports)) {
            self.halted = report.take("halted").unwrap_or_default();
            for fields in report.take::<Vec<Map>>("events").expect("a report holds events") {
                let flag = |name| fields.get(name) == Some(&Value::Bool(true));
                let held = flag("held").then(|| Held { unknown: flag("unknown") });
                let event: Event = Value::Map(fields).to().expect("an event has its fields");
                self.set(event.host, if event.done { State::Done } else { State::Parked });
                self.held[event.host] = held;
                self.unseen.push(event);
            }
        }
    }

    fn next_events(&mut self) -> Poll<Vec<Event>> {
        self.take_reports();
        if self.unseen.is_empty() { Poll::Pending } else { Poll::Ready(std::mem::take(&mut self.unseen)) }
    }
}

pub(crate) fn indexes(hosts: &[usize]) -> Vec<i64> {
    hosts.iter().map(|&host| host as i64).collect()
}

pub(crate) async fn roll<T: Strategy>(start: Map) -> Result<Finish> {
    let start: RunStrategy = Value::Map(start).to()?;
    let mut strategy: T = Spec::bind(start.args)?;
    let count = start.hosts.len();
    let mut rollout = Rollout {
        hosts: start.hosts,
        forks: start.forks as usize,
        check: start.check,
        batch: Batch {
            number: start.batch as usize,
            count: start.batches as usize,
            earlier: start.earlier as usize,
            later: start.later as usize,
        },
        resumed: start.resumed,
        halted: None,
        hold_failed: false,
        hold_unreachable: false,
        held: vec![None; count],
        states: vec![State::Running; count],
        running: count,
        left: count,
        stopped: false,
        unseen: Vec::new(),
    };
    strategy.begin(&mut rollout).await?;
    while !rollout.stopped && (rollout.left > 0 || !rollout.unseen.is_empty()) {
        let events = poll_fn(|_| rollout.next_events()).await;
        strategy.on_events(&mut rollout, &events).await?;
    }
    Ok(Finish::default())
}
