package transport_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func testExec(x *target) {
	binary := noise(3000)
	for name, tc := range map[string]struct {
		op             transport.Exec
		stdout, stderr string
		status         int
	}{
		"arguments":       {op: transport.Exec{Exec: abi.Exec{Argv: []string{"printf", "%s|", "a b", "", "$x"}}}, stdout: "a b||$x|"},
		"both outputs":    {transport.Exec{Exec: abi.Exec{Script: "printf out; printf err >&2; exit 3"}}, "out", "err", 3},
		"reopened":        {transport.Exec{Exec: abi.Exec{Script: "echo a; echo b >/dev/stdout; echo c >/dev/stderr"}}, "a\nb\n", "c\n", 0},
		"reads no input":  {op: transport.Exec{Exec: abi.Exec{Argv: []string{"cat"}}}},
		"binary input":    {op: transport.Exec{Exec: abi.Exec{Argv: []string{"cat"}}, Stdin: text(binary)}, stdout: binary},
		"unread input":    {op: transport.Exec{Exec: abi.Exec{Script: "true"}, Stdin: text(binary)}},
		"folder":          {op: transport.Exec{Exec: abi.Exec{Script: "pwd", Dir: x.dir}}, stdout: x.dir + "\n"},
		"environment":     {op: transport.Exec{Exec: abi.Exec{Script: `echo "$A"; env | grep -c ^_d`, Env: []string{"A=1 '2'"}}}, stdout: "1 '2'\n0\n", status: 1},
		"signal":          {op: transport.Exec{Exec: abi.Exec{Script: "kill -KILL $$"}}, status: -9},
		"high status":     {op: transport.Exec{Exec: abi.Exec{Script: "exit 137"}}, status: 137},
		"kills its group": {op: transport.Exec{Exec: abi.Exec{Script: "kill 0"}}, status: -15},
		"late output":     {transport.Exec{Exec: abi.Exec{Script: "(while kill -0 $$; do :; done 2>/dev/null; echo late; echo late >&2) & echo early"}}, "early\nlate\n", "late\n", 0},
		"no descriptors":  {op: transport.Exec{Exec: abi.Exec{Script: "for n in 3 4 5 6 7 8 9; do [ ! -e /proc/$$/fd/$n ] || echo $n; done"}}},
	} {
		if x.powerShell && tc.status < 0 {
			continue
		}
		var stdout, stderr bytes.Buffer
		op := tc.op
		op.Stdout, op.Stderr = &stdout, &stderr
		x.do(&op)
		if op.Err != nil || op.Status != tc.status || stdout.String() != tc.stdout || stderr.String() != tc.stderr {
			x.Errorf("%s: got %v, %d, %.60q, %q", name, op.Err, op.Status, &stdout, &stderr)
		}
	}

	// What the shell says about a script is what it would say with -c.
	var direct, hidden bytes.Buffer
	script := "echo first >&2\nno-such-program\nprintf last >&2"
	x.do(&transport.Exec{Exec: abi.Exec{Argv: []string{"/bin/sh", "-c", script}}, Stderr: &direct}, &transport.Exec{Exec: abi.Exec{Shell: "/bin/sh", Script: script}, Stderr: &hidden})
	equal(x.T, "the complaint", hidden.String(), direct.String())

	syntax, last := &transport.Exec{Exec: abi.Exec{Script: "if"}}, &transport.Exec{Exec: abi.Exec{Script: "exit 7"}}
	equal(x.T, "round trips", x.roundTrips(func() { x.do(syntax, &transport.Stat{Path: "/"}, last) }), 1)
	if syntax.Status == 0 || last.Status != 7 {
		x.Errorf("statuses are %d and %d", syntax.Status, last.Status)
	}
	// More requests than one cat serves.
	shell := x.sh("echo $PPID")
	for i := range 70 {
		equal(x.T, "output", x.sh(fmt.Sprint("echo $PPID ", i)), fmt.Sprint(shell, " ", i))
	}
}

