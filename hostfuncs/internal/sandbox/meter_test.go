package sandbox

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/drover-run/drover/sdk/abi"
)

// moduleWith returns a module whose function 1, exported as f, has the given instructions.
// It takes and gives an i32, and has a further local of each of i32, i64 and v128. There
// is a global, a page of memory, a passive data segment, and a table that holds f.
func moduleWith(instructions string) []byte {
	name := func(text string) string { return string(appendSized(nil, []byte(text))) }
	return sections{
		1:                []byte("\x02\x60\x02\x7f\x7f\x00\x60\x01\x7f\x01\x7f"),
		importSection:    []byte("\x01" + name(abi.ImportModule) + name("submit") + "\x00\x00"),
		3:                []byte("\x01\x01"),
		tableSection:     []byte("\x01\x70\x01\x02\x08"),
		5:                []byte("\x01\x01\x01\x02"),
		globalSection:    []byte("\x01\x7f\x01\x41\x05\x0b"),
		7:                []byte("\x03" + name("f") + "\x00\x01" + name("memory") + "\x02\x00" + name("g") + "\x03\x00"),
		9:                []byte("\x01\x00\x41\x00\x0b\x01\x01"),
		dataCountSection: []byte("\x01"),
		codeSection:      appendSized([]byte{1}, []byte("\x03\x01\x7f\x01\x7e\x01\x7b"+instructions+"\x0b")),
		dataSection:      []byte("\x01\x01" + name("data")),
	}.join()
}

var (
	errInvalid = errors.New("the module is not valid")
	errStopped = errors.New("the guest was stopped")
)

// outcome calls f(9), and describes all that the guest did. It stops the guest at the
// meter's tenth tick.
func outcome(t *testing.T, code []byte) (string, error) {
	ctx := t.Context()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer r.Close(ctx)
	var submitted []uint32
	ticks := 0
	_, err := r.NewHostModuleBuilder(abi.ImportModule).NewFunctionBuilder().WithFunc(func(_ context.Context, from, length uint32) {
		if length != tick {
			submitted = append(submitted, from, length)
		} else if ticks++; ticks == 10 {
			panic(errStopped)
		}
	}).Export("submit").Instantiate(ctx)
	if err != nil {
		t.Fatal(err)
	}
	m, err := r.Instantiate(ctx, code)
	if err != nil {
		return "", errInvalid
	}
	results, err := m.ExportedFunction("f").Call(ctx, 9)
	trap, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	if errors.Is(err, errStopped) || strings.Contains(trap, "stack overflow") { // a tick needs a frame too
		return "", errStopped
	}
	for i := range results {
		results[i] = uint64(uint32(results[i]))
	}
	memory, _ := m.Memory().Read(0, m.Memory().Size())
	return fmt.Sprintf("%v %s; global %d, submitted %v, memory %x", results, trap, uint32(m.ExportedGlobal("g").Get()), submitted, crc32.ChecksumIEEE(memory)), nil
}

// Many operands here are 3, which a meter that lost its place would take for a loop.
var programs = map[string]struct{ instructions, result string }{
	"a sum in a loop":  {"\x03\x40\x20\x01\x20\x00\x6a\x21\x01\x20\x00\x41\x01\x6b\x22\x00\x0d\x00\x0b\x20\x01", "[45]"},
	"a typed loop":     {"\x20\x00\x03\x01\x41\x03\x6b\x22\x00\x20\x00\x0d\x00\x0b", "[0]"},
	"recursion":        {"\x20\x00\x04\x7f\x20\x00\x41\x01\x6b\x41\x00\x11\x01\x00\x41\x03\x6a\x05\x23\x00\x0b", "[32]"},
	"a table of jumps": {"\x02\x40\x02\x40\x02\x40\x02\x40\x41\x01\x0e\x02\x00\x03\x01\x0b\x0b\x0b\x00\x0b\x41\x03", "[3]"},
	"bulk memory": {"\x41\x00\x41\x03\x41\x80\x20\xfc\x0b\x00" + "\x41\x03\x41\x00\x41\x04\xfc\x08\x00\x00\xfc\x09\x00" +
		"\x41\x10\x41\x00\x41\x08\xfc\x0a\x00\x00" + "\x41\x10\x2d\x00\x03", "[100]"},
	"tables": {"\xd0\x70\x41\x03\xfc\x0f\x00\x1a\x41\x03\xd2\x01\x41\x01\xfc\x11\x00\x41\x01\x41\x00\x41\x01\xfc\x0e\x00\x00\xfc\x10\x00", "[5]"},
	"floats": {"\x43\x03\x03\x03\x40\xfc\x00\x44\x03\x03\x03\x03\x03\x03\x03\x40\xfc\x02\x42\x03\xa7\x1c\x01\x7f", "[2]"},
	"vectors": {"\x41\x00\xfd\x0c" + strings.Repeat("\x03", 16) + "\x22\x03\x20\x03\xfd\xae\x01\x20\x03\xfd\x0d" + strings.Repeat("\x03", 16) +
		"\xfd\x58\x00\x03\x03\x41\x00\xfd\x00\x03\x03\xfd\x16\x00", "[6]"},
	"the host and a trap": {"\x41\x03\x24\x00\x41\x03\x41\x04\x10\x00\x41\x01\x41\x00\x6d", "[] wasm error: integer divide by zero; global 3, submitted [3 4]"},
}

var endless = map[string]string{
	"a loop":                   "\x03\x40\x0c\x00\x0b\x00",
	"a loop after an operand":  "\x41\x83\x03\x1a\x03\x7f\x0c\x00\x0b",
	"recursion without a loop": "\x20\x00\x41\xc0\x00\x48\x04\x40\x20\x00\x41\x01\x6a\x10\x01\x1a\x20\x00\x41\x01\x6a\x10\x01\x1a\x0b\x41\x00",
}

func metered(t *testing.T, instructions string) (string, error) {
	hardened, err := harden(moduleWith(instructions))
	if err != nil {
		return "", err
	}
	return outcome(t, hardened)
}

func TestAMeteredGuestComputesOrIsStopped(t *testing.T) {
	for name, p := range programs {
		if got, err := metered(t, p.instructions); err != nil || !strings.HasPrefix(got, p.result) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, p.result)
		}
	}
	for name, instructions := range endless {
		if got, err := metered(t, instructions); !errors.Is(err, errStopped) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

// FuzzMeter checks that metering keeps a valid module valid and an invalid one invalid,
// and that the guest then does what it did before, or can be stopped.
func FuzzMeter(f *testing.F) {
	for _, p := range programs {
		f.Add(p.instructions)
	}
	for _, instructions := range endless {
		f.Add(instructions)
	}
	f.Add("\x41\x03\x24\x01\x41\x00") // sets the global that will hold the fuel
	f.Fuzz(func(t *testing.T, instructions string) {
		got, err := metered(t, instructions)
		if errors.Is(err, errCut) || errors.Is(err, errFeature) {
			return // the meter admits less than wazero does
		}
		code := moduleWith(instructions)
		r := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
		defer r.Close(t.Context())
		if _, invalid := r.CompileModule(t.Context(), code); (invalid != nil) != errors.Is(err, errInvalid) {
			t.Fatalf("as given: %v; metered: %v", invalid, err)
		}
		if err != nil {
			return
		}
		if want, err := outcome(t, code); got != want {
			t.Fatalf("metered: %s\nas given: %s, %v", got, want, err)
		}
	})
}
