package sdktest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/sdktest"
)

func init() {
	sdk.Register(sdk.Action[kernel]("acme.kernel"), sdk.Action[restart]("restart"), sdk.Filter[decode]("decode"), sdk.Connection[jail]("jail"), sdk.Strategy[rash]("rash"))
}

type kernel struct{}

func (*kernel) Declare(*sdk.Spec) {}

func (*kernel) Run(h *sdk.Host, r *sdk.Result) error {
	op := abi.Exec{Argv: []string{"uname"}, Keep: true, Trim: true}
	err := h.Do(&op)
	r.Set("stdout", op.Out)
	return err
}

// restart applies one command.
type restart struct{}

func (*restart) Declare(s *sdk.Spec) { s.CheckMode() }

func (*restart) Run(h *sdk.Host, r *sdk.Result) error {
	return h.Apply(r, &abi.Exec{Argv: []string{"restart"}})
}

func TestApply(t *testing.T) {
	for name, tc := range map[string]struct {
		check   bool
		status  int
		err     error
		sent    int
		changed bool
	}{
		"a change":             {sent: 1, changed: true},
		"check mode":           {check: true, changed: true},
		"a program that fails": {status: 1, sent: 1},
		"an error":             {err: abi.ErrNotFound, sent: 1},
	} {
		h := sdktest.Host{Check: tc.check, Answer: func(op abi.Op) error {
			op.(*abi.Exec).Status = tc.status
			return tc.err
		}}
		result, err := h.Action("restart", nil)
		if result.At("changed") != tc.changed || len(h.Ops) != tc.sent || (err == nil) != (tc.err == nil) {
			t.Errorf("%s: got %v, %v after %d operations", name, result, err, len(h.Ops))
		}
	}
}

type decode struct{}

func (*decode) Declare(*sdk.Spec)            {}
func (*decode) Apply(input any) (any, error) { return sdk.ParseJSON(input.(string)) }

type jail struct{ name string }

func (j *jail) Declare(s *sdk.Spec) { s.String(&j.name, "name", "").Required() }

func (j *jail) Connect(c *sdk.Call) (abi.Handle, error) {
	op := abi.OpenProcess{Argv: []string{"jexec", j.name}}
	err := c.Do(&op)
	return op.Session, err
}

// rash advances all hosts at once, as often as it is told, and may leave early.
type rash struct {
	times int
	early bool
}

func (s *rash) Declare(spec *sdk.Spec) {
	spec.Int(&s.times, "times", "")
	spec.Bool(&s.early, "early", "")
}

func (s *rash) Run(r *sdk.Rollout) error {
	for _, e := range r.Next() {
		for range s.times {
			r.RunToEnd(e.Host)
		}
	}
	for !s.early && r.Left() > 0 {
		r.Next()
	}
	return nil
}

func TestCalls(t *testing.T) {
	t.Parallel()
	linux := func(op abi.Op) error {
		op.(*abi.Exec).Stdout = "Linux\n"
		return nil
	}
	roll := func(options ...any) string {
		var h sdktest.Host
		r, err := h.Strategy("rash", abi.DictOf(options...), sdktest.Fleet{Members: make([]sdktest.Member, 6), Steps: 2, Forks: 3})
		return fmt.Sprint(r.MostAtOnce, h.Elapsed, err)
	}
	h := new(sdktest.Host)
	for _, tc := range [][2]string{
		{fmt.Sprint((&sdktest.Host{Answer: linux}).Action("kernel", nil)), "[{stdout Linux} {changed false}] <nil>"},
		{fmt.Sprint(h.Action("kernel", nil)), "asked for a *abi.Exec: set Host.Answer"},
		{fmt.Sprint((&sdktest.Host{Check: true}).Action("kernel", nil)), "{skipped true}"},
		{fmt.Sprint(h.Action("kernal", nil)), `no action "kernal" is registered`},
		{fmt.Sprint(h.Action("motd", nil)), "needs the argument text"},
		{fmt.Sprint(h.Action("motd", abi.DictOf("text", 1))), "does not convert the type int"},
		{fmt.Sprint(h.Action("motd", abi.DictOf("text", "", "colour", 1))), "has no argument colour"},
		{fmt.Sprint(h.Filter("decode", `{"b": [1, 2.5], "a": null}`, nil)), "[{b [1 2.5]} {a <nil>}] <nil>"},
		{fmt.Sprint(h.Filter("decode", 1, nil)), "interface conversion"},
		{fmt.Sprint(h.Connection("jail", abi.DictOf("name", "web"))), "[jexec web]"},
		{roll("times", 1), "3 4s <nil>"},
		{roll("times", 0), "stalled"},
		{roll("times", 2), "host 0, which is not parked"},
		{roll("times", 1, "early", true), "6 hosts not done"},
	} {
		if got, want := tc[0], tc[1]; !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
