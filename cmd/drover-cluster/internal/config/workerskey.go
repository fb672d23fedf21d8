package config

import (
	"os"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/internal/problem"
)

// A WorkersKey is the key that all workers share.
type WorkersKey struct {
	Signer  ssh.Signer
	Private []byte // the text of its file
}

// ErrNoKey is the error of what cannot be done without the workers' key.
var ErrNoKey = problem.New("the workers have no key of their own").
	Fix(`make one with ssh-keygen -t ed25519 -N "" -f workers_key, give it to every worker, and put key = "workers_key" at the top of the workers' file`)

// WorkersKey reads the workers' key, or returns [ErrNoKey].
func (f *File) WorkersKey() (*WorkersKey, error) {
	if f.Key == "" {
		return nil, ErrNoKey
	}
	private, err := os.ReadFile(f.Key)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKey(private)
	return &WorkersKey{signer, private}, err
}

func (c *checker) workersKey() {
	if c.Key != "" {
		c.locate("key", &c.Key)
	}
}
