package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"filippo.io/age"
	common "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	history "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	sdk "go.temporal.io/sdk/client"
	"golang.org/x/crypto/ssh"
	"google.golang.org/protobuf/proto"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
	"github.com/drover-run/drover/internal/testenv"
)

func TestLogs(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for name, test := range map[string]func(*testing.T, *server){
		"reading": testReadingLogs, "who may read": testLogReaders, "following": testFollowingLogs, "store": testStore, "ten thousand hosts": testLargeLog,
		"kept files": testPruning, "plan and terminated apply": testLogsOfPlans,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// listed returns the workflows of the rig's queue that match a query, once there are at least n.
func (r *rig) listed(n int, query string) (runs []launch.Run) {
	r.Helper()
	eventually(r.T, fmt.Sprintf("%d workflows with %s", n, query), func() bool {
		page, err := r.server.client.ListWorkflow(r.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = %q AND %s", r.queue, query)})
		runs = nil
		for _, info := range page.GetExecutions() {
			runs = append(runs, launch.Run{ID: info.GetExecution().GetWorkflowId(), RunID: info.GetExecution().GetRunId()})
		}
		return err == nil && len(runs) >= n
	})
	return runs
}

func (r *rig) volumes(n int, prefix string) []launch.Run {
	r.Helper()
	return r.listed(n, fmt.Sprintf("WorkflowId STARTS_WITH %q", prefix+"."))
}

func (r *rig) eventsOf(run launch.Run) (all []*history.HistoryEvent) {
	r.Helper()
	for events := r.server.client.GetWorkflowHistory(r.Context(), run.ID, run.RunID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		check(r.T, err)
		all = append(all, e)
	}
	return all
}

// withinLimits fails for a workflow that Temporal would warn of, and returns their total size.
func (r *rig) withinLimits(runs []launch.Run) (total int) {
	r.Helper()
	for _, run := range runs {
		events, size := r.eventsOf(run), 0
		for _, e := range events {
			if size += proto.Size(e); proto.Size(e) >= 256<<10 {
				r.Errorf("%s has an event of %d bytes", run.ID, proto.Size(e))
			}
		}
		if total += size; size >= 10<<20 || len(events) >= 10<<10 {
			r.Errorf("%s has %d events of %d bytes", run.ID, len(events), size)
		}
	}
	return total
}

func (r *rig) erase(run launch.Run) {
	r.Helper()
	_, err := r.server.client.WorkflowService().DeleteWorkflowExecution(r.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: run.ID, RunId: run.RunID},
	})
	check(r.T, err)
	eventually(r.T, run.ID+" to be gone", func() bool {
		_, err := r.server.client.DescribeWorkflow(r.Context(), run.ID, run.RunID)
		return err != nil
	})
}

func (r *rig) reader(key string) *client.Client {
	r.Helper()
	private, err := ssh.ParseRawPrivateKey([]byte(r.read(key)))
	check(r.T, err)
	signer, err := ssh.NewSignerFromKey(private)
	check(r.T, err)
	return &client.Client{Cluster: r.cluster(), Signer: signer, Private: private}
}

func leavesOut(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.4000s", part, text)
		}
	}
}

