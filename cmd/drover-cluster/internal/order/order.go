// Package order is what a caller asks of the cluster, and signs. An order is signed
// as text and travels as that text, so nothing depends on encoding it alike twice.
package order

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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

	version = 1
	maxSize = 64 << 10
)

// Name matches what a job may be called.
var Name = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// An Order asks for either a Launch or a Cancel, in one cluster, once.
type Order struct {
	Version int       `json:"version"`
	Cluster Cluster   `json:"cluster"`
	Time    time.Time `json:"time"`
	Nonce   string    `json:"nonce"`
	Launch  *Launch   `json:"launch,omitempty"`
	Cancel  *Cancel   `json:"cancel,omitempty"`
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
}

// A Cancel ends a launch.
type Cancel struct {
	Launch string `json:"launch"`
	Kill   bool   `json:"kill,omitempty"` // running tasks too
}

// Validate refuses a launch that no job could permit.
func (l *Launch) Validate() error {
	switch {
	case !Name.MatchString(l.Job):
		return problem.New("%.80q cannot be a job's name", l.Job).Fix("name a job of the workers' file")
	case l.Slices < 0 || l.Slices > MaxSlices:
		return problem.New("a launch cannot have %d slices", l.Slices).Fix("ask for 1 to %d", MaxSlices)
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

// Sign makes o unique, dates it if it has no time, and signs it.
func Sign(o Order, signer ssh.Signer) (Signed, error) {
	o.Version, o.Nonce = version, rand.Text()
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
	case o.Version != version || (o.Launch == nil) == (o.Cancel == nil):
		return Order{}, errors.New("the order is neither a launch nor a cancel")
	}
	return o, nil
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
