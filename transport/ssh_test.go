package transport_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// login reaches a target once, and returns the server's address as it saw it.
func login(t *testing.T, d *transport.Dialer, s transport.SSH) (string, error) {
	session, err := d.SSH(s)
	if err != nil {
		return "", err
	}
	defer session.Close()
	var out strings.Builder
	err = session.Do(t.Context(), nil, &transport.Exec{Exec: abi.Exec{Script: `set -- $SSH_CONNECTION; printf %s "$3"`}, Stdout: &out})
	return out.String(), err
}

// answering returns a dialer whose user gives one answer, and the count of questions.
func answering(t *testing.T, answer string) (*transport.Dialer, *atomic.Int32) {
	var asked, asking atomic.Int32
	d := transport.NewDialer(transport.Options{Ask: func(context.Context, string, bool) (string, error) {
		equal(t, "questions at once", asking.Add(1), 1)
		defer asking.Add(-1)
		asked.Add(1)
		time.Sleep(10 * time.Millisecond)
		return answer, nil
	}})
	t.Cleanup(func() { d.Close() })
	return d, &asked
}

// wantLogin expects success if refusal is empty.
func wantLogin(t *testing.T, s transport.SSH, refusal string) {
	t.Helper()
	d := transport.NewDialer(transport.Options{})
	defer d.Close()
	if _, err := login(t, d, s); refusal == "" {
		must(t, err)
	} else {
		wantUnreachable(t, err, false, refusal)
	}
}

func loginAll(t *testing.T, d *transport.Dialer, n int, target func(i int) transport.SSH) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			_, err := login(t, d, target(i))
			equal(t, "the error", err, nil)
		})
	}
	all.Wait()
}

func file(t *testing.T, text string) string {
	path := t.TempDir() + "/file"
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestKnownHosts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Tool(t, "ssh-keygen", "apt-get install openssh-client")
	run(t, "cd "+dir+"; for k in ca other; do ssh-keygen -q -t ed25519 -N '' -f $k; done; ssh-keygen -q -t ecdsa -N '' -f second; ssh-keygen -q -s ca -I host -h -n 127.0.1.1 second.pub")
	f := testenv.StartFleet(t, 2, "HostKey "+dir+"/second", "HostCertificate "+dir+"/second-cert.pub")
	name := fmt.Sprintf("[127.0.1.1]:%d", f.Port)
	key, second, ca, other := " "+contents(t, f.HostKey+".pub"), " "+contents(t, dir+"/second.pub"), " "+contents(t, dir+"/ca.pub"), " "+contents(t, dir+"/other.pub")
	for title, tc := range map[string]struct {
		known, args, refusal string
		host                 int
	}{
		"plain":               {known: name + key},
		"another kind of key": {known: name + second},
		"among bad lines":     {known: "old 1024 35 1234\nnonsense\nx ssh-ed25519 !!\n" + name + strings.TrimSuffix(key, "\n") + " a long comment\n"},
		"hashed":              {known: knownhosts.HashHostname(name) + key},
		"wildcard":            {known: "[127.0.*]:*" + key},
		"without its port":    {known: "127.0.1.1" + key},
		"alias":               {known: "web" + key, args: "-o HostKeyAlias=web"},
		"authority":           {known: "@cert-authority *" + ca},
		"certified for other": {known: "@cert-authority *" + ca, host: 1, refusal: "not a known host"},
		"other authority":     {known: "@cert-authority *" + other, refusal: "not a known host"},
		"revoked authority":   {known: "@cert-authority *" + ca + "@revoked *" + ca, refusal: "revoked"},
		"revoked":             {known: name + key + "@revoked *" + key, args: "-o StrictHostKeyChecking=no", refusal: "revoked"},
		"vetoed":              {known: "*,!*127.0.1.1*" + key, refusal: "not a known host"},
		"unknown":             {refusal: "accept-new"},
		"changed":             {known: "\n" + name + other, refusal: "file:2: Host key verification failed: the key of " + name + " has changed"},
		"changed is not new":  {known: name + other, args: "-o StrictHostKeyChecking=accept-new", refusal: "has changed"},
		"checking off":        {known: name + other, args: "-o StrictHostKeyChecking=no"},
	} {
		t.Run(title, func(t *testing.T) {
			s := member(f, tc.host)
			s.Args = "-o UserKnownHostsFile=" + file(t, tc.known) + " " + tc.args + " " + s.Args
			wantLogin(t, s, tc.refusal)
		})
	}

	t.Run("what is accepted, ssh accepts", func(t *testing.T) {
		known := file(t, "no line break")
		s := member(f, 0)
		s.Args = "-o UserKnownHostsFile=" + known + " -o HashKnownHosts=yes -o StrictHostKeyChecking=accept-new " + s.Args
		wantLogin(t, s, "")
		equal(t, "it is hashed", strings.Contains(contents(t, known), "\n|1|"), true)
		s.System, s.Args = true, "-o StrictHostKeyChecking=yes -o HostKeyAlgorithms=ssh-ed25519 "+s.Args
		wantLogin(t, s, "")
	})
	t.Run("asked once for each host", func(t *testing.T) {
		known := file(t, "")
		target := func(i int) transport.SSH {
			s := member(f, i%2)
			s.Args = "-o UserKnownHostsFile=" + known + " " + s.Args
			return s
		}
		d, _ := answering(t, "no")
		_, err := login(t, d, target(0))
		wantUnreachable(t, err, false, "not a known host")
		d, asked := answering(t, "yes")
		loginAll(t, d, 4, target)
		equal(t, "questions", asked.Load(), 2)
	})
}

