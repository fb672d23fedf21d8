//! Actions, connections and filters.

use crate::abi::{Finish, RunAction, RunConnection, RunFilter};
use crate::{Declare, Handle, Map, Result, Spec, Value, map};

/// Observes a target, decides, and applies.
pub trait Action: Declare {
    /// An error fails the task, with its message as `msg`. What `task` holds is kept.
    async fn run(self, task: &mut Task) -> Result<()>;
}

/// One run of an action on one host, and what it registers.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Task {
    /// The host's name.
    pub host: String,
    /// Report what would change, and change nothing. See [`Spec::check_mode`].
    pub check: bool,
    /// The operator wants [`Task::show_diff`].
    pub diff: bool,
    /// Operations run as another user than the one logged in.
    pub becomes: bool,
    /// How many times `-v` was given.
    pub verbosity: u32,
    /// Set it if the target changed, or would.
    pub changed: bool,
    /// The result's other keys. The host replaces each handle by its content.
    pub result: Map,
}

impl Task {
    /// Adds a difference to the result, if the operator asked for them.
    pub fn show_diff(&mut self, header: &str, before: impl Into<Value>, after: impl Into<Value>) {
        if self.diff {
            let (before, after) = (before.into(), after.into());
            let diff =
                map! { "before_header" => header, "after_header" => header, "before" => before, "after" => after };
            self.result.push("diff", diff);
        }
    }
}

pub(crate) async fn act<T: Action>(start: Map) -> Result<Finish> {
    let RunAction { args, host, check, diff, r#become: becomes, verbosity, .. } = Value::Map(start).to()?;
    let action: T = Spec::bind(args)?;
    let mut task = Task { host, check, diff, becomes, verbosity: verbosity as u32, ..Default::default() };
    let error = action.run(&mut task).await.err();
    if task.changed {
        task.result.set("changed", true);
    }
    Ok(Finish { result: task.result, error, ..Default::default() })
}

/// Decides how to reach a host. Its arguments come from the variables named by [`Arg::from`](crate::Arg::from).
pub trait Connection: Declare {
    /// Returns a session, such as that of [`OpenProcess`](crate::ops::OpenProcess). An error makes
    /// the host unreachable.
    async fn connect(self) -> Result<Handle>;
}

pub(crate) async fn connect<T: Connection>(start: Map) -> Result<Finish> {
    let RunConnection { args, .. } = Value::Map(start).to()?;
    Ok(Finish { session: Some(Spec::bind::<T>(args)?.connect().await?), ..Default::default() })
}

/// A value in, a value out. Positional arguments fill the declared ones in order.
pub trait Filter: Declare {
    /// It may use [`helpers`](crate::helpers) and [`log`](crate::log), but no operation.
    fn apply(&self, input: Value) -> Result<Value>;
}

pub(crate) fn apply<T: Filter>(start: Map) -> Result<Finish> {
    let RunFilter { args, inputs, .. } = Value::Map(start).to()?;
    let filter: T = Spec::bind(args)?;
    let outputs = inputs.into_iter().map(|input| filter.apply(input)).collect::<Result<_>>()?;
    Ok(Finish { outputs, ..Default::default() })
}
