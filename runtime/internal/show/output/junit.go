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

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// JUnit gathers a run as test results: a suite for each batch of a play, and a
// case for each task on each host. CI systems archive the file, so it has what a failure
// said and nothing of what the task was given.
type JUnit struct {
	file    io.WriteCloser
	secrets Secrets
	suites  []*junitSuite
	items   map[string][]value.Dict // by host: the failed items of its current task
}

// Secrets mask what a run has met of them.
type Secrets interface {
	Text(string) string
	Result(value.Dict) (masked value.Dict, found bool)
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

	failure *junitFailure
}

type junitNote struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// A junitFailure becomes text only at the end, when every secret is known.
type junitFailure struct {
	status           event.Status
	ignored, rescued bool
	withheld         bool
	result           value.Dict
	items            []value.Dict
}

// NewJUnit returns a JUnit that writes to file, and closes it, when the run is over.
// It then masks secrets, whenever the run met them.
func NewJUnit(file io.WriteCloser, secrets Secrets) *JUnit {
	return &JUnit{file: file, secrets: secrets, items: map[string][]value.Dict{}}
}

// Print implements [Printer].
func (j *JUnit) Print(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		j.begin(e.Name)
	case event.ItemDone:
		if failed(e.Result) {
			j.items[e.Host] = append(j.items[e.Host], said(e.Result))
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
	switch {
	case e.Status == event.Skipped:
		c.Skipped = &junitNote{}
	case e.Status == event.Changed:
		c.Out = "changed"
	case failed(e.Result):
		c.failure = &junitFailure{e.Status, e.Ignored, e.Rescued, e.Secret, said(e.Result), items}
		switch {
		case e.Ignored || e.Rescued:
		case e.Status == event.Unreachable:
			c.Error = &junitNote{}
		default:
			c.Failure = &junitNote{}
		}
	}
	j.add(c)
}

// said returns the parts of a result that tell why it failed. The others repeat
// arguments and items, such as a command with its password.
func said(r event.Result) (parts value.Dict) {
	for _, name := range []string{"msg", "censored", "assertion", "status", "rc", "stdout", "stderr"} {
		if v, ok := r.Values.Get(name); ok && v != "" {
			parts = parts.Set(name, v)
		}
	}
	return parts
}

// complete masks a case, and writes out its failure.
func (j *JUnit) complete(c *junitCase) {
	c.Name = j.secrets.Text(c.Name)
	f := c.failure
	if f == nil {
		return
	}
	switch note := j.note(f); {
	case f.ignored:
		c.Out = "ignored: " + note.Text
	case f.rescued:
		c.Out = "rescued: " + note.Text
	default:
		*cmp.Or(c.Error, c.Failure) = note
	}
}

func (j *JUnit) note(f *junitFailure) junitNote {
	if f.withheld {
		return junitNote{f.status.String(), "The output is withheld, since the task read a secret or has no_log."}
	}
	results := f.items
	if len(results) == 0 {
		results = []value.Dict{f.result}
	}
	texts := make([]string, len(results))
	for i, result := range results {
		result, _ = j.secrets.Result(result)
		texts[i] = toJSON(result, 2)
	}
	message, _ := f.result.At("msg").(string)
	message, _, _ = strings.Cut(j.secrets.Text(message), "\n")
	return junitNote{cmp.Or(message, f.status.String()), strings.Join(texts, "\n")}
}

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
	for _, s := range j.suites {
		s.Name = j.secrets.Text(s.Name)
		for i := range s.Cases {
			j.complete(&s.Cases[i])
		}
	}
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
