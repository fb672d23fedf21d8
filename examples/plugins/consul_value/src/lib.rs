//! An action that keeps one key of Consul's key-value store, through its HTTP API. It runs on the
//! controller, and never sees the token that it uses.

use drover::ops::{Content, Header, Http, Response};
use drover::{Action, Declare, Error, Grant, Module, Result, Secret, Spec, Task};

drover::export!(|m: &mut Module| {
    m.action::<ConsulValue>("consul_value").needs(Grant::Http, &["127.0.0.1:8500"]);
});

struct ConsulValue {
    url: String,
    key: String,
    value: Option<Vec<u8>>,
    state: String,
    token: Option<Secret>,
}

impl Declare for ConsulValue {
    fn declare(s: &mut Spec) -> Self {
        s.doc("Sets or removes a key in Consul.").check_mode().required_if("state", "present", &["value"]);
        s.needs_nothing();
        ConsulValue {
            url: s.arg("url", "The agent's address.").grant(Grant::Http).default("http://127.0.0.1:8500"),
            key: s.arg("key", "The key, such as web/version.").required(),
            value: s.arg("value", "What it holds.").optional(),
            state: s.arg("state", "Whether it exists.").choices(&["present", "absent"]).default("present"),
            token: s.arg("token", "An ACL token.").optional(),
        }
    }
}

impl Action for ConsulValue {
    async fn run(self, task: &mut Task) -> Result<()> {
        if self.key.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(Error::new(format!("{:?} is not a key", self.key)).fix("write names with one / between them"));
        }
        let wanted = if self.state == "present" { self.value.clone() } else { None };
        let found = self.request("GET", "?raw", None).await?;
        let found = if found.status == 404 { None } else { Some(accepted(found)?) };
        task.changed = found != wanted;
        if !task.changed {
            return Ok(());
        }
        task.show_diff(&self.key, found.unwrap_or_default(), wanted.clone().unwrap_or_default());
        if task.check {
            return Ok(());
        }
        let method = if wanted.is_some() { "PUT" } else { "DELETE" };
        let answer = accepted(self.request(method, "", wanted.map(Content::from)).await?)?;
        if answer.trim_ascii() != b"true" {
            return Err(format!("Consul did not change {}", self.key).into());
        }
        Ok(())
    }
}

impl ConsulValue {
    fn request(&self, method: &str, query: &str, body: Option<Content>) -> Http {
        let url = format!("{}/v1/kv/{}{query}", self.url.trim_end_matches('/'), escape(&self.key));
        let header = |token: &Secret| Header { name: "X-Consul-Token".into(), value: "".into(), secret: Some(token.0) };
        Http {
            method: method.into(),
            url,
            headers: self.token.iter().map(header).collect(),
            body,
            ..Default::default()
        }
    }
}

fn accepted(response: Response) -> Result<Vec<u8>> {
    match response.status {
        200 => Ok(response.data),
        status => Err(format!("Consul answered {status}: {}", String::from_utf8_lossy(&response.data).trim()).into()),
    }
}

fn escape(path: &str) -> String {
    let plain = |b: u8| b.is_ascii_alphanumeric() || b"/-._~".contains(&b);
    path.bytes().map(|b| if plain(b) { char::from(b).to_string() } else { format!("%{b:02X}") }).collect()
}
