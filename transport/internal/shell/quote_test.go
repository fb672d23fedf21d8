package shell

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
)

// A byte can change the meaning of the next one, so every pair is tried.
func TestPrintKeepsEveryPairOfBytes(t *testing.T) {
	var data []byte
	for pair := range 1 << 16 {
		data = append(data, byte(pair>>8), byte(pair))
	}
	for _, sh := range [][]string{{"sh"}, {"bash", "--posix"}, {"busybox", "sh"}, {"zsh", "--emulate", "sh"}} {
		t.Run(sh[0], func(t *testing.T) {
			if _, err := exec.LookPath(sh[0]); err != nil {
				t.Skip(err)
			}
			cmd := exec.CommandContext(t.Context(), sh[0], sh[1:]...)
			cmd.Env = append(cmd.Environ(), "LC_ALL=C.UTF-8")
			cmd.Stdin = strings.NewReader("export LC_ALL=C\nf() { " + Print(data) + "; }; f\n")
			if got, err := cmd.Output(); err != nil || !bytes.Equal(got, data) {
				t.Errorf("got %d bytes that differ from the %d sent: %v", len(got), len(data), err)
			}
		})
	}
}

// The target's shell parses every byte, and bash reads each with a system call.
func TestPrintLessThanDoublesBinaryData(t *testing.T) {
	data := make([]byte, 4<<10)
	for i := range data {
		data[i] = byte(i)
	}
	if size := len(Print(data)); size >= 2*len(data) {
		t.Errorf("%d bytes take %d", len(data), size)
	}
}
