package main

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/testenv"
)

func TestJobs(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	often := startEveryMinute(t, s) // its minute passes while the others run
	t.Run("with", func(t *testing.T) {
		for name, test := range map[string]func(*testing.T, *server){
			"variables": testVariables, "secret variables": testSecretVariables, "no worker": testVariablesWithoutWorker,
			"schedules": testSchedules, "calendars": testCalendars, "drift": testDrift, "a plan": testPlannedInputs,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, s)
			})
		}
	})
	checkEveryMinute(often)
}

// newKeyedRig is newRig with a key for the workers, and with the one host h1.
func newKeyedRig(t *testing.T, s *server, settings, tasks string) *rig {
	r := newRig(t, s, "key = 'workers'\n"+settings, tasks)
	testenv.NewKey(t, r.path("workers"))
	r.write("hosts.ini", "h1 ansible_connection=local dir="+r.dir)
	return r
}

func (r *rig) holds(name, want string) {
	r.Helper()
	if got := r.read(name); got != want {
		r.Errorf("%s has %q, want %q", name, got, want)
	}
}

// refuses sends an order as a caller that checks nothing would.
func (r *rig) refuses(user string, l order.Launch, cause string) {
	r.Helper()
	signed := r.sign(user, order.Order{Launch: &l})
	if a := r.submit(signed.ID(), signed).Admission; a == nil || !strings.Contains(a.Refusal, cause) || strings.Contains(a.Refusal, "hunter2") {
		r.Errorf("%s: the answer is %+v", cause, a)
	}
}

// histories returns all that a reader of the namespace finds on the rig's queue.
func (r *rig) histories() string {
	r.Helper()
	all, err := r.server.client.ListWorkflow(r.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "TaskQueue = '" + r.queue + "'"})
	check(r.T, err)
	var stored []byte
	for _, info := range all.GetExecutions() {
		run := launch.Run{ID: info.GetExecution().GetWorkflowId(), RunID: info.GetExecution().GetRunId()}
		for events := r.server.client.GetWorkflowHistory(r.Context(), run.ID, run.RunID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			e, err := events.Next()
			check(r.T, err)
			stored, err = proto.MarshalOptions{}.MarshalAppend(stored, e)
			check(r.T, err)
		}
		if record, err := r.cluster().Read(r.Context(), run); err == nil { // its reports are compressed
			text, err := json.Marshal(record)
			check(r.T, err)
			stored = append(stored, text...)
		}
	}
	return string(stored)
}

