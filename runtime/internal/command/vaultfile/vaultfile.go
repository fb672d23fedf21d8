// Package vaultfile encrypts, decrypts and edits files and values in Ansible Vault's format.
// Fill in a [Tool], and call the method that has the name of a vault command.
package vaultfile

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

	"golang.org/x/term"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// stream is the file name that stands for standard input or output.
const stream = "-"

const private fs.FileMode = 0o600

// A Tool is one use of a vault command.
type Tool struct {
	Settings *config.Settings
	Project  project.Options // for passwords: its Prompter, Log and Stderr
	Screen   *output.Screen

	Output            string // the file to write in place of the one that is read
	NewID, NewFile    string // where Rekey's new password comes from
	SkipTerminalCheck bool   // Create opens the editor even without a terminal
	Relabel           bool   // Edit encrypts with the password of vault_encrypt_identity
	Strings           StringOptions
}

func (v *Tool) passwordOptions() vault.Options {
	return project.VaultOptions(v.Settings, v.Project)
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

func (v *Tool) seal(plain []byte, secret vault.Secret) ([]byte, error) {
	secret.Salt = v.Settings.VaultSalt
	return vault.Encrypt(plain, secret)
}

func (v *Tool) secret(ctx context.Context) (vault.Secret, error) {
	return secretFrom(ctx, v.passwordOptions(), v.Settings.VaultEncryptIdentity)
}

// Encrypt encrypts files, or without any, standard input.
func (v *Tool) Encrypt(ctx context.Context, paths []string) error {
	secret, err := v.secret(ctx)
	if err != nil {
		return err
	}
	return v.convert(ctx, paths, "Encryption successful", false, func(data []byte) ([]byte, error) {
		if vault.Encrypted(data) {
			return nil, problem.New("this is already encrypted").Fix("change it with edit, or its password with rekey")
		}
		return v.seal(data, secret)
	})
}

// Decrypt decrypts files, or without any, standard input.
func (v *Tool) Decrypt(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	if err != nil {
		return err
	}
	return v.convert(ctx, paths, "Decryption successful", false, keys.Decrypt)
}

// View prints what files hold.
func (v *Tool) View(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	if err != nil {
		return err
	}
	v.Output = stream
	for _, path := range paths {
		err := v.convert(ctx, []string{path}, "", false, func(data []byte) ([]byte, error) {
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

// Rekey gives files a new password.
func (v *Tool) Rekey(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	if err != nil {
		return err
	}
	o, label := v.passwordOptions(), v.Settings.VaultEncryptIdentity
	o.PasswordFiles, o.Ask = nil, false
	switch {
	case v.NewID != "":
		o.IDs, label = []string{v.NewID}, ""
	case v.NewFile != "":
		o.IDs, label = []string{label + "@" + v.NewFile}, ""
	case !slices.ContainsFunc(o.IDs, func(id string) bool { return strings.HasPrefix(id, label+"@") }):
		o.IDs, label = []string{label + "@prompt"}, ""
	}
	secret, err := secretFrom(ctx, o, label)
	if err != nil {
		return err
	}
	return v.convert(ctx, paths, "Rekey successful", true, func(data []byte) ([]byte, error) {
		plain, err := keys.Decrypt(data)
		if err != nil {
			return nil, err
		}
		return v.seal(plain, secret)
	})
}

// convert replaces each file's contents, or writes them to the output. It converts
// all before it writes any, so that one bad file leaves every file as it was.
func (v *Tool) convert(ctx context.Context, paths []string, done string, keepMode bool, change func([]byte) ([]byte, error)) error {
	if len(paths) == 0 {
		paths = []string{stream}
	}
	if len(paths) > 1 && v.Output != "" {
		return problem.Exit(problem.ExitUsage, problem.New("--output takes only one file to read"))
	}
	results := make([][]byte, len(paths))
	for i, path := range paths {
		data, err := v.read(ctx, path)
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
		if err := v.write(cmp.Or(v.Output, path), results[i], keepMode); err != nil {
			return err
		}
	}
	if done != "" && isTerminal(os.Stdout) {
		fmt.Fprintln(os.Stderr, done)
	}
	return nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (v *Tool) read(ctx context.Context, path string) ([]byte, error) {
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
	case <-ctx.Done():
		return nil, context.Canceled
	}
}

// write makes a private file, unless keepMode is set and there is one already.
func (v *Tool) write(path string, data []byte, keepMode bool) error {
	if path == stream || path == "/dev/stdout" {
		return v.Screen.Raw(data)
	}
	mode := private
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe or a device
		return os.WriteFile(path, data, mode)
	} else if err == nil && keepMode {
		mode = info.Mode().Perm()
	}
	return atomicfile.Write(path, data, mode)
}
