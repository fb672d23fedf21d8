package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/seal"
)

// Seal rewrites the journals that hold values in clear, as version 1 did, and returns
// how many it has. One that cannot be sealed stays as it is, and is named in the error.
func (f Folder) Seal() (sealed int, err error) {
	ids, err := f.ids()
	for _, id := range ids {
		// No segment of version 1 can follow one of a later version.
		if run := f.glance(id); run == nil || run.Version != 1 {
			continue
		}
		box, noKey := f.Keys.NewBox()
		if noKey != nil {
			return sealed, noKey
		}
		if fault := f.convert(id, box); fault != nil {
			err = errors.Join(err, problem.Locate(problem.Pos{File: f.path(id)}, fault))
		} else {
			sealed++
		}
	}
	return sealed, err
}

func (f Folder) convert(id string, box *seal.Box) error {
	old, err := f.hold(id)
	if err != nil {
		return err
	}
	defer old.Close()
	info, err := old.Stat()
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(old.Name()), ".sealing-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	err = convertLines(temp, old, box)
	if err := errors.Join(err, temp.Chmod(info.Mode().Perm()&whole), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), old.Name())
}

func convertLines(to io.Writer, from io.Reader, box *seal.Box) error {
	out, lines := bufio.NewWriter(to), bufio.NewReader(from)
	for clear := true; ; {
		text, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return out.Flush() // a reader passes over a last line without an end
		} else if err != nil {
			return err
		}
		var h Header
		if is(text, isRun) && json.Unmarshal(text, &h) == nil {
			if clear = h.Version == 1; clear {
				h.Version, h.Key, h.Converted, h.Options = version, box.Key, true, h.optionNames()
				text = line{}.object(box, isRun, fieldsOf(h))
			}
		} else if clear && len(text) > 1 {
			text = convertLine(text, box)
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
}

func convertLine(text []byte, box *seal.Box) line {
	var fields map[string]json.RawMessage
	var kind string
	if json.Unmarshal(text, &fields) != nil || json.Unmarshal(fields["is"], &kind) != nil || audit[kind] == nil {
		return line("{\n") // as torn as it was, without what it held
	}
	return line{}.object(box, kind, fields)
}
