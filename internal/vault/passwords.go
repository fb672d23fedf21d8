package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// Options say where passwords come from.
type Options struct {
	// IDs are SOURCE or LABEL@SOURCE. A source is a file, an executable script or
	// the word "prompt".
	IDs           []string
	PasswordFiles []string // files or scripts, under the default label
	Ask           bool     // prompt for a password under the default label
	DefaultLabel  string   // "" means [DefaultLabel]
	MatchLabel    bool     // see [Keyring]
	Confirm       bool     // prompt twice, for a password that will encrypt
	Chosen        string   // the label of that password, if there is a choice

	Prompt func(ctx context.Context, question string) (string, error) // without echo
	Warn   func(text string)
	Stderr io.Writer // for what scripts tell the user
}

// Open reads every password that o names. As in Ansible, a source that fails is
// only a warning while another works: a team's configuration may list vault ids
// that not every member holds.
func Open(ctx context.Context, o Options) (*Keyring, error) {
	type identity struct{ label, source string }
	var ids []identity
	fallback := cmp.Or(o.DefaultLabel, DefaultLabel)
	for _, id := range o.IDs {
		label, source, labelled := strings.Cut(id, "@")
		if !labelled {
			label, source = "", id
		}
		ids = append(ids, identity{cmp.Or(label, fallback), source})
	}
	for _, path := range o.PasswordFiles {
		ids = append(ids, identity{fallback, path})
	}
	if o.Ask {
		ids = append(ids, identity{fallback, "prompt"})
	}

	k := &Keyring{MatchLabel: o.MatchLabel}
	var failures []error
	fatal := o.Warn == nil
	for _, id := range ids {
		if strings.ContainsAny(id.label, ";\r\n") {
			return nil, problem.New("vault id %q cannot go in a vault's header", id.label).Fix("use a label without semicolons or line breaks")
		}
		var password string
		var err error
		if id.source == "prompt" || id.source == "prompt_ask_vault_pass" {
			if password, err = o.ask(ctx, id.label); err != nil {
				return nil, err
			}
		} else if password, err = o.read(ctx, id.label, id.source, k); err != nil {
			failures = append(failures, problem.Locate(problem.Pos{File: id.source}, err))
			// Never encrypt with whichever one was left.
			fatal = fatal || o.Confirm && (o.Chosen == "" || o.Chosen == id.label)
			continue
		}
		k.Secrets = append(k.Secrets, NewSecret(id.label, password))
	}
	if len(failures) > 0 && (len(k.Secrets) == 0 || fatal) {
		return nil, errors.Join(failures...)
	}
	for _, err := range failures {
		o.Warn(err.Error())
	}
	return k, nil
}

func (o Options) ask(ctx context.Context, label string) (string, error) {
	if o.Prompt == nil {
		return "", problem.New("cannot ask for a vault password here").Fix("pass --vault-password-file FILE")
	}
	questions, suffix := []string{"Vault password"}, ": "
	if o.Confirm {
		questions = []string{"New vault password", "Confirm new vault password"}
	}
	if label != DefaultLabel {
		suffix = " (" + label + "): "
	}
	var password string
	for i, question := range questions {
		answer, err := o.Prompt(ctx, question+suffix)
		switch answer = trim(answer); {
		case err != nil:
			return "", fmt.Errorf("ask for the vault password: %w", err)
		case answer == "":
			return "", problem.New("the vault password is empty")
		case i > 0 && answer != password:
			return "", problem.New("the two vault passwords differ")
		}
		password = answer
	}
	return password, nil
}

// read returns the password in a file, which one of earlier may have encrypted,
// or the one that a script prints.
func (o Options) read(ctx context.Context, label, path string, earlier *Keyring) (password string, err error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = filepath.Join(home, rest)
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", problem.New("the vault password file does not exist").Fix("give a file, a script, or the word prompt")
	case err != nil:
		return "", err
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		password, err = o.run(ctx, label, path)
	default:
		var data []byte
		if data, err = os.ReadFile(path); err == nil && Encrypted(data) {
			data, err = earlier.Decrypt(data)
		}
		password = trim(string(data))
	}
	if err == nil && password == "" {
		err = problem.New("the vault password is empty")
	}
	return password, err
}

func (o Options) run(ctx context.Context, label, path string) (string, error) {
	path, err := filepath.Abs(path) // so that a bare name is not looked for on PATH
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, path)
	if strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client") {
		cmd.Args = append(cmd.Args, "--vault-id", label)
	}
	cmd.Stdin, cmd.Stderr = os.Stdin, o.Stderr // a script may ask for a passphrase
	out, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return "", problem.New("the vault password script failed for vault id %q: %w", label, err)
	} else if err != nil {
		return "", problem.New("cannot run the vault password script: %w", err).Fix("if it is a plain password file, remove its executable bit with chmod -x")
	}
	return strings.Trim(string(out), "\r\n"), nil
}

// trim removes only ASCII white space: any other is part of the password.
func trim(s string) string { return strings.Trim(s, " \t\r\n\v\f") }
