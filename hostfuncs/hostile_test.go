package hostfuncs

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
)

func TestHostileActions(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ macro, cause string }{
		"endless loop at start":  {`START=for (;;) sink++`, "while starting, it ran for 200ms without returning"},
		"endless loop in a call": {`ACTION=for (;;) sink++`, "it ran for 200ms without returning"},
		"endless without a loop": {`ACTION=wide(100)`, "it ran for 200ms without returning"},
		"endless and heavy":      {`ACTION=__builtin_wasm_memory_grow(0, 4096); for (;;) __builtin_memset((char *)(8 << 20), sink, sink + (200 << 20))`, "it ran for 200ms"},
		"endless in input":       {`ACTION=for (;;) input(in), input(in), input(in)`, "it ran for 200ms"},
		"endless in WASI":        {`ACTION=__builtin_wasm_memory_grow(0, 1024); for (;;) random_get((char *)(8 << 20), 50 << 20)`, "it ran for 200ms"},
		"recursion":              {`ACTION=deep(0)`, "it crashed"},
		"memory":                 {`ACTION=while (__builtin_wasm_memory_grow(0, 16) != -1); __builtin_trap()`, "memory near the limit of 512 MiB"},
		"trap":                   {`ACTION=__builtin_trap()`, "it crashed: unreachable"},
		"trap at start":          {`START=__builtin_trap()`, "while starting, it crashed"},
		"log flood":              {`ACTION=for (int i = 0; i < 20000; i++) begin(0, "log", 0), send()`, "more than 10000 lines"},
		"submit flood":           {`ACTION=for (;;) submit(out, sizeof out)`, "submitted more than 256 MiB"},
		"empty submit flood":     {`ACTION=for (;;) submit(out, 0)`, "1048576 times"},
		"operation flood":        {`ACTION=for (int i = 0; i < 200000; i++) begin(++op, "now", 0), send()`, "more than 100000 operations in flight"},
		"operations without end": {`ACTION=for (int i = 0; i < 9000; i++) begin(++op, "now", 0); send()`, "more than 1000000 operations in one call"},
		"handle flood": {`ACTION=for (int i = 0; i < 9000; i++) begin(++op, "secret", 1), text("name"), text("PATH"); send()`,
			"more than 100000 handles"},
		"heavy operations": {`ACTION=for (int i = 0; i < 20; i++) begin(++op, "sleep", 1), text("x"), head(4, 1000000), size += 1000000, send()`,
			"take more than 512 MiB"},
		"submit out of range": {`ACTION=submit((void *)-8, 16)`, "outside its memory"},
		"length out of range": {`ACTION=helper(out, -1)`, "outside its memory"},
		"input out of range":  {`ACTION=input((void *)-1)`, "outside its memory"},
		"malformed":           {`ACTION=byte(0x9f), send()`, "malformed message: an indefinite length"},
		"cut short":           {`ACTION=begin(0, "finish", 9), send()`, "it ends too early"},
		"huge length":         {`ACTION=begin(0, "finish", 1), text("outputs"), head(4, -1), send()`, "it ends too early"},
		"wrong type":          {`ACTION=begin(0, "finish", 1), text("result"), text("x"), send()`, `field "result": expected a map`},
		"malformed helper":    {`ACTION=helper(out, 3)`, "it called a helper with a malformed message"},
		"deep nesting": {`ACTION=begin(0, "finish", 1), text("outputs"); for (int i = 0; i < 500000; i++) byte(0x81); byte(0), send()`,
			"nested more than 200 deep"},
		"a dict as a key":        {`ACTION=begin(0, "finish", 1), text("result"), head(5, 1), head(5, 0), byte(0), send()`, "its result cannot be used"},
		"a made-up handle":       {`ACTION=load(-1)`, "which was not given to this call"},
		"another call":           {`ACTION=call++, finish()`, "for another call"},
		"silence":                {`ACTION=`, "without finishing"},
		"finishing twice":        {`ACTION=finish(), finish()`, "after it had finished"},
		"finishing hastily":      {`ACTION=begin(1, "sleep", 0), send(), finish()`, "finished without waiting"},
		"a strategy's command":   {`ACTION=advance(0, "end")`, "not for its kind"},
		"an unknown command":     {`ACTION=begin(0, "explode", 0), send()`, "no such command"},
		"an unknown ABI version": {`MODULE="drover_v9"`, "built for the ABI drover_v9"},
		"a foreign import":       {`MODULE="env"`, "which drover does not provide"},
		"a file of its choosing": {`FILE_DEFAULT="/etc/passwd"`, "the type file takes no default"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := cGuest(t, tc.macro)
			g.options.Grants.Secrets = []string{"PATH"}
			if strings.HasPrefix(name, "endless") {
				g.options.Time = 200 * time.Millisecond
			}
			_, err := g.Action("bad").Run(t.Context(), Task{Target: &machine{}})
			wantError(t, err, tc.cause)
		})
	}
}

