package keypair

import (
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func TestPlan(t *testing.T) {
	const fails = step(-1)
	found := func(inspected, public string) pair {
		p := parsePair("0022\n"+inspected, public)
		p.files[0].Kind, p.files[1].Kind = abi.File, abi.File
		return p
	}
	const right = "ssh-ed25519 AAAA me\n256 SHA256:x me (ED25519)\n"
	modes := [...]string{"never", "fail", "partial_idempotence", "full_idempotence", "always"}
	for name, tc := range map[string]struct {
		found pair
		want  [len(modes)]step
	}{
		"right":          {found(right, "ssh-ed25519 AAAA any\n"), [...]step{keep, keep, keep, keep, generate}},
		"a stale public": {found(right, "ssh-rsa BBBB me\n"), [...]step{mendPublic, mendPublic, mendPublic, mendPublic, generate}},
		"another type":   {found("ssh-rsa BBBB\n2048 SHA256:y no comment (RSA)\n", "ssh-rsa BBBB"), [...]step{keep, fails, generate, generate, generate}},
		"locked":         {found("\n256 SHA256:x me (ED25519)\n", ""), [...]step{fails, fails, fails, fails, generate}},
		"no key":         {found("\n", ""), [...]step{fails, fails, fails, generate, generate}},
	} {
		for i, mode := range modes {
			got, err := (&keypair{state: "present", kind: "ed25519", regenerate: mode}).plan(tc.found, 256)
			if err != nil {
				got = fails
			}
			if got != tc.want[i] {
				t.Errorf("%s, %s: got %d, want %d", name, mode, got, tc.want[i])
			}
		}
	}
}
