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
	algorithm, digest       string // checksum, resolved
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
	probe, parent := g.Probe(g.dest, true), abi.Stat{Path: files.Dir(g.dest), Follow: true}
	if strings.HasSuffix(g.dest, "/") {
		parent.Path = g.dest
	}
	probe.Checksum = g.algorithm
	if err := h.Do(append(files.Ops(probe), &parent)...); err != nil {
		return err
	}
	old := probe.Node()
	switch {
	case parent.Entry.Kind != abi.Directory && !h.Check:
		return sdk.Errorf("Destination %s does not exist", parent.Path).Fix(`make it first, with the file action's "state: directory"`)
	case old.Kind != abi.File:
	case g.digest != "" && g.digest == old.Checksum && !g.force:
		err := g.Adjust(h, r, old)
		if r.Set("msg", "file already exists"); r.Changed {
			r.Set("msg", "file already exists but file attributes changed")
		}
		return err
	case g.digest == "":
		g.request.Since = old.Modified
	default:
		g.force = true
	}
	if g.request.Fresh = g.force; h.Check {
		g.request.Method = "HEAD"
		return g.download(h, r, old)
	}
	return files.WithScratch(h, g.scratch, func(dir string) error {
		g.request.Output = dir + "/download"
		return g.download(h, r, old)
	})
}

func (g *getURL) download(h *sdk.Host, r *sdk.Result, old files.Node) error {
	began := h.Now()
	response, err := g.request.Do(h)
	if err != nil {
		return err
	}
	r.Set("elapsed", int(h.Now().Sub(began).Seconds()))
	r.Set("status_code", response.Status)
	r.Set("msg", response.Message)
	if response.Status == 304 && old.Kind == abi.File {
		return g.Adjust(h, r, old)
	}
	if err := failure(r, response); err != nil {
		return err
	}
	if old.Kind == abi.Directory {
		g.dest = files.Join(g.dest, response.Filename())
		r.Set("dest", g.dest)
	}
	if r.Changed = h.Check; h.Check {
		return nil
	}
	if g.digest != "" {
		sum := abi.Stat{Path: g.request.Output, Checksum: g.algorithm}
		if err := h.Do(&sum); err != nil {
			return err
		}
		if sum.Entry.Checksum != g.digest {
			return sdk.Errorf("The checksum for %s did not match %s; it was %s.", g.dest, g.digest, sum.Entry.Checksum).
				Fix("check that url and checksum are for the same release")
		}
	}
	arrived, was, err := g.keep(h, r, g.request.Output, g.dest)
	r.Set("src", g.request.Output)
	if r.Set("checksum_src", arrived); was != "" {
		r.Set("checksum_dest", was)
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

var algorithms = []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}

func (g *getURL) resolveChecksum(h *sdk.Host) error {
	if g.checksum == "" {
		return nil
	}
	algorithm, digest, ok := strings.Cut(g.checksum, ":")
	switch algorithm = strings.ToLower(algorithm); {
	case !ok:
		return sdk.Errorf("The checksum parameter has to be in format <algorithm>:<checksum>")
	case !slices.Contains(algorithms, algorithm):
		return sdk.Errorf("the checksum algorithm %s is not supported", algorithm).Fix("use one of " + strings.Join(algorithms, ", "))
	}
	if strings.Contains(digest, "://") {
		list := g.request
		list.URL = strings.TrimSpace(digest)
		response, err := list.Do(h)
		if err != nil {
			return err
		}
		if response.Status != 200 {
			return sdk.Errorf("Request failed").Fix("the checksum's URL answered with " + response.Message)
		}
		name := cmp.Or(web.Basename(g.request.URL), "index.html")
		if digest = listedDigest(response.Body, name); digest == "" {
			return sdk.Errorf("Unable to find a checksum for file '%s' in '%s'", name, list.URL)
		}
	}
	g.algorithm, g.digest = algorithm, strings.ToLower(strings.Join(strings.FieldsFunc(digest, isSeparator), ""))
	if g.digest == "" || strings.Trim(g.digest, "0123456789abcdef") != "" {
		return sdk.Errorf("The checksum format is invalid").Fix("write the digest in hexadecimal")
	}
	return nil
}

func isSeparator(r rune) bool {
	return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// listedDigest finds name in a list as GNU's or BSD's tools write it, or takes a
// digest that stands alone.
func listedDigest(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if _, digest, ok := strings.Cut(line, " ("+name+") = "); ok {
			return digest
		}
		if i := strings.IndexAny(line, " \t"); i > 0 && strings.TrimLeft(line[i:], " \t*./") == strings.TrimLeft(name, ".") {
			return line[:i]
		}
	}
	return ""
}
