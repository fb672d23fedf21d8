package transport_test

import (
	"os"
	"path"
	"testing"

	"github.com/drover-run/drover/internal/testenv/winrmtest"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// overWinRM runs a test in a remote shell, and through PowerShell remoting.
func overWinRM(t *testing.T, o winrmtest.Options, test func(*target, *winrmtest.Server)) {
	t.Parallel()
	for name, configuration := range map[string]string{"winrm": "", "psrp": "Microsoft.PowerShell"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := winrmtest.Start(t, o)
			w := transport.WinRM{URL: s.URL, Auth: []string{"basic"}, User: winrmtest.User, Password: winrmtest.Password, CAFile: s.CAFile, Direct: true}
			if o.Negotiate {
				w.Auth, w.User = []string{"ntlm"}, winrmtest.Domain+`\`+w.User
			}
			x := newTarget(t, transport.Options{}, func(d *transport.Dialer) (transport.Session, error) { return d.WinRM(w, configuration) })
			x.powerShell = true
			test(x, s)
			must(t, x.session.Close())
		})
	}
}

func TestWinRM(t *testing.T) {
	overWinRM(t, winrmtest.Options{HTTPS: true}, func(x *target, s *winrmtest.Server) {
		if path.Base(x.Name()) == "winrm" {
			suite(x)
		} else { // TestPSRP has the whole suite, so these are the tests in which the carrier matters
			for name, test := range map[string]func(*target){
				"exec": testExec, "timeout": testTimeout, "cancel": testCancel, "large": testLarge, "reset": testReset,
			} {
				x.Run(name, func(t *testing.T) { test(x.within(t)) })
			}
		}
		must(x.T, x.session.Close())
		equal(x.T, "the number of shells left", s.Shells(), 0)
	})
}

func TestWinRMFaults(t *testing.T) {
	overWinRM(t, winrmtest.Options{Negotiate: true}, func(x *target, s *winrmtest.Server) {
		s.Next("Create", winrmtest.Refused)
		wantUnreachable(x.T, x.try(&transport.Stat{Path: "/"}), false, "QuotaLimit")
		equal(x.T, "the text", x.sh("echo 'Grüße, 世界 🐑'"), "Grüße, 世界 🐑")

		s.Expire()
		x.sh("echo expired >>log")
		x.wantLog("expired\n")

		// A script starts with a Send in the one, and with a Command in the other.
		start := "Send"
		if s.Count("Command") > s.Count("Create") {
			start = "Command"
		}
		s.Next(start, winrmtest.Dropped)
		err := x.try(&transport.Exec{Exec: abi.Exec{Script: "echo dropped >>log; echo $$ >pid", Dir: x.dir}})
		wantUnreachable(x.T, err, true, "was lost")
		x.pid("pid")
		x.sh("echo next >>log")
		x.wantLog("expired\ndropped\nnext\n")
	})
}

func TestWinRMUnderLoad(t *testing.T) {
	const late, lost, busy = winrmtest.Late, winrmtest.Lost, winrmtest.Busy
	overWinRM(t, winrmtest.Options{HTTPS: true}, func(x *target, s *winrmtest.Server) {
		x.sh("true")
		data := noise(200_000) // several Sends
		write := func(mishaps ...winrmtest.Mishap) error {
			s.Next("Send", mishaps...)
			return x.try(&transport.Write{Write: abi.Write{Path: x.path("file")}, Content: text(data)}, &transport.Exec{Exec: abi.Exec{Script: "echo ran >>log", Dir: x.dir}})
		}
		must(x.T, write(busy, busy))
		x.wantFile("file", data, 0)
		if x.wantLog("ran\n"); path.Base(x.Name()) == "psrp" {
			return
		}
		must(x.T, write(late, busy, late, late, late))
		s.Next("Send", late, lost)
		x.sh("echo once >>log")
		for _, mishaps := range [][]winrmtest.Mishap{{lost}, {0, lost}} {
			wantError(x.T, write(mishaps...), "was not run")
			x.sh("true")
		}
		s.Next("Send", lost)
		wantError(x.T, x.try(&transport.Exec{Exec: abi.Exec{Script: "echo lost >>log", Dir: x.dir}}), "was not run")
		x.wantLog("ran\nran\nonce\n")
	})
}

func (x *target) wantLog(want string) {
	x.Helper()
	log, err := os.ReadFile(x.path("log"))
	must(x.T, err)
	equal(x.T, "the log", string(log), want)
}
