package sshconn

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/drover-run/drover/internal/problem"
)

// A hostFile is a known_hosts file. Package knownhosts would refuse a whole file
// for one line that ssh skips, and scan all of it twice for each host.
type hostFile struct {
	mu       sync.Mutex
	info     fs.FileInfo
	byName   map[string][]*hostLine
	patterns []*hostLine // with wildcards, or hashed
}

type hostLine struct {
	pos        problem.Pos
	text       string
	hosts      []string
	salt, hash []byte
}

// A knownKey is a line that applies to a host.
type knownKey struct {
	pos    problem.Pos
	marker string
	key    ssh.PublicKey
}

// lookup reads the file again if it has changed: a task may have added a host.
func (f *hostFile) lookup(path, name string) (keys []knownKey, err error) {
	f.mu.Lock()
	err = f.refresh(path)
	lines, patterns := slices.Clone(f.byName[name]), f.patterns
	f.mu.Unlock()
	for _, line := range patterns {
		if line.names(name) {
			lines = append(lines, line)
		}
	}
	for _, line := range lines {
		if marker, _, key, _, _, err := ssh.ParseKnownHosts([]byte(line.text)); err == nil {
			keys = append(keys, knownKey{line.pos, marker, key})
		}
	}
	return keys, err
}

func (f *hostFile) refresh(path string) error {
	info, err := os.Stat(path)
	if err == nil && f.info != nil && info.ModTime().Equal(f.info.ModTime()) && info.Size() == f.info.Size() {
		return nil
	}
	f.info, f.byName, f.patterns = nil, map[string][]*hostLine{}, nil
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	f.info = info
	for i, text := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		f.index(problem.Pos{File: path, Line: i + 1}, text)
	}
	return nil
}

// index takes in a line, unless ssh would pass over it.
func (f *hostFile) index(pos problem.Pos, text string) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
	marker := ""
	if len(fields) > 0 && (fields[0] == "@revoked" || fields[0] == "@cert-authority") {
		marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '@' || fields[0][0] == '#' {
		return
	}
	// ParseKnownHosts is left only the marker and the key: it allows a comment only one word.
	hosts := fields[0]
	line := &hostLine{pos: pos, text: marker + " * " + fields[1] + " " + fields[2], hosts: strings.Split(strings.ToLower(hosts), ",")}
	if hosts[0] == '|' {
		salt, hash, _ := strings.Cut(strings.TrimPrefix(hosts, "|1|"), "|")
		var badSalt, badHash error
		line.salt, badSalt = base64.StdEncoding.DecodeString(salt)
		line.hash, badHash = base64.StdEncoding.DecodeString(hash)
		if badSalt != nil || badHash != nil || len(line.salt) != sha1.Size || len(line.hash) != sha1.Size {
			return
		}
	}
	if strings.ContainsAny(hosts, "|*?!") {
		f.patterns = append(f.patterns, line)
		return
	}
	for _, host := range line.hosts {
		f.byName[host] = append(f.byName[host], line)
	}
}

func (l *hostLine) names(host string) bool {
	if l.hash == nil {
		return matches(l.hosts, host)
	}
	mac := hmac.New(sha1.New, l.salt)
	mac.Write([]byte(host))
	return hmac.Equal(mac.Sum(nil), l.hash)
}

func (f *hostFile) add(path, line string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), f.refresh(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	text, last := line+"\n", make([]byte, 1)
	if f.info != nil && f.info.Size() > 0 {
		if _, err := file.ReadAt(last, f.info.Size()-1); err == nil && last[0] != '\n' {
			text = "\n" + text
		}
	}
	_, err = file.WriteString(text)
	if info, statErr := file.Stat(); err == nil && statErr == nil && f.info != nil && info.Size() == f.info.Size()+int64(len(text)) {
		f.info = info // spares each of a thousand new hosts reading the file again
		f.index(problem.Pos{File: path}, line)
	}
	return errors.Join(err, file.Close())
}

// A verifier judges the key that one host presents.
type verifier struct {
	*config
	network *Network
	name    string
	files   []string // the user's
	known   []knownKey
}

