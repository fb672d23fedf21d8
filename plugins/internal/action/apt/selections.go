package apt

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type selections struct{ name, selection string }

func (a *selections) Declare(s *sdk.Spec) {
	s.Doc("Puts a Debian package on hold, or sets what else dpkg should do with it. It installs and removes nothing.")
	s.CheckMode()
	s.String(&a.name, "name", "The package.").Required()
	s.String(&a.selection, "selection", "What should become of it.").Choices("install", "hold", "deinstall", "purge").Required()
	s.Returns("before", "The selection that it had.")
	s.Returns("after", "The one that it has.")
}

func (a *selections) Run(h *sdk.Host, r *sdk.Result) error {
	output, err := tool.Output(h, "dpkg --get-selections failed", tool.Query("dpkg", "--get-selections", "--", a.name))
	note := "the selection of " + strings.Split(a.name, ":")[0]
	if err = cmp.Or(err, foresee.Depends(h, note)); err != nil {
		return err
	}
	words := strings.Fields(output)
	if len(words) < 2 || strings.ContainsAny(a.name, "*?[") {
		return sdk.Errorf("Failed to find package '%s' to perform selection '%s'.", a.name, a.selection)
	}
	r.Set("before", words[1])
	r.Set("after", a.selection)
	if words[1] == a.selection {
		return nil
	}
	set := tool.Command("dpkg", "--set-selections")
	set.Stdin = &abi.Content{Data: a.name + " " + a.selection + "\n"}
	set.Intent = "dpkg --set-selections with " + sdk.Quote(a.name, a.selection)
	if err := tool.Apply(h, r, "dpkg --set-selections failed", set); err != nil {
		return err
	}
	return foresee.Tell(h, abi.Foresee{Note: abi.DictOf(note, a.selection), Touches: []string{"/var/lib/dpkg"}})
}
