package vaultfile

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/volatile"
)

// Create writes a new file in the editor.
func (v *Tool) Create(ctx context.Context, paths []string) error {
	path := paths[0]
	pos := problem.Pos{File: path}
	if _, err := os.Lstat(path); err == nil {
		return problem.At(pos, "the file exists").Fix("use edit, or encrypt")
	}
	if !v.SkipTerminalCheck && !isTerminal(os.Stdout) {
		return problem.At(pos, "there is no terminal for the editor").Fix("use encrypt, or pass --skip-tty-check")
	}
	secret, err := v.secret(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	plain, err := v.runEditor(ctx, path, nil)
	if err != nil {
		return err
	}
	return v.saveEdit(path, nil, plain, secret)
}

// Edit changes files in the editor.
func (v *Tool) Edit(ctx context.Context, paths []string) error {
	keys, err := openKeyring(ctx, v.passwordOptions())
	for _, path := range paths {
		if err == nil {
			err = problem.Locate(problem.Pos{File: path}, v.editFile(ctx, path, keys))
		}
	}
	return err
}

// editFile keeps a file's password and vault id, unless the flag names another.
func (v *Tool) editFile(ctx context.Context, path string, keys *vault.Keyring) error {
	before, err := v.read(ctx, path)
	if err != nil {
		return err
	}
	plain, secret, err := keys.Unlock(before)
	if err == nil && v.Relabel {
		secret, err = keys.Choose(v.Settings.VaultEncryptIdentity)
	}
	if err != nil {
		return err
	}
	edited, err := v.runEditor(ctx, path, plain)
	if err != nil || bytes.Equal(edited, plain) && !v.Relabel {
		return err
	}
	return v.saveEdit(path, before, edited, secret)
}

// saveEdit loses nobody's work. If the file changed while the editor was open, or
// cannot be written, the edit is kept elsewhere, encrypted.
func (v *Tool) saveEdit(path string, before, plain []byte, secret vault.Secret) error {
	data, err := v.seal(plain, secret)
	if err != nil {
		return err
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, before) { // a file yet to be created reads as empty
		err = problem.New("the file changed while the editor was open")
	} else if err = v.write(path, data, true); err == nil {
		return nil
	}
	fault := problem.At(problem.Pos{File: path}, "not saved: %w", err)
	if spare, err := os.CreateTemp("", "edited-*-"+filepath.Base(path)); err == nil {
		defer spare.Close()
		if _, err := spare.Write(data); err == nil {
			return fault.Fix("your version is in %s, encrypted", spare.Name())
		}
	}
	return fault
}

// runEditor lets the user change plain. The private folder also holds, and takes
// with it, whatever copies the editor makes beside the file.
func (v *Tool) runEditor(ctx context.Context, path string, plain []byte) ([]byte, error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT) // to live long enough to clean up
	defer stop()
	dir, err := volatile.MkdirTemp(v.Settings.MemoryDir, "drover-vault-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, filepath.Base(path))
	if err := os.WriteFile(scratch, plain, private); err != nil {
		return nil, err
	}
	editor := cmp.Or(v.Settings.Editor, os.Getenv("EDITOR"), "vi")
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", "exec "+editor+` "$1"`, "sh", scratch)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it restores the terminal
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		return nil, problem.At(problem.Pos{File: path}, "the editor %q failed, so nothing was saved: %w", editor, err).Fix("set EDITOR to the editor's command")
	}
	return os.ReadFile(scratch)
}