func (n *Network) verifier(c *config) (*verifier, error) {
	v := &verifier{config: c, network: n, name: strings.ToLower(c.host)}
	if c.port != "22" {
		v.name = "[" + v.name + "]:" + c.port
	}
	v.name = strings.ToLower(c.get("hostkeyalias", v.name))
	v.files = c.paths("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	return v, v.load()
}

func (v *verifier) load() (err error) {
	v.known, err = v.lookup(v.name)
	return err
}

func (v *verifier) lookup(name string) (known []knownKey, err error) {
	for _, path := range slices.Concat(v.files, v.paths("globalknownhostsfile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")) {
		keys, err := v.network.hostFile(path).lookup(path, name)
		if err != nil {
			return nil, problem.New("reading known hosts: %w", err)
		}
		known = append(known, keys...)
	}
	return known, nil
}

func (n *Network) hostFile(path string) *hostFile {
	f, _ := n.hostFiles.get(path, func() (*hostFile, error) { return new(hostFile), nil })
	return f
}

// prefer puts first the algorithms that what is known can vouch for. Otherwise a
// server with several keys would present one that looks changed.
func (v *verifier) prefer(algorithms []string) []string {
	rank := func(algorithm string) int {
		certificate := strings.Contains(algorithm, "-cert-")
		for _, k := range v.known {
			if k.marker == "cert-authority" && certificate {
				return 0
			}
		}
		for _, k := range v.known {
			if k.marker == "" && (k.key.Type() == algorithm || k.key.Type() == ssh.KeyAlgoRSA && strings.HasPrefix(algorithm, "rsa-") && !certificate) {
				return 1
			}
		}
		if algorithm == ssh.KeyAlgoED25519 {
			return 2 // what ssh would record
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(algorithms), func(a, b string) int { return rank(a) - rank(b) })
}

func find(known []knownKey, marker string, key ssh.PublicKey) int {
	return slices.IndexFunc(known, func(k knownKey) bool { return k.marker == marker && bytes.Equal(k.key.Marshal(), key.Marshal()) })
}

// vouches reports whether known has the key, or the authority that signed it.
func (v *verifier) vouches(known []knownKey, key ssh.PublicKey) bool {
	if cert, ok := key.(*ssh.Certificate); ok {
		if find(known, "cert-authority", cert.SignatureKey) >= 0 && cert.CertType == ssh.HostCert &&
			new(ssh.CertChecker).CheckCert(strings.ToLower(v.get("hostkeyalias", v.host)), cert) == nil {
			return true
		}
		key = cert.Key
	}
	return find(known, "", key) >= 0
}

func (v *verifier) verify(ctx context.Context, presented ssh.PublicKey) error {
	key, involved := presented, []ssh.PublicKey{presented}
	if cert, ok := key.(*ssh.Certificate); ok {
		key, involved = cert.Key, append(involved, cert.Key, cert.SignatureKey)
	}
	// Like ssh, accept what is known of the host on the usual port.
	known := v.known
	if !slices.ContainsFunc(known, func(k knownKey) bool { return k.marker == "" }) && v.options["hostkeyalias"] == nil && v.port != "22" {
		portless, err := v.lookup(strings.ToLower(v.host))
		if err != nil {
			return err
		}
		known = slices.Concat(known, portless)
	}
	for _, key := range involved {
		if i := find(known, "revoked", key); i >= 0 {
			return problem.At(known[i].pos, "Host key verification failed: the key of %s is revoked", v.name).Fix("give the host a new key")
		}
	}
	ip := net.ParseIP(v.host)
	if v.vouches(known, presented) || v.yes("nohostauthenticationforlocalhost", false) && (v.host == "localhost" || ip.IsLoopback()) {
		return nil
	}
	lenient := !v.yes("stricthostkeychecking", true)
	if i := slices.IndexFunc(v.known, func(k knownKey) bool { return k.marker == "" }); i >= 0 {
		if lenient {
			// As ssh does, keep secrets from what may be an impostor.
			v.options["passwordauthentication"], v.options["kbdinteractiveauthentication"], v.options["forwardagent"] = []string{"no"}, []string{"no"}, []string{"no"}
			return nil
		}
		return problem.At(v.known[i].pos, "Host key verification failed: the key of %s has changed, to %s", v.name, ssh.FingerprintSHA256(key)).
			Fix("if you expected that, run: ssh-keygen -f %s -R '%s'", v.known[i].pos.File, v.name)
	}
	if policy := strings.ToLower(v.get("stricthostkeychecking", "ask")); lenient || policy == "accept-new" || policy == "ask" && v.confirm(ctx, key) {
		v.remember(key)
		return nil
	}
	return problem.New("Host key verification failed: %s is not a known host; its key is %s", v.name, ssh.FingerprintSHA256(key)).
		Fix("connect once with ssh, or add -o StrictHostKeyChecking=accept-new to ansible_ssh_common_args")
}

func (v *verifier) confirm(ctx context.Context, key ssh.PublicKey) bool {
	if v.yes("batchmode", false) {
		return false
	}
	v.network.asking.Lock()
	defer v.network.asking.Unlock()
	// Another connection to this host may have asked meanwhile.
	if v.load() == nil && v.vouches(v.known, key) {
		return true
	}
	answer, err := v.network.ask(ctx, "The host "+v.name+" is not known. Its "+key.Type()+" key is "+ssh.FingerprintSHA256(key)+". Trust it (yes/no)? ", true)
	if err != nil || !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return false
	}
	v.remember(key)
	return true
}

func (v *verifier) remember(key ssh.PublicKey) {
	if len(v.files) == 0 || find(v.known, "", key) >= 0 {
		return
	}
	v.known = append(v.known, knownKey{key: key})
	name := v.name
	if v.yes("hashknownhosts", false) {
		name = knownhosts.HashHostname(name)
	}
	// Like ssh, go on if it can't be written: the key is accepted either way.
	_ = v.network.hostFile(v.files[0]).add(v.files[0], name+" "+strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))))
}