// testReadingLogs has a workers' file without a key, as earlier releases wrote it.
func testReadingLogs(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+`slices = 2
credentials = ["all"]
settings.diff = true
[credentials.all]
vars.token = "token"
env.CLOUD_KEY = "cloud"`, `
    - {name: Greet, debug: {msg: "greeting-of-{{ inventory_hostname }}\e[2J"}}
    - {name: Write, copy: {content: "written-line\n", dest: "{{ dir }}/{{ inventory_hostname }}.conf"}}
    - {name: Quiet, command: echo quiet-output}
    - {name: Leak, debug: {msg: "{{ token | b64encode }}"}}
    - {name: Show, debug: {msg: "key={{ lookup('env', 'CLOUD_KEY') }}"}}
    - {name: Break, shell: "echo broken-out; echo broken-err >&2; exit 3", when: inventory_hostname == 'h2'}`)
	r.write("token", "variable-token-c2a8")
	r.write("cloud", "environment-key-e614")
	r.run("logs last", 1, "no launch")
	worker := r.worker("a")
	launched := r.run("launch site", 2)
	id := idIn(launched)
	contains(t, launched, "drover-cluster logs "+id)
	r.listed(2, fmt.Sprintf(`WorkflowType = %q AND ExecutionStatus = "Completed"`, store.VolumeType))
	worker.kill()

	var namespace []byte
	for _, run := range r.listed(3, `WorkflowType != ""`) {
		for _, e := range r.eventsOf(run) {
			namespace, _ = proto.MarshalOptions{}.MarshalAppend(namespace, e)
		}
	}
	record, err := r.cluster().Read(t.Context(), launch.Run{ID: id})
	check(t, err)
	unpacked, err := json.Marshal(record)
	check(t, err)
	contains(t, string(namespace), store.VolumeType)
	leavesOut(t, string(namespace)+string(unpacked), "greeting-of", "written-line", "quiet-output", "broken-out", "broken-err", "\x28\xb5\x2f\xfd") // the last begins zstd

	all := r.run("logs last", 0, "launch "+id, "==> slice 1/2 on a <==", "==> slice 2/2 on a <==", "TASK [Greet]", `"msg": "greeting-of-h4\u001b[2J"`,
		"+written-line", "task path: site.yml:9", "stdout: broken-out", "stderr: broken-err", "key=********", "withheld", "PLAY RECAP")
	leavesOut(t, all, "quiet-output", "\x1b")
	leavesOut(t, r.run("logs -vv --follow --key viewer "+id, 0, "quiet-output"), "variable-token", "dmFyaWFibGUt", "environment-key")
	leavesOut(t, r.run("logs --host h2,*3 "+id, 0, "of-h2", "of-h3", "broken-err", "PLAY [all]", "PLAY RECAP"), "h1", "h4")
	leavesOut(t, r.run("logs --task greet "+id, 0, "of-h1", "of-h4"), "Write", "PLAY RECAP")
	r.run("logs --host h "+id, 1, "no result")
	leavesOut(t, r.run("logs --key stranger "+id, 5, "not sealed to this key", "set key in the workers' file"), "greeting")

	r.run("report -o hosts.ini "+id, 1, "is not a report")
	r.run("report -o page.html "+id, 0, "wrote page.html")
	r.run("report -o page.html --key stranger "+id, 5)
	contains(t, r.read("page.html"), `"hosts":["h1","h2","h3","h4"]`, `"plays":["all"]`, "stderr: broken-err", "+written-line", `["job","site"]`)

	var entries []string
	for e, err := range r.reader("ops").Logs(t.Context(), record, false) {
		if check(t, err); e.Host == "h2" {
			first, _, _ := strings.Cut(e.Text, "\n")
			entries = append(entries, fmt.Sprintf("%d %s/%s %s %s", e.Slice, e.Play, e.Task, e.Status, first))
		}
	}
	contains(t, strings.Join(entries, "\n"), "2 all/Greet ok ok: [h2] => {\n", "2 all/Quiet changed changed: [h2]\n", "2 all/Break failed task path: site.yml:9")

	r.erase(r.volumes(2, id)[0])
	r.run("logs "+id, 1, "lacks its end", "greeting-of", "is not whole")
	r.run("report -o page.html "+id, 0)
	contains(t, r.read("page.html"), "lacks its end")
}