// Every operand here holds the byte 3, which as an instruction would begin a loop.
func TestTheMeterLeavesOperandsAlone(t *testing.T) {
	t.Parallel()
	g := cGuest(t, `ACTION=typedef int v4 __attribute__((vector_size(16)));`+
		`volatile v4 a = {3, 0x03030303, 5, 7}; v4 b = __builtin_shufflevector(a + a, a, 0, 1, 3, 4);`+
		`volatile double d = 0x1.3030303030303p-975; volatile float f = 0x1.060606p-121f; volatile long long l = 3;`+
		`switch (b[3]) { case 0: sink = 9; case 1: sink = 8; case 2: sink = 7; case 4: sink = 6; case 3: sink++; }`+
		`char to[3]; __builtin_memcpy(to, "abc", sink + 2);`+
		`if (b[1] == 0x06060606 && b[2] == 14 && sink == 1 && to[2] == 'c' && l == 3 && *(long long *)&d == 0x0303030303030303 && *(int *)&f == 0x03030303) finish()`)
	if _, err := g.Action("bad").Run(t.Context(), Task{Target: &machine{}}); err != nil {
		t.Error(err)
	}
}

func TestAnotherCallsHandle(t *testing.T) {
	t.Parallel()
	g := cGuest(t, `ACTION=if (stolen) load(stolen); else stolen = handle(), finish()`)
	m := newMachine(t)
	if _, err := g.Action("bad").Run(t.Context(), m.task(t, "src: x")); err != nil {
		t.Fatal(err)
	}
	_, err := g.Action("bad").Run(t.Context(), m.task(t, ""))
	wantError(t, err, "which was not given to this call")
}

func TestAFaultFailsOnlyTheCallsInFlight(t *testing.T) {
	t.Parallel()
	// The first call on an instance waits for its target, and the second traps.
	g := cGuest(t, `ACTION=if (!first) finish(); else if (sink++) __builtin_trap(); else `+
		`begin(1, "reset", 0), send()`, `FILTER=begin(0, "finish", 1), text("outputs"), head(4, 1), head(0, sink), send()`)
	g.options.Grants.Target = []string{mayExec}
	slow := &barrier{reached: make(chan struct{}), open: make(chan struct{})}
	inFlight := make(chan error)
	go func() {
		_, err := g.Action("bad").Run(t.Context(), Task{Target: slow})
		inFlight <- err
	}()
	<-slow.reached
	if got, err := g.Filter("bad").Apply([]any{nil}, value.Dict{}); err != nil || got[0] != 0 {
		t.Errorf("a filter saw an action's memory: %v, %v", got, err)
	}
	_, err := g.Action("bad").Run(t.Context(), Task{Target: slow})
	wantError(t, err, "it crashed")
	close(slow.open)
	wantError(t, <-inFlight, "during another call, it crashed")
	if _, err := g.Action("bad").Run(t.Context(), Task{Target: newMachine(t)}); err != nil {
		t.Errorf("a later call: %v", err)
	}
}

