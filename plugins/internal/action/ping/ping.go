// Package ping holds the action that checks whether a target can be used.
package ping

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[ping]("ansible.builtin.ping")}

type ping struct{ data string }

func (p *ping) Declare(s *sdk.Spec) {
	s.Doc("Logs in to the target and checks that its shell answers.")
	s.CheckMode()
	s.String(&p.data, "data", "What to answer with. The word crash makes the task fail.").Default("pong")
	s.Returns("ping", "The value of data.")
}

func (p *ping) Run(h *sdk.Host, r *sdk.Result) error {
	if err := h.Do(&abi.Stat{Path: "/"}); err != nil {
		return err
	}
	if p.data == "crash" {
		return sdk.Errorf("boom")
	}
	r.Set("ping", p.data)
	return nil
}
