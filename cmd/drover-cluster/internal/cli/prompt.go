package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// secretAsker returns what asks for a secret variable, or nil without a terminal.
func secretAsker(ctx context.Context) func(order.NamedVariable) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return func(v order.NamedVariable) (string, error) {
		prompt := v.Name
		if v.Description != "" {
			prompt += " (" + v.Description + ")"
		}
		typed, err := readHidden(ctx, prompt)
		if err != nil {
			return "", fmt.Errorf("cannot ask for %s: %w", v.Name, err)
		} else if !utf8.Valid(typed) {
			return "", problem.New("what was typed for %s is not UTF-8", v.Name).Fix("set the terminal to UTF-8")
		}
		return string(typed), nil
	}
}

var errNoTerminal = errors.New("there is no terminal to ask at")

// readHidden asks at the terminal, and does not show the answer.
func readHidden(ctx context.Context, prompt string) ([]byte, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.GetState(stdin)
	if err != nil {
		return nil, errNoTerminal
	}
	fmt.Fprintf(os.Stderr, "%s: ", line(prompt))
	defer fmt.Fprintln(os.Stderr)
	var typed []byte
	read := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return typed, err
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), term.Restore(stdin, state))
	}
}
