package hostfuncs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/drover-run/drover/hostfuncs/internal/helper"
	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operations that read the controller's files. A guest names
// none of them by path: each is an argument of its task, or in a granted folder.

func init() {
	operation(waiters, (*call).inspect)
	immediate(waiters, (*call).walk)
	immediate(waiters, (*call).locate)
	immediate(actions, (*call).render)
	immediate(waiters, func(c *call, _ context.Context, op *abi.Load) error {
		data, err := c.load(&op.Content)
		if _, inMemory := c.peek(op.Content.Handle).(text); inMemory && err == nil {
			err = c.charge(len(data), false) // the reply is a copy
		}
		if err == nil {
			op.Data = data
		}
		return err
	})
}

// A controllerFile is what the handle of a file, folder or destination stands for.
type controllerFile struct {
	role abi.Type // of the argument; "" for one in a granted folder
	name string
	path string // once found
}

// resolve returns the path of the file, or of something below it.
func (f *controllerFile) resolve(c *call, below string) (path string, err error) {
	if f.path == "" {
		if f.path, err = f.find(c); err != nil {
			return "", err
		}
	}
	if below != "" && !filepath.IsLocal(below) {
		return "", fmt.Errorf("the path %q leads out of %s", below, f.path)
	}
	if path = filepath.Join(f.path, below); f.role == "" {
		return c.granted(path)
	}
	return path, nil
}

func (f *controllerFile) find(c *call) (string, error) {
	folder, name := "files", f.name
	switch f.role {
	case abi.TypeDestination:
		return c.destination(name)
	case abi.TypeTemplate:
		folder = "templates"
	case abi.TypeScript:
		words, err := helper.Words(name)
		if err != nil {
			return "", err
		}
		name = append(words, "")[0]
	}
	if name == "" {
		return "", errors.New("the file's name is empty")
	}
	path, err := c.task.Project.Find(folder, name)
	if err != nil {
		return "", &abi.Error{Code: abi.ErrNotFound.Code, Message: err.Error()}
	}
	return filepath.Abs(path)
}

func (f *controllerFile) content(c *call, below string, decrypt bool) (transport.Content, error) {
	if f.role == abi.TypeDestination {
		return nil, c.broke(rule.Handles, "it tried to read a destination")
	}
	path, err := f.resolve(c, below)
	if err != nil {
		return nil, err
	}
	return f.open(c, path, decrypt)
}

// open decrypts only arguments: a granted folder does not include the vault's key.
func (f *controllerFile) open(c *call, path string, decrypt bool) (transport.Content, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case f.role == "" || f.role == abi.TypeDestination:
		return diskFile{path, info.Size()}, nil
	}
	return c.task.Project.Content(path, decrypt)
}

func (c *call) locate(_ context.Context, op *abi.Locate) error {
	path, err := c.granted(op.Path)
	if err == nil {
		op.Handle, err = c.keep(&controllerFile{name: op.Path, path: path})
	}
	return err
}

// granted returns where a path leads, if that is inside a granted folder.
func (c *call) granted(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	path = resolveLinks(path)
	return path, c.need(onFolders, path)
}

// resolveLinks resolves as much of an absolute path as exists, so that a guest
// cannot tell a missing file outside its folders from one that is there.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path && len(path) <= maxPath {
		return filepath.Join(resolveLinks(parent), filepath.Base(path))
	}
	return path
}

const maxPath = 4096

// inspect leaves the checksum to its plan, so that another batch can run meanwhile.
func (c *call) inspect(op *abi.Inspect) (plan, error) {
	d, err := c.describe(&op.Content)
	if op.Entry = d.entry; err != nil || op.Checksum == "" {
		return plan{}, err
	}
	return plan{local: func(ctx context.Context) (err error) {
		op.Entry.Checksum, err = d.checksum(ctx, op.Checksum)
		return err
	}}, nil
}

// A description is of a controller file, or of content in memory.
type description struct {
	entry   abi.Entry
	info    fs.FileInfo       // nil unless it is on disk
	content transport.Content // nil unless it is a regular file
}

func (c *call) describe(m *abi.Content) (description, error) {
	f, isFile := c.peek(m.Handle).(*controllerFile)
	if !isFile {
		content, err := c.readable(m)
		if err != nil {
			return description{}, err
		}
		return description{entry: abi.Entry{Kind: abi.File, Size: int(content.Size())}, content: content}, nil
	}
	path, err := f.resolve(c, m.Below)
	if err != nil {
		return description{}, err
	}
	d, err := f.describe(c, path, &abi.Walk{Follow: true, Raw: m.Raw})
	if f.role == abi.TypeDestination && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
		return description{entry: abi.Entry{Path: path, Kind: abi.Absent}}, nil
	}
	return d, err
}

