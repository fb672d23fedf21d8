package transport_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func testStat(x *target) {
	file := x.put("file", "hello", 0o4750)
	x.sh("ln -s file link; ln -s nowhere broken; mkfifo fifo; ln file hard")
	stat := func(name string, follow bool) *transport.Stat {
		return &transport.Stat{Path: x.path(name), Follow: follow, Checksum: "sha1"}
	}
	cases := map[*transport.Stat]abi.Entry{
		stat("file", false):       {Kind: abi.File, Checksum: sum("hello")},
		stat("link", false):       {Kind: abi.Symlink, LinkTarget: "file", Resolved: file},
		stat("link", true):        {Kind: abi.File, LinkTarget: "file", Resolved: file, Checksum: sum("hello")},
		stat("broken", false):     {Kind: abi.Symlink, LinkTarget: "nowhere", Resolved: x.path("nowhere")},
		stat("broken", true):      {Kind: abi.Absent, LinkTarget: "nowhere", Resolved: x.path("nowhere")},
		stat("fifo", false):       {Kind: abi.FIFO},
		stat("", false):           {Kind: abi.Directory},
		stat("a/b", false):        {Kind: abi.Absent},
		stat("file/below", false): {Kind: abi.Absent},
		{Path: "/dev/null"}:       {Kind: abi.CharDevice},
		{Path: ""}:                {Kind: abi.Absent},

		{Path: file, Checksum: "sha256"}: {Kind: abi.File, Checksum: fmt.Sprintf("%x", sha256.Sum256([]byte("hello")))},
	}
	var ops []transport.Op
	for op, want := range cases {
		if x.powerShell && (want.Kind == abi.FIFO || want.Kind == abi.CharDevice) {
			delete(cases, op)
			continue
		}
		ops = append(ops, op)
	}
	equal(x.T, "round trips", x.roundTrips(func() { x.do(ops...) }), 1)
	for op, want := range cases {
		e := op.Entry
		if got := (abi.Entry{Kind: e.Kind, LinkTarget: e.LinkTarget, Resolved: e.Resolved, Checksum: e.Checksum}); op.Err != nil || got != want {
			x.Errorf("%s, following %v: got %v, %+v", op.Path, op.Follow, op.Err, got)
		}
	}

	op := stat("file", false)
	x.do(op)
	info, err := os.Stat(file)
	must(x.T, err)
	e, sys := op.Entry, info.Sys().(*syscall.Stat_t)
	if e.Size != 5 || e.Modified.Unix() != info.ModTime().Unix() || e.Path != file || !x.powerShell &&
		(e.Mode != 0o4750 || e.Links != 2 || e.Inode != sys.Ino || e.UID != int(sys.Uid) || e.GID != int(sys.Gid) || e.Access != 7 || e.Owner != x.sh("id -un")) {
		x.Errorf("got %+v", e)
	}
}

func testList(x *target) {
	x.sh("mkdir -p d/e; echo 1 >a; echo 2 >d/.b; echo 3 >d/e/c; ln -s d/e l")
	for op, want := range map[*transport.List]string{
		{List: abi.List{Path: x.dir}}:                               "a:file d:directory d/.b:file d/e:directory d/e/c:file l:link",
		{List: abi.List{Path: x.dir, Depth: 1}}:                     "a:file d:directory l:link",
		{List: abi.List{Path: x.dir, Depth: 2, Follow: true}}:       "a:file d:directory d/.b:file d/e:directory l:directory l/c:file",
		{List: abi.List{Path: x.path("l") + "/", Checksum: "sha1"}}: "c:file" + sum("3\n"),
	} {
		x.do(op)
		var got []string
		for _, e := range op.Entries {
			got = append(got, e.Path+":"+string(e.Kind)+e.Checksum)
		}
		must(x.T, op.Err)
		equal(x.T, "the list", strings.Join(got, " "), want)
	}
	missing, file := &transport.List{List: abi.List{Path: x.path("missing")}}, &transport.List{List: abi.List{Path: x.path("a")}}
	x.do(missing, file)
	equal(x.T, "a missing folder is reported", errors.Is(missing.Err, fs.ErrNotExist), true)
	wantError(x.T, file.Err, "Not a directory")
}

