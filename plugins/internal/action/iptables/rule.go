package iptables

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A rule is the arguments that say which packets are meant, and what becomes of them.
type rule struct {
	values                 [len(options)]sdk.Optional[string]
	family, syn, setFlags  string
	matches, ports, states []string
	tcpFlags               abi.Dict
}

// An option is an argument that iptables takes after a flag.
type option struct {
	name, flag, doc string
	choices         []any
}

var options = [...]option{
	{name: "protocol", flag: "-p", doc: "The protocol, by name or number."},
	{name: "source", flag: "-s", doc: "The source's address or network."},
	{name: "destination", flag: "-d", doc: "The destination's address or network."},
	{name: "source_port", flag: "--source-port", doc: "The source's port, or a range such as 1024:2048."},
	{name: "destination_port", flag: "--destination-port", doc: "The destination's port or range."},
	{name: "src_range", flag: "--src-range", doc: "The first and last address of the source, with - between them."},
	{name: "dst_range", flag: "--dst-range", doc: "Those of the destination."},
	{name: "in_interface", flag: "-i", doc: "The interface by which the packet came in."},
	{name: "out_interface", flag: "-o", doc: "The interface by which it goes out."},
	{name: "fragment", flag: "-f", doc: "Is given to iptables after -f."},
	{name: "set_counters", flag: "-c", doc: "The rule's counts of packets and bytes at the start, as in 5,100."},
	{name: "icmp_type", flag: "--icmp-type", doc: "The type of ICMP message. It does not go with ip_version: both."},
	{name: "match_set", flag: "--match-set", doc: "An ipset that must hold the packet."},
	{name: "limit", flag: "--limit", doc: "The highest mean rate, as in 3/minute."},
	{name: "limit_burst", flag: "--limit-burst", doc: "How many packets match before the limit applies."},
	{name: "uid_owner", flag: "--uid-owner", doc: "The user whose program sent the packet."},
	{name: "gid_owner", flag: "--gid-owner", doc: "That program's group."},
	{name: "comment", flag: "--comment", doc: "The rule's comment."},
	{name: "jump", flag: "-j", doc: "The target, such as ACCEPT, or a chain to call."},
	{name: "goto", flag: "-g", doc: "A chain to go on in, without coming back."},
	{name: "gateway", flag: "--gateway", doc: "Where the target TEE sends a copy."},
	{name: "log_prefix", flag: "--log-prefix", doc: "The start of the logged line. It implies the target LOG."},
	{name: "log_level", flag: "--log-level", doc: "Its level. It implies the target LOG.",
		choices: []any{"0", "1", "2", "3", "4", "5", "6", "7", "emerg", "alert", "crit", "error", "warning", "notice", "info", "debug"}},
	{name: "reject_with", flag: "--reject-with", doc: "The answer to a rejected packet. It implies the target REJECT."},
	{name: "to_destination", flag: "--to-destination", doc: "The new destination, for DNAT."},
	{name: "to_source", flag: "--to-source", doc: "The new source, for SNAT."},
	{name: "to_ports", flag: "--to-ports", doc: "The new port or range, as in 8080-8090."},
	{name: "set_dscp_mark", flag: "--set-dscp", doc: "The DSCP value to set."},
	{name: "set_dscp_mark_class", flag: "--set-dscp-class", doc: "The DSCP class to set."},
}

func (r *rule) declare(s *sdk.Spec) {
	for i, o := range options {
		if arg := sdk.Opt(s.String, &r.values[i], o.name, o.doc); o.choices != nil {
			arg.Choices(o.choices...)
		}
	}
	s.Strings(&r.matches, "match", "The extensions to load. Those that other arguments need are loaded anyway.")
	s.Strings(&r.ports, "destination_ports", "Several ports or ranges of the destination.")
	s.Strings(&r.states, "ctstate", "The states of the connection, such as ESTABLISHED.")
	s.Dict(&r.tcpFlags, "tcp_flags", "Two lists: flags, the TCP flags to look at, and flags_set, those of them that must be set.")
	s.String(&r.syn, "syn", "Match the packets that open a TCP connection, or all others.").Choices("ignore", "match", "negate").Default("ignore")
	s.String(&r.setFlags, "match_set_flags", "Which parts of the packet match_set must hold.").Choices("src", "dst", "src,dst", "dst,src", "src,src", "dst,dst")
	s.Exclusive("set_dscp_mark", "set_dscp_mark_class")
	s.RequiredIf("set_dscp_mark", nil, "jump")
	s.RequiredIf("set_dscp_mark_class", nil, "jump")
	s.RequiredIf("jump", "TEE", "gateway")
	s.RequiredIf("jump", "tee", "gateway")
}

func index(name string) int {
	return slices.IndexFunc(options[:], func(o option) bool { return o.name == name })
}

func (r *rule) value(name string) string { return r.values[index(name)].Value }

