package place

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/plugins/internal/content"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk/abi"
)

// shown puts operations in a few words each.
func shown(ops []abi.Op) string {
	attrs := func(a abi.Attrs) string {
		text := a.Owner
		if a.Mode != nil {
			text += " " + files.Octal(*a.Mode)
		}
		if !a.Modified.IsZero() {
			text += " dated"
		}
		return text
	}
	var all []string
	for _, op := range ops {
		var text string
		switch op := op.(type) {
		case *abi.Write:
			text = fmt.Sprint("write ", op.Path, " ", attrs(op.Attrs), map[bool]string{true: " anew"}[op.Anew])
		case *abi.Change:
			text = "change " + op.Path + " " + attrs(op.Attrs)
		case *abi.Mkdir:
			text = "mkdir " + op.Path
		case *abi.Link:
			text = "link " + op.Path
		case *files.Program:
			text = strings.Join(op.Argv, " ")
		}
		all = append(all, strings.Join(strings.Fields(text), " "))
	}
	return strings.Join(all, "; ")
}

func found(path string, kind abi.FileKind, sum, link string) files.Node {
	return files.Node{Entry: abi.Entry{Path: path, Kind: kind, Mode: 0o640, Checksum: sum, LinkTarget: link, Owner: "root"}, Umask: 0o022}
}

func TestPlan(t *testing.T) {
	sent := content.Source{Entry: abi.Entry{Checksum: "new", Mode: 0o700}}
	remote := content.Source{Entry: abi.Entry{Checksum: "new", Mode: 0o700, Modified: time.Unix(1, 0)}, Remote: "/src"}
	with := func(a files.Attrs) placer { return placer{Editor: files.Editor{Attrs: a}, force: true} }
	plain, following, onTarget := with(files.Attrs{}), placer{force: true, follow: true}, placer{force: true, detailed: true}
	absent, old, same := found("/f", abi.Absent, "", ""), found("/f", abi.File, "old", ""), found("/f", abi.File, "new", "")
	link, dangling := found("/real", abi.File, "new", "real"), found("/real", abi.Absent, "", "real")
	for name, tc := range map[string]struct {
		placer placer
		src    content.Source
		found  files.Node
		want   string
	}{
		"a new file has the usual mode":     {plain, sent, absent, "write /f; chmod =rw /f"},
		"a replaced one keeps its own":      {plain, sent, old, "write /f"},
		"the same content stays":            {plain, sent, same, ""},
		"only a mode differs":               {with(files.Attrs{Mode: files.Preserve}), sent, same, "change /f 0700"},
		"a link is replaced":                {with(files.Attrs{Mode: "u+x"}), sent, link, "write /f 0744"},
		"or followed":                       {following, sent, link, ""},
		"but not to nowhere":                {following, sent, dangling, "write /f; chmod =rw /f"},
		"nor to a device":                   {following, sent, found("/dev/null", abi.CharDevice, "", "/dev/null"), "refused"},
		"a directory is spared":             {plain, sent, found("/f", abi.Directory, "", ""), "refused"},
		"without force a file stays":        {placer{}, sent, old, ""},
		"and a link that leads nowhere":     {placer{}, sent, dangling, ""},
		"a remote copy keeps its time":      {onTarget, remote, absent, "write /f 0644 dated anew"},
		"and its mode, over another file":   {onTarget, remote, old, "write /f 0700 dated anew"},
		"and changes nothing the next time": {onTarget, remote, same, ""},
	} {
		s, err := tc.placer.plan(tc.src, "/f", tc.found)
		if got := shown(s.ops()); err == nil && got != tc.want || err != nil && tc.want != "refused" {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tc.want)
		}
	}
}

// tree returns members from lines of a path, its kind, and the kind at its destination.
func tree(remote string, lines ...string) (members []member) {
	for _, line := range lines {
		words := strings.Fields(line)
		e := abi.Entry{Path: strings.Trim(words[0], "/"), Kind: abi.FileKind(words[1]), Mode: 0o750, Checksum: "new", Modified: time.Unix(1, 0)}
		path := strings.TrimSuffix("/d/"+e.Path, "/")
		members = append(members, member{Source: content.Source{Entry: e, Remote: remote}, path: path, old: found(path, abi.FileKind(words[2]), "", "")})
	}
	return members
}

func TestADirectoryOnTheWayToAFileKeepsItsOwner(t *testing.T) {
	c := copier{placer: placer{Editor: files.Editor{Attrs: files.Attrs{Owner: "app", Mode: "0600"}}, force: true, directoryMode: "0700"}}
	p, err := c.planSending(tree("", "/ directory directory", "empty directory directory", "etc directory directory", "etc/f file absent", "new directory absent"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := shown(p.ops), "change /d/empty app 0700; write /d/etc/f app 0600"; got != want || !slices.Equal(p.folders, []string{"/d/new"}) {
		t.Errorf("got %q and %q, want %q", got, p.folders, want)
	}
}

func TestPlanMerging(t *testing.T) {
	for want, lines := range map[string][]string{
		"mkdir /d; mkdir /d/sub; write /d/f 0750 dated anew; change /d/sub 0750 dated; change /d 0750 dated": {"/ directory absent", "sub directory absent", "f file absent"},
		"write /d/f 0750": {"/ directory directory", "f file file"},
		"":                {"/ directory directory", "a directory file", "a/f file absent", "b file directory"},
	} {
		p, _, err := new(copier).planMerging(tree("/src", lines...), false)
		if err != nil {
			t.Fatal(err)
		}
		if got := shown(append(p.ops, p.last...)); got != want {
			t.Errorf("%q: got %q, want %q", lines, got, want)
		}
	}
}

func TestUnescape(t *testing.T) {
	for text, want := range map[string]string{`a\tb\n`: "a\tb\n", `\xc3\xa9é`: "éé", `\101\0`: "A\x00", `\u0041\q\`: `\u0041\q\`} {
		if got := unescape(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
