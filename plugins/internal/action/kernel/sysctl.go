// Package kernel holds the actions on Linux's parameters and modules.
package kernel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[sysctl]("ansible.posix.sysctl", "ansible.builtin.sysctl"),
	sdk.Action[modprobe]("community.general.modprobe", "ansible.builtin.modprobe"),
}

type sysctl struct {
	name, value, state, file   string
	reload, set, ignoreUnknown bool
}

func (a *sysctl) Declare(s *sdk.Spec) {
	s.Doc("Sets a kernel parameter in a file, and in the running kernel.")
	s.CheckMode()
	s.String(&a.name, "name", "The parameter, such as vm.swappiness.").Aliases("key").Required()
	s.String(&a.value, "value", "Its value. A boolean is written as 1 or 0.").Aliases("val")
	s.String(&a.state, "state", "Whether the file should have it. Removing it leaves the kernel as it is.").Choices("absent", "present").Default("present")
	s.Path(&a.file, "sysctl_file", "The file.").Default("/etc/sysctl.conf")
	s.Bool(&a.reload, "reload", "Load the whole file if it changed, or if the kernel has another value.").Default(true)
	s.Bool(&a.set, "sysctl_set", "Give the kernel the value first, so that one it rejects never reaches the file.")
	s.Bool(&a.ignoreUnknown, "ignoreerrors", "Let pass the parameters that the kernel does not know.")
	s.RequiredIf("state", "present", "value")
}

// A sysctlPlan lists its steps in the order in which they are taken.
type sysctlPlan struct{ set, write, reload bool }

func (a *sysctl) Run(h *sdk.Host, r *sdk.Result) error {
	a.name, a.value = strings.TrimSpace(a.name), kernelValue(a.value)
	switch {
	case a.name == "" || strings.ContainsAny(a.name, "=\r\n"):
		return sdk.Errorf("%q is not a parameter's name", a.name).Fix("write it like vm.swappiness")
	case a.value == "" && a.state == "present":
		return sdk.Errorf("value cannot be blank")
	}
	if err := tool.OneLine("value", a.value); err != nil {
		return err
	}
	live := tool.Query("sysctl", "-e", "-n", "--", a.name)
	old, err := files.Look(h, a.file, live)
	if err != nil {
		return err
	}
	value, err := a.foresee(h, live.Stdout)
	if err != nil {
		return err
	}
	plan := a.plan(old, value)
	if err = a.apply(h, r, plan); err == nil {
		err = a.foretell(h, plan, a.edit(old))
	}
	r.Changed = err == nil && plan != sysctlPlan{}
	return err
}

func (a *sysctl) apply(h *sdk.Host, r *sdk.Result, plan sysctlPlan) error {
	if plan.set {
		if err := a.call(h, r, "setting "+a.name+" failed", "-w", "--", a.name+"="+a.value); err != nil {
			return err
		}
	}
	if plan.write {
		if _, err := new(files.Editor).Edit(h, r, a.file, func(old files.Text) (files.Text, error) { return a.edit(old), nil }); err != nil {
			return err
		}
	}
	if plan.reload {
		return a.call(h, r, "Failed to reload sysctl", "-p", files.Operand(a.file))
	}
	return nil
}

// call runs sysctl, some versions of which succeed after the kernel refused a value.
func (a *sysctl) call(h *sdk.Host, r *sdk.Result, what string, args ...string) error {
	argv := slices.Concat([]string{"sysctl"}, tool.Flag(a.ignoreUnknown, "-e"), args)
	run := tool.Intend(tool.Command(argv...), argv...)
	if err := h.Apply(nil, run); err != nil {
		return err
	}
	switch {
	case refused(run):
		run.Status = cmp.Or(run.Status, 1)
	case a.ignoreUnknown && run.Status == 1 && run.Stderr == "":
		return nil // BusyBox's -e only keeps it quiet
	case run.Status == 0 && run.Stderr != "":
		r.Warn("%s", strings.TrimSpace(run.Stderr))
	}
	return tool.Failure(what, run)
}

func refused(run *abi.Exec) bool {
	return slices.ContainsFunc(tool.Lines(run.Stderr), func(line string) bool {
		return strings.HasSuffix(line, `": Invalid argument`) || strings.HasSuffix(line, `": Read-only file system`)
	})
}

func kernelValue(value string) string {
	switch value = strings.TrimSpace(value); strings.ToLower(value) {
	case "y", "yes", "on", "t", "true":
		return "1"
	case "n", "no", "off", "f", "false":
		return "0"
	}
	return value
}

func (a *sysctl) plan(old files.Text, live string) sysctlPlan {
	stale := a.state == "present" && !slices.Equal(strings.Fields(live), strings.Fields(a.value))
	write := a.edit(old) != old
	return sysctlPlan{set: a.set && stale, write: write, reload: a.reload && (write || stale)}
}

// edit returns old itself if its last word on the parameter is right. Otherwise it
// writes every setting as name=value, as Ansible does.
func (a *sysctl) edit(old files.Text) files.Text {
	var lines, setting []string
	if a.state == "present" {
		setting = []string{a.name + "=" + a.value}
	}
	settled := setting == nil
	for _, line := range old.Lines() {
		line = strings.TrimSpace(line)
		name, value, ok := strings.Cut(line, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case !ok || line[0] == '#' || line[0] == ';':
			lines = append(lines, line)
		case name != a.name:
			lines = append(lines, name+"="+value)
		default:
			settled = a.state == "present" && value == a.value
			lines, setting = append(lines, setting...), nil
		}
	}
	if settled {
		return old
	}
	return files.OfLines(append(lines, setting...))
}
