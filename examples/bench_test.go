package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// module loads a fixture as a stranger's module, with the time limit's metering.
func module(b *testing.B, name string) *hostfuncs.Module {
	b.Helper()
	m := hostfuncs.NewModule(hostfuncs.Options{
		Name: name, Hash: name, CacheDir: b.TempDir(),
		Code: func() ([]byte, error) { return os.ReadFile(filepath.Join(fixtures(b), name+".wasm")) },
	})
	b.Cleanup(func() { m.Close() })
	m.Preload(abi.Strategy, abi.Filter)
	return m
}

// fleet is a scheduler whose hosts finish as soon as they are advanced. Nothing else
// of its interface is used by a canary without options.
type fleet struct {
	hostfuncs.Scheduler
	advanced []int
}

func (f *fleet) Advance(m *abi.Advance) {
	f.advanced = append(f.advanced, m.Hosts...)
}

func (f *fleet) Status(string) {}

// BenchmarkRustStrategy has canary roll out to 10,000 hosts, each of whose ends is
// reported alone, which is the dearest way. The aim is under 20 µs an event.
func BenchmarkRustStrategy(b *testing.B) {
	canary := module(b, "canary").Strategy("canary")
	batch, parked := hostfuncs.Roster{Forks: 50}, make([]abi.HostEvent, 10_000)
	for host := range parked {
		batch.Hosts = append(batch.Hosts, fmt.Sprint("web", host))
		parked[host] = abi.HostEvent{Host: host, Step: []byte{1}}
	}
	for b.Loop() {
		f := new(fleet)
		rollout, err := canary.Start(b.Context(), batch, f)
		if err != nil {
			b.Fatal(err)
		}
		err = rollout.Report(parked)
		for i := 0; err == nil && i < len(f.advanced); i++ {
			err = rollout.Report([]abi.HostEvent{{Host: f.advanced[i], Done: true, Outcome: "ok", Millis: 1500}})
		}
		if err != nil || !rollout.Finished() || len(f.advanced) != len(parked) {
			b.Fatalf("advanced %d hosts: %v", len(f.advanced), err)
		}
		rollout.Close()
	}
	// The events that park the hosts are not counted, though their time is.
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(parked)), "ns/event")
}

// BenchmarkRustFilter calls slug with one value. The aim is under 5 µs.
func BenchmarkRustFilter(b *testing.B) {
	slug, inputs := module(b, "slug").Filter("slug"), []any{"Feature/New Login"}
	for b.Loop() {
		if outputs, err := slug.Apply(inputs, value.Dict{}); err != nil || outputs[0] != "feature-new-login" {
			b.Fatal(outputs, err)
		}
	}
}

// BenchmarkUnusedModules runs a play that uses no module, with none pinned and with
// every fixture. The two should cost the same.
func BenchmarkUnusedModules(b *testing.B) {
	all, err := filepath.Glob(filepath.Join(fixtures(b), "*.wasm"))
	if err != nil {
		b.Fatal(err)
	}
	for _, pinned := range [][]string{nil, all} {
		b.Run(fmt.Sprint("pinned=", len(pinned)), func(b *testing.B) {
			dir := b.TempDir()
			drover := func(args ...string) {
				cmd := exec.CommandContext(b.Context(), "drover", args...)
				cmd.Dir, cmd.Env = dir, []string{"DROVER_CACHE_DIR=" + cacheDir(b), "DROVER_JOURNAL=false"}
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v:\n%s", err, output)
				}
			}
			const play = "[[play]]\nhosts = 'localhost'\ngather_facts = false\ntasks = [{ debug.msg = 'hello' }]\n"
			if err := os.WriteFile(filepath.Join(dir, "site.toml"), []byte(play), 0o644); err != nil {
				b.Fatal(err)
			}
			for _, file := range pinned {
				drover("plugin", "add", file)
			}
			drover("run", "site.toml") // which may have to compile the built-in module
			for b.Loop() {
				drover("run", "site.toml")
			}
		})
	}
}

// BenchmarkScriptedRun runs a play of one task by turns with a built-in plugin and with a
// script's, and compares their CPU time. The aim is a ratio under 1.5.
func BenchmarkScriptedRun(b *testing.B) {
	script := filepath.Join(b.TempDir(), "pong.star")
	const source = `action(lambda host: {"ping": "pong"}, name="pong"); filter(lambda text: text.upper(), name="shout")`
	if err := os.WriteFile(script, []byte(source), 0o644); err != nil {
		b.Fatal(err)
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "DROVER_CACHE_DIR=" + cacheDir(b), "DROVER_JOURNAL=false"}
	for kind, args := range map[string]struct{ plain, scripted []string }{
		"action": {[]string{"-m", "ping"}, []string{"-m", "pong", "--plugin", script}},
		"filter": {[]string{"-m", "debug", "-a", "msg={{'a'|upper}}"}, []string{"-m", "debug", "-a", "msg={{'a'|shout}}", "--plugin", script}},
	} {
		b.Run(kind, func(b *testing.B) {
			cpu := func(args []string) time.Duration {
				cmd := exec.CommandContext(b.Context(), "drover", append([]string{"adhoc", "localhost"}, args...)...)
				cmd.Env = env
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v:\n%s", err, output)
				}
				return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			var plain, scripted time.Duration
			for b.Loop() {
				plain += cpu(args.plain)
				scripted += cpu(args.scripted)
			}
			b.ReportMetric(plain.Seconds()*1000/float64(b.N), "cpu-ms/plain")
			b.ReportMetric(scripted.Seconds()*1000/float64(b.N), "cpu-ms/scripted")
			b.ReportMetric(float64(scripted)/float64(plain), "ratio")
		})
	}
}
