package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	temporal "go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/calendar"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// dailyAt declares a schedule of the job site, for the time of day of t.
func dailyAt(name string, t time.Time, more string) string {
	t = t.In(time.FixedZone("", (5*60+45)*60))
	return fmt.Sprintf("[schedules.%s]\njob = 'site'\ncron = '%d %d * * *'\ntime_zone = 'Asia/Kathmandu'\n%s\n", name, t.Minute(), t.Hour(), more)
}

func (r *rig) schedulesAre(names ...string) {
	r.Helper()
	eventually(r.T, fmt.Sprint("the schedules ", names), func() bool {
		listed, err := r.cluster().ScheduleNames(r.Context())
		return err == nil && slices.Equal(listed, names)
	})
}

func (r *rig) scheduleWhen(name, what string, so func(*launch.ScheduleState) bool) (state *launch.ScheduleState) {
	r.Helper()
	eventually(r.T, name+" "+what, func() bool {
		state, _ = r.cluster().ScheduleState(r.Context(), name)
		return state != nil && so(state)
	})
	return state
}

// backfill has Temporal start a schedule for a time that has passed, which saves waiting for one.
func (r *rig) backfill(name string, due time.Time) {
	r.Helper()
	check(r.T, r.server.client.ScheduleClient().GetHandle(r.Context(), r.cluster().ScheduleID(name)).Backfill(r.Context(), temporal.ScheduleBackfillOptions{
		Backfill: []temporal.ScheduleBackfill{{Start: due.Add(-time.Second), End: due.Add(time.Second)}},
	}))
}

// claim starts the workflow of a tick, as an edited schedule would, and returns the launch that this time has.
func (r *rig) claim(name string, due time.Time) string {
	r.Helper()
	tick := launch.Tick{Schedule: name, Due: due}
	run, err := r.server.client.ExecuteWorkflow(r.Context(), temporal.StartWorkflowOptions{ID: r.cluster().TickID(tick), TaskQueue: r.queue}, launch.TickWorkflow)
	check(r.T, err)
	check(r.T, run.Get(r.Context(), nil))
	id, err := r.cluster().LaunchOf(r.Context(), tick)
	check(r.T, err)
	return id
}

// edit changes the workers' file at one stroke.
func (r *rig) edit(old, new string) {
	r.Helper()
	r.write("cluster.new", strings.Replace(r.read("cluster.toml"), old, new, 1))
	check(r.T, os.Rename(r.path("cluster.new"), r.path("cluster.toml")))
}