func testUnstartable(x *target) {
	ops := map[*transport.Exec]error{
		{Exec: abi.Exec{Argv: []string{"no-such-program"}}}:              fs.ErrNotExist,
		{Exec: abi.Exec{Argv: []string{"-x"}}}:                           fs.ErrNotExist,
		{Exec: abi.Exec{Argv: []string{x.path("missing")}}}:              fs.ErrNotExist,
		{Exec: abi.Exec{Argv: []string{x.put("plain", "", 0o644)}}}:      fs.ErrPermission,
		{Exec: abi.Exec{Argv: []string{"true"}, Dir: x.path("missing")}}: fs.ErrNotExist,
		{Exec: abi.Exec{Argv: []string{"true"}}}:                         nil,
	}
	var batch []transport.Op
	for op := range ops {
		batch = append(batch, op)
	}
	x.do(batch...)
	for op, want := range ops {
		if !errors.Is(op.Err, want) {
			x.Errorf("%q in %q: got %v, want %v", op.Argv, op.Dir, op.Err, want)
		}
	}
	nul, name := &transport.Exec{Exec: abi.Exec{Argv: []string{"echo", "a\x00b"}}}, &transport.Exec{Exec: abi.Exec{Script: "true", Env: []string{"a;b=c"}}}
	x.do(nul, name)
	wantError(x.T, nul.Err, "NUL")
	if !x.powerShell {
		wantError(x.T, name.Err, "a;b")
	}
}

func testSecrets(x *target) {
	secret := "secret-" + filepath.Base(x.dir)
	op := &transport.Exec{Exec: abi.Exec{Script: ": " + secret + "; echo $$ >pid; until [ -e go ]; do sleep 0.02; done", Dir: x.dir, Env: []string{"A=" + secret}}, Stdin: text(secret)}
	if x.powerShell {
		op.Shell, op.Script = "pwsh", "'"+secret+"'; $PID >pid; while (-not (Test-Path go)) { sleep 0.02 }"
	}
	done := make(chan error)
	go func() { done <- x.try(op) }()
	x.pid("pid")
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); bytes.Contains(line, []byte(secret)) {
			x.Errorf("%s shows %q", path, line)
		}
	}
	must(x.T, os.WriteFile(x.path("go"), nil, 0o644))
	must(x.T, <-done)
}

func testDaemon(x *target) {
	x.sh(`sh -c 'until [ -e go ]; do sleep 0.02; done; while echo leak && echo leak >&2; do echo . >>beats; sleep 0.02; done' & echo $! >pid`)
	pid := x.daemon("pid")
	equal(x.T, "the next output", x.sh("touch go; until [ -s beats ] && [ $(wc -l <beats) -ge 5 ]; do sleep 0.02; done; echo mine"), "mine")
	if !alive(pid) {
		x.Error("the daemon died")
	}
}

// tree starts a child, an orphan and a child in a session of its own.
const tree = `echo $$ >top; sleep 600 & echo $! >child; (sleep 600 & echo $! >orphan); setsid sleep 600 & echo $! >leader; echo begun; wait`

func (x *target) wantTreeKilled() {
	x.Helper()
	for _, name := range []string{"top", "child", "orphan", "leader"} {
		if name == "orphan" && x.powerShell {
			x.daemon(name) // a process is found there only through its parent
			continue
		}
		pid := x.pid(name)
		eventually(x.T, "the "+name+" is killed", func() bool { return !alive(pid) })
	}
}

func testTimeout(x *target) {
	op, after := &transport.Exec{Exec: abi.Exec{Argv: []string{"sleep", "600"}, Timeout: 50 * time.Millisecond}}, &transport.Mkdir{Path: x.path("after")}
	x.do(op, after)
	if !errors.Is(op.Err, abi.ErrTimeout) || strings.Contains(op.Err.Error(), "still") || !errors.Is(after.Err, abi.ErrSkipped) {
		x.Errorf("got %v, then %v", op.Err, after.Err)
	}
	x.wantOnly()
}

func testCancel(x *target) {
	x.sh("sleep 600 </dev/null >/dev/null 2>&1 & echo $! >earlier")
	earlier := x.daemon("earlier")
	ctx, cancel := context.WithCancel(x.Context())
	done := make(chan error)
	go func() {
		done <- x.session.Do(ctx, x.become, &transport.Exec{Exec: abi.Exec{Script: tree, Shell: "/bin/sh", Dir: x.dir}}, &transport.Mkdir{Path: x.path("after")})
	}()
	x.pid("leader")
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		x.Errorf("got %v", err)
	}
	x.wantTreeKilled()
	if !alive(earlier) || exists(x.path("after")) {
		x.Error("an earlier task's daemon was killed, or the batch went on")
	}
}

