package sandbox

import (
	"errors"
	"testing"
	"time"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
)

func TestACompilerThatNeverEndsIsGivenUp(t *testing.T) {
	t.Parallel()
	_, err := within(time.Millisecond, func() (*Program, error) {
		<-t.Context().Done()
		return nil, errors.New("too late")
	})
	if rule.Of(err) != rule.Limits {
		t.Errorf("got %v, want the limit", err)
	}
}