// A barrier is a target whose Reset waits.
type barrier struct {
	machine
	reached, open chan struct{}
}

func (g *barrier) Reset(context.Context) error {
	close(g.reached)
	<-g.open
	return nil
}

func TestHostileFilters(t *testing.T) {
	t.Parallel()
	for macro, cause := range map[string]string{
		`FILTER=finish()`:                   "it gave 0 outputs for 1 inputs",
		`FILTER=begin(1, "now", 0), send()`: "not for its kind",
		`FILTER=`:                           "without finishing",
	} {
		_, err := cGuest(t, macro).Filter("bad").Apply([]any{1}, value.Dict{})
		wantError(t, err, "the filter bad failed", cause)
	}
}

func TestBrokenFiles(t *testing.T) {
	t.Parallel()
	const header = "\x00asm\x01\x00\x00\x00"
	whole := cCode(t)
	for code, cause := range map[string]string{
		"#!/bin/sh\n":                "not a WebAssembly module",
		string(whole[:len(whole)/2]): "cut short",
		header + "\x0a\x09\x01\x07\x00\x41\x00\x24\x00\x01\x0b": "damaged", // it sets the meter's global
		header: "it is no drover plugin",
		header + "\x0a\x81\x80\x80\x10" + strings.Repeat("\x00", 32<<20+1):        "more than 32 MiB of code",
		header + "\x01\x05\xff\xff\xff\xff\x0f":                                   "damaged",
		header + "\x04\x07\x01\x70\x00\x80\x80\x80\x20":                           "a table of more than",
		header + "\x0a\x0a\x01\x08\x01\xff\xff\xff\xff\x07\x7f\x0b":               "more than 50000 locals",
		string(cCode(t, "START=static volatile char big[600 << 20]; big[0] = 1")): "past a limit",
	} {
		_, err := newGuest(t, []byte(code), Options{CacheDir: t.TempDir()}).Manifest()
		wantError(t, err, "the plugin module test cannot be used", cause)
	}
}

func TestTheCacheOnlyCostsTime(t *testing.T) {
	t.Parallel()
	// Enough data to be worth a word about compiling.
	code := cCode(t, `START=static volatile char data[600000] = {1, [599999] = 2}; if (data[0] + data[599999] != 3) __builtin_trap()`)
	dir := t.TempDir()
	compiles := func(dir string) bool {
		t.Helper()
		g := newGuest(t, code, Options{CacheDir: dir})
		if _, err := g.Action("bad").Run(t.Context(), Task{Target: &machine{}}); err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(g.log, func(line string) bool { return strings.Contains(line, "compiling the plugin module test") })
	}
	if !compiles(dir) || compiles(dir) {
		t.Fatal("only the first load should compile, and say so")
	}
	files, _ := filepath.Glob(dir + "/wasm/*/*")
	entries, _ := filepath.Glob(dir + "/wasm/*/*/*")
	for _, file := range append(files, entries...) {
		good, err := os.ReadFile(file)
		if err != nil {
			continue // wazero's folder
		}
		flip := func(at int) []byte { return slices.Concat(good[:at], []byte{^good[at]}, good[at+1:]) }
		for _, bad := range [][]byte{nil, good[:len(good)/2], flip(min(30, len(good)-1)), flip(len(good) / 2), bytes.Repeat([]byte{0xff}, len(good))} {
			if err := os.WriteFile(file, bad, 0o600); err != nil {
				t.Fatal(err)
			}
			if !compiles(dir) || compiles(dir) {
				t.Errorf("damage to %s should cost one compilation", file)
			}
		}
	}
	// As on another processor, whose key differs.
	if err := os.Rename(entries[0], entries[0]+"0"); err != nil || !compiles(dir) || compiles(dir) {
		t.Errorf("an entry under another key should cost one compilation: %v", err)
	}
	// Even root cannot make a folder below a file.
	for range 2 {
		if !compiles(entries[0]) {
			t.Error("a cache that cannot be written should cost a compilation each time")
		}
	}
}
