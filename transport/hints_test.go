package transport_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A probe is a look with its streams.
type probe struct {
	op             transport.Op
	request        transport.Request
	stdout, stderr strings.Builder
}

func newProbe(op transport.Op) *probe {
	p := &probe{}
	p.request, _ = transport.RequestOf(op)
	p.op, _ = p.request.Op()
	switch op := p.op.(type) {
	case *transport.Read:
		op.To = &p.stdout
	case *transport.Exec:
		op.Stdout, op.Stderr = &p.stdout, &p.stderr
	}
	return p
}

// String is the whole reply, but for when files were last read.
func (p *probe) String() string {
	var reply any
	switch op := p.op.(type) {
	case *transport.Stat:
		op.Entry.Accessed = op.Entry.Modified
		reply = op.Entry
	case *transport.List:
		for i := range op.Entries {
			op.Entries[i].Accessed = op.Entries[i].Modified
		}
		reply = op.Entries
	case *transport.Glob:
		reply = op.Paths
	case *transport.Exec:
		reply = op.Status
	}
	return fmt.Sprintf("%v %v %q %q", p.op.Result().Err, reply, p.stdout.String(), p.stderr.String())
}

func hintsFor(ops ...transport.Op) *transport.Hints {
	hints := &transport.Hints{}
	for _, op := range ops {
		hints.Requests = append(hints.Requests, newProbe(op).request)
	}
	return hints
}

func reading(path string) transport.Op {
	return &transport.Read{Read: abi.Read{Path: path, Limit: 8 << 20}}
}

func query(script string) transport.Op {
	return &transport.Exec{Exec: abi.Exec{Script: script, ReadOnly: true}}
}

func testHints(x *target) {
	if x.powerShell {
		x.Skip("nothing is read ahead through PowerShell")
	}
	odd, empty, large := x.put("it's -a\nname", "text\x00", 0o644), x.put("empty", "", 0o644), x.put("large", noise(1<<20+1024), 0o644)
	link, pipe, missing := x.path("link"), x.path("pipe"), x.path("missing")
	must(x.T, os.Symlink(x.put("plain", "one\n", 0o644), link))
	must(x.T, syscall.Mkfifo(pipe, 0o666))
	answered := []transport.Op{
		&transport.Stat{Path: link}, &transport.Stat{Path: odd, Checksum: "sha1"}, &transport.Stat{Path: link, Follow: true, Checksum: "sha256"},
		&transport.Stat{Path: missing, Checksum: "sha1"}, &transport.Stat{Path: pipe, Checksum: "sha1"}, &transport.Stat{Path: large},
		reading(odd), reading(link), reading(missing), &transport.Glob{Pattern: x.path("l*")},
		&transport.List{List: abi.List{Path: x.dir, Depth: 1}}, query("echo out; echo err >&2; exit 3"),
	}
	passedOver := []transport.Op{
		reading(pipe), reading("/dev/zero"), reading("/proc/uptime"), reading("/sys/kernel/uevent_seqnum"), reading(large), reading(empty),
		&transport.Stat{Path: large, Checksum: "sha1"}, &transport.Stat{Path: "/proc/uptime", Checksum: "sha1"},
		&transport.Read{Read: abi.Read{Path: odd, Limit: 2}}, &transport.List{List: abi.List{Path: "/"}},
		&transport.Exec{Exec: abi.Exec{Script: "true >" + missing}}, &transport.Mkdir{Path: missing}, &transport.Remove{Path: empty},
	}
	hints := hintsFor(append(passedOver, answered...)...)
	hints.Requests = append(hints.Requests, "", "\x84junk")
	equal(x.T, "round trips", x.roundTrips(func() { x.do(&transport.Stat{Path: "/"}, hints) }), 1)
	equal(x.T, "something was changed", exists(missing) || !exists(empty), false)
	if hints.Stalled {
		x.Skip("this machine is too busy to answer hints in time")
	}

	for _, op := range passedOver {
		if hints.Answers[newProbe(op).request] != nil {
			x.Errorf("%+v was answered", op)
		}
	}
	for _, op := range answered {
		early, asked := newProbe(op), newProbe(op)
		if answer := hints.Answers[early.request]; answer != nil {
			answer.Give(early.op)
		}
		x.do(asked.op)
		equal(x.T, fmt.Sprintf("the answer to %+v", op), early.String(), asked.String())
	}
}

func TestAHintThatHangsSparesItsBatch(t *testing.T) {
	t.Parallel()
	x := process(t, transport.Process{})
	asked, hints := newProbe(reading(x.put("file", "text", 0o644))), hintsFor(query("echo $$ >"+x.path("pid")+"; exec sleep 600"))
	x.do(asked.op, hints)
	equal(t, "the real answer", asked.String(), `<nil> <nil> "text" ""`)
	equal(t, "it stalled with no answers", hints.Stalled && len(hints.Answers) == 0, true)
	var pid int
	_, err := fmt.Sscan(x.sh("cat pid"), &pid)
	must(t, err)
	eventually(t, "the hint is killed", func() bool { return !alive(pid) })
}
