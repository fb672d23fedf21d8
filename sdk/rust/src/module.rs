//! The plugins of a module, and the way in from the host.

use crate::abi::Finish;
use crate::call::{self, Work};
use crate::{Action, Connection, Declare, Filter, Map, Spec, Strategy, host, map, plugin, strategy};
use crate::{Callback, Inventory, Lookup, outside};
use std::cell::OnceCell;

/// What a module may ask the operator for. It gets nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    /// `read`, `write`, `exec` or `become`.
    Target,
    /// Names of variables; a final `*` matches any ending.
    Variables,
    /// Names of facts, without `ansible_`.
    Facts,
    /// `host` or `host:port`.
    Http,
    /// Programs on the controller.
    Programs,
    /// Folders on the controller, to read.
    Folders,
    /// Names of the controller's environment variables.
    Secrets,
    /// `ssh`, `local` or `served`.
    Sessions,
    /// `exec`, `programs` or `http`: operations that are believed to only look in check mode.
    Check,
    /// Absolute paths on the target that confine its operations, such as `/etc/nginx/**`.
    Paths,
    /// Names of the handlers whose results a strategy may see.
    Handlers,
}

impl Grant {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Grant::Target => "target",
            Grant::Variables => "variables",
            Grant::Facts => "facts",
            Grant::Http => "http",
            Grant::Programs => "programs",
            Grant::Folders => "folders",
            Grant::Secrets => "secrets",
            Grant::Sessions => "sessions",
            Grant::Check => "check",
            Grant::Paths => "paths",
            Grant::Handlers => "handlers",
        }
    }
}

type Begin = fn(Map) -> Option<Work>;

struct Entry {
    kind: &'static str,
    name: &'static str,
    describe: fn() -> Map,
    begin: Begin,
}

/// The plugins in this file, and the grants that they need. See [`export!`](crate::export).
#[derive(Default)]
pub struct Module {
    plugins: Vec<Entry>,
    needs: Map,
    identity: Map,
}

impl Module {
    /// Adds an action.
    pub fn action<T: Action>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("action", name, |start| spawn(plugin::act::<T>(start)))
    }

    /// Adds a strategy.
    pub fn strategy<T: Strategy>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("strategy", name, |start| spawn(strategy::roll::<T>(start)))
    }

    /// Adds a connection.
    pub fn connection<T: Connection>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("connection", name, |start| spawn(plugin::connect::<T>(start)))
    }

    /// Adds a filter.
    pub fn filter<T: Filter>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("filter", name, |start| {
            call::finish(plugin::apply::<T>(start));
            None
        })
    }

    /// Adds a lookup.
    pub fn lookup<T: Lookup>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("lookup", name, |start| spawn(outside::find::<T>(start)))
    }

    /// Adds an inventory.
    pub fn inventory<T: Inventory>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("inventory", name, |start| spawn(outside::list::<T>(start)))
    }

    /// Adds a callback.
    pub fn callback<T: Callback>(&mut self, name: &'static str) -> &mut Self {
        self.add::<T>("callback", name, |start| spawn(outside::watch::<T>(start)))
    }

    /// Asks for grants. No plugin starts without them, unless it names its own with [`Spec::needs`].
    pub fn needs(&mut self, grant: Grant, items: &[&str]) -> &mut Self {
        let key = grant.key();
        items.iter().for_each(|&item| self.needs.push(key, item));
        self
    }

    /// Gives the module a name that does not depend on its file's, and a version.
    pub fn named(&mut self, name: &str, version: &str) -> &mut Self {
        self.identity = map! { "name" => name, "version" => version };
        self
    }

    fn add<T: Declare>(&mut self, kind: &'static str, name: &'static str, begin: Begin) -> &mut Self {
        self.plugins.push(Entry { kind, name, describe: Spec::describe::<T>, begin });
        self
    }

    fn manifest(&self) -> Map {
        let mut manifest = self.identity.clone();
        manifest.set("needs", self.needs.clone());
        for plugin in &self.plugins {
            let mut declaration = (plugin.describe)();
            declaration.set("kind", plugin.kind);
            declaration.set("name", plugin.name);
            manifest.push("plugins", declaration);
        }
        manifest
    }

    fn begin(&self, kind: &[u8], start: Map) -> Option<Work> {
        if kind == b"describe" {
            call::describe(self.manifest());
            return None;
        }
        let name = start.get("plugin")?.as_str()?;
        let plugin = self.plugins.iter().find(|p| p.kind.as_bytes() == kind && p.name == name)?;
        (plugin.begin)(start)
    }
}

fn spawn(work: impl Future<Output = crate::Result<Finish>> + 'static) -> Option<Work> {
    Some(Box::pin(async { call::finish(work.await) }))
}

/// The body of the export `drover_receive`.
pub fn receive(length: usize, register: fn(&mut Module)) {
    thread_local!(static MODULE: OnceCell<Module> = const { OnceCell::new() });
    let messages = host::input(length);
    MODULE.with(|module| {
        let module = module.get_or_init(|| {
            std::panic::set_hook(Box::new(|panic| host::print(&format!("{panic}\n"))));
            let mut module = Module::default();
            register(&mut module);
            module
        });
        call::deliver(&messages, |kind, start| module.begin(kind, start));
    });
}
