package sshconn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/drover-run/drover/internal/problem"
)

var defaultIdentities = []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"}

// A login is one attempt to prove who the user is.
type login struct {
	*config
	network *Network
	// unhurried runs a wait for the user outside the handshake's time limit.
	unhurried    func(func())
	passwordUsed bool
	skipped      []string // why keys could not be offered
}

func (l *login) methods(ctx context.Context) (methods []ssh.AuthMethod) {
	for name := range strings.SplitSeq(l.get("preferredauthentications", "publickey,keyboard-interactive,password"), ",") {
		switch {
		case name == "publickey" && l.yes("pubkeyauthentication", true):
			// Only the first method of a kind is tried, so all keys go in one.
			methods = append(methods, ssh.PublicKeysCallback(func() ([]ssh.Signer, error) { return l.signers(ctx), nil }))
		case name == "keyboard-interactive" && l.Password != "" && l.yes("kbdinteractiveauthentication", true):
			methods = append(methods, ssh.KeyboardInteractive(func(_, _ string, questions []string, echo []bool) ([]string, error) {
				return l.challenge(ctx, questions, echo)
			}))
		case name == "password" && l.Password != "" && l.yes("passwordauthentication", true):
			methods = append(methods, ssh.PasswordCallback(func() (string, error) { return l.password("passwordauthentication") }))
		}
	}
	return methods
}

// password gives the password out once, as each wrong try counts against the account.
func (l *login) password(option string) (string, error) {
	if !l.yes(option, true) {
		return "", errors.New("the host's key has changed, so it is not sent the password")
	}
	if l.passwordUsed {
		return "", errors.New("unable to authenticate")
	}
	l.passwordUsed = true
	return l.Password, nil
}

