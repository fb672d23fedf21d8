package rolling

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// options are the play's strategy_options.
type options struct {
	spread, last                          string // variables
	order                                 []string
	probe, before, after, check, rollback string // handlers
	approve                               string

	// As they were written, and then parsed.
	written struct {
		waves               []string
		settle              float64
		maxFailures, window string
		retry               abi.Dict
	}
	sizes       []share
	settle      time.Duration
	maxFailures share
	window      *window
	retry       retry
}

// Declare implements [sdk.Declarer].
func (o *options) Declare(s *sdk.Spec) {
	s.Doc("Takes hosts through the play in waves, checks each wave, and rolls back if too many hosts fail. " +
		"In a wave it runs the handler before, the play's tasks, check, and then after. Every handler must be safe to run twice.")
	s.Vets()
	s.WindsUp()
	s.Strings(&o.written.waves, "waves", `How many hosts each wave has at most, as a number or a percentage such as "10%". The last one repeats. `+
		"They begin again for each group of order, and for each batch of serial.").Default([]any{"1"})
	s.String(&o.spread, "spread", "A variable, such as zone. No wave has two hosts with one value of it.")
	s.Strings(&o.order, "order", "Groups, each finished before the next begins. Hosts that are in none come after them.")
	s.String(&o.probe, "probe", "A handler to run before each wave, on the hosts that are still waiting. It may set spread's and last's variables.")
	s.String(&o.last, "last", "A variable. Hosts on which it is true go after the others of their group.")
	s.String(&o.before, "before", "A handler to run on a wave's hosts before their tasks or their rollback, say to drain them.")
	s.String(&o.after, "after", "A handler to run on a wave's hosts once they have passed the check, or been rolled back.")
	s.String(&o.check, "check", "A handler to run on a wave's hosts after their tasks. A host on which it fails has failed.")
	s.Float(&o.written.settle, "settle", "Seconds to wait after a wave's tasks, and after its rollback.")
	s.String(&o.rollback, "rollback", "A handler to run, if too many hosts fail, on every host whose tasks have begun, the newest wave first.")
	s.String(&o.written.maxFailures, "max_failures", "How many of the play's hosts may fail, as a number or a percentage.").Default("0")
	s.String(&o.approve, "approve", "When to ask the operator whether to go on: never, after the first wave, or after each. --approve rolling says yes in advance.").
		Default("never").Choices("never", "after_first", "each")
	s.String(&o.written.window, "window", `When a wave may begin, such as "Mon-Fri 22:00-04:00 Europe/Berlin". The days and the zone are optional.`)
	s.Dict(&o.written.retry, "retry_unreachable", "Tries an unreachable host again, as {times: 3, delay: 60}, which are the defaults. "+
		"A task whose connection broke while it ran is repeated only with rerun_unknown: true.")
}

// parse finds every fault that can be found without a host.
func (o *options) parse(r *sdk.Rollout) (err error) {
	for _, name := range []*string{&o.spread, &o.last} {
		*name = strings.TrimSpace(*name)
	}
	for i := range o.order {
		o.order[i] = strings.TrimSpace(o.order[i])
	}
	if r.Batches > 1 && (len(o.order) > 0 || o.last != "") {
		return sdk.Errorf("serial cuts the play into batches, across which order and last cannot hold").Fix("leave serial out, and give its sizes as waves")
	}
	if err := o.parseNumbers(); err != nil {
		return err
	}
	if o.retry, err = parseRetry(o.written.retry); err != nil {
		return err
	}
	if strings.TrimSpace(o.written.window) != "" {
		if o.window, err = parseWindow(o.written.window); err != nil {
			return err
		}
		if _, err := r.NowIn(o.window.zone); err != nil {
			return inOption("window", err)
		}
	}
	for _, handler := range [][2]string{{"probe", o.probe}, {"before", o.before}, {"check", o.check}, {"after", o.after}, {"rollback", o.rollback}} {
		if option, name := handler[0], handler[1]; name != "" {
			if _, err := r.Handle(name); err != nil {
				return inOption(option, err)
			}
		}
	}
	return nil
}

func (o *options) parseNumbers() error {
	for _, written := range o.written.waves {
		size, ok := parseShare(written)
		if !ok || size.amount == 0 {
			return sdk.Errorf("waves has the size %q", written).Fix(`give a number from 1, or a percentage such as "10%"`)
		}
		o.sizes = append(o.sizes, size)
	}
	if len(o.sizes) == 0 {
		return sdk.Errorf("waves is empty").Fix(`give sizes, such as [1, "10%"]`)
	}
	var ok bool
	if o.maxFailures, ok = parseShare(o.written.maxFailures); !ok {
		return sdk.Errorf("max_failures is %q", o.written.maxFailures).Fix(`give a number from 0, or a percentage such as "10%"`)
	}
	if o.settle, ok = seconds(o.written.settle); !ok {
		return sdk.Errorf("settle is %v", o.written.settle).Fix(giveSeconds)
	}
	return nil
}

func inOption(option string, err error) error {
	e := abi.AsError(err)
	e.Message = option + ": " + e.Message
	return e
}

// A share is a number of hosts, or a percentage of them.
type share struct {
	amount  float64
	percent bool
}

func parseShare(written string) (share, bool) {
	number, percent := strings.CutSuffix(strings.TrimSpace(written), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	whole := amount == math.Trunc(amount) && amount <= math.MaxInt32
	return share{amount, percent}, err == nil && amount >= 0 && (percent && amount <= 100 || !percent && whole)
}

// of rounds down.
func (s share) of(hosts int) int {
	if s.percent {
		return int(s.amount * float64(hosts) / 100)
	}
	return int(s.amount)
}

const giveSeconds = "give a number of seconds, from 0 to 604800, which is a week"

func seconds(n float64) (time.Duration, bool) {
	return time.Duration(n * float64(time.Second)), n >= 0 && n <= week.Seconds()
}

// A retry says what is done about an unreachable host.
type retry struct {
	times   int
	delay   time.Duration
	unknown bool // a task is repeated even if it may have been carried out
}

const maxRetries = 1000

func parseRetry(written abi.Dict) (r retry, err error) {
	if len(written) > 0 {
		r = retry{times: 3, delay: time.Minute}
	}
	for _, pair := range written {
		key, given := text(pair.Key), text(pair.Value)
		ok, remedy := false, "its keys are times, delay and rerun_unknown"
		switch key {
		case "times":
			r.times, err = strconv.Atoi(given)
			ok, remedy = err == nil && r.times >= 0 && r.times <= maxRetries, sdk.Sprintf("give a number from 0 to %d", maxRetries)
		case "delay":
			n, err := strconv.ParseFloat(given, 64)
			r.delay, ok = seconds(n)
			ok, remedy = ok && err == nil, giveSeconds
		case "rerun_unknown":
			r.unknown, ok = truth(pair.Value)
			remedy = "give true or false"
		}
		if !ok {
			return r, sdk.Errorf("retry_unreachable has %s: %q", key, given).Fix(remedy)
		}
	}
	return r, nil
}

// text returns a value without the space around it. It is empty for null.
func text(v any) string {
	if v == nil {
		return ""
	}
	return strings.TrimSpace(sdk.Sprintf("%v", v))
}

// truth reads a boolean as an inventory or a command may give it. Null is false.
func truth(v any) (is, clear bool) {
	word := strings.ToLower(text(v))
	is = slices.Contains([]string{"true", "yes", "on", "1"}, word)
	return is, is || slices.Contains([]string{"false", "no", "off", "0", ""}, word)
}
