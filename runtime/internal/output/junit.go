package output

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/event"
)

// JUnit gathers a run as test results: a suite for each batch of a play, and a
// case for each task on each host.
type JUnit struct {
	file   io.WriteCloser
	suites []*junitSuite
	items  map[string][]string // by host: the failed items of its current task
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time      float64     `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Host    string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Time    float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Out     string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// NewJUnit returns a JUnit that writes to file, and closes it, when the run is over.
func NewJUnit(file io.WriteCloser) *JUnit { return &JUnit{file: file, items: map[string][]string{}} }

// Print implements [Printer].
func (j *JUnit) Print(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		j.begin(e.Name)
	case event.ItemDone:
		if failed(e.Result) {
			j.items[e.Host] = append(j.items[e.Host], itemLabel(e)+" "+failureText(e.Result))
		}
	case event.TaskDone:
		j.task(e)
	}
}

func (j *JUnit) begin(name string) {
	j.suites = append(j.suites, &junitSuite{Name: name, Timestamp: time.Now().UTC().Format("2006-01-02T15:04:05")})
}

func (j *JUnit) task(e event.TaskDone) {
	items := j.items[e.Host]
	delete(j.items, e.Host)
	if steers(e.Result) {
		return
	}
	c := junitCase{Name: e.Task.Name, Host: e.Host, File: e.Task.Pos.File, Line: e.Task.Pos.Line, Time: toMillis(e.Took.Seconds())}
	note := failureNote(e, items)
	switch {
	case e.Status == event.Skipped:
		c.Skipped = &junitNote{}
	case e.Status == event.Changed:
		c.Out = "changed"
	case note == nil:
	case e.Ignored:
		c.Out = "ignored: " + note.Text
	case e.Rescued:
		c.Out = "rescued: " + note.Text
	case e.Status == event.Unreachable:
		c.Error = note
	default:
		c.Failure = note
	}
	j.add(c)
}

// failureNote is nil unless the task failed.
func failureNote(e event.TaskDone, items []string) *junitNote {
	switch {
	case !failed(e.Result):
		return nil
	case e.Secret:
		return &junitNote{e.Status.String(), "The output is withheld, since the task read a secret or has no_log."}
	case len(items) == 0:
		items = []string{failureText(e.Result)}
	}
	return &junitNote{cmp.Or(message(e.Result), e.Status.String()), strings.Join(items, "\n")}
}

// message returns the first line of a result's msg.
func message(r event.Result) string {
	text, _ := r.Values.At("msg").(string)
	first, _, _ := strings.Cut(text, "\n")
	return first
}

func failureText(r event.Result) string { return toJSON(readable(visible(r, 0)), 2) }

func toMillis(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

func (j *JUnit) add(c junitCase) {
	s := j.suites[len(j.suites)-1]
	s.Cases, s.Time = append(s.Cases, c), toMillis(s.Time+c.Time)
	s.count(c)
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func (j *JUnit) total() (n junitCounts) {
	for _, s := range j.suites {
		for _, c := range s.Cases {
			n.count(c)
		}
	}
	return n
}

// Finish implements [Finisher].
func (j *JUnit) Finish(exit int) error {
	// A run that was cut short must not read as one that passed.
	if n := j.total(); exit != 0 && n.Failures+n.Errors == 0 {
		j.begin("drover")
		j.add(junitCase{Name: "the run", Host: "drover", Error: &junitNote{Message: fmt.Sprintf("drover ended with exit code %d", exit)}})
	}
	w := bufio.NewWriter(j.file)
	_, _ = w.WriteString(xml.Header) // Flush reports it
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	err := encoder.Encode(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}{junitCounts: j.total(), Suites: j.suites})
	if err = cmp.Or(err, w.WriteByte('\n'), w.Flush(), j.file.Close()); err != nil {
		return fmt.Errorf("the JUnit report is incomplete: %w", err)
	}
	return nil
}
