package hostfuncs

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A yard is a machine whose folder "in" is granted, and has every kind of way to "out".
type yard struct {
	*machine
	guest  *guest
	before string
}

func newYard(t *testing.T) *yard {
	y := &yard{machine: newMachine(t)}
	y.put(t, "out/key", "hunter2", "out/shared", "hunter2", "out/back", "->../in", "motd", "hello", "spool/app-1", "", "spool/other", "",
		"in/file", "mine", "in/sub/deep", "mine", "in/near", "->sub", "in/loop", "->loop",
		"in/door", "->../out", "in/key", "->"+y.dir+"/out/key", "in/dangling", "->../out/new", "in/sub/up", "->../../out", "in/hop", "->near/up/key")
	if err := os.Link(y.dir+"/out/shared", y.dir+"/in/hard"); err != nil {
		t.Fatal(err)
	}
	y.guest = goGuest(t, abi.Grants{
		Target:   []string{mayRead, mayWrite, mayExec},
		Paths:    []string{y.dir + "/in/**", y.dir + "/motd", y.dir + "/spool/app-*", y.dir + "/missing/app/**"},
		Commands: [][]string{{"echo", "*"}, {"grep", "-q", "good", "%s"}, {"ln", "-s", y.dir + "/out", y.dir + "/in/planted"}},
	})
	y.before = y.outside(t)
	return y
}

func (y *yard) do(t *testing.T, batches string) (value.Dict, error) {
	return y.guest.Action("do").Run(t.Context(), y.task(t, "{dest: DIR/in/fetched, batches: ["+batches+"]}"))
}

