package filter

import (
	"path"
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
)

// These follow Python's posixpath, which keeps what package path would clean away.

type basename struct{}

func (basename) Declare(s *sdk.Spec) { s.Doc("What follows a path's last slash.") }

func (basename) Apply(v any) (any, error) {
	p, err := input.Text(v)
	_, name := path.Split(p)
	return name, err
}

type dirname struct{}

func (dirname) Declare(s *sdk.Spec) { s.Doc("What precedes a path's last slash.") }

func (dirname) Apply(v any) (any, error) {
	p, err := input.Text(v)
	dir, _ := path.Split(p)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed, err
	}
	return dir, err
}

type splitext struct{}

func (splitext) Declare(s *sdk.Spec) { s.Doc("A path without its extension, and the extension.") }

func (splitext) Apply(v any) (any, error) {
	p, err := input.Text(v)
	_, name := path.Split(p)
	extension := path.Ext(strings.TrimLeft(name, "."))
	return []string{strings.TrimSuffix(p, extension), extension}, err
}

type pathJoin struct{}

func (pathJoin) Declare(s *sdk.Spec) {
	s.Doc("A list's parts as one path. An absolute part discards those before it.")
}

func (pathJoin) Apply(v any) (any, error) {
	if p, ok := v.(string); ok {
		return p, nil
	}
	parts, err := input.Texts(v)
	var joined []byte
	for _, part := range parts {
		if path.IsAbs(part) {
			joined = joined[:0]
		} else if len(joined) > 0 && joined[len(joined)-1] != '/' {
			joined = append(joined, '/')
		}
		joined = append(joined, part...)
	}
	return string(joined), err
}

type normpath struct{}

func (normpath) Declare(s *sdk.Spec) {
	s.Doc("A path without doubled slashes, . or needless .. parts.")
}

func (normpath) Apply(v any) (any, error) {
	p, err := input.Text(v)
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") { // POSIX keeps exactly two
		return "/" + path.Clean(p), err
	}
	return path.Clean(p), err
}
