package testenv

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

// A Fleet is hosts on loopback that real OpenSSH serves until the test ends.
// Each has its own address, so that each takes its own connection.
type Fleet struct {
	Dir        string // holds the files below, the hosts' empty HOME, and work/h1 and so on
	Addresses  []string
	Port       int
	KeyFile    string // lets the current user in
	KnownHosts string
	HostKey    string // the private one
	// Inventory is an INI file with the hosts h1, h2 and so on in the group fleet.
	// Each has a folder of its own as the variable workdir.
	Inventory string
}

// Args returns the options with which ssh trusts the fleet, and nothing else.
func (f *Fleet) Args() string {
	return "-F none -o UserKnownHostsFile=" + f.KnownHosts + " -o IdentitiesOnly=yes -o IdentityAgent=none"
}

// StartFleet starts n hosts. Lines of config go first in sshd_config, so they win.
func StartFleet(t testing.TB, n int, config ...string) *Fleet {
	t.Helper()
	sshd := Tool(t, "sshd", "apt-get install openssh-server")
	if os.Getuid() == 0 {
		check(t, os.MkdirAll("/run/sshd", 0o755))
	}
	dir := PublicDir(t)
	f := &Fleet{Dir: dir, KeyFile: dir + "/client_key", KnownHosts: dir + "/known_hosts", HostKey: dir + "/host_key", Inventory: dir + "/inventory.ini"}
	NewKey(t, f.KeyFile)
	hostKey := NewKey(t, f.HostKey)
	check(t, os.Mkdir(dir+"/home", 0o755))
	for i := range n {
		f.Addresses = append(f.Addresses, fmt.Sprintf("127.0.%d.%d", 1+i/250, 1+i%250))
	}
	config = append(slices.Clone(config), "HostKey "+f.HostKey, "AuthorizedKeysFile "+f.KeyFile+".pub", "PidFile none",
		"PasswordAuthentication no", "KbdInteractiveAuthentication no", "StrictModes no", "UsePAM no", "PermitUserRC no",
		"MaxStartups 1000", "MaxSessions 1000", "SetEnv HOME="+dir+"/home")
	if !slices.ContainsFunc(config, func(line string) bool { return strings.HasPrefix(line, "Subsystem sftp") }) {
		config = append(config, "Subsystem sftp internal-sftp")
	}
	f.Port = ReservePort(t)
	// One sshd can listen on 16 addresses at most.
	for addresses := range slices.Chunk(f.Addresses, 16) {
		f.serve(t, sshd, addresses, config)
	}

	inventory, known := bytes.NewBufferString("[fleet]\n"), new(bytes.Buffer)
	for i, address := range f.Addresses {
		work := fmt.Sprintf("%s/work/h%d", dir, i+1)
		check(t, os.MkdirAll(work, 0o755))
		fmt.Fprintf(inventory, "h%d ansible_host=%s workdir=%s\n", i+1, address, work)
		fmt.Fprintf(known, "[%s]:%d %s", address, f.Port, ssh.MarshalAuthorizedKey(hostKey))
	}
	fmt.Fprintf(inventory, "\n[fleet:vars]\nansible_port=%d\nansible_ssh_private_key_file=%s\nansible_ssh_common_args='%s'\n", f.Port, f.KeyFile, f.Args())
	check(t, os.WriteFile(f.Inventory, inventory.Bytes(), 0o644))
	check(t, os.WriteFile(f.KnownHosts, known.Bytes(), 0o644))
	return f
}

func (f *Fleet) serve(t testing.TB, sshd string, addresses, config []string) {
	t.Helper()
	var text strings.Builder
	for _, address := range addresses {
		fmt.Fprintf(&text, "ListenAddress %s:%d\n", address, f.Port)
	}
	path := filepath.Join(f.Dir, "sshd-"+addresses[0])
	check(t, os.WriteFile(path, []byte(text.String()+strings.Join(config, "\n")+"\n"), 0o600))
	Serve(t, exec.Command(sshd, "-D", "-e", "-f", path), "Server listening on ", len(addresses))
}

// Serve starts a server, waits until its stderr has said ready so many times, and
// ends it when the test ends.
func Serve(t testing.TB, cmd *exec.Cmd, ready string, times int) {
	t.Helper()
	log, w, err := os.Pipe()
	check(t, err)
	cmd.Stderr = w
	check(t, cmd.Start())
	w.Close()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		log.Close()
	})
	lines, said := bufio.NewScanner(log), ""
	for times > 0 {
		if !lines.Scan() || strings.Contains(lines.Text(), "Bind to port") {
			t.Fatalf("%s did not start:\n%s%s", cmd.Path, said, lines.Text())
		}
		said += lines.Text() + "\n"
		times -= strings.Count(lines.Text(), ready)
	}
	go func() {
		for lines.Scan() { // a server blocks if nobody reads its log
		}
	}()
}

// ReservePort returns a port that a server can listen on at any loopback address.
// The test holds it, without listening, so that the kernel gives it to no other.
func ReservePort(t testing.TB) int {
	t.Helper()
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	check(t, err)
	t.Cleanup(func() { syscall.Close(fd) })
	check(t, syscall.Bind(fd, &syscall.SockaddrInet4{}))
	// Only now, or the kernel might pick a port that is shared already.
	check(t, syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	address, err := syscall.Getsockname(fd)
	check(t, err)
	return address.(*syscall.SockaddrInet4).Port
}

// Address returns host i with its port.
func (f *Fleet) Address(i int) string { return net.JoinHostPort(f.Addresses[i], fmt.Sprint(f.Port)) }

// NewKey writes a new SSH key to path and path.pub.
func NewKey(t testing.TB, path string) ssh.PublicKey {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	check(t, err)
	key, err := ssh.NewPublicKey(public)
	check(t, err)
	check(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	check(t, os.WriteFile(path+".pub", ssh.MarshalAuthorizedKey(key), 0o644))
	return key
}

// PublicDir is like t.TempDir, but other users can enter it and its path is short.
func PublicDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "drover")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755))
	return dir
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