func (f *controllerFile) describe(c *call, path string, how *abi.Walk) (d description, err error) {
	stat := os.Lstat
	if how.Follow {
		stat = os.Stat
	}
	if d.info, err = stat(path); err != nil {
		return d, err
	}
	e := &d.entry
	*e = abi.Entry{Path: path, Kind: kindOf(d.info.Mode()), Size: int(d.info.Size()), Modified: d.info.ModTime()}
	if sys, ok := d.info.Sys().(*syscall.Stat_t); ok {
		e.Mode, e.UID, e.GID = int(sys.Mode&0o7777), int(sys.Uid), int(sys.Gid)
	}
	switch e.Kind {
	case abi.Symlink:
		e.LinkTarget, err = os.Readlink(path)
	case abi.File:
		if d.content, err = f.open(c, path, !how.Raw); err == nil {
			e.Size = int(d.content.Size())
		}
	}
	return d, err
}

func (d description) checksum(ctx context.Context, algorithm string) (string, error) {
	if d.content == nil || algorithm == "" {
		return "", nil
	}
	r, err := d.content.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	defer context.AfterFunc(ctx, func() { r.Close() })() // a large file takes seconds
	return helper.Digest(algorithm, r)
}

func kindOf(mode fs.FileMode) abi.FileKind {
	switch mode.Type() {
	case fs.ModeDir:
		return abi.Directory
	case fs.ModeSymlink:
		return abi.Symlink
	case fs.ModeNamedPipe:
		return abi.FIFO
	case fs.ModeSocket:
		return abi.Socket
	case fs.ModeDevice:
		return abi.BlockDevice
	case fs.ModeDevice | fs.ModeCharDevice:
		return abi.CharDevice
	}
	return abi.File
}

func (c *call) walk(ctx context.Context, op *abi.Walk) error {
	f, err := held[*controllerFile](c, op.Folder, "a folder")
	if err != nil {
		return err
	}
	root, err := f.resolve(c, "")
	if err != nil {
		return err
	}
	info, err := os.Stat(root)
	if err == nil {
		err = f.walk(ctx, c, op, "", []fs.FileInfo{info})
	}
	if err == nil {
		err = c.charge(len(op.Entries)*256, false)
	}
	if err != nil {
		op.Entries = nil
	}
	return err
}

// walk adds what a folder holds. A link that leads nowhere, or back to one of the
// folders above, is described as a link even if links are to be followed.
func (f *controllerFile) walk(ctx context.Context, c *call, op *abi.Walk, below string, above []fs.FileInfo) error {
	folder, err := f.resolve(c, below)
	if err != nil {
		return err
	}
	children, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, child := range children {
		if len(op.Entries) == maxEntries {
			return errTooManyEntries
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		path, how := filepath.Join(folder, child.Name()), *op
		if how.Follow && child.Type() == fs.ModeSymlink {
			target, err := os.Stat(path)
			how.Follow = err == nil && !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, target) })
		}
		name := filepath.Join(below, child.Name())
		if how.Follow {
			if path, err = f.resolve(c, name); err != nil {
				return err
			}
		}
		d, err := f.describe(c, path, &how)
		if err != nil {
			return err
		}
		d.entry.Path = name
		if d.entry.Checksum, err = d.checksum(ctx, op.Checksum); err != nil {
			return err
		}
		if op.Entries = append(op.Entries, d.entry); d.info.IsDir() {
			if err := f.walk(ctx, c, op, name, append(above, d.info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) render(ctx context.Context, op *abi.Render) error {
	f, err := held[*controllerFile](c, op.Template, "a template")
	if err != nil {
		return err
	}
	if f.role != abi.TypeTemplate {
		return c.broke(rule.Handles, "it used handle %d as a template, which it is not", op.Template)
	}
	path, err := f.resolve(c, "")
	if err != nil {
		return err
	}
	options, err := wire.DictFromGuest(op.Options, wire.NoHandles)
	if err != nil {
		return err
	}
	// With delimiters of its choosing, a guest could make code of the file's text.
	for key := range options.All() {
		if name, _ := key.(string); strings.HasSuffix(name, "_string") && !c.plugin.module.options.Builtin {
			return fmt.Errorf("only a built-in action may set %s; put it in the template's #jinja2: line", name)
		}
	}
	rendered, err := c.task.Project.Render(ctx, path, options.Set("src", f.name))
	if err == nil && op.Encoding != "" {
		rendered, err = helper.Recode(rendered, "", op.Encoding)
	}
	if err == nil {
		err = c.charge(len(rendered), true)
	}
	if err != nil {
		return err
	}
	op.Size = len(rendered)
	if op.SHA1, err = helper.Digest("sha1", strings.NewReader(rendered)); err == nil {
		op.Handle, err = c.keep(text(rendered))
	}
	return err
}
