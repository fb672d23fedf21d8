package hostfuncs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

var everyTargetRight = []string{mayRead, mayWrite, mayExec}

func TestOperations(t *testing.T) {
	t.Parallel()
	const sha1OfOld = "c00dbbc9dadfbe1e232e93a729dd4752fade0abf"
	g := goGuest(t, abi.Grants{Target: everyTargetRight, Variables: []string{"app_*"}, Facts: []string{"os"}, Programs: []string{"sh", "no-such-program"}})
	for name, tc := range map[string]struct {
		args, replies string
		trips         int
	}{
		"a batch is one round trip": {`batches: [[
			{op: stat, path: DIR/old, checksum: sha1, want: entry}, {op: now}, {op: read, path: DIR/gone},
			{op: read, path: DIR/old, want: data sha1}, {op: read, path: DIR/old, keep: true, base64: true, want: handle},
			{op: read, path: DIR/old, limit: 2}, {op: glob, pattern: DIR/o*, want: paths}, {op: list, path: DIR/templates, want: entries}]]`,
			`[{entry: {kind: file, size: 3, checksum: ` + sha1OfOld + `}}, {}, not_found, {data: old, sha1: ` + sha1OfOld + `}, {handle: b2xk},
			too_large, {paths: [DIR/old]}, {entries: [{path: t.j2}]}]`, 1},
		"changes apply in order": {`batches: [[
			{op: mkdir, path: DIR/d, attrs: {mode: 0750}}, {op: write, path: DIR/d/f, content: {data: new}, attrs: {mode: 0600}},
			{op: link, path: DIR/l, target: d/f}, {op: change, path: DIR/old, attrs: {mode: 0}}, {op: read, path: DIR/l, want: data},
			{op: stat, path: DIR/d, want: entry}, {op: stat, path: DIR/old, want: entry}, {op: remove, path: DIR/d}, {op: stat, path: DIR/d, want: entry}]]`,
			`[{}, {}, {}, {}, {data: new}, {entry: {mode: 0750}}, {entry: {kind: file, mode: null}}, {}, {entry: {kind: absent}}]`, 1},
		"a conflict skips the rest even past a sleep": {`batches: [
			[{op: write, path: DIR/old, content: {data: new}, if: {}}, {op: sleep, for: 1}, {op: remove, path: DIR/old}],
			[{op: write, path: DIR/old, content: {data: new}, if: {sha1: ` + sha1OfOld + `}}, {op: read, path: DIR/old, want: data}]]`,
			`[conflict, skipped, skipped, {}, {data: new}]`, 2},
		"a write without its source skips the rest": {`{file: gone, batches: [
			[{op: write, path: DIR/x, content: {handle: "@file"}}, {op: remove, path: DIR/old}]]}`, `[not_found, skipped]`, 0},
		"an unknown operation skips the rest": {`batches: [[{op: teleport}, {op: remove, path: DIR/old}]]`, `[unknown, skipped]`, 0},
		"exec": {`batches: [[
			{op: exec, script: 'cat; echo "$A" >&2; exit 3', env: [A=1], stdin: {data: in}, want: status stdout stderr},
			{op: exec, argv: [echo, kept], keep: true, trim: true, want: out err_out stdout}, {op: exec, argv: [/no/such]},
			{op: exec, script: echo raw, login: true, want: stdout}]]`,
			`[{status: 3, stdout: in, stderr: "1\n"}, {out: kept, err_out: "", stdout: null}, not_found, {stdout: "raw\n"}]`, 1},
		"a secret reaches the target but not the result": {`{password: hunter2, batches: [[
			{op: exec, script: 'printf "is %s" "$(cat)"', stdin: {handle: "@password"}, want: stdout}]]}`, `[{stdout: "is ********"}]`, 1},
		"controller files": {`{file: tree, batches: [[
			{op: walk, folder: "@file", follow: true, want: entries}, {op: walk, folder: "@file", want: entries},
			{op: load, content: {handle: "@file", below: sub/b}, want: data}, {op: load, content: {handle: "@file", below: ../../old}},
			{op: inspect, content: {handle: "@file", below: a}, checksum: sha1, want: entry}]]}`,
			`[{entries: [{path: a}, {path: alias, kind: file}, {path: sub, kind: directory}, {path: sub/b}, {path: sub/loop, kind: link}]},
			{entries: [{}, {kind: link, link_target: a}, {}, {}, {}]}, {data: b}, 'the path "../../old" leads out of DIR/files/tree',
			{entry: {path: DIR/files/tree/a, size: 3, checksum: ` + sha1OfOld + `}}]`, 0},
		"a rendered template goes by handle": {`{template: t.j2, batches: [
			[{op: render, template: "@template", encoding: latin-1, want: handle size, hide: true}, {op: render, template: "@template", options: {variable_start_string: x}}],
			[{op: write, path: DIR/new, content: {handle: "@handle"}}, {op: exec, argv: [od, -An, -tx1, DIR/new], want: stdout}]]}`,
			`["only a built-in action may set variable_start_string; put it in the template's #jinja2: line", {}, {stdout: " c9\n"}]`, 1},
		"fetch": {`{dest: got, batches: [
			[{op: fetch, path: DIR/gone, to: "@dest", below: x}], [{op: inspect, content: {handle: "@dest"}, want: entry}],
			[{op: fetch, path: DIR/old, to: "@dest", below: h/old, want: written changed sha1}, {op: fetch, path: DIR/old, to: "@dest", below: h/old, want: changed}],
			[{op: list, path: DIR/got/h, want: entries}, {op: read, path: DIR/got/h/old, want: data}]]}`,
			`[not_found, {entry: {kind: absent}}, {written: DIR/got/h/old, changed: true, sha1: ` + sha1OfOld + `}, {changed: null}, {entries: [{path: old}]}, {data: old}]`, 3},
		"variables": {`batches: [[{op: variables, names: [app_port, app_gone], facts: [os], want: values fact_values}]]`,
			`[{values: {app_port: [80]}, fact_values: {os: linux}}]`, 0},
		"a program on the controller": {`batches: [[{op: run, argv: [sh, -c, 'cat; exit 2'], stdin: {data: in}, want: status stdout},
			{op: run, argv: [sh, -c, sleep 60], timeout: 20}, {op: run, argv: [no-such-program]}]]`, `[{status: 2, stdout: in}, timeout, not_found]`, 0},
		"batches run side by side": {`{together: true, batches: [
			[{op: exec, script: 'until [ -e DIR/go ]; do sleep 0.01; done; echo seen', want: stdout}], [{op: mkdir, path: DIR/go}]]}`, `[{stdout: "seen\n"}, {}]`, 2},
		"output past the limit": {`batches: [[{op: exec, script: 'head -c 135000000 /dev/zero'}]]`, `[too_large]`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.variables = m.variables.Set("app_port", []any{80}).Set("ansible_os", "linux")
			m.put(t, "old", "old", "templates/t.j2", "é", "files/tree/a", "old", "files/tree/alias", "->a", "files/tree/sub/b", "b", "files/tree/sub/loop", "->..")
			result, err := g.Action("do").Run(t.Context(), m.task(t, tc.args))
			if want := m.parse(t, tc.replies); err != nil || !holds(result.At("replies"), want) || int(m.trips.Load()) != tc.trips {
				t.Errorf("got %s, %v in %d round trips\nwant %s in %d", value.Repr(result), err, m.trips.Load(), value.Repr(want), tc.trips)
			}
		})
	}
}

