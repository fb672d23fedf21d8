package git

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk/abi"
)

func archiveFormat(path string) string {
	switch ending := path[strings.LastIndexByte(path, '.')+1:]; ending {
	case "zip", "tar", "tgz":
		return ending
	case "gz":
		return "tar.gz"
	}
	return ""
}

// writeArchive makes the archive hold a revision. A relative path is inside the checkout.
func (g *git) writeArchive(revision string) error {
	if g.archive == "" {
		return nil
	}
	path := files.Join(g.dest, g.archive)
	return files.WithScratch(g.h, "", func(dir string) error {
		made, old := abi.Stat{Path: dir + "/archive", Checksum: "sha1"}, abi.Stat{Path: path, Follow: true, Checksum: "sha1"}
		if _, err := g.ask("Failed to perform archive operation",
			g.inspect(g.enter()+g.command("archive", "--format", archiveFormat(path), "--prefix="+g.prefix, "--output", made.Path, revision))); err != nil {
			return err
		}
		if err := g.h.Do(&made, &old); err != nil || made.Entry.Checksum == old.Entry.Checksum {
			return err
		}
		write := abi.Write{Path: path, From: made.Path}
		if g.umask != "" {
			write.Attrs.Mode = &made.Entry.Mode
		}
		return g.h.Apply(g.r, &write)
	})
}
