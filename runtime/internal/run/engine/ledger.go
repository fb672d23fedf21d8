package engine

import (
	"cmp"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// This file tells the operator and the world's [Ledger] what a strategy decides.

func (p *play) decide(kind, text string, hosts ...string) {
	if p.vetting {
		return
	}
	d := event.Decision{Strategy: p.strategyName, Kind: kind, Text: text, Hosts: hosts}
	p.run.world.Decide(d)
	p.run.emit(d)
}

func (r *rollout) Decide(kind, text string, hosts []int) {
	r.batch.play.decide(kind, text, r.names(hosts)...)
}

func (r *rollout) Status(text string) {
	if p := r.batch.play; !p.vetting {
		p.run.world.Decide(event.Decision{Strategy: p.strategyName, Kind: event.DecisionStatus, Text: text})
		p.run.emit(event.Message{Level: event.Notice, From: p.strategyName, Text: text})
	}
}

func (r *rollout) Mark(indexes []int, as string) {
	p, hosts := r.batch.play, r.names(indexes)
	if len(hosts) == 0 {
		return
	}
	if p.memory.Marks == nil {
		p.memory.Marks = map[string]string{}
	}
	for _, host := range hosts {
		p.memory.Marks[host] = as
	}
	p.run.world.Mark(hosts, as)
	p.decide(event.DecisionMark, cmp.Or(as, event.Untouched), hosts...)
}

func (r *rollout) Remember(values value.Dict) {
	p := r.batch.play
	if p.memory.Remember(values); !p.vetting {
		p.run.world.Remember(values)
	}
}

func (r *rollout) Recall(key string) any { return r.batch.play.memory.Values[key] }

// Remember adds values, and forgets those that are nil.
func (m *Memory) Remember(values value.Dict) {
	if m.Values == nil {
		m.Values = map[string]any{}
	}
	for key, v := range values.All() {
		if v == nil {
			delete(m.Values, value.Str(key))
		} else {
			m.Values[value.Str(key)] = v
		}
	}
}

// untouched reports whether a host has not begun the play. A strategy that marks hosts knows best.
func (p *play) untouched(c *cursor) bool {
	if len(p.memory.Marks) > 0 {
		return p.memory.Marks[c.host.Name] == ""
	}
	return c.at == ""
}

// account says what has become of the hosts, however the play has ended.
func (p *play) account() {
	if len(p.memory.Marks) > 0 {
		p.run.emit(event.AccountOf(p.strategyName, names(p.able), p.memory.Marks))
	}
}
