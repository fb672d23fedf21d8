package facts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
)

// run opens the cache in dir as a new run would. With no warn, a warning fails the test.
func run(t *testing.T, dir, prefix string, warn func(string)) *Cache {
	t.Helper()
	if warn == nil {
		warn = func(text string) { t.Error("warning:", text) }
	}
	c, err := Open(&config.Settings{FactCache: "jsonfile", FactCacheDir: dir, FactCachePrefix: prefix, FactCacheTimeout: time.Hour}, nil, warn)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var gathered = value.DictOf("ansible_os_family", "Debian", "ansible_local", value.DictOf("z", 1.0, "a", []any{1, nil}), "module_setup", true)

func TestFactsOutlastTheRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	run(t, dir, "p_", nil).Merge("web", gathered.Set("ansible_host", "elsewhere").Set("ansible_become_user", "root"), false)
	got := run(t, dir, "p_", nil).Get("web")
	if value.Repr(got.Given) != value.Repr(gathered) || got.Short.At("os_family") != "Debian" || !got.Short.Has("ansible_local") || !got.Gathered() {
		t.Errorf("got %s and %s", value.Repr(got.Given), value.Repr(got.Short))
	}
	path := filepath.Join(dir, "p_web.drover.json")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("the entry: %v, %v", info, err)
	}
	other := run(t, dir, "", nil)
	if hosts, _ := other.Stored(); other.Get("web").Gathered() || other.Get("p_web").Gathered() || len(hosts) > 0 {
		t.Error("another prefix sees the entry")
	}

	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "p_", nil).Merge("web", value.DictOf("note", 1), false)
	if got := run(t, dir, "p_", nil).Get("web").Given; value.Repr(got) != "{'note': 1}" {
		t.Errorf("after expiry: %s", value.Repr(got))
	}
	run(t, dir, "p_", nil).Clear("web")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("after Clear: %v", left)
	}
}

func TestNamesStayInTheFolder(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "cache")
	names := []string{"..", "../out", "/etc/x", "a%2Fb", "a/b", "fe80::1", strings.Repeat("é", 300), strings.Repeat("é", 301)}
	for _, name := range names {
		run(t, dir, "", nil).Merge(name, value.DictOf("name", name), false)
	}
	for _, name := range names {
		if got := run(t, dir, "", nil).Get(name).Given.At("name"); got != name {
			t.Errorf("%s has the facts of %v", name, got)
		}
	}
	stored, err := run(t, dir, "", nil).Stored()
	slices.Sort(stored)
	if beside, _ := os.ReadDir(root); err != nil || len(beside) != 1 || !slices.Equal(stored, names) {
		t.Errorf("stored %q, %v; beside the cache: %v", stored, err, beside)
	}
}

func TestDamagedEntry(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "ho`: "is damaged",
		``:                   "is damaged",
		`[1]`:                "is damaged",
		`{"version": 3, "host": "web", "facts": {}}`: "has format 3",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "web"+suffix), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var warnings []string
		c := run(t, dir, "", func(text string) { warnings = append(warnings, text) })
		if stored, _ := c.Stored(); c.Get("web").Gathered() || !slices.Equal(stored, []string{"web"}) {
			t.Errorf("%s: counts as gathered, or is not among %q", text, stored)
		}
		c.Merge("web", gathered, false)
		if len(warnings) != 1 || !strings.Contains(warnings[0], want) || !run(t, dir, "", nil).Get("web").Gathered() {
			t.Errorf("%s: warnings %q, or not replaced", text, warnings)
		}
	}
}

func TestRunsShareACache(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for i := range 4 {
		c := run(t, dir, "", nil)
		runs.Go(func() {
			for j := range 25 {
				c.Merge("web", value.DictOf(fmt.Sprint(i, "-", j), true), false)
				run(t, dir, "", nil).Get("web") // a torn entry would warn
			}
		})
	}
	runs.Wait()
	if n := run(t, dir, "", nil).Get("web").Given.Len(); n != 100 {
		t.Errorf("%d facts of 100 survived", n)
	}
}

func TestOpenNeedsAFolder(t *testing.T) {
	if _, err := Open(&config.Settings{FactCache: "jsonfile"}, nil, nil); err == nil || !strings.Contains(err.Error(), "fact_caching_connection") {
		t.Errorf("got %v", err)
	}
}
