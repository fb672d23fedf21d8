package hostfuncs

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

const (
	// maxEntries is the most that fit in one message.
	maxEntries = 200_000
	// pageEntries is how many a page has, but for the last.
	pageEntries = 10_000
)

var errTooManyEntries = fmt.Errorf("%w of %d entries for one listing", abi.ErrTooLarge, maxEntries)

func (c *call) list(op *abi.List) (plan, error) {
	if op.After != 0 {
		l, err := held[*listing](c, op.After, "a listing")
		if err != nil {
			return plan{}, err
		}
		return plan{}, l.next(op)
	}
	l := &listing{paged: op.Paged}
	t := &transport.List{List: *op, Each: l.add}
	return plan{remote: t, then: onSuccess(func() (err error) {
		if err := l.add(t.Entries); err != nil { // from a session that cannot stream
			return err
		}
		if op.Entries = page(l.first); l.spool == nil {
			return nil
		}
		if err := l.rewind(); err != nil {
			return err
		}
		op.Rest, err = c.keep(l)
		return err
	})}, nil
}

// A listing holds a directory's first page in memory, and the others in a file that
// has no name. The file is closed after its last page, or when the listing is collected.
type listing struct {
	mu      sync.Mutex
	paged   bool
	first   []abi.Entry
	spool   *os.File
	encoder *gob.Encoder
	decoder *gob.Decoder
	left    int // entries in the file
}

func (l *listing) add(entries []abi.Entry) (err error) {
	room := maxEntries - len(l.first)
	if l.paged {
		room = pageEntries - len(l.first)
	}
	room = min(room, len(entries))
	l.first, entries = append(l.first, entries[:room]...), entries[room:]
	switch {
	case len(entries) == 0:
		return nil
	case !l.paged:
		return errTooManyEntries
	case l.spool == nil:
		if l.spool, err = os.CreateTemp("", "drover-listing-"); err != nil {
			return spoolError(err)
		}
		_ = os.Remove(l.spool.Name()) // it is private, should this fail
		l.encoder = gob.NewEncoder(l.spool)
	}
	l.left += len(entries)
	for part := range slices.Chunk(entries, pageEntries) {
		if err := l.encoder.Encode(part); err != nil {
			return spoolError(err)
		}
	}
	return nil
}

func spoolError(cause error) error {
	return fmt.Errorf("a long listing needs room in the controller's temporary folder: %s", cause.Error())
}

func (l *listing) rewind() error {
	l.first, l.decoder = nil, gob.NewDecoder(bufio.NewReader(l.spool))
	_, err := l.spool.Seek(0, io.SeekStart)
	return err
}

func (l *listing) next(op *abi.List) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var entries []abi.Entry
	for l.left > 0 && len(entries) < pageEntries {
		var part []abi.Entry
		if err := l.decoder.Decode(&part); err != nil {
			return spoolError(err)
		}
		entries, l.left = append(entries, part...), l.left-len(part)
	}
	if op.Entries = page(entries); l.left > 0 {
		op.Rest = op.After
	} else {
		l.spool.Close()
	}
	return nil
}

func page(entries []abi.Entry) []abi.Entry {
	slices.SortFunc(entries, func(a, b abi.Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}
