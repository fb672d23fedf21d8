package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A run of small files is read by one process, in place of one for each. Setting that up
// takes three, and one large or missing file has its whole run read singly.
const (
	minReads = 16
	maxReads = 64
)

// addReads adds the run of reads that ops start with, if there is one.
func (b *batch) addReads(first *Read, ops []Op) bool {
	separator := rand.Text()
	reads := leading(ops[:min(len(ops), maxReads)], func(op *Read) string { return op.Path }, func(op *Read) bool { return op.Limit == first.Limit })
	if len(reads) < minReads || first.Limit < len(separator) { // the limit would cut the separator too
		return false
	}
	b.next += len(reads)
	var paths []string
	for _, op := range reads {
		paths = append(paths, word(op.Path))
	}
	b.add(shell.Read, fmt.Sprintf("_dreadall %s %d %s", separator, first.Limit, strings.Join(paths, " ")), func(ctx context.Context) error {
		var all bytes.Buffer
		reply, err := b.look(ctx, first, &all, b.dialer.stall)
		if err != nil {
			return err
		}
		if reply.Status == 0 {
			b.deliver(reads, bytes.Split(all.Bytes(), []byte(separator)))
			return nil
		}
		for _, op := range reads {
			if err := b.readReply(op)(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return true
}

// deliver gives each read its piece. An empty piece follows the last separator.
func (b *batch) deliver(reads []*Read, pieces [][]byte) {
	b.unrepeatable = true
	for i, op := range reads {
		if len(pieces) != len(reads)+1 {
			op.Err = targetError(op.Path, "it could not be told apart from the files that were read with it")
			continue
		}
		out := &sink{w: op.To, limit: int64(op.Limit)}
		_, _ = out.Write(pieces[i]) // a sink keeps its error
		if op.Err = nil; out.err != nil {
			op.Err = fmt.Errorf("%s: %w", op.Path, out.err)
		}
	}
}
