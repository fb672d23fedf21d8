package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	common "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/notice"
)

const hookSecret = "hook-secret-5d1e"

// A receiver serves webhooks at /NAME/SECRET, and keeps all that is posted to them.
type receiver struct {
	*rig
	url   string
	mu    sync.Mutex
	posts map[string][]post
}

type post struct {
	notice.Message
	header http.Header
}

// receive starts a receiver. If answer is not nil it gives the status of a webhook's nth post, from 1.
func (r *rig) receive(answer func(name string, n int) int) *receiver {
	rec := &receiver{rig: r, posts: map[string][]post{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		p, name := post{header: request.Header}, strings.Split(request.URL.Path, "/")[1]
		if err := json.NewDecoder(request.Body).Decode(&p.Message); err != nil {
			r.Errorf("%s got no message: %v", name, err)
		}
		rec.mu.Lock()
		rec.posts[name] = append(rec.posts[name], p)
		n := len(rec.posts[name])
		rec.mu.Unlock()
		if w.Header().Set("Location", "/elsewhere"); answer != nil {
			w.WriteHeader(answer(name, n))
		}
	}))
	r.Cleanup(server.Close)
	rec.url = server.URL
	return rec
}

// hook gives a job a webhook.
func (rec *receiver) hook(job, name, more string) {
	rec.write(name+".url", rec.url+"/"+name+"/"+hookSecret+"\n")
	rec.write("cluster.toml", rec.read("cluster.toml")+fmt.Sprintf("[[jobs.%s.notify]]\nname = %q\nurl_file = '%[2]s.url'\n%s\n", job, name, more))
}

func (rec *receiver) got(name string) []post {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clone(rec.posts[name])
}

// nth waits for a webhook's nth post, from 1.
func (rec *receiver) nth(name string, n int) post {
	rec.Helper()
	eventually(rec.T, fmt.Sprintf("post %d to %s", n, name), func() bool { return len(rec.got(name)) >= n })
	return rec.got(name)[n-1]
}

// settled waits until n workflows of notices have ended.
func (r *rig) settled(n int) []launch.Run {
	r.Helper()
	return r.listed(n, fmt.Sprintf(`WorkflowType = %q AND ExecutionStatus != "Running"`, launch.NoticeWorkflow))
}

// reset has Temporal run a workflow again, from the decision that led to its first event of a type.
func (r *rig) reset(run launch.Run, before enums.EventType) {
	r.Helper()
	var decision int64
	for _, e := range r.eventsOf(run) {
		if e.GetEventType() == before {
			break
		} else if e.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			decision = e.GetEventId()
		}
	}
	_, err := r.server.client.ResetWorkflowExecution(r.Context(), &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: run.ID, RunId: run.RunID},
		WorkflowTaskFinishEventId: decision, RequestId: run.RunID, Reason: "test",
	})
	check(r.T, err)
}

