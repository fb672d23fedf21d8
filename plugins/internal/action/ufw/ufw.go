// Package ufw is the action on the Uncomplicated Firewall.
//
// Every change is made by the program ufw. That is slow to start, so a [firewall] is
// first read from its files and the kernel, and a step that provably has nothing to do
// is left out. Whatever is in doubt goes to ufw.
package ufw

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[ufw]("community.general.ufw", "ansible.builtin.ufw")}

type ufw struct {
	state, policy, logging, direction string

	rule, proto, app, comment  string
	iface, ifaceIn, ifaceOut   string
	from, fromPort, to, toPort string
	remove, route, log         bool
	insert                     sdk.Optional[int]
	anchor                     string
}

func (a *ufw) Declare(s *sdk.Spec) {
	s.Doc("Manages the ufw firewall. A task sets its state, a default policy, a rule and the logging, in that order.")
	s.CheckMode()
	s.String(&a.state, "state", "Start it now and at boot, stop it, reload it, or stop it and forget all rules.").Choices("enabled", "disabled", "reloaded", "reset")
	s.String(&a.policy, "default", "What happens to traffic in this direction that no rule matches.").Aliases("policy").Choices("allow", "deny", "reject")
	s.String(&a.logging, "logging", "How much it logs.").Choices("full", "high", "low", "medium", "off", "on")
	s.String(&a.direction, "direction", "in or out for a rule; incoming, outgoing or routed for a default.").Choices("in", "incoming", "out", "outgoing", "routed")
	s.String(&a.rule, "rule", "What the rule does with the traffic that it matches.").Choices("allow", "deny", "limit", "reject")
	s.Bool(&a.remove, "delete", "Remove the rule.")
	s.Bool(&a.route, "route", "The rule is for forwarded traffic.")
	s.Bool(&a.log, "log", "Log the new connections that the rule matches.")
	sdk.Opt(s.Int, &a.insert, "insert", "The number that a new rule gets. Without it, the rule goes last.")
	s.String(&a.anchor, "insert_relative_to", "The rule from which insert counts.").Choices("zero", "first-ipv4", "last-ipv4", "first-ipv6", "last-ipv6").Default("zero")
	s.String(&a.iface, "interface", "The interface, in the rule's direction.").Aliases("if")
	s.String(&a.ifaceIn, "interface_in", "The interface by which traffic comes in.").Aliases("if_in")
	s.String(&a.ifaceOut, "interface_out", "The interface by which it goes out. Only a route can have both.").Aliases("if_out")
	s.String(&a.from, "from_ip", "The source's address or network.").Aliases("from", "src").Default("any")
	s.String(&a.fromPort, "from_port", "The source's port, ports or service.")
	s.String(&a.to, "to_ip", "The destination's address or network.").Aliases("dest", "to").Default("any")
	s.String(&a.toPort, "to_port", "The destination's port, ports such as 80,8000:8080, or service.").Aliases("port")
	s.String(&a.proto, "proto", "The protocol.").Aliases("protocol").Choices("ah", "any", "esp", "ipv6", "tcp", "udp", "gre", "igmp", "vrrp")
	s.String(&a.app, "name", "A profile in /etc/ufw/applications.d, which gives the destination's ports.").Aliases("app")
	s.String(&a.comment, "comment", "The rule's comment.")
	s.Exclusive("name", "proto", "logging")
	s.Exclusive("direction", "interface_in")
	s.Exclusive("direction", "interface_out")
	s.OneOf("state", "default", "rule", "logging")
	s.RequiredIf("interface", nil, "direction")
	s.Returns("msg", "What `ufw status verbose` says afterwards.")
	s.Returns("commands", "The commands that do the task by hand. Those with nothing to do were not run.")
}

func (a *ufw) Run(h *sdk.Host, r *sdk.Result) error {
	if err := a.prepare(h); err != nil {
		return err
	}
	s := session{Host: h}
	before, ports, err := s.begin(a)
	if err != nil {
		return err
	}
	steps := a.plan(before, ports)
	if h.Check { // ufw has a dry run of its own, and the result has other keys
		r.Changed, err = s.foresee(before, steps)
	} else {
		err = s.perform(r, before, steps)
	}
	r.Set("commands", s.commands)
	return err
}

// prepare refuses what does not go together, and makes each text the word that ufw gets.
func (a *ufw) prepare(h *sdk.Host) error {
	switch forRule := a.direction == "in" || a.direction == "out"; {
	case a.policy != "" && forRule:
		return sdk.Errorf("%s is not a direction for a default", a.direction).Fix("give incoming, outgoing or routed")
	case a.rule != "" && a.direction != "" && !forRule:
		return sdk.Errorf("%s is not a direction for a rule", a.direction).Fix("give in or out")
	case a.rule != "" && !a.route && a.ifaceIn != "" && a.ifaceOut != "":
		return sdk.Errorf("only a route can have both interface_in and interface_out").Fix("add route: true, or drop one of them")
	}
	words := []*string{&a.iface, &a.ifaceIn, &a.ifaceOut, &a.from, &a.fromPort, &a.to, &a.toPort}
	for _, word := range words {
		*word = strings.TrimSpace(*word)
	}
	return tool.Expand(h, append(words, &a.app, &a.comment)...)
}