// The file would take many minutes to read.
func TestChecksumHoldsNothingUp(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{Target: []string{mayWrite}}), newMachine(t)
	m.put(t, "files/huge", "")
	if err := os.Truncate(m.dir+"/files/huge", 1<<40); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for m.trips.Load() == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
	}()
	_, err := g.Action("do").Run(ctx, m.task(t, `{file: huge, together: true, batches: [
		[{op: inspect, content: {handle: "@file"}, checksum: md5}], [{op: mkdir, path: DIR/beside}]]}`))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v; want the other batch to run, and the cancel to end the checksum", err)
	}
}

func TestFetchStaysInItsDestination(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{Target: []string{mayRead}}), newMachine(t)
	m.put(t, "loot", "x", "got/out", "->../outside", "outside/file", "mine")
	for _, below := range []string{"../outside/new", "DIR/outside/new", "out/new", "out/file"} {
		result, err := g.Action("do").Run(t.Context(), m.task(t, `{dest: got, batches: [[{op: fetch, path: DIR/loot, to: "@dest", below: `+below+`}]]}`))
		if replies, _ := result.At("replies").([]any); err != nil || value.TypeName(replies[0]) != "str" {
			t.Errorf("%s: got %s, %v; want a refusal", below, value.Repr(result), err)
		}
	}
	names, _ := filepath.Glob(m.dir + "/outside/*")
	if content, _ := os.ReadFile(m.dir + "/outside/file"); len(names) != 1 || string(content) != "mine" {
		t.Errorf("outside now holds %q, and its file %q", names, content)
	}
}

