package files

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// An Editor replaces files. Declare binds its arguments; an action that has no
// such arguments sets the fields itself.
type Editor struct {
	Attrs
	Backup   bool
	Validate string // a command line, with %s for the new file
	NoFollow bool   // replace a link, not the file that it points to. The attributes never reach that file
	OnLink   bool   // write through a link, but give the attributes to the link itself, which has no mode
	Parents  *Attrs // if set, a new file's missing folders are made, with this owner, group and mode
}

// Declare declares the attribute arguments, backup and validate.
func (e *Editor) Declare(s *sdk.Spec) {
	e.Attrs.Declare(s)
	s.Bool(&e.Backup, "backup", "Keep the old file beside the new one, under a name with the time in it.")
	s.String(&e.Validate, "validate", "A command that must accept the new file before it replaces the old. %s stands for its path. No shell is involved, but ~ and $NAME are expanded.")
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
	write.Expand = true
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
	Change         Change    // of the attributes
	Stdout, Stderr string    // of validate
	Entry          abi.Entry // the path as it is now, which may be a link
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
	if err := e.Foresee(h); err != nil {
		return Edited{}, err
	}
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
	seen := sighting{path: path, file: node, self: node, old: Text{read.Data, node.Exists()}, sha1: read.SHA1}
	text, err := transform(seen.old)
	if err != nil || !seen.old.Exists && !text.Exists {
		return Edited{Entry: probe.Entry}, err
	}
	if seen.linked() {
		link := e.Probe(path, false)
		if err := h.Do(Ops(link)...); err != nil {
			return Edited{}, err
		}
		seen.self = link.Node()
		if e.NoFollow && seen.old.Exists && text != seen.old {
			if seen.owners, err = Owners(h, node.Entry); err != nil {
				return Edited{}, err
			}
		}
	}
	p, err := e.plan(seen, text)
	if err != nil {
		return Edited{}, err
	}
	done := Edited{Content: text != seen.old, Attrs: seen.old.Exists && text.Exists && p.change.Needed(), Change: p.change, Entry: seen.self.Entry}
	if len(p.ops) > 0 {
		after := abi.Stat{Path: path}
		if err := e.Commit(h, append(p.ops, &after)...); err != nil {
			return Edited{}, err
		}
		if done.Entry = cmp.Or(after.Entry, done.Entry); p.write != nil {
			done.Stdout, done.Stderr = p.write.Stdout, p.write.Stderr
		}
		if done.Backup, err = backupAt(h, p.write, path); err != nil {
			return Edited{}, err
		}
	}
	r.Changed = r.Changed || done.Content || done.Attrs
	if h.Diff && done.Content {
		r.Diff(path+" (content)", seen.old.Data, text.Data)
	}
	if h.Diff && done.Attrs {
		r.Diff(path+" (file attributes)", p.change.Before, p.change.After)
	}
	return done, nil
}

// A sighting is what an edit finds. Unless the path is a link, file and self are the same.
type sighting struct {
	path       string
	file, self Node
	old        Text
	sha1       string
	owners     abi.Attrs // of file, if its text is to replace the link
}

func (s sighting) linked() bool { return s.file.LinkTarget != "" }

// An editPlan makes an edit in one round trip.
type editPlan struct {
	ops    []abi.Op
	write  *abi.Write // nil if the content stays
	change Change
}

func (e *Editor) plan(seen sighting, text Text) (p editPlan, err error) {
	file, rewritten := seen.file, text != seen.old
	if !file.Exists() {
		file = file.Fresh(abi.File)
	}
	replacesLink := seen.linked() && e.NoFollow && rewritten
	if replacesLink {
		file.Path = seen.path
	}
	subject := file
	if seen.linked() && !replacesLink && (e.OnLink || e.NoFollow) {
		subject = seen.self
	}
	if p.change, err = e.Plan(subject); err != nil || !rewritten {
		p.ops = p.change.Ops()
		return p, err
	}
	if !replacesLink && (file.Kind == abi.CharDevice || file.Kind == abi.BlockDevice) {
		return p, sdk.Errorf("%s is a device, which an edit would replace by a file", file.Path).Fix("name a regular file, or remove the link to the device first")
	}
	atWrite, rest := p.change, p.change.Rest()
	switch {
	case subject.Kind == abi.Symlink:
		atWrite, rest = Change{Path: file.Path}, p.change.Ops()
	case replacesLink && seen.old.Exists:
		// The file is as private as the one whose text it takes. Only root can give it away.
		atWrite = Change{Path: file.Path, Attrs: abi.Attrs{Mode: cmp.Or(p.change.Attrs.Mode, new(file.Mode&0o777))}}
		owners := seen.owners.Owner + ":" + seen.owners.Group
		given := func(_ *sdk.Host, path string) (abi.Op, error) {
			return &abi.Change{Path: path, Attrs: seen.owners}, nil
		}
		give := Scripted(Script(sdk.Quote("chown", owners, Operand(file.Path))+" 2>/dev/null; true"), file.Path, given, "chown", owners)
		rest = append([]abi.Op{give}, p.change.Ops()...)
	}
	if p.write, err = e.Write(atWrite); err != nil {
		return p, err
	}
	p.write.Content.Data, p.write.If = text.Data, &abi.Unchanged{}
	if seen.old.Exists {
		p.write.If.SHA1 = seen.sha1
	} else if e.Parents != nil {
		folders, err := e.Parents.Plan(Node{Entry: abi.Entry{Path: Dir(file.Path)}}.Fresh(abi.Directory))
		if err != nil {
			return p, err
		}
		p.ops = append(p.ops, &abi.Mkdir{Path: folders.Path, Attrs: folders.Attrs})
	}
	if !text.Exists && seen.linked() && !e.Backup {
		p.ops = []abi.Op{&abi.Remove{Path: seen.path}} // only the link goes, so no text can be lost
		return p, nil
	} else if !text.Exists {
		// The write proves that no one added to the file, and makes the backup.
		p.write.Content.Data, p.write.Validate = seen.old.Data, nil
		rest = []abi.Op{&abi.Remove{Path: seen.path}}
	}
	p.ops = append(append(p.ops, p.write), rest...)
	return p, nil
}

// backupAt returns the backup that write made, if any. One that was made at the end
// of the link path is first moved beside that link.
func backupAt(h *sdk.Host, write *abi.Write, path string) (string, error) {
	if write == nil || write.BackupPath == "" {
		return "", nil
	}
	backup := path + strings.TrimPrefix(write.BackupPath, write.Path)
	if backup == write.BackupPath {
		return backup, nil
	}
	move := abi.Exec{Utility: true, Argv: []string{"mv", Operand(write.BackupPath), Operand(backup)}}
	move.Intent, move.Incidental = "move the backup beside "+sdk.Quote(path), true
	return backup, cmp.Or(Apply(h, &move), foresee.Tell(h, abi.Foresee{Touches: []string{backup}}))
}
