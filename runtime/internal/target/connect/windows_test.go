package connect

import (
	"os"
	"testing"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/transport/windowstest"
)

// The host is PowerShell on this machine, unless tools/try-windows names another.
func TestWindowsHost(t *testing.T) {
	t.Parallel()
	p := newPool(t, func(*config.Settings) {})
	p.passwords = Passwords{}
	found, err := p.Target(t.Context(), request("host", windowsVariables(t), Keywords{}))
	if err != nil {
		t.Fatal(err)
	}
	if !found.Windows() {
		t.Fatalf("the host's connection is %s, not psrp or winrm", found.Connection())
	}
	windowstest.Suite(t, found)
}

func windowsVariables(t *testing.T) given {
	path := os.Getenv("DROVER_TEST_HOST")
	if path == "" {
		f := testenv.PowerShellFleet(t, 1)
		return given{
			"ansible_connection": "psrp", "ansible_psrp_protocol": "ssh", "ansible_host": f.Addresses[0], "ansible_port": f.Port,
			"ansible_ssh_private_key_file": f.KeyFile, "ansible_ssh_common_args": f.Args(),
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := pyjson.Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	variables := given{}
	for name, v := range decoded.(value.Dict).All() {
		variables[value.Str(name)] = v
	}
	return variables
}
