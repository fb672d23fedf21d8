package sdktest_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/sdktest"
)

func init() { sdk.Register(sdk.Action[motd]("motd"), sdk.Strategy[oneByOne]("one_by_one")) }

type motd struct{ path, text string }

func (m *motd) Declare(s *sdk.Spec) {
	s.CheckMode()
	s.String(&m.text, "text", "What it says.").Required()
	s.Path(&m.path, "path", "Where it goes.").Default("/etc/motd")
}

func (m *motd) Run(h *sdk.Host, r *sdk.Result) error {
	old := abi.Read{Path: m.path}
	if err := h.Do(&old); err != nil && !errors.Is(err, abi.ErrNotFound) || old.Data == m.text {
		return err
	}
	return h.Apply(r, &abi.Write{Path: m.path, Content: abi.Content{Data: m.text}})
}

func ExampleHost_Action() {
	var h sdktest.Host
	for range 2 {
		result, err := h.Action("motd", abi.DictOf("text", "hello"))
		fmt.Println(result.At("changed"), err, h.Files)
	}
	// Output:
	// true <nil> map[/etc/motd:hello]
	// false <nil> map[/etc/motd:hello]
}

func ExampleHost_Action_checkMode() {
	h := sdktest.Host{Check: true}
	result, err := h.Action("motd", abi.DictOf("text", "hello"))
	fmt.Println(result.At("changed"), err, h.Files)
	// Output: true <nil> map[]
}

// oneByOne rests a minute after each host, and stops at a failure.
type oneByOne struct{}

func (*oneByOne) Declare(*sdk.Spec) {}

func (*oneByOne) Run(r *sdk.Rollout) error {
	r.Next()
	for host, name := range r.Hosts {
		r.RunToEnd(host)
		if r.Next()[0].Outcome == abi.Failed {
			r.Stop(name + " failed")
			break
		}
		r.Sleep(time.Minute)
	}
	return nil
}

func ExampleHost_Strategy() {
	var h sdktest.Host
	fleet := sdktest.Fleet{Steps: 3, Members: []sdktest.Member{{Name: "a"}, {Name: "b", FailsAt: 2}, {Name: "c"}}}
	rollout, err := h.Strategy("one_by_one", nil, fleet)
	fmt.Println(rollout.Began, rollout.Stopped, h.Elapsed, err)
	// Output: map[a:0s b:1m3s] b failed 1m5s <nil>
}
