package transport_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// These tests add users, rules and mounts, so each runs in a throwaway machine.

const password = `pa ss'$x`

func addUsers(t *testing.T, names ...string) {
	for _, name := range names {
		run(t, "useradd -m -s /bin/sh "+name)
		chpasswd := exec.Command("chpasswd", "-c", "SHA256")
		chpasswd.Stdin = strings.NewReader(name + ":" + password)
		must(t, chpasswd.Run())
	}
	run(t, "sed -i '/pam_unix.so/s/$/ nodelay/' /etc/pam.d/common-auth")
}

func as(f *testenv.Fleet, user string) transport.SSH {
	s := member(f, 0)
	s.User = user
	return s
}

func sudoers(t *testing.T, rules string) {
	testenv.Tool(t, "sudo", "apt-get install sudo")
	must(t, os.WriteFile("/etc/sudoers.d/test", []byte("Defaults !fqdn, timestamp_timeout=0\n"+rules+"\n"), 0o440))
}

func TestBecome(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	testenv.Tool(t, "doas", "apt-get install opendoas")
	addUsers(t, "free", "asked", "term", "termfree", "nobody2", "other")
	sudoers(t, "free,termfree ALL=(ALL) NOPASSWD: ALL\nasked,term ALL=(ALL) ALL\nDefaults:term,termfree requiretty, use_pty")
	must(t, os.WriteFile("/etc/doas.conf", []byte("permit nopass free\npermit asked\n"), 0o400))
	f, single := testenv.StartFleet(t, 1), testenv.StartFleet(t, 1, "MaxSessions 1")
	local := func(t *testing.T, user string) *target {
		argv := []string{"setpriv", "--reuid=" + user, "--regid=" + user, "--init-groups"}
		return process(t, transport.Process{Argv: argv, TerminalArgv: argv})
	}
	carriers := map[string]func(*testing.T, string) *target{
		"ssh":         func(t *testing.T, user string) *target { return overSSH(t, as(f, user)) },
		"one session": func(t *testing.T, user string) *target { return overSSH(t, as(single, user)) },
		"local":       local,
	}
	for name, open := range carriers {
		for _, tc := range []struct{ login, method, password, flags, refusal string }{
			{"free", "sudo", "", "-H -S -n", ""},
			{"free", "sudo", "unneeded", "-i", ""},
			{"asked", "sudo", password, "-H -S -n", ""},
			{"termfree", "sudo", "", "", ""},
			{"term", "sudo", password, "", ""},
			{"free", "su", password, "-l", ""},
			{"free", "doas", "", "", ""},
			{"asked", "doas", password, "", ""},
			{"asked", "sudo", "", "", "Missing sudo password"},
			{"asked", "sudo", "wrong", "", "Incorrect sudo password"},
			{"term", "sudo", "wrong", "", "Incorrect sudo password"},
			{"free", "su", "wrong", "", "Incorrect su password"},
			{"asked", "doas", "wrong", "", "Incorrect doas password"},
			{"nobody2", "sudo", password, "", "not in the sudoers file"},
			{"nobody2", "doas", "", "", "not permitted"},
		} {
			t.Run(fmt.Sprint(name, " ", tc), func(t *testing.T) {
				t.Parallel()
				login := open(t, tc.login)
				x := login.as(transport.Become{Method: tc.method, User: "other", Password: tc.password, Flags: tc.flags})
				if tc.refusal != "" {
					err := x.try(&transport.Exec{Exec: abi.Exec{Script: "true"}})
					wantError(t, err, tc.refusal)
					_, unreachable := errors.AsType[*transport.UnreachableError](err)
					equal(t, "the host counts as unreachable", unreachable, false)
					return
				}
				data := noise(300_000)
				equal(t, "the user", x.sh("cat; echo >/dev/stderr; id -un"), "other")
				x.put("file", data, 0o600)
				x.wantFile("file", data, 0o600)
				equal(t, "the login user", login.sh("id -un"), tc.login)
				equal(t, "the owner", x.sh("stat -c %U file"), "other")
			})
		}
	}
	t.Run("suite", func(t *testing.T) {
		t.Parallel()
		suite(overSSH(t, as(f, "term")).as(transport.Become{Method: "sudo", User: "other", Password: password, Flags: "-H"}))
	})
}

