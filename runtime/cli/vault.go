package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/project"
)

func init() { commands = append(commands, vaultCommand) }

// stream is the file name that stands for standard input or output.
const stream = "-"

const private fs.FileMode = 0o600

// A vaultRun is one use of a vault command.
type vaultRun struct {
	*app
	set *config.Settings

	output            string
	newID, newFile    string
	skipTerminalCheck bool
	strings           stringOptions
}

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
	v := &vaultRun{app: a}
	add := func(use, short, example string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Example: "  drover vault " + example, Args: args, RunE: func(cmd *cobra.Command, args []string) (err error) {
			if v.set, err = a.settings(); err != nil {
				return err
			}
			return run(cmd.Context(), args)
		}}
		root.AddCommand(cmd)
		return cmd
	}
	create := add("create FILE", "Write a new encrypted file in $EDITOR", "create secrets.yml", needs("the file to create", 1), v.create)
	decrypt := add("decrypt [FILE...]", "Decrypt files in place, or standard input", "decrypt secrets.yml", nil, v.decrypt)
	edit := add("edit FILE...", "Change encrypted files in $EDITOR", "edit secrets.yml", needs("the file to edit", -1), v.edit)
	encrypt := add("encrypt [FILE...]", "Encrypt files in place, or standard input", "encrypt secrets.yml --vault-id prod@prompt", nil, v.encrypt)
	text := add("encrypt_string [TEXT...]", "Encrypt one value, to paste into YAML", "encrypt_string --stdin-name db_password", nil, v.encryptString)
	rekey := add("rekey FILE...", "Change the password of encrypted files", "rekey secrets.yml", needs("the file to rekey", -1), v.rekey)
	add("view FILE...", "Show encrypted files", "view secrets.yml", needs("the file to view", -1), v.view)

	for _, cmd := range []*cobra.Command{create, edit, encrypt, text, rekey} {
		a.settingFlag(cmd.Flags(), single, "encrypt-vault-id", "", "the `label` of the password to encrypt with, when there are several")
	}
	for _, cmd := range []*cobra.Command{decrypt, encrypt, text} {
		cmd.Flags().StringVar(&v.output, "output", "", "write to this `file`, or with - to standard output")
	}
	create.Flags().BoolVar(&v.skipTerminalCheck, "skip-tty-check", false, "open the editor even without a terminal")
	rekey.Flags().StringVar(&v.newID, "new-vault-id", "", "the new password's `[label@]source`")
	rekey.Flags().StringVar(&v.newFile, "new-vault-password-file", "", "a `file` that holds the new password")
	rekey.MarkFlagsMutuallyExclusive("new-vault-id", "new-vault-password-file")
	v.strings.addFlags(text.Flags())
	return root
}

func (v *vaultRun) passwordOptions() vault.Options {
	return project.VaultOptions(v.set, v.projectOptions())
}

// openKeyring gathers passwords, and asks for one if o names none.
func openKeyring(ctx context.Context, o vault.Options) (*vault.Keyring, error) {
	o.Ask = o.Ask || len(o.IDs)+len(o.PasswordFiles) == 0
	return vault.Open(ctx, o)
}

// secretFrom returns the password to encrypt with.
func secretFrom(ctx context.Context, o vault.Options, label string) (vault.Secret, error) {
	o.Confirm, o.Chosen = true, label
	keys, err := openKeyring(ctx, o)
	if err != nil {
		return vault.Secret{}, err
	}
	secret, err := keys.Choose(label)
	if errors.Is(err, vault.ErrAmbiguous) {
		err = problem.Exit(problem.ExitSettings, err)
	}
	return secret, err
}

func (v *vaultRun) seal(plain []byte, secret vault.Secret) ([]byte, error) {
	secret.Salt = v.set.VaultSalt
	return vault.Encrypt(plain, secret)
}

func (v *vaultRun) secret(ctx context.Context) (vault.Secret, error) {
	return secretFrom(ctx, v.passwordOptions(), v.set.VaultEncryptIdentity)
}

func (v *vaultRun) encrypt(ctx context.Context, paths []string) error {
	secret, err := v.secret(ctx)
	if err != nil {
		return err
	}
	return v.convert(paths, "Encryption successful", false, func(data []byte) ([]byte, error) {
		if vault.Encrypted(data) {
			return nil, problem.New("this is already encrypted").Fix("change it with edit, or its password with rekey")
		}
		return v.seal(data, secret)
	})
}

func (v *vaultRun) decrypt(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	if err != nil {
		return err
	}
	return v.convert(paths, "Decryption successful", false, keys.Decrypt)
}

func (v *vaultRun) view(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	if err != nil {
		return err
	}
	v.output = stream
	for _, path := range paths {
		err := v.convert([]string{path}, "", false, func(data []byte) ([]byte, error) {
			plain, err := keys.Decrypt(data)
			if !bytes.HasSuffix(plain, []byte("\n")) {
				plain = append(plain, '\n')
			}
			return plain, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *vaultRun) rekey(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	if err != nil {
		return err
	}
	o, label := v.passwordOptions(), v.set.VaultEncryptIdentity
	o.PasswordFiles, o.Ask = nil, false
	switch {
	case v.newID != "":
		o.IDs, label = []string{v.newID}, ""
	case v.newFile != "":
		o.IDs, label = []string{label + "@" + v.newFile}, ""
	case !slices.ContainsFunc(o.IDs, func(id string) bool { return strings.HasPrefix(id, label+"@") }):
		o.IDs, label = []string{label + "@prompt"}, ""
	}
	secret, err := secretFrom(ctx, o, label)
	if err != nil {
		return err
	}
	return v.convert(paths, "Rekey successful", true, func(data []byte) ([]byte, error) {
		plain, err := keys.Decrypt(data)
		if err != nil {
			return nil, err
		}
		return v.seal(plain, secret)
	})
}

// convert replaces each file's contents, or writes them to the output. It converts
// all before it writes any, so that one bad file leaves every file as it was.
func (v *vaultRun) convert(paths []string, done string, keepMode bool, change func([]byte) ([]byte, error)) error {
	if len(paths) == 0 {
		paths = []string{stream}
	}
	if len(paths) > 1 && v.output != "" {
		return problem.Exit(problem.ExitUsage, problem.New("--output takes only one file to read"))
	}
	results := make([][]byte, len(paths))
	for i, path := range paths {
		data, err := v.read(path)
		if err == nil {
			results[i], err = change(data)
		}
		if path == stream {
			path = "standard input"
		}
		if err != nil {
			return problem.Locate(problem.Pos{File: path}, err)
		}
	}
	for i, path := range paths {
		if err := v.write(cmp.Or(v.output, path), results[i], keepMode); err != nil {
			return err
		}
	}
	if done != "" && isTerminal(os.Stdout) {
		fmt.Fprintln(os.Stderr, done)
	}
	return nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (v *vaultRun) read(path string) ([]byte, error) {
	if path != stream {
		data, err := os.ReadFile(path)
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			err = e.Err
		}
		return data, err
	}
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "Reading standard input; end it with Ctrl-D.")
	}
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(os.Stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return data, err
	case <-v.interrupt.stopped.Done():
		return nil, context.Canceled
	}
}

// write makes a private file, unless keepMode is set and there is one already.
func (v *vaultRun) write(path string, data []byte, keepMode bool) error {
	if path == stream || path == "/dev/stdout" {
		return v.emit(data)
	}
	mode := private
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe or a device
		return os.WriteFile(path, data, mode)
	} else if err == nil && keepMode {
		mode = info.Mode().Perm()
	}
	return atomicfile.Write(path, data, mode)
}
