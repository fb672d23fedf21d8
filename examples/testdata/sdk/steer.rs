//! Takes one host of each batch through all that a strategy can do beyond moving it.
use drover::abi::Now;
use drover::{Declare, Event, Grant, Module, Outcome, Result, Rollout, Spec, Strategy, map};

struct Steer {
    handler: String,
    reports: usize,
}

impl Declare for Steer {
    fn declare(s: &mut Spec) -> Self {
        s.doc("Steers.").vets().winds_up();
        Steer { handler: s.arg("handler", "The one to run.").grant(Grant::Handlers).required(), reports: 0 }
    }
}

impl Strategy for Steer {
    async fn begin(&mut self, r: &mut Rollout) -> Result<()> {
        r.handle(&self.handler, &[]).await.map(drop)
    }

    async fn on_events(&mut self, r: &mut Rollout, events: &[Event]) -> Result<()> {
        self.reports += 1;
        let last = events.last().expect("there is an event");
        if r.halted().is_some() {
            r.handle("Undo", &Vec::from_iter(0..=r.batch().earlier)).await?;
            r.stop_rolled_back("halted");
        } else if last.done && last.outcome == Outcome::Ok && r.batch().later == 0 {
            r.drop_hosts("it was the last", &[0]);
        } else if last.done {
        } else if r.held(0).is_some() {
            match r.handle("Mend", &[0]).await?[0].outcome {
                Outcome::Changed => r.run_to_end(&[0]),
                _ => r.fail("it cannot be mended", &[0]),
            }
        } else if self.reports == 1 {
            r.catch_up(&[0]);
        } else if self.reports == 2 {
            r.run_to_tag("risky", &[0]);
        } else if self.reports == 3 {
            r.run_to_task("Second", &[0]);
        } else {
            let seen: i64 = r.recall(&["seen"]).await?.take("seen")?;
            r.remember(map! { "seen" => seen + 1 });
            let next = r.survey(&[0]).await?.remove(0).next.expect("it is parked").name;
            let east = Now { zone: "Asia/Tokyo".into(), ..Default::default() }.await?.offset;
            let (batch, steps) = (r.batch(), r.outline().await?.len());
            let said: String = r.handle_with_results(&self.handler, &[0]).await?[0].result.take("stdout")?;
            let (number, count) = (batch.number, batch.count);
            r.decide(
                "look",
                format!("{number}/{count} seen={seen} next={next} steps={steps} east={east} said={said}"),
                &[0],
            );
            r.mark("looked at", &[0]);
            r.hold(true, false);
            r.run_to_end(&[0]);
        }
        Ok(())
    }
}

drover::export!(|m: &mut Module| {
    m.strategy::<Steer>("steer");
});
