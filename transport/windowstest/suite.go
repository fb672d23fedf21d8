// Package windowstest is what every session through PowerShell must pass. Call
// [Suite].
//
// It sees the target only through the session, so that may be another machine. It
// changes nothing there but a temporary folder, and ends only processes of its own.
package windowstest

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Target is a session, and the user to be in it.
type Target interface {
	Do(ctx context.Context, ops ...transport.Op) error
	Reset(ctx context.Context) error
}

// As returns the target of a session. Become is nil for the login user.
func As(s transport.Session, become *transport.Become) Target { return account{s, become} }

type account struct {
	transport.Session
	become *transport.Become
}

func (a account) Do(ctx context.Context, ops ...transport.Op) error {
	return a.Session.Do(ctx, a.become, ops...)
}

// Suite runs the tests one after another, so that each also shows that those before
// it left the session sound.
func Suite(t *testing.T, target Target) {
	x := &trial{T: t, target: target}
	root := x.text(`[IO.Directory]::CreateDirectory([IO.Path]::Combine([IO.Path]::GetTempPath(), "drover-$([guid]::NewGuid())")).FullName`)
	defer x.succeed(&transport.Remove{Path: root})
	for _, test := range []struct {
		name string
		run  func(*trial)
	}{
		{"values", testValues}, {"failures", testFailures}, {"isolation", testIsolation},
		{"shell", testShell}, {"arguments", testArguments}, {"timeout", testTimeout}, {"cancel", testCancel},
		{"files", testFiles}, {"names", testNames}, {"large", testLarge}, {"refusals", testRefusals}, {"reset", testReset},
	} {
		t.Run(test.name, func(t *testing.T) {
			x := &trial{t, target, root + "/" + test.name}
			x.succeed(&transport.Mkdir{Path: x.dir})
			test.run(x)
		})
	}
}

// A trial is one test, with an empty folder on the target.
type trial struct {
	*testing.T
	target Target
	dir    string
}

func (x *trial) path(name string) string { return x.dir + "/" + name }

func (x *trial) try(ops ...transport.Op) error {
	ctx, cancel := context.WithTimeout(x.Context(), 5*time.Minute)
	defer cancel()
	return x.target.Do(ctx, ops...)
}

// do returns the error of each operation.
func (x *trial) do(ops ...transport.Op) []error {
	x.Helper()
	x.must(x.try(ops...))
	errs := make([]error, len(ops))
	for i, op := range ops {
		errs[i] = op.Result().Err
	}
	return errs
}

func (x *trial) succeed(ops ...transport.Op) {
	x.Helper()
	for _, err := range x.do(ops...) {
		x.must(err)
	}
}

// script returns what a script wrote, as JSON. Its parameters are names and values in turn.
func (x *trial) script(code string, params ...string) string {
	x.Helper()
	named := map[string]string{}
	for i := 0; i < len(params); i += 2 {
		named[params[i]] = params[i+1]
	}
	encoded, err := json.Marshal(named)
	x.must(err)
	op := &transport.PowerShell{PowerShell: abi.PowerShell{Script: code}, Params: string(encoded)}
	x.succeed(op)
	return op.Output
}

// text is script for one that writes a single string.
func (x *trial) text(code string, params ...string) string {
	x.Helper()
	var output [1]string
	x.must(json.Unmarshal([]byte(x.script(code, params...)), &output))
	return output[0]
}

func (x *trial) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x *trial) equal(what, got, want string) {
	x.Helper()
	if got != want {
		x.Errorf("%s is %.300q, want %.300q", what, got, want)
	}
}

func (x *trial) wantError(err error, text string) {
	x.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		x.Errorf("got the error %v, want one with %q", err, text)
	}
}

type content string

func (c content) Open() (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(string(c))), nil
}
func (c content) Size() int64 { return int64(len(c)) }
