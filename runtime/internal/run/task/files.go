package task

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/target/ahead"
	"github.com/drover-run/drover/transport"
)

// files are the project's, as one task finds them. It is a [hostfuncs.Project].
type files struct {
	*Evaluator
	reader *source.Reader

	mu    sync.Mutex
	fault error // the last file that could not be found or rendered
}

func (f *files) Find(folder, name string) (string, error) {
	path, _ := f.Scope.Lookup("ansible_search_path")
	return f.noting(lookup.Find(texts(path), folder, name))
}

func (f *files) Render(ctx context.Context, path string, options value.Dict) (string, error) {
	return f.noting(f.Lang.Render(ctx, path, f.Scope, options))
}

func (f *files) noting(text string, err error) (string, error) {
	if err != nil && !errors.Is(err, ahead.ErrStale) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.fault = err
	}
	return text, err
}

func (f *files) Content(path string, decrypt bool) (transport.Content, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, 32)
	if n, _ := io.ReadFull(file, head); decrypt && vault.Encrypted(head[:n]) {
		plain, err := f.reader.Bytes(f.Context, path)
		return inMemory(plain), err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return onDisk{path, info.Size()}, nil
}

// open is [os.Open] for a regular file, less the four system calls that it spends on
// finding that such a file cannot be polled.
func open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

type inMemory []byte

func (m inMemory) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(m)), nil }
func (m inMemory) Size() int64                  { return int64(len(m)) }

type onDisk struct {
	path string
	size int64
}

func (d onDisk) Open() (io.ReadCloser, error) { return open(d.path) }
func (d onDisk) Size() int64                  { return d.size }
