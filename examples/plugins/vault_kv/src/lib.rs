//! A lookup that reads secrets from version 2 of Vault's key-value engine. drover attaches the token
//! to each request, so the module never sees it, and masks what it answers.

use drover::ops::{self, Header, Http, Response};
use drover::{Declare, Error, Finding, Grant, Lookup, Map, Module, Result, Spec, Value, helpers};

const TOKEN: &str = "VAULT_TOKEN";

drover::export!(|m: &mut Module| {
    m.lookup::<VaultKv>("vault_kv").needs(Grant::Http, &["127.0.0.1:8200"]).needs(Grant::Secrets, &[TOKEN]);
});

struct VaultKv {
    url: String,
    mount: String,
    field: Option<String>,
}

impl Declare for VaultKv {
    fn declare(s: &mut Spec) -> Self {
        s.doc("Gives the secret at each path in Vault, as a dict or one field of it. The token is $VAULT_TOKEN.");
        s.needs(Grant::Secrets, &[TOKEN]);
        VaultKv {
            url: s.arg("url", "The server's address.").grant(Grant::Http).default("http://127.0.0.1:8200"),
            mount: s.arg("mount", "Where the engine is mounted.").default("secret"),
            field: s.arg("field", "The only field to give.").optional(),
        }
    }
}

impl Lookup for VaultKv {
    async fn find(self, terms: Vec<Value>, finding: &mut Finding) -> Result<()> {
        finding.secret = true;
        let token = ops::Secret { name: TOKEN.into() }.await?.handle;
        for term in terms {
            let path: String = term.to().map_err(|e| e.within("a path"))?;
            let url = format!("{}/v1/{}/data/{}", self.url.trim_end_matches('/'), escape(&self.mount)?, escape(&path)?);
            let headers = vec![Header { name: "X-Vault-Token".into(), value: "".into(), secret: Some(token) }];
            let response = Http { url, headers, ..Default::default() }.await?;
            finding.values.push(self.read(response).map_err(|e| e.within(&path))?);
        }
        Ok(())
    }
}

impl VaultKv {
    fn read(&self, response: Response) -> Result<Value> {
        match response.status {
            200 => {}
            403 => return Err(Error::new("Vault refuses the token").fix("check $VAULT_TOKEN and its policy")),
            404 => return Err("Vault has no such secret".into()),
            status => return Err(format!("Vault answered {status}").into()),
        }
        let mut body: Map = helpers::parse("json", &response.data)?.to()?;
        let secret: Option<Map> = body.take::<Map>("data")?.take("data")?;
        let secret = secret.ok_or("the answer is not that of version 2 of the key-value engine")?;
        match &self.field {
            None => Ok(secret.into()),
            Some(field) => secret.get(field).cloned().ok_or_else(|| format!("the secret has no field {field}").into()),
        }
    }
}

/// Keeps a path from leading to another part of the API.
fn escape(path: &str) -> Result<String> {
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(Error::new(format!("{path:?} is not a path")).fix("write names with one / between them"));
    }
    let plain = |b: u8| b.is_ascii_alphanumeric() || b"/-._~".contains(&b);
    Ok(path.bytes().map(|b| if plain(b) { char::from(b).to_string() } else { format!("%{b:02X}") }).collect())
}
