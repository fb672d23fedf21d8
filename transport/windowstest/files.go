package windowstest

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func sum(data string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(data))) }

func (x *trial) read(path string) string {
	x.Helper()
	var data strings.Builder
	x.succeed(&transport.Read{Read: abi.Read{Path: path}, To: &data})
	return data.String()
}

// list returns all that is below the test's folder.
func (x *trial) list() string {
	x.Helper()
	op := &transport.List{List: abi.List{Path: x.dir}}
	x.succeed(op)
	var paths []string
	for _, e := range op.Entries {
		paths = append(paths, e.Path)
	}
	return strings.Join(paths, "|")
}

func testFiles(x *trial) {
	file, when := x.path("a/b/file"), time.Date(2001, 2, 3, 4, 5, 6, 700, time.UTC)
	replace := &transport.Write{Write: abi.Write{Path: file, Backup: true, If: &abi.Unchanged{SHA1: sum("old\r\n\x00\xff")}}, Content: content("new")}
	stat, glob := &transport.Stat{Path: x.path("copy"), Checksum: "sha1"}, &transport.Glob{Pattern: x.path("c*")}
	x.succeed(
		&transport.Mkdir{Path: x.path("a/b")},
		&transport.Write{Write: abi.Write{Path: file, If: &abi.Unchanged{}}, Content: content("old\r\n\x00\xff")},
		replace,
		&transport.Write{Write: abi.Write{Path: stat.Path, From: file}},
		&transport.Link{Path: x.path("hard"), Target: file, Hard: true},
		&transport.Change{Path: stat.Path, Attrs: abi.Attrs{Modified: when}},
		stat, glob)
	x.equal("the backup", x.read(replace.BackupPath), "old\r\n\x00\xff")
	x.equal("the link", x.read(x.path("hard")), "new")
	if e := stat.Entry; e.Kind != abi.File || e.Size != 3 || e.Checksum != sum("new") || !e.Modified.Equal(when) || len(glob.Paths) != 1 {
		x.Errorf("got %+v and %q", e, glob.Paths)
	}

	before := x.list()
	for op, want := range map[transport.Op]error{
		&transport.Write{Write: abi.Write{Path: file, If: &abi.Unchanged{SHA1: sum("other")}}, Content: content("lost")}:      abi.ErrConflict,
		&transport.Write{Write: abi.Write{Path: file, Validate: []string{"no-such-program", "%s"}}, Content: content("lost")}: fs.ErrNotExist,
		&transport.Write{Write: abi.Write{Path: x.path("missing/file")}}:                                                      fs.ErrNotExist,
		&transport.Read{Read: abi.Read{Path: x.path("missing")}}:                                                              fs.ErrNotExist,
		&transport.Read{Read: abi.Read{Path: file, Limit: 2}}:                                                                 abi.ErrTooLarge,
		&transport.Mkdir{Path: file}: fs.ErrExist,
	} {
		if err := x.do(op)[0]; !errors.Is(err, want) {
			x.Errorf("%+v: want %v", op, want)
		}
	}
	x.equal("the file", x.read(file), "new")
	x.equal("the folder", x.list(), before)

	x.script(`param($Path) [IO.FileInfo]::new($Path).IsReadOnly = $true`, "Path", file)
	x.succeed(&transport.Write{Write: abi.Write{Path: file}, Content: content("")})
	x.equal("read-only", x.script(`param($Path) [IO.FileInfo]::new($Path).IsReadOnly`, "Path", file), "[true]")
	x.succeed(&transport.Remove{Path: x.path("a")}, &transport.Remove{Path: x.path("missing")})
	x.equal("what is left", x.list(), "copy|hard")
}

func testNames(x *trial) {
	names := []string{"a", "[a]", "$(throw 1)", "'", "‘", "`n", "-Force", "%TEMP%", "a&b", "_x0041_", "é 日本 😀", " lead"}
	slices.Sort(names)
	for _, name := range names {
		x.succeed(&transport.Write{Write: abi.Write{Path: x.path(name)}, Content: content(name)})
	}
	x.equal("the folder", x.list(), strings.Join(names, "|"))
	for _, name := range names {
		x.equal("the content", x.read(x.path(name)), name)
		x.succeed(&transport.Remove{Path: x.path(name)})
	}
	x.equal("what is left", x.list(), "")
}

func testLarge(x *trial) {
	data := make([]byte, 3<<20+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it can't fail
	var echoed strings.Builder
	x.succeed(
		&transport.Write{Write: abi.Write{Path: x.path("file")}, Content: content(data)},
		&transport.Exec{Exec: abi.Exec{Script: "[Console]::OpenStandardInput().CopyTo([Console]::OpenStandardOutput())"}, Stdin: content(data), Stdout: &echoed})
	x.equal("the file's checksum", sum(x.read(x.path("file"))), sum(string(data)))
	x.equal("the output's checksum", sum(echoed.String()), sum(string(data)))
}

func testRefusals(x *trial) {
	for op, want := range map[transport.Op]string{
		&transport.Write{Write: abi.Write{Path: x.path("f"), Attrs: abi.Attrs{Mode: new(0o600)}}}: "mode, owner or group",
		&transport.Mkdir{Path: x.path("d"), Attrs: abi.Attrs{Owner: "someone"}}:                   "mode, owner or group",
		&transport.Write{Write: abi.Write{Path: x.path("\xff")}}:                                  "UTF-8",
		&transport.Stat{Path: x.dir, Checksum: "sha224"}:                                          "sha224",
		&transport.Glob{Pattern: x.path("[!a]")}:                                                  "[!",
		&transport.Remove{Path: x.path("missing/.. ")}:                                            "refusing",
		&transport.Exec{Exec: abi.Exec{Script: "1"}, Job: &transport.Job{ID: "j"}}:                "async",
		&transport.Exec{Exec: abi.Exec{Argv: []string{x.path("run.cmd"), `"&calc`}}}:              "batch file",
		&transport.Exec{Exec: abi.Exec{Script: "echo 1\necho 2", Shell: "cmd.exe"}}:               "first line",
	} {
		x.wantError(x.do(op)[0], want)
	}
	x.equal("the folder", x.list(), "")
}