func testGlob(x *target) {
	x.sh(`touch a1 a2 'b $x' .hidden; ln -s nowhere broken`)
	for pattern, want := range map[string]string{
		"a*": "a1,a2", "a[!1]": "a2", "a[0-1]": "a1", "b $?": "b $x", ".*": ".hidden", "broken": "broken", "none*": "", "$(touch oops)": "",
	} {
		op := &transport.Glob{Pattern: x.path(pattern)}
		if x.do(op); x.powerShell && strings.Contains(pattern, "[!") {
			wantError(x.T, op.Err, "not supported")
			continue
		}
		must(x.T, op.Err)
		equal(x.T, pattern, strings.ReplaceAll(strings.Join(op.Paths, ","), x.dir+"/", ""), want)
	}
}

func testExpand(x *target) {
	home := x.sh("echo $HOME")
	if x.powerShell {
		op := &transport.Expand{Expand: abi.Expand{Text: "%HOME% %MINE% %UNSET%"}, Env: []string{"MINE=%HOME%"}}
		x.do(op)
		equal(x.T, op.Text, op.Expanded, home+" %HOME% %UNSET%")
		return
	}
	for text, want := range map[string]string{
		"plain": "plain", "~": home, "~/a": home + "/a", "a/~": "a/~", "$HOME/${HOME}x": home + "/" + home + "x", "~root/a": x.sh("echo ~root/a"),
		"$MINE": "$HOME", "$UNSET ${UNSET} $ ${ $1 $IFS $PPID": "$UNSET ${UNSET} $ ${ $1 $IFS $PPID", "~no-such-user/a": "~no-such-user/a", "~$(id)": "~$(id)",
	} {
		op := &transport.Expand{Expand: abi.Expand{Text: text}, Env: []string{"MINE=$HOME"}}
		x.do(op)
		must(x.T, op.Err)
		equal(x.T, text, op.Expanded, want)
	}
	equal(x.T, "round trips", x.roundTrips(func() { x.do(&transport.Expand{Expand: abi.Expand{Text: "~/$UNSET"}}) }), 0)
}

func testRead(x *target) {
	data := noise(5000)
	file := x.put("file", data, 0o600)
	var whole, exact bytes.Buffer
	ops := []*transport.Read{
		{Read: abi.Read{Path: x.path("missing")}, To: io.Discard}, {Read: abi.Read{Path: x.dir}, To: io.Discard}, {Read: abi.Read{Path: file, Limit: 4999}, To: io.Discard},
		{Read: abi.Read{Path: file}, To: &whole}, {Read: abi.Read{Path: file, Limit: 5000}, To: &exact},
	}
	x.do(ops[0], ops[1], ops[2], ops[3], ops[4])
	equal(x.T, "a missing file is reported", errors.Is(ops[0].Err, fs.ErrNotExist), true)
	wantError(x.T, ops[1].Err, "Is a directory")
	equal(x.T, "a large file is reported", errors.Is(ops[2].Err, abi.ErrTooLarge), true)
	must(x.T, errors.Join(ops[3].Err, ops[4].Err))
	equal(x.T, "the data is intact", whole.String() == data && exact.String() == data, true)
}

func (x *target) usualMode() (mode uint32) {
	_, err := fmt.Sscanf(x.sh("umask"), "%o", &mode)
	must(x.T, err)
	return 0o666 &^ mode
}

func testWrite(x *target) {
	old := x.put("old", "before", 0o440)
	x.sh("mkdir folder; ln -s folder link; ln old hard")
	replace := &transport.Write{Write: abi.Write{Path: old, Backup: true, Validate: []string{"grep", "-q", "after", "%s"}, If: &abi.Unchanged{SHA1: sum("before")}}, Content: text("after")}
	ops := []*transport.Write{
		replace,
		{Write: abi.Write{Path: x.path("new"), If: &abi.Unchanged{}}, Content: text("-%s\\n\x00")},
		{Write: abi.Write{Path: x.path("copy"), From: old, Attrs: x.mode(0o755)}},
		{Write: abi.Write{Path: x.path("link")}, Content: text("")},
	}
	equal(x.T, "round trips", x.roundTrips(func() { x.do(ops[0], ops[1], ops[2], ops[3]) }), 1)
	for _, op := range ops {
		must(x.T, op.Err)
	}
	backup := strings.TrimPrefix(replace.BackupPath, x.dir+"/")
	x.wantFile("old", "after", 0o440)
	x.wantFile("hard", "before", 0o440)
	x.wantFile(backup, "before", 0o440)
	x.wantFile("new", "-%s\\n\x00", x.usualMode())
	x.wantFile("copy", "after", 0o755)
	x.wantFile("link", "", x.usualMode())
	x.wantOnly("old", "hard", backup, "new", "copy", "link", "folder")
}