func TestKeys(t *testing.T) {
	t.Parallel()
	dir := testenv.PublicDir(t)
	testenv.Tool(t, "ssh-keygen", "apt-get install openssh-client")
	run(t, "cd "+dir+`; for k in ca signed stranger; do ssh-keygen -q -t ed25519 -N '' -f $k; done; ssh-keygen -q -s ca -I me -n "$(id -un)" signed.pub
		ssh-keygen -q -a 1 -t rsa -b 2048 -N phrase -f locked; ssh-keygen -q -a 1 -t ed25519 -N phrase -f unwanted`)
	f := testenv.StartFleet(t, 3, "TrustedUserCAKeys "+dir+"/ca.pub", "AuthorizedKeysFile "+dir+"/locked.pub")
	with := func(key, args string) transport.SSH {
		s := member(f, 0)
		s.KeyFile, s.Args = dir+"/"+key, args+" "+s.Args
		return s
	}
	wantLogin(t, with("signed", ""), "")
	wantLogin(t, with("stranger", ""), "Permission denied")
	wantLogin(t, with("missing", ""), dir+"/missing: no such file")
	wantLogin(t, with("locked", ""), "ssh-add")
	wantLogin(t, with("signed", "-o PubkeyAcceptedAlgorithms=-ssh-ed25519*"), "Permission denied")
	inline := with("stranger", "")
	inline.Key, inline.Passphrase = contents(t, dir+"/locked"), "phrase"
	wantLogin(t, inline, "")

	d, asked := answering(t, "phrase")
	loginAll(t, d, 3, func(i int) transport.SSH {
		s := with("unwanted", "-i "+dir+"/locked")
		s.Host = f.Addresses[i]
		return s
	})
	equal(t, "questions", asked.Load(), 1)

	// More keys than the server lets anyone try, with the named one last.
	keyring := agent.NewKeyring()
	for range 10 {
		_, private, _ := ed25519.GenerateKey(nil)
		must(t, keyring.Add(agent.AddedKey{PrivateKey: private}))
	}
	private, err := ssh.ParseRawPrivateKeyWithPassphrase([]byte(inline.Key), []byte("phrase"))
	must(t, err)
	must(t, keyring.Add(agent.AddedKey{PrivateKey: private, Comment: "the-agents-key"}))
	listener, err := net.Listen("unix", dir+"/agent")
	must(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go agent.ServeAgent(keyring, conn) //nolint:errcheck // it ends with the connection
		}
	}()
	args := "-o IdentitiesOnly=no -o IdentityAgent=" + dir + "/agent"
	equal(t, "the forwarded key", overSSH(t, with("locked", args+" -A")).sh("ssh-add -l | grep -c the-agents-key"), "1")
	equal(t, "the agent without -A", overSSH(t, with("locked.pub", args)).sh("echo $SSH_AUTH_SOCK"), "")
}

