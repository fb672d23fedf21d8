package main

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"net/http/cgi" //nolint:gosec // git's server is a CGI program
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// TestGitLogin has the server read every argument list while git waits for it.
func TestGitLogin(t *testing.T) {
	t.Parallel()
	work, secret := t.TempDir(), rand.Text()
	backend := &cgi.Handler{
		Path: testenv.Tool(t, "git", "apt-get install git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + work, "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lists, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range lists {
			if arguments, _ := os.ReadFile(path); bytes.Contains(arguments, []byte(secret)) {
				t.Errorf("the password is in the arguments %q", arguments)
			}
		}
		if user, password, _ := r.BasicAuth(); user+":"+password != `me@home:`+secret+`"/$` && user+":"+password != secret+":" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	variables := filepath.Join(work, "secret.yml")
	write(t, variables, "{secret: '"+secret+"', server: '"+strings.TrimPrefix(server.URL, "http://")+"'}")
	runToDone(t, work, "-e", "@"+variables, testenv.Path(t, "cmd/drover/testdata/git_login.yml"))
}
