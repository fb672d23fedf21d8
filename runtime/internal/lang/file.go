package lang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

const byteOrderMark = "\ufeff"

// Render gives the text of the template file at path. The options are those of
// the template action that concern syntax, such as trim_blocks, and src and dest.
func (e *Engine) Render(ctx context.Context, path string, s Scope, options value.Dict) (string, error) {
	v, err := e.RenderValue(ctx, path, s, options)
	switch {
	case err != nil || v == nil:
		return "", err
	case v == Omit:
		return "", problem.At(problem.Pos{File: path}, "the whole template is omit, so it has no text")
	}
	text, err := value.Text(v)
	return text, problem.Locate(problem.Pos{File: path}, err)
}

// RenderValue is [Engine.Render] for the template lookup: a file that prints one
// value gives that value, not its text.
func (e *Engine) RenderValue(ctx context.Context, path string, s Scope, options value.Dict) (any, error) {
	whole := problem.Pos{File: path}
	syntax, err := syntaxOptions(options)
	if err != nil {
		return nil, problem.Locate(whole, err)
	}
	data, err := e.options.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	text := string(data)
	// A byte order mark is part of the output, but must not hide the header.
	mark := ""
	if strings.HasPrefix(text, byteOrderMark+jinja.Header) {
		mark, text = byteOrderMark, text[len(byteOrderMark):]
	}
	if !hasTags(text, syntax) {
		return text, nil
	}
	r := e.start(ctx, &fileScope{Scope: s, ctx: ctx, engine: e, path: path, src: cmp.Or(options.At("src"), any(path)), dest: options.At("dest")})
	r.folder = filepath.Dir(path)
	var v any
	u, err := e.files.compile(e, path, text, syntax)
	if err == nil {
		v, err = r.unit(u)
	}
	if err == nil {
		v, err = r.force(v, forStorage)
	}
	if text, ok := v.(string); ok {
		v = mark + text
	}
	if err = r.finish(nil, err); err != nil {
		return nil, problem.Locate(whole, err)
	}
	return v, nil
}

func syntaxOptions(given value.Dict) (jinja.Options, error) {
	o := jinja.Defaults()
	for key, v := range given.All() {
		name := value.Str(key)
		switch {
		case v == nil || name == "src" || name == "dest":
			continue
		case name == "newline_sequence": // YAML's single quotes leave the escapes as they are
			v = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value.Str(v))
		case strings.HasSuffix(name, "_blocks"):
			if flag, ok := value.Bool(v); ok {
				v = flag
			}
		}
		if err := o.Set(name, v); err != nil {
			return o, err
		}
	}
	return o, nil
}

// A fileCache compiles each file once, and again only if it changes.
type fileCache struct{ files sync.Map } // of fileKey to *compiledFile

type fileKey struct {
	path    string
	options jinja.Options
}

type compiledFile struct {
	text    string
	compile func() (*unit, error)
}

func (c *fileCache) compile(e *Engine, path, text string, options jinja.Options) (*unit, error) {
	key := fileKey{path, options}
	cached, _ := c.files.Load(key)
	file, _ := cached.(*compiledFile)
	if file == nil || file.text != text {
		file = &compiledFile{text, sync.OnceValues(func() (*unit, error) {
			return e.compileJinja(&source{text: text, pos: problem.Pos{File: path}, file: true}, options)
		})}
		c.files.Store(key, file)
	}
	return file.compile()
}

// A notFoundError is what "ignore missing" ignores.
type notFoundError struct{ names, folders []string }

func (e *notFoundError) Error() string {
	return fmt.Sprintf("the template %s was not found in %s", strings.Join(e.names, " or "), strings.Join(e.folders, ", "))
}

// load compiles the file that p names, or the first that exists of a list.
func (r *run) load(p *program) (*unit, error) {
	v, err := r.eval(p)
	if err == nil {
		v, err = r.force(v, forStorage)
	}
	if err != nil {
		return nil, err
	}
	names, isList := v.([]any)
	if !isList {
		names = []any{v}
	}
	missing := &notFoundError{}
	for _, name := range names {
		name, ok := name.(string)
		if !ok {
			return nil, fmt.Errorf("a template's name must be a string, not %s", value.Repr(v))
		}
		if u, ok := r.loaded[name]; ok {
			return u, nil
		}
		if missing.folders, err = r.searchPath(); err != nil {
			return nil, err
		}
		if u, err := r.search(missing.folders, name); u != nil || err != nil {
			return u, err
		}
		missing.names = append(missing.names, name)
	}
	return nil, missing
}

// search gives nil if none of folders has name. As in Jinja, a name cannot lead out of them.
func (r *run) search(folders []string, name string) (*unit, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return nil, nil
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		data, err := r.engine.options.ReadFile(r.ctx, path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		options := *r.doc.options
		options.RawStrings, options.NoHeader = false, true
		u, err := r.engine.files.compile(r.engine, path, string(data), options)
		if err != nil {
			return nil, err
		}
		if r.loaded == nil {
			r.loaded = map[string]*unit{}
		}
		r.loaded[name] = u
		return u, nil
	}
	return nil, nil
}

func (r *run) searchPath() ([]string, error) {
	var roots, folders []string
	for _, name := range []string{"ansible_search_path", "playbook_dir"} {
		v, _ := r.scope.Lookup(name)
		v, err := r.force(v, forStorage)
		if err != nil {
			return nil, err
		}
		if list, ok := v.([]any); ok {
			for _, root := range list {
				roots = append(roots, value.Str(root))
			}
		} else if v != nil {
			roots = append(roots, value.Str(v))
		}
	}
	if r.folder != "" || roots == nil {
		roots = append(roots, filepath.Clean(r.folder))
	}
	for _, root := range roots {
		if !slices.Contains(folders, root) {
			folders = append(folders, filepath.Join(root, "templates"), root)
		}
	}
	return folders, nil
}
