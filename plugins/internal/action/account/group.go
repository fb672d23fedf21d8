package account

import (
	"strconv"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type group struct {
	name, state                     string
	gid, gidMin, gidMax             sdk.Optional[int]
	system, nonUnique, force, local bool
}

func (a *group) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a group on Linux, or changes its id. BusyBox's addgroup and delgroup are untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The group.").Required()
	s.String(&a.state, "state", "Whether it should exist.").Choices("absent", "present").Default("present")
	sdk.Opt(s.Int, &a.gid, "gid", "Its id.")
	sdk.Opt(s.Int, &a.gidMin, "gid_min", "The lowest id to pick for a new group. Not with BusyBox.")
	sdk.Opt(s.Int, &a.gidMax, "gid_max", "The highest id to pick for a new group. Not with BusyBox.")
	s.Bool(&a.system, "system", "Pick a new group's id from the system's range.")
	s.Bool(&a.nonUnique, "non_unique", "Allow an id that another group has. Not with BusyBox.")
	s.Bool(&a.force, "force", "Remove it even if it is a user's primary group. Not with BusyBox.")
	s.Bool(&a.local, "local", localDoc)
	s.RequiredIf("non_unique", true, "gid")
	s.Returns("name", "The group.")
	s.Returns("state", "The state that was asked for.")
	s.Returns("gid", "Its id, if it exists.")
	s.Returns("system", "The argument, if the group exists.")
}

func (a *group) Run(h *sdk.Host, r *sdk.Result) error {
	switch {
	case a.local && a.force:
		return sdk.Errorf("force is not a valid option for local, force=True and local=True are mutually exclusive")
	case a.local && (a.gidMin.Set || a.gidMax.Set):
		return notLocal("'gid_min' and 'gid_max'")
	}
	r.Set("name", a.name)
	r.Set("state", a.state)
	if err := checkName("name", a.name); err != nil && a.state == "absent" {
		return nil // no group can have that name
	} else if err != nil {
		return err
	}
	old, busybox, err := a.observe(h)
	if err != nil {
		return err
	}
	steps, err := a.plan(old, busybox)
	if err != nil {
		return err
	}
	if len(steps) > 0 && a.state == "present" && a.gid.Set && (a.local || steps[0].argv == nil) {
		if err := checkID(h, "group", "GID", a.gid.Value, a.name); err != nil {
			return err
		}
	}
	now := old
	if len(steps) > 0 && h.Diff {
		a.diff(r, old)
	}
	if len(steps) > 0 && !h.Check { // its result tells of the group as it is
		if _, err := apply(h, r, steps); err != nil {
			return err
		}
		now, _, err = a.observe(h)
	}
	if r.Changed = len(steps) > 0; now != nil {
		r.Set("system", a.system)
		r.Set("gid", now.number(idColumn))
	}
	return err
}

func (a *group) observe(h *sdk.Host) (e entry, busybox bool, err error) {
	found, err := ask(h, scope(a.local)+dialect+`say group "$(lookup group "$1")"`, a.name)
	if e = found.named("group", a.name); err == nil && h.Plan {
		e, err = a.foresee(h, e)
	}
	return e, found.has("busybox"), err
}

func (a *group) plan(old entry, busybox bool) ([]step, error) {
	gid, name := option(a.gid, "-g", ""), words(a.name)
	remove, add := a.state == "absent" && old != nil, a.state == "present" && old == nil
	renumber := a.state == "present" && old != nil && a.gid.Set && a.gid.Value != old.number(idColumn)
	var s step
	switch {
	case !remove && !add && !renumber:
		return nil, nil
	case busybox && add && (a.gidMin.Set || a.gidMax.Set):
		return nil, needsShadow("gid_min and gid_max")
	case busybox && remove:
		s = run(words("delgroup"), name)
	case busybox && add:
		s = run(words("addgroup"), gid, tool.Flag(a.system, "-S"), name)
	case busybox:
		s.cell = cell{"group", a.name, idColumn, strconv.Itoa(a.gid.Value)}
	case remove:
		s = run(words("groupdel"), tool.Flag(a.force, "-f"), name)
	case add && a.local:
		s = run(words("lgroupadd"), gid, tool.Flag(a.system, "-r"), name)
	case add:
		s = run(words("groupadd"), gid, tool.Flag(a.nonUnique, "-o"), tool.Flag(a.system, "-r"),
			option(a.gidMin, "-K", "GID_MIN="), option(a.gidMax, "-K", "GID_MAX="), name)
	default:
		s = run(words("groupmod"), gid, tool.Flag(a.nonUnique, "-o"), name)
	}
	return []step{s}, nil
}

func (a *group) diff(r *sdk.Result, old entry) {
	before, after := abi.DictOf("state", "absent"), abi.DictOf("state", a.state)
	if old != nil {
		before = abi.DictOf("state", "present", "gid", old.number(idColumn))
	}
	if a.state == "present" && a.gid.Set {
		after.Set("gid", a.gid.Value)
	}
	r.Diff("group "+a.name, before, after)
}

func needsShadow(arguments string) error {
	return sdk.Errorf("%s need shadow's programs, and the target has no useradd", arguments).Fix("install the package shadow, or leave them out")
}
