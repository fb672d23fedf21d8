// Package packages holds the actions on packages that are not Debian's alone.
package packages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const (
	dnfAction = "ansible.builtin.dnf"
	apkAction = "community.general.apk"
)

// Plugins lists this package's plugins, for a module to register. That module must
// have apt too.
var Plugins = []sdk.Plugin{
	sdk.Action[anyManager]("ansible.builtin.package"),
	sdk.Action[packageFacts]("ansible.builtin.package_facts"),
	sdk.Action[dnf](dnfAction, "ansible.builtin.dnf5", "ansible.builtin.yum"),
	sdk.Action[yumRepository]("ansible.builtin.yum_repository"),
	sdk.Action[rpmKey]("ansible.builtin.rpm_key"),
	sdk.Action[apk](apkAction),
	sdk.Action[pip]("ansible.builtin.pip"),
}

type anyManager struct {
	use         string
	name, state any
	others      abi.Dict
}

func (a *anyManager) Declare(s *sdk.Spec) {
	s.Doc("Installs or removes packages with the target's own manager: apt, dnf or apk. Other arguments are passed on to that action.")
	s.CheckMode()
	s.Raw(&a.name, "name", "The packages, as that manager names them.")
	s.Raw(&a.state, "state", "present, absent, or another state that the manager knows, such as latest.")
	s.String(&a.use, "use", "The manager. auto takes the variable ansible_package_use, or the fact pkg_mgr, or else looks.").Default("auto")
	s.Others(&a.others)
}

const findManager = `[ -e /etc/debian_version ] && echo apt && exit
for program in dnf yum apk zypper pacman; do command -v $program >/dev/null && echo $program && exit; done; echo unknown`

func (a *anyManager) Run(h *sdk.Host, r *sdk.Result) error {
	manager := a.use
	if manager == "auto" {
		variable, err := h.Variable("ansible_package_use")
		chosen, _ := variable.(string)
		fact, _ := h.Fact("pkg_mgr").(string)
		if manager = cmp.Or(chosen, fact); manager == "" && err == nil {
			manager, err = tool.Output(h, "cannot find the package manager", tool.QueryScript(findManager))
		}
		if err != nil {
			return err
		}
	}
	manager = abi.ShortName(strings.TrimSpace(manager))
	action := map[string]string{"apt": "ansible.builtin.apt", "dnf": dnfAction, "dnf5": dnfAction, "yum": dnfAction, "apk": apkAction}[manager]
	if action == "" {
		return sdk.Errorf("the package manager %s is not supported", manager).Fix("set use to apt, dnf or apk, or run the manager with command")
	}
	given := slices.DeleteFunc(abi.DictOf("name", a.name, "state", a.state), func(p abi.Pair) bool { return p.Value == nil })
	return h.Forward(r, action, append(a.others, given...))
}
