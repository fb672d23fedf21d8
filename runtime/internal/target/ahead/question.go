package ahead

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"strings"

	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// Limits on a question. A larger batch shares its costs well enough already.
const (
	maxLooks        = 64
	maxQuestionSize = 32 << 10
)

// A question is the looks that an action asks for in one round trip.
type question struct {
	label label
	looks string // their requests, end to end
}

// A label stands for where and how an action runs: its delegate, its user and its
// environment. It is the same in every run, and on every host. A hint travels only with
// a request that has its label, so that no hint can choose any of those.
type label [12]byte

func (c *Call) label() label {
	_, user := connect.Route(c.Target)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %v %q", c.Delegate, user, c.Target.Becomes(), c.Env))
	return label(sum[:])
}

// ask returns ops as a question, if they can all be read ahead.
func ask(l label, ops []transport.Op) (_ question, ok bool) {
	if len(ops) == 0 || len(ops) > maxLooks {
		return question{}, false
	}
	var looks strings.Builder
	for _, op := range ops {
		if !transport.Hintable(op) {
			return question{}, false
		}
		request, _ := transport.RequestOf(op) // all that are hintable have one
		looks.WriteString(string(request))
	}
	return question{l, looks.String()}, looks.Len() <= maxQuestionSize
}

func (q question) requests() iter.Seq[transport.Request] {
	return func(yield func(transport.Request) bool) {
		for looks := q.looks; looks != ""; {
			_, rest, err := abi.Next(looks)
			if err != nil || !yield(transport.Request(looks[:len(looks)-len(rest)])) {
				return
			}
			looks = rest
		}
	}
}
