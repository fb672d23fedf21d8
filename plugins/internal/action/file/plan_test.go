package file

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk/abi"
)

func TestPlan(t *testing.T) {
	node := func(kind abi.FileKind, target string) files.Node {
		return files.Node{Entry: abi.Entry{Path: "/p", Kind: kind, Mode: 0o644, LinkTarget: target, Inode: 1}}
	}
	absent, regular, link := node(abi.Absent, ""), node(abi.File, ""), node(abi.Symlink, "v1")
	for name, tc := range map[string]struct {
		file    file
		self    files.Node
		ops     []string
		refusal string
	}{
		"makes a directory":         {file{state: "directory"}, absent, []string{"mkdir"}, ""},
		"spares a file":             {file{state: "directory"}, regular, nil, "already exists as a file"},
		"removes":                   {file{state: "absent"}, link, []string{"remove"}, ""},
		"has nothing to remove":     {file{state: "absent"}, absent, nil, ""},
		"repoints a link":           {file{state: "link", src: "v2"}, link, []string{"link"}, ""},
		"leaves a correct link":     {file{state: "link", src: "v1"}, link, nil, ""},
		"links over a file unasked": {file{state: "link", src: "v1"}, regular, nil, "refusing to convert"},
		"links over a file":         {file{state: "link", src: "v1", force: true}, regular, []string{"link"}, ""},
		"leaves a hard link":        {file{state: "hard", src: "/q"}, regular, nil, ""},
		"sets a mode":               {file{Attrs: files.Attrs{Mode: "go-r"}}, regular, []string{"change"}, ""},
		"touches once":              {file{state: "touch"}, absent, []string{"exec"}, ""},
		"recurses into a file":      {file{recurse: true}, regular, nil, "recurse option requires"},
	} {
		p, err := tc.file.plan(found{self: tc.self, subject: tc.self, end: tc.self, source: regular})
		var ops []string
		for _, op := range p.ops {
			ops = append(ops, op.MessageName())
		}
		if (err != nil) != (tc.refusal != "") || err != nil && !strings.Contains(err.Error(), tc.refusal) || !slices.Equal(ops, tc.ops) {
			t.Errorf("%s: got %v, %v", name, ops, err)
		}
	}
}

func TestParseDate(t *testing.T) {
	for _, tc := range [][3]string{
		{"202001020304.05", "%Y%m%d%H%M.%S", "2020-01-02 03:04:05"},
		{"2 feb 68", "%d %b %y", "2068-02-02 00:00:00"},
		{"69", "%y", "1969-01-01 00:00:00"},
		{"20200230", "%Y%m%d", ""},
		{"2020 ", "%Y", ""},
		{"2021/45 12am", "%Y/%j %I%p", "2021-02-14 00:00:00"},
		{"1", "%U", ""},
	} {
		date, err := parseDate(tc[0], tc[1])
		if (err != nil) != (tc[2] == "") || err == nil && date.Format(time.DateTime) != tc[2] {
			t.Errorf("%q: got %v, %v", tc, date, err)
		}
	}
}
