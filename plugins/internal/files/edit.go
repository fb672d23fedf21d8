package files

import (
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// An Editor replaces files. Declare binds its arguments; an action that has no
// such arguments sets the fields itself.
type Editor struct {
	Attrs
	Backup   bool
	Validate string // a command line, with %s for the new file
	NoFollow bool   // replace a link, not the file that it points to
	Parents  *Attrs // if set, a new file's missing folders are made, with this owner, group and mode
}

// Declare declares the attribute arguments, backup and validate.
func (e *Editor) Declare(s *sdk.Spec) {
	e.Attrs.Declare(s)
	s.Bool(&e.Backup, "backup", "Keep the old file beside the new one, under a name with the time in it.")
	s.String(&e.Validate, "validate", "A command that must accept the new file before it replaces the old. %s stands for its path. No shell is involved.")
}

// Write returns the operation that replaces path and makes change. The caller
// sets its content.
func (e *Editor) Write(change Change) (*abi.Write, error) {
	write := &abi.Write{Path: change.Path, Attrs: change.Attrs, Backup: e.Backup, Unsafe: e.UnsafeWrites}
	if e.Validate == "" {
		return write, nil
	}
	if !strings.Contains(e.Validate, "%s") {
		return nil, sdk.Errorf("validate must contain %%s: %s", e.Validate).Fix("put %s where the command takes the file to check")
	}
	var err error
	write.Validate, err = sdk.Split(e.Validate)
	return write, err
}

// Text is the state of a text file.
type Text struct {
	Data   string
	Exists bool
}

// Edited says what an edit did, or in check mode would do.
type Edited struct {
	Content, Attrs bool      // which of them changed
	Backup         string    // the old file's copy, if one was made
	Entry          abi.Entry // the file as it is now
}

// ErrDirectory is the code of an attempt to edit a directory.
var ErrDirectory = &abi.Error{Code: "directory"}

// editAttempts bounds how often an edit starts again. Each lost attempt is
// another writer's success, so at least this many can share a file.
const editAttempts = 1000

// Edit reads path, and replaces it by what transform returns: it is deleted if
// that does not exist. If another writer comes between, it starts again, so
// transform may run several times. Edit honours check mode, and sets r's changed
// and diff. It takes one round trip, and a second if anything changes.
func (e *Editor) Edit(h *sdk.Host, r *sdk.Result, path string, transform func(old Text) (Text, error)) (Edited, error) {
	for attempt := 1; ; attempt++ {
		done, err := e.attempt(h, r, path, transform)
		if !errors.Is(err, abi.ErrConflict) {
			return done, err
		}
		if attempt == editAttempts {
			return done, sdk.Errorf("%s changed under each of %d attempts to edit it", path, attempt).
				Fix("stop whatever keeps writing to it")
		}
		// Writers that all try again at once would all collide again.
		h.Sleep(rand.N(time.Duration(1<<min(attempt, 8)) * 4 * time.Millisecond))
	}
}

func (e *Editor) attempt(h *sdk.Host, r *sdk.Result, path string, transform func(Text) (Text, error)) (Edited, error) {
	probe, read := e.Probe(path, true), abi.Read{Path: path}
	err := h.Do(append(Ops(probe), &read)...)
	node := probe.Node()
	switch {
	case node.Kind == abi.Directory:
		return Edited{}, &abi.Error{Code: ErrDirectory.Code, Message: "Path " + path + " is a directory !", Remedy: "name a file"}
	case probe.Err != nil:
		return Edited{}, probe.Err
	case node.Exists() && errors.Is(read.Err, abi.ErrNotFound), !node.Exists() && read.Err == nil:
		return Edited{}, abi.ErrConflict // it came or went between the two looks
	case node.Exists() && err != nil:
		return Edited{}, err
	}
	old := Text{read.Data, node.Exists()}
	text, err := transform(old)
	if err != nil || !old.Exists && !text.Exists {
		return Edited{Entry: probe.Entry}, err
	}
	if !old.Exists {
		node = node.Fresh(abi.File)
	}
	change, err := e.Plan(node)
	if err != nil {
		return Edited{}, err
	}
	done := Edited{Content: text != old, Attrs: old.Exists && text.Exists && change.Needed()}
	if !h.Check && (done.Content || done.Attrs) {
		if done.Content && e.NoFollow {
			change.Path = path
		}
		if done.Backup, err = e.commit(h, old, text, read.SHA1, change, &probe.Stat); err != nil {
			return Edited{}, err
		}
	}
	done.Entry = probe.Entry
	r.Changed = r.Changed || done.Content || done.Attrs
	if h.Diff && done.Content {
		r.Diff(path+" (content)", old.Data, text.Data)
	}
	if h.Diff && done.Attrs {
		r.Diff(path+" (file attributes)", change.Before, change.After)
	}
	return done, nil
}

// commit makes an edit in one round trip, which ends with after.
func (e *Editor) commit(h *sdk.Host, old, text Text, sha1 string, change Change, after *abi.Stat) (backup string, err error) {
	if text == old {
		return "", Apply(h, append(change.Ops(), after)...)
	}
	write, err := e.Write(change)
	if err != nil {
		return "", err
	}
	write.Content.Data, write.If = text.Data, &abi.Unchanged{}
	var ops []abi.Op
	if old.Exists {
		write.If.SHA1 = sha1
	} else if e.Parents != nil {
		folders, err := e.Parents.Plan(Node{Entry: abi.Entry{Path: Dir(change.Path)}}.Fresh(abi.Directory))
		if err != nil {
			return "", err
		}
		ops = append(ops, &abi.Mkdir{Path: folders.Path, Attrs: folders.Attrs})
	}
	if text.Exists {
		ops = append(append(ops, write), change.Rest()...)
	} else {
		// The write proves that no one added to the file, and makes the backup.
		write.Content.Data, write.Validate = old.Data, nil
		ops = append(ops, write, &abi.Remove{Path: after.Path})
	}
	err = Apply(h, append(ops, after)...)
	return write.BackupPath, err
}
