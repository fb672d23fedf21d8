package transport_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// lineServer runs the one line of each input as a script, in which $server is its own number.
const lineServer = `exec setsid /bin/sh -c 'echo noise
while read -r out && [ "$out" ] && read -r err && [ ! -e outdated ]; do
	echo ready $$
	IFS= read -r line
	(server=$$; eval "$line") </dev/null >"$out" 2>"$err"
	echo $?
done
rm -f outdated'`

func (x *target) served(line string, env ...string) (op *transport.Exec, stdout, stderr *bytes.Buffer) {
	op = &transport.Exec{Exec: abi.Exec{Argv: []string{"/bin/sh"}, Dir: x.dir, Env: env}, Stdin: text(line + "\n"), Server: lineServer}
	stdout, stderr = new(bytes.Buffer), new(bytes.Buffer)
	op.Stdout, op.Stderr = stdout, stderr
	return op, stdout, stderr
}

// server returns the number of the process that serves an environment.
func (x *target) server(env ...string) int {
	x.Helper()
	op, stdout, stderr := x.served("printf %s $server", env...)
	x.do(op)
	pid, err := strconv.Atoi(stdout.String())
	if err != nil {
		x.Fatalf("no server ran the command: %v, status %d: %s", op.Err, op.Status, stderr)
	}
	return pid
}

func testServer(x *target) {
	if x.powerShell {
		x.Skip("PowerShell keeps no servers")
	}
	must(x.T, x.session.Reset(x.Context())) // so that there is one shell
	first := x.server("A=1")
	op, stdout, stderr := x.served(`echo "$server $A $PWD"; echo err >&2; exit 137 #`+strings.Repeat("long ", 40_000), "A=1")
	equal(x.T, "round trips", x.roundTrips(func() { x.do(op) }), 1)
	equal(x.T, "the result", fmt.Sprint(stdout, stderr, op.Status), fmt.Sprintf("%d 1 %s\n err\n 137", first, x.dir))

	// Killed or out of date, it is replaced.
	must(x.T, syscall.Kill(first, syscall.SIGKILL))
	eventually(x.T, "the server has ended", func() bool { return !alive(first) })
	second := x.server("A=1")
	x.put("outdated", "", 0o644)
	servers := []int{x.server("A=1")}
	if second == first || servers[0] == second {
		x.Errorf("the servers were %d, %d and %d", first, second, servers[0])
	}

	// Each environment has its own, and the fifth displaces the first.
	for _, variable := range []string{"A=2", "A=3", "A=4", "A=5"} {
		servers = append(servers, x.server(variable))
	}
	eventually(x.T, "the oldest has ended", func() bool { return !alive(servers[0]) })
	equal(x.T, "the second's server", x.server("A=2"), servers[1])

	// One that does not start leaves the command to run by itself.
	op, stdout, _ = x.served(`echo "alone$server"`)
	op.Server = "echo junk; exit 1"
	x.do(op)
	equal(x.T, "the output", stdout.String(), "alone\n")

	// One that dies under a command does not have it run again.
	op, _, stderr = x.served("echo run >>runs; kill -KILL $server")
	x.do(op)
	equal(x.T, "the status and the runs", fmt.Sprint(op.Status, " ", x.sh("cat runs")), "255 run")
	equal(x.T, "the reason is given", strings.Contains(stderr.String(), "its status is unknown"), true)

	must(x.T, x.session.Reset(x.Context()))
	for _, pid := range servers {
		eventually(x.T, "the servers end with their shell", func() bool { return !alive(pid) })
	}
}

// A kill takes the served command and its children, and spares what earlier tasks left running.
func testKilledServer(x *target) {
	if x.powerShell {
		x.Skip("PowerShell keeps no servers")
	}
	op, _, _ := x.served("sleep 600 >/dev/null 2>&1 & echo $! >served; echo $server >server")
	x.do(op)
	x.sh("sleep 600 >/dev/null 2>&1 & echo $! >plain")
	spared := []int{x.daemon("served"), x.daemon("plain")}

	ctx, cancel := context.WithCancel(x.Context())
	done := make(chan error)
	op, _, _ = x.served("(sleep 600 & echo $! >orphan); setsid sleep 600 & echo $! >child; echo $server >busy; wait")
	go func() { done <- x.session.Do(ctx, x.become, op) }()
	doomed := []int{x.daemon("orphan"), x.daemon("child"), x.pid("busy")}
	cancel()
	wantError(x.T, <-done, "canceled")
	for _, pid := range doomed {
		eventually(x.T, "the command has ended", func() bool { return !alive(pid) })
	}

	x.server()
	x.sh("sleep 600 >/dev/null 2>&1 & echo $! >later")
	spared = append(spared, x.daemon("later"))
	x.do(&transport.Exec{Exec: abi.Exec{Argv: []string{"sleep", "600"}, Timeout: 50 * time.Millisecond}})
	for _, pid := range spared {
		equal(x.T, "an earlier task's daemon lives", alive(pid), true)
	}
}

func TestLostDuringServedCommand(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "setsid", "apt-get install util-linux")
	x, w := wired(t, "")
	server := x.server()
	x.sh("readlink /proc/$$/fd/2 >pipe; echo $PPID >shell")
	op, _, _ := x.served(`echo $server >begun; until [ -e go ]; do sleep 0.02; done; head -c 3000000 /dev/zero && touch finished`)
	done := make(chan error)
	go func() { done <- x.try(op) }()
	equal(t, "the server", x.pid("begun"), server)
	w.cut()
	wantUnreachable(t, <-done, true, "the outcome is unknown")
	must(t, os.WriteFile(x.path("go"), nil, 0o644))
	eventually(t, "the server has ended", func() bool { return !alive(server) })
	equal(t, "the command finished", exists(x.path("finished")), true)
	x.wantNoTrace("shell", "pipe")
}
