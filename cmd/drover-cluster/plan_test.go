package main

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

const configuring = `
    - copy: {dest: "{{ dir }}/{{ inventory_hostname }}.conf", content: "port = 8080\n"}
    - {fail: {msg: out of luck}, when: "broken is defined and inventory_hostname == 'h2'"}`

func (r *rig) configured(want ...string) {
	r.Helper()
	var got []string
	for _, host := range []string{"h1", "h2", "h3", "h4"} {
		if r.read(host+".conf") == "port = 8080\n" {
			got = append(got, host)
		}
	}
	if !slices.Equal(got, want) {
		r.Fatalf("%q are configured, want %q", got, want)
	}
}

func testPlan(t *testing.T, s *server) {
	r := newApprovalRig(t, s, siteJob+`slices = 2
vars = ["broken"]
credentials = ["cloud"]
approval.of = "launch"
[credentials.cloud]
env.CLOUD_KEY = "cloud"`, configuring)
	r.write("cloud", "environment-key-e614")
	r.worker("a")
	r.write("h1.conf", "port = 8080\n")
	r.write("h2.conf", "port = 80\n")
	drift := func(id string, planned, drifted []string) {
		t.Helper()
		record := r.awaitRecord(id, "its end", func(record *launch.Record) bool { return !record.Open() })
		if p, d := record.Drift(); !slices.Equal(p, planned) || !slices.Equal(d, drifted) {
			t.Errorf("planned %q, of which %q drifted; want %q and %q", p, d, planned, drifted)
		}
	}

	id := idIn(r.run("launch site --plan --key viewer", 3, "-port = 80\n", "+port = 8080", "3 changes", "drifted: 4 ok"))
	drift(id, []string{"h1", "h2", "h3", "h4"}, []string{"h2", "h3", "h4"})
	r.run("status "+id, 3, "+port = 8080")
	if output := r.run("status --key stranger "+id, 3, "only the plan's totals", "3 changes"); strings.Contains(output, "8080") {
		t.Errorf("a stranger saw the plan:\n%s", output)
	}
	eventually(t, "the drift to be listed", func() bool { return strings.Contains(r.run("history", 0), ": h2, h3, h4\n") })
	r.run("history --json", 0, `"drift":[{"job":"site","host":"h2","since":"`)
	r.run("history --drift", 0, "site  h3  since ")

	drift(idIn(r.run("launch site --plan -e broken=1", 2, "out of luck", "certain on h4")), []string{"h1", "h3", "h4"}, []string{"h3", "h4"})
	r.run("launch site --plan --limit h1", 0, "succeeded: 1 ok")
	r.configured("h1")

	r.write("project/site.yml", `[{hosts: all, gather_facts: false, tasks: [shell: "echo {{ lookup('env', 'CLOUD_KEY') }} > {{ dir }}/h.ended"]}]`)
	if output := r.run("launch site --plan", 3, "echo ******** >", "4 commands", "planned: 4 ok"); strings.Contains(output, r.read("cloud")) {
		t.Errorf("the plan shows a credential:\n%s", output)
	}
	r.noneRan()
}