// challenge answers with the password, and leaves a second factor to the user.
func (l *login) challenge(ctx context.Context, questions []string, echo []bool) (answers []string, err error) {
	answers = make([]string, len(questions))
	for i, question := range questions {
		if !echo[i] && (!l.passwordUsed || strings.Contains(strings.ToLower(question), "password")) {
			answers[i], err = l.password("kbdinteractiveauthentication")
		} else {
			answers[i], err = l.ask(ctx, fmt.Sprintf("%s@%s asks %q ", l.user, l.host, question), echo[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (l *login) ask(ctx context.Context, question string, echo bool) (answer string, err error) {
	if l.yes("batchmode", false) {
		return "", errNobody
	}
	l.unhurried(func() {
		l.network.asking.Lock()
		defer l.network.asking.Unlock()
		answer, err = l.network.ask(ctx, question, echo)
	})
	return answer, err
}

// signers returns the keys to offer. Those that were named come first, so that a
// full agent can't use up the server's patience; the agent signs if it can.
func (l *login) signers(ctx context.Context) []ssh.Signer {
	var held, named, onDisk []ssh.Signer
	if keys := l.agent("identityagent"); keys != nil {
		held, _ = keys.Signers() // a broken agent has no keys
	}
	certificates := l.paths("certificatefile")
	for _, file := range l.identities() {
		certificates = append(certificates, file.path+"-cert.pub")
		if i := slices.IndexFunc(held, func(s ssh.Signer) bool { return sameKey(s.PublicKey(), file.public) }); i >= 0 {
			named, held = append(named, held[i]), slices.Delete(held, i, i+1)
		} else if signer, err := file.signer(ctx, l); err != nil {
			l.skipped = append(l.skipped, file.path+": "+err.Error())
		} else if _, locked := signer.(*lockedKey); locked || l.options["identityfile"] == nil && l.Key == "" {
			onDisk = append(onDisk, signer)
		} else {
			named = append(named, signer)
		}
	}
	all := slices.Concat(named, held, onDisk)
	if l.yes("identitiesonly", false) {
		held = slices.DeleteFunc(held, func(s ssh.Signer) bool {
			cert, ok := asCertificate(s.PublicKey())
			return !ok || !slices.ContainsFunc(named, func(n ssh.Signer) bool { return sameKey(n.PublicKey(), cert.Key) })
		})
	}
	return l.restrict(slices.Concat(certify(certificates, all), named, held, onDisk))
}

// identities reads the keys anew, as a task may have made one. Each is parsed once.
func (l *login) identities() (files []*keyFile) {
	add := func(path, text string) {
		file, _ := l.network.keys.get(path+"\x00"+text, func() (*keyFile, error) { return parseKey(path, []byte(text)), nil })
		files = append(files, file)
	}
	if l.Key != "" {
		add("ansible_private_key", l.Key)
	}
	for _, path := range l.paths("identityfile", defaultIdentities...) {
		if data, err := os.ReadFile(path); err == nil {
			add(path, string(data))
		} else if !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(path, home("~/.ssh/id_")) {
			l.skipped = append(l.skipped, err.Error())
		}
	}
	return files
}

// restrict applies PubkeyAcceptedAlgorithms to the kinds of key.
func (l *login) restrict(signers []ssh.Signer) []ssh.Signer {
	list := l.get("pubkeyacceptedalgorithms", "+")
	patterns := strings.Split(strings.TrimLeft(list, "+-^"), ",")
	return slices.DeleteFunc(signers, func(s ssh.Signer) bool {
		kind := s.PublicKey().Type()
		names := []string{kind, strings.Replace(kind, "ssh-rsa", "rsa-sha2-256", 1), strings.Replace(kind, "ssh-rsa", "rsa-sha2-512", 1)}
		return !slices.ContainsFunc(names, func(name string) bool {
			return list[0] == '+' || list[0] == '^' || matches(patterns, name) != (list[0] == '-')
		})
	})
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

// asCertificate also sees through an agent's keys, which are only bytes.
func asCertificate(key ssh.PublicKey) (*ssh.Certificate, bool) {
	key, _ = ssh.ParsePublicKey(key.Marshal())
	cert, ok := key.(*ssh.Certificate)
	return cert, ok
}

// certify pairs each certificate that exists with its key.
func certify(paths []string, keys []ssh.Signer) (signers []ssh.Signer) {
	for _, path := range paths {
		cert, ok := readPublic(path).(*ssh.Certificate)
		for _, key := range keys {
			if ok && sameKey(key.PublicKey(), cert.Key) {
				if signer, err := ssh.NewCertSigner(cert, key); err == nil {
					signers = append(signers, signer)
				}
				break
			}
		}
	}
	return signers
}

func readPublic(path string) ssh.PublicKey {
	data, _ := os.ReadFile(path) // most keys have no such file
	key, _, _, _, _ := ssh.ParseAuthorizedKey(data)
	return key
}

// agentPath returns the socket that an option names, or else the usual agent's.
func (c *config) agentPath(option string) string {
	switch value := c.get(option, "SSH_AUTH_SOCK"); {
	case option == "forwardagent" && (value == "yes" || value == "true"):
		return c.agentPath("identityagent")
	case value == "SSH_AUTH_SOCK" || strings.HasPrefix(value, "$") && !strings.HasPrefix(value, "${"):
		return os.Getenv(strings.TrimPrefix(value, "$"))
	}
	return append(c.paths(option), "")[0]
}

func (l *login) agent(option string) agent.Agent {
	path := l.agentPath(option)
	if path == "" {
		return nil
	}
	keys, _ := l.network.agents.get(path, func() (agent.Agent, error) { // like ssh, go on without it
		conn, err := net.Dial("unix", path)
		if err != nil {
			return nil, err
		}
		l.network.onClose(conn)
		return agent.NewClient(conn), nil
	})
	return keys
}

// A keyFile is an identity on disk, shared by all connections.
type keyFile struct {
	path   string
	data   []byte
	public ssh.PublicKey // nil for an old, encrypted one

	mu      sync.Mutex
	private ssh.Signer
	refusal error // why it can't be used, so that the user is asked only once
}

func parseKey(path string, data []byte) *keyFile {
	var err error
	k := &keyFile{path: path, data: data}
	k.private, err = ssh.ParsePrivateKey(data)
	missing, encrypted := errors.AsType[*ssh.PassphraseMissingError](err)
	switch {
	case err == nil:
		k.public = k.private.PublicKey()
	case encrypted && missing.PublicKey != nil:
		k.public = missing.PublicKey
	default:
		// A public key, or a hardware key's stub, picks a key in the agent.
		if k.public = readPublic(path + ".pub"); k.public == nil {
			k.public = readPublic(path)
		}
		if !encrypted {
			k.refusal = fmt.Errorf("%w, and the agent does not hold it", err)
		}
	}
	return k
}

// signer puts off asking for a passphrase until a server has accepted the key.
func (k *keyFile) signer(ctx context.Context, l *login) (ssh.Signer, error) {
	k.mu.Lock()
	locked := k.private == nil && k.refusal == nil && k.public != nil
	k.mu.Unlock()
	if locked {
		return &lockedKey{k.public, func() (ssh.Signer, error) { return k.unlock(ctx, l) }}, nil
	}
	return k.unlock(ctx, l)
}

func (k *keyFile) unlock(ctx context.Context, l *login) (ssh.Signer, error) {
	l.unhurried(k.mu.Lock)
	defer k.mu.Unlock()
	if k.private != nil || k.refusal != nil {
		return k.private, k.refusal
	}
	var err error
	passphrase := l.Passphrase
	if passphrase == "" {
		passphrase, err = l.ask(ctx, "Passphrase for "+k.path+": ", false)
	}
	if err == nil {
		k.private, err = ssh.ParsePrivateKeyWithPassphrase(k.data, []byte(passphrase))
	}
	if err != nil {
		k.refusal = problem.New("the key %s is encrypted: %w", k.path, err).Fix("load it with ssh-add, or set ansible_private_key_passphrase")
	}
	return k.private, k.refusal
}

type lockedKey struct {
	public ssh.PublicKey
	unlock func() (ssh.Signer, error)
}

func (k *lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k *lockedKey) Sign(rand io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(rand, data, "")
}

func (k *lockedKey) SignWithAlgorithm(rand io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := k.unlock()
	if err != nil {
		return nil, err
	}
	if signer, ok := signer.(ssh.AlgorithmSigner); ok {
		return signer.SignWithAlgorithm(rand, data, algorithm)
	}
	return signer.Sign(rand, data)
}

// denied explains a failure to log in.
func (l *login) denied() error {
	cause := "no key was accepted"
	if l.passwordUsed {
		cause = "the password is wrong"
	}
	return problem.New("Permission denied for %s at %s: %s", l.user, l.address(), strings.Join(append([]string{cause}, l.skipped...), "; ")).
		Fix("check ansible_user and the key or password; for GSSAPI or a hardware key outside an agent, %s", useOpenSSH)
}
