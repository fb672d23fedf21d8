package windows

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/sdk/abi"
)

// outcome words a plan, or its error, for a table.
func outcome(op abi.Op, err error) string {
	if err != nil {
		return "error: " + abi.AsError(err).Message
	}
	switch op := op.(type) {
	case nil:
		return ""
	case *abi.Write:
		return fmt.Sprintf("write %s backup=%v new=%v", op.Path, op.Backup, op.If != nil)
	case *abi.Exec:
		return fmt.Sprintf("%q %q in %q profile=%v", op.Argv, op.Script, op.Shell, op.Profile)
	}
	return op.MessageName()
}

// agrees lets a wanted error be just a part of the message.
func agrees(got, want string) bool {
	part, fails := strings.CutPrefix(want, "error: ")
	return got == want || fails && strings.HasPrefix(got, "error: ") && strings.Contains(got, part)
}

func TestFilePlan(t *testing.T) {
	for _, tc := range []struct {
		path, state string
		found       abi.FileKind
		want        string
	}{
		{`C:\a`, "directory", abi.Absent, "mkdir"},
		{`C:\a`, "directory", abi.Directory, ""},
		{`C:\a`, "directory", abi.File, "error: is not a directory"},
		{`C:\a`, "file", abi.File, ""},
		{`C:\a`, "file", abi.Directory, "error: is not a file"},
		{`C:\a`, "file", abi.Absent, "error: will not be created"},
		{`C:\a`, "touch", abi.File, "powershell"},
		{`C:\a`, "absent", abi.Symlink, "remove"},
		{`C:\a`, "absent", abi.Absent, ""},
		{`C:\`, "absent", abi.Directory, "error: whole drive"},
		{`\\host\share`, "absent", abi.Directory, "error: whole drive"},
		{`C:\v1.2\a`, "", abi.Absent, "mkdir"},
		{`C:\a.txt`, "", abi.Absent, "error: will not be created"},
		{`C:\a.d`, "", abi.Directory, ""},
	} {
		if got := outcome((&file{tc.path, tc.state}).plan(tc.found)); !agrees(got, tc.want) {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestPlacePlan(t *testing.T) {
	text := placement{path: "a", src: content.Source{Entry: abi.Entry{Kind: abi.File, Checksum: "new"}}}
	dir := placement{path: "a", src: folder}
	absent, old := abi.Entry{Kind: abi.Absent}, abi.Entry{Kind: abi.File, Checksum: "old"}
	for name, tc := range map[string]struct {
		placer placer
		wanted placement
		found  abi.Entry
		want   string
	}{
		"writes a new file":        {placer{force: true}, text, absent, "write a backup=false new=false"},
		"replaces another":         {placer{force: true, backup: true}, text, old, "write a backup=true new=false"},
		"leaves the same":          {placer{force: true}, text, text.src.Entry, ""},
		"writes through a link":    {placer{force: true}, text, abi.Entry{Kind: abi.File, Resolved: "b"}, "write b backup=false new=false"},
		"unforced, spares a file":  {placer{}, text, old, ""},
		"unforced, loses any race": {placer{}, text, absent, "write a backup=false new=true"},
		"spares a directory":       {placer{force: true}, text, folder.Entry, "error: is a directory"},
		"makes a directory":        {placer{}, dir, absent, "mkdir"},
		"leaves a directory":       {placer{}, dir, folder.Entry, ""},
		"spares a file in the way": {placer{force: true}, dir, old, "error: is a file"},
		"needs a file's parent":    {placer{}, placement{src: folder, required: true}, absent, "error: does not exist"},
	} {
		if got := outcome(tc.placer.plan(tc.wanted, tc.found)); !agrees(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestLayOut(t *testing.T) {
	for _, tc := range []struct{ name, files, want string }{
		{"top", "a b/c", `C:\d\top C:\d\top\a C:\d\top\b\c`},
		{"", "a", `C:\d C:\d\a`},
		{"", "Makefile makefile", "error: would be one file"},
		{"", "b/aux.c", `error: "aux.c"`},
		{"", `..\up`, "error: does not allow"},
		{"a:b", "", "error: does not allow"},
	} {
		var tree []content.Source
		for path := range strings.FieldsSeq(tc.files) {
			tree = append(tree, content.Source{Entry: abi.Entry{Kind: abi.File, Path: path}})
		}
		wanted, err := (&placer{dest: `C:\d`}).layOut(tc.name, tree)
		got := outcome(nil, err)
		for _, want := range wanted {
			got = strings.TrimSpace(got + " " + want.path)
		}
		if !agrees(got, tc.want) {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestShellPlan(t *testing.T) {
	for _, tc := range []struct {
		shell shell
		line  string
		want  string
	}{
		{shell{}, "dir", `[] "dir" in "" profile=true`},
		{shell{executable: `C:\7\PWSH.EXE`, noProfile: true}, "dir", `[] "dir" in "C:\\7\\PWSH.EXE" profile=false`},
		{shell{executable: "cmd"}, `echo "a" & b`, `["cmd" "/c"] "echo \"a\" & b" in "" profile=false`},
		{shell{executable: "cmd.exe"}, "a\nb", "error: only the first line"},
		{shell{executable: "cmd", noProfile: true}, "a", "error: no_profile"},
	} {
		tc.shell.line = tc.line
		if got := outcome(tc.shell.plan()); !agrees(got, tc.want) {
			t.Errorf("%s in %q: got %s, want %s", tc.line, tc.shell.executable, got, tc.want)
		}
	}
}

func TestCommandLines(t *testing.T) {
	for _, tc := range [][3]string{
		{`whoami`, `whoami`, ``},
		{` C:\a\b.exe  /x "y z" `, `C:\a\b.exe`, `/x "y z"`},
		{`"C:\Program Files\a.exe" 'b'`, `C:\Program Files\a.exe`, `'b'`},
		{`C:\"a b"\c d`, `C:\a b\c`, `d`},
		{`"a b`, `a b`, ``},
	} {
		if name, rest := cutProgram(tc[0]); name != tc[1] || rest != tc[2] {
			t.Errorf("cutProgram(%s) = %s, %s", tc[0], name, rest)
		}
	}
	if got, want := commandLine([]string{`a\b`, ``, `c d\`, `e\"f`}), `a\b "" "c d\\" "e\\\"f"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSensitive(t *testing.T) {
	parameters, secrets, err := parseSensitive([]any{abi.DictOf("name", "A", "value", "key"), abi.DictOf("name", "B", "username", "u", "password", "a key too", "value", nil)})
	if err != nil || !slices.Equal(secrets, []string{"a key too", "key"}) {
		t.Fatalf("got %q, %v", secrets, err)
	}
	if got := fmt.Sprint(parameters); got != "[[{Name A} {Secret key}] [{Name B} {User u} {Secret a key too}]]" {
		t.Errorf("the runner gets %s", got)
	}
	if got := fmt.Sprint(mask([]any{abi.DictOf("my key", "is a key too.")}, secrets)); got != "[[{my ******** is ********.}]]" {
		t.Errorf("masked as %s", got)
	}
	if got := fmt.Sprint(mask([]any{1234, 12345}, []string{"1234"})); got != "[VALUE_SPECIFIED_IN_NO_LOG_PARAMETER 12345]" {
		t.Errorf("numbers were masked as %s", got)
	}
	if _, _, err := parseSensitive([]any{abi.DictOf("name", "A", "password", "hidden")}); err == nil || strings.Contains(err.Error(), "hidden") {
		t.Errorf("a password alone gave %v", err)
	}
}
