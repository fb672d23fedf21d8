package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/crypto/ssh"
	"google.golang.org/protobuf/proto"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/vault"
)

const noting = `
    - shell: echo once >> {{ dir }}/{{ inventory_hostname }}.ended`

func (r *rig) sign(user string, o order.Order) order.Signed {
	r.Helper()
	signer, err := ssh.ParsePrivateKey([]byte(r.read(user)))
	check(r.T, err)
	if o.Cluster == (order.Cluster{}) {
		o.Cluster = r.cluster().Cluster
	}
	signed, err := order.Sign(o, signer)
	check(r.T, err)
	return signed
}

// submit starts a workflow as any client of Temporal's could, and returns its record.
func (r *rig) submit(id string, input any) *launch.Record {
	r.Helper()
	run, err := r.server.client.ExecuteWorkflow(r.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: r.queue}, launch.WorkflowType, input)
	check(r.T, err)
	_ = run.Get(r.Context(), nil) // the record tells
	record, err := r.cluster().Read(r.Context(), launch.Run{ID: id, RunID: run.GetRunID()})
	check(r.T, err)
	return record
}

func testRefusals(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+`
[jobs.other]
folder = "project"
playbook = "site.yml"
inventory = "production"
[inventories.production]
sources = ["hosts.ini"]`, noting)
	r.worker("a")
	site := &order.Launch{Job: "site"}
	good := r.sign("ops", order.Order{Launch: site})
	if word, _ := r.submit(good.ID(), good).Result(); word != "succeeded" {
		t.Fatalf("a good order is %s", word)
	}
	if _, err := r.cluster().Start(t.Context(), good); !errors.Is(err, launch.ErrReplayed) {
		t.Errorf("starting it again gave %v", err)
	}

	altered := r.sign("viewer", order.Order{Launch: &order.Launch{Job: "site", Check: true}})
	altered.Order = strings.Replace(altered.Order, `,"check":true`, "", 1)
	refusals := map[string]order.Signed{
		"is not signed":              {Order: r.sign("ops", order.Order{Launch: site}).Order},
		"was altered":                altered,
		"has been launched before":   good,
		"has expired":                r.sign("ops", order.Order{Launch: site, Time: time.Now().Add(-time.Hour)}),
		"another namespace or queue": r.sign("ops", order.Order{Launch: site, Cluster: order.Cluster{Namespace: "staging", Queue: r.queue}}),
		"is not a launch":            r.sign("ops", order.Order{Cancel: &order.Cancel{Launch: good.ID()}}),
		"no user has the key":        r.sign("stranger", order.Order{Launch: site}),
		"viewer may only check":      r.sign("viewer", order.Order{Launch: site}),
		"viewer has no role":         r.sign("viewer", order.Order{Launch: &order.Launch{Job: "other", Check: true}}),
		"the inventory production":   r.sign("ops", order.Order{Launch: &order.Launch{Job: "other"}}),
		`there is no job "nope"`:     r.sign("ops", order.Order{Launch: &order.Launch{Job: "nope"}}),
		"a limit cannot hold @":      r.sign("ops", order.Order{Launch: &order.Launch{Job: "site", Limit: "h1,@hosts.ini"}}),
		`caller set "ansible_host"`:  r.sign("ops", order.Order{Launch: &order.Launch{Job: "site", Vars: map[string]json.RawMessage{"ansible_host": []byte(`"x"`)}}}),
	}
	for cause, signed := range refusals {
		if a := r.submit(signed.ID(), signed).Admission; a == nil || !strings.Contains(a.Refusal, cause) {
			t.Errorf("%s: the answer is %+v", cause, a)
		}
	}
	r.submit("0123456789abcdef", good)
	if _, code := r.submit("garbage", 42).Result(); code == 0 {
		t.Error("a number passed for an order")
	}
	r.eachEndedOnce("h1", "h2", "h3", "h4")
	r.run("status "+good.ID(), 0, "succeeded") // and not its replay

	history := r.history(len(refusals)+3, "")
	contains(t, history, "replayed under another id")
	for cause := range refusals {
		contains(t, history, cause)
	}
	r.run("launch site --key viewer --check", 0)
	r.run("launch site -e @vars.yml", 2, "not supported")
}

// testForgedWorkflow has the workflow and its admission come from a worker that
// checks nothing. The real one only gets the slice.
func testForgedWorkflow(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, noting)
	honest := r.worker("a")
	asked := r.sign("viewer", order.Order{Launch: &order.Launch{Job: "site", Check: true}})
	pin := r.submit(asked.ID(), asked).Pin()

	forger := sdk.New(s.client, r.queue+"-forged", sdk.Options{})
	forger.RegisterActivityWithOptions(func() (launch.Admission, error) { return launch.Admission{Pin: pin}, nil }, activity.RegisterOptions{Name: launch.AdmitActivity})
	forger.RegisterWorkflowWithOptions(func(ctx workflow.Context, _ order.Signed) error {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: patience, HeartbeatTimeout: patience})
		slices := workflow.WithTaskQueue(ctx, launch.SliceQueue(r.queue))
		return errors.Join(workflow.ExecuteActivity(ctx, launch.AdmitActivity).Get(ctx, nil),
			workflow.ExecuteActivity(slices, launch.SliceActivity, 1).Get(ctx, nil),
			workflow.ExecuteActivity(slices, launch.SliceActivity, 1).Get(ctx, nil))
	}, workflow.RegisterOptions{Name: launch.WorkflowType})
	check(t, forger.Start())
	defer forger.Stop()

	forged := *r
	forged.queue += "-forged"
	for user, cause := range map[string]string{"viewer": "may only check", "ops": "may not be repeated"} {
		signed := r.sign(user, order.Order{Launch: &order.Launch{Job: "site"}})
		contains(t, forged.submit(signed.ID(), signed).Attempts[1].Report.Error, "the worker a refused the slice", cause)
	}
	r.eachEndedOnce("h1", "h2", "h3", "h4")
	contains(t, honest.output(), "refused the slice")
}

