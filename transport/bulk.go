package transport

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A run of like changes shares its processes: one mv for a folder's new files,
// one chmod for a tree. Each of them can safely be repeated, so if a run fails,
// it is done again one operation at a time, to learn which failed and why.
const (
	minBulk = 4
	maxBulk = 1000
)

// errRewound means that the batch goes on from an earlier operation.
var errRewound = errors.New("rewound")

// addBulk adds the run that ops start with, if there is one.
func (b *batch) addBulk(ops []Op) bool {
	if b.next < b.singly || len(ops) < minBulk {
		return false
	}
	ops = ops[:min(len(ops), maxBulk)]
	var text string
	switch first := ops[0].(type) {
	case *Read:
		return b.addReads(first, ops)
	case *Write, *Mkdir:
		ops, text = bulkWrite(ops)
	case *Remove:
		removes := leading(ops, func(op *Remove) string { return op.Path }, func(*Remove) bool { return true })
		ops, text = ops[:len(removes)], removeText(removes...)
	case *Change:
		like := attrsText(first.Attrs, first.Follow, "")
		var paths []string
		for _, op := range leading(ops, func(op *Change) string { return op.Path }, func(op *Change) bool { return len(op.More) == 0 && attrsText(op.Attrs, op.Follow, "") == like }) {
			paths = append(paths, anchor(op.Path))
		}
		ops, text = ops[:len(paths)], "set -- "+shell.Join(paths...)+" && "+attrsText(first.Attrs, first.Follow, `"$@"`)
	default:
		return false
	}
	if len(ops) < minBulk {
		return false
	}
	start := b.next
	b.next += len(ops)
	b.add(shell.Change|shell.Write, "{ "+text+"; } >/dev/null; _dend || return", func(ctx context.Context) error {
		reply, err := b.sh.Reply(ctx, nil, 0)
		if err != nil {
			return err
		}
		if reply.Status != 0 {
			b.next, b.singly = start, start+len(ops)
			return errRewound
		}
		for _, op := range ops {
			op.Result().Err = nil
		}
		return nil
	})
	return true
}

// leading returns the first operations that are alike and fit one command line.
func leading[T Op](ops []Op, path func(T) string, alike func(T) bool) (run []T) {
	size := 0
	for _, op := range ops {
		op, ok := op.(T)
		if !ok || !alike(op) || check(op) != nil || size > maxArguments {
			break
		}
		run, size = append(run, op), size+len(path(op))+3
	}
	return run
}

// A stage is a private folder in which one folder's new files are made ready,
// under their own names, for one mv to put them all in place.
type stage struct {
	path   string
	prints []string
	names  []string
	heirs  []string            // the names that inherit from what they replace
	attrs  map[string][]string // names, by the command that sets their attributes

	copies []string // files on the target, of which only the content is taken
	// Those that are copied anew, with their names and the times that they are to have.
	originals, anew, modified []string
}

// bulkWrite returns the leading Mkdirs and plain Writes, and their text.
func bulkWrite(ops []Op) ([]Op, string) {
	var mkdirs [][]*Mkdir // runs with the same attributes
	var stages []*stage
	byFolder, written, read := map[string]*stage{}, map[string]bool{}, map[string]bool{}
	count, names, size := 0, 0, 0
	for _, op := range ops {
		if check(op) != nil || names > maxArguments || size > maxRequest/4 {
			break
		}
		if mkdir, ok := op.(*Mkdir); ok {
			if last := len(mkdirs) - 1; last >= 0 && attrsText(mkdirs[last][0].Attrs, true, "") == attrsText(mkdir.Attrs, true, "") {
				mkdirs[last] = append(mkdirs[last], mkdir)
			} else {
				mkdirs = append(mkdirs, []*Mkdir{mkdir})
			}
			count, names = count+1, names+len(mkdir.Path)+3
			continue
		}
		write, data, ok := plainWrite(op)
		if !ok || written[write.Path] || written[write.From] || read[write.Path] {
			break
		}
		dir, name := split(write.Path)
		if byFolder[dir] == nil {
			byFolder[dir] = &stage{path: dir + temporaryName(), attrs: map[string][]string{}}
			stages, names = append(stages, byFolder[dir]), names+len(dir)+len(temporaryName())
		}
		byFolder[dir].add(name, data, write)
		written[write.Path], read[write.From] = true, true
		count, names, size = count+1, names+max(len(name), len(write.From))+4, size+len(data)
	}
	var commands []string
	for _, run := range mkdirs {
		commands = append(commands, mkdirText(run...))
	}
	return ops[:count], strings.Join(append(commands, stagingCommands(stages)...), " &&\n")
}

func stagingCommands(stages []*stage) []string {
	if len(stages) == 0 {
		return nil
	}
	var folders []string
	for _, s := range stages {
		folders = append(folders, s.path)
	}
	list := shell.Join(folders...)
	commands := []string{"_dundo=" + shell.Quote("rm -rf "+list), "mkdir -m 700 " + list}
	for _, s := range stages {
		commands = append(commands, s.commands()...)
	}
	return append(commands, "rmdir "+list, "_dundo=")
}

func plainWrite(op Op) (write *Write, data []byte, ok bool) {
	write, ok = op.(*Write)
	if !ok || write.If != nil || write.Backup || len(write.Validate) > 0 {
		return nil, nil, false
	}
	if write.From != "" {
		return write, nil, plainCopy(write)
	}
	if write.Content == nil || uploads(op) || write.Anew {
		return nil, nil, false
	}
	data, err := slurp(write.Content)
	return write, data, err == nil
}

// plainCopy reports whether a cp of many files into a stage can do op. That keeps their
// names and, for those copied anew, their times.
func plainCopy(op *Write) bool {
	_, from := split(op.From)
	_, name := split(op.Path)
	dated := op.Attrs.Mode != nil && !op.Attrs.Modified.IsZero() && op.Attrs.Accessed.IsZero()
	return strings.HasPrefix(op.From, "/") && strings.HasSuffix(op.From, name) && from == name && (!op.Anew || dated)
}

func (s *stage) add(name string, data []byte, op *Write) {
	name = shell.Quote("./" + name)
	attrs := op.Attrs
	if op.Anew {
		s.originals, s.anew = append(s.originals, op.From), append(s.anew, name)
		s.modified = append(s.modified, fmt.Sprintf("%d.%09d", attrs.Modified.Unix(), attrs.Modified.Nanosecond()))
		attrs.Modified = time.Time{}
	} else if s.heirs = append(s.heirs, name); op.From != "" {
		s.copies = append(s.copies, op.From)
	}
	set := attrsText(attrs, true, `"$@"`)
	s.prints, s.names, s.attrs[set] = append(s.prints, shell.Print(data)+" >"+name), append(s.names, name), append(s.attrs[set], name)
}

// commands are those of one subshell, whose brackets the first and the last hold.
func (s *stage) commands() []string {
	commands := append([]string{"(_dstage " + shell.Quote(s.path)}, s.prints...)
	if len(s.copies) > 0 {
		commands = append(commands, "_dfill "+shell.Join(s.copies...))
	}
	if len(s.anew) > 0 {
		commands = append(commands, "_dfillanew "+shell.Join(s.originals...),
			"_danewall "+shell.Quote(strings.Join(s.modified, "\n"))+" "+strings.Join(s.anew, " "))
	}
	commands = append(commands, "_dinheritall "+strings.Join(s.heirs, " "))
	for set, names := range s.attrs {
		commands = append(commands, "set -- "+strings.Join(names, " "), set)
	}
	return append(commands, "exec mv -f "+strings.Join(s.names, " ")+" ..)")
}
