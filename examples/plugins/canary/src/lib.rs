//! A strategy that rolls a play out to one host, and then in growing waves. After each wave has
//! run to its end, handlers included, it checks the error budget and the service's health, and
//! may ask the operator before the next.

use drover::ops::{Ask, Header, Http, Secret, Sleep};
use drover::{Declare, Error, Event, Grant, Module, Result, Rollout, Spec, State, Strategy};
use std::time::Duration;

drover::export!(|m: &mut Module| {
    // The health check's address is the site's own, so the operator grants it by hand.
    m.strategy::<Canary>("canary").needs(Grant::Secrets, &["CANARY_TOKEN"]);
});

#[derive(Default)]
struct Canary {
    size: usize,
    growth: usize,
    max_failures: usize,
    settle: u32,
    health_url: Option<String>,
    health_secret: Option<String>,
    approval: Option<String>,

    wave: usize,
    /// Hosts before this one have been started, or left the play without.
    next: usize,
    failures: usize,
}

impl Declare for Canary {
    fn declare(s: &mut Spec) -> Self {
        s.doc("Runs the play in growing waves, with a health check after each.").needs_nothing();
        s.required_if("health_secret", drover::Value::Null, &["health_url"]);
        Canary {
            size: s.arg("first", "How many hosts the first wave has.").default(1),
            growth: s.arg("growth", "How many times larger each wave is than the last.").default(2),
            max_failures: s.arg("max_failures", "How many hosts may fail or be unreachable, in all.").default(0),
            settle: s.arg("settle", "Seconds to wait after a wave, before the health check.").default(0),
            health_url: s
                .arg("health_url", "What must answer a GET with a 2xx status after each wave.")
                .grant(Grant::Http)
                .optional(),
            health_secret: s
                .arg("health_secret", "The environment variable with its bearer token.")
                .grant(Grant::Secrets)
                .optional(),
            approval: s.arg("approval", "Ask before each later wave, under this name for --approve.").optional(),
            ..Default::default()
        }
    }
}

impl Strategy for Canary {
    async fn on_events(&mut self, rollout: &mut Rollout, events: &[Event]) -> Result<()> {
        self.failures += events.iter().filter(|event| event.lost()).count();
        if rollout.running() > 0 {
            return Ok(());
        }
        if self.wave == 0 && (self.size == 0 || self.growth == 0) {
            return Err(Error::new("first and growth cannot be 0").fix("make them 1 or more"));
        }
        if self.wave > 0
            && let Err(cause) = self.gate(rollout).await
        {
            let remedy = if cause.remedy.is_empty() { String::new() } else { format!("; {}", cause.remedy) };
            rollout.stop(format!("after wave {}, {cause}{remedy}", self.wave));
            return Ok(());
        }
        self.start_wave(rollout);
        Ok(())
    }
}

impl Canary {
    fn start_wave(&mut self, rollout: &mut Rollout) {
        let waiting = (self.next..rollout.hosts().len()).filter(|&host| rollout.state(host) == State::Parked);
        let hosts: Vec<usize> = waiting.take(self.size).collect();
        let Some(last) = hosts.last() else { return };
        (self.wave, self.next, self.size) = (self.wave + 1, last + 1, self.size.saturating_mul(self.growth));
        rollout.status(format!("wave {}: {} of {} hosts", self.wave, hosts.len(), rollout.hosts().len()));
        rollout.run_to_end(&hosts);
    }

    /// Says why the rollout may not go on after a wave.
    async fn gate(&self, rollout: &Rollout) -> Result<()> {
        if self.failures > self.max_failures {
            return Err(format!("{} failed, and max_failures is {}", self.failures, self.max_failures).into());
        }
        if self.settle > 0 {
            rollout.status(format!("wave {} has {} s to settle", self.wave, self.settle));
            Sleep { r#for: Duration::from_secs(self.settle.into()) }.await?;
        }
        if let Some(url) = &self.health_url {
            self.check_health(url).await.map_err(|e| e.within("the health check failed"))?;
            rollout.status(format!("wave {} is healthy", self.wave));
        }
        if let Some(name) = &self.approval
            && rollout.left() > 0
        {
            let question = format!("Wave {} is done. Go on, with {} left?", self.wave, rollout.left());
            if !(Ask { name: name.clone(), question }).await?.approved {
                return Err(
                    Error::new("the next was not approved").fix(format!("to approve in advance, use --approve {name}"))
                );
            }
        }
        Ok(())
    }

    async fn check_health(&self, url: &str) -> Result<()> {
        let mut request = Http { url: url.into(), ..Default::default() };
        if let Some(name) = &self.health_secret {
            let secret = Some(Secret { name: name.clone() }.await?.handle);
            request.headers.push(Header { name: "Authorization".into(), value: "Bearer ".into(), secret });
        }
        match request.await?.status {
            200..300 => Ok(()),
            status => Err(format!("status {status}").into()),
        }
    }
}
