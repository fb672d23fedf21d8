// Package parcel carries plugin modules from their authors to projects: as files, over
// HTTP, through OCI registries, and inside roles and collections. Start with [Read] or
// [Shelves.Fetch]. [Signers] judges signatures. Nothing here runs a module.
package parcel

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
)

const (
	maxModule   = 128 << 20
	maxTransfer = 5 * time.Minute
	wasmSuffix  = ".wasm"
)

// A Parcel is a module as it arrived.
type Parcel struct {
	Code      []byte
	SHA256    string
	Signature string // armored and not yet checked, or ""
	File      string // where it lies, if on this machine
	Origin    string // a source to fetch it again, without credentials; "" for a plain file
	Base      string // the name of its file there
}

func newParcel(code []byte, p Parcel) (*Parcel, error) {
	p.Code, p.SHA256 = code, Checksum(code)
	if ext := strings.ToLower(path.Ext(p.Base)); !p.isWasm() && ext != wasmSuffix && ext != hostfuncs.ScriptSuffix {
		return nil, problem.At(p.Pos(), "this is not a WebAssembly module").Fix("if it is a script, rename the file to end in %s", hostfuncs.ScriptSuffix)
	}
	return &p, nil
}

// Checksum returns a SHA-256 as a pin has it.
func Checksum(code []byte) string { return fmt.Sprintf("%x", sha256.Sum256(code)) }

// Pos is where it came from, for an error.
func (p *Parcel) Pos() problem.Pos { return problem.Pos{File: cmp.Or(p.File, p.Origin)} }

func (p *Parcel) isWasm() bool { return bytes.HasPrefix(p.Code, []byte("\x00asm")) }

// Suffix is how the name of a file that holds it should end.
func (p *Parcel) Suffix() string {
	if !p.isWasm() && strings.EqualFold(path.Ext(p.Base), hostfuncs.ScriptSuffix) {
		return hostfuncs.ScriptSuffix
	}
	return wasmSuffix
}

var versioned = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+?)[-_.]v?(\d+\.\d[\w.+-]*)$`) })

// Label returns the name and the version that its file's name gives, as in
// acme-1.0.0.wasm. Either may be "".
func (p *Parcel) Label() (name, version string) {
	name = p.Base
	if ext := path.Ext(name); strings.EqualFold(ext, p.Suffix()) {
		name = strings.TrimSuffix(name, ext)
	}
	if lockfile.IsName(name) {
		return name, ""
	}
	if parts := versioned().FindStringSubmatch(name); parts != nil && lockfile.IsName(parts[1]) {
		return parts[1], parts[2]
	}
	return "", ""
}

// Read reads the module in a file, with the signature beside it.
func Read(file string) (*Parcel, error) {
	code, err := ReadCode(file)
	if err != nil {
		return nil, err
	}
	signature, err := ReadSignature(file)
	if err != nil {
		return nil, err
	}
	return newParcel(code, Parcel{Signature: signature, File: file, Base: filepath.Base(file)})
}

// ReadCode reads only the module.
func ReadCode(file string) ([]byte, error) { return readFile(file, "a module", maxModule) }

// ReadSignature returns the signature beside a module's file, or "".
func ReadSignature(file string) (string, error) {
	text, err := readFile(file+SignatureSuffix, "a signature", maxSignature)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return cleanSignature(text), err
}

func readFile(file, what string, limit int) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAll(f, file, what, limit)
}

func readAll(r io.Reader, source, what string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("%s is larger than %d MiB, which is the limit for %s", source, limit>>20, what)
	}
	return data, err
}

func scheme(source string) string {
	if name, _, ok := strings.Cut(source, ":"); ok {
		return strings.ToLower(name)
	}
	return ""
}

// Fetch gets the module that a source names. That is a file, an http, https or oci URL,
// or a file of a role or collection, as [Shelves.Expand] names it.
func (s Shelves) Fetch(ctx context.Context, source string) (*Parcel, error) {
	ctx, cancel := context.WithTimeout(ctx, maxTransfer)
	defer cancel()
	switch scheme(source) {
	case "http", "https":
		return download(ctx, source)
	case ociScheme:
		return pull(ctx, source)
	case roleScheme, collectionScheme:
		return s.carried(source)
	}
	return Read(source)
}

// Restore gets the module with a checksum from where it once came. A registry gives it
// even if its tag has moved since.
func (s Shelves) Restore(ctx context.Context, origin, sum string) (code []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTransfer)
	defer cancel()
	if scheme(origin) == ociScheme {
		code, err = pullContent(ctx, origin, sum)
	} else if p, failure := s.Fetch(ctx, origin); failure == nil {
		code = p.Code
	} else {
		err = failure
	}
	if found := Checksum(code); err == nil && found != sum {
		return nil, problem.New("%s has changed: its SHA-256 is %s, and %s pins %s", origin, found, lockfile.Name, sum).
			Fix(`ask its author why; "drover plugin update" shows what it is now`)
	}
	return code, err
}
