package archive

import (
	"errors"
	"slices"
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk/abi"
)

func TestCommonRoot(t *testing.T) {
	for want, paths := range map[string][]string{
		"/a/": {"/a/b"}, "/a/b/": {"/a/b/"}, "/x/": {"/x/ab/1", "/x/abc/2"}, "/": {"/a/b", "/c"}, "": {"/a", "b"}, "a/": {"a//b"},
	} {
		sources := make([]source, len(paths))
		for i, path := range paths {
			sources[i].Path = path
		}
		if got := commonRoot(sources); got != want {
			t.Errorf("%q: got %q, want %q", paths, got, want)
		}
	}
}

func TestPlan(t *testing.T) {
	entry := func(path string, kind abi.FileKind, inode uint64) abi.Entry {
		return abi.Entry{Path: path, Kind: kind, Inode: inode, Links: 1, Access: 7}
	}
	out, file := entry("/d/out", abi.File, 3), entry("/d/a", abi.File, 2)
	tree := source{entry("/d", abi.Directory, 1), []abi.Entry{file, out, entry("/d/s", abi.Socket, 4)}}
	dest := destination{files.Node{Entry: out}, "/d/out", tree.Entry}
	refused := errors.New("any error")
	for name, tc := range map[string]struct {
		task          archive
		sources       []source
		names, doomed []string
		err           error
	}{
		"leaves itself and sockets out":     {archive{format: "tar"}, []source{tree}, []string{"d/a"}, nil, nil},
		"does not remove itself":            {archive{format: "tar", remove: true}, []source{tree}, nil, nil, refused},
		"is not emptied by its own pattern": {archive{format: "tar", remove: true, force: true}, []source{{Entry: out}}, nil, nil, nil},
		"is not its own single source":      {archive{format: "gz"}, []source{{Entry: out}}, nil, nil, refused},
		"removes what went in":              {archive{format: "tar", remove: true}, []source{{Entry: file}}, []string{"a"}, []string{"/d/a"}, nil},
		"spares a file that it left out":    {archive{format: "tar", remove: true, patterns: []string{"a"}}, []source{{Entry: file}}, nil, nil, nil},
		"declines without the program":      {archive{format: "xz"}, []source{tree}, nil, nil, abi.ErrDeclined},
	} {
		tc.task.dest = dest.name
		p, err := tc.task.plan(survey{sources: tc.sources, dest: dest, programs: []string{"cp", "cmp", "tar", "gzip"}})
		if err != nil && !errors.Is(err, abi.ErrDeclined) {
			err = refused
		}
		if !errors.Is(err, tc.err) || err == nil && (!slices.Equal(p.names, tc.names) || !slices.Equal(p.doomed, tc.doomed)) {
			t.Errorf("%s: got %q, %q, %v", name, p.names, p.doomed, err)
		}
	}
}