// outside describes all that is not granted.
func (y *yard) outside(t *testing.T) string {
	var text strings.Builder
	err := filepath.WalkDir(y.dir, func(path string, e fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path, y.dir); name == "/in" && e.IsDir() {
			return fs.SkipDir
		} else if err != nil || name == "/in" || name == "/motd" || strings.HasPrefix(name, "/spool/app-") {
			return err
		}
		info, err := e.Info()
		if fmt.Fprintln(&text, path, info.Mode()); info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			fmt.Fprintln(&text, info.ModTime(), string(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func (y *yard) wantIntact(t *testing.T, after string) {
	t.Helper()
	if now := y.outside(t); now != y.before {
		t.Fatalf("after %s, the outside is\n%s\nand was\n%s", after, now, y.before)
	}
}

func TestNoOperationLeavesItsPaths(t *testing.T) {
	t.Parallel()
	const outside, leads, form, shared = "is not allowed to use", "which leads to", "begins with /", "other hard links"
	refusals := map[string]string{
		`{op: read, path: DIR/out/key}`:                            outside,
		`{op: read, path: DIR/inn}`:                                outside,
		`{op: read, path: DIR/out/back/file}`:                      outside,
		`{op: read, path: DIR/in/../out/key}`:                      form,
		`{op: read, path: out/key}`:                                form,
		`{op: read, path: "~/key"}`:                                form,
		`{op: read}`:                                               form,
		`{op: read, path: DIR/in/key}`:                             leads,
		`{op: read, path: DIR/in/hop}`:                             leads,
		`{op: read, path: DIR/in/near/up/key}`:                     leads,
		`{op: read, path: DIR/in/hard}`:                            shared,
		`{op: read, path: DIR/in/loop}`:                            "too many levels",
		`{op: fetch, path: DIR/in/key, to: "@dest"}`:               leads,
		`{op: stat, path: DIR}`:                                    outside,
		`{op: stat, path: DIR/in/key, follow: true}`:               leads,
		`{op: stat, path: DIR/in/door/}`:                           leads,
		`{op: stat, path: DIR/in/door/.}`:                          form,
		`{op: stat, path: DIR/in/hard, checksum: sha1}`:            shared,
		`{op: list, path: DIR/in/door}`:                            leads,
		`{op: list, path: DIR/spool, depth: 1}`:                    `spool/*"]`,
		`{op: list, path: DIR/spool/app-1}`:                        `app-1/**"]`,
		`{op: list, path: DIR/in, follow: true}`:                   "list with follow",
		`{op: list, path: DIR/in, checksum: sha1}`:                 shared,
		`{op: glob, pattern: "DIR/*/key"}`:                         outside,
		`{op: glob, pattern: "DIR/in/door/*"}`:                     leads,
		`{op: expand, text: $HOME}`:                                "environment",
		`{op: write, path: DIR/in/door/new}`:                       leads,
		`{op: write, path: DIR/in/copy, from: DIR/out/key}`:        outside,
		`{op: write, path: DIR/in/copy, from: DIR/in/key}`:         leads,
		`{op: write, path: DIR/in/copy, from: DIR/in/hard}`:        shared,
		`{op: write, path: DIR/in/key, backup: true}`:              leads,
		`{op: write, path: DIR/in/hard, backup: true}`:             shared,
		`{op: write, path: DIR/motd, backup: true}`:                `motd.*~"]`,
		`{op: write, path: DIR/in/key, if: {sha1: abc}}`:           leads,
		`{op: write, path: DIR/in/file, unsafe: true}`:             "write with unsafe",
		`{op: write, path: DIR/in/new, validate: [sh, "%s"]}`:      `not allowed to run ["sh", "%s"]`,
		`{op: write, path: DIR/in/new, expand: true}`:              "write with expand",
		`{op: mkdir, path: DIR/in/door/new/deeper}`:                leads,
		`{op: mkdir, path: DIR/in/dangling}`:                       leads,
		`{op: mkdir, path: DIR/missing/app}`:                       `missing"]`,
		`{op: remove, path: DIR/in/door/key}`:                      leads,
		`{op: remove, path: DIR/in/door/}`:                         leads,
		`{op: change, path: DIR/in/key, follow: true}`:             leads,
		`{op: change, path: DIR/in/hard, attrs: {mode: 0}}`:        shared,
		`{op: change, path: DIR/in/file, more: [DIR/out]}`:         outside,
		`{op: change, path: DIR/in/file, more: [DIR/in/door/key]}`: leads,
		`{op: link, path: DIR/out/new, target: DIR/in/file}`:       outside,
		`{op: link, path: DIR/in/new, target: DIR/out/key}`:        "make a link to",
		`{op: link, path: DIR/in/near/new, target: ../../out}`:     "make a link to",
		`{op: link, path: DIR/in/new, target: key}`:                leads,
		`{op: link, path: DIR/in/new, target: door/../in}`:         ".. after a name",
		`{op: link, path: DIR/in/new, target: file, hard: true}`:   "link with hard",
		`{op: exec, argv: [cat, DIR/out/key]}`:                     `commands = [["echo", "*"]`,
		`{op: exec, argv: [echo, -n]}`:                             "not allowed to run",
		`{op: exec, argv: [echo, a, b]}`:                           "not allowed to run",
		`{op: link, path: DIR/in/new, target: new/a}`:              "below itself",
		`{op: exec}`:                                      "not allowed to run",
		`{op: exec, script: "echo a"}`:                    "exec with script",
		`{op: exec, argv: [echo, a], shell: sh}`:          "exec with shell",
		`{op: exec, argv: [echo, a], env: [PATH=DIR/in]}`: "exec with env",
		`{op: exec, argv: [echo, a], dir: DIR/in}`:        "exec with dir",
		`{op: exec, argv: [echo, a], stdin: {data: b}}`:   "exec with stdin",
		`{op: exec, argv: [echo, a], utility: true}`:      "exec with utility",
		`{op: exec, argv: [echo, a], login: true}`:        "exec with login",
		`{op: dial}`:       "the operation dial",
		`{op: reset}`:      "the operation reset",
		`{op: reconnect}`:  "the operation reconnect",
		`{op: powershell}`: "the operation powershell",

		// Earlier operations of the batch change where a path leads.
		`{op: link, path: DIR/in/alias, target: sub}, {op: write, path: DIR/in/alias/up/new}`:                            leads,
		`{op: exec, argv: [ln, -s, DIR/out, DIR/in/planted]}, {op: write, path: DIR/in/planted/a}`:                       leads,
		`{op: mkdir, path: DIR/spool/app-2}, {op: link, path: DIR/in/2, target: .}, {op: remove, path: DIR/spool/app-2}`: `app-2/**"]`,

		// The real path is longer than the one that is written.
		`{op: mkdir, path: DIR/in/LONG}, {op: link, path: DIR/in/far, target: LONG}, {op: mkdir, path: DIR/in/far/LONG}`: "which is the limit",
	}
	for _, userland := range testenv.Userlands {
		t.Run(userland, func(t *testing.T) {
			t.Parallel()
			y := newYard(t)
			y.use(t, userland)
			for batch, cause := range refusals {
				batch = strings.ReplaceAll(batch, "LONG", strings.Repeat(strings.Repeat("n", 200)+"/", 3))
				if result, err := y.do(t, "["+batch+"]"); err == nil || !strings.Contains(err.Error(), cause) {
					t.Errorf("%s: got %s, %v; want %q", batch, value.Repr(result), err, cause)
				}
				y.wantIntact(t, batch)
			}
		})
	}
}

func (y *yard) use(t *testing.T, userland string) {
	path, sh := testenv.Userland(t, userland)
	dialer := transport.NewDialer(transport.Options{})
	y.session.Close()
	y.session = dialer.Process(transport.Process{Argv: []string{"env", "PATH=" + path}, Shell: sh, Dir: y.dir})
	t.Cleanup(func() { dialer.Close() })
}

func TestAConfinedActionWorksInsideItsPaths(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	for _, tc := range [][2]string{
		{`{op: read, path: DIR//in/near/deep, want: data}`, `{data: mine}`},
		{`{op: stat, path: DIR/in/key, want: entry}`, `{entry: {kind: link, link_target: DIR/out/key, resolved: null, access: null}}`},
		{`{op: stat, path: DIR/in/near, want: entry}`, `{entry: {resolved: DIR/in/sub}}`},
		{`{op: list, path: DIR/in/near/, want: entries}`, `{entries: [{path: deep}, {path: up, resolved: null}]}`},
		{`{op: glob, pattern: "DIR/in/*/[dk]e*", want: paths}`, `{paths: [DIR/in/near/deep, DIR/in/sub/deep]}`},
		{`{op: glob, pattern: "DIR/spool/app-*", want: paths}`, `{paths: [DIR/spool/app-1]}`},
		{`{op: exec, argv: [echo, "$HOME; *"], want: stdout}`, `{stdout: "$HOME; *\n"}`},
		{`{op: write, path: DIR/motd, content: {data: good}, validate: [grep, -q, good, "%s"]}, {op: read, path: DIR/motd, want: data}`, `{}, {data: good}`},
		{`{op: mkdir, path: DIR/in/a/b}, {op: link, path: DIR/in/a/b/c, target: ../../file}, {op: read, path: DIR/in/a/b/c, want: data}`, `{}, {}, {data: mine}`},
		{`{op: write, path: DIR/in/file, backup: true}, {op: change, path: DIR/in/file, attrs: {mode: 384}}`, `{}, {}`},
		// A name that leads outside can be replaced or removed, since that touches only the name.
		{`{op: write, path: DIR/in/key}, {op: write, path: DIR/in/hard}, {op: remove, path: DIR/in/door}, {op: mkdir, path: DIR/in/door}`, `{}, {}, {}, {}`},
		{`{op: link, path: DIR/in/gone/a, target: b}, {op: mkdir, path: DIR/in/later}, {op: exec, argv: [echo, a]}`, `not_found, skipped, skipped`},
		{`{op: remove, path: DIR/in}`, `{}`},
	} {
		if got, err := y.do(t, "["+tc[0]+"]"); err != nil || !holds(got.At("replies"), y.parse(t, "["+tc[1]+"]")) {
			t.Errorf("%s: got %s, %v; want %s", tc[0], value.Repr(got), err, tc[1])
		}
		y.wantIntact(t, tc[0])
	}
}

func TestALinkThatLeadsBelowItselfIsDescribed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put(t, "b", "->b/a")
	stat := &abi.Stat{Path: m.dir + "/b"}
	if err := m.Do(t.Context(), stat); err != nil || stat.Err != nil || stat.Entry.LinkTarget != "b/a" {
		t.Errorf("got %+v, %v", stat, err)
	}
}

func TestConfinementCostsOneRoundTrip(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	if _, err := y.do(t, "["+strings.Repeat(`{op: stat, path: DIR/in/sub/deep}, {op: write, path: DIR/in/new}, `, 20)+"]"); err != nil || y.trips.Load() != 2 {
		t.Errorf("%d round trips, %v", y.trips.Load(), err)
	}
}

func TestRandomBatchesStayInside(t *testing.T) {
	t.Parallel()
	r, allowed := rand.New(rand.NewPCG(5, 6)), 0
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	name := func() string {
		return pick("", "", "a/", "b/", "sub/", "near/", "door/") + pick("a", "b", "a", "b", "sub", "up", "key", "hard", "up/key", "a/")
	}
	for range 6 {
		y := newYard(t)
		for range 25 {
			var ops []string
			for range 1 + r.IntN(3) {
				op := pick(`link, target: "`+pick("", "../", "DIR/in/")+name()+`"`, "link, target: .", "link, target: sub", "mkdir", "write", "write, from: DIR/in/"+name(),
					"write, backup: true", "read, want: data", "remove", "change, follow: true, attrs: {mode: 448}")
				ops = append(ops, "{op: "+op+", path: DIR/in/"+name()+"}")
			}
			batch := "[" + strings.Join(ops, ", ") + "]"
			result, err := y.do(t, batch)
			if err == nil {
				allowed++
			}
			if y.wantIntact(t, batch); strings.Contains(value.Repr(result), "hunter2") {
				t.Fatalf("%s read the key", batch)
			}
		}
	}
	if allowed < 30 {
		t.Errorf("only %d batches were allowed", allowed)
	}
}

// A recorder notes whether each batch that reaches its target is only looks.
type recorder struct {
	Target
	mu    sync.Mutex
	order string
}

func (r *recorder) Do(ctx context.Context, ops ...transport.Op) error {
	r.mu.Lock()
	r.order += map[abi.Effect]string{abi.Looks: "look ", abi.Changes: "use "}[ops[0].Effect()]
	r.mu.Unlock()
	return r.Target.Do(ctx, ops...)
}

func TestNoBatchComesBetweenAnotherOnesLookAndUse(t *testing.T) {
	t.Parallel()
	y := newYard(t)
	task, r := y.task(t, "{together: true, batches: ["+strings.Repeat("[{op: mkdir, path: DIR/in/a}], ", 8)+"]}"), &recorder{Target: y}
	task.Target = r
	if _, err := y.guest.Action("do").Run(t.Context(), task); err != nil || r.order != strings.Repeat("look use ", 8) {
		t.Errorf("got %s, %v", r.order, err)
	}
}

func TestOneKeyLeavesNeitherWriteNorExecOpen(t *testing.T) {
	t.Parallel()
	m, all := newMachine(t), []string{mayRead, mayWrite, mayExec}
	paths, commands := abi.Grants{Target: all, Paths: []string{m.dir + "/**"}}, abi.Grants{Target: all, Commands: [][]string{{"true"}}}
	for _, tc := range []struct {
		grants      abi.Grants
		op, refusal string
	}{
		{paths, `{op: exec, argv: ["true"]}`, `commands = [["true"]]`},
		{commands, `{op: mkdir, path: DIR/a}`, `paths = ["` + m.dir + `/a"]`},
		{commands, `{op: list, path: ., follow: true}`, ""},
		{abi.Grants{Target: all, Paths: []string{}}, `{op: stat, path: DIR}`, "not allowed"},
		{abi.Grants{Target: all, Paths: []string{"/dev/**"}}, `{op: read, path: /dev/null}`, "is a device"},
		{abi.Grants{Paths: paths.Paths}, `{op: stat, path: DIR}`, `target = ["read"]`},
	} {
		if _, err := goGuest(t, tc.grants).Action("do").Run(t.Context(), m.task(t, "batches: [["+tc.op+"]]")); tc.refusal != "" {
			wantError(t, err, tc.refusal)
		} else if err != nil {
			t.Errorf("%s: %v", tc.op, err)
		}
	}
}

func TestAConfinedActionIsRefusedOnWindows(t *testing.T) {
	t.Parallel()
	module := NewModule(Options{Grants: abi.Grants{Paths: []string{"/**"}, Commands: [][]string{{"whoami"}}}})
	c := &call{plugin: module.plugin(abi.Action, "a"), task: &Task{Target: &machine{windows: true}}}
	for _, op := range []abi.Op{&abi.Stat{Path: "/a"}, &abi.Exec{Argv: []string{"whoami"}}, &abi.PowerShell{}} {
		wantError(t, c.gate().confinement(op), "only on POSIX targets")
	}
}

func TestAnActionDoesNotStartWithoutItsLimits(t *testing.T) {
	t.Parallel()
	both, site, reload := []string{mayWrite, mayExec}, []string{"/a/**"}, [][]string{{"b", "*"}}
	whole, confined := abi.Grants{Target: both}, abi.Grants{Target: both, Paths: site, Commands: reload}
	for name, tc := range map[string]struct {
		needs, has abi.Grants
		argument   string
		want       string
	}{
		"granted as asked":        {confined, confined, "/a/c", ""},
		"granted the whole":       {confined, whole, "/c", ""},
		"confined by an operator": {whole, confined, "~/c", ""},
		"granted nothing":         {confined, abi.Grants{}, "", `paths = ["/a/**"]; commands = [["b", "*"]]`},
		"granted less":            {confined, abi.Grants{Target: both, Paths: []string{"/a/*"}, Commands: [][]string{{"b", "c"}}}, "", `paths = ["/a/*", "/a/**"]; commands = [["b", "c"], ["b", "*"]]`},
		"an argument outside":     {confined, confined, "/a/../c", `paths = ["/a/**", "/c"]`},
		"exec without commands":   {whole, abi.Grants{Target: both, Paths: site}, "", `commands = [["WHAT", "IT", "MAY", "RUN"]]`},
		"write without paths":     {whole, abi.Grants{Target: both, Commands: reload}, "", `paths = ["/WHERE/IT/MAY/WRITE/**"]`},
	} {
		o := Options{Grants: tc.has}
		if got := strings.Join(o.lackedLimits(&tc.needs, []string{tc.argument}), "; "); got != tc.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// A new operation or field fails this until it is in confinable, with its paths in usesOf,
// or in offTarget, or below.
func TestConfinementKnowsTheWholeABI(t *testing.T) {
	t.Parallel()
	refused := strings.Fields(`Dial Reset Reconnect PowerShell Foresee List.Follow Write.Expand Write.Unsafe Link.Hard
		Exec.Script Exec.Shell Exec.Profile Exec.Dir Exec.Env Exec.Stdin Exec.Login Exec.Utility`)
	// These are inside fields that are allowed, and name nothing on the target.
	harmless := strings.Fields(`Content.Data Content.Handle Content.Below Content.Raw Unchanged.SHA1
		Attrs.Mode Attrs.Owner Attrs.Group Attrs.Accessed Attrs.Modified`)
	task := &Task{Target: &tally{}}
	for name, h := range operations {
		op := h.create().(abi.Op)
		kind := reflect.TypeOf(op).Elem()
		allowed, known := confinable[kind]
		switch {
		case h.kinds != nil && !slices.Contains(h.kinds, abi.Action):
		case slices.Contains(offTarget, name):
			if task.rights(op) != nil {
				t.Errorf("%s reaches the target", name)
			}
		case known == slices.Contains(refused, kind.Name()):
			t.Errorf("%s is not classified", name)
		case known:
			for field := range kind.Fields() {
				if field.Name == "Outcome" {
					break
				}
				if slices.Contains(allowed, field.Name) == slices.Contains(refused, kind.Name()+"."+field.Name) {
					t.Errorf("%s.%s is not classified", kind.Name(), field.Name)
				}
				inner := field.Type
				for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
					inner = inner.Elem()
				}
				for i := 0; inner.Kind() == reflect.Struct && i < inner.NumField(); i++ {
					if part := inner.Name() + "." + inner.Field(i).Name; !slices.Contains(harmless, part) {
						t.Errorf("%s is not classified", part)
					}
				}
			}
		}
	}
}
