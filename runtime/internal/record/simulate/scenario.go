package simulate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
)

// A Scenario says how the simulated world behaves. Its zero is a world in which
// every action takes a second and changes something.
type Scenario struct {
	Time  *span       `toml:"time"`
	Tasks []*taskRule `toml:"task"`
	Asks  []*askRule  `toml:"ask"`
	HTTP  []*httpRule `toml:"http"`
	Runs  []*runRule  `toml:"run"`
}

// A rule is what every entry of a scenario has.
type rule struct {
	Time *span `toml:"time"`
	// Count is how often it applies: to each host, for a task. Zero is always.
	Count uint `toml:"count"`

	origin string
	uses   map[string]uint
}

// use counts a use by host, and reports whether the rule had one left.
func (r *rule) use(host string) bool {
	if r.uses == nil {
		r.uses = map[string]uint{}
	}
	r.uses[host]++
	return r.Count == 0 || r.uses[host] <= r.Count
}

type taskRule struct {
	rule
	Hosts   string  `toml:"hosts"`
	Name    pattern `toml:"name"`
	Outcome outcome `toml:"outcome"`
	Result  result  `toml:"result"`

	hosts map[string]bool // nil for all
}

type askRule struct {
	rule
	Name    pattern `toml:"name"`
	Approve bool    `toml:"approve"`
}

type httpRule struct {
	rule
	URL    pattern `toml:"url"`
	Status int     `toml:"status"`
	Body   string  `toml:"body"`
	Error  string  `toml:"error"`
}

type runRule struct {
	rule
	Command pattern `toml:"command"`
	Status  int     `toml:"status"`
	Stdout  string  `toml:"stdout"`
}

// ReadScenario reads a TOML file.
func ReadScenario(path string) (*Scenario, error) {
	s, pos := new(Scenario), problem.Pos{File: path}
	meta, err := toml.DecodeFile(path, s)
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, problem.At(problem.Pos{File: path, Line: parse.Position.Line}, "%s", parse.Message)
	} else if err != nil {
		return nil, problem.Locate(pos, err)
	}
	for _, key := range meta.Undecoded() {
		if !strings.HasPrefix(key.String(), "task.result.") {
			return nil, problem.At(pos, "a scenario has no key %s", key).Fix("see docs/simulate.md for its keys")
		}
	}
	for table, rules := range s.tables() {
		for i, r := range rules {
			r.origin = fmt.Sprintf("%s: [[%s]] %d", path, table, i+1)
		}
	}
	return s, nil
}

func (s *Scenario) tables() map[string][]*rule {
	return map[string][]*rule{"task": bases(s.Tasks), "ask": bases(s.Asks), "http": bases(s.HTTP), "run": bases(s.Runs)}
}

func (r *rule) base() *rule { return r }

func bases[R interface{ base() *rule }](rules []R) (all []*rule) {
	for _, r := range rules {
		all = append(all, r.base())
	}
	return all
}

// unused names the rules that never applied.
func (s *Scenario) unused() (origins []string) {
	for _, rules := range s.tables() {
		for _, r := range rules {
			if r.uses == nil {
				origins = append(origins, r.origin)
			}
		}
	}
	slices.Sort(origins)
	return origins
}

// Flags are the short forms of a scenario's rules, as the command line has them.
type Flags struct{ Time, Fail, Unreachable, Approve, HTTP []string }

// Add puts flags' rules after the scenario's own, so that they win.
func (s *Scenario) Add(f Flags) error {
	for _, kind := range []struct {
		flag   string
		values []string
		add    func(r rule, text string) error
	}{
		{"--time", f.Time, s.addTime},
		{"--fail", f.Fail, func(r rule, text string) error { return s.addTask(r, text, failed) }},
		{"--unreachable", f.Unreachable, func(r rule, text string) error { return s.addTask(r, text, unreachable) }},
		{"--approve", f.Approve, s.addApproval},
		{"--http", f.HTTP, s.addHTTP},
	} {
		for _, text := range kind.values {
			origin := kind.flag + " " + text
			if err := kind.add(rule{origin: origin}, text); err != nil {
				return problem.Locate(problem.Pos{Within: origin}, err)
			}
		}
	}
	return nil
}