// A step is one call of ufw.
type step struct {
	verb, rest []string // a rule's position goes between the two
	position   *position
	rule       bool
	settled    bool // it would change nothing
	foreseen   bool // check mode reports a change; for a rule, ufw's dry run decides
	certain    bool // a real run reports a change, whatever it finds afterwards
	loads      load // what the kernel is then known to have
}

// plan returns the task's steps. ports are those of the rule's profile or service.
func (a *ufw) plan(f *firewall, ports []port) (steps []step) {
	if a.state != "" {
		steps = append(steps, stateStep(f, a.state))
	}
	if a.policy != "" {
		steps = append(steps, policyStep(f, a.policy, a.direction))
	}
	if a.rule != "" {
		steps = append(steps, a.ruleStep(f, ports))
	}
	if a.logging != "" {
		steps = append(steps, loggingStep(f, a.logging))
	}
	// What was seen says nothing of the firewall that a step leaves to the next.
	for i := 1; i < len(steps); i++ {
		steps[i].settled = steps[i].settled && steps[i-1].settled
	}
	return steps
}

func stateStep(f *firewall, state string) step {
	switch state {
	case "enabled":
		s := step{verb: []string{"-f", "enable"}, foreseen: !f.active(), settled: f.loaded >= logRules, loads: logRules}
		if !f.active() && !f.enabled() { // otherwise ufw does not start it, or hides a failure
			s.loads = everything
		}
		return s
	case "disabled":
		return step{verb: []string{"-f", "disable"}, foreseen: f.active()}
	case "reloaded":
		return step{verb: []string{"-f", "reload"}, foreseen: true, certain: true, loads: everything}
	}
	return step{verb: []string{"-f", "reset"}, foreseen: true, certain: true}
}

func policyStep(f *firewall, policy, direction string) step {
	s := step{verb: slices.Concat([]string{"default", policy}, tool.Flag(direction != "", direction)), loads: everything}
	direction = cmp.Or(direction, "incoming")
	shown := func(policy string) bool { return strings.Contains(f.line("Default: "), " "+policy+" ("+direction+")") }
	s.foreseen = !shown(policy) && !shown("disabled")

	// ufw also rewords the log prefixes in the last rules.
	stale := "UFW ALLOW"
	if policy == "allow" {
		stale = "UFW BLOCK"
	}
	s.settled = f.loaded == everything && f.policy(direction) == policy && !strings.Contains(f.lastRules, stale)
	return s
}

func loggingStep(f *firewall, level string) step {
	shown := f.line("Logging: ")
	same := shown == "Logging: on ("+level+")" || strings.HasPrefix(shown, "Logging: "+level)
	return step{verb: []string{"logging", level}, foreseen: !same, certain: !same, settled: same && f.loaded >= logRules, loads: logRules}
}

func (a *ufw) ruleStep(f *firewall, ports []port) step {
	s := step{rule: true, verb: slices.Concat(tool.Flag(a.route, "route"), tool.Flag(a.remove, "delete")), rest: []string{a.rule}}
	with := func(value string, before ...string) {
		if value != "" {
			s.rest = append(append(s.rest, before...), value)
		}
	}
	with(a.direction)
	with(a.iface, "on")
	with(a.ifaceIn, "in", "on")
	with(a.ifaceOut, "out", "on")
	s.rest = append(s.rest, tool.Flag(a.log, "log")...)
	with(a.from, "from")
	with(a.fromPort, "port")
	with(a.to, "to")
	with(a.toPort, "port")
	with(a.proto, "proto")
	with(a.app, "app")
	with(a.comment, "comment")

	if a.insert.Set && !a.remove {
		s.position = &position{a.anchor, a.insert.Value}
	} else if wanted := a.rules(ports, f.ipv6); f.known && wanted != nil {
		s.settled = !slices.ContainsFunc(wanted, func(r rule) bool { return !r.settledIn(f.rules, a.remove) })
	}
	return s
}

// A position is where a rule is to be inserted: so many places after an anchor.
type position struct {
	anchor string
	offset int
}

// words returns ufw's words for the position, given what "status numbered" says.
// ufw refuses a number past the last rule, so such a rule is simply added.
func (p position) words(numbered string) []string {
	last, last4 := 0, 0
	for line := range strings.Lines(numbered) {
		digits, _, _ := strings.Cut(strings.TrimPrefix(line, "["), "]")
		if n, err := strconv.Atoi(strings.TrimSpace(digits)); err == nil {
			if last = n; !strings.Contains(line, "(v6)") {
				last4 = n
			}
		}
	}
	at := p.offset
	switch p.anchor {
	case "first-ipv4":
		at++
	case "last-ipv4":
		at += max(last4, 1)
	case "first-ipv6":
		at += last4 + 1
	case "last-ipv6":
		at += max(last, last4+1)
	}
	return tool.Flag(at <= last || p.anchor == "zero", "insert", strconv.Itoa(at))
}
