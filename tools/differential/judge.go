package differential

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Difference is one thing in which drover's answer is not Ansible's, or breaks a law.
type Difference struct {
	Key       string // such as run.result.mode, again.files./etc/motd or law.check-predicts
	Got, Want string
}

func (d Difference) String() string {
	return fmt.Sprintf("%s: %.600s, want %.600s", d.Key, cmp.Or(d.Got, "nothing"), cmp.Or(d.Want, "nothing"))
}

// An Exception allows the differences that all its patterns match.
type Exception struct {
	At       Pattern // the key
	Case     Pattern // the case as it is shown
	Got      Pattern // drover's value, as JSON
	Want     Pattern // Ansible's
	Userland Pattern
	Why      string
}

// Allows reports whether e covers d.
func (e Exception) Allows(c Case, userland Userland, d Difference) bool {
	return e.At.allows(d.Key) && e.Case.allows(c.String()) && e.Got.allows(d.Got) && e.Want.allows(d.Want) && e.Userland.allows(string(userland))
}

// Judge compares drover's answer to c with Ansible's, and holds it to the laws.
func (s *Suite) Judge(c Case, got, want Answer) []Difference {
	got, want = s.settled(c, got), s.settled(c, want)
	found := laws(got, want)
	// The first law covers the machine, and a better prediction than Ansible's is no fault.
	if better := !want.predicts() && got.predicts() && got.Check.Status != "failed"; !better {
		got.Check.Files, got.Check.Observed, want.Check.Files, want.Check.Observed = nil, nil, nil, nil
		found = append(found, s.compare("check", got.Check, want.Check)...)
	}
	return slices.Concat(found, s.compare("run", got.Run, want.Run), s.compare("again", got.Again, want.Again))
}

// laws returns the laws that got breaks. Nothing excuses a change in check mode.
// The other two give way where Ansible's action breaks them too, as a command does.
func laws(got, ansible Answer) (broken []Difference) {
	if got.Check.altered() {
		broken = append(broken, Difference{Key: "law.check-changes-nothing", Got: encode([]any{got.Check.Files, got.Check.Observed})})
	}
	if !got.predicts() && got.Check.Status != "skipped" && ansible.predicts() {
		broken = append(broken, Difference{"law.check-predicts", encode(got.Check.Status), encode(got.Run.Status)})
	}
	if !got.converges() && ansible.converges() {
		broken = append(broken, Difference{Key: "law.again-changes-nothing", Got: encode([]any{got.Again.Status, got.Again.Files, got.Again.Observed})})
	}
	return broken
}

func (o Outcome) altered() bool { return len(o.Files)+len(o.Observed) > 0 }

func (a Answer) predicts() bool { return a.Check.Status == a.Run.Status }

func (a Answer) converges() bool { return a.Again.Status != "changed" && !a.Again.altered() }

func (s *Suite) compare(phase string, got, want Outcome) (found []Difference) {
	if got.Status != want.Status { // then the results would differ in every way
		found = append(found, Difference{phase + ".status", got.verdict(), want.verdict()})
		got.Result, want.Result = nil, nil
	}
	ours, theirs := s.flatten(got), s.flatten(want)
	keys := maps.Clone(ours)
	maps.Copy(keys, theirs)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if ours[key] != theirs[key] {
			found = append(found, Difference{phase + "." + key, ours[key], theirs[key]})
		}
	}
	return found
}

func (o Outcome) verdict() string {
	if o.Status == "failed" {
		return o.Status + " " + encode(o.Result["msg"])
	}
	return o.Status
}

// drover words its failures itself, so only these keys of one are compared by default.
var onFailure = regexp.MustCompile(`^result\.(changed|rc|status)$`)

// flatten returns each value of o as JSON, under a key with dots.
func (s *Suite) flatten(o Outcome) map[string]string {
	flat := map[string]string{"observed": encode(strings.Join(o.Observed, "\n"))}
	var walk func(key string, v any)
	walk = func(key string, v any) {
		dict, isDict := v.(map[string]any)
		list, _ := v.([]any)
		switch {
		case len(dict) > 0, isDict && (key == "result" || key == "result.ansible_facts"):
			for name, item := range dict {
				walk(key+"."+name, item)
			}
		case slices.ContainsFunc(list, func(item any) bool { _, ok := item.(map[string]any); return ok }):
			for i, item := range list {
				walk(fmt.Sprint(key, ".", i), item)
			}
		case o.Status != "failed" || !strings.HasPrefix(key, "result") || onFailure.MatchString(key) || matches(s.OnFailure, key):
			flat[key] = encode(v)
		}
	}
	walk("result", o.Result)
	walk("expression", o.Expression)
	for path, text := range o.Files {
		walk("files."+path, text)
	}
	return flat
}
