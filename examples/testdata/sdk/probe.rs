//! Uses what the examples leave out of the SDK. probe.c gives the same answers.

use drover::ops::*;
use drover::{Action, Connection, Declare, Event, Filter, Handle, Level, Module, Result, Rollout, Spec, Strategy};
use drover::{Task, Value, abi, helpers, log, map};
use std::time::Duration;

drover::export!(|m: &mut Module| {
    m.action::<Probe>("probe").filter::<Echo>("echo").strategy::<Steps>("steps").connection::<Here>("here");
    m.named("probe", "1.2.3").filter::<Confined>("confined");
});

struct Confined;

impl Declare for Confined {
    fn declare(s: &mut Spec) -> Self {
        s.needs(drover::Grant::Paths, &["/etc/app/**"]).needs_command(&["app", "*"]).returns_secret("token", "");
        Confined
    }
}

impl Filter for Confined {
    fn apply(&self, input: Value) -> Result<Value> {
        Ok(input)
    }
}

struct Probe {
    dir: String,
    url: String,
    mode: String,
    ports: Vec<u16>,
}

impl Declare for Probe {
    fn declare(s: &mut Spec) -> Self {
        s.alias("sonde").refuse("legacy", "it is gone");
        Probe {
            dir: s.arg("dir", "").required(),
            url: s.arg("url", "").default(""),
            mode: s.arg("mode", "").choices(&["work", "panic", "fail"]).default("work"),
            ports: s.arg("ports", "").optional().unwrap_or_default(),
        }
    }
}