func TestConfiguration(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "ssh", "apt-get install openssh-client")
	f := testenv.StartFleet(t, 3, "AcceptEnv GREETING")
	common := fmt.Sprintf("Host *\n Port=%d\n IdentityFile \"%s\"\n UserKnownHostsFile %s\n IdentityAgent none\n GSSAPIAuthentication yes\n", f.Port, f.KeyFile, f.KnownHosts)
	included := file(t, "Host included\n HostName 127.0.1.3\n")
	hosts := "Include " + included + "\nHost web? !web9\n HostName 127.0.1.1 # a comment\nHost web*\n HostName 127.0.1.2\nHost 1 2 3\n HostName 127.0.1.%h\n"
	// The second is judged by ssh -G, and must come to the same.
	for _, config := range []string{hosts + common, "Match host nothing\n Port 1\nMatch all\n" + hosts + common} {
		args := "-F " + file(t, config)
		d, _ := answering(t, "no")
		for host, want := range map[string]string{"web1": "127.0.1.1", "web9": "127.0.1.2", "included": "127.0.1.3", "2": "127.0.1.2"} {
			got, err := login(t, d, transport.SSH{Host: host, Args: args})
			must(t, err)
			equal(t, host, got, want)
		}
	}
	s := member(f, 0)
	s.Args += " -C -o ControlMaster=auto -o ControlPersist=60s -oCiphers=aes256-ctr -o 'SetEnv GREETING=\"a b\"'"
	equal(t, "the variable", overSSH(t, s).sh("echo $GREETING"), "a b")
	for args, refusal := range map[string]string{
		"-o PKCS11Provider=x.so": "option PKCS11Provider\n  fix: set ansible_connection to openssh",
		"-K":                     "option -K",
		"-F " + file(t, "RemoteForward 1 localhost:2"): "remoteforward",
		"-F /nonexistent":                      "no such file",
		"-o Ciphers=made-up":                   "made-up",
		"-o Port":                              "lacks a value",
		"stray":                                "not an option",
		"-F " + file(t, "ProxyJump 127.0.1.1"): "more than 8 hosts",
		"-o ProxyCommand='sh -c \"echo no route >&2\"'": "no route",
	} {
		wantLogin(t, transport.SSH{Host: f.Addresses[0], Port: f.Port, Args: args}, refusal)
	}
	wantLogin(t, transport.SSH{Host: "$(id)", Args: "-o ProxyCommand='echo %h'"}, "can't be a host's name")
}

func TestIPv6(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	f := testenv.StartFleet(t, 1, "ListenAddress "+listener.Addr().String())
	known := file(t, fmt.Sprintf("[::1]:%d %s", port, contents(t, f.HostKey+".pub")))
	wantLogin(t, transport.SSH{Host: "::1", Port: port, KeyFile: f.KeyFile, Args: "-o UserKnownHostsFile=" + known + " " + f.Args(), Retries: 2}, "")
}

func TestBastions(t *testing.T) {
	t.Parallel()
	// One server with the default MaxStartups is behind every address.
	f := testenv.StartFleet(t, 16, "MaxStartups 10:30:100")
	config := file(t, fmt.Sprintf("Port %d\nIdentityFile %s\nUserKnownHostsFile %s\nIdentityAgent none\n", f.Port, f.KeyFile, f.KnownHosts))
	d, _ := answering(t, "no")
	loginAll(t, d, 28, func(i int) transport.SSH {
		return transport.SSH{Host: f.Addresses[2+i%14], Args: fmt.Sprintf("-F %s -J %s,ssh://%s", config, f.Addresses[0], f.Address(1))}
	})
	handshakes, _ := d.Stats()
	equal(t, "handshakes", handshakes, 28+2)

	ssh := testenv.Tool(t, "ssh", "apt-get install openssh-client")
	// A Match leaves the file to ssh -G, which puts a numeric jump host in brackets.
	for _, jump := range []string{f.Addresses[0], f.Address(0), "[" + f.Addresses[0] + "]", f.Addresses[1] + "," + f.Address(0)} {
		matching := file(t, fmt.Sprintf("Match originalhost inner\n HostName %s\n ProxyJump %s\nHost *\n%s", f.Addresses[4], jump, contents(t, config)))
		got, err := login(t, d, transport.SSH{Host: "inner", Args: "-F " + matching})
		must(t, err)
		equal(t, "the host behind "+jump, got, f.Addresses[4])
	}
	got, err := login(t, d, transport.SSH{Host: f.Addresses[5], Args: fmt.Sprintf(`-F %s -o ProxyCommand="%s -F %[1]s -W %%h:%%p %[3]s"`, config, ssh, f.Addresses[0])})
	must(t, err)
	equal(t, "the host", got, f.Addresses[5])
	wantLogin(t, transport.SSH{Host: f.Addresses[5], Args: fmt.Sprintf("-F %s -J 127.0.0.1:%d", config, testenv.ReservePort(t))}, "the jump host 127.0.0.1")
}

