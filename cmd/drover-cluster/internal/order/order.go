// Package order is what a caller asks of the cluster, and signs. An order is signed
// as text and travels as that text, so nothing depends on encoding it alike twice.
package order

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/sshsig"
)

const (
	// Purpose is the namespace of an order's signature, as ssh-keygen's -n.
	Purpose = "drover-cluster"
	// Lifetime is how far an order's time may be from its launch's, either way.
	Lifetime = 5 * time.Minute
	// MaxSlices keeps a launch far below Temporal's 2,000 pending activities.
	MaxSlices = 500
	// MaxNote is the most bytes in an answer's note.
	MaxNote = 2000

	version = 1
	maxSize = 64 << 10
)

// Name matches what a job may be called.
var Name = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// An Order asks for one of a Launch, a Cancel, an Answer and an Ask, in one cluster, once.
type Order struct {
	Version int       `json:"version"`
	Cluster Cluster   `json:"cluster"`
	Time    time.Time `json:"time"`
	Nonce   string    `json:"nonce"`
	Launch  *Launch   `json:"launch,omitempty"`
	Cancel  *Cancel   `json:"cancel,omitempty"`
	Answer  *Answer   `json:"answer,omitempty"`
	Ask     *Ask      `json:"ask,omitempty"`
}

// A Cluster is the workers on one task queue of Temporal's.
type Cluster struct {
	Namespace string `json:"namespace"`
	Queue     string `json:"queue"`
}

// A Launch runs a job.
type Launch struct {
	Job    string                     `json:"job"`
	Slices int                        `json:"slices,omitempty"` // the job's own number if 0
	Limit  string                     `json:"limit,omitempty"`
	Check  bool                       `json:"check,omitempty"`
	Vars   map[string]json.RawMessage `json:"vars,omitempty"`
	// FailedIn names an earlier launch. Only hosts that did not succeed there are run.
	FailedIn string `json:"failed_in,omitempty"`

	Plan     bool     `json:"plan,omitempty"` // make a plan, and do not apply it
	Diff     bool     `json:"diff,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	SkipTags []string `json:"skip_tags,omitempty"`
	// Secrets are the job's secret variables, each sealed to the workers' key.
	Secrets map[string][]byte `json:"secrets,omitempty"`
	// Schedule names the one that is due, in an order that the workers' key signed.
	Schedule string `json:"schedule,omitempty"`
}

// A Cancel ends a launch.
type Cancel struct {
	Launch string `json:"launch"`
	Kill   bool   `json:"kill,omitempty"` // running tasks too
}

// An Answer approves or rejects what a launch waits for.
type Answer struct {
	Launch string `json:"launch"`
	// Question is the ID of what was asked, so that an answer fits no other question or plan.
	Question string `json:"question"`
	Approve  bool   `json:"approve"`
	Note     string `json:"note,omitempty"`
}

// Validate refuses an answer that no question could take.
func (a *Answer) Validate() error {
	if len(a.Note) > MaxNote {
		return problem.New("the note is longer than %d bytes", MaxNote).Fix("shorten it")
	}
	return nil
}

// An Ask is for something that only a worker knows: the caller's Jobs, or the keys to what a Launch has stored.
type Ask struct {
	Jobs   bool   `json:"jobs,omitempty"`
	Launch string `json:"launch,omitempty"`
	// Recipient is an age public key that the caller made for this order. The reply is sealed to it.
	Recipient string `json:"recipient"`
}

// Changes reports whether the launch may change hosts, and so takes more than the right to check.
func (l *Launch) Changes() bool { return !l.Check && !l.Plan }

// Validate refuses a launch that no job could permit.
func (l *Launch) Validate() error {
	switch {
	case !Name.MatchString(l.Job):
		return problem.New("%.80q cannot be a job's name", l.Job).Fix("name a job of the workers' file")
	case l.Slices < 0 || l.Slices > MaxSlices:
		return problem.New("a launch cannot have %d slices", l.Slices).Fix("ask for 1 to %d", MaxSlices)
	case l.Check && l.Plan:
		return problem.New("a launch cannot be both a check and a plan").Fix("give --check or --plan")
	case strings.Contains(l.Limit, "@"):
		return problem.New("a limit cannot hold @, which would read a file on a worker").Fix("list the hosts or groups, with commas between")
	}
	return nil
}

// Signed is an order's text and its signature. Either may be anything at all until
// [Signed.Verify] has passed.
type Signed struct {
	Order     string `json:"order"`
	Signature string `json:"signature"`
}

// Sign gives o a nonce and a time, unless it has them, and signs it.
func Sign(o Order, signer ssh.Signer) (Signed, error) {
	o.Version, o.Nonce = version, cmp.Or(o.Nonce, rand.Text())
	if o.Time.IsZero() {
		o.Time = time.Now().UTC()
	}
	text, err := json.Marshal(o)
	if err != nil {
		return Signed{}, err
	}
	if len(text) > maxSize {
		return Signed{}, problem.New("the variables and the limit come to more than %d KB", maxSize>>10).Fix("keep large values in the project, and limit by group")
	}
	signature, err := sshsig.Sign(signer, Purpose, text)
	return Signed{string(text), signature}, err
}

// ID names the order, and the workflow of a launch. It comes from the signed text
// and not from the signature, of which ECDSA lets anyone make a second.
func (s Signed) ID() string {
	sum := sha256.Sum256([]byte(s.Order))
	return hex.EncodeToString(sum[:8])
}

// Read returns what the order says, whoever wrote it.
func (s Signed) Read() (o Order, err error) {
	if len(s.Order) > maxSize {
		return Order{}, fmt.Errorf("the order is larger than %d KB", maxSize>>10)
	}
	decoder := json.NewDecoder(strings.NewReader(s.Order))
	decoder.DisallowUnknownFields() // an option that this release lacks must not be ignored
	switch err := decoder.Decode(&o); {
	case o.Version > version:
		return Order{}, problem.New("the order is of version %d, and this release knows %d", o.Version, version).Fix("upgrade drover-cluster")
	case err != nil:
		return Order{}, fmt.Errorf("the order cannot be read: %.200s", err.Error())
	case o.Version != version || !one(o.Launch != nil, o.Cancel != nil, o.Answer != nil, o.Ask != nil):
		return Order{}, errors.New("the order does not ask for exactly one thing")
	}
	return o, nil
}

func one(given ...bool) bool {
	first := slices.Index(given, true)
	return first >= 0 && !slices.Contains(given[first+1:], true)
}

// Verify returns the order, and the key that signed it.
func (s Signed) Verify() (Order, ssh.PublicKey, error) {
	if s.Signature == "" {
		return Order{}, nil, problem.New("the order is not signed").Fix("send it with drover-cluster")
	}
	key, err := sshsig.Verify(s.Signature, Purpose, []byte(s.Order))
	if err != nil {
		return Order{}, nil, fmt.Errorf("the signature is not valid: %w", err)
	}
	o, err := s.Read()
	return o, key, err
}
