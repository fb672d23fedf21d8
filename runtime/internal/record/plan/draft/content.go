package draft

import (
	"bytes"
	"context"
	"crypto"
	_ "crypto/md5" // these four register the hashes that a look may ask for
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// content is what a file holds: data, or else the same as the real file at a path.
type content struct {
	data transport.Content
	at   string
	sha1 string // "" if it has not been worked out
	// private says that it was copied from a file that not everyone may read.
	private bool
}

func contentOf(s *spot) content {
	if s.node != nil {
		return s.node.content
	}
	return content{at: s.Path}
}

type inMemory []byte

func (m inMemory) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(m)), nil }
func (m inMemory) Size() int64                  { return int64(len(m)) }

var hashes = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
}

func digest(algorithm string, data transport.Content) (string, error) {
	if hashes[algorithm] == 0 {
		return "", fmt.Errorf("there is no checksum %q", algorithm)
	}
	r, err := data.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	sum := hashes[algorithm].New()
	_, err = io.Copy(sum, r)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// checksum gives "" for a real file that cannot be read.
func (d *Draft) checksum(ctx context.Context, s *spot, algorithm string) (string, error) {
	switch c := contentOf(s); {
	case algorithm == "sha1" && c.sha1 != "":
		return c.sha1, nil
	case c.data != nil:
		return digest(algorithm, c.data)
	default:
		stat := &transport.Stat{Path: c.at, Checksum: algorithm}
		err := d.ask(ctx, stat)
		return stat.Entry.Checksum, err
	}
}

// A State is a path's, before or after a change.
type State struct {
	abi.Entry
	Planned bool      // its attributes come of an earlier change
	Made    bool      // and so does what it holds
	Written time.Time // when the real file was last modified
	// Sum is the SHA-1 of a file, or tells which names a real folder holds. It is "" if that is not known.
	Sum     string
	Text    *string // of a file, unless it is too large or cannot be read
	Private bool    // Text is copied from a file that not everyone may read
	Entries int     // below a real folder that is removed
}

// maxSummed is the size of the largest real file that is hashed only to know it again.
const maxSummed = 256 << 20

// state returns that of a spot, with what a file holds.
func (d *Draft) state(ctx context.Context, s *spot) (st State, err error) {
	st = State{Entry: s.Entry, Planned: s.node != nil || s.altered, Made: s.node != nil, Written: s.written}
	if s.Kind != abi.File {
		return st, nil
	}
	c := contentOf(s)
	if st.Private = c.private; s.Size <= d.machine.MaxText {
		var text strings.Builder
		if c.data != nil {
			err = copyOut(&text, c.data)
		} else {
			read := &transport.Read{Read: abi.Read{Path: c.at, Limit: d.machine.MaxText + 1}, To: &text}
			if err = d.ask(ctx, read); read.Err != nil {
				return st, err
			}
		}
		if st.Text = new(text.String()); err == nil {
			st.Sum, err = digest("sha1", inMemory(*st.Text))
		}
	} else if s.Size <= maxSummed || c.sha1 != "" {
		st.Sum, err = d.checksum(ctx, s, "sha1")
	}
	return st, err
}

func copyOut(w io.Writer, data transport.Content) error {
	r, err := data.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(w, r)
	return err
}

// takeStock adds to the state of a real folder what it holds, all of which is about to go.
func (d *Draft) takeStock(ctx context.Context, st *State) error {
	var sum uint64
	count := func(entries []abi.Entry) error {
		for _, e := range entries {
			h := fnv.New64a()
			h.Write([]byte(e.Path))
			sum, st.Entries = sum+h.Sum64(), st.Entries+1
			e.Path = path.Join(st.Path, e.Path)
			d.dress(&e)
			d.unlink(e)
		}
		return nil
	}
	list := &transport.List{List: abi.List{Path: st.Path, Paged: true}, Each: count}
	if err := d.ask(ctx, list); err != nil {
		return err
	}
	_ = count(list.Entries) // from a session that cannot stream
	st.Sum = fmt.Sprintf("%x", sum)
	return nil
}

// AnyPrivate reports whether one of some files is not for everyone to read, or is a copy of such a one.
func (d *Draft) AnyPrivate(ctx context.Context, paths []string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	if len(paths) == 0 || d.Windows() {
		return false
	}
	_, err := d.learn(ctx, append(paths, "")...)
	return err != nil || slices.ContainsFunc(paths, func(name string) bool {
		s, err := d.walk(ctx, name, true)
		return err != nil || s.Kind == abi.File && (s.Mode&0o004 == 0 || contentOf(s).private)
	})
}