func testSchedules(t *testing.T, s *server) {
	due := time.Now().Truncate(time.Minute)
	stale, paused := dailyAt("stale", due.Add(-time.Hour), ""), dailyAt("paused", due, "paused = true")
	r := newKeyedRig(t, s, siteJob+"variables.n.default = 1\n"+dailyAt("nightly", due, "vars.n = 7")+stale+paused, `
    - shell: echo {{ n }} >> {{ dir }}/ran`)
	neighbour := r.cluster()
	neighbour.Queue += "/next"
	yearly, err := calendar.Parse("@yearly", time.UTC)
	check(t, err)
	check(t, neighbour.SetSchedules(t.Context(), map[string]launch.Schedule{"theirs": {Times: yearly.Spec(due), Paused: true}}))
	a, b := r.start("worker", "--name", "a"), r.start("worker", "--name", "b")
	r.schedulesAre("nightly", "paused", "stale")

	r.backfill("nightly", due)
	state := r.scheduleWhen("nightly", "to launch", func(s *launch.ScheduleState) bool { return s.Last != "" })
	if !state.Next.Equal(due.Add(24 * time.Hour)) {
		t.Errorf("its next time is %v, a day after %v", state.Next, due)
	}
	eventually(t, "the launch", func() bool { return r.read("ran") != "" })
	r.run("status --wait "+state.Last, 0, "schedule:nightly")
	r.run("schedules", 0, "nightly   site", "Asia/Kathmandu", "+05:45  "+state.Last, "paused  ")
	r.run("schedules --json", 0, `{"name":"nightly","job":"site",`, `"last":"`+state.Last)

	// Nothing that Temporal is made to start gives another launch.
	if id := r.claim("nightly", due); id != state.Last { // which waits for the first tick, if that is still open
		t.Errorf("the time has the launch %q", id)
	}
	r.edit("vars.n = 7", "vars.n = 8")
	r.claim("nightly", due)
	for name, at := range map[string]time.Time{"nightly": due.Add(-time.Minute), "stale": due.Add(23 * time.Hour), "paused": due, "unknown": due} {
		r.claim(name, at)
	}
	r.backfill("stale", due.Add(-time.Hour))
	r.scheduleWhen("stale", "to be skipped", func(s *launch.ScheduleState) bool { return s.Skipped != "" })
	r.run("schedules", 0, "stale launched nothing last time: no worker took it within 4m0s")
	eventually(t, "the workers to say why", func() bool { return strings.Count(a.output()+b.output(), "schedule skipped") >= 6 })
	contains(t, a.output()+b.output(), "was "+state.Last, "it is not due at", "has not come yet", "has it paused", "no such schedule")
	r.refuses("ops", order.Launch{Job: "site", Schedule: "nightly"}, "only the workers' key")
	r.refuses("workers", order.Launch{Job: "site", Schedule: "nightly"}, "not what the schedule nightly says")
	r.refuses("workers", order.Launch{Job: "site"}, "no user has the key")
	r.holds("ran", "7\n")

	r.run("relaunch "+state.Last, 0, "user      ops")
	r.holds("ran", "7\n7\n")
	r.edit(stale+paused, dailyAt("paused", due.Add(-time.Hour), ""))
	r.schedulesAre("nightly", "paused")
	r.scheduleWhen("paused", "to go on", func(s *launch.ScheduleState) bool { return s.Next.Equal(due.Add(23 * time.Hour)) })
	if state, err := neighbour.ScheduleState(t.Context(), "theirs"); state == nil {
		t.Errorf("another queue's schedule is gone: %v", err)
	}
	about, err := s.client.ScheduleClient().GetHandle(t.Context(), r.cluster().ScheduleID("nightly")).Describe(t.Context())
	check(t, err)
	if at := about.Info.LastUpdateAt; at.After(about.Info.CreatedAt) {
		t.Errorf("a schedule whose times never changed was updated at %v", at)
	}
}

// startEveryMinute lets Temporal's own clock start a launch, which then waits for its approval.
func startEveryMinute(t *testing.T, s *server) *rig {
	r := newKeyedRig(t, s, siteJob+`approval.of = "launch"
[schedules.often]
job = "site"
cron = "* * * * *"
time_zone = "UTC"`, noting)
	r.worker("a")
	return r
}

// checkEveryMinute sees that nothing overlaps that launch, and that it runs only once it is approved.
func checkEveryMinute(r *rig) {
	t, s := r.T, r.server
	first := r.scheduleWhen("often", "to launch", func(s *launch.ScheduleState) bool { return s.Last != "" }).Last
	r.awaitQuestion(first, 1)
	r.backfill("often", time.Now().Truncate(time.Minute).Add(-time.Minute))
	eventually(t, "a time to be skipped", func() bool {
		about, err := s.client.ScheduleClient().GetHandle(t.Context(), r.cluster().ScheduleID("often")).Describe(t.Context())
		return err == nil && about.Info.NumActionsSkippedOverlap > 0 && about.Schedule.Policy.Overlap == enums.SCHEDULE_OVERLAP_POLICY_SKIP
	})
	r.holds("h1.ended", "")
	r.run("approve "+first, 0)
	r.run("status --wait "+first, 0)
	r.holds("h1.ended", "once\n") // a later one waits in its turn
}

