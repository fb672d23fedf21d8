// Package content is about what goes into a file that an action writes whole, on a
// target of any platform: where that comes from, and how it differs from the old.
package content

import (
	"errors"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A Source is something to place. Its Path is the name that it takes in a directory.
type Source struct {
	abi.Entry
	Content abi.Content // or else
	Remote  string      // a path on the target
}

// Text has no name, and for a mode to preserve, that of a private file.
func Text(text string) Source {
	return Source{Entry: abi.Entry{Checksum: sdk.SHA1(text), Size: len(text), Mode: 0o600}, Content: abi.Content{Data: text}}
}

// diffLimit is the size of the largest file whose difference is shown.
const diffLimit = 104448

// Old returns the operation that reads a file for [Source.Diff].
func Old(path string) *abi.Read { return &abi.Read{Path: path, Limit: diffLimit} }

// Diff adds to r how the source differs from the file at path, which was read as old.
func (s Source) Diff(h *sdk.Host, r *sdk.Result, path string, old *abi.Read) error {
	load, read := abi.Load{Content: s.Content}, abi.Read{Path: s.Remote}
	var op abi.Op = &load
	if s.Remote != "" {
		op = &read
	}
	if s.Size <= diffLimit {
		if err := h.Do(op); err != nil {
			return err
		}
	}
	diff := abi.DictOf("before_header", path, "after_header", path)
	side := func(key, prefix, text string, tooLarge bool) {
		switch {
		case tooLarge:
			diff.Set(prefix+"_larger", diffLimit)
		case strings.Contains(text, "\x00"):
			diff.Set(prefix+"_binary", 1)
		default:
			diff.Set(key, text)
		}
	}
	side("before", "dst", old.Data, errors.Is(old.Err, abi.ErrTooLarge))
	side("after", "src", load.Data+read.Data, s.Size > diffLimit)
	diffs, _ := r.At("diff").([]abi.Dict)
	r.Set("diff", append(diffs, diff))
	return nil
}
