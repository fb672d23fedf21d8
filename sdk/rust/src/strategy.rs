//! Strategies: which hosts advance, and how far.

use crate::abi::{Advance, Fail, Finish, RunStrategy, Status, Stop, Until};
use crate::call::{CURRENT, command};
use crate::{Declare, Event, Map, Outcome, Result, Spec, Value};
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
        self.advance(hosts, Until::One, &[]);
    }

    /// Lets `hosts` go on until their first step that sorts at or after `step`.
    pub fn run_to(&mut self, step: &[u8], hosts: &[usize]) {
        self.advance(hosts, Until::Step, step);
    }

    /// Lets `hosts` run the rest of the play, handlers included.
    pub fn run_to_end(&mut self, hosts: &[usize]) {
        self.advance(hosts, Until::End, &[]);
    }

    /// Makes `hosts` fail where they stand. Each is reported again: parked in a rescue, or done.
    pub fn fail(&mut self, reason: &str, hosts: &[usize]) {
        self.release(hosts, |hosts| command(Fail { hosts, reason: reason.into(), ..Default::default() }));
    }

    /// Lets running tasks finish, starts no other, and fails the run. No more events come.
    pub fn stop(&mut self, reason: impl Into<String>) {
        self.stopped = true;
        command(Stop { reason: reason.into(), ..Default::default() });
    }

    /// Shows the operator how the rollout stands.
    pub fn status(&self, text: impl Into<String>) {
        command(Status { text: text.into(), ..Default::default() });
    }

    fn advance(&mut self, hosts: &[usize], until: Until, step: &[u8]) {
        self.release(hosts, |hosts| {
            command(Advance { hosts, until: Some(until), step: step.into(), ..Default::default() })
        });
    }

    fn release(&mut self, hosts: &[usize], send: impl FnOnce(Vec<i64>)) {
        // A parked host may have left the play while the handler awaited, which it cannot know yet.
        self.catch_up();
        let mut hosts = hosts.to_vec();
        hosts.retain(|&host| self.states[host] != State::Done || !self.unseen.iter().any(|e| e.host == host));
        if !hosts.is_empty() {
            hosts.iter().for_each(|&host| self.set(host, State::Running));
            send(hosts.into_iter().map(|host| host as i64).collect());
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

pub(crate) async fn roll<T: Strategy>(start: Map) -> Result<Finish> {
    let RunStrategy { args, hosts, forks, check, .. } = Value::Map(start).to()?;
    let mut strategy: T = Spec::bind(args)?;
    let (count, forks) = (hosts.len(), forks as usize);
    let states = vec![State::Running; count];
    let mut rollout =
        Rollout { hosts, forks, check, states, running: count, left: count, stopped: false, unseen: Vec::new() };
    while !rollout.stopped && (rollout.left > 0 || !rollout.unseen.is_empty()) {
        let events = poll_fn(|_| rollout.next_events()).await;
        strategy.on_events(&mut rollout, &events).await?;
    }
    Ok(Finish::default())
}
