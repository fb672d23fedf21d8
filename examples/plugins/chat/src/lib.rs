//! A callback that posts one notice at the end of a run, to a webhook that takes `{"text": ...}` as
//! those of Slack and Mattermost do.

use drover::ops::{Header, Http};
use drover::{Callback, Declare, Feed, Grant, Map, Module, Result, Spec, helpers, map};

drover::export!(|m: &mut Module| {
    m.callback::<Chat>("chat");
});

/// How many failures a notice names.
const NAMED: usize = 10;

struct Chat {
    url: String,
    title: String,
    only_failures: bool,
}

impl Declare for Chat {
    fn declare(s: &mut Spec) -> Self {
        s.doc("Posts how a run ended to a chat's webhook. It posts nothing for a check.");
        s.events(&["task_done", "recap", "end"]);
        Chat {
            url: s.arg("url", "The webhook.").grant(Grant::Http).no_log().required(),
            title: s.arg("title", "What to call the run.").default("drover"),
            only_failures: s.arg("only_failures", "Post nothing if the run succeeds.").default(false),
        }
    }
}

#[derive(Default)]
struct Summary {
    hosts: usize,
    changed: usize,
    failures: Vec<String>,
    exit: i64,
}

impl Summary {
    fn add(&mut self, event: &str, mut data: Map) -> Result<()> {
        match event {
            "task_done" => {
                let status: String = data.take("status")?;
                let excused = data.take("ignored")? || data.take("rescued")?;
                if matches!(status.as_str(), "failed" | "unreachable") && !excused && self.failures.len() < NAMED {
                    let (host, task): (String, String) = (data.take("host")?, data.take::<Map>("task")?.take("name")?);
                    self.failures.push(format!("{host}: {status} at {task}"));
                }
            }
            "recap" => {
                let tallies = data.take::<Map>("hosts")?.0;
                (self.hosts, self.changed) = (tallies.len(), 0);
                for (_, tally) in tallies {
                    self.changed += usize::from(tally.to::<Map>()?.take::<i64>("changed")? > 0);
                }
            }
            "end" => self.exit = data.take("exit")?,
            _ => {}
        }
        Ok(())
    }
}

impl Callback for Chat {
    async fn watch(self, feed: &mut Feed) -> Result<()> {
        if feed.check {
            return Ok(());
        }
        let mut run = Summary::default();
        while let Some(events) = feed.batch().await? {
            events.into_iter().try_for_each(|event| run.add(&event.name, event.data))?;
        }
        if run.exit == 0 && self.only_failures {
            return Ok(());
        }
        let verdict = if run.exit == 0 { "succeeded" } else { "failed" };
        let mut lines = vec![format!("{} {verdict}: {} of {} hosts changed", self.title, run.changed, run.hosts)];
        lines.append(&mut run.failures);
        let body = helpers::format("json", map! { "text" => plain(&lines.join("\n")) })?;
        let headers = vec![Header { name: "Content-Type".into(), value: "application/json".into(), secret: None }];
        let post =
            Http { method: "POST".into(), url: self.url, headers, body: Some(body.into()), ..Default::default() };
        match post.await?.status {
            200..300 => Ok(()),
            status => Err(format!("the webhook answered {status}").into()),
        }
    }
}

/// Keeps a task's name from becoming a link, or a call to everyone as `<!channel>` is.
fn plain(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
