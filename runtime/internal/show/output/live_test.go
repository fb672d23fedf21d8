package output

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A stage gives events to a printer, by a clock that the test moves.
type stage struct {
	out     strings.Builder
	screen  *Screen
	clock   time.Time
	printer Printer
}

func newStage() *stage {
	s := new(stage)
	s.screen = NewScreen(&s.out, &s.out)
	return s
}

func (s *stage) now() time.Time { return s.clock }

func (s *stage) wait(seconds time.Duration) { s.clock = s.clock.Add(seconds * time.Second) }

// live has no ticker, so that only the test moves it.
func (s *stage) live(strategy string, hosts ...string) *Live {
	l := NewLive(s.screen, NewPrinter(s.screen, config.Default(), false), s.now)
	_ = l.Finish(0)
	s.printer = l
	l.Print(event.PlayStart{Strategy: strategy, Lockstep: strategy == "linear", Hosts: hosts})
	s.take()
	return l
}

func (s *stage) start(r event.Result, hosts ...string) {
	for _, host := range hosts {
		s.printer.Print(event.TaskStart{Task: r.Task, Host: host})
	}
}

func (s *stage) end(r event.Result, hosts ...string) {
	for _, r.Host = range hosts {
		s.printer.Print(event.TaskDone{Result: r})
	}
}

// take returns what is new, without the banners' stars.
func (s *stage) take() string {
	_ = s.screen.Flush()
	defer s.out.Reset()
	return strings.ReplaceAll(strings.ReplaceAll(s.out.String(), " *", ""), "*", "")
}

func (s *stage) expect(t *testing.T, want string) {
	t.Helper()
	if got := s.take(); got != want {
		t.Errorf("got:\n%q\nwant:\n%q", got, want)
	}
}

func fleet(n int) (hosts []string) {
	for i := range n {
		hosts = append(hosts, fmt.Sprintf("web%03d", i+1))
	}
	return hosts
}

func TestHostList(t *testing.T) {
	for hosts, want := range map[string]string{
		"b a":                      "a, b",
		"h10 h9 h8 h1 h2":          "h1, h2, h[8:10]",
		"h01 h02 h03 h4 h5":        "h4, h5, h[01:03]",
		"h08 h09 h10 h011":         "h[08:10], h011",
		"a1.x a2.x a3.x a4.y":      "a[1:3].x, a4.y",
		"h99999999999999999999999": "h99999999999999999999999",
		"aaaaaaaaaaaaaaaaaa bbb c": "aaaaaaaaaaaaaaaaaa and 2 more",
	} {
		if got := HostList(strings.Fields(hosts), 20); got != want {
			t.Errorf("%s: got %q, want %q", hosts, got, want)
		}
	}
}

func TestEqualResultsAreFolded(t *testing.T) {
	s, hosts := newStage(), fleet(500)
	s.live("linear", hosts...)
	s.start(result("copy", event.OK), hosts...)
	s.end(result("copy", event.OK), hosts[:490]...)
	s.end(result("copy", event.Changed), hosts[490:495]...)
	s.expect(t, "\nTASK [copy]\n")

	s.end(result("copy", event.Failed, "msg", "full", "stderr", "a\nb", "stderr_lines", "x", "end", 1), hosts[495])
	s.expect(t, "task path: site.yml:3\nfatal: [web496]: FAILED! => \n    end: 1\n    msg: full\n    stderr: |-\n        a\n        b\n")
	s.end(result("copy", event.Failed, "msg", "full", "stderr", "a\nb", "end", 2), hosts[496:]...)
	s.expect(t, "ok: [web[001:490]] (490 hosts)\nchanged: [web[491:495]] (5 hosts)\nfatal: [web[497:500]] (4 hosts): FAILED! full (as above)\n")

	s.printer.Print(event.Recap{Hosts: []event.Tally{{Host: "a", Failed: 1}, {Host: "b", OK: 1}, {Host: "c", OK: 1}}})
	if got := strings.Join(strings.Fields(s.take()), " "); got != "PLAY RECAP b, c : ok=1 a : failed=1" {
		t.Errorf("the recap is %q", got)
	}
}

func TestRepeatedItemsAreEachShown(t *testing.T) {
	s, r := newStage(), result("copy", event.OK)
	s.live("linear", "a", "b")
	s.start(r, "a", "b")
	for _, r.Host = range []string{"a", "a", "b"} {
		s.printer.Print(event.ItemDone{Result: r, Label: "x"})
	}
	s.screen.Aside()()
	s.expect(t, "\nTASK [copy]\nok: [a, b] => (item=x)\nok: [a] => (item=x)\n")
}

func TestAStragglerHoldsNothingBackForLong(t *testing.T) {
	s, r := newStage(), result("copy", event.Changed)
	l := s.live("free", "a", "b", "c")
	s.start(r, "c")
	s.wait(60)
	s.start(r, "a", "b")
	s.end(r, "a")
	s.wait(4)
	l.release(holdFor)
	s.expect(t, "")
	s.wait(1)
	l.release(holdFor)
	s.expect(t, "\nTASK [copy]\nchanged: [a]\n")

	s.screen.setFooter(l.progress.footer(s.now()))
	s.expect(t, "\ncopy  1m5s\n  [######..............] 1/3  changed=1  running=2\n  waiting for c 1m5s, b 5s\r\x1b[3A")
}

func TestTheFooterMakesWay(t *testing.T) {
	const erase, draw = "\r\x1b[J", "\n\\u001b a b\r\x1b[A"
	s := newStage()
	s.screen.footer.text = []byte(draw)
	s.screen.Notice("note")
	if got := s.out.String(); got != "note\n"+draw {
		t.Errorf("got %q", got)
	}
	s.out.Reset()
	back := s.screen.Aside()
	s.screen.Println("result")
	s.expect(t, erase+"result\n")
	_, _ = s.screen.Write([]byte("Password: "))
	back()
	s.expect(t, "Password: ")
	s.screen.Println("")
	s.screen.setFooter([][]span{{{plain, "\x1b a\n" + strings.Repeat("b", 99)}}})
	if got, want := s.out.String(), "\n\n\\u001b a "+strings.Repeat("b", 67)+"...\r\x1b[1A"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProfile(t *testing.T) {
	s, first, second := newStage(), result("first", event.OK), result("second", event.OK)
	p := NewProfile(s.screen, s.now)
	s.printer = p
	p.Print(event.PlayStart{Forks: 5})
	s.start(first, "a", "b")
	s.wait(1)
	s.end(first, "a")
	s.end(result("first", event.OK), "nobody")
	s.wait(2)
	s.end(first, "b")
	s.start(second, "a", "b")
	s.wait(1)
	s.end(second, "b")
	s.wait(4)
	s.end(second, "a")
	p.Print(event.Recap{Handshakes: 2, RoundTrips: 4})
	_ = p.Finish(0)
	s.expect(t, `
PROFILE
Slowest tasks
   elapsed      mean   longest
     5.00s     3.00s     5.00s  second (site.yml:3), longest on a
     3.00s     2.00s     3.00s  first (site.yml:3), longest on b

Slowest hosts, by their time in tasks
     6.00s  a
     4.00s  b

Time lost at barriers: 3.00s
     2.00s  waiting for a at second
     1.00s  waiting for b at first

The run took 8.00s
2 handshakes, 4 round trips
`)
}
