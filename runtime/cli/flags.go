package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
)

// A settingFlag hands its values to package config, which knows the setting that it stands for.
type settingFlag struct {
	given config.Given
	name  string
	kind  flagKind
}

type flagKind string

// Each kind is also what --help calls it.
const (
	single   flagKind = "string"
	repeated flagKind = "strings"
	toggle   flagKind = "bool"
	counted  flagKind = "count"
)

func (f settingFlag) Type() string   { return string(f.kind) }
func (f settingFlag) String() string { return "" }

func (f settingFlag) Set(v string) error {
	if !f.given.Set(f.name, v) {
		return errors.New("it stands for no setting")
	}
	return nil
}

// settingFlag adds a flag that stands for a setting.
func (a *app) settingFlag(flags *pflag.FlagSet, kind flagKind, name, short, usage string) {
	flag := flags.VarPF(settingFlag{a.request.Settings, name, kind}, name, short, usage)
	flag.NoOptDefVal = map[flagKind]string{toggle: "true", counted: "+1"}[kind]
}

func (a *app) verbosityFlag(flags *pflag.FlagSet) {
	a.settingFlag(flags, counted, "verbose", "v", "show more; repeat for still more")
}

func (a *app) inventoryFlags(flags *pflag.FlagSet) {
	a.settingFlag(flags, repeated, "inventory", "i", "an inventory `source`: a file, a folder, a script, or hosts with commas; may be repeated")
}

func (a *app) extraVarsFlags(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&a.request.ExtraVars, "extra-vars", "e", nil, "set `variables`: name=value, a JSON or YAML map, or @file; may be repeated")
}

func (a *app) vaultFlags(flags *pflag.FlagSet) {
	a.settingFlag(flags, repeated, "vault-id", "", "a vault password's `[label@]source`: a file, a program, or prompt; may be repeated")
	a.settingFlag(flags, repeated, "vault-password-file", "", "a `file` that holds a vault password, or a program that prints one")
	a.settingFlag(flags, toggle, "ask-vault-password", "J", "ask for the vault password")
}

func (a *app) showSecretsFlag(flags *pflag.FlagSet) {
	a.settingFlag(flags, toggle, "show-secrets", "", "print vault values and passwords, instead of masking them")
}

func (a *app) connectionFlags(flags *pflag.FlagSet) {
	a.settingFlag(flags, single, "forks", "f", "the `number` of hosts to work on at once, or auto (default 5 for YAML, auto for TOML)")
	a.settingFlag(flags, single, "connection", "c", "the connection `plugin` (default ssh)")
	a.settingFlag(flags, single, "user", "u", "log in as `user`")
	a.settingFlag(flags, single, "private-key", "", "log in with the key in `file`")
	a.settingFlag(flags, single, "timeout", "T", "the `seconds` that connecting may take (default 10)")
	a.settingFlag(flags, single, "ssh-common-args", "", "OpenSSH `options`, such as '-o ProxyJump=bastion'")
	a.settingFlag(flags, single, "ssh-extra-args", "", "more OpenSSH `options`")
	a.settingFlag(flags, toggle, "ask-pass", "k", "ask for the login password")
	a.settingFlag(flags, single, "connection-password-file", "", "a `file` that holds the login password, a program that prints it, or -")
	// Files go through the connection that commands use, so these cannot matter.
	for _, program := range []string{"scp", "sftp"} {
		flags.String(program+"-extra-args", "", "")
		flags.Lookup(program + "-extra-args").Hidden = true
	}
}

func (a *app) becomeFlags(flags *pflag.FlagSet) {
	a.settingFlag(flags, toggle, "become", "b", "act as another user on the hosts")
	a.settingFlag(flags, single, "become-user", "", "the `user` to become (default root)")
	a.settingFlag(flags, single, "become-method", "", "the `program` to become with (default sudo)")
	a.settingFlag(flags, toggle, "ask-become-pass", "K", "ask for the become password")
	a.settingFlag(flags, single, "become-password-file", "", "a `file` that holds the become password, a program that prints it, or -")
}

// A refusedFlag is one of Ansible's that drover lacks. Its text says why.
type refusedFlag string

func (f refusedFlag) Error() string  { return string(f) }
func (f refusedFlag) Type() string   { return "string" }
func (f refusedFlag) String() string { return "" }

func (f refusedFlag) Set(v string) error {
	if v == "" {
		return nil
	}
	return f
}

// flagAliases are Ansible's second names for flags.
var flagAliases = map[string]string{
	"inventory-file":   "inventory",
	"key-file":         "private-key",
	"ask-vault-pass":   "ask-vault-password",
	"vault-pass-file":  "vault-password-file",
	"conn-pass-file":   "connection-password-file",
	"become-pass-file": "become-password-file",
}

// acceptAbbreviations lets a flag go by its alias, or by any beginning that no
// other shares. Ansible does, so scripts are full of --tag and --extra-var.
func acceptAbbreviations(cmd *cobra.Command) {
	names := map[string]string{"help": "help", "version": "version"}
	for c := cmd; c != nil; c = c.Parent() {
		c.PersistentFlags().VisitAll(func(f *pflag.Flag) { names[f.Name] = f.Name })
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names[f.Name] = f.Name })
	for alias, name := range flagAliases {
		if names[name] != "" {
			names[alias] = name
		}
	}
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, typed string) pflag.NormalizedName {
		if name, ok := names[typed]; ok {
			return pflag.NormalizedName(name)
		}
		meant := map[string]bool{}
		for alias, name := range names {
			if strings.HasPrefix(alias, typed) {
				meant[name] = true
			}
		}
		if len(meant) == 1 {
			typed = slices.Collect(maps.Keys(meant))[0]
		}
		return pflag.NormalizedName(typed)
	})
}

// needs checks that a command has an argument, and no more than most unless that
// is negative.
func needs(what string, most int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return fmt.Errorf("name %s", what)
		case most >= 0 && len(args) > most:
			return fmt.Errorf("%q is one argument too many: put quotes around a value that holds spaces", args[most])
		}
		return nil
	}
}

func (a *app) limitFlag(flags *pflag.FlagSet) {
	flags.StringVarP(&a.request.Limit, "limit", "l", "", "use only the hosts that match this `pattern`, or those in @file")
}

func (a *app) pluginFlag(flags *pflag.FlagSet) {
	flags.StringArrayVar(&a.request.Plugins, "plugin", nil, "also use the plugins in this Wasm `file`; may be repeated")
}

// A checkedFlag is a text that check accepts.
type checkedFlag struct {
	text  *string
	kind  string
	check func(string) error
}

func (f checkedFlag) Type() string   { return f.kind }
func (f checkedFlag) String() string { return *f.text }

func (f checkedFlag) Set(v string) error {
	*f.text = v
	return f.check(v)
}

// choice returns a flag that takes one of several words.
func choice(text *string, words ...string) checkedFlag {
	return checkedFlag{text, "string", func(v string) error {
		if last := len(words) - 1; !slices.Contains(words, v) {
			return fmt.Errorf("give %s or %s", strings.Join(words[:last], ", "), words[last])
		}
		return nil
	}}
}

// withhold hides the flags for which refusal has an error. The function that it returns
// gives the error of the first such flag that was typed.
func withhold(flags *pflag.FlagSet, refusal func(name string) error) (check func() error) {
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Hidden || refusal(f.Name) != nil })
	return func() (err error) {
		flags.Visit(func(f *pflag.Flag) { err = cmp.Or(err, refusal(f.Name)) })
		if err != nil {
			return problem.Exit(problem.ExitUsage, err)
		}
		return nil
	}
}
