// Package notice tells webhooks of launches. A launch starts the [Workflow], whose
// activities ask [Due] what the record gives to tell, and [Webhook.Post] a [Message].
//
// A message holds no task's output and no variable, and no error of this package holds
// any part of a webhook's URL, header or reply.
package notice

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// An Event is what a webhook can hear of.
type Event string

// The events.
const (
	Failure  Event = "failure" // any end but a success, or a plan that only found drift
	Success  Event = "success"
	Drift    Event = "drift"    // a launch that only plans has found hosts to change
	Approval Event = "approval" // a question waits
)

// Events lists them all.
var Events = []Event{Failure, Success, Drift, Approval}

const (
	hostsListed = 100
	hostsInText = 10
	// maxQuoted is how many characters the text has of one name or question.
	maxQuoted = 200
)

// A Message is the body of a notice. Later releases may add fields under the same Version.
// Its top has few, since chat servers give meanings of their own to many names there.
type Message struct {
	Version int `json:"version"`
	// ID is the same in every attempt to deliver it.
	ID       string    `json:"id"`
	Event    Event     `json:"event"`
	Text     string    `json:"text"`
	Launch   Launch    `json:"launch"`
	Question *Question `json:"question,omitempty"`
}

// A Launch is what a Message says of one.
type Launch struct {
	ID string `json:"id"`
	order.Cluster
	Job       string    `json:"job"`
	User      string    `json:"user"`
	Schedule  string    `json:"schedule,omitempty"`
	Check     bool      `json:"check"`
	Plan      bool      `json:"plan"`
	Revision  string    `json:"revision,omitempty"`
	Inventory string    `json:"inventory,omitempty"`
	Started   time.Time `json:"started"`

	// These are set once it has ended.
	Ended   time.Time            `json:"ended,omitzero"`
	Result  string               `json:"result,omitempty"`
	Hosts   map[launch.State]int `json:"hosts,omitempty"`
	Undone  Hosts                `json:"undone,omitzero"` // neither ok nor untouched
	Drifted Hosts                `json:"drifted,omitzero"`
}

// Hosts are a Count of some, and the first of their Names.
type Hosts struct {
	Count int      `json:"count"`
	Names []string `json:"names"`
}

// A Question is what a launch waits to have approved.
type Question struct {
	ID       string    `json:"id"`
	Of       string    `json:"of"`
	Text     string    `json:"text"`
	Deadline time.Time `json:"deadline,omitzero"`
}

// Due returns the events of a question, or for "" those of the launch's end.
func Due(r *launch.Record, asked *order.Launch, question string) (events []Event) {
	if question != "" {
		if q := r.Question(question); q != nil && q.Open {
			return []Event{Approval}
		}
		return nil
	}
	if _, drifted := r.Drift(); asked.Plan && len(drifted) > 0 {
		events = append(events, Drift)
	}
	switch word, _ := r.Result(); word {
	case "succeeded", "planned":
		return append(events, Success)
	case "drifted":
		return events
	}
	return append(events, Failure)
}

// Compose returns the message of a delivery that is [Due], for an admitted launch and its order.
func Compose(r *launch.Record, o order.Order, d Delivery) Message {
	id := sha256.Sum256(fmt.Appendf(nil, "%q", []string{r.ID, d.Question, string(d.Event), d.Webhook}))
	m := Message{Version: 1, ID: fmt.Sprintf("%x", id[:16]), Event: d.Event, Launch: Launch{
		ID: r.ID, Cluster: o.Cluster, Job: o.Launch.Job, User: r.Admission.User, Schedule: o.Launch.Schedule,
		Check: o.Launch.Check, Plan: o.Launch.Plan, Started: r.Started,
	}}
	if pin := r.Pin(); pin != nil {
		m.Launch.Revision, m.Launch.Inventory = pin.Revision, pin.Inventory
	}
	if d.Event == Approval {
		q := r.Question(d.Question)
		m.Question = &Question{q.ID, q.Of, q.Text, q.Deadline}
	} else {
		m.Launch.end(r)
	}
	m.Text = m.text()
	return m
}

func (l *Launch) end(r *launch.Record) {
	l.Result, _ = r.Result()
	l.Ended, l.Hosts = r.Closed, map[launch.State]int{}
	for _, h := range r.Results() {
		if l.Hosts[h.State]++; h.State != launch.Succeeded && h.State != launch.Untouched {
			l.Undone.add(h.Host)
		}
	}
	if _, drifted := r.Drift(); l.Plan {
		for _, name := range drifted {
			l.Drifted.add(name)
		}
	}
}

func (h *Hosts) add(name string) {
	if h.Count++; h.Count <= hostsListed {
		h.Names = append(h.Names, name)
	}
}

func (h Hosts) text() string {
	var names []string
	for _, name := range h.Names[:min(h.Count, hostsInText)] {
		names = append(names, quote(name))
	}
	text := strings.Join(names, ", ")
	if more := h.Count - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func (m Message) text() string {
	l, kind, by := m.Launch, "launch", quote(m.Launch.User)
	switch {
	case l.Plan:
		kind = "plan"
	case l.Check:
		kind = "check"
	}
	if l.Schedule != "" {
		by = "the schedule " + quote(l.Schedule)
	}
	subject := fmt.Sprintf("The %s of %s by %s", kind, quote(l.Job), by)
	var lines []string
	switch m.Event {
	case Approval:
		lines = []string{subject + " waits for approval: " + quote(m.Question.Text)}
	case Drift:
		lines = []string{subject + " found drift on " + l.Drifted.text() + "."}
	default:
		var counts []string
		for _, state := range slices.Sorted(maps.Keys(l.Hosts)) {
			counts = append(counts, fmt.Sprintf("%d %s", l.Hosts[state], state))
		}
		lines = []string{strings.TrimSuffix(subject+" "+ending(l.Result)+": "+strings.Join(counts, ", "), ": ") + "."}
		if l.Undone.Count > 0 {
			lines = append(lines, "Not ok: "+l.Undone.text()+".")
		}
	}
	return strings.Join(append(lines, quote("drover-cluster status "+l.ID)), "\n")
}

// ending gives a launch's result as a verb.
func ending(result string) string {
	switch result {
	case "succeeded", "failed", "expired":
		return result
	case "planned":
		return "found no drift, but commands that would run"
	case "error":
		return "ended with an error"
	case "unknown":
		return "lost a slice"
	}
	return "was " + result
}

// lookalikes replace what would end a code span, or be acted on inside one: Slack and
// Mattermost both read <!channel> and <URL|label> before they read any other markup.
var lookalikes = strings.NewReplacer("`", "'", "<", "‹", ">", "›", "&", "＆", "@", "＠", "://", ":⁄⁄")

// quote makes one short code span of anyone's text.
func quote(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	shown := []rune(lookalikes.Replace(strings.Join(words, " ")))
	if len(shown) == 0 || len(shown) > maxQuoted {
		shown = append(shown[:min(len(shown), maxQuoted)], '…')
	}
	return "`" + string(shown) + "`"
}
