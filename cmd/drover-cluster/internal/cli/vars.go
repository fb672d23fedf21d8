package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// To "drover run" such a value would be several variables.
var secondPair = regexp.MustCompile(`\s\w+=`)

// setVars takes each -e, whose values are only ever data. Since one may be a secret, no error quotes
// it, as that of a flag's own parser would.
func setVars(vars map[string]json.RawMessage, given []string) error {
	for i, text := range given {
		if err := setVar(vars, text); err != nil {
			return problem.Locate(problem.Pos{Within: fmt.Sprint("-e number ", i+1)}, err)
		}
	}
	return nil
}

func setVar(vars map[string]json.RawMessage, text string) error {
	name, value, isPair := strings.Cut(text, "=")
	object := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) // it may be a file's
	switch {
	case !utf8.ValidString(text):
		return problem.New("it is not UTF-8").Fix("convert it, or encode it in base64")
	case strings.HasPrefix(text, "@"):
		return problem.New("a file of variables is not supported").Fix(`give its JSON, as in -e "$(cat FILE)"`)
	case strings.HasPrefix(object, "{"):
		if json.Unmarshal([]byte(object), &vars) != nil {
			return problem.New("it is not a JSON object").Fix(`write it as {"name": "value"}, with double quotes`)
		}
	case !isPair || secondPair.MatchString(value):
		return problem.New("this is not one NAME=VALUE").Fix("give an -e for each variable, or a JSON object")
	default:
		vars[name] = json.RawMessage(order.Text(value))
	}
	return nil
}

// maxSecret leaves room in an order, where a secret grows by a third.
const maxSecret = 32 << 10

// setSecrets takes each --secret: NAME, which is to be asked for, or NAME=FILE.
func setSecrets(d *client.Draft, given []string) error {
	for _, text := range given {
		name, path, hasFile := strings.Cut(text, "=")
		d.Private = append(d.Private, name)
		delete(d.Vars, name)
		switch {
		case hasFile:
			secret, err := readSecret(path)
			if err != nil {
				return problem.Locate(problem.Pos{Within: fmt.Sprintf("--secret %.80s", name)}, err)
			}
			d.Vars[name] = json.RawMessage(order.Text(secret))
		case d.Ask == nil:
			return problem.New("there is no terminal at which to ask for a secret").Fix("give --secret NAME=FILE, or NAME=- to read standard input")
		}
	}
	return nil
}

// readSecret reads a file as a worker reads a credential's.
func readSecret(path string) (string, error) {
	// The path may be a secret that was put in place of its file's name, so don't quote it.
	unreadable := problem.New("what follows = is no file that can be read").Fix("give the file that holds the secret, or only the name to be asked for it")
	in := os.Stdin
	if path != "-" {
		var err error
		if in, err = os.Open(path); err != nil {
			return "", unreadable
		}
		defer in.Close()
	}
	data, err := io.ReadAll(io.LimitReader(in, maxSecret+1))
	text := strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
	switch {
	case err != nil:
		return "", unreadable
	case len(data) > maxSecret:
		return "", problem.New("its file is larger than %d KB", maxSecret>>10).Fix("keep it in a credential, or in the project's vault")
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "", problem.New("its file is not UTF-8 text").Fix("save it as UTF-8, or encode it in base64")
	case text == "":
		return "", problem.New("its file is empty").Fix("put the secret in it")
	}
	return text, nil
}
