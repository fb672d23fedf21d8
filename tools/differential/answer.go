package differential

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An Answer is what a case came to, in each of its three runs.
type Answer struct {
	ID    string  `json:"id"`
	Case  string  `json:"case"` // for the reader
	Check Outcome `json:"check"`
	Run   Outcome `json:"run"`
	Again Outcome `json:"again"`
}

// An Outcome is what one task said and did.
type Outcome struct {
	Status     string            `json:"status"` // ok, changed, skipped or failed
	Result     map[string]any    `json:"result,omitempty"`
	Files      map[string]string `json:"files,omitempty"`
	Observed   []string          `json:"observed,omitempty"`
	Expression any               `json:"expression,omitempty"`
}

func status(result map[string]any) string {
	for _, name := range []string{"failed", "skipped", "changed"} {
		if result[name] == true {
			return name
		}
	}
	return "ok"
}

var (
	// These tell how a module was run, and not what it did.
	ignored = []Pattern{
		{regexp.MustCompile(`^result\.(invocation|warnings|deprecations|exception|failed|skipped|ansible_facts\.discovered_interpreter_python)$`)},
	}
	scrubs = []Scrub{
		{Pattern{regexp.MustCompile(`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`)}, ".BACKUP~"},
		{Pattern{regexp.MustCompile(`[^\s'"]*/\.ansible/tmp/[^\s'"]*`)}, "STAGED"},
	}
)

// settled returns a without what is ignored or left to chance. Doing that twice
// changes nothing, so a suite can gain such rules and keep its recorded answers.
func (s *Suite) settled(c Case, a Answer) Answer {
	for _, o := range []*Outcome{&a.Check, &a.Run, &a.Again} {
		o.Result, _ = s.settle("result", o.Result).(map[string]any)
		if s.keywords(c)["diff"] != "true" {
			delete(o.Result, "diff")
		}
		o.Expression = s.settle("expression", o.Expression)
		files := map[string]string{}
		for path, text := range o.Files {
			if path = s.scrub(path); !matches(s.Ignore, "files."+path) {
				files[path], _ = s.settle("files."+path, text).(string)
			}
		}
		o.Files, o.Observed = files, slices.Clone(o.Observed)
		for i, line := range o.Observed {
			o.Observed[i] = s.scrub(line)
		}
	}
	return a
}

// settle names a list's items "KEY.*", whatever their index.
func (s *Suite) settle(key string, v any) any {
	if text, _ := v.(string); matches(s.Vary, key) && !strings.HasPrefix(text, varies) {
		return fmt.Sprintf("%s%T", varies, v)
	}
	switch v := v.(type) {
	case string:
		return s.scrub(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = s.settle(key+".*", item)
		}
		if matches(s.Unordered, key) {
			slices.SortFunc(list, func(a, b any) int { return cmp.Compare(encode(a), encode(b)) })
		}
		return list
	case map[string]any:
		dict := map[string]any{}
		for name, item := range v {
			if name = s.scrub(name); !matches(ignored, key+"."+name) && !matches(s.Ignore, key+"."+name) {
				dict[name] = s.settle(key+"."+name, item)
			}
		}
		return dict
	}
	return v
}

const varies = "varies: "

func (s *Suite) scrub(text string) string {
	for _, rule := range slices.Concat(scrubs, s.Scrub) {
		text = rule.Text.ReplaceAllString(text, rule.With)
	}
	return text
}

func (s *Suite) answersFile() string { return filepath.Join(s.Dir, "answers.jsonl") }

// Recorded returns Ansible's answers by their IDs.
func (s *Suite) Recorded() (map[string]Answer, error) {
	text, err := os.ReadFile(s.answersFile())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	list, damage := decodeAll[Answer](text)
	answers := map[string]Answer{}
	for _, a := range list {
		answers[a.ID] = a
	}
	return answers, errors.Join(err, damage)
}

// Record keeps the answers to cases, one on a line, and drops all others.
func (s *Suite) Record(cases []Case, answers map[string]Answer) error {
	var text bytes.Buffer
	for _, c := range cases {
		if a, ok := answers[s.ID(c)]; ok {
			fmt.Fprintln(&text, encode(s.settled(c, a)))
		}
	}
	return os.WriteFile(s.answersFile(), text.Bytes(), 0o666)
}

// decodeAll keeps numbers as they are written, so that 1.0 is not 1.
func decodeAll[T any](text []byte) (all []T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for err == nil && decoder.More() {
		var v T
		err = decoder.Decode(&v)
		all = append(all, v)
	}
	return all, err
}