func TestDial(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = conn.Write([]byte("hello there"))
			conn.Close()
		}
	}()
	m := newMachine(t)
	task := m.task(t, `batches: [[{op: dial, address: "`+listener.Addr().String()+`", receive: 5, want: data}]]`)
	result, err := goGuest(t, abi.Grants{Target: []string{mayExec}}).Action("do").Run(t.Context(), task)
	if err != nil || !holds(result, m.parse(t, `replies: [{data: hello}]`)) {
		t.Errorf("got %s, %v", value.Repr(result), err)
	}
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{Target: everyTargetRight}), newMachine(t)
	m.down = &transport.UnreachableError{Cause: errors.New("no route")}
	const survive = `batches: [[{op: stat, path: /}], [{op: now}]]`
	if _, err := g.Action("do").Run(t.Context(), m.task(t, survive)); err != m.down { //nolint:errorlint // it must be the very error
		t.Errorf("an ordinary action got %v", err)
	}
	if result, err := g.Action("patient").Run(t.Context(), m.task(t, survive)); err != nil || !holds(result, m.parse(t, `replies: [unreachable, {}]`)) {
		t.Errorf("one that reconnects got %s, %v", value.Repr(result), err)
	}
	if _, err := g.Action("patient").Run(t.Context(), m.task(t, `batches: [[{op: stat, path: /}]]`)); !errors.Is(err, m.down) {
		t.Errorf("one that gives up got %v", err)
	}
}

func TestPlatforms(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{Target: everyTargetRight}), newMachine(t)
	m.windows = true
	if _, err := g.Action("do").Run(t.Context(), m.task(t, `batches: [[{op: stat, path: /}]]`)); err == nil || m.trips.Load() > 0 {
		t.Errorf("a POSIX action reached Windows: %v", err)
	}
	for _, tc := range []struct {
		action  string
		written abi.Platform
		windows bool
		want    string
	}{
		{"ansible.builtin.copy", abi.POSIX, true, "fix: use win_copy"},
		{"systemd", abi.POSIX, true, "fix: use win_service"},
		{"user", abi.POSIX, true, "drover has no win_user"},
		{"win_copy", abi.Windows, false, "psrp or winrm"},
		{"win_copy", abi.Windows, true, "<nil>"},
		{"raw", abi.AnyPlatform, true, "<nil>"},
	} {
		if got := fmt.Sprint(CheckPlatform(tc.action, tc.written, &machine{windows: tc.windows})); !strings.Contains(got, tc.want) {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}

func TestArgumentsAndResult(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{Target: []string{mayRead}}), newMachine(t)
	task := m.task(t, `{dest: $BASE/x, paths: "$BASE,/b", count: "0", token: s3cret, _raw_params: "a\nb ", extra: {1: [2.5, true]}}`)
	task.Env = []string{"BASE=/srv"}
	result, err := g.Action("typed").Run(t.Context(), task)
	want := m.parse(t, `{path: /srv/x, paths: [/srv, /b], counted: true, others: {extra: {1: [2.5, true]}}, changed: true,
		stdout: "a\nb ********", stdout_lines: [a, "b ********"]}`)
	if err != nil || !holds(result, want) || !slices.Equal(g.log, []string{"warning typed: token ********"}) {
		t.Errorf("got %s, %v, and the log %q", value.Repr(result), err, g.log)
	}

	task = m.task(t, `count: null`)
	task.Check, task.NoLog = true, true
	if result, err := g.Action("typed").Run(t.Context(), task); err != nil || !holds(result, m.parse(t, `{counted: false, changed: false}`)) || len(g.log) != 1 {
		t.Errorf("in check mode and with no_log: %s, %v, and the log %q", value.Repr(result), err, g.log)
	}
	task.Args = value.Dict{}
	if result, err := g.Action("do").Run(t.Context(), task); err != nil || result.At("skipped") != true {
		t.Errorf("an action without check mode gave %s, %v", value.Repr(result), err)
	}
}