func TestUnreachable(t *testing.T) {
	t.Parallel()
	wantLogin(t, transport.SSH{Host: "127.0.0.1", Port: testenv.ReservePort(t), Args: "-F none"}, "connection refused")

	mute, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer mute.Close()
	wantLogin(t, transport.SSH{Host: "127.0.0.1", Port: mute.Addr().(*net.TCPAddr).Port, Args: "-F none", Timeout: time.Second}, "handshake within 1s")

	wantLogin(t, member(testenv.StartFleet(t, 1, "ForceCommand echo Please log in as ubuntu"), 0), "Please log in as ubuntu")
}

func TestRetries(t *testing.T) {
	t.Parallel()
	f := testenv.StartFleet(t, 1)
	ssh := testenv.Tool(t, "ssh", "apt-get install openssh-client")
	flaky := file(t, fmt.Sprintf(`[ -e "$0.tried" ] || { touch "$0.tried"; exit 1; }; exec %s %s -i %s -p %d -W %s %s`, ssh, f.Args(), f.KeyFile, f.Port, f.Address(0), f.Addresses[0]))
	s := member(f, 0)
	s.Args += " -o ProxyCommand='sh " + flaky + "'"
	wantLogin(t, s, "closed the connection")
	must(t, os.Remove(flaky+".tried"))
	s.Retries = 1
	wantLogin(t, s, "")
}

func TestDial(t *testing.T) {
	t.Parallel()
	f := testenv.StartFleet(t, 1)
	for _, x := range []*target{overSSH(t, member(f, 0)), process(t, transport.Process{})} {
		open, shut := &transport.Dial{Dial: abi.Dial{Address: f.Address(0)}}, &transport.Dial{Dial: abi.Dial{Address: fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))}}
		x.do(shut, open)
		wantError(t, shut.Err, "onnection refused")
		must(t, open.Err)
		greeting, _ := io.ReadAll(io.LimitReader(open.Conn, 4))
		open.Conn.Close()
		equal(t, "the greeting", string(greeting), "SSH-")
	}
	op := &transport.Dial{Dial: abi.Dial{Address: f.Address(0)}}
	overSSH(t, member(testenv.StartFleet(t, 1, "AllowTcpForwarding no"), 0)).do(op)
	equal(t, "it is unsupported", errors.Is(op.Err, errors.ErrUnsupported), true)
}

func BenchmarkCommand(b *testing.B) {
	f := testenv.StartFleet(b, 1)
	b.Run("session", func(b *testing.B) {
		session, err := transport.NewDialer(transport.Options{}).SSH(member(f, 0))
		must(b, err)
		defer session.Close()
		must(b, session.Do(b.Context(), nil, &transport.Exec{Exec: abi.Exec{Argv: []string{"/bin/true"}}}))
		for b.Loop() {
			must(b, session.Do(b.Context(), nil, &transport.Exec{Exec: abi.Exec{Argv: []string{"/bin/true"}}}))
		}
	})
	b.Run("plain shell", func(b *testing.B) {
		client := exec.Command("ssh", append(strings.Fields(f.Args()), "-i", f.KeyFile, "-p", fmt.Sprint(f.Port), f.Addresses[0], "sh")...)
		in, _ := client.StdinPipe()
		out, _ := client.StdoutPipe()
		must(b, client.Start())
		defer client.Wait() //nolint:errcheck // it has done its work
		defer in.Close()
		command := func() {
			_, err := io.WriteString(in, "/bin/true; echo\n")
			must(b, err)
			_, err = out.Read(make([]byte, 1))
			must(b, err)
		}
		command()
		for b.Loop() {
			command()
		}
	})
}