impl Action for Probe {
    async fn run(self, task: &mut Task) -> Result<()> {
        task.result.set("ports", self.ports);
        match self.mode.as_str() {
            "panic" => panic!("out of {} cheeses", -3),
            "fail" => return Read { path: self.dir + "/missing", ..Default::default() }.await.map(drop),
            _ => log(Level::Warning, format!("probing {}", task.host)),
        }
        let (dir, path) = (self.dir.clone(), format!("{}/file", self.dir));
        let made = Mkdir { path: dir.clone(), ..Default::default() }.start();
        let attrs = Attrs { mode: Some(0o640), ..Default::default() };
        let (content, absent) = (b"\xff\0data".to_vec().into(), Some(Unchanged::default()));
        let written = Write { path: path.clone(), content, attrs, r#if: absent, ..Default::default() }.start();
        let stat = Stat { path: path.clone(), ..Default::default() }.start();
        made.await?;
        written.await?;
        let entry = stat.await?.entry;
        task.result.set("entry", format!("{} {} {}", entry.kind, entry.mode, entry.size));

        let again = Write { path: path.clone(), r#if: Some(Unchanged::default()), ..Default::default() };
        assert_eq!(again.await.unwrap_err().code, "conflict");
        let link = format!("{dir}/link");
        Link { path: link.clone(), target: "file".into(), hard: false }.await?;
        Change { path: link.clone(), follow: true, attrs: Attrs { mode: Some(0o600), ..Default::default() } }.await?;
        let mut entries = List { path: dir.clone(), ..Default::default() }.await?.entries;
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        assert_eq!((entries[0].mode, entries[1].link_target.as_str()), (0o600, "file"));
        Remove { path: link }.await?;
        let names = vec!["colour".into()];
        assert_eq!(Variables { names, facts: vec![] }.await?.values, map! { "colour" => "red" });
        let cat = Run { argv: vec!["cat".into()], stdin: Some(String::from("in").into()), ..Default::default() };
        assert_eq!(cat.await?.stdout, b"in");
        assert_eq!(helpers::search(r"(\d)x", "1x 2x")?[1].groups, ["2x", "2"]);
        assert_eq!(helpers::replace("a+", "b", "caat")?, "cbt");
        assert_eq!(helpers::format("json", helpers::parse("yaml", b"a: [1]")?)?, r#"{"a": [1]}"#);
        assert_eq!(helpers::split("a 'b c'")?, ["a", "b c"]);

        let whole = abi::Stat { path: path.clone(), ..Default::default() }.await?.entry;
        assert!(whole.kind == abi::FileKind::File && whole.links == 1 && whole.changed.is_some());
        let then = abi::Attrs { modified: Some(0), ..Default::default() };
        abi::Change { path: path.clone(), attrs: then, ..Default::default() }.await?;
        assert_eq!(abi::Stat { path: path.clone(), ..Default::default() }.await?.entry.modified, Some(0));
        let latin = abi::Recode { data: "é".into(), to: "latin-1".into(), ..Default::default() };
        assert_eq!(latin.run()?.recoded, b"\xe9");

        Sleep { r#for: Duration::from_millis(20) }.await?;
        let data = Read { path: path.clone(), ..Default::default() }.await?.data;
        task.result.set("md5", helpers::hash("md5", &data)?);
        let argv = ["sh", "-c", "printf out; exit 3"].map(String::from).to_vec();
        let output = Exec { argv, ..Default::default() }.await?;
        task.result.set("status", output.status);
        task.result.set("out", output.stdout);
        task.result.set("err", output.stderr);
        let secret = Some(Secret { name: "NOTE".into() }.await?.handle);
        let headers = vec![Header { name: "X-Note".into(), value: "is ".into(), secret }];
        let body = Some(String::from("body").into());
        let response = Http { method: "POST".into(), url: self.url, headers, body, ..Default::default() }.await?;
        task.result.set("http", format!("{} {}", response.status, String::from_utf8_lossy(&response.data)));
        let paths: Value = drover::send("glob", map! { "pattern" => format!("{dir}/*") }).await?.take("paths")?;
        task.result.set("paths", paths);
        Remove { path }.await
    }
}

struct Echo;

impl Declare for Echo {
    fn declare(_: &mut Spec) -> Self {
        Echo
    }
}

impl Filter for Echo {
    fn apply(&self, input: Value) -> Result<Value> {
        Ok(input)
    }
}

/// Moves host 0 by one step, then host 1 to where that stands, then fails host 1, and asks.
#[derive(Default)]
struct Steps {
    reports: u32,
}

impl Declare for Steps {
    fn declare(_: &mut Spec) -> Self {
        Steps::default()
    }
}

impl Strategy for Steps {
    async fn on_events(&mut self, rollout: &mut Rollout, events: &[Event]) -> Result<()> {
        self.reports += 1;
        match self.reports {
            1 => rollout.step(&[0]),
            2 => rollout.run_to(&events[0].step, &[1]),
            3 => rollout.fail("told to", &[1]),
            4 => {
                let answers = Query { hosts: vec![1], names: vec!["colour".into()], facts: vec![] }.await?.answers;
                let colour: String = answers[0].values.clone().take("colour")?;
                rollout.status(format!("{} is {colour}", rollout.hosts()[1]));
                if (Ask { name: "go".into(), question: "Go?".into() }).await?.approved {
                    rollout.run_to_end(&[0, 1]);
                } else {
                    rollout.stop("no go");
                }
            }
            _ => {}
        }
        Ok(())
    }
}

struct Here;

impl Declare for Here {
    fn declare(_: &mut Spec) -> Self {
        Here
    }
}

impl Connection for Here {
    async fn connect(self) -> Result<Handle> {
        Ok(OpenLocal::default().await?.session)
    }
}

/// The structs of `ops` never gain a field, so a literal or a pattern that names them all still compiles.
#[allow(dead_code, unused_variables)]
fn whole(ops: (Stat, Read, List, Write, Mkdir, Change, Exec, Http, Run), replies: (Loaded, Output, Response, Event)) {
    let Stat { path, follow, checksum } = ops.0;
    let Read { path, limit, keep } = ops.1;
    let List { path, depth, follow, checksum } = ops.2;
    let Write { path, content: Content { data, handle, below, raw }, attrs, r#if, validate, backup, r#unsafe } = ops.3;
    let Mkdir { path, attrs: Attrs { mode, owner, group } } = ops.4;
    let Change { path, follow, attrs } = ops.5;
    let Exec { argv, script, shell, dir, env, stdin, timeout, trim } = ops.6;
    let Http { method, url, headers, body, timeout } = ops.7;
    let Run { argv, stdin, timeout } = ops.8;
    let Loaded { data, handle, sha1 } = replies.0;
    let Output { status, stdout, stderr } = replies.1;
    let Response { status, response_headers, data } = replies.2;
    let Event { host, done, step, outcome, millis } = replies.3;
}
