package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/notice"
)

// checkJob checks a file that ends with more of its one job.
func checkJob(t *testing.T, more string) (*File, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"cluster.toml": "version = 1\n[inventories.live]\nsources = ['hosts', 'a,b']\nin_project = true\n[jobs.site]\nfolder = '.'\nplaybook = 'site.yml'\ninventory = 'live'\n" + more,
		"site.yml":     "", "hosts": "", "blank": "\ufeff\r\n", "lines": "Bearer s3cret\r\nX-More: s3cret\r\n",
		"url": "\ufeffhttps://chat.example.com/s3cret\r\n", "header": "\ufeffBearer s3cret\r\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	f, faults := Check(filepath.Join(dir, "cluster.toml"))
	return f, errors.Join(faults...)
}

func TestCheck(t *testing.T) {
	const hook, other = "[[jobs.site.notify]]\non = ['failure']\n", "[jobs.other]\nfolder = '.'\n"
	for _, tc := range []struct {
		more, want string
		usable     bool
	}{
		{"settings = {forks = 'auto', tags = ['a', 'b']}", "<nil>", true},
		{"settings.frks = 5", "jobs.site.settings: there is no setting \"frks\"\n  fix: did you mean \"forks\"?", true},
		{"settings.forks = 'many'", `jobs.site.settings: forks: "many" is neither`, true},
		{"settings.journal = true", "keeps no journal", true},
		{other + "playbook = 'stie.yml'\ninventory = 'live'", "jobs.other.playbook: the worker sees no file stie.yml", true},
		{other + "playbook = 'site.yml'\ninventory = 'x'\n[inventories.x]\nsources = ['hsots']\nin_project = true", "jobs.other.inventory: the worker sees no hsots", true},
		{"[credentials.a]\nvars.token = 'blank'", "credentials.a.vars.token: its file is empty", true},
		{"[credentials.a]\npassword_file = '.'", "credentials.a.password_file: its file cannot be read: is a directory", true},
		{"[credentials.a]\npassword_file = 'pipe'", "<nil>", true},
		{hook + "url_file = 'https://chat.example.com/s3cret'", "jobs.site.notify.1.url_file: its file cannot be read: no such file", true},
		{hook + "url_file = 'lines'", "url_file: it does not give one URL", true},
		{hook + "url_file = 'pipe'", "url_file: its file is not a regular one", true},
		{hook + "name = 'chat'\nurl = 'chat.example.com/s3cret'", "jobs.site.notify.chat.url: it does not give one URL", true},
		{hook + "url_file = 'url'\nauthorization_file = 'lines'", "authorization_file: its file has more than one line", true},
		{hook, "give either url or url_file", false},
		{hook + "url = 'https://me:s3cret@chat.example.com'", "it holds credentials", false},
		{hook + "url_file = 'url'\n" + hook + "url_file = 'url'\nname = '1'", "give each its own", false},
		{hook + "url_fil = 'url'", `did you mean "url_file"?`, false},
		{"[[jobs.site.notify]]\nurl_file = 'url'", "it hears of nothing", false},
		{"[[jobs.site.notify]]\nurl_file = 'url'\non = ['failed']", `there is no event "failed"`, false},
	} {
		f, err := checkJob(t, tc.more)
		if got := fmt.Sprint(err); !strings.Contains(got, tc.want) || strings.Contains(got, "s3cret") || (f != nil) != tc.usable {
			t.Errorf("%s\ngives a file: %v, and %s\nwant %v, and %s", tc.more, f != nil, got, tc.usable, tc.want)
		}
	}
}

func TestAWebhookAsAnEditorSavesIt(t *testing.T) {
	f, err := checkJob(t, "[[jobs.site.notify]]\r\nOn = ['Drift']\r\nURL_file = 'url'\r\nauthorization_file = 'header'\r\n")
	if err != nil {
		t.Fatal(err)
	}
	n := f.Jobs["site"].Notify[0]
	if hook, err := n.Webhook(); n.On[0] != notice.Drift || hook != (notice.Webhook{URL: "https://chat.example.com/s3cret", Authorization: "Bearer s3cret"}) {
		t.Errorf("got %q for %q, %v", hook, n.On, err)
	}
}
