//! Declaring a plugin's arguments, and taking their values.

use crate::ops::Content;
use crate::{Error, FromValue, Grant, Handle, Map, Result, Value, map};
use std::marker::PhantomData;

/// Says what a plugin is and takes.
pub trait Declare: Sized + 'static {
    /// Runs once to describe the plugin, when every argument is its type's default, and again
    /// before each call, with the call's arguments. So it must do nothing else.
    fn declare(s: &mut Spec) -> Self;
}

/// Takes a declaration. The host checks and converts arguments by it before the plugin runs.
#[derive(Default)]
pub struct Spec {
    /// Only while describing.
    declaration: Option<Map>,
    needs: Map,
    args: Map,
    error: Option<Error>,
}

impl Spec {
    pub(crate) fn describe<T: Declare>() -> Map {
        let mut spec = Spec { declaration: Some(Map::default()), ..Default::default() };
        T::declare(&mut spec);
        spec.declaration.unwrap_or_default()
    }

    pub(crate) fn bind<T: Declare>(args: Map) -> Result<T> {
        let mut spec = Spec { args, ..Default::default() };
        let plugin = T::declare(&mut spec);
        spec.error.map_or(Ok(plugin), Err)
    }

    fn edit(&mut self, change: impl FnOnce(&mut Map)) -> &mut Self {
        if let Some(declaration) = &mut self.declaration {
            change(declaration);
        }
        self
    }

    /// Declares an argument, whose type is that of the field that it fills.
    pub fn arg<T: ArgType>(&mut self, name: &'static str, doc: &str) -> Arg<'_, T> {
        let describe = |_| map! { "name" => name, "doc" => doc, "type" => T::TYPE, "elements" => T::ELEMENTS };
        Arg { declared: self.declaration.as_ref().map(describe), spec: self, name, value: PhantomData }
    }

    /// Says what the plugin does. The first sentence is its summary.
    pub fn doc(&mut self, text: &str) -> &mut Self {
        self.edit(|d| d.set("doc", text))
    }

    /// Gives the plugin another name.
    pub fn alias(&mut self, name: &str) -> &mut Self {
        self.edit(|d| d.push("aliases", name))
    }

    /// Documents a key of an action's result.
    pub fn returns(&mut self, name: &str, doc: &str) -> &mut Self {
        self.edit(|d| d.push("returns", map! { "name" => name, "doc" => doc }))
    }

    /// Documents a key of an action's result whose texts are masked in all output.
    pub fn returns_secret(&mut self, name: &str, doc: &str) -> &mut Self {
        self.edit(|d| d.push("returns", map! { "name" => name, "doc" => doc, "secret" => true }))
    }

    /// Says that the action honours [`Task::check`](crate::Task::check). Others are skipped then.
    pub fn check_mode(&mut self) -> &mut Self {
        self.edit(|d| d.set("check_mode", true))
    }

    /// Says that the strategy means the same when each slice of a fleet runs its own. One that limits
    /// or gates a rollout does not, and is refused under `--slice`.
    pub fn sliceable(&mut self) -> &mut Self {
        self.edit(|d| d.set("sliceable", true))
    }

    /// Says that the strategy has all hosts end a step before any begins a later one.
    pub fn lockstep(&mut self) -> &mut Self {
        self.edit(|d| d.set("lockstep", true))
    }

    /// Has the strategy begin with no hosts before the run's first play, so that a fault in its
    /// options ends the run before any host is touched. Options that are templates are left out then.
    pub fn vets(&mut self) -> &mut Self {
        self.edit(|d| d.set("vets", true))
    }

    /// Keeps the strategy going when the play halts its batch, so that it can still run handlers.
    pub fn winds_up(&mut self) -> &mut Self {
        self.edit(|d| d.set("winds_up", true))
    }

    /// Names the only events that the callback wants, such as `recap` and `end`.
    pub fn events(&mut self, names: &[&str]) -> &mut Self {
        self.edit(|d| d.set("events", names.to_vec()))
    }

    /// Adds grants that the plugin cannot start without. They take the place of the module's.
    pub fn needs(&mut self, grant: Grant, items: &[&str]) -> &mut Self {
        let key = grant.key();
        if let Some(declaration) = &mut self.declaration {
            items.iter().for_each(|&item| self.needs.push(key, item));
            declaration.set("needs", self.needs.clone());
        }
        self
    }

    /// Adds one of the only commands that the action is to run. `"*"` stands for any one argument.
    pub fn needs_command(&mut self, argv: &[&str]) -> &mut Self {
        self.needs.push("commands", argv.to_vec());
        self.needs(Grant::Target, &[])
    }

    /// Says that the plugin can start without the module's grants. See also [`Arg::grant`].
    pub fn needs_nothing(&mut self) -> &mut Self {
        self.needs(Grant::Target, &[])
    }

    /// Says that the action expects to lose its target, and wants `unreachable` errors.
    pub fn reconnects(&mut self) -> &mut Self {
        self.edit(|d| d.set("reconnects", true))
    }

    /// Declares an argument that is known but not supported. Giving it is an error, with the reason.
    pub fn refuse(&mut self, name: &str, reason: &str) -> &mut Self {
        self.edit(|d| d.push("args", map! { "name" => name, "refused" => reason }))
    }

    /// Allows at most one of these arguments.
    pub fn exclusive(&mut self, names: &[&str]) -> &mut Self {
        self.rule("exclusive", names)
    }

    /// Demands all of these arguments, or none.
    pub fn together(&mut self, names: &[&str]) -> &mut Self {
        self.rule("together", names)
    }

    /// Demands at least one of these arguments.
    pub fn one_of(&mut self, names: &[&str]) -> &mut Self {
        self.rule("one_of", names)
    }

    /// Demands these arguments when `arg` equals `value`, or, with [`Value::Null`], is set at all.
    pub fn required_if(&mut self, arg: &str, value: impl Into<Value>, names: &[&str]) -> &mut Self {
        self.edit(|d| {
            d.push("rules", map! { "kind" => "requires", "args" => names.to_vec(), "if" => arg, "is" => value.into() })
        })
    }

    /// Accepts arguments that are not declared, and returns them. Call it after the last [`Spec::arg`].
    pub fn others(&mut self) -> Map {
        std::mem::take(&mut self.edit(|d| d.set("open", true)).args)
    }

    fn rule(&mut self, kind: &str, names: &[&str]) -> &mut Self {
        self.edit(|d| d.push("rules", map! { "kind" => kind, "args" => names.to_vec() }))
    }
}

/// An argument being declared. [`required`](Arg::required), [`default`](Arg::default) or
/// [`optional`](Arg::optional) ends it, and returns its value.
#[must_use = "end it with required, default or optional"]
pub struct Arg<'a, T> {
    spec: &'a mut Spec,
    name: &'static str,
    declared: Option<Map>,
    value: PhantomData<T>,
}