func TestGoGuestFailures(t *testing.T) {
	t.Parallel()
	g, m := goGuest(t, abi.Grants{}), newMachine(t)
	run := func(ctx context.Context, how string) (value.Dict, error) {
		return g.Action("clumsy").Run(ctx, m.task(t, "how: "+how))
	}
	_, err := run(t.Context(), "index")
	wantError(t, err, "the action clumsy failed: it panicked", "out of range", "guest/main.go:")
	_, err = run(t.Context(), "type")
	wantError(t, err, "a Go type that the ABI does not carry")
	_, err = run(t.Context(), "goroutine")
	wantError(t, err, "the action clumsy failed: it crashed", "out on a limb")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := run(ctx, "sleep"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a cancelled call gave %v", err)
	}
	result, err := run(t.Context(), "late")
	if err != nil || !holds(result, m.parse(t, `{failed: true, kept: 1, msg: it is late, fix: try again}`)) {
		t.Errorf("after all that: %s, %v", value.Repr(result), err)
	}
}

func TestHelpers(t *testing.T) {
	t.Parallel()
	help, m := goGuest(t, abi.Grants{}).Filter("help"), &machine{}
	for request, reply := range map[string]string{
		`{op: hash, algorithm: md5, data: a, want: hex}`: `{hex: 0cc175b9c0f1b6a831c399e269772661}`,
		`{op: search, pattern: '(?P<n>\d)(x)?', texts: [a, é1 2], template: '<\1>', want: matches}`: `{matches: [
			{index: 1, start: 2, end: 3, groups: ["1", "1", ""], named: {n: "1"}, expanded: <1>}]}`,
		`{op: search, pattern: '\d', texts: [a1 2], all: true, want: matches}`:              `{matches: [{start: 1}, {start: 3}]}`,
		`{op: search, pattern: '\d', texts: [a1, 2b], anchored: true, want: matches}`:       `{matches: [{index: 1}]}`,
		`{op: replace, pattern: a, template: b, text: aaa, limit: 2, want: replaced count}`: `{replaced: bba, count: 2}`,
		`{op: parse, format: json, text: '{"a": [1.5, null]}', want: value}`:                `{value: {a: [1.5, null]}}`,
		`{op: parse, format: yaml, text: '1: yes', want: value}`:                            `{value: {1: true}}`,
		`{op: format, format: json, value: {b: 1, a: 2}, want: text}`:                       `{text: '{"b": 1, "a": 2}'}`,
		`{op: format, format: yaml, value: {b: 1, a: 2}, sort_keys: true, want: text}`:      `{text: "a: 2\nb: 1\n"}`,
		`{op: split, text: 'a "b c"', want: words}`:                                         `{words: [a, b c]}`,
		`{op: recode, data: ab, to: utf-16-le, want: recoded}`:                              `{recoded: "a\0b\0"}`,
	} {
		got, err := help.Apply([]any{m.parse(t, request)}, value.Dict{})
		if err != nil || !holds(got[0], m.parse(t, reply)) {
			t.Errorf("%s: got %s, %v", request, value.Repr(got), err)
		}
	}
	_, err := help.Apply([]any{value.DictOf("op", "divine")}, value.Dict{})
	wantError(t, err, `no such operation: "divine"`)
}

func TestValuesCrossUnchanged(t *testing.T) {
	t.Parallel()
	help := goGuest(t, abi.Grants{}).Filter("help")
	inputs := []any{nil, true, -1 << 63, 1<<63 - 1, 1.0, "", "\xff\x00é", []any{}, value.DictOf("z", 1, 2, nil, value.Tuple{1, "a"}, value.Dict{})}
	if got, err := help.Apply(inputs, value.Dict{}); err != nil || value.Repr(got) != value.Repr(inputs) {
		t.Errorf("got %s, %v; want %s", value.Repr(got), err, value.Repr(inputs))
	}
	var endless any = "x"
	for range 60 {
		endless = []any{endless, endless}
	}
	_, err := help.Apply([]any{endless}, value.Dict{})
	wantError(t, err, "a value for a plugin may take")
}

func BenchmarkFilter(b *testing.B) {
	code := cCode(b, `FILTER=begin(0, "finish", 1), text("outputs"), head(4, 1), text("out"), send()`)
	filter, inputs := newGuest(b, code, Options{CacheDir: b.TempDir()}).Filter("bad"), []any{"in"}
	for b.Loop() {
		if _, err := filter.Apply(inputs, value.Dict{}); err != nil {
			b.Fatal(err)
		}
	}
}
