package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/command/vaultfile"
)

func init() { commands = append(commands, vaultCommand) }

func vaultCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "vault",
		Short: "Encrypt and decrypt files and values, in Ansible Vault's format",
		Example: `  drover vault encrypt group_vars/all/secrets.yml
  drover vault encrypt_string --vault-id prod@prompt --prompt`,
		Args: needs("a command, such as encrypt or view", -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return problem.Exit(problem.ExitUsage, problem.New("there is no vault command %q", args[0]).Fix("see %q", cmd.CommandPath()+" --help"))
		},
	}
	a.vaultFlags(root.PersistentFlags())
	a.verbosityFlag(root.PersistentFlags())
	v := &vaultfile.Tool{Screen: a.screen}
	add := func(use, short, example string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Example: "  drover vault " + example, Args: args, RunE: func(cmd *cobra.Command, args []string) (err error) {
			if v.Settings, err = a.settings(); err != nil {
				return err
			}
			v.Project, v.Relabel = a.projectOptions(), cmd.Flags().Changed("encrypt-vault-id")
			return run(cmd.Context(), args)
		}}
		root.AddCommand(cmd)
		return cmd
	}
	create := add("create FILE", "Write a new encrypted file in $EDITOR", "create secrets.yml", needs("the file to create", 1), v.Create)
	decrypt := add("decrypt [FILE...]", "Decrypt files in place, or standard input", "decrypt secrets.yml", nil, v.Decrypt)
	edit := add("edit FILE...", "Change encrypted files in $EDITOR", "edit secrets.yml", needs("the file to edit", -1), v.Edit)
	encrypt := add("encrypt [FILE...]", "Encrypt files in place, or standard input", "encrypt secrets.yml --vault-id prod@prompt", nil, v.Encrypt)
	text := add("encrypt_string [TEXT...]", "Encrypt one value, to paste into YAML or TOML", "encrypt_string --stdin-name db_password", nil, v.EncryptString)
	rekey := add("rekey FILE...", "Change the password of encrypted files", "rekey secrets.yml", needs("the file to rekey", -1), v.Rekey)
	add("view FILE...", "Show encrypted files", "view secrets.yml", needs("the file to view", -1), v.View)

	for _, cmd := range []*cobra.Command{create, edit, encrypt, text, rekey} {
		a.settingFlag(cmd.Flags(), single, "encrypt-vault-id", "", "the `label` of the password to encrypt with, when there are several")
	}
	for _, cmd := range []*cobra.Command{decrypt, encrypt, text} {
		cmd.Flags().StringVar(&v.Output, "output", "", "write to this `file`, or with - to standard output")
	}
	create.Flags().BoolVar(&v.SkipTerminalCheck, "skip-tty-check", false, "open the editor even without a terminal")
	rekey.Flags().StringVar(&v.NewID, "new-vault-id", "", "the new password's `[label@]source`")
	rekey.Flags().StringVar(&v.NewFile, "new-vault-password-file", "", "a `file` that holds the new password")
	rekey.MarkFlagsMutuallyExclusive("new-vault-id", "new-vault-password-file")
	text.Flags().StringArrayVarP(&v.Strings.Names, "name", "n", nil, "the variable's `name`; one for each text")
	text.Flags().StringVar(&v.Strings.StdinName, "stdin-name", "", "read standard input, for the variable with this `name`")
	text.Flags().BoolVarP(&v.Strings.Prompt, "prompt", "p", false, "ask for the text, which keeps it out of the shell's history")
	text.Flags().BoolVar(&v.Strings.TOML, "toml", false, "print TOML, as is done for an --output that ends in .toml")
	text.Flags().BoolVar(&v.Strings.Show, "show-input", false, "with --prompt, show what is typed")
	return root
}
