package hostfuncs

import (
	"path"
	"strings"

	"github.com/drover-run/drover/internal/confine"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file says what each operation does with its paths, as far as confinement cares.

// A use is one path of an operation.
type use struct {
	path string
	way  way
}

// A way is a set of things that an operation does with a path. With none, it touches only
// that name in its folder.
type way uint8

const (
	follows way = 1 << iota // through a link at its end
	opens                   // reads or alters the file itself, which other names may share
	lists                   // sees its children, and not itself
	walks                   // sees all that is below it
	removes                 // with all that is below it
	makes                   // with its missing parents
	backsUp                 // to a name beside it
)

func (w way) when(so bool) way {
	if so {
		return w
	}
	return 0
}

// usesOf takes an operation as a guest sends it, or as a session gets it.
func usesOf(op transport.Op) []use {
	switch op := op.(type) {
	case *transport.Read:
		return usesOf(&op.Read)
	case *transport.List:
		return usesOf(&op.List)
	case *transport.Write:
		return usesOf(&op.Write)
	case *abi.Stat:
		return []use{{op.Path, follows.when(op.Follow) | opens.when(op.Checksum != "")}}
	case *abi.Read:
		return []use{{op.Path, follows | opens}}
	case *abi.Fetch:
		return []use{{op.Path, follows | opens}}
	case *abi.List:
		if op.After == 0 {
			return []use{{op.Path, follows | lists | walks.when(op.Depth != 1)}}
		}
	case *abi.Glob:
		return []use{{path: op.Pattern}} // and each match is judged
	case *abi.Write:
		uses := []use{{op.Path, backsUp.when(op.Backup)}}
		if op.Backup || op.If != nil {
			uses = append(uses, use{op.Path, follows | opens})
		}
		if op.From != "" {
			uses = append(uses, use{op.From, follows | opens})
		}
		return uses
	case *abi.Mkdir:
		return []use{{op.Path, follows | makes}}
	case *abi.Remove:
		return []use{{op.Path, removes}}
	case *abi.Link:
		return []use{{path: op.Path}} // its target is judged from the folder that it really is in
	case *abi.Change:
		uses := []use{{op.Path, follows.when(op.Follow) | opens}}
		for _, more := range op.More {
			uses = append(uses, use{more, uses[0].way})
		}
		return uses
	}
	return nil
}

// lacks returns the pattern that paths would need for u to be at a clean path, or "".
func (u use) lacks(paths confine.Paths, at string) string {
	switch {
	case u.way&walks != 0:
		if !paths.HoldTree(at) {
			return path.Join(at, "**")
		}
	case u.way&lists != 0:
		if children := path.Join(at, "*"); !paths.Hold(children) {
			return children
		}
	case !paths.Hold(at):
		return at
	case u.way&backsUp != 0 && !paths.Hold(at+".*~"):
		return at + ".*~"
	}
	return ""
}

// ways returns each way in which the target may take u. A final slash makes most of its
// programs follow a link, but not all.
func (u use) ways() []use {
	if strings.HasSuffix(u.path, "/") && u.way&follows == 0 {
		return []use{u, {u.path, u.way | follows}}
	}
	return []use{u}
}
