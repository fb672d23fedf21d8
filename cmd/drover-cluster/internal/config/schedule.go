package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/calendar"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A Schedule launches a job at set times.
type Schedule struct {
	Job         string
	Cron        string
	TimeZone    string `toml:"time_zone"`
	Plan, Check bool
	Limit       string
	Vars        map[string]order.Value
	Paused      bool

	calendar *calendar.Calendar
	launch   order.Launch
}

// Calendar returns the times at which the schedule is due.
func (s *Schedule) Calendar() *calendar.Calendar { return s.calendar }

// Launch returns the one launch that the schedule permits.
func (s *Schedule) Launch() *order.Launch { return new(s.launch) }

// scheduleUser goes before a schedule's name, where a user's name would stand.
const scheduleUser = "schedule:"

// permitScheduled holds a launch that the workers' key signed against its schedule. Whether it was due
// was judged before it was signed, so a new time or a pause does not stop one that has begun.
func (f *File) permitScheduled(l *order.Launch) (*Job, error) {
	s := f.Schedules[l.Schedule]
	if s == nil {
		return nil, problem.New("there is no schedule %.80q", l.Schedule).Fix("give all workers the same file")
	}
	asked, err := json.Marshal(l)
	declared, _ := json.Marshal(s.launch) // what failed would equal nothing
	if err != nil || !bytes.Equal(asked, declared) {
		return nil, problem.New("the launch is not what the schedule %s says", l.Schedule).Fix("give all workers the same file, and wait for its next time")
	}
	return f.Jobs[s.Job], nil
}

// schedule must follow the jobs.
func (c *checker) schedule(name string, s *Schedule) {
	key := "schedules." + name
	if !order.Name.MatchString(name) {
		c.fault(key, "this cannot be a schedule's name").Fix("use up to 64 letters, digits and _ . -")
	}
	c.needKey(key, "a schedule")
	zone, err := calendar.Zone(s.TimeZone)
	if err != nil {
		c.report(key+".time_zone", err)
	} else if s.calendar, err = calendar.Parse(s.Cron, zone); err != nil {
		c.report(key+".cron", err)
	}
	if s.Plan && s.Check {
		c.fault(key, "it has both plan and check").Fix("keep plan to watch for drift, or check for a dry run")
	}
	if !refer(c, key+".job", c.Jobs, s.Job) {
		return
	}
	rules := c.rules(s.Job)
	if i := slices.IndexFunc(rules.Variables, func(v order.NamedVariable) bool { return v.Secret && (v.Required || s.Vars[v.Name] != nil) }); i >= 0 {
		c.fault(key, "a schedule cannot give the secret variable %s", rules.Variables[i].Name).Fix("schedule a job that has it from a credential's vars")
		return
	}
	s.launch = order.Launch{Job: s.Job, Plan: s.Plan, Check: s.Check, Limit: s.Limit, Schedule: name, Vars: map[string]json.RawMessage{}}
	for name, v := range s.Vars {
		s.launch.Vars[name] = json.RawMessage(v)
	}
	if s.launch.Vars, err = rules.Check(&s.launch); err != nil {
		if p, ok := errors.AsType[*problem.Problem](err); ok {
			err = p.Cause // its remedy is for a command line
		}
		c.fault(key+".vars", "%w", err).Fix("make them fit the variables of jobs.%s", s.Job)
	} else if err := s.launch.Validate(); err != nil {
		c.report(key, err)
	}
}
