//! What a strategy does beyond moving hosts. These take the hosts of any of the play's batches.

use crate::abi::{Decide, Handled, Mark, Outline, Recall, Remember, RunHandler, Standing, StepInfo, Survey};
use crate::call::command;
use crate::strategy::indexes;
use crate::{Map, Result, Rollout};

impl Rollout {
    /// Lists the play's steps, as far as they are known in advance.
    pub async fn outline(&self) -> Result<Vec<StepInfo>> {
        Ok(Outline::default().await?.steps)
    }

    /// Gives each host's name and mark, and the step that it is parked before.
    pub async fn survey(&self, hosts: &[usize]) -> Result<Vec<Standing>> {
        Ok(Survey { hosts: indexes(hosts), ..Default::default() }.await?.standings)
    }

    /// Runs one of the play's handlers, and says how it went on each host. A failure there does not
    /// fail the host. With no hosts it only checks the name.
    pub async fn handle(&self, name: &str, hosts: &[usize]) -> Result<Vec<Handled>> {
        Ok(RunHandler { name: name.into(), hosts: indexes(hosts), ..Default::default() }.await?.handled)
    }

    /// Is [`Rollout::handle`] with each host's result, which takes [`crate::Grant::Handlers`].
    pub async fn handle_with_results(&self, name: &str, hosts: &[usize]) -> Result<Vec<Handled>> {
        Ok(RunHandler { name: name.into(), hosts: indexes(hosts), results: true, ..Default::default() }.await?.handled)
    }

    /// Tells the operator and the journal of a decision. `kind` is one word, such as `wave`.
    pub fn decide(&self, kind: &str, text: impl Into<String>, hosts: &[usize]) {
        command(Decide { kind: kind.into(), text: text.into(), hosts: indexes(hosts), ..Default::default() });
    }

    /// Says what has become of hosts, such as `updated`. Marks last through the play's batches and
    /// across a resume, and the play ends with an account of its hosts by them.
    pub fn mark(&self, mark: &str, hosts: &[usize]) {
        command(Mark { hosts: indexes(hosts), r#as: mark.into(), ..Default::default() });
    }

    /// Keeps values for the play's later batches and for a resumed run. Remember what you are about
    /// to do before you do it.
    pub fn remember(&self, values: Map) {
        command(Remember { values, ..Default::default() });
    }

    /// Returns what [`Rollout::remember`] has kept under `keys`.
    pub async fn recall(&self, keys: &[&str]) -> Result<Map> {
        Ok(Recall { keys: keys.iter().map(|&key| key.into()).collect(), ..Default::default() }.await?.values)
    }
}