func testLogReaders(t *testing.T, s *server) {
	const users = `
[users.others]
key_files = ["rsa.pub", "ecdsa.pub"]
roles = ["viewer"]
[roles.elsewhere]
may = "run"
jobs = ["other"]
inventories = ["*"]
[jobs.other]
folder = "project"
playbook = "site.yml"
inventory = "fleet"
[users.outsider]
key_files = ["outsider.pub"]
roles = ["elsewhere"]`
	r := newRig(t, s, `key = "workers_key"`+siteJob+users, " [debug: {msg: for-readers}]")
	for _, name := range []string{"workers_key", "outsider"} {
		testenv.NewKey(t, r.path(name))
	}
	openssh := func(name string) string { return testenv.Tool(t, name, "apt-get install openssh-client") }
	for kind, bits := range map[string]string{"rsa": "2048", "ecdsa": "256"} {
		check(t, exec.Command(openssh("ssh-keygen"), "-t", kind, "-b", bits, "-N", "", "-f", r.path(kind)).Run())
	}
	socket := filepath.Join(testenv.PublicDir(t), "agent")
	spawn(t, exec.Command(openssh("ssh-agent"), "-D", "-a", socket)).await(t, "SSH_AUTH_SOCK")
	eventually(t, "the agent to take a key", func() bool {
		add := exec.Command(openssh("ssh-add"), r.path("viewer"))
		add.Env = append(os.Environ(), "SSH_AUTH_SOCK="+socket)
		return add.Run() == nil
	})
	r.env = append(r.env, "SSH_AUTH_SOCK="+socket)

	if _, err := r.reader("ops").Jobs(t.Context()); !errors.Is(err, client.ErrNoWorker) {
		t.Errorf("without a worker, an ask gives %v", err)
	}
	first := r.worker("a")
	id := idIn(r.run("launch site", 0))
	first.kill()
	r.run("logs --key rsa "+id, 0, "for-readers")
	r.run("logs --key ecdsa "+id, 1, "no worker has answered", "start a worker")

	r.worker("b")
	r.run("logs --key ecdsa "+id, 0, "for-readers")
	r.run("logs --key viewer.pub "+id, 0, "for-readers")
	leavesOut(t, r.run("logs --key outsider "+id, 5, "outsider has no role for the job site"), "for-readers")
	leavesOut(t, r.run("logs --key stranger "+id, 5, "no user has the key"), "for-readers")
	r.write("cluster.toml", r.read("cluster.toml")+"[users.newcomer]\nkey_files = ['stranger.pub']\nroles = ['viewer']\n")
	r.run("logs --key stranger "+id, 0, "for-readers")

	once, err := age.GenerateHybridIdentity()
	check(t, err)
	here, ask := r.cluster().Cluster, &order.Ask{Launch: id, Recipient: once.Recipient().String()}
	for refusal, o := range map[string]order.Order{
		"has expired":       {Cluster: here, Ask: ask, Time: time.Now().Add(-2 * order.Lifetime)},
		"another namespace": {Cluster: order.Cluster{Namespace: "default", Queue: "another"}, Ask: ask},
		"exactly one thing": {Cluster: here, Ask: &order.Ask{Recipient: ask.Recipient}},
	} {
		signed, err := order.Sign(o, r.reader("ops").Signer)
		check(t, err)
		run, err := s.client.ExecuteWorkflow(t.Context(), sdk.StartWorkflowOptions{TaskQueue: r.queue}, launch.AskWorkflow, signed)
		check(t, err)
		var sealed []byte
		check(t, run.Get(t.Context(), &sealed))
		reply, err := store.Unseal(sealed, once)
		check(t, err)
		contains(t, string(reply), refusal)
		leavesOut(t, string(reply)+string(sealed), `"value"`)
		leavesOut(t, string(sealed), refusal)
	}

	check(t, os.Remove(r.path("workers_key")))
	testenv.NewKey(t, r.path("workers_key"))
	r.run("logs --key ecdsa "+id, 1, "another workers' key")
}

func testFollowingLogs(t *testing.T, s *server) {
	r := newRig(t, s, "heartbeat_timeout = '15s'"+siteJob+"slices = 2\nrepeatable = true", `
    - debug: {msg: "before-{{ inventory_hostname }}"}`+gated+`
    - debug: {msg: "after-{{ inventory_hostname }}"}`)
	id := r.detach("launch site")
	follower := r.start("logs", "--follow", id)
	doomed := r.worker("a", "--capacity", "4")
	for i := 1; i <= 4; i++ {
		follower.await(t, fmt.Sprint("before-h", i))
	}
	leaving := r.start("logs", "--follow", id)
	leaving.await(t, "before-h")
	leaving.signal(syscall.SIGINT)
	leaving.exits(t, 99)
	leavesOut(t, r.run("logs "+id, 0, "before-h1", "has not ended"), "after-h", "WARNING")

	// What a dead worker had sent stays, and the next attempt has a log of its own.
	doomed.kill()
	r.write("go", "")
	r.worker("b")
	for _, output := range []string{follower.exits(t, 1), r.run("logs "+id, 1)} {
		contains(t, output, "slice 1/2 on a may lack its end, since the slice was lost", "==> slice 2/2 on b, run 2 <==")
		if before, after := strings.Count(output, `"before-h`), strings.Count(output, `"after-h`); before != 8 || after != 4 {
			t.Errorf("%d results are from before and %d from after:\n%s", before, after, output)
		}
	}
	r.run("report "+id, 0)
	contains(t, r.read("drover-"+id+".html"), "only each slice's last run")
	r.listed(4, fmt.Sprintf(`WorkflowType = %q AND ExecutionStatus = "Completed"`, store.VolumeType))
}

