// Package foresee is how an action tells a plan what its programs do, and learns what
// earlier tasks' programs would have done. See [abi.Foresee].
//
// Outside a plan nothing here sends anything. An action must still make the very same
// changes as in the plan, since applying it admits no others.
package foresee

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Tell sends f, and then the changes that the program which was just recorded would make.
// A task in check mode has recorded none, so of f only its doubts are sent.
func Tell(h *sdk.Host, f abi.Foresee, implied ...abi.Op) error {
	if !h.Plan {
		return nil
	}
	if h.Check {
		f, implied = abi.Foresee{Unsure: f.Unsure, Unknown: f.Unknown}, nil
	}
	f.Implied = len(implied) > 0
	return h.Do(append([]abi.Op{&f}, implied...)...)
}

// Unsure makes the task one that is known only at apply. It names what that depends on,
// in words that follow "it depends on".
func Unsure(h *sdk.Host, what string) error { return Tell(h, abi.Foresee{Unsure: what}) }

// Unknown names the keys of the result whose values are known only at apply.
func Unknown(h *sdk.Host, keys ...string) error { return Tell(h, abi.Foresee{Unknown: keys}) }

// Note leaves a text for later tasks on the machine.
func Note(h *sdk.Host, name, text string) error {
	return Tell(h, abi.Foresee{Note: abi.DictOf(name, text)})
}

// Notes are what earlier tasks have left, by name.
type Notes map[string]string

// Recall returns the notes whose names begin with one of prefixes. By asking, an action
// vouches that no other program of the plan bears on what its own programs report.
func Recall(h *sdk.Host, prefixes ...string) (Notes, error) {
	if !h.Plan {
		return nil, nil
	}
	ask := abi.Foresee{Recall: prefixes}
	err := h.Do(&ask)
	notes := make(Notes, len(ask.Notes))
	for _, note := range ask.Notes {
		name, _ := note.Key.(string)
		notes[name], _ = note.Value.(string)
	}
	return notes, err
}

// Planned returns the paths at or below paths that the plan changes.
func Planned(h *sdk.Host, paths ...string) ([]string, error) {
	if !h.Plan {
		return nil, nil
	}
	ask := abi.Foresee{Below: paths}
	err := h.Do(&ask)
	return ask.Planned, err
}

// Reads is for an action whose programs read paths, and so do not see the plan's changes
// to them. If there are any, the task is known only at apply.
func Reads(h *sdk.Host, paths ...string) error {
	planned, err := Planned(h, paths...)
	if err != nil || len(planned) == 0 {
		return err
	}
	return Unsure(h, planned[0]+", which an earlier task changes")
}

// TimeZone is the setting on which the meaning of a date depends.
const TimeZone = "the time zone"

// Depends is for an action that cannot tell how a setting is once the plan has changed
// it. If a task has left a note of that name, this one is known only at apply.
func Depends(h *sdk.Host, setting string) error {
	notes, err := Recall(h, setting)
	if _, changed := notes[setting]; err != nil || !changed {
		return err
	}
	return Unsure(h, setting+", which an earlier task changes")
}