func testRefusedWrite(x *target) {
	old := x.put("old", "before", 0o644)
	x.sh("mkdir folder")
	short := func(size int) transport.Content {
		return streamed{int64(size), func() io.Reader { return strings.NewReader("touch " + x.path("oops") + "\n") }}
	}
	long := streamed{1 << 20, func() io.Reader { return strings.NewReader(noise(1<<20 + 1)) }}
	for op, want := range map[*transport.Write]string{
		{Write: abi.Write{Path: old, If: &abi.Unchanged{SHA1: sum("other")}, Backup: true}}:      abi.ErrConflict.Error(),
		{Write: abi.Write{Path: old, If: &abi.Unchanged{}}}:                                      abi.ErrConflict.Error(),
		{Write: abi.Write{Path: x.path("new"), If: &abi.Unchanged{SHA1: sum("")}}}:               abi.ErrConflict.Error(),
		{Write: abi.Write{Path: old, Validate: []string{"sh", "-c", "echo bad >&2; exit 3"}}}:    "failed to validate: rc:3 error:bad",
		{Write: abi.Write{Path: old, Validate: []string{"no-such-program"}}}:                     "No such file",
		{Write: abi.Write{Path: old, Attrs: abi.Attrs{Owner: "no-such-user"}}}:                   "failed to look up user no-such-user",
		{Write: abi.Write{Path: old, Attrs: abi.Attrs{Group: "no-such-group"}}}:                  "failed to look up group no-such-group",
		{Write: abi.Write{Path: old, Attrs: abi.Attrs{Owner: "no.user", Group: "0"}}}:            "failed to look up user no.user",
		{Write: abi.Write{Path: old, Attrs: abi.Attrs{Owner: "no-user", Group: "0"}}}:            "failed to look up user no-user",
		{Write: abi.Write{Path: old, Attrs: abi.Attrs{Owner: x.sh("id -u"), Group: "no-group"}}}: "failed to look up group no-group",
		{Write: abi.Write{Path: old, From: x.path("missing")}}:                                   "No such file",
		{Write: abi.Write{Path: x.path("folder")}}:                                               "Is a directory",
		{Write: abi.Write{Path: x.path("missing/file")}}:                                         "No such file",
		{Write: abi.Write{Path: x.path("missing/file")}, Content: text(noise(1 << 20))}:          "No such file",
		{Write: abi.Write{Path: old}, Content: short(1000)}:                                      "changed size",
		{Write: abi.Write{Path: old}, Content: short(1 << 20)}:                                   "changed size",
		{Write: abi.Write{Path: old}, Content: long}:                                             "changed size",
	} {
		after := &transport.Mkdir{Path: x.path("after")}
		if x.powerShell && op.Attrs != (abi.Attrs{}) {
			want = "owner or group is not supported"
		}
		x.do(op, after)
		wantError(x.T, op.Err, want)
		equal[error](x.T, "the next error", after.Err, abi.ErrSkipped)
		x.wantFile("old", "before", 0o644)
		x.wantOnly("old", "folder")
	}
}

func testValidate(x *target) {
	for name, ending := range map[string]string{"app.yml": ".yml", "a.b.it's": ".it's", ".profile": "", "plain": ""} {
		script := `name=${0##*/.drover-}; [ "${name#"${name%%.*}"}" = "$ENDING" ] && [ "$MODE" = test ]`
		op := &transport.Write{Write: abi.Write{Path: x.path(name), Validate: []string{"sh", "-c", script, "%s"}}, Env: []string{"MODE=test", "ENDING=" + ending}}
		x.do(op)
		equal(x.T, "the error for "+name, op.Err, nil)
	}
	equal(x.T, "the variable afterwards", x.sh("echo $MODE"), "")
}

func testTimes(x *target) {
	if x.powerShell {
		return
	}
	file := x.put("file", "", 0o644)
	x.sh("ln -s nowhere broken")
	for _, when := range []time.Time{time.Unix(981173106, 0), time.Unix(86400*365*100, 0)} {
		for _, path := range []string{file, x.path("broken")} {
			change, stat := &transport.Change{Path: path, Attrs: abi.Attrs{Accessed: when.Add(time.Hour), Modified: when}}, &transport.Stat{Path: path}
			if x.do(change, stat); x.uutils && path != file && change.Err != nil {
				continue
			}
			must(x.T, errors.Join(change.Err, stat.Err))
			equal(x.T, "the time of "+path, stat.Entry.Modified.UTC(), when.UTC())
		}
	}
	if x.become == nil && x.sh("id -u") == fmt.Sprint(os.Getuid()) {
		when, stat := time.Unix(981173106, 123456789), &transport.Stat{Path: file}
		must(x.T, os.Chtimes(file, when, when))
		x.do(stat)
		equal(x.T, "a time with a fraction", stat.Entry.Modified.UTC(), when.UTC())
	}
	for _, op := range []*transport.Change{{Path: x.path("missing")}, {Path: x.path("broken"), Follow: true}} {
		op.Attrs.Modified = time.Unix(1e9, 0)
		x.do(op)
		equal(x.T, fmt.Sprint("it is missing: ", op.Err), errors.Is(op.Err, fs.ErrNotExist), true)
	}
	x.wantOnly("file", "broken")
}

