package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyini"
)

const maxFile = 4 << 20

// find returns the file that variable names, or else the first that exists of
// name in the current folder and the others.
func (l *loader) find(variable, name string, others ...string) string {
	here := l.input("")
	var candidates []string
	if named := here.resolve(l.Getenv(variable)); named != "" {
		if info, err := os.Stat(named); err == nil && info.IsDir() {
			named = filepath.Join(named, name)
		}
		if isFile(named) {
			return named
		}
		if named != os.DevNull {
			l.warn("%s names %s, which is not a file", variable, named)
		}
	}
	local := filepath.Join(l.Dir, name)
	if info, err := os.Stat(l.Dir); err == nil && info.Mode()&0o002 == 0 {
		candidates = append(candidates, local)
	} else if isFile(local) {
		// Anyone could have put it there, and it can name programs to run.
		l.warn("%s is not read, because anyone may write to its folder: run chmod o-w on the folder, or set %s", local, variable)
	}
	for _, other := range others {
		candidates = append(candidates, here.resolve(other))
	}
	for _, candidate := range candidates {
		if isFile(candidate) {
			return candidate
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", problem.At(problem.Pos{File: path}, "%w", cause(err))
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if err == nil && len(data) > maxFile {
		err = errors.New("it is larger than 4 MiB, the limit for a file of settings")
	}
	return string(data), problem.Locate(problem.Pos{File: path}, cause(err))
}

func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// An iniValue is one key of ansible.cfg.
type iniValue struct {
	text string
	pos  problem.Pos
}

// readINI returns a file's values by "section.key". [DEFAULT] fills in every other section.
func readINI(path string) (map[string]iniValue, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	file, err := pyini.Dialect{InlineComments: true, LooseSections: true}.Parse(path, content)
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		switch {
		case errors.Is(p, pyini.ErrNoSection):
			p.Fix("put [defaults] on a line above it")
		case errors.Is(p, pyini.ErrNoValue):
			p.Fix(`write it as "name = value", or start it with "#"`)
		}
		return nil, p
	}
	values := map[string]iniValue{}
	for section := range file.Sections() {
		options, _ := file.Options(section)
		for _, o := range options {
			values[strings.ToLower(section)+"."+o.Key] = iniValue{strings.TrimSpace(o.Value), problem.Pos{File: path, Line: o.Line}}
		}
	}
	return values, nil
}

func describeKey(key string) string {
	section, name, _ := strings.Cut(key, ".")
	return "[" + section + "] " + name
}

// readTOML returns drover.toml's values as the texts that ansible.cfg would hold.
func readTOML(path string) (map[string][]string, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if _, err := toml.Decode(content, &document); err != nil {
		pos, message := problem.Pos{File: path}, err.Error()
		if e, ok := errors.AsType[toml.ParseError](err); ok {
			pos.Line, message = e.Position.Line, e.Message
		}
		return nil, problem.At(pos, "invalid TOML: %s", message).Fix(`write each setting once, as name = value, with text in "quotes"`)
	}
	delete(document, "grants")    // the plugin store reads that table
	delete(document, "callbacks") // and this one may hold templates, so the project reads it
	values := map[string][]string{}
	for name, v := range document {
		elements, isArray := v.([]any)
		if !isArray {
			elements = []any{v}
		}
		texts := []string{}
		for _, element := range elements {
			switch element.(type) {
			case string, int64, float64, bool:
				texts = append(texts, fmt.Sprint(element))
			default:
				return nil, problem.At(problem.Pos{File: path}, "%s is not a setting with a plain value", name).
					Fix("write settings at the top of the file, under no [section]")
			}
		}
		values[name] = texts
	}
	return values, nil
}
