package checkout

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", "git() { command git -c user.name=test -c user.email=test@localhost \"$@\"; }\n"+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestAFolderMustStayAsPinned(t *testing.T) {
	for change, same := range map[string]bool{
		"touch a/file; chmod g+w a/file; mkdir .git": true,
		"echo two >a/file":                           false,
		"chmod +x a/file":                            false,
		"mv a/file a/other":                          false,
		"ln -sfn elsewhere link":                     false,
	} {
		from, to := t.TempDir(), t.TempDir()
		shell(t, from, "mkdir a; echo one >a/file; ln -s a/file link")
		pinned, err := Folder(from).Copy(t.Context(), to, "")
		if copied, reading := os.ReadFile(to + "/link"); string(copied) != "one\n" {
			t.Fatal(errors.Join(err, reading))
		}
		shell(t, from, change)
		if _, err := Folder(from).Copy(t.Context(), t.TempDir(), pinned); (err == nil) != same {
			t.Errorf("%s: got %v", change, err)
		}
	}
}

func TestALinkThatACopyWouldBreakIsRefused(t *testing.T) {
	for target, refused := range map[string]bool{"../../shared": true, "../../missing": false, "../a": false, "$PWD/shared": false} {
		from := t.TempDir()
		shell(t, from, "mkdir -p shared project/a; ln -s "+target+" project/a/group_vars")
		_, err := Folder(from+"/project").Copy(t.Context(), t.TempDir(), "")
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "a/group_vars is a relative link") {
			t.Errorf("%s: got %v", target, err)
		}
	}
}

func TestAPinnedCommitMustBeOnTheRef(t *testing.T) {
	testenv.Tool(t, "git", "apt-get install git")
	from, mirrors := t.TempDir(), &Mirrors{Dir: t.TempDir()}
	first := shell(t, from, "git init -qb main; echo one >file; git add .; git commit -qm One; git tag -am One v1; git rev-parse HEAD")
	second := shell(t, from, "echo two >file; git commit -qam Two; git rev-parse HEAD")
	other := shell(t, from, "git checkout -qb other; echo three >file; git commit -qam Three; git rev-parse HEAD")
	for _, tc := range []struct{ ref, pinned, revision, content string }{
		{"main", "", second, "two\n"},
		{"main", first, first, "one\n"},
		{"v1", "", first, "one\n"},
		{first, "", first, "one\n"},
		{"main", other, "", ""},
		{"main", "--help", "", ""},
		{"missing", "", "", ""},
	} {
		to := t.TempDir()
		revision, err := Git{URL: from, Ref: tc.ref, Env: os.Environ(), Mirrors: mirrors}.Copy(t.Context(), to, tc.pinned)
		content, _ := os.ReadFile(to + "/file") // none after a refusal
		if revision != tc.revision || string(content) != tc.content || (err == nil) != (revision != "") {
			t.Errorf("%+v: got %q, %q, %v", tc, revision, content, err)
		}
	}
}
