package ufw

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A session is one task's dealings with the target.
type session struct {
	*sdk.Host
	ufw, grep string
	commands  []string // as Ansible lists them, which scripts may rely on
}

// begin reads the firewall, and the ports that a's rule gives by name.
func (s *session) begin(a *ufw) (*firewall, []port, error) {
	lookup, parse := a.portLookup()
	f, err := s.observe(lookup...)
	if err != nil {
		return nil, nil, err
	}
	s.ufw, s.grep = f.ufw, f.grep
	s.note("status", "verbose")
	s.noteRules()
	return f, parse(), nil
}

// observe reads the firewall in one round trip with other looks. Only where its files
// leave the status in doubt does it ask ufw.
func (s *session) observe(others ...abi.Op) (*firewall, error) {
	look := tool.QueryScript(survey)
	if err := s.Do(append(others, look)...); err != nil {
		return nil, err
	}
	if look.Status != 0 {
		return nil, sdk.Errorf("ufw is not installed on the target").Fix("install the package ufw first")
	}
	f := parseFirewall(look.Stdout)
	if f.known {
		return f, nil
	}
	status, err := tool.Output(s.Host, "ufw status failed", tool.Scratch(tool.Command(f.ufw, "status", "verbose")))
	f.status = strings.TrimSpace(status)
	return f, err
}

// perform takes the steps that have something to do, and reports what came of them.
func (s *session) perform(r *sdk.Result, before *firewall, steps []step) error {
	loaded, after := before.loaded, before
	for _, step := range steps {
		run, err := s.command(step)
		if err == nil && !step.settled {
			err = tool.Apply(s.Host, nil, "ufw failed", run)
			loaded, after = max(loaded, step.loads), nil
		}
		if err != nil {
			return err
		}
	}
	if after == nil {
		var err error
		if after, err = s.observe(); err != nil {
			return err
		}
		s.stamp(after, loaded)
	}
	s.note("status", "verbose")
	if r.Changed = slices.ContainsFunc(steps, func(s step) bool { return s.certain }); !r.Changed {
		s.noteRules()
		r.Changed = after.status != before.status || !slices.Equal(after.tuples[0], before.tuples[0]) || !slices.Equal(after.tuples[1], before.tuples[1])
	}
	r.Set("msg", after.status)
	return nil
}

// stamp records what ufw has just loaded. Without the record the next task is only slower.
func (s *session) stamp(f *firewall, loaded load) {
	if f.stampable() && loaded > f.loaded {
		_ = s.Apply(nil, &abi.Write{Path: stampFile, Content: abi.Content{Data: f.stamp(loaded) + "\n"}, Attrs: abi.Attrs{Mode: new(0o600)}})
	}
}

// foresee tells whether the steps would change the firewall.
func (s *session) foresee(f *firewall, steps []step) (changes bool, _ error) {
	for _, step := range steps {
		if changes = changes || step.foreseen; !step.rule {
			continue
		}
		run, err := s.command(step, "--dry-run")
		if err == nil && !step.settled {
			_, err = tool.Output(s.Host, "ufw failed", tool.Scratch(run))
			changes = changes || f.differsFrom(run.Stdout)
		}
		if err != nil {
			return false, err
		}
	}
	return changes, nil
}

// command returns a step's call of ufw, and lists it.
func (s *session) command(step step, options ...string) (*abi.Exec, error) {
	var at []string
	if p := step.position; p != nil {
		list := tool.Scratch(tool.Command(s.ufw, "status", "numbered"))
		if p.anchor != "zero" {
			if _, err := tool.Output(s.Host, "ufw status failed", list); err != nil {
				return nil, err
			}
		}
		at = p.words(list.Stdout)
	}
	if step.rule {
		s.note("--version")
	}
	words := slices.Concat(options, step.verb, at, step.rest)
	s.note(words...)
	return tool.Command(append([]string{s.ufw}, words...)...), nil
}

func (s *session) note(words ...string) {
	line := s.ufw
	for i, word := range words {
		if i > 0 && (words[i-1] == "app" || words[i-1] == "comment") {
			word = "'" + word + "'"
		}
		line += " " + word
	}
	s.commands = append(s.commands, line)
}

func (s *session) noteRules() {
	line := s.grep + " -h '^### tuple'"
	for _, dir := range []string{"/lib", "/etc", "/var/lib"} {
		line += " " + dir + "/ufw/user.rules " + dir + "/ufw/user6.rules"
	}
	s.commands = append(s.commands, line)
}
