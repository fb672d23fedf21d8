package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A target is a simulated host. Its programs print nothing, and it forgets what is
// written to it.
type target struct {
	stage   *stage
	name    string
	latency time.Duration
	full    bool // every path is a file; otherwise none is
	failing bool // programs exit with 1, and files are forbidden
	lostAt  int  // the round trip from which it is unreachable, or 0

	trips int
}

func (*target) Becomes() bool                     { return false }
func (*target) Windows() bool                     { return false }
func (*target) Connection() string                { return "ssh" }
func (t *target) Reset(ctx context.Context) error { return t.stage.wait(ctx, t.latency) }

func (t *target) Do(ctx context.Context, ops ...transport.Op) error {
	if err := t.stage.wait(ctx, t.latency); err != nil {
		return err
	}
	if t.trips++; t.lostAt > 0 && t.trips >= t.lostAt {
		return &transport.UnreachableError{Cause: errors.New("simulated loss of the host")}
	}
	var refusal error
	if t.failing {
		refusal = fmt.Errorf("simulated failure: %w", fs.ErrPermission)
	}
	for _, op := range ops {
		if t.perform(op, refusal); refusal != nil && transport.Halts(op) {
			refusal = abi.ErrSkipped
		}
	}
	return nil
}

func (t *target) perform(op transport.Op, refusal error) {
	missing := refusal
	if !t.full {
		missing = cmp.Or(refusal, fmt.Errorf("simulated file: %w", fs.ErrNotExist))
	}
	switch op := op.(type) {
	case *transport.Exec:
		op.Status, op.Err = t.exit(op.Stderr, refusal)
	case *transport.Dial:
		op.Err = cmp.Or(refusal, errors.New("simulated refusal of the connection"))
	case *transport.Stat:
		if op.Entry, op.Err = (abi.Entry{Path: op.Path, Kind: abi.Absent}), refusal; t.full {
			op.Entry = abi.Entry{Path: op.Path, Kind: abi.File, Mode: 0o644, Size: len(sampleContent), Owner: "root", Group: "root", Links: 1, Access: 6}
		}
	case *transport.Read:
		if op.Err = missing; missing == nil {
			_, op.Err = io.WriteString(op.To, sampleContent)
		}
	case *transport.List:
		op.Err = missing
	case *transport.Glob:
		op.Err = refusal
	case *transport.Expand:
		op.Expanded, op.Err = strings.Replace(op.Text, "~", "/root", 1), refusal
	case *transport.Write:
		op.Err = refusal
	case *transport.Mkdir:
		op.Err = refusal
	case *transport.Remove:
		op.Err = refusal
	case *transport.Link:
		op.Err = refusal
	case *transport.Change:
		op.Err = refusal
	}
}

func (t *target) exit(stderr io.Writer, refusal error) (status int, err error) {
	if refusal == nil || errors.Is(refusal, abi.ErrSkipped) {
		return 0, refusal
	}
	_, err = io.WriteString(stderr, "simulated failure\n")
	return 1, err
}
