package examples_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// examples names the examples of each language. Each has a script in testdata/plugins,
// which finds its module in $MODULES. For chroot, see [TestChroot].
var examples = map[string][]string{
	"rust":           {"canary", "consul_value", "slug", "vault_kv", "chat"},
	"c":              {"slowest", "one_by_one", "consul_nodes"},
	"assemblyscript": {"stagger"},
	"zig":            {"shard"},
	"go":             {"zones"},
}

func runExamples(t *testing.T, modules string, names ...string) {
	t.Helper()
	var scripts []string
	for _, name := range names {
		scripts = append(scripts, "testdata/plugins/"+name+".txtar")
	}
	run(t, []string{"MODULES=" + modules}, scripts...)
}

// build compiles a language's examples, and returns their folder.
func build(t *testing.T, lang string) string {
	t.Helper()
	needToolchain(t, lang)
	out := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "make", "-C", "plugins", lang, "OUT="+out).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return out
}

func fixtures(t testing.TB) string { return testenv.Path(t, "examples/plugins/built") }

func TestExamples(t *testing.T) {
	t.Parallel()
	for lang, names := range examples {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			runExamples(t, build(t, lang), names...)
		})
	}
}

// TestFixtures holds the host to the ABI: modules that were built earlier still run.
func TestFixtures(t *testing.T) {
	t.Parallel()
	for _, lang := range []string{"rust", "c", "zig", "assemblyscript"} {
		runExamples(t, fixtures(t), examples[lang]...)
	}
}

func TestChroot(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "busybox", "apt-get install busybox")
	if !testenv.Throwaway(t) {
		return
	}
	t.Run("fixture", func(t *testing.T) { runExamples(t, fixtures(t), "chroot") })
	t.Run("source", func(t *testing.T) { runExamples(t, build(t, "c"), "chroot") })
}

// TestForeignImports has compilers make the imports that drover refuses.
func TestForeignImports(t *testing.T) {
	t.Parallel()
	for _, lang := range []string{"assemblyscript", "c"} {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			needToolchain(t, lang)
			run(t, []string{"ASC=" + testenv.Path(t, asc)}, "testdata/imports/"+lang+".txtar")
		})
	}
}

// TestNew builds and runs each kind of new plugin in each language.
func TestNew(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/new/*.txtar")
	if err != nil || len(scripts) != 7 {
		t.Fatalf("found %v, %v; want a script for each kind", scripts, err)
	}
	for _, lang := range []string{"go", "rust", "c"} {
		t.Run(lang, func(t *testing.T) {
			t.Parallel()
			needToolchain(t, lang)
			run(t, []string{"LANGUAGE=" + lang}, scripts...)
		})
	}
}

func TestNewRefuses(t *testing.T) {
	t.Parallel()
	run(t, nil, "testdata/refused.txtar")
}

// TestSDKs puts the same questions to modules from each SDK, which between them use all of it.
func TestSDKs(t *testing.T) {
	t.Parallel()
	for _, module := range []string{"probe", "steer"} {
		for lang, source := range map[string][2]string{"rust": {".rs", "src/lib.rs"}, "c": {".c", "plugin.c"}} {
			t.Run(module+"/"+lang, func(t *testing.T) {
				t.Parallel()
				needToolchain(t, lang)
				from := testenv.Path(t, "examples/testdata/sdk/"+module+source[0])
				run(t, []string{"LANGUAGE=" + lang, "FROM=" + from, "TO=" + source[1]}, "testdata/sdk/"+module+".txtar")
			})
		}
	}
}
