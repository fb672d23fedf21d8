package callback

import (
	"cmp"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/project"
)

// arguments are what a Python callback finds in context.CLIARGS. The extra variables are
// left out, since passwords are often among them.
func arguments(p *project.Project, run Run) value.Dict {
	s := p.Settings
	var paths []any
	for _, book := range run.Books {
		paths = append(paths, book.Path)
	}
	tags := s.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	args := value.DictOf(
		"args", paths, "check", run.Check, "diff", s.Diff, "verbosity", s.Verbosity, "forks", cmp.Or(max(s.Forks, 0), 5),
		"inventory", value.Strings(p.Inventory.Sources()), "subset", orNone(run.Limit), "extra_vars", []any{},
		"tags", value.Strings(tags), "skip_tags", value.Strings(s.SkipTags),
		"connection", s.Connection, "remote_user", orNone(s.RemoteUser), "private_key_file", orNone(s.PrivateKey),
		"timeout", int(s.Timeout.Seconds()), "ssh_common_args", orNone(s.SSHCommonArgs), "ssh_extra_args", orNone(s.SSHExtraArgs),
		"become", s.Become, "become_user", orNone(s.BecomeUser), "become_method", s.BecomeMethod,
		"ask_pass", s.AskPass, "become_ask_pass", s.BecomeAskPass, "ask_vault_pass", s.AskVaultPass,
		"vault_ids", value.Strings(s.VaultIDs), "vault_password_files", value.Strings(s.VaultPasswordFiles),
		"syntax", false, "listhosts", false, "listtasks", false, "listtags", false,
	)
	if run.AdHoc {
		args = args.Set("module_name", s.ModuleName).Set("module_args", s.ModuleArgs)
	}
	args, _ = p.Reader.Secrets().Result(args)
	return args
}

func orNone(text string) any {
	if text == "" {
		return nil
	}
	return text
}