impl<T: ArgType> Arg<'_, T> {
    fn with<V: Into<Value>>(mut self, key: &str, value: impl FnOnce() -> V) -> Self {
        if let Some(declared) = &mut self.declared {
            declared.set(key, value());
        }
        self
    }

    /// Gives it other names.
    pub fn aliases(self, names: &[&str]) -> Self {
        self.with("aliases", || names.to_vec())
    }

    /// Allows only these values, or for a list these items.
    pub fn choices(self, values: &[impl Into<Value> + Clone]) -> Self {
        self.with("choices", || Value::List(values.iter().cloned().map(Into::into).collect()))
    }

    /// Has the host mask its text in results and log lines.
    pub fn no_log(self) -> Self {
        self.with("no_log", || true)
    }

    /// Says that its text is something that the plugin must be granted before it starts: a variable,
    /// fact, program or secret, or for [`Grant::Http`] a URL.
    pub fn grant(self, grant: Grant) -> Self {
        self.with("grant", || grant.key())
    }

    /// Names the host variables that feed a connection's argument. The first that is defined wins.
    pub fn from(self, variables: &[&str]) -> Self {
        self.with("variables", || variables.to_vec())
    }

    /// Gives it a task's free-form text, as in `command: ls -l`.
    pub fn free_form(self) -> Self {
        self.spec.edit(|d| d.set("free_form", self.name));
        self
    }

    /// It must be given.
    pub fn required(self) -> T {
        self.with("required", || true).optional().unwrap_or_default()
    }

    /// It has this value when it is not given.
    pub fn default(self, value: impl Into<Value>) -> T {
        self.with("default", || value).optional().unwrap_or_default()
    }

    /// It may be left out, or null.
    pub fn optional(self) -> Option<T> {
        if let Some(declared) = self.declared {
            self.spec.edit(|d| d.push("args", declared));
        }
        self.spec.args.take(self.name).unwrap_or_else(|error| {
            self.spec.error.get_or_insert(error);
            None
        })
    }
}

/// A type that an argument can have.
pub trait ArgType: FromValue + Default {
    /// Its name in the ABI.
    const TYPE: &str;
    /// That of its items, if it is a list.
    const ELEMENTS: Option<&str> = None;
}

impl<T: ArgType> ArgType for Vec<T> {
    const TYPE: &str = "list";
    const ELEMENTS: Option<&str> = Some(T::TYPE);
}

macro_rules! arg_types {
    ($($name:literal: $($type:ty),*;)*) => {$($(
        impl ArgType for $type {
            const TYPE: &str = $name;
        }
    )*)*};
}

arg_types! {
    "str": String, Vec<u8>;
    "bool": bool;
    "int": i32, i64, u16, u32, usize;
    "float": f64;
    "dict": Map;
    "raw": Value;
    "path": Path;
    "mode": Mode;
    "secret": Secret;
    "file": File;
    "template": Template;
    "destination": Destination;
}

macro_rules! wrappers {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name(pub $inner);

        impl FromValue for $name {
            fn from_value(value: Value) -> Result<Self> {
                value.to().map($name)
            }
        }
    )*};
}

wrappers! {
    /// A path on the target, with `~` and `$NAME` expanded there, which needs the `read` grant.
    Path(String);
    /// A file's mode, as text; a number arrives as its octal digits.
    Mode(String);
    /// Text that stays on the host, good as content or in a header.
    Secret(Handle);
    /// A file under `templates/`, for [`Render`](crate::ops::Render).
    Template(File);
    /// A path on the controller, for the operation `fetch` to write.
    Destination(File);
}

record! {
    /// A file or folder on the task's search path, under `files/`.
    from File { name: String, handle: Handle }
}

impl From<File> for Content {
    fn from(file: File) -> Content {
        file.handle.into()
    }
}
