package rolling

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// This file decides which hosts make up the next wave.

// A stage is the hosts of one group under order, or all that are in none.
type stage struct {
	group string
	hosts []*host
	waves int // that it has had

	pending     []*host // as of when they were lined up
	first, last line
}

func (s *stage) hasMore() bool { return len(s.first)+len(s.last) > 0 }

func (s *stage) suffix() string {
	if s.group == "" {
		return ""
	}
	return ", in " + s.group
}

// A line has a queue for each value of spread. They take turns.
type line [][]*host

// take returns up to n hosts, no two of them from one queue.
func (l *line) take(n int) (wave []*host) {
	for range min(n, len(*l)) {
		queue := (*l)[0]
		if wave, *l = append(wave, queue[0]), (*l)[1:]; len(queue) > 1 {
			*l = append(*l, queue[1:])
		}
	}
	return wave
}

func lineOf(hosts []*host) (l line) {
	place := map[string]int{}
	for _, h := range hosts {
		i, known := place[h.spread]
		if !known || h.spread == "" {
			i, place[h.spread], l = len(l), len(l), append(l, nil)
		}
		l[i] = append(l[i], h)
	}
	return l
}

func (s *stage) lineUp() {
	s.pending = filter(s.pending, (*host).isPending)
	s.first = lineOf(filter(s.pending, func(h *host) bool { return !h.last }))
	s.last = lineOf(filter(s.pending, func(h *host) bool { return h.last }))
}

// stages divides the batch by order. A host goes with the first of those groups that it is in.
func (r *rollout) stages() ([]*stage, error) {
	groups, err := r.groups()
	if err != nil {
		return nil, err
	}
	var stages []*stage
	stageOf := map[string]*stage{}
	for _, group := range r.order {
		members, exists := groups.At(group).([]any)
		if !exists {
			return nil, sdk.Errorf("order names the group %q, which the inventory does not have", group).Fix("drover inventory --graph shows the groups")
		}
		s := &stage{group: group}
		for _, member := range members {
			if name, _ := member.(string); stageOf[name] == nil {
				stageOf[name] = s
			}
		}
		stages = append(stages, s)
	}
	rest := new(stage)
	for _, h := range r.hosts {
		s := stageOf[h.name]
		if s == nil {
			s = rest
		}
		s.hosts = append(s.hosts, h)
	}
	return append(stages, rest), nil
}

func (r *rollout) groups() (abi.Dict, error) {
	if len(r.order) == 0 {
		return nil, nil
	}
	query := abi.Query{Hosts: []int{0}, Names: []string{"groups"}}
	if err := r.Do(&query); err != nil {
		return nil, err
	}
	groups, _ := query.Answers[0].Values.At("groups").(abi.Dict)
	return groups, nil
}

// open lines a stage up. After a resume it goes on with the size of wave that it had come to.
func (s *stage) open() {
	s.waves = len(newestFirst(filter(s.hosts, func(h *host) bool { return h.wave > 0 && !h.isPending() })))
	s.pending = s.hosts
	s.lineUp()
}

// lookOver probes all hosts that are yet to be updated, so that a variable which is missing is found before any is.
func (r *rollout) lookOver() error {
	pending := r.where((*host).isPending)
	if len(pending) == 0 {
		return nil
	}
	pending, err := r.must(r.probe, pending)
	if r.stale = false; err != nil || r.ended() {
		return err
	}
	hasLast, err := r.read(pending)
	switch {
	case err != nil:
		return err
	case r.last != "" && !hasLast && r.waves == 0:
		return r.missing(sdk.Errorf("last names the variable %q, which no host has", r.last).
			Fix("set it in the inventory, if only to false, or in the handler that probe names"))
	}
	return r.lookAhead()
}

// lookAhead reads the variables of later batches' hosts, if they are known already.
func (r *rollout) lookAhead() error {
	if r.Earlier > 0 || r.Later == 0 || r.spread == "" || r.probe != "" {
		return nil
	}
	steps, err := r.Outline()
	if err != nil || slices.ContainsFunc(steps, func(s abi.StepInfo) bool { return s.Section == abi.SectionFacts }) {
		return err
	}
	later, err := r.others()
	if err == nil {
		_, err = r.read(later)
	}
	return err
}

// missing lets a check do without a variable that the probe would have set in a real run.
func (r *rollout) missing(err error) error {
	if !r.Check || r.probe == "" {
		return err
	}
	if !r.warned {
		r.warned = true
		r.Warn("%s; a probe that is to run in a check needs check_mode: false", err.Error())
	}
	return nil
}

// read takes in hosts' values of spread and last, and reports whether any has the latter.
func (r *rollout) read(hosts []*host) (hasLast bool, err error) {
	query := abi.Query{Hosts: indexes(hosts), Names: slices.DeleteFunc([]string{r.spread, r.last}, func(name string) bool { return name == "" })}
	if len(query.Names) == 0 {
		return false, nil
	}
	if err := r.Do(&query); err != nil {
		return false, err
	}
	for i, h := range hosts {
		values := query.Answers[i].Values
		if h.spread = strings.ToLower(text(values.At(r.spread))); r.spread != "" && h.spread == "" {
			lacks := sdk.Errorf("spread names the variable %q, which %s does not have", r.spread, h.name).Fix("give every host of the play a value for it")
			if err := r.missing(lacks); err != nil {
				return false, err
			}
		}
		v, defined := values.Get(r.last)
		var clear bool
		if h.last, clear = truth(v); !clear {
			return false, sdk.Errorf("last names the variable %q, which on %s is neither true nor false", r.last, h.name).Fix("give it a boolean")
		}
		hasLast = hasLast || defined
	}
	return hasLast, nil
}

// choose returns the stage's next wave. It is empty if the probe has failed on all that were left.
func (r *rollout) choose(s *stage) ([]*host, error) {
	if r.stale && r.probe != "" {
		probed, err := r.must(r.probe, filter(s.pending, (*host).isPending))
		if r.stale = false; err != nil || r.ended() {
			return nil, err
		}
		if _, err := r.read(probed); err != nil {
			return nil, err
		}
		s.lineUp()
	}
	from := &s.first
	if len(s.first) == 0 {
		from = &s.last
	}
	wave := from.take(max(1, r.sizes[min(s.waves, len(r.sizes)-1)].of(len(s.hosts))))
	s.waves++
	return wave, r.confirm(wave)
}
