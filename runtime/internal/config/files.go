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

// readINI returns a file's values by "section.key", in the dialect of Python's
// configparser: only ";" starts a comment after a value, an indented line goes
// on with the value before it, and [DEFAULT] fills in every other section.
func readINI(path string) (map[string]iniValue, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	values := map[string]iniValue{}
	var sections []string
	var section, key string
	var keyIndent int
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	for i, raw := range strings.Split(content, "\n") {
		pos := problem.Pos{File: path, Line: i + 1}
		line := strings.TrimSpace(withoutComment(raw))
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		switch end := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#':
		case key != "" && indent > keyIndent:
			values[key] = iniValue{strings.TrimSpace(values[key].text + "\n" + line), values[key].pos}
		case line[0] == '[' && strings.Contains(line, "]"):
			section, key = strings.ToLower(strings.TrimSpace(line[1:strings.Index(line, "]")])), ""
			sections = append(sections, section)
		case end < 1:
			return nil, problem.At(pos, "this line is neither a [section] nor a setting").Fix(`write it as "name = value", or start it with "#"`)
		case section == "":
			return nil, problem.At(pos, "this setting is in no section").Fix("put [defaults] on a line above it")
		default:
			key, keyIndent = section+"."+strings.ToLower(strings.TrimSpace(line[:end])), indent
			if first, ok := values[key]; ok {
				return nil, problem.At(pos, "%s is already set on line %d", describeKey(key), first.pos.Line).Fix("keep one of the two")
			}
			values[key] = iniValue{strings.TrimSpace(line[end+1:]), pos}
		}
	}
	spreadDefaults(values, sections)
	return values, nil
}

func withoutComment(line string) string {
	for i := range len(line) {
		if line[i] == ';' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			return line[:i]
		}
	}
	return line
}

func spreadDefaults(values map[string]iniValue, sections []string) {
	shared := map[string]iniValue{}
	for key, v := range values {
		if name, ok := strings.CutPrefix(key, "default."); ok {
			shared[name] = v
		}
	}
	for name, v := range shared {
		for _, section := range sections {
			if _, ok := values[section+"."+name]; !ok {
				values[section+"."+name] = v
			}
		}
	}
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
	delete(document, "grants") // the plugin store reads that table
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