func testLarge(x *target) {
	data := noise(3<<20 + 1)
	var read, stdout, stderr bytes.Buffer
	write := &transport.Write{Write: abi.Write{Path: x.path("d/file"), Attrs: x.mode(0o640)}, Content: text(data)}
	get := &transport.Read{Read: abi.Read{Path: write.Path}, To: &read}
	missing := &transport.Read{Read: abi.Read{Path: x.path("missing")}, To: io.Discard}
	tee := &transport.Exec{Exec: abi.Exec{Argv: []string{"tee", "/dev/stderr"}}, Stdin: text(data), Stdout: &stdout, Stderr: &stderr}
	x.do(&transport.Mkdir{Path: x.path("d")}, write, get, missing, tee)
	must(x.T, errors.Join(write.Err, get.Err, tee.Err))
	equal(x.T, "a missing file is reported", errors.Is(missing.Err, fs.ErrNotExist), true)
	x.wantFile("d/file", data, 0o640)
	for name, got := range map[string]*bytes.Buffer{"read": &read, "stdout": &stdout, "stderr": &stderr} {
		equal(x.T, name, sum(got.String()), sum(data))
	}
}

func testSwap(x *target) { appendAtOnce(x, 6) }

func appendAtOnce(x *target, writers int) {
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			for {
				var old bytes.Buffer
				read, expect := &transport.Read{Read: abi.Read{Path: x.path("file")}, To: &old}, &abi.Unchanged{}
				err := x.try(read)
				if read.Err == nil {
					expect.SHA1 = sum(old.String())
				}
				write := &transport.Write{Write: abi.Write{Path: read.Path, If: expect}, Content: text(fmt.Sprintln(old.String() + fmt.Sprint(i)))}
				if err = errors.Join(err, x.try(write), write.Err); !errors.Is(err, abi.ErrConflict) {
					equal(x.T, "the error", err, nil)
					return
				}
			}
		})
	}
	all.Wait()
	equal(x.T, "the count of lines", x.sh("sort -u file | wc -l"), fmt.Sprint(writers))
	x.wantOnly("file")
}

func testChanges(x *target) {
	file := x.put("file", "data", 0o600)
	x.sh("mkdir old other; chmod 2711 old; touch other/kept; ln -s other gone")
	when := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	attrs := x.mode(0o640)
	if attrs.Modified = when; !x.powerShell {
		attrs.Group = x.sh("id -g")
	}
	x.do(
		&transport.Mkdir{Path: x.path("old/a/b/"), Attrs: x.mode(0o750)},
		&transport.Mkdir{Path: x.path("old"), Attrs: x.mode(0o700)},
		&transport.Link{Path: x.path("link"), Target: "other"},
		&transport.Link{Path: x.path("link"), Target: "file"},
		&transport.Link{Path: x.path("hard"), Target: file, Hard: true},
		&transport.Link{Path: x.path("hard"), Target: file, Hard: true},
		&transport.Change{Path: x.path("link"), Follow: true, Attrs: attrs},
		&transport.Change{Path: x.path("link"), Attrs: x.mode(0o777)},
		&transport.Remove{Path: x.path("gone/")},
		&transport.Remove{Path: x.path("missing")},
	)
	if modes := x.sh("stat -c %a old old/a old/a/b file | xargs"); !x.powerShell {
		equal(x.T, "the modes", modes, "2711 750 750 640")
	}
	equal(x.T, "what the removed link led to", x.sh("ls -A other"), "kept")
	equal(x.T, "the file", x.sh("stat -c '%h %Y' file; readlink link"), fmt.Sprintf("2 %d\nfile", when.Unix()))
	x.wantOnly("file", "hard", "link", "old", "other")

	mkdir, link := &transport.Mkdir{Path: file}, &transport.Link{Path: x.path("old"), Target: "file"}
	change := &transport.Change{Path: x.path("missing"), Attrs: x.mode(0)}
	for _, op := range []transport.Op{mkdir, link, change} {
		x.do(op)
	}
	equal(x.T, "a file in a folder's way is reported", errors.Is(mkdir.Err, fs.ErrExist), true)
	equal(x.T, "a missing path is reported", errors.Is(change.Err, fs.ErrNotExist), true)
	wantError(x.T, link.Err, "Is a directory")
	x.wantOnly("file", "hard", "link", "old", "other")
}

