package output

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// show returns what events print, with banners cut short.
func show(adjust func(*config.Settings), events ...event.Event) string {
	var out strings.Builder
	screen, settings := NewScreen(&out, &out), config.Default()
	if adjust != nil {
		adjust(settings)
	}
	screen.width = 0
	printer := NewPrinter(screen, settings, false)
	for _, e := range events {
		printer.Print(e)
	}
	_ = screen.Flush()
	return strings.TrimPrefix(out.String(), "\n")
}

func result(action string, status event.Status, pairs ...any) event.Result {
	task := &event.Task{Step: action, Name: action, Action: action, Traits: registry.TraitsOf(action), Pos: problem.Pos{File: "site.yml", Line: 3}}
	return event.Result{Task: task, Host: "h", Status: status, Values: value.DictOf(pairs...), Show: action == "debug"}
}

func TestShapes(t *testing.T) {
	done := func(r event.Result) event.TaskDone { return event.TaskDone{Result: r} }
	style := func(name string) func(*config.Settings) { return func(s *config.Settings) { s.StdoutCallback = name } }
	failure := result("command", event.Failed, "rc", 1, "failed", true, "stdout", "a\nb", "stderr", "c", "msg", "é")
	copied := result("copy", event.Changed)
	copied.Delegate, copied.Diff = "other", value.DictOf("before", "", "after", "a\nb", "after_header", "/f")
	secret := result("command", event.Failed, "censored", "hidden")
	secret.NoLog = true
	first, second := result("first", event.OK), result("second", event.OK)
	second.Host = "fast"

	for name, tc := range map[string]struct {
		adjust func(*config.Settings)
		events []event.Event
		want   string
	}{
		"ignored failure": {nil, []event.Event{event.TaskDone{Result: failure, Ignored: true}},
			"TASK [command] ***\n" + `fatal: [h]: FAILED! => {"msg": "é", "rc": 1, "stderr": "c", "stdout": "a\nb"}` + "\n...ignoring\n"},
		"debug": {nil, []event.Event{done(result("debug", event.OK, "msg", 1, "changed", false))},
			"TASK [debug] ***\nok: [h] => {\n    \"msg\": 1\n}\n"},
		"yaml": {style("yaml"), []event.Event{done(result("debug", event.OK, "msg", []any{"a"}))},
			"TASK [debug] ***\nok: [h] => \n    msg:\n    - a\n"},
		"items": {nil, []event.Event{
			event.ItemDone{Result: result("x", event.Skipped), Label: 1},
			event.ItemDone{Result: result("x", event.Failed), Label: value.DictOf("a", "b")},
			event.TaskDone{Result: result("x", event.Failed), Looped: true},
		}, "TASK [x] ***\nskipping: [h] => (item=1) \nfailed: [h] (item={'a': 'b'}) => {}\n"},
		"a loop that fails before its items": {nil, []event.Event{event.TaskDone{Result: result("x", event.Failed), Looped: true}},
			"TASK [x] ***\nfatal: [h]: FAILED! => {}\n"},
		"diff": {nil, []event.Event{done(copied)},
			"TASK [copy] ***\n--- before\n+++ after: /f\n@@ -0,0 +1,2 @@\n+a\n+b\n\\ No newline at end of file\n\nchanged: [h -> other]\n"},
		"no_log gives the place": {nil, []event.Event{event.ItemDone{Result: secret, Label: "password"}},
			"TASK [command] ***\ntask path: site.yml:3\nfailed: [h] (item=(censored due to no_log)) => {\"censored\": \"hidden\"}\n"},
		"a hidden result has no banner": {func(s *config.Settings) { s.DisplaySkipped = false },
			[]event.Event{event.TaskStart{Task: first.Task, Host: "h"}, done(result("first", event.Skipped))}, ""},
		"results stay under their own banner": {nil, []event.Event{
			event.TaskStart{Task: first.Task, Host: "h"}, event.TaskStart{Task: second.Task, Host: "fast"}, done(first), done(second),
		}, "TASK [first] ***\nok: [h]\n\nTASK [second] ***\nok: [fast]\n"},
		"recap": {nil, []event.Event{event.Recap{Hosts: []event.Tally{{Host: "h1", OK: 22, Changed: 6, Failed: 1, Skipped: 2, Rescued: 1, Ignored: 3}}}},
			"PLAY RECAP ***\nh1                         : ok=22   changed=6    unreachable=0    failed=1    skipped=2    rescued=1    ignored=3   \n\n"},
		"minimal": {style("minimal"), []event.Event{done(failure), done(result("ping", event.Unreachable, "msg", "no"))},
			"h | FAILED | rc=1 >>\na\nbcé\nh | UNREACHABLE! => {\n    \"msg\": \"no\"\n}\n"},
		"oneline": {style("oneline"), []event.Event{done(failure), done(result("ping", event.OK, "ping", "pong", "changed", false))},
			`h | FAILED | rc=1 | (stdout) a\nb (stderr) c` + "\n" + `h | SUCCESS => {"changed": false,"ping": "pong"}` + "\n"},
	} {
		if got := show(tc.adjust, tc.events...); got != tc.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, tc.want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[2J\a":         `\u001b[2J\u0007`,
		"over\rwritten":     `over\u000dwritten`,
		"a\r\n\tb é \ufffd": "a\r\n\tb é \ufffd",
		"\u009b1m\x7f":      `\u009b1m\u007f`,
		"\x9b1m":            "\ufffd1m",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
	var out strings.Builder
	screen := NewScreen(&out, &out)
	screen.UseColour(true)
	screen.Error("a\x1b[0m\nb")
	if want := "\x1b[0;31m[ERROR]: a\\u001b[0m\x1b[0m\n\x1b[0;31mb\x1b[0m\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestLinesAreWrittenUnaskedAndInBulk(t *testing.T) {
	const lines = 50_000
	sizes := make(chan int, lines)
	screen := NewScreen(writerFunc(func(p []byte) (int, error) { sizes <- len(p); return len(p), nil }), nil)
	for range lines {
		screen.Println("ok")
	}
	writes := 0
	for total := 0; total < lines*len("ok\n"); writes++ {
		total += <-sizes
	}
	if writes > lines/10 {
		t.Errorf("%d lines took %d writes", lines, writes)
	}
}

func TestClosedPipe(t *testing.T) {
	writes := 0
	screen := NewScreen(writerFunc(func([]byte) (int, error) { writes++; return 0, syscall.EPIPE }), nil)
	for range 3 {
		screen.Println("ok")
		if err := screen.Flush(); !errors.Is(err, syscall.EPIPE) || writes != 1 {
			t.Errorf("got %v after %d writes", err, writes)
		}
	}
}
