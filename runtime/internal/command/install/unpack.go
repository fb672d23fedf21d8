package install

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/drover-run/drover/internal/problem"
)

// The most that one archive may hold.
const (
	maxBytes   = 2 << 30
	maxEntries = 500_000
)

func unpackGzip(archive io.Reader, dir string) (commit string, err error) {
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return "", problem.New("it is not a .tar.gz archive: %w", err).Fix("check its address; for a repository, begin that with git+")
	}
	return unpack(plain, dir)
}

// unpack reads a tar archive to its end, and writes nothing outside dir. It returns the
// commit that git made the archive from, if it did.
func unpack(archive io.Reader, dir string) (commit string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	limited := &io.LimitedReader{R: archive, N: maxBytes}
	entries, size := tar.NewReader(limited), int64(0)
	for range maxEntries {
		h, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, limited) // a checksum comes last
			if err == nil && limited.N > 0 {
				return commit, nil
			}
		}
		if err == nil && h != nil {
			size += h.Size
		}
		if limited.N == 0 || size > maxBytes {
			break
		}
		if err == nil && h.Typeflag == tar.TypeXGlobalHeader {
			commit = h.PAXRecords["comment"]
		} else if err == nil {
			err = unpackEntry(root, h, entries)
		}
		if _, told := errors.AsType[*problem.Problem](err); told {
			return "", err
		} else if err != nil {
			return "", problem.New("its archive cannot be unpacked: %w", err).Fix("try again, or check the archive")
		}
	}
	return "", problem.New("its archive holds more than %d files or %d GiB, which are the limits", maxEntries, maxBytes>>30)
}

func unpackEntry(root *os.Root, h *tar.Header, content io.Reader) error {
	name := path.Clean(h.Name)
	if !filepath.IsLocal(name) {
		return problem.New("its archive has the path %q, which leads outside it", h.Name).Fix("do not trust this archive")
	}
	if h.Typeflag == tar.TypeDir {
		return root.MkdirAll(name, 0o777)
	}
	if _, err := root.Lstat(path.Dir(name)); err != nil {
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
	}
	switch h.Typeflag {
	case tar.TypeSymlink:
		return root.Symlink(h.Linkname, name)
	case tar.TypeLink:
		return root.Link(h.Linkname, name)
	case tar.TypeReg:
		return writeFile(root, name, fs.FileMode(h.Mode), content)
	}
	return problem.New("its archive has %q, which is neither a file, a folder nor a link", h.Name).Fix("do not trust this archive")
}

// writeFile keeps of mode only whether the file can be run.
func writeFile(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	perm := fs.FileMode(0o666)
	if mode&0o100 != 0 {
		perm = 0o777
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}
