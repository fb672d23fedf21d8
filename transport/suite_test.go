package transport_test

import (
	"os"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// suite is what every session must pass. Its tests share one, so that each also
// shows that those before it left the session sound.
func suite(x *target) {
	for _, test := range []struct {
		name string
		run  func(*target)
	}{
		{"exec", testExec}, {"unstartable", testUnstartable}, {"secrets", testSecrets}, {"daemon", testDaemon},
		{"timeout", testTimeout}, {"cancel", testCancel}, {"raw", testRaw}, {"job", testJob},
		{"server", testServer}, {"killed server", testKilledServer},
		{"stat", testStat}, {"list", testList}, {"glob", testGlob}, {"expand", testExpand}, {"read", testRead},
		{"write", testWrite}, {"refused write", testRefusedWrite}, {"large", testLarge}, {"swap", testSwap},
		{"validate", testValidate}, {"times", testTimes}, {"hints", testHints},
		{"changes", testChanges}, {"bulk", testBulk}, {"bulk copies", testBulkCopies}, {"bulk reads", testBulkReads},
		{"text stays data", testTextStaysData}, {"reset", testReset},
	} {
		x.Run(test.name, func(t *testing.T) { test.run(x.within(t)) })
	}
}

func TestLocal(t *testing.T) {
	t.Parallel()
	suite(process(t, transport.Process{}))
}

func TestBash(t *testing.T) {
	t.Parallel()
	suite(process(t, transport.Process{Shell: linked(t, testenv.Tool(t, "bash", "apt-get install bash"), "sh") + "/sh"}))
}

// inUserland reaches one through a program, as docker exec would, and after first.
func inUserland(t *testing.T, name string, first ...string) *target {
	path, sh := testenv.Userland(t, name)
	x := process(t, transport.Process{Argv: append(first, "env", "-i", "PATH="+path, "HOME="+t.TempDir(), "TZ=EST5"), Shell: sh})
	x.uutils = name == "uutils"
	return x
}

func TestBusybox(t *testing.T) {
	t.Parallel()
	suite(inUserland(t, "busybox"))
}

func TestUutils(t *testing.T) {
	t.Parallel()
	x := inUserland(t, "uutils")
	suite(x)
	stat := &transport.Stat{Path: x.path("\xff")}
	must(t, os.WriteFile(stat.Path, nil, 0o644))
	x.do(stat)
	equal(t, "a name that is not UTF-8 is found or refused", stat.Err != nil || stat.Entry.Kind == abi.File, true)
}

func TestSSH(t *testing.T) {
	t.Parallel()
	suite(overSSH(t, member(testenv.StartFleet(t, 1), 0)))
}

func TestOneSessionAndNoSFTP(t *testing.T) {
	t.Parallel()
	suite(overSSH(t, member(testenv.StartFleet(t, 1, "MaxSessions 1", "Subsystem sftp /bin/false"), 0)))
}

func TestSystemSSH(t *testing.T) {
	t.Parallel()
	s := member(testenv.StartFleet(t, 1, "KexAlgorithms curve25519-sha256"), 0) // ssh's default is slow
	s.System, s.Program = true, testenv.Tool(t, "ssh", "apt-get install openssh-client")
	suite(overSSH(t, s))
	s.Port = testenv.ReservePort(t)
	wantUnreachable(t, overSSH(t, s).try(&transport.Exec{Exec: abi.Exec{Script: "true"}}), false, "Connection refused")
}

func TestTransferMethods(t *testing.T) {
	t.Parallel()
	s := member(testenv.StartFleet(t, 1), 0)
	for _, s.Transfer = range []string{"sftp", "scp"} {
		x := overSSH(t, s)
		t.Run(s.Transfer, func(t *testing.T) { testLarge(x.within(t)) })
	}
	s = member(testenv.StartFleet(t, 1, "Subsystem sftp /bin/false"), 0)
	s.Transfer = "sftp"
	x := overSSH(t, s)
	write := &transport.Write{Write: abi.Write{Path: x.path("f")}, Content: text(noise(1 << 20))}
	x.do(write)
	wantError(t, write.Err, "ansible_ssh_transfer_method")
	x.wantOnly()
}
