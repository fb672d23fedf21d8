package script

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A rollout keeps a strategy's hosts up to date with what is reported of them, so that a
// script looks at hosts where another guest would handle events.
type rollout struct {
	*sdk.Rollout
	call    *call
	members []*member
	news    []*member // reported since next last returned
	running int
	stopped bool
}

// A member is a host of the batch. It stands for its index wherever a message takes one.
type member struct {
	opaque
	rollout *rollout
	name    string
	event   abi.HostEvent // the latest
	shown   *record       // that event, once the script has looked at it
	running bool          // it has been let go, and not reported since
	unseen  bool          // the script has not been handed it since that event
}

func runStrategy(c *call, _ *abi.Finish) error {
	names := c.start.(*abi.RunStrategy).Hosts
	r := &rollout{Rollout: &sdk.Rollout{Call: c.Call, Hosts: names}, call: c, running: len(names)}
	for i, name := range names {
		r.members = append(r.members, &member{opaque: "host", rollout: r, name: name, event: abi.HostEvent{Host: i}, running: true})
	}
	hosts := listOf(r.members)
	hosts.Freeze()
	c.sending = r.sending
	c.own = attributes{
		"hosts":  constant(hosts),
		"play":   constant(builtin("play", r.play)),
		"next":   constant(builtin("next", r.next)),
		"left":   func() starlark.Value { return starlark.MakeInt(r.refreshed().Left()) },
		"halted": func() starlark.Value { return starlark.String(r.Halted()) },
	}
	r.await(r.members)
	err := c.invoke(nothing, c)
	if err == nil {
		r.await(r.members)
	}
	return err
}

func listOf(members []*member) *starlark.List {
	items := make([]starlark.Value, len(members))
	for i, m := range members {
		items[i] = m
	}
	return starlark.NewList(items)
}

// take waits for events, or for one of batches, and notes them.
func (r *rollout) take(or ...sdk.Batch) {
	for _, e := range r.Next(or...) {
		m := r.members[e.Host]
		if m.running {
			r.running--
		}
		if !m.unseen {
			r.news = append(r.news, m)
		}
		m.event, m.shown, m.running, m.unseen = e, nil, false, true
	}
}

// refreshed takes the events that came while the script waited for something else.
func (r *rollout) refreshed() *rollout {
	r.take(sdk.Batch{}) // which is done, so nothing waits
	return r
}

// await waits until none of members is running.
func (r *rollout) await(members []*member) {
	r.refreshed()
	for _, m := range members {
		for m.running && !r.stopped && r.Left() > 0 {
			r.take()
			r.call.thread.rest()
		}
	}
}

// sending notes which hosts a command lets go. The host judges whether it may.
func (r *rollout) sending(command abi.Named) {
	var hosts []int
	r.refreshed()
	switch c := command.(type) {
	case *abi.Advance:
		hosts = c.Hosts
	case *abi.Fail:
		hosts = c.Hosts
	case *abi.Drop:
		hosts = c.Hosts
		for _, m := range r.at(hosts) {
			m.event.Outcome, m.shown = abi.Failed, nil // one that is done is not reported again
		}
	case *abi.Stop:
		r.stopped = true
	}
	for _, m := range r.at(hosts) {
		if !m.running && !m.event.Done {
			m.running, m.unseen = true, false
			r.running++
		}
	}
}

// at returns the members among hosts.
func (r *rollout) at(hosts []int) (members []*member) {
	for _, i := range hosts {
		if 0 <= i && i < len(r.members) {
			members = append(members, r.members[i])
		}
	}
	return members
}

// play advances those of the hosts that are not done, waits for them, and returns those that failed.
func (r *rollout) play(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	advance := &abi.Advance{Until: abi.UntilEnd}
	if err := fill(advance, args, named); err != nil {
		return nil, err
	}
	members := r.at(advance.Hosts)
	r.await(members)
	advance.Hosts = slices.DeleteFunc(advance.Hosts, func(i int) bool { return 0 <= i && i < len(r.members) && r.members[i].event.Done })
	if !r.stopped && (len(advance.Hosts) > 0 || advance.Name != "") {
		r.call.command(advance)
		r.await(members)
	}
	for _, m := range members {
		m.unseen = false
	}
	return listOf(slices.DeleteFunc(members, func(m *member) bool { return !m.failed() })), nil
}

// next waits for hosts to be reported, and returns them. It returns none if one of the
// batches that it is given is done first, or if no host is left.
func (r *rollout) next(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	batches, err := each[*batch](args, named, "what start returned")
	if err != nil {
		return nil, err
	}
	news := r.refreshed().takeNews()
	if len(news) > 0 || r.Left() == 0 {
		return listOf(news), nil
	}
	if r.running == 0 && len(batches) == 0 {
		return nil, sdk.Errorf("no host is running, so it would wait for ever").Fix("advance some hosts first")
	}
	r.take(sentOf(batches)...)
	r.call.thread.rest()
	return listOf(r.takeNews()), nil
}

func (r *rollout) takeNews() (news []*member) {
	for _, m := range r.news {
		if m.unseen {
			news, m.unseen = append(news, m), false
		}
	}
	r.news = nil
	return news
}

func (m *member) failed() bool {
	return m.event.Outcome == abi.Failed || m.event.Outcome == abi.Unreachable
}

func (m *member) String() string        { return m.name }
func (m *member) Hash() (uint32, error) { return uint32(m.event.Host), nil }

func (m *member) AttrNames() []string {
	return append(newRecord(&m.event, false).AttrNames(), "name", "running", "failed")
}

func (m *member) Attr(name string) (starlark.Value, error) {
	m.rollout.refreshed()
	switch name {
	case "name":
		return starlark.String(m.name), nil
	case "running":
		return starlark.Bool(m.running), nil
	case "failed":
		return starlark.Bool(m.failed()), nil
	}
	if m.shown == nil {
		m.shown = newRecord(&m.event, false)
	}
	return m.shown.Attr(name)
}
