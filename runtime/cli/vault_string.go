package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
)

// stringOptions are the flags of encrypt_string.
type stringOptions struct {
	names        []string
	stdinName    string
	prompt, show bool
}

func (o *stringOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&o.names, "name", "n", nil, "the variable's `name`; one for each text")
	flags.StringVar(&o.stdinName, "stdin-name", "", "read standard input, for the variable with this `name`")
	flags.BoolVarP(&o.prompt, "prompt", "p", false, "ask for the text, which keeps it out of the shell's history")
	flags.BoolVar(&o.show, "show-input", false, "with --prompt, show what is typed")
}

type namedText struct{ name, text string }

func (v *vaultRun) encryptString(ctx context.Context, args []string) error {
	secret, err := v.secret(ctx)
	if err != nil {
		return err
	}
	texts, err := v.gatherTexts(ctx, args)
	if err != nil {
		return err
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
		if t.name != "" {
			out.WriteString(t.name + ": ")
		}
		out.WriteString("!vault |\n")
		for line := range strings.Lines(string(data)) {
			out.WriteString("          " + line)
		}
	}
	return v.write(cmp.Or(v.output, stream), []byte(out.String()), true)
}

// gatherTexts takes the prompt's or standard input's text, then the arguments.
func (v *vaultRun) gatherTexts(ctx context.Context, args []string) ([]namedText, error) {
	o := v.strings
	piped := slices.Contains(args, stream) || o.stdinName != "" || len(args) == 0 && !o.prompt
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == stream })
	texts := make([]namedText, len(args))
	for i, arg := range args {
		if texts[i].text = arg; len(o.names) > 0 {
			texts[i].name, o.names = o.names[0], o.names[1:]
		}
	}
	first := namedText{name: o.stdinName}
	if len(o.names) > 0 && first.name == "" && (piped || o.prompt) {
		first.name, o.names = o.names[0], o.names[1:]
	}
	var err error
	switch {
	case len(o.names) > 0:
		return nil, problem.Exit(problem.ExitUsage, problem.New("--name %s has no text to go with it", o.names[0]))
	case piped && o.prompt:
		return nil, problem.Exit(problem.ExitUsage, problem.New("--prompt cannot go with reading standard input"))
	case piped:
		var data []byte
		data, err = v.read(stream)
		first.text = string(data)
	case o.prompt:
		prompter := v.secretPrompter()
		if first.name == "" {
			first.name, err = prompter.Ask(ctx, "Variable name (enter for no name): ", true)
		}
		if err == nil {
			first.text, err = prompter.Ask(ctx, "String to encrypt: ", o.show)
		}
	default:
		return texts, nil
	}
	return append([]namedText{first}, texts...), err
}