// words returns the rule as the result shows it, and as iptables gets it. The first lacks
// the target that log_prefix or log_level implies.
func (r *rule) words() (shown, sent []string, err error) {
	jump := r.value("jump")
	shown, err = r.spell(jump)
	switch logs := r.value("log_prefix")+r.value("log_level") != ""; {
	case err != nil:
		return nil, nil, err
	case logs && jump != "" && jump != "LOG":
		return nil, nil, sdk.Errorf("log_prefix and log_level are for the target LOG, not %s", jump).Fix("log in a rule of its own")
	case logs:
		jump = "LOG"
	}
	sent, err = r.spell(jump)
	return shown, sent, err
}

// spell puts the rule into words. iptables finds a rule only if its extensions come in the
// same order, so this keeps to the one in which Ansible has added the rules on a machine.
func (r *rule) spell(jump string) ([]string, error) {
	w := speller{rule: r}
	w.options("protocol", "source", "destination")
	for _, name := range r.matches {
		w.flag("match", "-m", name)
	}
	w.tcp()
	if jump != "" || r.values[index("jump")].Set {
		w.flag("jump", "-j", jump)
	}
	if strings.EqualFold(jump, "TEE") {
		w.options("gateway")
	}
	w.options("log_prefix", "log_level", "to_destination")
	w.add(len(r.ports) > 0, "-m", "multiport", "--dports", strings.Join(r.ports, ","))
	w.options("to_source", "goto", "in_interface", "out_interface", "fragment", "set_counters", "source_port", "destination_port", "to_ports")
	w.options("set_dscp_mark", "set_dscp_mark_class")
	w.add(w.any("set_dscp_mark", "set_dscp_mark_class") && !strings.EqualFold(jump, "DSCP"), "-j", "DSCP")
	w.add(r.syn == "negate", "!")
	w.add(r.syn != "ignore", "--syn")
	w.connection()
	w.addressSets()
	w.extension("limit", "limit", "limit_burst")
	w.extension("owner", "uid_owner")
	w.extension("owner", "gid_owner")
	w.add(jump == "" && w.any("reject_with"), "-j", "REJECT")
	w.options("reject_with", "icmp_type")
	w.extension("comment", "comment")
	return w.out, w.err
}

// A speller collects a rule's words, and the last fault in them.
type speller struct {
	*rule
	out []string
	err error
}

func (w *speller) add(needed bool, words ...string) {
	w.out = append(w.out, tool.Flag(needed, words...)...)
}

func (w *speller) any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return w.value(name) != "" })
}

// flag refuses an empty value, since the rule would match more without it.
func (w *speller) flag(name, flag, value string) {
	if value == "" {
		w.err = sdk.Errorf("%s is empty", name).Fix("give it a value, or leave it out with omit")
	}
	value, negated := strings.CutPrefix(value, "!")
	w.add(negated, "!")
	w.add(true, flag, value)
}

func (w *speller) options(names ...string) {
	for _, name := range names {
		i := index(name)
		if !w.values[i].Set {
			continue
		}
		flag := options[i].flag
		switch {
		case name != "icmp_type":
		case w.family == "ipv6":
			flag = "--icmpv6-type"
		case w.family == "both":
			w.err = sdk.Errorf("icmp_type does not go with ip_version: both").Fix("write a task for each version")
		}
		w.flag(name, flag, w.values[i].Value)
	}
}

// extension loads one for its options, if any is given.
func (w *speller) extension(extension string, names ...string) {
	w.add(w.any(names...), "-m", extension)
	w.options(names...)
}

func (w *speller) loaded(extension string) bool { return slices.Contains(w.matches, extension) }

func (w *speller) tcp() {
	if w.tcpFlags == nil {
		return
	}
	examined, set := list(w.tcpFlags.At("flags")), list(w.tcpFlags.At("flags_set"))
	if examined == "" || set == "" || len(w.tcpFlags) != 2 {
		w.err = sdk.Errorf("tcp_flags needs flags and flags_set, and nothing else").Fix("write it like {flags: [SYN, ACK], flags_set: [SYN]}")
	}
	w.add(true, "--tcp-flags", examined, set)
}

// list joins a list with commas, or returns a text as it is.
func list(v any) string {
	items, _ := v.([]any)
	text, _ := v.(string)
	for _, item := range items {
		text += sdk.Sprintf(",%v", item)
	}
	return strings.TrimPrefix(text, ",")
}

func (w *speller) connection() {
	flag := "--ctstate"
	if w.loaded("state") && !w.loaded("conntrack") {
		flag = "--state"
	}
	w.add(len(w.states) > 0 && !w.loaded("state") && !w.loaded("conntrack"), "-m", "conntrack")
	w.add(len(w.states) > 0, flag, strings.Join(w.states, ","))
}

func (w *speller) addressSets() {
	if w.loaded("iprange") {
		w.options("src_range", "dst_range")
	} else if w.any("src_range", "dst_range") {
		w.extension("iprange", "src_range", "dst_range")
	}
	if !w.loaded("set") && !w.any("match_set") {
		return
	}
	if w.setFlags == "" {
		w.err = sdk.Errorf("match_set needs match_set_flags").Fix("say which parts of the packet the set must hold, such as src")
	}
	w.add(!w.loaded("set"), "-m", "set")
	w.options("match_set")
	w.add(true, w.setFlags)
}