// testStore has no worker, since pages need none.
func testStore(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, "")
	ctx, of := t.Context(), launch.Run{ID: "0123456789abcdef", RunID: "run"}
	ops := r.reader("ops")
	w, err := store.Create(ctx, r.cluster(), store.Options{Launch: of, Name: store.Plan(1), Readers: []ssh.PublicKey{ops.Signer.PublicKey()}, Every: 10 * time.Millisecond})
	check(t, err)
	data := make([]byte, 20<<20)
	_, _ = rand.Read(data) // it never fails
	w.Add(data[:100])
	first := r.volumes(1, of.ID)[0]
	signalsIn := func(run launch.Run) (pages [][]byte) {
		for _, e := range r.eventsOf(run) {
			for _, payload := range e.GetWorkflowExecutionSignaledEventAttributes().GetInput().GetPayloads() {
				pages = append(pages, payload.GetData())
			}
		}
		return pages
	}
	eventually(t, "the first page", func() bool { return len(signalsIn(first)) >= 2 })

	// Pages that the writer did not send, or sent before, are skipped. A closed volume is left for the next.
	real := signalsIn(first)[1]
	altered := bytes.Clone(real)
	altered[68]++ // its number
	for _, page := range []any{real, altered, []byte("short"), "text", nil} {
		check(t, s.client.SignalWorkflow(ctx, first.ID, "", "page", page))
	}
	check(t, s.client.TerminateWorkflow(ctx, first.ID, "", ""))
	w.Add(data[100:])
	check(t, w.Close(ctx, patience))
	_, err = s.client.ExecuteWorkflow(ctx, sdk.StartWorkflowOptions{ID: first.ID, TaskQueue: r.queue}, store.VolumeType, of) // which must not hide the first
	check(t, err)
	volumes := r.volumes(5, of.ID)
	r.withinLimits(volumes)

	read := func(of launch.Run, name string) ([]byte, error) {
		shelf, err := store.Open(ctx, r.cluster(), of, store.Access{Private: ops.Private})
		check(t, err)
		return shelf.ReadAll(ctx, name, w.Ref())
	}
	if got, err := read(of, store.Plan(1)); err != nil || !bytes.Equal(got, data) {
		t.Fatalf("read %d bytes, %v", len(got), err)
	}
	if _, err := read(of, store.Plan(2)); err == nil {
		t.Error("it is another slice's plan too")
	}
	if _, err := read(launch.Run{ID: of.ID, RunID: "replayed"}, store.Plan(1)); err == nil {
		t.Error("it is another run's plan too")
	}
	r.erase(r.listed(1, fmt.Sprintf("WorkflowId = %q", strings.TrimSuffix(first.ID, "0")+"2"))[0])
	if _, err := read(of, store.Plan(1)); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("without a volume in the middle, got %v", err)
	}

	// A Temporal that takes nothing holds up neither writing nor closing.
	nowhere := r.cluster()
	nowhere.Temporal, err = sdk.NewLazyClient(sdk.Options{HostPort: fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))})
	check(t, err)
	defer nowhere.Temporal.Close()
	w, err = store.Create(ctx, nowhere, store.Options{Launch: of, Name: store.Log, Every: time.Second})
	check(t, err)
	w.Add(data[:2<<20])
	if err := w.Close(context.Background(), 100*time.Millisecond); err == nil {
		t.Error("pages that went nowhere count as stored")
	}
}

