//! Actions, connections and filters.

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

pub(crate) async fn act<T: Action>(mut start: Map) -> Result<Map> {
    let action: T = Spec::bind(&mut start)?;
    let mut task = Task {
        host: start.take("host")?,
        check: start.take("check")?,
        diff: start.take("diff")?,
        becomes: start.take("become")?,
        verbosity: start.take("verbosity")?,
        ..Default::default()
    };
    let error = action.run(&mut task).await.err();
    if task.changed {
        task.result.set("changed", true);
    }
    Ok(map! { "result" => task.result, "error" => error })
}

/// Decides how to reach a host. Its arguments come from the variables named by [`Arg::from`](crate::Arg::from).
pub trait Connection: Declare {
    /// Returns a session, such as that of [`OpenProcess`](crate::ops::OpenProcess). An error makes
    /// the host unreachable.
    async fn connect(self) -> Result<Handle>;
}

pub(crate) async fn connect<T: Connection>(mut start: Map) -> Result<Map> {
    Ok(map! { "session" => Spec::bind::<T>(&mut start)?.connect().await? })
}

/// A value in, a value out. Positional arguments fill the declared ones in order.
pub trait Filter: Declare {
    /// It may use [`helpers`](crate::helpers) and [`log`](crate::log), but no operation.
    fn apply(&self, input: Value) -> Result<Value>;
}

pub(crate) fn apply<T: Filter>(mut start: Map) -> Result<Map> {
    let filter: T = Spec::bind(&mut start)?;
    let mut values: Vec<Value> = start.take("inputs")?;
    for value in &mut values {
        *value = filter.apply(std::mem::take(value))?;
    }
    Ok(map! { "outputs" => Value::List(values) })
}
