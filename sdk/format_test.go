package sdk

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func TestSprintfAgreesWithFmt(t *testing.T) {
	for format, args := range map[string][]any{
		"100%% plain":     nil,
		"%s and %q":       {"a%s", "b\"\n"},
		"%04o %x %05d %d": {0o644, 255, -42, int64(7)},
		"%v %v %v %v %v":  {true, 1.5, nil, errors.New("e"), []string{"a", "b"}},
		"%s":              nil,
	} {
		if got, want := Sprintf(format, args...), fmt.Sprintf(format, args...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestErrorfKeepsTheCodeAndTheRemedy(t *testing.T) {
	err := Errorf("read %s: %w", "/a", abi.ErrNotFound.Fix("make it"))
	if !errors.Is(err, abi.ErrNotFound) || errors.Is(err, abi.ErrExists) || err.Remedy != "make it" || err.Error() != "read /a: no such file or directory" {
		t.Errorf("got %#v", err)
	}
}

func TestQuote(t *testing.T) {
	words := []string{"", "plain", "two words", "it's", `"$(x)"`, "a\nb", "*", "~", "\xff", "#"}
	output, err := exec.Command("sh", "-c", "printf '%s|' "+Quote(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(output) != want {
		t.Errorf("the shell saw %q, %v; want %q", output, err, want)
	}
}
