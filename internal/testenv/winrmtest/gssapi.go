package winrmtest

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

//go:embed gssapi.py
var gssapiScript string

// A gssapi is the system's library, with MIT's Kerberos and gss-ntlmssp. Python
// calls it for us, as the tests build without cgo.
type gssapi struct {
	mu       sync.Mutex
	requests *json.Encoder
	replies  *json.Decoder
}

// A gssCall is a request to gssapi.py, or its reply.
type gssCall struct {
	Verb                  string // accept, wrap or unwrap
	Context               int    // 0 for a new one
	Header, Data, Binding []byte
	Mechanism             string // once a login is complete
	Error                 string
}

func startGSSAPI(t testing.TB, realm *Realm) *gssapi {
	t.Helper()
	users := filepath.Join(t.TempDir(), "users")
	check(t, os.WriteFile(users, []byte(Domain+":"+User+":"+Password+"\n"), 0o600))
	cmd := exec.Command("/usr/bin/python3", "-I", "-c", gssapiScript)
	cmd.Env = []string{"LANG=C.UTF-8", "NTLM_USER_FILE=" + users, "KRB5_CONFIG=/dev/null", "KRB5RCACHETYPE=none"}
	if realm != nil {
		cmd.Env = append(cmd.Env, "KRB5_CONFIG="+realm.Config, "KRB5_KTNAME="+realm.keytab)
	}
	cmd.Stderr = t.Output()
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	g := &gssapi{requests: json.NewEncoder(stdin), replies: json.NewDecoder(stdout)}
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait() // a failure has shown already
	})
	var hasNTLM bool
	if cmd.Start() != nil || g.replies.Decode(&hasNTLM) != nil || !hasNTLM {
		testenv.Missing(t, "GSSAPI with NTLM", "apt-get install python3-gssapi gss-ntlmssp")
	}
	return g
}

func (g *gssapi) call(request gssCall) (reply gssCall, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err = g.requests.Encode(request); err == nil {
		err = g.replies.Decode(&reply)
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}
