package worker

import (
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

func TestOnlyALaunchThatWasAdmittedInTimeMayOutwaitTheRetention(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	signer, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	must(err)
	path := filepath.Join(t.TempDir(), "cluster.toml")
	must(os.WriteFile(path, fmt.Appendf(nil, `version = 1
jobs.site = {folder = ".", playbook = "site.yml", inventory = "fleet"}
inventories.fleet = {sources = ["hosts"], in_project = true}
roles.operator = {may = "run", jobs = ["*"], inventories = ["*"]}
users.ops = {roles = ["operator"], keys = [%q]}`, ssh.MarshalAuthorizedKey(signer.PublicKey())), 0o600))
	file, err := config.Load(path)
	must(err)

	const retention = 24 * time.Hour
	w := &worker{cluster: &launch.Cluster{Cluster: order.Cluster{Namespace: "default", Queue: "drover"}}}
	weekAgo := time.Now().Add(-7 * retention)
	signed, err := order.Sign(order.Order{Cluster: w.cluster.Cluster, Time: weekAgo, Launch: &order.Launch{Job: "site"}}, signer)
	must(err)
	pinned := &launch.Admission{Pin: &launch.Pin{}}
	for name, tc := range map[string]struct {
		admission *launch.Admission
		after     time.Duration
		on        string
		permitted bool
	}{
		"admitted at once":             {pinned, time.Second, "drover", true},
		"not admitted yet":             {nil, 0, "drover", false},
		"refused":                      {&launch.Admission{}, time.Second, "drover", false},
		"admitted after the retention": {pinned, retention, "drover", false},
		"admitted by other workers":    {pinned, time.Second, "forged", false},
	} {
		record := &launch.Record{
			Run: launch.Run{ID: signed.ID()}, Signed: signed, Started: weekAgo,
			Admission: tc.admission, Admitted: weekAgo.Add(tc.after), AdmittedOn: tc.on,
		}
		if err := w.permit(&warrant{record: record, file: file}, retention); (err == nil) != tc.permitted {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
