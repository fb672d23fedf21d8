// Package iptables is the action on the kernel's packet filter.
package iptables

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[iptables]("ansible.builtin.iptables")}

type iptables struct {
	rule
	table, state, action, number, policy string
	chain, wait                          sdk.Optional[string]
	flush, manageChain                   bool
}

func (a *iptables) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a rule or a chain of the running firewall, sets a policy, or flushes. Nothing is saved for the next boot. " +
		"A ! before a value negates it.")
	s.CheckMode()
	s.String(&a.table, "table", "The table.").Choices("filter", "nat", "mangle", "raw", "security").Default("filter")
	sdk.Opt(s.String, &a.chain, "chain", "The chain. Only flush can do without.")
	s.String(&a.state, "state", "Whether the rule should be there; without a rule, the chain.").Choices("absent", "present").Default("present")
	s.String(&a.action, "action", "Whether a missing rule goes last, or first or at rule_num.").Choices("append", "insert").Default("append")
	s.String(&a.number, "rule_num", "The number that an inserted rule gets.")
	s.String(&a.family, "ip_version", "Whether to run iptables, ip6tables or both.").Choices("ipv4", "ipv6", "both").Default("ipv4")
	s.Bool(&a.flush, "flush", "Remove all rules of the chain, or of the table. This always reports a change.")
	s.String(&a.policy, "policy", "Set what a built-in chain does with a packet that no rule decides.").Choices("ACCEPT", "DROP", "QUEUE", "RETURN")
	s.Bool(&a.manageChain, "chain_management", "Let a task without a rule create or delete its chain.")
	sdk.Opt(s.String, &a.wait, "wait", "How many seconds to wait for the lock of iptables.")
	s.Bool(new(bool), "numeric", "Has no effect, since no name is ever looked up for a listing.")
	a.declare(s)
	s.Exclusive("flush", "policy")
	s.Returns("rule", "The rule, in the words of iptables.")
	s.Returns("chain", "As given. So are table, state, ip_version, flush, chain_management and wait.")
}

func (a *iptables) Run(h *sdk.Host, r *sdk.Result) error {
	if a.chain.Value == "" && (!a.flush || a.chain.Set) {
		return sdk.Errorf("the task names no chain").Fix("give chain; only flush can do without")
	}
	shown, words, err := a.words()
	if err != nil {
		return err
	}
	r.Dict = abi.DictOf("ip_version", a.family, "table", a.table, "chain", given(a.chain), "flush", a.flush, "rule", strings.Join(shown, " "),
		"state", a.state, "chain_management", a.manageChain, "wait", given(a.wait))
	for i := range words {
		if err := tool.Expand(h, &words[i]); err != nil {
			return err
		}
	}
	programs := slices.Concat(tool.Flag(a.family != "ipv6", "iptables"), tool.Flag(a.family != "ipv4", "ip6tables"))
	found, err := a.observe(h, r, programs, words)
	if err != nil {
		return err
	}
	for i, program := range programs {
		change, err := a.plan(found[i], words)
		switch {
		case err != nil:
			return err
		case change == nil:
		case (change[0] == "-N" || change[0] == "-X") && !a.manageChain:
			r.Changed = true // as in Ansible
			r.Warn("the chain %s is not %s, and only chain_management: true changes that", a.chain.Value, a.state)
		default:
			if err := tool.ApplyReported(h, r, program+" failed", tool.Script(waiting, a.argv(program, change)...)); err != nil {
				return err
			}
		}
	}
	return nil
}

func given(arg sdk.Optional[string]) any {
	if arg.Set {
		return arg.Value
	}
	return nil
}

// waiting runs the program $2, which waits $1 seconds for its lock if it is new enough for that.
const waiting = `wait=$1 program=$2
shift 2
[ -z "$wait" ] || case $("$program" --version) in *\ v1.[0-5].*) wait= ;; esac
exec "$program" ${wait:+-w "$wait"} "$@"`

// argv returns the arguments of [waiting] for an operation, which is a flag and what follows the chain.
func (a *iptables) argv(program string, operation []string) []string {
	return slices.Concat([]string{a.wait.Value, program, "-t", a.table, operation[0]}, tool.Flag(a.chain.Set, a.chain.Value), operation[1:])
}

// A finding is what one program says of the rule, or for a task without one of the chain.
type finding struct {
	exists bool
	policy string
}

func (a *iptables) observe(h *sdk.Host, r *sdk.Result, programs, rule []string) ([]finding, error) {
	found := make([]finding, len(programs))
	if a.flush {
		return found, nil
	}
	question := []string{"-S"}
	if a.policy == "" && len(rule) > 0 {
		question = append([]string{"-C"}, rule...)
	}
	looks := make([]abi.Op, len(programs))
	for i, program := range programs {
		looks[i] = tool.QueryScript(waiting, a.argv(program, question)...)
	}
	if err := h.Do(looks...); err != nil {
		return nil, err
	}
	for i, look := range looks {
		look := look.(*abi.Exec)
		// Up to 3, the status means that the rule, or something that it names, is not there.
		if look.Status > 3 || look.Status < 0 || look.Status != 0 && (a.policy != "" || strings.Contains(look.Stderr, "Permission denied")) {
			return nil, tool.Report(r, programs[i]+" failed", look)
		}
		found[i].exists = look.Status == 0
		if first, _, _ := strings.Cut(look.Stdout, "\n"); strings.HasPrefix(first, "-P ") {
			found[i].policy = first[strings.LastIndexByte(first, ' ')+1:]
		}
	}
	return found, nil
}

// plan returns the operation that is needed, or nil.
func (a *iptables) plan(found finding, rule []string) ([]string, error) {
	present := a.state == "present"
	switch {
	case a.flush:
		return []string{"-F"}, nil
	case a.policy != "" && found.policy == "":
		return nil, sdk.Errorf("the chain %s has no policy", a.chain.Value).Fix("name a built-in chain, such as INPUT")
	case a.policy != "":
		return tool.Flag(found.policy != a.policy, "-P", a.policy), nil
	case found.exists == present:
		return nil, nil
	case len(rule) == 0 && present:
		return []string{"-N"}, nil
	case len(rule) == 0:
		return []string{"-X"}, nil
	case !present:
		return append([]string{"-D"}, rule...), nil
	case a.action == "insert":
		return slices.Concat([]string{"-I"}, tool.Flag(a.number != "", a.number), rule), nil
	}
	return append([]string{"-A"}, rule...), nil
}