func testPlanApproveApply(t *testing.T, s *server) {
	r := newApprovalRig(t, s, siteJob+`slices = 2
vars = ["broken"]
approval = {of = "plan", by = ["approver"]}`, configuring)
	planner := r.worker("a")
	failed := idIn(r.run("launch site -e broken=1", 2, "out of luck", "failed: 1 failed, 3 unfinished"))
	r.run("approve --key lead "+failed, 1, "waits for no answer")

	rejected := r.detach("launch site")
	r.awaitQuestion(rejected, 1)
	r.run("reject --key lead "+rejected, 0, "+port = 8080")
	r.run("status --wait "+rejected, 5, "rejected: 4 unfinished")

	// A host that has changed since the plan keeps its slice from applying.
	stale := r.detach("launch site --limit h1,h2")
	r.awaitQuestion(stale, 1)
	r.write("h1.conf", "edited by hand\n")
	r.run("approve --key lead "+stale, 0)
	r.run("status --wait "+stale, 1, "in slice 1/2 alone: nothing was changed", "no longer holds", "failed: 1 ok, 1 unfinished")
	r.configured("h2")

	// Another worker applies.
	caller := r.start("launch", "site")
	caller.await(t, "waiting for an answer")
	contains(t, caller.output(), "+port = 8080", "Apply the plan of site.yml on 4 hosts of fleet, with 3 changes")
	planner.signal(syscall.SIGTERM)
	planner.exits(t, 0)
	r.worker("b")
	r.configured("h2")
	r.run("approve --key lead last", 0, "-edited by hand")
	caller.exits(t, 0, "plan of slice 2/2 on a: ended", "\nslice 2/2 on b: ended", "approved by lead", "succeeded: 4 ok")
	r.configured("h1", "h2", "h3", "h4")

	if output := r.run("launch site", 0, "succeeded: 4 ok"); strings.Contains(output, "question") {
		t.Errorf("a plan with nothing to do asked:\n%s", output)
	}

	// Steps that count as no change are no drift, but each slice has to run its own.
	const quiet = `{shell: "echo once >> {{ dir }}/{{ inventory_hostname }}.quiet", changed_when: false}`
	r.write("project/site.yml", `[{hosts: "h1,h2,h3", gather_facts: false, tasks: [`+quiet+`]}]`)
	r.run("launch site --plan", 0, "succeeded: 3 ok")
	harmless := r.detach("launch site")
	contains(t, r.awaitQuestion(harmless, 1).Text, "on 3 hosts of fleet", "3 steps counted as no change")
	r.run("reject --key lead "+harmless, 0)
	r.run("status --wait "+harmless, 5, "rejected: 4 unfinished")
	harmless = r.detach("launch site")
	r.awaitQuestion(harmless, 1)
	r.run("approve --key lead "+harmless, 0)
	r.run("status --wait "+harmless, 0, "succeeded: 3 ok, 1 untouched")
	if got := r.read("h1.quiet") + r.read("h2.quiet") + r.read("h3.quiet"); got != "once\nonce\nonce\n" {
		t.Errorf("the commands wrote %q", got)
	}
	r.write("project/site.yml", `[{hosts: all, gather_facts: false, tasks: [{command: "true", changed_when: false, check_mode: false}]}]`)
	r.run("launch site", 0, "succeeded: 4 ok")

	// The approval of a plan does not answer its strategy.
	r.write("project/site.yml", "- hosts: h1,h2\n  gather_facts: false\n  strategy: rolling\n  strategy_options: {approve: each}\n  tasks:"+noting)
	rollout := r.detach("launch site --slices 1")
	r.awaitQuestion(rollout, 1)
	r.run("approve --key lead "+rollout, 0, "Apply the plan")
	r.awaitQuestion(rollout, 2)
	if r.eachEndedOnce("h1"); r.count("*.ended") != 1 {
		t.Error("the second wave did not wait")
	}
	r.run("approve --key lead "+rollout, 0, "Wave 1 is through")
	r.run("status --wait "+rollout, 0, "2 ok")
	r.eachEndedOnce("h1", "h2")

	r.edit("key = 'workers_key'", "")
	r.run("worker", 5, "jobs.site.approval.of", "the workers have no key of their own")
}

func testLostApply(t *testing.T, s *server) {
	r := newApprovalRig(t, s, quick+siteJob+"repeatable = true\napproval.of = 'plan'", gated)
	doomed := r.worker("a")
	id := r.detach("launch site --limit h1")
	r.awaitQuestion(id, 1)
	r.run("approve "+id, 0)
	r.awaitBegun(1)
	r.worker("b")
	doomed.kill()
	if output := r.run("status --wait "+id, 4, "on a: lost", "unknown: 1 unknown"); strings.Contains(output, " on b") {
		t.Errorf("the apply was repeated:\n%s", output)
	}
}

func testRequirements(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, " [include_role: {name: noting}]")
	const tasks = "project/vendor/noting/tasks/main.yml"
	r.write(tasks, "\n    - shell: echo once >> {{ dir }}/{{ inventory_hostname }}.ended")
	r.write("project/requirements.yml", "[{name: noting, src: vendor/noting}]")
	r.write("project/drover.lock", `version = 1
[roles.noting]
from = "vendor/noting"
sha256 = "c8ac8c5ef826dee8da45c0d7b3961547307a4198546f8baccb6e2710efd3285c"`)
	r.worker("a")
	if output := r.run("launch site --slices 2", 0, "succeeded: 4 ok"); strings.Contains(output, "warning") {
		t.Errorf("what was installed counts as written:\n%s", output)
	}
	r.eachEndedOnce("h1", "h2", "h3", "h4")
	r.write(tasks, "[fail: ]")
	r.run("launch site", 1, "cannot install what drover.lock pins")
}
