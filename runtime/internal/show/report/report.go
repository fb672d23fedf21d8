// Package report shows journals: as text, or as one HTML page that needs nothing else.
// Call [Open].
//
// The run reaches the page as JSON, and its script only ever makes text of that.
// The page's policy lets no other script run, and nothing be fetched.
package report

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/show/output"
	"github.com/drover-run/drover/runtime/internal/show/timeline"
)

// Start is how every page begins.
const Start = "<!doctype html>\n<!-- drover report, "

const version = 1

var (
	//go:embed page.html
	body string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// A Page is a run, and the words for it.
type Page struct {
	Run   *journal.Run
	Facts [][]string // each a name and a value
	// Describe gives a task's state, and its failure and diff as text, if it has them.
	Describe func(journal.Task) (state, failure, diff string)
}

// data is what page.js reads. Times are milliseconds since the run began.
type data struct {
	ID        string     `json:"id"`
	Facts     [][]string `json:"facts"`
	Hosts     []string   `json:"hosts"`
	Plays     []string   `json:"plays"`
	Steps     []step     `json:"steps"`
	Texts     []string   `json:"texts"` // the first is empty
	Barriers  []barrier  `json:"barriers"`
	Decisions []decision `json:"decisions"`
	// Each span is its host, step, state, start, length, failure and diff, and 1 for
	// a straggler. State, failure and diff are indexes in Texts.
	Spans [][8]float64 `json:"spans"`

	began        time.Time
	hosts, texts map[string]int
}

type step struct {
	Play   int     `json:"play"`
	Name   string  `json:"name"`
	Place  string  `json:"place"`
	Median float64 `json:"median"`
}

type barrier struct {
	Play int     `json:"play"`
	At   float64 `json:"at"`
}

type decision struct {
	Play  int     `json:"play"`
	At    float64 `json:"at"`
	Kind  string  `json:"kind"`
	Text  string  `json:"text"`
	Hosts []int   `json:"hosts"`
	// Drawn says that the chart shows it. Of the others, it shows the tasks that follow.
	Drawn bool `json:"drawn"`
}

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	encoded, err := json.Marshal(p.data()) // which escapes <, > and &
	if err != nil {
		return err
	}
	run := `<script type="application/json" id="data">` + string(encoded) + "</script>\n"
	return Frame{Title: "drover", Body: body + run, Script: script}.Write(w)
}

func (p Page) data() *data {
	d := &data{
		ID: p.Run.ID, Facts: p.Facts, began: p.Run.Started, hosts: map[string]int{}, texts: map[string]int{},
		Hosts: []string{}, Plays: []string{}, Steps: []step{}, Barriers: []barrier{}, Decisions: []decision{}, Spans: [][8]float64{},
	}
	d.text("")
	for _, play := range p.Run.Plays {
		for _, host := range play.Hosts {
			d.hosts[host] = 0
		}
		for _, t := range play.Tasks {
			d.hosts[t.Host] = 0
		}
		for _, made := range play.Decisions {
			for _, host := range made.Hosts {
				d.hosts[host] = 0
			}
		}
	}
	d.Hosts = slices.AppendSeq(d.Hosts, maps.Keys(d.hosts))
	slices.SortFunc(d.Hosts, output.CompareHosts)
	for i, host := range d.Hosts {
		d.hosts[host] = i
	}
	for _, play := range p.Run.Plays {
		p.addPlay(d, play)
	}
	return d
}

func (d *data) text(text string) float64 {
	i, ok := d.texts[text]
	if !ok {
		i = len(d.Texts)
		d.texts[text], d.Texts = i, append(d.Texts, output.Text(text))
	}
	return float64(i)
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()/10) / 100 }

func (p Page) addPlay(d *data, play *journal.Play) {
	name := cmp.Or(strings.TrimSpace(play.Name), play.Place)
	if play.Batch > 0 {
		name += fmt.Sprintf(", batch %d", play.Batch+1)
	}
	index := len(d.Plays)
	d.Plays = append(d.Plays, name)

	var batch timeline.Batch
	steps := map[[2]string][]journal.Task{} // hosts at one step may have included different files
	for _, t := range play.Tasks {
		key := [2]string{t.Step, t.Place}
		if t.Errand {
			key[0] = "\xff" // each run of it is a step of its own
		} else {
			batch.Add(timeline.Span{Step: t.Step, Start: t.Start, End: t.Start.Add(t.Took)})
		}
		steps[key] = append(steps[key], t)
	}
	for _, made := range play.Decisions {
		hosts := make([]int, len(made.Hosts))
		for i, host := range made.Hosts {
			hosts[i] = d.hosts[host]
		}
		d.Decisions = append(d.Decisions, decision{
			index, millis(made.At.Sub(d.began)), output.Text(made.Kind), output.Text(made.Text), hosts,
			made.Kind != event.DecisionHandler && made.Kind != event.DecisionMark,
		})
	}
	for _, b := range batch.Barriers() {
		d.Barriers = append(d.Barriers, barrier{index, millis(b.Last.End.Sub(d.began))})
	}
	for _, key := range slices.SortedFunc(maps.Keys(steps), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		p.addStep(d, index, steps[key])
	}
}

func (p Page) addStep(d *data, play int, tasks []journal.Task) {
	median := medianTime(tasks)
	for _, t := range tasks {
		state, failure, diff := p.Describe(t)
		straggler := 0.0
		if t.Took > 2*median && t.Took > median+stragglerMargin {
			straggler = 1
		}
		d.Spans = append(d.Spans, [8]float64{
			float64(d.hosts[t.Host]), float64(len(d.Steps)), d.text(state),
			millis(t.Start.Sub(d.began)), millis(t.Took), d.text(failure), d.text(diff), straggler,
		})
	}
	d.Steps = append(d.Steps, step{play, tasks[0].Name, strings.TrimPrefix(tasks[0].Place, p.Run.Dir+"/"), millis(median)})
}

// stragglerMargin keeps the jitter of quick tasks from making stragglers.
const stragglerMargin = 250 * time.Millisecond

// medianTime leaves out the hosts that skipped the task.
func medianTime(tasks []journal.Task) time.Duration {
	var times []time.Duration
	for _, t := range tasks {
		if t.Status != event.Skipped {
			times = append(times, t.Took)
		}
	}
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[(len(times)-1)/2]
}