func (s *Scenario) addTime(r rule, text string) error {
	where, length, selects := cutLast(text, "=")
	r.Time = new(span)
	if err := r.Time.UnmarshalText([]byte(length)); err != nil {
		return err
	}
	if selects {
		return s.addTask(r, where, "")
	}
	s.Time = r.Time
	return nil
}

func (s *Scenario) addTask(r rule, where string, o outcome) error {
	hosts, name, _ := strings.Cut(where, "/")
	if hosts == "" {
		return problem.New("it names no hosts").Fix("give HOSTS or HOSTS/TASK, such as web1 or 'all/Restart*'")
	}
	s.Tasks = append(s.Tasks, &taskRule{rule: r, Hosts: hosts, Name: pattern(name), Outcome: o})
	return nil
}

func (s *Scenario) addApproval(r rule, name string) error {
	s.Asks = append(s.Asks, &askRule{rule: r, Name: pattern(name), Approve: true})
	return nil
}

func (s *Scenario) addHTTP(r rule, text string) error {
	url, number, _ := cutLast(text, "=")
	status, err := strconv.Atoi(number)
	if err != nil || status < 100 || status > 599 {
		return problem.New("%q is no HTTP status", number).Fix("give STATUS or URL=STATUS, such as '*/health=503'")
	}
	s.HTTP = append(s.HTTP, &httpRule{rule: r, URL: pattern(url), Status: status})
	return nil
}

// cutLast cuts at the last separator. Without one, all of text is after it.
func cutLast(text, separator string) (before, after string, found bool) {
	i := strings.LastIndex(text, separator)
	return text[:max(i, 0)], text[i+1:], i >= 0
}

// findHosts resolves each rule's pattern of hosts.
func (s *Scenario) findHosts(from *inventory.Inventory) error {
	for _, r := range s.Tasks {
		if r.Hosts == "" || r.Hosts == "all" { // which here takes in localhost, and hosts added later
			continue
		}
		hosts, err := from.Match(r.Hosts)
		if err != nil {
			return problem.Locate(problem.Pos{Within: r.origin}, err)
		}
		r.hosts = map[string]bool{}
		for _, h := range hosts {
			r.hosts[h.Name] = true
		}
	}
	return nil
}

// A span is a length of time, as "1m30s".
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil || d < 0 {
		return fmt.Errorf("%q is no length of time, such as 250ms, 2s or 1m30s", text)
	}
	*s = span(d)
	return nil
}

func (s *span) or(unset time.Duration) time.Duration {
	if s == nil {
		return unset
	}
	return time.Duration(*s)
}

// An outcome is how a simulated action ends.
type outcome string

const (
	unchanged   outcome = "ok"
	changed     outcome = "changed"
	skipped     outcome = "skipped"
	failed      outcome = "failed"
	unreachable outcome = "unreachable"
)

func (o *outcome) UnmarshalText(text []byte) error {
	if *o = outcome(text); !slices.Contains([]outcome{unchanged, changed, skipped, failed, unreachable}, *o) {
		return fmt.Errorf("the outcome %q is not ok, changed, skipped, failed or unreachable", text)
	}
	return nil
}

// A result is values for an action to give.
type result struct{ values value.Dict }

func (r *result) UnmarshalTOML(table any) error {
	text, err := json.Marshal(table)
	if err != nil {
		return err
	}
	decoded, err := pyjson.Decode(text)
	var isDict bool
	if r.values, isDict = decoded.(value.Dict); !isDict && err == nil {
		return errors.New("a result is a table, such as { rc = 0 }")
	}
	return err
}

// A pattern matches a whole text, with * for any part of it. The empty one matches all.
type pattern string

func (p pattern) matches(text string) bool {
	head, rest, wild := strings.Cut(string(p), "*")
	if !wild {
		return p == "" || string(p) == text
	}
	text, found := strings.CutPrefix(text, head)
	for found {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, found = strings.Cut(text, part)
	}
	return false
}
