package vars

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Variables are needed by nearly everything, so they must not bring the means of reaching a host.
func TestLinksNoWasmSSHOrKerberos(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	linked := strings.Fields(string(out))
	if !slices.Contains(linked, "github.com/drover-run/drover/internal/value") {
		t.Fatalf("go list does not show what vars is known to import: %v", linked)
	}
	for _, path := range linked {
		for _, heavy := range []string{"wazero", "crypto/ssh", "krb5", "drover/hostfuncs", "drover/transport", "drover/plugins"} {
			if strings.Contains(path, heavy) {
				t.Errorf("vars links %s", path)
			}
		}
	}
}