func TestBecomeOverTime(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	addUsers(t, "admin", "app", "asked")
	sudoers(t, "admin ALL=(ALL) NOPASSWD: ALL\nasked ALL=(ALL) ALL")
	run(t, "groupadd extra")
	f := testenv.StartFleet(t, 1)
	login := overSSH(t, as(f, "admin"))
	root, app := login.as(transport.Become{Method: "sudo", User: "root"}), login.as(transport.Become{Method: "sudo", User: "app"})

	shell := app.sh("echo $PPID")
	equal(t, "round trips", app.roundTrips(func() { equal(t, "the shell", app.sh("echo $PPID"), shell) }), 1)
	root.sh("gpasswd -a app extra")
	equal(t, "the groups", app.sh("id -Gn"), "app extra")
	root.sh("echo 'app hard nofile 777' >/etc/security/limits.d/app.conf")
	equal(t, "the limit", app.sh("ulimit -Hn"), "777")
	root.sh("program=user; ${program}mod -u 4321 app") // no text gives it away
	equal(t, "the user's number", app.sh("id -u"), "4321")

	equal(t, "the groups at first", login.sh("id -Gn"), "admin")
	root.sh("gpasswd -a admin extra")
	must(t, login.session.Reset(t.Context()))
	equal(t, "the groups after a reset", login.sh("id -Gn"), "admin extra")

	root.sh("sed -i /^admin/d /etc/sudoers.d/test")
	wantError(t, root.try(&transport.Stat{Path: "/"}), "Missing sudo password")

	// A wrapper counts the tries.
	wrapper := login.put("sudo", "#!/bin/sh\necho try >>"+login.put("tries", "", 0o666)+"\nexec sudo \"$@\"\n", 0o755)
	wrong := overSSH(t, as(f, "asked")).as(transport.Become{Method: "sudo", User: "root", Password: "wrong", Exe: wrapper})
	var tasks sync.WaitGroup
	for range 5 {
		tasks.Go(func() { equal(t, "it failed", wrong.try(&transport.Stat{Path: "/"}) != nil, true) })
	}
	tasks.Wait()
	equal(t, "the tries", contents(t, login.path("tries")), "try\n")
}

func TestLogins(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	addUsers(t, "plain")
	for _, config := range [][]string{{"PasswordAuthentication yes"}, {"KbdInteractiveAuthentication yes", "UsePAM yes"}} {
		s := as(testenv.StartFleet(t, 1, config...), "plain")
		s.KeyFile, s.Password = "", password
		wantLogin(t, s, "")
		impostor := s
		impostor.TrustAnyHost = true
		impostor.Args = "-o UserKnownHostsFile=" + file(t, "* "+contents(t, testenv.StartFleet(t, 1).HostKey+".pub")) + " " + s.Args
		wantLogin(t, impostor, "not sent the password")
		s.Password = "wrong"
		wantLogin(t, s, "the password is wrong")
	}

	sudoers(t, "bash,zsh,tcsh,fish ALL=(ALL) NOPASSWD: ALL")
	f := testenv.StartFleet(t, 1, "Banner /etc/passwd", "SetEnv A=b")
	for shell, startup := range map[string]string{"bash": ".bashrc", "zsh": ".zshenv", "tcsh": ".tcshrc", "fish": ".config/fish/config.fish"} {
		t.Run(shell, func(t *testing.T) {
			run(t, fmt.Sprintf(`useradd -m -p x -s %s %s; cd ~%[2]s; mkdir -p .config/fish; echo 'printf noise; sh -c "printf noise >&2"' >%s; chown -R %[2]s .`,
				testenv.Tool(t, shell, "apt-get install "+shell), shell, startup))
			x := overSSH(t, as(f, shell))
			equal(t, "the user", x.sh("id -un"), shell)
			equal(t, "the become user", x.as(transport.Become{Method: "sudo", User: "plain", Flags: "-H -S -n"}).sh("id -un"), "plain")
			testExec(x)
		})
	}

	t.Run("dropbear", func(t *testing.T) {
		dropbear := testenv.Tool(t, "dropbear", "apt-get install dropbear-bin")
		run(t, "dropbearkey -t ed25519 -f /tmp/dropbear.key; install -d -o plain ~plain/.ssh; install -o plain "+f.KeyFile+".pub ~plain/.ssh/authorized_keys")
		port := testenv.ReservePort(t)
		testenv.Serve(t, exec.Command(dropbear, "-F", "-E", "-r", "/tmp/dropbear.key", "-p", fmt.Sprint("127.0.0.1:", port)), "Not backgrounding", 1)
		suite(overSSH(t, transport.SSH{Host: "127.0.0.1", Port: port, User: "plain", KeyFile: f.KeyFile, TrustAnyHost: true, Args: "-F none"}))
	})
}

