// Package realpath finds where a path on a target leads, as its kernel would, from
// descriptions of single names.
//
// It does no I/O. [View.Resolve] takes a name that it has not been told of for a plain folder,
// and notes it. So resolve all paths, [View.Learn] what is [View.Unknown], and repeat until
// nothing is: that takes one round, and one more for each link on the way.
package realpath

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// MaxBytes is below every system's limit on a path. Past that limit a link would seem to
// be absent, although a shorter way through other links still reaches it.
const MaxBytes = 1000

const maxLinks = 40 // as in Linux

var (
	errLong = fmt.Errorf("its real path is longer than %d bytes, which is the limit", MaxBytes)
	errLoop = errors.New("too many levels of symbolic links")
	errProc = errors.New("it passes through a link in /proc, whose text need not be where it leads")
)

// A View is what is known of a target's files at one moment. The zero View knows nothing.
type View struct {
	known   map[string]answer
	unknown []string
}

type answer struct {
	entry abi.Entry
	err   error
}

// Unknown returns the paths that were guessed at since it was last called.
func (v *View) Unknown() []string {
	unknown := v.unknown
	v.unknown = nil
	return unknown
}

// Learn takes the answer to a stat that does not follow links.
func (v *View) Learn(name string, entry abi.Entry, err error) {
	if v.known == nil {
		v.known = map[string]answer{}
	}
	entry.Path = name
	v.known[name] = answer{entry, err}
}

func (v *View) at(name string) (abi.Entry, error) {
	if len(name) > MaxBytes {
		return abi.Entry{}, errLong
	}
	if _, ok := v.known[name]; !ok {
		v.Learn(name, abi.Entry{Kind: abi.Directory}, nil)
		v.unknown = append(v.unknown, name)
	}
	a := v.known[name]
	return a.entry, a.err
}

// Resolve describes what an absolute path names. The entry's Path has no link in it, unless
// that is its last name and follow is false. Missing names count as folders yet to be made.
func (v *View) Resolve(name string, follow bool) (abi.Entry, error) {
	here, rest := "/", strings.TrimRight(name, "/")
	for links := 0; rest != ""; {
		var first string
		first, rest, _ = strings.Cut(rest, "/")
		next := path.Join(here, first)
		if len(next) <= len(here) { // it is empty, . or ..
			here = next
			continue
		}
		switch entry, err := v.at(next); {
		case err != nil:
			return abi.Entry{}, err
		case entry.Kind != abi.Symlink || rest == "" && !follow:
			here = next
		case strings.HasPrefix(next, "/proc/"):
			return abi.Entry{}, errProc
		case links == maxLinks:
			return abi.Entry{}, errLoop
		default:
			if links++; path.IsAbs(entry.LinkTarget) {
				here = "/"
			}
			rest = strings.TrimRight(entry.LinkTarget+"/"+rest, "/")
		}
	}
	if here == "/" {
		return abi.Entry{Path: here, Kind: abi.Directory}, nil
	}
	return v.at(here)
}
