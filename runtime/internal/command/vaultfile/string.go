package vaultfile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// StringOptions are the flags of encrypt_string.
type StringOptions struct {
	Names        []string
	StdinName    string
	Prompt, Show bool
	TOML         bool // print TOML, not YAML
}

type namedText struct{ name, text string }

// EncryptString encrypts values, to paste into YAML or TOML.
func (v *Tool) EncryptString(ctx context.Context, args []string) error {
	secret, err := v.secret(ctx)
	if err != nil {
		return err
	}
	texts, err := v.gatherTexts(ctx, args)
	if err != nil {
		return err
	}
	format := asYAML
	if v.Strings.TOML || source.IsTOML(v.Output) {
		format = asTOML
	}
	var out strings.Builder
	for _, t := range texts {
		if t.text == "" {
			return problem.New("the text to encrypt is empty")
		}
		data, err := v.seal([]byte(t.text), secret)
		if err != nil {
			return err
		}
		out.WriteString(format(t.name, string(data)))
	}
	return v.write(cmp.Or(v.Output, stream), []byte(out.String()), true)
}

func asYAML(name, sealed string) string {
	if name != "" {
		name += ": "
	}
	const indent = "\n          "
	return name + "!vault |" + indent + strings.ReplaceAll(strings.TrimSuffix(sealed, "\n"), "\n", indent) + "\n"
}

func asTOML(name, sealed string) string {
	if name != "" {
		name = toml.Key{name}.String() + " = "
	}
	return name + "{ vault = '''\n" + sealed + "''' }\n"
}

// gatherTexts takes the prompt's or standard input's text, then the arguments.
func (v *Tool) gatherTexts(ctx context.Context, args []string) ([]namedText, error) {
	o := v.Strings
	piped := slices.Contains(args, stream) || o.StdinName != "" || len(args) == 0 && !o.Prompt
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == stream })
	texts := make([]namedText, len(args))
	for i, arg := range args {
		if texts[i].text = arg; len(o.Names) > 0 {
			texts[i].name, o.Names = o.Names[0], o.Names[1:]
		}
	}
	first := namedText{name: o.StdinName}
	if len(o.Names) > 0 && first.name == "" && (piped || o.Prompt) {
		first.name, o.Names = o.Names[0], o.Names[1:]
	}
	var err error
	switch {
	case len(o.Names) > 0:
		return nil, problem.Exit(problem.ExitUsage, problem.New("--name %s has no text to go with it", o.Names[0]))
	case piped && o.Prompt:
		return nil, problem.Exit(problem.ExitUsage, problem.New("--prompt cannot go with reading standard input"))
	case piped:
		var data []byte
		data, err = v.read(ctx, stream)
		first.text = string(data)
	case o.Prompt:
		prompter := v.Project.Prompter
		if first.name == "" {
			first.name, err = prompter.Ask(ctx, "Variable name (enter for no name): ", true)
		}
		if err == nil {
			first.text, err = prompter.Ask(ctx, "String to encrypt: ", o.Show)
		}
	default:
		return texts, nil
	}
	return append([]namedText{first}, texts...), err
}