func testVariables(t *testing.T, s *server) {
	r := newKeyedRig(t, s, siteJob+`description = "Ship it"
allow = ["diff", "tags", "skip_tags"]
vars = ["free"]
settings.skip_tags = "barred"
[jobs.site.variables]
version = { type = "string", required = true, description = "What to ship" }
n = { type = "integer", default = 2 }
on = { default = false }
zone = { choices = ["eu", "us"], default = "eu" }
[jobs.plain]
folder = "project"
playbook = "site.yml"
inventory = "fleet"`, `
    - copy: {content: "got {{ [version, n, on, zone, free | default(none)] | to_json }}", dest: "{{ dir }}/values"}
      tags: always
    - {shell: "echo a >> {{ dir }}/ran", tags: a}
    - {shell: "echo b >> {{ dir }}/ran", tags: b}
    - {shell: "echo barred >> {{ dir }}/ran", tags: barred}
    - {shell: "echo slow >> {{ dir }}/ran", tags: slow}`)
	r.write("project/ansible.cfg", "[tags]\nskip = slow")
	r.worker("a")
	r.run("jobs", 0, "plain\n  site.yml on fleet; you may run it\n\nsite: Ship it\n", "it allows --diff --tags --skip-tags\n"+
		"  free     any value\n  version  string, required             What to ship\n  n        integer, default 2\n"+
		"  on       boolean, default false\n  zone     string (eu, us), default eu\n")
	if listed := r.run("jobs --json --key viewer", 0, `"name":"site"`, `"may_run":false`); strings.Contains(listed, "plain") {
		t.Errorf("the viewer is shown %s", listed)
	}
	r.run("jobs plain --key viewer", 5, "viewer has no role")

	r.run("launch site -e version=1.10 -e n=3 -e on=yes -e free=7 --tags a", 0)
	r.holds("values", `got ["1.10", 3, true, "eu", "7"]`)
	id := idIn(r.run("launch site -e version=2 --skip-tags a --diff", 0))
	r.holds("values", `got ["2", 2, false, "eu", null]`)
	r.run("logs "+id, 0, `+got ["2", 2`)
	_, relaunched, _ := strings.Cut(r.run("relaunch -e zone=us "+id, 0), "relaunching site")
	relaunched, _, _ = strings.Cut(relaunched, "\n")
	contains(t, relaunched, `-e zone="us"`)
	r.holds("values", `got ["2", 2, false, "us", null]`)
	r.holds("ran", "a\nb\nb\n")
	r.run("launch site -e version=1 --tags nosuch --skip-tags always", 0, "warning: the tags selected no task", "1 untouched")

	r.run("launch site --detach", 5, "requires the variable version")
	r.run("launch site --detach -e version=1 -e n=many", 5, "n is not of the type integer")
	r.run("launch site --detach -e version=1 -e zone=mars", 5, "choose from eu, us")
	r.run("launch plain --detach --tags a", 5, "does not allow --tags")
	r.run("launch site --tags=", 2, "a tag is empty")
	r.run("launch site --key viewer", 5, "may only check")
	r.refuses("ops", order.Launch{Job: "site"}, "requires the variable version")
	r.refuses("ops", order.Launch{Job: "site", Vars: map[string]json.RawMessage{"version": []byte(`1.10`)}}, "not of the type string")
	r.refuses("ops", order.Launch{Job: "plain", Diff: true}, "does not allow --diff")
	r.holds("ran", "a\nb\nb\n")
}

const secretJob = siteJob + `[jobs.site.variables]
token = { secret = true, required = true, description = "for the API" }
other.secret = true
note = {}
`

const usesSecret = `
    - {shell: "echo {{ token | quote }} >> {{ dir }}/used", check_mode: false}
    - debug: {msg: "it is {{ token }}"}
    - {name: "Use {{ token }}", fail: {msg: "not {{ token }}"}, when: note is defined}`

