package lookup

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// read finds a file and returns its contents, decrypted if it is vaulted.
func (c *call) read(name string) (data []byte, path string, err error) {
	if path, err = Find(c.searchPath(), "files", name); err == nil {
		c.depend(path, "")
		data, err = c.Reader.Bytes(c.Context, path)
	}
	return data, path, err
}

func unvault(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		data, _, err := c.read(term)
		return []any{string(data)}, err
	})
}

func file(c *call) ([]any, error) {
	return c.each(func(term string) ([]any, error) {
		data, _, err := c.read(term)
		text := string(data)
		if c.flag("lstrip") {
			text = strings.TrimLeftFunc(text, pystr.IsSpace)
		}
		if c.flag("rstrip") {
			text = strings.TrimRightFunc(text, pystr.IsSpace)
		}
		return []any{text}, err
	})
}

func templateOptions() []lang.Param {
	return options("template_vars", nil, "convert_data", nil, "jinja2_native", nil, "trim_blocks", nil, "lstrip_blocks", nil,
		"variable_start_string", nil, "variable_end_string", nil, "comment_start_string", nil, "comment_end_string", nil,
		"block_start_string", nil, "block_end_string", nil)
}

func template(c *call) ([]any, error) {
	scope := c.Scope
	for name, v := range c.dict("template_vars").All() {
		scope = lang.Bind(scope, value.Str(name), v)
	}
	var syntax value.Dict
	for _, p := range c.params[3:] { // convert_data and jinja2_native do nothing in Ansible 2.20 either
		if v := c.option(p.Name); v != nil {
			syntax = syntax.Set(p.Name, v)
		}
	}
	return c.each(func(term string) ([]any, error) {
		path, err := Find(c.searchPath(), "templates", term)
		if err != nil {
			return nil, err
		}
		v, err := c.Engine().RenderValue(c.Context, path, scope, syntax.Set("src", term))
		return []any{v}, err
	})
}

// table returns the text of the file that the options file and encoding name.
func (c *call) table() (text, path string, err error) {
	name := strings.NewReplacer("_", "-", "latin-", "latin", "-sig", "").Replace(strings.ToLower(c.text("encoding")))
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return "", "", problem.New("unknown encoding %q", c.text("encoding")).Fix("use a name such as utf-8, utf-16 or latin-1")
	}
	data, path, err := c.read(c.text("file"))
	if missing, ok := errors.AsType[*problem.Problem](err); ok && errors.Is(err, fs.ErrNotExist) {
		missing.Cause = fmt.Errorf("%w: No such file or directory", missing.Cause)
	} else if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data)
	}
	if text = string(data); err == nil && strings.ContainsRune(text, utf8.RuneError) {
		err = problem.At(problem.Pos{File: path}, "this is not %s text", name).Fix("set the option encoding")
	}
	return text, path, err
}