func testRaw(x *target) {
	var stdout, stderr bytes.Buffer
	op := &transport.Exec{Exec: abi.Exec{Login: true, Script: "cat; echo out; echo err >&2; exit 4"}, Stdout: &stdout, Stderr: &stderr}
	if x.powerShell {
		op.Shell, op.Script = "pwsh", "$input; 'out'; [Console]::Error.WriteLine('err'); exit 4"
	}
	x.do(&transport.Stat{Path: "/"}, op, &transport.Stat{Path: "/"})
	if op.Err != nil || op.Status != 4 || stdout.String() != "out\n" || stderr.String() != "err\n" {
		x.Errorf("got %v, %d, %q, %q", op.Err, op.Status, &stdout, &stderr)
	}
}

func testJob(x *target) {
	if x.powerShell {
		op := &transport.Poll{ID: "j1"}
		x.do(op)
		equal(x.T, "jobs are refused", errors.Is(op.Err, errors.ErrUnsupported), true)
		return
	}
	jobs := x.path("jobs")
	start := func(id string, op transport.Exec) error {
		op.Job, op.Dir = &transport.Job{ID: id, Dir: jobs, Note: "a\nnote"}, x.dir
		x.do(&op)
		return op.Err
	}
	var stdout, stderr bytes.Buffer
	poll := func(id string, clean bool) *transport.Poll {
		op := &transport.Poll{ID: id, Dir: jobs, Stdout: &stdout, Stderr: &stderr, Clean: clean}
		x.do(op)
		return op
	}
	await := func(id string) (op *transport.Poll) {
		eventually(x.T, id+" ends", func() bool { op = poll(id, true); return op.State != transport.Running })
		return op
	}

	must(x.T, start("j1", transport.Exec{Exec: abi.Exec{Script: "until [ -e go ]; do sleep 0.02; done; cat; echo a >&2; echo b >/dev/stderr; exit 5", Timeout: time.Hour}, Stdin: text("in")}))
	must(x.T, start("j2", transport.Exec{Exec: abi.Exec{Script: tree, Timeout: 2 * time.Second}}))
	must(x.T, x.session.Reset(x.Context()))
	if op := poll("j1", true); op.State != transport.Running || op.Note != "a\nnote" || op.Path != jobs+"/j1" || time.Since(op.Started) > time.Hour {
		x.Errorf("at first: %+v", op)
	}
	info, err := os.Stat(jobs + "/j1")
	must(x.T, err)
	equal(x.T, "the folder's mode", info.Mode().Perm(), 0o700)
	must(x.T, os.WriteFile(x.path("go"), nil, 0o644))
	if op := await("j1"); op.Err != nil || op.State != transport.Finished || op.Status != 5 || stdout.String() != "in" || stderr.String() != "a\nb\n" {
		x.Errorf("at last: %+v", op)
	}
	equal(x.T, "the slow job's state", await("j2").State, transport.TimedOut)
	x.wantTreeKilled()

	statuses := map[string]int{"kill -KILL $$": -9, "exit 137": 137}
	if x.sh("/usr/bin/env --default-signal=INT /bin/sh -c 'printf able' 2>/dev/null || true") == "able" {
		statuses["trap 'exit 7' INT; kill -INT $$"], statuses["trap 'exit 8' QUIT; kill -QUIT $$"] = 7, 8
	}
	for script, status := range statuses {
		must(x.T, start("j3", transport.Exec{Exec: abi.Exec{Script: script}}))
		equal(x.T, script, await("j3").Status, status)
	}
	must(x.T, start("j3", transport.Exec{Exec: abi.Exec{Script: "kill -KILL 0"}}))
	equal(x.T, "a killed job's state", await("j3").State, transport.Lost)
	for _, err := range []error{poll("j1", false).Err, poll("../jobs", true).Err, start("j4", transport.Exec{Exec: abi.Exec{Argv: []string{"no-such-program"}}})} {
		if !errors.Is(err, fs.ErrNotExist) {
			x.Errorf("got %v for what does not exist", err)
		}
	}
	equal(x.T, "what is left", x.sh("ls -A jobs"), "")
}

func testReset(x *target) {
	pipe := x.sh("echo $PPID >shell; readlink /proc/$PPID/fd/5 || true")
	if !exists(pipe) && !x.powerShell {
		x.Fatalf("%q is not the shell's pipe", pipe)
	}
	must(x.T, x.session.Reset(x.Context()))
	shell := x.pid("shell")
	eventually(x.T, "the shell has ended", func() bool { return !alive(shell) })
	if left, _ := filepath.Glob(strings.TrimSuffix(pipe, ".o") + "*"); left != nil {
		x.Errorf("the shell left %q", left)
	}
	equal(x.T, "the next output", x.sh("echo again"), "again")
}
