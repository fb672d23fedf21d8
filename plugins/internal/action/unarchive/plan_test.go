package unarchive

import (
	"slices"
	"testing"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk/abi"
)

func TestPlan(t *testing.T) {
	packed, now := time.Unix(1000, 0), time.Unix(2000, 0)
	file := abi.Entry{Path: "a/f", Kind: abi.File, Mode: 0o644, Checksum: "x", Modified: packed, Changed: now}
	folder := abi.Entry{Path: "a/d", Kind: abi.Directory, Mode: 0o755, Modified: packed, Changed: now}
	implied := folder
	implied.Modified = now
	edited := func(e *abi.Entry) { e.Checksum, e.Modified = "y", now }
	shut := func(e *abi.Entry) { e.Mode = 0o700 }
	linked := func(to string) func(*abi.Entry) { return func(e *abi.Entry) { e.LinkTarget, e.Path = to, to } }
	for name, tc := range map[string]struct {
		attrs   files.Attrs
		program program
		member  abi.Entry
		old     func(*abi.Entry)
		want    string
	}{
		"the same":                       {member: file, old: func(*abi.Entry) {}, want: "nothing"},
		"missing":                        {member: file, old: func(e *abi.Entry) { e.Kind = abi.Absent }, want: "unpack"},
		"edited":                         {member: file, old: edited, want: "unpack"},
		"edited and newer":               {program: program{keepNewer: true}, member: file, old: edited, want: "spare"},
		"edited and kept":                {program: program{keepOld: true}, member: file, old: edited, want: "nothing"},
		"another owner":                  {member: file, old: func(e *abi.Entry) { e.UID = 5 }, want: "unpack"},
		"the task's mode":                {attrs: files.Attrs{Mode: "0700"}, member: file, old: shut, want: "nothing"},
		"not the task's mode":            {attrs: files.Attrs{Mode: "0600"}, member: file, old: shut, want: "adjust"},
		"a directory's mode":             {member: folder, old: shut, want: "unpack"},
		"which unzip leaves":             {program: program{keepDirs: true}, member: folder, old: shut, want: "nothing"},
		"an implied directory":           {attrs: files.Attrs{Mode: "0750"}, member: implied, old: shut, want: "nothing"},
		"a link inside dest":             {member: folder, old: linked("/dest/real"), want: "nothing"},
		"a link out of dest":             {member: implied, old: linked("/destination"), want: "refuse"},
		"a link that tar is told to use": {program: program{followsLinks: true}, member: implied, old: linked("/etc"), want: "nothing"},
	} {
		m := member{tc.member, files.Node{Entry: tc.member}}
		tc.old(&m.old.Entry)
		u, p := unarchive{Attrs: tc.attrs}, plan{groups: map[string]int{}}
		got := "nothing"
		switch err := u.add(&p, &stage{program: &tc.program, dest: "/dest", root: true, began: now}, []member{m}); {
		case err != nil:
			got = "refuse"
		case p.unpack:
			got = "unpack"
		case len(p.changed) > 0:
			got = "adjust"
		case len(p.spared) > 0:
			got = "spare"
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestOptionsThatActElsewhereAreRefused(t *testing.T) {
	const gzip, zip = "1f8b0800", "504b0304"
	for _, tc := range []struct {
		start, option string
		refused       bool
	}{
		{gzip, "-P", true}, {gzip, "-mC", true}, {gzip, "--abs", true}, {gzip, "--to-command=x", true}, {zip, "-:", true}, {zip, "-d", true},
		{gzip, "--backup", false}, {gzip, "-IPigz", false}, {zip, "-Pd:f", false}, {zip, "-j", false},
	} {
		if _, err := (&unarchive{options: []string{tc.option}}).choose("a", tc.start, true); (err != nil) != tc.refused {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestASparedNameIsNoPattern(t *testing.T) {
	got, err := (&program{zip: true, archive: "a.zip"}).real("/d", []string{"x[1]*"})
	if want := []string{"unzip", "-o", "-d", "/d", "a.zip", "-x", "x[[]1][*]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
