package output

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
)

const private fs.FileMode = 0o600

// CreateReport replaces a file only if it starts as a report does, since a slip on
// the command line could name a playbook. Only the user may read it, since it has
// what tasks printed.
func CreateReport(path, start string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !startsWith(path, start) {
		return nil, problem.New("%s exists, and is not a report", path).Fix("name another file, or remove that one")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, private)
	if err != nil {
		return nil, problem.New("cannot write the report: %w", err).Fix("name a file in a folder that you may write to")
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		_ = file.Chmod(private) // some file systems have no modes
	}
	return file, nil
}

// Claim makes sure that path can be written, and returns what fills it all at once, for the
// user alone to read. Until then there is no such file, so if the work fails or is killed,
// no earlier one can pass for its result.
func Claim(path string) (fill func([]byte) error, _ error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	fill = func(data []byte) error { return atomicfile.Write(path, data, private) }
	if err := fill(nil); err != nil {
		return nil, err
	}
	return fill, os.Remove(path)
}

func startsWith(path, start string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	found := make([]byte, len(start))
	_, err = io.ReadFull(file, found)
	return err == nil && bytes.Equal(found, []byte(start))
}
