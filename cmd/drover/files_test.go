package main

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
)

// runToDone runs a playbook that checks itself, and writes "done" in work at its end.
func runToDone(t *testing.T, work string, args ...string) {
	t.Helper()
	output, err := drover(t, t.TempDir(), append([]string{"run", "-e", "workdir=" + work}, args...)...).CombinedOutput()
	if _, missing := os.Stat(filepath.Join(work, "done")); err != nil || missing != nil {
		t.Fatalf("%v:\n%s", err, output[max(0, len(output)-4000):])
	}
}

// programs returns a folder with links to only the named programs, as from gives them.
func programs(t *testing.T, from func(name string) string, names ...string) string {
	dir := testenv.PublicDir(t)
	for _, name := range names {
		if err := os.Symlink(from(name), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFileCasesOverSSH(t *testing.T) {
	t.Parallel()
	busybox := testenv.Tool(t, "busybox", "apt-get install busybox")
	applets, err := exec.Command(busybox, "--list").Output()
	if err != nil {
		t.Fatal(err)
	}
	only := programs(t, func(string) string { return busybox }, strings.Fields(string(applets))...)
	for target, variables := range map[string]string{"gnu": "", "busybox": " ansible_shell_executable=" + only + "/sh"} {
		var config []string
		if target == "busybox" {
			config = []string{"SetEnv PATH=" + only}
		}
		f := testenv.StartFleet(t, 1, config...)
		inventory := filepath.Join(t.TempDir(), "inventory.ini")
		write(t, inventory, fmt.Sprintf("localhost ansible_connection=ssh ansible_host=%s ansible_port=%d ansible_ssh_private_key_file=%s ansible_ssh_common_args='%s'%s\n",
			f.Addresses[0], f.Port, f.KeyFile, f.Args(), variables))
		t.Run(target+"/has-the-utilities-meant", func(t *testing.T) {
			t.Parallel()
			playbook := filepath.Join(t.TempDir(), "site.yml")
			write(t, playbook, `[{hosts: localhost, gather_facts: false, tasks: [{shell: "stat --help 2>&1 | grep -qi `+target+` && touch {{ workdir }}/done"}]}]`)
			runToDone(t, t.TempDir(), "-i", inventory, playbook)
		})
		for _, name := range []string{"files-blockinfile", "files-copy", "files-encodings", "files-lineinfile", "files-reading", "files-states", "files-trees", "template-options"} {
			t.Run(target+"/"+name, func(t *testing.T) {
				t.Parallel()
				runToDone(t, t.TempDir(), "-i", inventory, testenv.Path(t, "testdata/cases/"+name+"/site.yml"))
			})
		}
	}
}

func TestSynchronize(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "rsync", "apt-get install rsync")
	runToDone(t, t.TempDir(), "-i", testenv.StartFleet(t, 1).Inventory, testenv.Path(t, "cmd/drover/testdata/synchronize.yml"))
}

// TestRequests tries each program, and wait_for with and without port forwarding.
func TestRequests(t *testing.T) {
	t.Parallel()
	for program, forwarding := range map[string]string{"curl": "yes", "wget": "no"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			path := programs(t, func(name string) string { return testenv.Tool(t, name, "apt-get install "+name) },
				program, "bash", "cat", "grep", "gzip", "ln", "mktemp", "mv", "rm", "tail")
			plain, secure := httptest.NewServer(site()), httptest.NewUnstartedServer(site())
			defer plain.Close()
			secure.Config.ErrorLog = log.New(io.Discard, "", 0) // one client is meant to distrust it
			secure.StartTLS()
			defer secure.Close()
			runToDone(t, t.TempDir(), "-i", testenv.StartFleet(t, 1, "AllowTcpForwarding "+forwarding).Inventory, testenv.Path(t, "cmd/drover/testdata/requests.yml"),
				"-e", fmt.Sprintf("site=%s secure_site=%s search_path=%s closed_port=%d", plain.URL, secure.URL, path, testenv.ReservePort(t)))
		})
	}
}

func site() http.Handler {
	const payload = "payload"
	mux := http.NewServeMux()
	mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "file", time.Unix(1e9, 0), strings.NewReader(payload))
	})
	mux.HandleFunc("/moved", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "seen=yes; Path=/")
		http.Redirect(w, r, "/file", http.StatusFound)
	})
	mux.Handle("/to-private", http.RedirectHandler("/private", http.StatusFound))
	mux.HandleFunc("/keyed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"for-hunter2": 1}`)
	})
	mux.Handle("/local", http.RedirectHandler("file:///dev/null", http.StatusFound))
	mux.HandleFunc("/sums", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "00  other\n%x *file\n", sha256.Sum256([]byte(payload)))
	})
	mux.HandleFunc("/named", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../suggested"`)
		fmt.Fprint(w, "other")
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "short")
	})
	mux.HandleFunc("/packed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, payload)
	})
	mux.HandleFunc("/private", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+":"+password != `me:se cr"et` && user+":"+password != "other:word" {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	mux.HandleFunc("/parts", func(w http.ResponseWriter, r *http.Request) {
		if file, head, err := r.FormFile("f"); err == nil {
			content, _ := io.ReadAll(file)
			fmt.Fprintf(w, "%s:%s", head.Filename, content)
		}
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Failed", "true") // which must not reach the result
		_ = json.NewEncoder(w).Encode(struct{ Method, Type, Text, Body string }{r.Method, r.Header.Get("Content-Type"), r.Header.Get("X-Text"), string(body)})
	})
	return mux
}
