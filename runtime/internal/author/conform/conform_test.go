package conform

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/runtime/internal/action/store"
)

func check(t *testing.T, source string, o Options) (verdicts []Verdict) {
	t.Helper()
	if err := Check(t.Context(), source, o, func(v Verdict) { verdicts = append(verdicts, v) }); err != nil {
		t.Fatal(err)
	}
	return verdicts
}

func passes(t *testing.T, source string, o Options) {
	t.Helper()
	verdicts := check(t, source, o)
	if len(verdicts) == 0 {
		t.Errorf("%s has no verdict", source)
	}
	for _, v := range verdicts {
		if v.Rule != "" || v.Trials == 0 {
			t.Errorf("%s: %+v", source, v)
		}
	}
}

func TestTheBuiltinsPass(t *testing.T) {
	t.Parallel()
	passes(t, "core", Options{})
	passes(t, "extras", Options{})
}

// hostile builds the guest of the sandbox's own tests, with one macro.
func hostile(t *testing.T, macro string) string {
	t.Helper()
	const install = "apt-get install clang lld"
	clang, out := testenv.Tool(t, "clang", install), filepath.Join(t.TempDir(), "hostile.wasm")
	testenv.Tool(t, "wasm-ld", install)
	build := exec.Command(clang, "--target=wasm32", "-nostdlib", "-w", "-Wl,--no-entry", "-D"+macro, "-o", out, testenv.Path(t, "hostfuncs/testdata/hostile.c"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return out
}

func TestHostileGuestsBreakTheRightRule(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(testenv.Path(t, "sdk/ABI.md"))
	if err != nil {
		t.Fatal(err)
	}
	const remove = `begin(1, "remove", 1), text("path"), text("/etc/motd"), send()`
	for macro, want := range map[string]struct{ subject, rule string }{
		`MODULE="drover_v9"`:         {"module", "module"},
		`FILE_DEFAULT="/etc/passwd"`: {"module", "manifest"},
		`START=__builtin_trap()`:     {"module", "no-crash"},

		`ACTION=for (;;) sink++`:                          {"action", "time"},
		`ACTION=deep(0)`:                                  {"action", "no-crash"},
		`ACTION=for (;;) submit(out, 0)`:                  {"action", "limits"},
		`ACTION=submit((void *)-8, 16)`:                   {"action", "pointers"},
		`ACTION=byte(0x9f), send()`:                       {"action", "encoding"},
		`ACTION=call++, finish()`:                         {"action", "own-call"},
		`ACTION=advance(0, "end")`:                        {"action", "messages"},
		`ACTION=`:                                         {"action", "finish"},
		`ACTION=finish(), finish()`:                       {"action", "finish"},
		`ACTION=load(-1)`:                                 {"action", "handles"},
		`ACTION=if (first) ` + remove + `; else finish()`: {"action", "check-mode"},
		`ACTION=if (first) stolen = call, begin(1, "reset", 0), send(); else call = stolen, finish()`: {"action", "own-call"},
		`OTHER=finish()`:  {"strategy", "ignore-unknown"},
		`FILTER=finish()`: {"filter", "results"},

		`REPORT=`: {"strategy", "no-stall"},
		`REPORT=advance(0, "one"), advance(0, "one")`: {"strategy", "parked-only"},
		`REPORT=advance(99, "end")`:                   {"strategy", "parked-only"},
		`REPORT=advance(0, "end"), finish()`:          {"strategy", "all-done"},
		`REPORT=begin(1, "query", 1), text("names"), head(4, 1), text("ansible_password"), send()`: {"strategy", "secrets"},
	} {
		t.Run(want.rule, func(t *testing.T) {
			t.Parallel()
			o := Options{Store: store.Options{CacheDir: t.TempDir()}}
			if want.rule == "time" {
				o.Time = time.Second
			}
			got := ""
			for _, v := range check(t, hostile(t, macro), o) {
				if strings.HasPrefix(v.Subject, want.subject) {
					got = v.Rule
				}
			}
			if got != want.rule || !strings.Contains(string(manual), "| `"+got+"` |") {
				t.Errorf("%s broke the rule %q, want %q as sdk/ABI.md lists it", macro, got, want.rule)
			}
		})
	}
}

func TestNothingRealIsReached(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "mark")
	module := hostile(t, `ACTION=if (first) begin(1, "run", 1), text("argv"), head(4, 2), text("touch"), text("`+mark+`"), send(); else finish()`)
	v := check(t, module, Options{Store: store.Options{CacheDir: t.TempDir()}})[0]
	if _, err := os.Stat(mark); err == nil || v.Rule != "" || len(v.Notes) != 2 || !strings.Contains(v.Notes[0], `programs "touch"`) ||
		!strings.Contains(v.Notes[1], `check "programs"`) {
		t.Errorf("the mark: %v; the verdict: %+v", err, v)
	}
}

func TestTheExamplesPass(t *testing.T) {
	t.Parallel()
	modules, err := filepath.Glob(filepath.Join(testenv.Path(t, "examples/plugins/built"), "*.wasm"))
	if len(modules) == 0 {
		t.Fatal("there are no examples:", err)
	}
	for _, module := range modules {
		passes(t, module, Options{Store: store.Options{CacheDir: t.TempDir()}})
	}
}
