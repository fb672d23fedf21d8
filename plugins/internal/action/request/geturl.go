package request

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type getURL struct {
	client
	dest, checksum, scratch string
	force                   bool
	sum                     checksum
}

func (g *getURL) Declare(s *sdk.Spec) {
	s.Doc("Downloads a file on the target. A failed download or checksum leaves the old file. Check mode asks the server for the head only.")
	s.CheckMode()
	g.declare(s, 10, "username")
	s.Path(&g.dest, "dest", "The file to write. In a directory it takes the name that the server or the URL gives, and is downloaded every time.").Required()
	s.String(&g.checksum, "checksum", "ALGORITHM:DIGEST, or ALGORITHM:URL of a list of digests. A file that matches is not downloaded again.")
	s.Bool(&g.force, "force", "Download even if the server has nothing newer than dest.")
	s.Path(&g.scratch, "tmp_dest", "The directory to download into first.")
	s.Bool(&g.Backup, "backup", "Keep the old file beside the new one, under a name with the time in it.")
	s.Returns("dest", "The file's path. Also its mode, owner, group, uid, gid, size and state.")
	s.Returns("status_code", "The response's status.")
	s.Returns("checksum_src", "The SHA-1 of what was downloaded; checksum_dest is the old file's.")
}

func (g *getURL) Run(h *sdk.Host, r *sdk.Result) error {
	g.prepare()
	r.Dict = abi.DictOf("url", g.request.URL, "dest", g.dest, "checksum_src", nil, "checksum_dest", nil, "elapsed", 0)
	if err := g.resolveChecksum(h); err != nil {
		return err
	}
	dest, parent := g.destination(g.dest, ""), abi.Stat{Path: files.Dir(g.dest), Follow: true}
	if strings.HasSuffix(g.dest, "/") {
		parent.Path = g.dest
	}
	sum := g.sum.of(g.dest)
	if err := h.Do(slices.Concat(dest.ops(), sum.ops(), []abi.Op{&parent})...); err != nil {
		return err
	}
	old := dest.file.Node()
	switch {
	case parent.Entry.Kind != abi.Directory:
		return sdk.Errorf("Destination %s does not exist", parent.Path).Fix(`make it first, with the file action's "state: directory"`)
	case old.Kind != abi.File:
	case g.sum.digest == "":
		g.request.Since = old.Modified
	case g.sum.digest == sum.digest() && !g.force:
		err := g.Adjust(h, r, dest.self.Node())
		if r.Set("msg", "file already exists"); r.Changed {
			r.Set("msg", "file already exists but file attributes changed")
		}
		return err
	default:
		g.force = true
	}
	if g.request.Fresh = g.force; h.Check && g.overHTTP() {
		g.request.Method = "HEAD"
	}
	return files.WithScratch(h, g.scratch, func(dir string) error {
		g.request.Output = dir + "/download"
		return g.download(h, r, dest)
	})
}

func (g *getURL) overHTTP() bool {
	return strings.HasPrefix(web.Scheme(strings.TrimSpace(g.request.URL)), "http")
}

func (g *getURL) download(h *sdk.Host, r *sdk.Result, dest destination) error {
	began := h.Now()
	response, err := g.request.Do(h)
	if err != nil {
		return err
	}
	r.Set("elapsed", int(h.Now().Sub(began).Seconds()))
	r.Set("msg", response.Message)
	if response.Status == 304 {
		r.Dict = slices.DeleteFunc(r.Dict, func(p abi.Pair) bool { return p.Key == "checksum_src" || p.Key == "checksum_dest" })
		r.Set("status_code", response.Status)
		files.Describe(r, dest.self.Entry)
		return nil
	}
	if err := failure(r, response); err != nil {
		return err
	}
	if dest.file.Entry.Kind == abi.Directory {
		g.dest = files.Join(g.dest, response.Filename(web.Basename(response.URL)))
		r.Set("dest", g.dest)
	}
	d, err := g.compare(h, g.request.Output, g.dest)
	if err != nil {
		return err
	}
	r.Set("src", d.from.Path)
	if r.Set("checksum_src", d.from.Checksum); d.file.Checksum != "" {
		r.Set("checksum_dest", d.file.Checksum)
	}
	switch {
	case d.file.Exists() && d.file.Access&2 == 0:
		return sdk.Errorf("Destination %s is not writable", g.dest).Fix("use become, or another dest")
	case h.Check:
		return g.deliver(h, r, d)
	}
	if err := g.sum.verify(h, d.from.Path, g.dest); err != nil {
		return err
	}
	md5 := abi.Stat{Path: g.dest, Follow: true, Checksum: "md5"}
	err = g.deliver(h, r, d, &md5)
	r.Set("md5sum", md5.Entry.Checksum)
	if r.Set("status_code", nil); g.overHTTP() {
		r.Set("status_code", response.Status)
	}
	return err
}

func failure(r *sdk.Result, response *web.Response) error {
	switch response.Status {
	case 200:
		return nil
	case -1:
		return sdk.Errorf("%s", response.Message)
	}
	r.Set("status_code", response.Status)
	r.Set("response", response.Message)
	return sdk.Errorf("Request failed").Fix(response.URL + " answered with " + response.Message)
}

func (g *getURL) resolveChecksum(h *sdk.Host) (err error) {
	if g.checksum == "" {
		return nil
	}
	algorithm, digest, ok := strings.Cut(g.checksum, ":")
	if !ok {
		return sdk.Errorf("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	if digest = strings.TrimSpace(digest); web.Scheme(digest) != "" {
		list := g.request
		list.URL = digest
		response, err := list.Do(h)
		if err != nil {
			return err
		}
		if response.Status != 200 {
			return sdk.Errorf("Request failed").Fix("the checksum's URL answered with " + response.Message)
		}
		name := cmp.Or(web.Basename(strings.TrimSpace(g.request.URL)), "index.html")
		if digest = listedDigest(response.Body, name); digest == "" {
			return sdk.Errorf("Unable to find a checksum for file '%s' in '%s'", name, list.URL)
		}
	}
	g.sum, err = newChecksum(algorithm, digest)
	return err
}