func testLargeLog(t *testing.T, s *server) {
	const hosts = 10_000
	r := newRig(t, s, siteJob+"slices = 2", `
    - debug: {msg: "{{ inventory_hostname | hash('sha512') }}"}
    - debug: {msg: "done-{{ inventory_hostname }}"}`)
	r.write("hosts.ini", fmt.Sprintf("h[1:%d]", hosts))
	r.worker("a")
	id := idIn(r.run("launch site", 0))
	output := r.run("logs "+id, 0)
	if done, tallies := strings.Count(output, `"done-h`), len(recap(output)); done != hosts || tallies != hosts {
		t.Errorf("the log has %d results, and %d hosts in its recap", done, tallies)
	}
	leavesOut(t, r.run("logs --host h9999 "+id, 0, `"done-h9999"`), "h9998")
	own, stored := r.withinLimits([]launch.Run{{ID: id}}), r.withinLimits(r.volumes(2, id))
	if t.Logf("the launch has %d bytes, and its logs %d", own, stored); own > 256<<10 {
		t.Errorf("the launch's own history has %d bytes", own)
	}
}

func testPruning(t *testing.T, s *server) {
	const old, undated = "state/drover/kept/0123456789abcdef/slice1-1-until-2020-01-01", "state/drover/kept/0123456789abcdef/slice2-2"
	r := newRig(t, s, siteJob, " [{copy: {content: backup, dest: ./backup}, run_once: true}]")
	for _, dir := range []string{old, undated} {
		r.write(dir+"/backup", "precious")
		check(t, os.Chtimes(r.path(dir), time.Time{}, time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC)))
	}
	r.worker("a").await(t, "removed kept files")
	if r.count(old) != 0 || r.read(undated+"/backup") != "precious" {
		t.Error("not just the folder whose day has passed is gone")
	}
	warned := regexp.MustCompile(`keeps them in (\S+-until-(\S+)), and removes them after (\S+)`).FindStringSubmatch(r.run("launch site", 0))
	if warned == nil {
		t.Fatal("the warning has no date")
	}
	day, err := time.Parse(time.DateOnly, warned[3])
	if days := time.Until(day).Hours() / 24; err != nil || warned[2] != warned[3] || days < 88 || days > 90 {
		t.Errorf("the warning is %q", warned[0])
	}
	r.write("cluster.toml", `keep_files = "0s"`+"\n"+r.read("cluster.toml"))
	leavesOut(t, r.run("launch site", 0, "keeps them in"), "until", "removes them")
}

func testLogsOfPlans(t *testing.T, s *server) {
	r := newApprovalRig(t, s, siteJob+`approval.of = "plan"`, `
    - {name: Write, copy: {content: "planned-line\n", dest: "{{ dir }}/{{ inventory_hostname }}.conf"}}`+gated)
	r.worker("a")
	id := r.detach("launch site")
	record := r.awaitRecord(id, "its question", func(record *launch.Record) bool { return len(record.Questions()) > 0 })
	review, err := r.reader("viewer").Review(t.Context(), record)
	check(t, err)
	contains(t, review.Steps[0].Changes[0].Diff, "+planned-line")
	if _, err := r.reader("stranger").Review(t.Context(), record); !errors.As(err, new(client.Refusal)) {
		t.Errorf("a stranger's review gives %v", err)
	}
	r.run("report -o page.html "+id, 0)
	contains(t, r.read("page.html"), "only predicted")

	// Of a launch that is ended through Temporal, only the last heartbeat names the log.
	follower := r.start("logs", "-f", id)
	r.run("approve "+id, 0)
	r.awaitBegun(4)
	eventually(t, "the apply's results", func() bool { return strings.Count(follower.output(), "TASK [shell]") == 3 })
	check(t, s.client.TerminateWorkflow(t.Context(), id, "", ""))
	for _, output := range []string{follower.exits(t, 1), r.run("logs "+id, 1)} {
		planned, applied, _ := strings.Cut(output, ", applying <==")
		contains(t, planned, "==> slice 1/1 on a, only planning <==", "TASK [Write]")
		contains(t, applied, "changed: [h4]", "may lack its end")
	}
	r.run("report -o page.html "+id, 0)
	leavesOut(t, r.read("page.html"), "only predicted")
}