func testNotices(t *testing.T, s *server) {
	r := newRig(t, s, siteJob+"concurrent = true", `
    - {fail: {msg: output of a task}, when: "inventory_hostname is search('channel')"}
    - debug:`)
	r.write("hosts.ini", "h1 ansible_connection=local\n`@channel<!here> ansible_connection=local\n")
	mended := make(chan struct{})
	mend := sync.OnceFunc(func() { close(mended) })
	defer mend()
	hooks := r.receive(func(name string, n int) int {
		switch {
		case name == "hung":
			<-mended
		case name == "flaky" && n < 3:
			return http.StatusServiceUnavailable
		case name == "moved":
			return http.StatusTemporaryRedirect
		}
		return http.StatusOK
	})
	r.write("header", "Bearer "+hookSecret+"\n")
	for _, name := range []string{"hung", "flaky", "moved"} {
		hooks.hook("site", name, "on = ['failure']")
	}
	hooks.hook("site", "chat", "on = ['failure', 'success']\nauthorization_file = 'header'")
	worker := r.worker("a", "--metrics", "127.0.0.1:0")

	// The launch ends, and the others are told, while the first webhook hangs.
	id := idIn(r.run("launch site", 2))
	failure := hooks.nth("chat", 1)
	want := "The launch of `site` by `ops` failed: 1 failed, 1 ok.\nNot ok: `'＠channel‹!here›`.\n`drover-cluster status " + id + "`"
	if l := failure.Launch; failure.Text != want || failure.Version != 1 || failure.Event != notice.Failure || l.ID != id || l.Queue != r.queue ||
		l.Result != "failed" || l.Ended.IsZero() || !slices.Equal(l.Undone.Names, []string{"`@channel<!here>"}) ||
		!maps.Equal(l.Hosts, map[launch.State]int{"ok": 1, "failed": 1}) {
		t.Errorf("got %+v\nwant the text %s", failure.Message, want)
	}
	if got := failure.header.Get("Authorization"); got != "Bearer "+hookSecret {
		t.Errorf("the header is %q", got)
	}
	if first, third := hooks.nth("flaky", 1), hooks.nth("flaky", 3); first.ID != third.ID || third.header.Get("Idempotency-Key") != first.ID || first.ID == failure.ID {
		t.Errorf("the ids are %s and %s, and another webhook's is %s", first.ID, third.ID, failure.ID)
	}
	mend()
	genuine := r.settled(1)[0]
	const lost = "the notice of failure did not reach the webhook moved: it answered 307 Temporary Redirect, and a redirect is never followed"
	r.run("status "+id, 2, lost)
	worker.await(t, "notice undelivered")
	r.awaitMetrics(worker,
		`drover_notices_total{drover_job="site",event="failure",result="retried",webhook="flaky"} 2`,
		`drover_notices_total{drover_job="site",event="failure",result="undelivered",webhook="moved"} 1`,
		`drover_notices_total{drover_job="site",event="success",result="delivered",webhook="chat"} 0`)
	if text := r.histories() + worker.output(); strings.Contains(text, hookSecret) || strings.Contains(text, hooks.url[len("http://"):]) {
		t.Errorf("the history or the log shows a webhook:\n%s", text)
	}

	// Neither a caller's own workflow, nor a reset of the notice or the launch, has it sent again.
	run, err := r.cluster().Find(t.Context(), id)
	check(t, err)
	_, err = s.client.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: r.queue}, launch.NoticeWorkflow, launch.Occasion{Launch: run})
	check(t, err)
	r.reset(genuine, enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED)
	r.reset(run, enums.EVENT_TYPE_START_CHILD_WORKFLOW_EXECUTION_INITIATED)
	eventually(t, "three refusals", func() bool { return strings.Count(worker.output(), `no notice is sent`) == 3 })

	r.run("launch site --key stranger", 5)
	r.run("launch site --limit h1 --check", 0)
	contains(t, hooks.nth("chat", 2).Text, "The check of `site` by `ops` succeeded: 1 ok.")
	r.settled(5)
	for name, want := range map[string]int{"chat": 2, "flaky": 3, "moved": 1, "elsewhere": 0} {
		if got := len(hooks.got(name)); got != want {
			t.Errorf("%s got %d posts, want %d", name, got, want)
		}
	}

	// A launch that fails before it has hosts is told of, and a webhook's file is read at each attempt.
	url := r.read("chat.url")
	check(t, os.Remove(r.path("chat.url")))
	r.run("launch site --limit nobody", 1)
	worker.await(t, "cannot read its URL or its header")
	r.write("chat.url", url)
	contains(t, hooks.nth("chat", 3).Text, "The launch of `site` by `ops` ended with an error.")
}

func testNoticesOfPlans(t *testing.T, s *server) {
	r := newRig(t, s, "key = 'stranger'\n"+siteJob+"approval.of = 'plan'", `
    - copy: {dest: "{{ dir }}/{{ inventory_hostname }}.conf", content: wanted}`)
	r.write("h1.conf", "wanted")
	hooks := r.receive(nil)
	for _, event := range notice.Events {
		hooks.hook("site", string(event), fmt.Sprintf("on = [%q]", event))
	}
	r.worker("a")
	r.detach("launch site --plan")
	contains(t, hooks.nth("drift", 1).Text, "The plan of `site` by `ops` found drift on `h2`, `h3`, `h4`.")
	r.settled(1)

	id := r.detach("launch site")
	if asked := hooks.nth("approval", 1); asked.Question.Of != "plan" || asked.Launch.ID != id || !strings.Contains(asked.Text, "waits for approval") {
		t.Errorf("got %+v", asked.Message)
	}
	r.run("approve "+id, 0)
	r.run("status --wait "+id, 0)
	r.run("launch site --plan", 0)
	r.settled(4)
	for name, want := range map[string]int{"drift": 1, "approval": 1, "success": 2, "failure": 0} {
		if got := len(hooks.got(name)); got != want {
			t.Errorf("%s got %d posts, want %d", name, got, want)
		}
	}
}