func testSecretVariables(t *testing.T, s *server) {
	r := newKeyedRig(t, s, secretJob, usesSecret)
	worker := r.worker("a")
	seen := r.run("launch site -e token=hunter2-flag -e note=fail", 2, "--secret token")
	first := idIn(seen)
	seen += r.run("logs "+first, 0, "********") + r.run("relaunch "+first, 2)
	r.write("token.txt", "\ufeffhunter2-file\r\n")
	seen += r.run("launch site --check --secret token=token.txt", 0)
	checked := idIn(seen[strings.LastIndex(seen, "launched"):])
	seen += r.run("relaunch --key viewer "+checked, 5, "give it again, with --secret token")

	// At a terminal, what is required or was sealed for another is asked for.
	for _, args := range []string{"launch site", "relaunch --key viewer " + checked} {
		keyboard, terminal, err := pty.Open()
		check(t, err)
		defer keyboard.Close()
		defer terminal.Close()
		cmd := r.command(strings.Fields(args)...)
		cmd.Stdin = terminal
		caller := spawn(t, cmd)
		caller.await(t, "token (for the API): ")
		_, err = io.WriteString(keyboard, "hunter2-typed\n")
		check(t, err)
		seen += caller.exits(t, 0)
	}
	const used = "hunter2-flag\nhunter2-flag\nhunter2-file\nhunter2-typed\nhunter2-typed\n"
	r.holds("used", used)

	for args, want := range map[string]string{
		"site":                                 "give it with --secret token",
		"site -e tokn=hunter2":                 `did you mean "token"`,
		"sight -e token=hunter2":               `there is no job "sight"`,
		"site --key stranger -e token=hunter2": "no user has the key",
		`site -e {"token":["hunter2"]}`:        "token is not of the type string",
		"site --secret note=token.txt":         "note is not a secret",
	} {
		seen += r.run("launch "+args, 5, want)
	}
	seen += r.run("launch site --secret token=hunter2", 2, "no file that can be read") + r.run("launch site --secret token", 2, "no terminal")
	seen += r.run(`launch site -e {"token":hunter2}`, 2, "-e number 1: it is not a JSON object")

	// The sealed value, pasted into another user's order, or another variable.
	record, err := r.cluster().Read(t.Context(), launch.Run{ID: first})
	check(t, err)
	o, err := record.Signed.Read()
	check(t, err)
	sealed := o.Launch.Secrets["token"]
	r.refuses("viewer", order.Launch{Job: "site", Check: true, Secrets: o.Launch.Secrets}, "token was sealed for another")
	r.refuses("ops", order.Launch{Job: "site", Secrets: map[string][]byte{"token": sealed, "other": sealed}}, "other was sealed for another")

	seen += r.history(7, "--json") + r.histories() + worker.output()
	contains(t, seen, launch.WorkflowType, "Use ")
	if at := strings.Index(seen, "hunter2"); at >= 0 {
		t.Errorf("a secret is in the history, the output or the log: %q", seen[max(0, at-200):at+7])
	}
	r.refuses("ops", order.Launch{Job: "site", Vars: map[string]json.RawMessage{"token": []byte(`"hunter2"`)}}, "token was sent in clear")
	r.holds("used", used)
}

func testVariablesWithoutWorker(t *testing.T, s *server) {
	r := newKeyedRig(t, s, secretJob+`[jobs.count]
folder = "project"
playbook = "count.yml"
inventory = "fleet"
variables.n.type = "integer"`, usesSecret)
	r.write("project/count.yml", `[{hosts: all, gather_facts: false, tasks: [assert: {that: "n + 1 == 4"}]}]`)
	waiting := r.start("launch", "site", "-e", "token=hunter2")
	queued := r.detach("launch count -e n=3 --no-secrets")
	r.run("launch site -e token=hunter2 --detach", 1, "nothing was launched", "--no-secrets")
	waiting.await(t, "waiting for a worker to say which variables are secret")
	r.worker("a")
	waiting.exits(t, 0)
	r.run("status --wait "+queued, 0)
	r.holds("used", "hunter2\n")
	if strings.Contains(r.history(2, "--json")+r.histories(), "hunter2") {
		t.Error("the secret is in the history")
	}
}

// testPlannedInputs sees that a plan, and its apply, have the launch's variables, secrets and tags.
func testPlannedInputs(t *testing.T, s *server) {
	r := newKeyedRig(t, s, siteJob+`allow = ["skip_tags"]
approval.of = "plan"
variables = { token.secret = true, n.default = 2 }`, `
    - copy: {content: "{{ token }} {{ n + 1 }}", dest: "{{ dir }}/used"}
    - {copy: {content: ran, dest: "{{ dir }}/skipped"}, tags: later}`)
	worker := r.worker("a")
	id := r.detach("launch site -e token=hunter2 --skip-tags later")
	r.awaitQuestion(id, 1)
	seen := r.run("status "+id, 0) + r.run("approve "+id, 0) + r.run("status --wait "+id, 0) + r.run("logs "+id, 0)
	r.holds("used", "hunter2 3")
	r.holds("skipped", "")
	if seen += r.histories() + worker.output(); strings.Contains(seen, "hunter2") {
		t.Error("the secret is in the plan, the history or a log")
	}
}
