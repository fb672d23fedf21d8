package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/testenv"
)

const asProgram = "DROVER_TEST_CLUSTER"

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A server is a real Temporal.
type server struct {
	t       *testing.T
	host    string
	port    int
	address string
	db      string
	process *process
	client  client.Client
}

func startServer(t *testing.T) *server { return startServerAt(t, "127.0.0.1") }

// startServerAt can take only a loopback address or 0.0.0.0: at any other, Temporal's parts do not find each other.
func startServerAt(t *testing.T, host string) *server {
	s := &server{t: t, host: host, port: testenv.ReservePort(t), db: filepath.Join(t.TempDir(), "temporal.db")}
	s.address = fmt.Sprint("127.0.0.1:", s.port)
	s.start()
	t.Cleanup(func() { s.client.Close() })
	return s
}

func temporalTool(t *testing.T) string {
	return testenv.Tool(t, "temporal", "micromamba create -p DIR -c conda-forge temporalio-cli, and put DIR/bin on PATH")
}

func (s *server) start() {
	s.process = spawn(s.t, exec.Command(temporalTool(s.t), "server", "start-dev", "--headless", "--ip", s.host,
		"--port", strconv.Itoa(s.port), "--db-filename", s.db, "--log-level", "warn"))
	eventually(s.t, "Temporal to answer", func() bool {
		c, err := client.Dial(client.Options{HostPort: s.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
		if err != nil {
			return false
		}
		if s.client != nil {
			s.client.Close()
		}
		s.client = c
		return true
	})
}

// A process is a program that runs beside the test.
type process struct {
	*exec.Cmd
	mu    sync.Mutex
	said  bytes.Buffer
	ended chan struct{}
}

func spawn(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, time.Second
	check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // ProcessState tells
		close(p.ended)
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s said:\n%.4000s", cmd.Args[1:], p.output())
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.said.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.said.String()
}

func (p *process) signal(s syscall.Signal) { _ = p.Process.Signal(s) } // it may have ended

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

func (p *process) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Contains(p.output(), text) })
}

// exits waits for the process, and returns what it printed.
func (p *process) exits(t *testing.T, code int, texts ...string) string {
	t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		t.Fatalf("%s did not end", p.Args[1:])
	}
	if got := p.ProcessState.ExitCode(); got != code {
		t.Fatalf("%s: exit code %d, want %d:\n%.4000s", p.Args[1:], got, code, p.output())
	}
	contains(t, p.output(), texts...)
	return p.output()
}

// A rig is one cluster: a task queue, and a folder with a workers' file. Its users
// are ops, who may run everything, and viewer, who may check the job "site".
type rig struct {
	*testing.T
	server *server
	dir    string
	queue  string
	env    []string
}

const access = `
[roles.operator]
may = "run"
jobs = ["*"]
inventories = ["fleet"]
[roles.viewer]
may = "check"
jobs = ["site"]
inventories = ["*"]
[users.ops]
key_files = ["ops.pub"]
roles = ["operator"]
[users.viewer]
key_files = ["viewer.pub"]
roles = ["viewer"]
[inventories.fleet]
sources = ["hosts.ini"]
`

const siteJob = `
[jobs.site]
folder = "project"
playbook = "site.yml"
inventory = "fleet"
`

var queues atomic.Int32

// newRig has local hosts h1 to h4 run tasks. Settings begin the workers' file.
func newRig(t *testing.T, s *server, settings, tasks string) *rig {
	r := &rig{T: t, server: s, dir: t.TempDir(), queue: fmt.Sprint("q", queues.Add(1))}
	r.env = []string{
		asProgram + "=1", "TEMPORAL_ADDRESS=" + s.address, "DROVER_QUEUE=" + r.queue, "DROVER_KEY=ops",
		"SSH_AUTH_SOCK=", "TMPDIR=" + t.TempDir(), "XDG_STATE_HOME=" + r.path("state"),
	}
	for _, name := range []string{"ops", "viewer", "stranger"} {
		testenv.NewKey(t, r.path(name))
	}
	r.write("cluster.toml", "version = 1\n"+settings+access)
	r.write("hosts.ini", "h[1:4] ansible_connection=local dir="+r.dir+"\n")
	r.write("project/site.yml", "- hosts: all\n  gather_facts: false\n  tasks:"+tasks+"\n")
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) {
	r.Helper()
	check(r.T, errors.Join(os.MkdirAll(filepath.Dir(r.path(name)), 0o755), os.WriteFile(r.path(name), []byte(content), 0o600)))
}

// wrap puts a program first on PATH, which passes its arguments to a script's last command.
func (r *rig) wrap(name, script string) {
	r.Helper()
	r.write("bin/"+name, "#!/bin/sh\n"+script+` "$@"`)
	check(r.T, os.Chmod(r.path("bin/"+name), 0o700))
	r.env = append(r.env, "PATH="+r.path("bin")+":"+os.Getenv("PATH"))
}

func (r *rig) read(name string) string {
	data, _ := os.ReadFile(r.path(name)) // a missing file is an empty one
	return string(data)
}

func (r *rig) count(pattern string) int {
	names, _ := filepath.Glob(r.path(pattern)) // the patterns are well formed
	return len(names)
}

func (r *rig) command(args ...string) *exec.Cmd {
	r.Helper()
	self, err := os.Executable()
	check(r.T, err)
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), r.env...)
	return cmd
}

func (r *rig) start(args ...string) *process {
	r.Helper()
	return spawn(r.T, r.command(args...))
}

// run runs a command line, which must end with code and print each of texts.
func (r *rig) run(commandLine string, code int, texts ...string) string {
	r.Helper()
	return r.start(strings.Fields(commandLine)...).exits(r.T, code, texts...)
}

func (r *rig) detach(commandLine string) (id string) {
	r.Helper()
	return strings.TrimSpace(r.run(commandLine+" --detach", 0))
}

func (r *rig) worker(name string, args ...string) *process {
	r.Helper()
	p := r.start(append([]string{"worker", "--name", name}, args...)...)
	p.await(r.T, "ready")
	return p
}

func (r *rig) cluster() *launch.Cluster {
	return &launch.Cluster{Cluster: order.Cluster{Namespace: "default", Queue: r.queue}, Temporal: r.server.client}
}

// history returns what the history command prints, once Temporal has listed n launches.
func (r *rig) history(n int, flags string) string {
	r.Helper()
	eventually(r.T, "the launches to be listed", func() bool {
		runs, err := r.cluster().Latest(context.Background(), n, false)
		return err == nil && len(runs) == n
	})
	return r.run("history "+flags, 0)
}

// patience only keeps a broken test from hanging.
const patience = 90 * time.Second

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.4000s", part, text)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
