package wsman_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv/winrmtest"
	"github.com/drover-run/drover/transport/internal/wsman"
)

const greeting = "Grüße, 世界 🐑"

// account returns a configuration that the server takes.
func account(s *winrmtest.Server, auth ...string) wsman.Config {
	c := wsman.Config{URL: s.URL, Auth: auth, User: winrmtest.User, Password: winrmtest.Password, CAFile: s.CAFile, Direct: true}
	if auth[0] == "ntlm" {
		c.User = winrmtest.Domain + `\` + c.User
	}
	return c
}

func newClient(t *testing.T, config wsman.Config) *wsman.Client {
	t.Helper()
	c, err := wsman.New(config)
	must(t, err)
	t.Cleanup(c.Disconnect)
	return c
}

type outcome struct {
	stdout, stderr string
	status         int
}

// run gives a script of sh's its input, and waits for its end.
func run(t *testing.T, config wsman.Config, script, input string) (o outcome, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, err := wsman.New(config)
	if err != nil {
		return o, err
	}
	defer c.Disconnect()
	p, err := c.Start(ctx, "sh", "-c", "'"+script+"'")
	if err != nil {
		return o, err
	}
	defer p.Close()
	context.AfterFunc(ctx, p.Close)
	read := func(r io.Reader) <-chan string {
		text := make(chan string, 1)
		go func() {
			data, _ := io.ReadAll(r) // Status tells of a failure
			text <- string(data)
		}()
		return text
	}
	stdout, stderr := read(p.Stdout), read(p.Stderr)
	if input != "" {
		if _, err := io.WriteString(p.Stdin, input); err != nil {
			return o, err
		}
		if err := p.Stdin.Close(); err != nil {
			return o, err
		}
	}
	o.stdout, o.stderr = <-stdout, <-stderr
	o.status, err = p.Status()
	return o, errors.Join(err, ctx.Err())
}

// echo sends text to the server and back.
func echo(t *testing.T, config wsman.Config) error {
	t.Helper()
	o, err := run(t, config, "cat", greeting)
	if err == nil && o != (outcome{stdout: greeting}) {
		t.Errorf("got %+v, want %q", o, greeting)
	}
	return err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), winrmtest.Password) {
		t.Errorf("got the error %v, want one with %q and no password", err, text)
	}
}

func wantCount(t *testing.T, s *winrmtest.Server, what string, want int) {
	t.Helper()
	if got := s.Count(what); got != want {
		t.Errorf("the server counts %d of %s, want %d", got, what, want)
	}
}
