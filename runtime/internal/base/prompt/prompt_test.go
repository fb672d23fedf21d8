package prompt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func pipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func TestAPipeIsNoTerminal(t *testing.T) {
	r, w := pipe(t)
	fmt.Fprint(w, "data\n")
	var shown strings.Builder
	if _, err := NewConsole(r, &shown).Ask(t.Context(), "name? ", true); !errors.Is(err, ErrNoTerminal) || shown.Len() > 0 {
		t.Errorf("got %v after showing %q", err, shown.String())
	}
}

func TestAnswersFromAPipe(t *testing.T) {
	r, w := pipe(t)
	var shown strings.Builder
	console := NewConsole(r, &shown).OrPipe()

	// A question that was given up must leave the next one its answer.
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := console.Ask(ctx, "?", true); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want a time-out", err)
	}
	fmt.Fprint(w, "one\r\n\ntwo")
	w.Close()
	for _, want := range []string{"one", "", "two"} {
		if got, err := console.Ask(t.Context(), "?", false); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := console.Ask(t.Context(), "?", true); !errors.Is(err, ErrNoTerminal) {
		t.Errorf("at the end of input: %v", err)
	}
}
