package transport_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// TestOwnership holds each userland to what files keep, and to what they inherit.
func TestOwnership(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	testenv.Tool(t, "setfacl", "apt-get install acl")
	testenv.Tool(t, "setfattr", "apt-get install attr")
	run(t, "useradd john; groupadd doe; groupadd -g 5001 domain.users; useradd -u 5000 john.doe; useradd jane")
	for _, name := range testenv.Userlands {
		root := inUserland(t, name)
		// ACLs need a file system that has them.
		within := func(t *testing.T, script string) *target {
			x := root.within(t)
			x.here("mount -t tmpfs tmpfs . && cd $PWD && " + script)
			return x
		}
		// BusyBox has no program that reads an ACL or an extended attribute.
		extended := name != "busybox"

		t.Run(name+" keeps", func(t *testing.T) {
			script, show := "for f in a e; do echo old >$f; chown john:doe $f; chmod 2750 $f; done", "stat -c '%U %G %a' $f"
			if extended {
				script, show = script+"; setfacl -m u:daemon:r a e; setfattr -n trusted.x -v 1 a e", show+"; getfattr --absolute-names -d -m - $f | sed 1d"
			}
			x := within(t, script)
			before := x.here("f=a; " + show)
			single := &transport.Write{Write: abi.Write{Path: x.path("e"), Backup: true}, Content: text("new")}
			x.do(append(x.writes("a", "b", "c", "d"), single)...)
			must(t, single.Err)
			for path, content := range map[string]string{"a": "new", "e": "new", single.BackupPath: "old\n"} {
				equal(t, path, x.here("f="+path+"; cat $f; "+show), content+before)
			}
			x.wantOnly("a", "b", "c", "d", "e", strings.TrimPrefix(single.BackupPath, x.dir+"/"))
		})
		t.Run(name+" inherits", func(t *testing.T) {
			x := within(t, "echo old >old; chgrp doe .; chmod 2775 .; setfacl -d -m u:daemon:rw,o::- .; touch model")
			x.do(x.writes("a", "b", "c", "old")...)
			x.do(x.writes("e")...)
			const show = "; stat -c '%G %a' $f; getfacl -c $f"
			for _, f := range []string{"a", "e"} {
				equal(t, f, x.here("f="+f+show), x.here("f=model"+show))
			}
			if extended {
				equal(t, "a replaced file", x.here("f=old"+show), "root 644\nuser::rw-\ngroup::r--\nother::r--")
			}
			x.do(&transport.Mkdir{Path: x.path("folder"), Attrs: x.mode(0o755)})
			equal(t, "a folder", x.here("stat -c '%G %a' folder"), "doe 755")
		})
		t.Run(name+" names", func(t *testing.T) {
			x := within(t, "touch f")
			for attrs, want := range map[abi.Attrs]string{
				{Owner: "john.doe"}: "5000:0", {Group: "domain.users"}: "0:5001", {Owner: "john.doe", Group: "domain.users"}: "5000:5001",
				{Owner: "4321"}: "4321:0", {Group: "4322"}: "0:4322", {Owner: "4321", Group: "4322"}: "4321:4322",
			} {
				x.here("chown 0:0 f")
				op := &transport.Change{Path: x.path("f"), Attrs: attrs}
				x.do(op)
				must(t, op.Err)
				equal(t, attrs.Owner+":"+attrs.Group, x.here("stat -c %u:%g f"), want)
			}
			op := &transport.Change{Path: x.path("f"), Attrs: abi.Attrs{Owner: "jane.doe"}}
			x.do(op)
			wantError(t, op.Err, "failed to look up user jane.doe")
		})
		t.Run(name+" unprivileged", func(t *testing.T) {
			x := inUserland(t, name, "setpriv", "--reuid=jane", "--regid=jane", "--init-groups")
			testWrite(x.within(t))
			testChanges(x.within(t))
			x = x.within(t)
			x.here("chgrp doe .; chmod 2777 .")
			x.do(x.writes("a", "b", "c", "d")...)
			equal(t, "a file in another group's folder", x.here("stat -c %U:%G a"), "jane:doe")
		})
	}
}

// With SELinux on, commands write to other pipes. This shows the shell SELinux's file,
// to run the suite that way. That confined programs are then heard is for make test-vm.
func TestRelayedOutput(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) {
		return
	}
	run(t, "mount -t tmpfs tmpfs /sys/fs; mkdir /sys/fs/selinux; touch /sys/fs/selinux/enforce")
	bash := linked(t, testenv.Tool(t, "bash", "apt-get install bash"), "sh") + "/sh"
	for name, x := range map[string]*target{
		"dash": inUserland(t, "gnu"), "busybox": inUserland(t, "busybox"), "bash": process(t, transport.Process{Shell: bash}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			equal(t, "the output", x.within(t).sh("readlink /proc/$$/fd/1 | cut -d: -f1"), "pipe")
			// The relays must be deaf to this from the moment that they start.
			for x, n := x.within(t), 0; n < 200; n++ {
				x.do(&transport.Exec{Exec: abi.Exec{Script: "kill 0"}})
			}
			for _, test := range []func(*target){testExec, testDaemon, testTimeout, testCancel, testServer, testKilledServer, testLarge, testWrite, testStat, testReset} {
				test(x.within(t))
			}
		})
	}
}

// here is [target.sh] with this machine's own utilities.
func (x *target) here(script string) string {
	x.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir = x.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		x.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (x *target) writes(names ...string) (ops []transport.Op) {
	for _, name := range names {
		ops = append(ops, &transport.Write{Write: abi.Write{Path: x.path(name)}, Content: text("new")})
	}
	return ops
}
