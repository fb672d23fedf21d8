package virtual

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestTurnsGoByTimeAndThenByArrival(t *testing.T) {
	t.Parallel()
	c := New()
	bell := c.Bell()
	var got []string
	for i, d := range []time.Duration{time.Hour, time.Second, time.Hour, 0} {
		c.Go(func() {
			err := c.Sleep(t.Context(), d)
			got = append(got, fmt.Sprint(i, c.Elapsed(), err))
			bell.Ring()
		})
	}
	for len(got) < 4 {
		bell.Wait()
	}
	if want := []string{"3 0s <nil>", "1 1s <nil>", "0 1h0m0s <nil>", "2 1h0m0s <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATimeoutCutsASleepShort(t *testing.T) {
	t.Parallel()
	c, late := New(), errors.New("late")
	ctx, cancel := c.WithTimeout(context.Background(), time.Minute, late)
	defer cancel()
	first, second := c.Sleep(ctx, 40*time.Second), c.Sleep(ctx, 40*time.Second)
	if first != nil || !errors.Is(second, late) || c.Elapsed() != time.Minute {
		t.Errorf("got %v and %v, at %v", first, second, c.Elapsed())
	}
}