func (r *rig) git(args ...string) string {
	r.Helper()
	cmd := exec.Command(testenv.Tool(r, "git", "apt-get install git"), append([]string{"-c", "user.name=test", "-c", "user.email=test@localhost"}, args...)...)
	cmd.Dir = r.path("project")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("git %s: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *rig) commit() string {
	r.git("init", "-b", "main")
	r.git("add", ".")
	r.git("commit", "-m", "Change")
	return r.git("rev-parse", "HEAD")
}

func testPin(t *testing.T, s *server) {
	r := newRig(t, s, strings.Replace(siteJob, `folder = "project"`, "git = 'project'\nref = 'main'", 1), gated)
	first := r.commit()
	r.worker("a", "--capacity", "2")
	id := r.detach("launch site --slices 2")
	r.awaitBegun(2)
	r.write("project/site.yml", "[{hosts: all, gather_facts: false, tasks: [fail: ]}]")
	second := r.commit()
	r.write("hosts.ini", "h[0:5] ansible_connection=local dir="+r.dir)
	r.worker("b") // it has yet to fetch
	r.awaitBegun(4)
	r.write("go", "")
	r.run("status --wait "+id, 0, "revision  "+first, "succeeded: 4 ok")
	r.eachEndedOnce("h1", "h2", "h3", "h4")
	r.run("relaunch "+id, 2, "revision  "+second, "6 failed")
}

func testSecrets(t *testing.T, s *server) {
	secrets := map[string]string{
		"git": "git-password-5f1e", "vault": "vault-password-90ab", "become": "become-password-33d7",
		"token": "variable-token-c2a8", "cloud": "environment-key-e614", "output": "undeclared-output-7b09",
	}
	var backend cgi.Handler
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if user, password, _ := request.BasicAuth(); user != "reader" || password != secrets["git"] {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, request)
	}))
	defer repository.Close()
	r := newRig(t, s, `
[jobs.site]
git = "`+repository.URL+`/project"
ref = "main"
playbook = "site.yml"
inventory = "fleet"
credentials = ["all"]
[credentials.all]
ssh_key = "stranger"
git_user = "reader"
git_password_file = "git"
vault_password_file = "vault"
become_password_file = "become"
vars.token = "token"
env.CLOUD_KEY = "cloud"`, `
    - copy: {content: "{{ token }} {{ lookup('env', 'CLOUD_KEY') }} {{ sealed }} {{ lookup('env', 'TEMPORAL_ADDRESS') }}", dest: "{{ dir }}/{{ inventory_hostname }}.used"}
    - {fail: {msg: "{{ item }} {{ sealed }}"}, loop: ["{{ token | b64encode }}"], when: inventory_hostname == 'h1'}
    - {shell: "cat {{ dir }}/output; exit 1", when: inventory_hostname == 'h2'}
    - name: "Name {{ lookup('env', 'CLOUD_KEY') }}"
      fail: {msg: "shown {{ query('file', dir ~ '/stranger', dir ~ '/git', dir ~ '/vault', dir ~ '/become') | join(' ') }}"}`)
	backend = cgi.Handler{Path: testenv.Tool(t, "git", "apt-get install git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + r.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	for name, secret := range secrets {
		r.write(name, secret+"\r\n")
	}
	secrets["sealed"], secrets["key"] = "vaulted-value-0d52", strings.Split(r.read("stranger"), "\n")[2]
	sealed, err := vault.Encrypt([]byte("sealed: "+secrets["sealed"]), vault.NewSecret("", secrets["vault"]))
	check(t, err)
	r.write("project/group_vars/all.yml", string(sealed))
	r.write("project/drover.toml", "show_secrets = true")
	r.commit()
	worker := r.worker("a")
	output := r.run("launch site", 2, "withheld", "shown ********", "4 failed")
	if got, want := r.read("h1.used"), secrets["token"]+" "+secrets["cloud"]+" "+secrets["sealed"]+" "; got != want {
		t.Errorf("the playbook had %q, want %q", got, want)
	}

	// Reports are compressed, so search what they hold as well as the raw history.
	record, err := r.cluster().Read(t.Context(), launch.Run{ID: idIn(output)})
	check(t, err)
	stored, err := json.Marshal(record)
	check(t, err)
	for events := s.client.GetWorkflowHistory(t.Context(), record.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		check(t, err)
		stored, err = proto.MarshalOptions{}.MarshalAppend(stored, e)
		check(t, err)
	}
	r.write("git", "wrong-password")
	seen := string(stored) + output + r.run("launch site", 1, "cannot fetch main") + worker.output()
	contains(t, seen, "shown", launch.WorkflowType)
	secrets["encoded"], secrets["wrong"] = base64.StdEncoding.EncodeToString([]byte(secrets["token"])), "wrong-password"
	for name, secret := range secrets {
		if strings.Contains(seen, secret) {
			t.Errorf("the secret %q is in the history, the output or the log", name)
		}
	}
}
