package windows

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type ping struct{ data string }

func (p *ping) Declare(s *sdk.Spec) {
	s.Doc("Logs in to Windows and checks that its PowerShell answers.")
	s.Platform(abi.Windows)
	s.CheckMode()
	s.String(&p.data, "data", "What to answer with. The word crash makes the task fail.").Default("pong")
	s.Returns("ping", "The value of data.")
}

func (p *ping) Run(h *sdk.Host, r *sdk.Result) (err error) {
	r.Dict, err = ask(h, `param([string] $Data) if ($Data -ceq 'crash') { throw 'boom' }; @{ ping = $Data }`, "Data", p.data)
	return err
}
