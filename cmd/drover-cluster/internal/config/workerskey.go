package config

import (
	"errors"
	"io/fs"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A WorkersKey is the key that all workers share.
type WorkersKey struct {
	Signer   ssh.Signer
	Private  []byte // the text of its file
	Public   string // as a line of a .pub file
	Identity age.Identity
}

const makeKey = `make one with ssh-keygen -t ed25519 -N "" -f workers_key, give it to every worker, and put key = "workers_key" at the top of the workers' file`

// ErrNoKey is the error of what cannot be done without the workers' key.
var ErrNoKey = problem.New("the workers have no key of their own").Fix(makeKey)

// WorkersKey returns the workers' key, or [ErrNoKey].
func (f *File) WorkersKey() (*WorkersKey, error) {
	if f.key == nil {
		return nil, ErrNoKey
	}
	return f.key, nil
}

// workersKey must follow the users.
func (c *checker) workersKey() {
	if c.Key == "" || !c.locate("key", &c.Key) {
		return
	}
	key, err := readKey(c.Key)
	if err != nil {
		c.fault("key", "%w", err).Fix(makeKey)
	} else if user, err := c.Owner(key.Signer.PublicKey()); err == nil {
		c.fault("key", "it is %s's key too, who could then read every secret variable and sign for any schedule", user).Fix(makeKey)
	}
	c.key = key
}

func readKey(path string) (*WorkersKey, error) {
	text, err := readText(path)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, unreadable
	}
	k := &WorkersKey{Private: []byte(text)}
	k.Signer, err = ssh.ParsePrivateKey(k.Private)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, errors.New("it has a passphrase, which no worker can ask for")
	} else if err != nil {
		return nil, errors.New("its file holds no private SSH key")
	}
	k.Public = strings.TrimSpace(string(ssh.MarshalAuthorizedKey(k.Signer.PublicKey())))
	if !order.CanSealTo(k.Public) {
		return nil, errors.New("it is neither an Ed25519 key nor an RSA key of at least 2048 bits")
	}
	k.Identity, err = agessh.ParseIdentity(k.Private)
	return k, err
}

// needKey reports what cannot work, if the file names no key.
func (c *checker) needKey(key, what string) {
	if c.Key == "" {
		c.fault(key, "%s needs the workers' key, and the file names none", what).Fix(makeKey)
	}
}