func testBulk(x *target) {
	x.put("0", "old", 0o604)
	var ops, changes, removes []transport.Op
	var names []string
	for i := range 1100 {
		name := fmt.Sprint(i)
		if i%300 == 299 {
			ops = append(ops, &transport.Mkdir{Path: x.path(name)})
			name += "/file"
		}
		write := &transport.Write{Write: abi.Write{Path: x.path(name)}, Content: text(name)}
		if i%2 == 1 {
			write.Attrs = x.mode(0o700)
		}
		ops, names = append(ops, write), append(names, fmt.Sprint(i))
		changes = append(changes, &transport.Change{Path: write.Path, Attrs: x.mode(0o444)})
		removes = append(removes, &transport.Remove{Path: x.path(fmt.Sprint(i))})
	}
	equal(x.T, "round trips", x.roundTrips(func() { x.do(ops...) }), 1)
	x.wantFile("0", "0", 0o604)
	x.wantFile("2", "2", x.usualMode())
	x.wantFile("899/file", "899/file", 0o700)
	x.wantOnly(names...)
	x.do(changes...)
	x.wantFile("1099", "1099", 0o444)
	x.do(removes...)
	x.wantOnly()

	x.sh("mkdir c")
	var writes []*transport.Write
	for _, name := range []string{"a", "b", "c", "d"} {
		writes = append(writes, &transport.Write{Write: abi.Write{Path: x.path(name)}, Content: text(name)})
	}
	x.do(writes[0], writes[1], writes[2], writes[3])
	must(x.T, errors.Join(writes[0].Err, writes[1].Err))
	wantError(x.T, writes[2].Err, "Is a directory")
	equal[error](x.T, "the last error", writes[3].Err, abi.ErrSkipped)
	x.wantOnly("a", "b", "c")
}

func testTextStaysData(x *target) {
	pieces := []string{"'", `"`, "\n", "\r", " ", "\\", "\\n", "$(touch oops)", "`id`", "$HOME", "-", "-rf", "*", "[a]", "%s", ";", "#", "~", "!", "é", "\xff", "\x81", "\x01", "\x7f", "\x1e", "\x1b[2J", ":"}
	random := rand.New(rand.NewPCG(1, 2))
	var names []string
	for len(names) < 40 {
		name := ""
		for range 1 + random.IntN(4) {
			name += pieces[random.IntN(len(pieces))]
		}
		if !slices.Contains(names, name) && (utf8.ValidString(name) || !x.powerShell && !x.uutils) {
			names = append(names, name)
		}
	}
	var bulk []transport.Op
	for _, name := range names {
		bulk = append(bulk, &transport.Write{Write: abi.Write{Path: x.path(name)}, Content: text(name)})
	}
	list := &transport.List{List: abi.List{Path: x.dir, Checksum: "sha1"}}
	x.do(append(bulk, list)...)
	must(x.T, list.Err)
	equal(x.T, "the count of entries", len(list.Entries), len(names))
	for _, e := range list.Entries {
		equal(x.T, fmt.Sprintf("the checksum of %q", e.Path), e.Checksum, sum(e.Path))
	}
	for _, name := range names[:12] {
		var read, printed bytes.Buffer
		path := x.path(name)
		link := &transport.Stat{Path: path + ".d/" + name}
		x.do(
			&transport.Write{Write: abi.Write{Path: path, If: &abi.Unchanged{SHA1: sum(name)}, Validate: []string{"test", "-s", "%s"}}, Content: text(name + name)},
			&transport.Read{Read: abi.Read{Path: path}, To: &read},
			&transport.Mkdir{Path: path + ".d"},
			&transport.Link{Path: link.Path, Target: name},
			link,
			&transport.Exec{Exec: abi.Exec{Argv: []string{"sh", "-c", `printf %s "$0$A"`, name}, Env: []string{"A=" + name}, Dir: path + ".d"}, Stdout: &printed},
			&transport.Remove{Path: path + ".d"},
		)
		if read.String() != name+name || printed.String() != name+name || link.Entry.LinkTarget != name {
			x.Errorf("%q came back as %q, %q and %q", name, &read, &printed, link.Entry.LinkTarget)
		}
	}
	x.wantOnly(names...)
}
