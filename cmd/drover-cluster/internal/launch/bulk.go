package launch

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// pageSize leaves room for base64 below the 256 KB at which Temporal warns.
	pageSize = 128 << 10
	// maxPacked keeps a launch's hosts and reports within a history's 50 MB.
	maxPacked   = 8 << 20
	maxUnpacked = 256 << 20
)

// A Bulk is a value that grows with the number of hosts. It is compressed, and all
// but its last page go into the launch's history as signals.
type Bulk[T any] struct {
	Pages []string `json:"pages,omitempty"` // their digests
	Last  []byte   `json:"last"`
}

func digest(page []byte) string { return fmt.Sprintf("%x", sha256.Sum256(page)) }

// Put stores a value in a launch that is still open.
func Put[T any](ctx context.Context, c *Cluster, in Run, v T) (b Bulk[T], err error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(w).Encode(v), w.Close()); err != nil {
		return b, err
	}
	if packed.Len() > maxPacked {
		return b, fmt.Errorf("the hosts come to more than %d MB, compressed", maxPacked>>20)
	}
	pages := slices.Collect(slices.Chunk(packed.Bytes(), pageSize))
	b.Last = pages[len(pages)-1]
	for _, page := range pages[:len(pages)-1] {
		if err := c.Temporal.SignalWorkflow(ctx, in.ID, in.RunID, pageSignal, page); err != nil {
			return b, err
		}
		b.Pages = append(b.Pages, digest(page))
	}
	return b, nil
}

func (b Bulk[T]) get(pages map[string][]byte) (v T, err error) {
	var packed bytes.Buffer
	for _, name := range b.Pages {
		if packed.Write(pages[name]); pages[name] == nil || packed.Len() > maxPacked {
			return v, errors.New("its pages are not those in the history")
		}
	}
	packed.Write(b.Last)
	r, err := gzip.NewReader(&packed)
	if err != nil {
		return v, err
	}
	err = json.NewDecoder(io.LimitReader(r, maxUnpacked)).Decode(&v)
	return v, err
}