func TestFileSystems(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	addUsers(t, "plain")
	root := process(t, transport.Process{})
	user := func(t *testing.T) *target {
		return process(t, transport.Process{Argv: []string{"setpriv", "--reuid=plain", "--regid=plain", "--init-groups", "env", "HOME=/nonexistent"}})
	}

	t.Run("forbidden", func(t *testing.T) {
		x := user(t)
		run(t, "cd "+x.dir+"; mkdir -m 700 closed; touch closed/file secret; chmod 600 secret")
		hidden, secret := &transport.Stat{Path: x.path("closed/a/file")}, &transport.Stat{Path: x.path("secret"), Checksum: "sha1"}
		read, list := &transport.Read{Read: abi.Read{Path: secret.Path}, To: io.Discard}, &transport.List{List: abi.List{Path: x.path("closed")}}
		write := &transport.Write{Write: abi.Write{Path: x.path("closed/new")}}
		x.do(hidden, secret, read, list, write)
		for i, err := range []error{hidden.Err, read.Err, list.Err, write.Err} {
			equal(t, fmt.Sprint(i, ": ", err), errors.Is(err, fs.ErrPermission), true)
		}
		must(t, secret.Err)
		equal(t, "the access", secret.Entry.Access, 0)
	})
	t.Run("full disk", func(t *testing.T) {
		x := root.within(t)
		x.sh("mount -t tmpfs -o size=64k tmpfs " + x.dir)
		x.put("file", "old", 0o644)
		for _, size := range []int{200_000, 5_000_000} {
			op := &transport.Write{Write: abi.Write{Path: x.path("file")}, Content: text(noise(size))}
			x.do(op, &transport.Mkdir{Path: x.dir}, &transport.Mkdir{Path: x.dir}, &transport.Mkdir{Path: x.dir})
			if op.Err == nil || !strings.Contains(op.Err.Error(), "disk full") && !strings.Contains(op.Err.Error(), "No space") {
				t.Errorf("got %v", op.Err)
			}
			x.wantFile("file", "old", 0o644)
			x.wantOnly("file")
		}
	})
	t.Run("bind mount", func(t *testing.T) {
		x := root.within(t)
		x.put("source", "old", 0o644)
		x.sh("touch file; mount --bind source file")
		op := &transport.Write{Write: abi.Write{Path: x.path("file")}, Content: text("new")}
		x.do(op)
		wantError(t, op.Err, "busy")
		op.Unsafe = true
		x.do(op)
		must(t, op.Err)
		x.wantFile("source", "new", 0o644)
		x.wantOnly("source", "file")
	})
	t.Run("nowhere to write", func(t *testing.T) {
		x := user(t)
		run(t, "mount -t tmpfs -o size=4k tmpfs /var/tmp; head -c 4096 /dev/zero >/var/tmp/fill; mount -t tmpfs -o ro tmpfs /dev/shm; chmod 755 /tmp")
		x.sh("(until [ -e go ]; do sleep 0.02; done; echo leak) &")
		equal(t, "the output", x.sh("touch go; sleep 0.2; echo mine"), "mine")
		equal(t, "what is left", x.sh("ls -A /var/tmp"), "fill")
	})
}
