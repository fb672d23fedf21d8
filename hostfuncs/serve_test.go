package hostfuncs

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// An agent runs processes for the guest "relay", which polls it for their output.
type agent struct {
	t      *testing.T
	events chan string
	stdins sync.Map
}

type agentOutput struct {
	*agent
	prefix string
}

func (o agentOutput) Write(data []byte) (int, error) {
	select {
	case o.events <- o.prefix + string(data):
	case <-o.t.Context().Done():
	}
	return len(data), nil
}

func (a *agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, id, _ := strings.Cut(r.URL.Path[1:], "/")
	body, _ := io.ReadAll(r.Body)
	stdin, _ := a.stdins.Load(id)
	var err error
	switch request {
	case "poll":
		select {
		case event := <-a.events:
			_, _ = io.WriteString(w, event)
		case <-r.Context().Done():
		}
	case "start":
		argv := strings.Split(string(body), "\x00")
		cmd := exec.CommandContext(a.t.Context(), argv[0], argv[1:]...)
		cmd.Stdout, cmd.Stderr = agentOutput{a, id + " stdout "}, agentOutput{a, id + " stderr "}
		pipe, _ := cmd.StdinPipe()
		cmd.Cancel = pipe.Close // a shell that is killed leaves its readers behind
		a.stdins.Store(id, pipe)
		err = cmd.Start()
		go func() { fmt.Fprint(agentOutput{a, id + " exit "}, cmd.Wait()) }()
	case "input":
		_, err = stdin.(io.Writer).Write(body)
	default:
		stdin.(io.Closer).Close()
	}
	if err != nil {
		a.t.Error(err)
	}
}

func TestAGuestCarriesASession(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(&agent{t: t, events: make(chan string)})
	defer server.Close()
	dialer := transport.NewDialer(transport.Options{})
	defer dialer.Close()
	args, grants := value.DictOf("url", server.URL), abi.Grants{HTTP: []string{server.Listener.Addr().String()}}
	_, err := goGuest(t, grants).Connection("relay").Connect(t.Context(), dialer, args, false)
	wantError(t, err, `sessions = ["served"]`)

	grants.Sessions = []string{"served"}
	session, err := goGuest(t, grants).Connection("relay").Connect(t.Context(), dialer, args, false)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	path, content := t.TempDir()+"/file", strings.Repeat("\x00\xffbytes\n", 100_000)
	var stdout, stderr, fetched strings.Builder
	put, run := transport.Write{Write: abi.Write{Path: path}, Content: text(content)}, transport.Exec{Exec: abi.Exec{Script: "echo out; echo err >&2; exit 3"}, Stdout: &stdout, Stderr: &stderr}
	fetch := transport.Read{Read: abi.Read{Path: path}, To: &fetched}
	if err := session.Do(t.Context(), nil, &put, &run, &fetch); err != nil || put.Err != nil || run.Err != nil || fetch.Err != nil {
		t.Fatal(err, put.Err, run.Err, fetch.Err)
	}
	if run.Status != 3 || stdout.String() != "out\n" || stderr.String() != "err\n" || fetched.String() != content {
		t.Errorf("got status %d, %q, %q and %d bytes of %d", run.Status, &stdout, &stderr, fetched.Len(), len(content))
	}

	server.CloseClientConnections()
	server.Listener.Close()
	wantError(t, session.Do(t.Context(), nil, &transport.Stat{Path: "/"}), server.Listener.Addr().String())
}
