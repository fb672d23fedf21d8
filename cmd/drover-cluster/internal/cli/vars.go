package cli

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// varsFlag is -e. Its values are only ever data.
type varsFlag map[string]json.RawMessage

// To "drover run" such a value would be several variables.
var secondPair = regexp.MustCompile(`\s\w+=`)

func (v varsFlag) Set(text string) (err error) {
	name, value, isPair := strings.Cut(text, "=")
	switch {
	case strings.HasPrefix(text, "@"):
		return problem.New("a file of variables is not supported").Fix(`give its JSON, as in -e "$(cat FILE)"`)
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return json.Unmarshal([]byte(text), (*map[string]json.RawMessage)(&v))
	case !isPair || secondPair.MatchString(value):
		return problem.New("this is not one NAME=VALUE").Fix("give an -e for each variable, or a JSON object")
	}
	v[name], err = json.Marshal(value)
	return err
}

func (varsFlag) String() string { return "" }
func (varsFlag) Type() string   { return "NAME=VALUE" }
