package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatLooksLikeASecretIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"+password = hunter2 # ours":                       "+password = ******** # ours",
		`"db_pass": "two words",`:                          `"db_pass": ********,`,
		"mysql --password=hunter2 -e 'x'":                  "mysql --password=******** -e 'x'",
		"login --token abc123 now":                         "login --token ******** now",
		"Authorization: Bearer abc.def":                    "Authorization: Bearer ********",
		"git clone https://me:hunter2@git.example.com/x":   "git clone https://me:********@git.example.com/x",
		"-root:$6$salt$0123456789abcdefghijklmn:19000:0::": "-root:$6$********:19000:0::",

		"PasswordAuthentication no":         "",
		"admin ALL=(ALL) NOPASSWD: ALL":     "",
		"passwd: files systemd":             "",
		"password requisite pam_deny.so":    "",
		"PASS_MAX_DAYS 90":                  "",
		"listen http://example.com:8080/a@": "",
		"echo $1 $HOME$2":                   "",
	} {
		if want == "" {
			want = text
		}
		if got := (mask{}).text(text); got != want {
			t.Errorf("%q became %q, and not %q", text, got, want)
		}
	}
}

func TestAFilesMarkLeavesOutItsSecrets(t *testing.T) {
	const yaml = "port: 80\npin: |\n  HIDDEN\nlist:\n- HIDDEN\n- b\nname: SHOWN\napi_token: HIDDEN\ntasks:\n  - copy:\n      content: HIDDEN\n  - debug: SHOWN\n"
	const toml = "pin = '''\nHIDDEN\n'''\nname = 'SHOWN'\n[[play.tasks]]\ncopy = { content = 'HIDDEN' }\n[[play.tasks]]\ndebug = 'SHOWN'\n"
	for name, tc := range map[string]struct {
		text   string
		hidden []int
	}{"site.yml": {yaml, []int{2, 4, 10}}, "site.toml": {toml, []int{1, 5}}} {
		path := filepath.Join(t.TempDir(), name)
		mark := func(text string) string {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			sum, _ := projectFile{Hidden: tc.hidden}.read("id", path)
			return sum
		}
		original := mark(tc.text)
		if mark(strings.ReplaceAll(tc.text, "HIDDEN", "other")) != original {
			t.Errorf("%s: a secret could be guessed from its mark", name)
		}
		if mark("\ufeff"+strings.ReplaceAll(tc.text, "\n", "\r\n")) != original {
			t.Errorf("%s: its mark depends on how it was saved", name)
		}
		first, last := strings.Index(tc.text, "SHOWN"), strings.LastIndex(tc.text, "SHOWN")
		for _, at := range []int{first, last} {
			if mark(tc.text[:at]+"x"+tc.text[at:]) == original {
				t.Errorf("%s: an edit at byte %d goes unnoticed", name, at)
			}
		}
	}
}
