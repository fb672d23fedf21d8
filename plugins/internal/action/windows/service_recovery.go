package windows

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A recovery is what the service manager does when a service fails.
type recovery struct {
	actions          []reaction
	reset            uint32 // seconds
	command, message string
	nonCrash         bool
}

type reaction struct {
	kind  string
	delay uint32 // milliseconds
}

// reactionKinds are in the order of SC_ACTION_TYPE.
var reactionKinds = []string{"none", "restart", "reboot", "run_command"}

// parseRecovery reads FailureActions, which the registry keeps as 32-bit words: the
// five of a SERVICE_FAILURE_ACTIONS, of which the fourth counts the SC_ACTIONs after them.
func parseRecovery(answer abi.Dict) recovery {
	octets := field[[]any](answer, "FailureActions")
	words := make([]uint32, len(octets)/4)
	for i := range 4 * len(words) {
		octet, _ := octets[i].(int)
		words[i/4] |= uint32(octet) << (i % 4 * 8)
	}
	r := recovery{
		command: field[string](answer, "FailureCommand"), message: field[string](answer, "RebootMessage"),
		nonCrash: field[int](answer, "FailureActionsOnNonCrashFailures") != 0,
	}
	for at := 5; at+1 < len(words) && uint32(len(r.actions)) < words[3]; at += 2 {
		kind := "unknown"
		if words[at] < uint32(len(reactionKinds)) {
			kind = reactionKinds[words[at]]
		}
		r.actions, r.reset = append(r.actions, reaction{kind, words[at+1]}), words[0]
	}
	return r
}

func (r recovery) describe() abi.Dict {
	actions := make([]abi.Dict, len(r.actions))
	for i, action := range r.actions {
		actions[i] = abi.DictOf("type", action.kind, "delay_ms", int(action.delay))
	}
	return abi.DictOf("failure_actions", actions, "failure_reset_period_sec", int(r.reset), "failure_command", r.command,
		"failure_reboot_msg", r.message, "failure_actions_on_non_crash_failure", r.nonCrash)
}

// options are as in [installed.options].
func (r recovery) options() []step {
	var actions []string
	for _, action := range r.actions {
		kind := strings.NewReplacer("none", "", "run_command", "run").Replace(action.kind)
		actions = append(actions, kind, strconv.Itoa(int(action.delay)))
	}
	reset, flag := strconv.Itoa(int(r.reset)), "0"
	if r.reset == math.MaxUint32 {
		reset = "INFINITE"
	}
	if r.nonCrash {
		flag = "1"
	}
	return []step{
		{verb: "failure", sc: []string{"reset=", reset, "actions=", strings.Join(actions, "/")}},
		{verb: "failure", sc: []string{"command=", r.command}},
		{verb: "failure", sc: []string{"reboot=", r.message}},
		{verb: "failureflag", sc: []string{flag}},
	}
}

// recoveryOptions are win_service's that begin with failure_.
type recoveryOptions struct {
	actions          sdk.Optional[[]any]
	reset            any
	command, message sdk.Optional[string]
	nonCrash         sdk.Optional[bool]
}

func (o *recoveryOptions) declare(s *sdk.Spec) {
	sdk.Opt(s.List, &o.actions, "failure_actions", "What follows its first failure, its second and so on. Each has a type, "+
		"which is none, reboot, restart or run_command, and may have a delay_ms.")
	s.Raw(&o.reset, "failure_reset_period_sec", "Seconds without a failure after which that count starts again; 0xFFFFFFFF for never.").Aliases("failure_reset_period")
	sdk.Opt(s.String, &o.command, "failure_command", "The command line for run_command.")
	sdk.Opt(s.String, &o.message, "failure_reboot_msg", "What users are told before reboot.")
	sdk.Opt(s.Bool, &o.nonCrash, "failure_actions_on_non_crash_failure", "Whether stopping with an error code counts as a failure.")
}

func (o *recoveryOptions) given() bool {
	return o.actions.Set || o.reset != nil || o.command.Set || o.message.Set || o.nonCrash.Set
}

// wanted returns r with what the task gives.
func (o *recoveryOptions) wanted(r recovery) (_ recovery, err error) {
	r.command, r.message, r.nonCrash = or(o.command, r.command), or(o.message, r.message), or(o.nonCrash, r.nonCrash)
	if o.actions.Set {
		r.actions = make([]reaction, len(o.actions.Value))
		for i, item := range o.actions.Value {
			if r.actions[i], err = parseReaction(item); err != nil {
				return r, sdk.Errorf("item %d of failure_actions: %w", i+1, err)
			}
		}
	}
	if len(r.actions) == 0 {
		r.reset = 0
	}
	if o.reset != nil {
		if r.reset, err = dword("failure_reset_period_sec", o.reset); err == nil && r.reset != 0 && len(r.actions) == 0 {
			err = sdk.Errorf("Windows keeps failure_reset_period_sec only along with a failure action").Fix("give failure_actions too")
		}
	}
	return r, err
}

func parseReaction(item any) (r reaction, err error) {
	given, _ := item.(abi.Dict)
	for _, pair := range given {
		switch pair.Key {
		case "type":
			r.kind, _ = pair.Value.(string)
		case "delay_ms", "delay":
			if r.delay, err = dword("delay_ms", pair.Value); err != nil {
				return r, err
			}
		default:
			return r, sdk.Errorf("there is no key %v", pair.Key).Fix("use type and delay_ms")
		}
	}
	if !slices.Contains(reactionKinds, r.kind) {
		return r, sdk.Errorf("its type must be one of %s", strings.Join(reactionKinds, ", "))
	}
	return r, nil
}

// dword reads a number, which may be text in decimal or after 0x.
func dword(name string, v any) (uint32, error) {
	text, base := strings.ToLower(sdk.Sprintf("%v", v)), 10
	if digits, hex := strings.CutPrefix(text, "0x"); hex {
		text, base = digits, 16
	}
	n, err := strconv.ParseUint(text, base, 32)
	if err != nil {
		return 0, sdk.Errorf("%s is %v, and must be a whole number from 0 to 0xFFFFFFFF", name, v)
	}
	return uint32(n), nil
}
