package project

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// extraVars reads the values of -e. Its errors name each by its number, since
// they often hold secrets.
func extraVars(r *source.Reader, options []string, warn func(string)) (vars.Stack, error) {
	var stack vars.Stack
	for i, text := range options {
		where := "-e"
		if len(options) > 1 {
			where = fmt.Sprintf("-e number %d", i+1)
		}
		if text = strings.TrimSpace(text); text != "" && !strings.ContainsAny(text[:1], "@/.{[") && !strings.Contains(text, "=") {
			// Ansible passes over it, so scripts that have long worked may hold one.
			warn(where + ` sets no variable: write it as name=value, or as {name: value} with the braces`)
			continue
		}
		layer, err := extraLayer(r, text, where)
		if err != nil {
			return nil, problem.Locate(problem.Pos{File: where}, err)
		}
		stack = stack.With(layer)
	}
	return stack, nil
}

// givenVars returns the variables that a program gave as values.
func givenVars(r *source.Reader, o Options) vars.Layer {
	layer := vars.Layer{}
	for name, v := range o.Data.All() {
		layer[value.Str(name)] = vars.Var{Value: v}
	}
	for name, text := range o.Secrets {
		r.Secrets().Add(text)
		layer[name] = vars.Var{Value: lang.Secret(text)}
	}
	return layer
}

func extraLayer(r *source.Reader, text, where string) (vars.Layer, error) {
	if text == "" {
		return nil, nil
	}
	switch text[0] {
	case '@':
		return r.Vars(playbook.Path(text[1:]))
	case '/', '.':
		return nil, problem.New("this looks like a file's name").Fix("put @ before it")
	case '{', '[':
		n, err := r.Parse([]byte(text), where)
		if err != nil {
			return nil, err
		}
		return n.Layer()
	}
	pairs, err := playbook.SplitPairs(text)
	if err != nil {
		return nil, err
	}
	blank, err := r.JSON([]byte("{}"), where)
	if err != nil {
		return nil, err
	}
	blank.Pos = problem.Pos{File: where}
	layer := vars.Layer{}
	for _, pair := range pairs {
		layer.Put(pair.Name, vars.Var{Value: blank.WithScalar(pair.Value).Marked(), Pos: blank.Pos})
	}
	return layer, nil
}

// extraDocuments gives each value of -e, which [extraVars] has accepted, as the
// contents of a file for Ansible.
func extraDocuments(options []string) (documents [][]byte, err error) {
	for _, text := range options {
		var document []byte
		switch text = strings.TrimSpace(text); {
		case text == "":
			continue
		case text[0] == '@':
			document, err = os.ReadFile(playbook.Path(text[1:]))
		case text[0] == '{':
			document = []byte(text)
		default:
			pairs, _ := playbook.SplitPairs(text)
			variables := map[string]string{}
			for _, pair := range pairs {
				variables[pair.Name] = pair.Value
			}
			document, err = json.Marshal(variables)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// Pairs reads a flag's name=value words. The declarations give the values their types.
func Pairs(flag string, words []string) (all value.Dict, _ error) {
	for _, word := range words {
		name, text, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			return all, problem.New("%s has %q, which is not name=value", flag, word)
		}
		all = all.Set(name, text)
	}
	return all, nil
}