// testCalendars holds Temporal's times against a worker's, through the days on which the clocks change.
func testCalendars(t *testing.T, s *server) {
	c := newRig(t, s, "", "").cluster()
	year := time.Now().Year() + 1
	from, to := time.Date(year, 1, 10, 0, 0, 1, 0, time.UTC), time.Date(year, 12, 10, 0, 0, 1, 0, time.UTC)
	for i, tc := range [][2]string{
		{"30 2 * * *", "Europe/Berlin"}, {"30 1,2 * * *", "America/New_York"}, {"0 0 * * *", "America/Santiago"}, {"30 23 * * *", "America/Santiago"},
		{"15,45 1,2 * * sun", "Australia/Lord_Howe"}, {"0 1 * * *", "Europe/London"}, {"0 9 13 * fri", "Asia/Kathmandu"}, {"0 0 */2 * mon", "UTC"},
	} {
		zone, err := calendar.Zone(tc[1])
		check(t, err)
		times, err := calendar.Parse(tc[0], zone)
		check(t, err)
		name := fmt.Sprint("s", i)
		check(t, c.SetSchedules(t.Context(), map[string]launch.Schedule{name: {Times: times.Spec(time.Now()), Paused: true}}))
		matches, err := s.client.WorkflowService().ListScheduleMatchingTimes(t.Context(), &workflowservice.ListScheduleMatchingTimesRequest{
			Namespace: c.Namespace, ScheduleId: c.ScheduleID(name), StartTime: timestamppb.New(from), EndTime: timestamppb.New(to),
		})
		check(t, err)
		occasion := func(at time.Time) int64 {
			if earlier, repeated := times.Earlier(at); repeated {
				return earlier.Unix()
			}
			return at.Unix()
		}
		started := map[int64]bool{}
		for _, match := range matches.GetStartTime() {
			if at := match.AsTime(); times.Due(at) {
				started[occasion(at)] = true
			} else {
				t.Errorf("%q: Temporal has %v, which is not due", tc, at.In(zone))
			}
		}
		for at := from.Truncate(time.Hour).Add(15 * time.Minute); at.Before(to); at = at.Add(15 * time.Minute) {
			if times.Due(at) && !started[occasion(at)] {
				t.Errorf("%q: Temporal lacks %v", tc, at.In(zone))
			}
		}
		if len(started) < 20 {
			t.Errorf("%q has only %d times", tc, len(started))
		}
	}
}

func testDrift(t *testing.T, s *server) {
	due := time.Now().Truncate(time.Minute)
	r := newKeyedRig(t, s, siteJob+dailyAt("watch", due, "plan = true"), `
    - copy: {content: right, dest: "{{ dir }}/{{ inventory_hostname }}.conf"}`)
	r.write("hosts.ini", "h[1:3] ansible_connection=local dir="+r.dir)
	r.write("h1.conf", "right")
	r.worker("a")
	await := func(want string) (drifts []client.Drift) {
		t.Helper()
		eventually(t, "the drift "+want, func() bool {
			var err error
			drifts, err = client.Drifts(t.Context(), r.cluster())
			check(t, err)
			got := ""
			for _, d := range drifts {
				got += fmt.Sprintf("%s %s %v;", d.Host, d.Launch, d.AtLeast)
			}
			return got == want
		})
		return drifts
	}
	r.schedulesAre("watch")
	r.backfill("watch", due)
	first := r.scheduleWhen("watch", "to launch", func(s *launch.ScheduleState) bool { return s.Last != "" }).Last
	since := await(fmt.Sprintf("h2 %s true;h3 %[1]s true;", first))[0].Since
	r.holds("h2.conf", "")

	r.write("h1.conf", "wrong")
	r.run("launch site --limit h3", 0)
	second := idIn(r.run("launch site --plan --key viewer", 3))
	if drifts := await(fmt.Sprintf("h1 %s false;h2 %[1]s true;", second)); !drifts[1].Since.Equal(since) || !drifts[0].Since.After(since) {
		t.Errorf("h2 first drifted at %v, and h1 later, but: %+v", since, drifts)
	}
	r.run("history", 0, "h2", since.UTC().Format(time.RFC3339))
	r.run("launch site", 0)
	await("")
}
