package unarchive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// A program is the tar or unzip that unpacks one archive, and what its options mean.
type program struct {
	handler, archive string
	zip, gnu         bool
	options          []string // the task's, and the one for the compression
	onlyInDest       []string // those that bear on what dest holds already
	include, exclude []string

	keepNewer, keepOld, keepDirs bool
	keepOwners                   bool // of the directories that exist
	followsLinks                 bool // out of dest too
}

// choose picks the program by the archive's first bytes, in hexadecimal.
func (u *unarchive) choose(archive, start string, gnu bool) (*program, error) {
	p := &program{handler: "TarArchive", archive: archive, gnu: gnu, include: u.include, exclude: u.exclude, keepNewer: u.keepNewer}
	// Not every busybox tells the compression by itself.
	switch {
	// A zip archive may follow the script or the ELF program that launches it.
	case start == "504b0304", start == "504b0506", strings.HasPrefix(start, "2321"), start == "7f454c46":
		p.handler, p.zip, p.keepDirs = "ZipArchive", true, true // unzip leaves a directory that exists as it is
		return p, p.readZipOptions(u.options)
	case slices.ContainsFunc(u.options, func(o string) bool { return strings.HasPrefix(o, "-I") || strings.HasPrefix(o, "--use-comp") }):
	case strings.HasPrefix(start, "1f8b"):
		p.handler, p.options = "TgzArchive", []string{"-z"}
	case strings.HasPrefix(start, "425a683"):
		p.options = []string{"-j"}
	case start == "fd377a58":
		p.options = []string{"-J"}
	}
	return p, p.readTarOptions(u.options)
}

func (p *program) readTarOptions(options []string) error {
	for _, option := range options {
		name, _, _ := strings.Cut(option, "=")
		// Tar takes any unambiguous start of a long option, and short ones in a row.
		is := func(letters string, names ...string) bool {
			if len(name) > 1 && name[0] == '-' && name[1] != '-' {
				flags, _, _ := strings.Cut(name, "I") // the rest is a program's name
				return strings.ContainsAny(flags, letters)
			}
			return len(name) > 4 && slices.ContainsFunc(names, func(full string) bool { return strings.HasPrefix(full, name) })
		}
		switch {
		case is("PC", "--absolute-names", "--directory", "--to-command"):
			return refusal(option)
		case option == "-v", is("", "--verbose"):
			continue
		case is("", "--keep-newer-files"):
			p.keepNewer = true
			continue
		case is("", "--keep-directory-symlink"):
			p.followsLinks = true
			continue
		case is("", "--no-overwrite-dir"):
			p.keepDirs, p.onlyInDest = true, append(p.onlyInDest, option)
			continue
		}
		p.keepOld = p.keepOld || is("k", "--keep-old-files", "--skip-old-files")
		p.keepOwners = p.keepOwners || is("o", "--no-same-owner")
		p.followsLinks = p.followsLinks || is("h", "--dereference")
		p.options = append(p.options, option)
	}
	return nil
}

func (p *program) readZipOptions(options []string) error {
	for _, option := range options {
		if strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "-P") {
			if strings.ContainsAny(option, ":df") {
				return refusal(option)
			}
			p.keepOld, p.keepNewer = p.keepOld || strings.Contains(option, "n"), p.keepNewer || strings.Contains(option, "u")
		}
		p.options = append(p.options, option)
	}
	return nil
}

func refusal(option string) error {
	return sdk.Errorf("extra_opts cannot have %s: with it, what the archive would change cannot be told beforehand", option).
		Fix("leave it out, or run the program with the command action")
}

// command returns the words that unpack into dir, with more options and without spared.
func (p *program) command(dir string, more, spared []string) []string {
	exclude := slices.Clone(p.exclude)
	for _, name := range spared {
		literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", `\`, "?").Replace(name)
		if exclude = append(exclude, literal); !p.zip {
			exclude = append(exclude, "./"+literal)
		}
	}
	if p.zip {
		return slices.Concat([]string{"unzip", "-o"}, more, p.options, []string{"-d", dir}, p.zipMembers(exclude))
	}
	words := slices.Concat([]string{"tar", "-x", "-f", p.archive, "-C", dir}, more, p.options)
	for _, pattern := range exclude {
		words = append(words, "--exclude="+strings.TrimRight(pattern, "/"))
	}
	return slices.Concat(words, []string{"--"}, p.include)
}

func (p *program) zipMembers(exclude []string) []string {
	words := append([]string{p.archive}, p.include...)
	if len(exclude) > 0 {
		words = append(append(words, "-x"), exclude...)
	}
	return words
}

// trial returns the script that unpacks into the stage dir, and prints the members' names.
func (p *program) trial(dir string) string {
	naming := []string{"--show-transformed-names", "--quoting-style=literal"}
	switch {
	case p.zip: // Busybox has no -Z, but both print the same four columns for -l.
		return sdk.Quote(p.command(dir, []string{"-q"}, nil)...) + " >&2 && unzip -qql " + sdk.Quote(p.zipMembers(p.exclude)...) + ` | sed 's/^ *[^ ]*  *[^ ]*  *[^ ]*   //'`
	case p.gnu && !p.renames(): // only a listing shows a member whose whole name is stripped
		return sdk.Quote(p.command(dir, append(naming, "-v"), nil)...)
	case !p.gnu:
		naming = nil
	}
	list := p.command(dir, naming, nil)
	list[1] = "-t"
	return sdk.Quote(p.command(dir, nil, nil)...) + " && " + sdk.Quote(list...)
}

// renames reports whether an option takes directories off the members' names.
func (p *program) renames() bool {
	return slices.ContainsFunc(p.options, func(o string) bool { return strings.HasPrefix(o, "--strip") || p.zip && strings.Contains(o, "j") })
}

// strip does to a listed name what --strip-components does, which only GNU tar shows.
func (p *program) strip(name string) string {
	for i, option := range p.options {
		if count, ok := strings.CutPrefix(option, "--strip-components"); ok && !p.gnu {
			if count == "" && i+1 < len(p.options) {
				count = p.options[i+1]
			}
			for n, _ := strconv.Atoi(strings.TrimPrefix(count, "=")); n > 0; n-- {
				_, name, _ = strings.Cut(name, "/")
			}
		}
	}
	return name
}

// real returns the words that unpack into dest, and leave the newer files spared as they are.
func (p *program) real(dest string, spared []string) ([]string, error) {
	if p.gnu && !p.zip {
		more := append([]string{"--keep-directory-symlink"}, p.onlyInDest...)
		if len(spared) > 0 {
			more = append(more, "--keep-newer-files")
		}
		return p.command(dest, more, nil), nil
	}
	if len(spared) > 0 && p.renames() {
		return nil, sdk.Errorf("keep_newer cannot spare %s, as extra_opts renames the members", spared[0]).Fix("use a tar archive and GNU tar, or leave one of the two out")
	}
	return p.command(dest, nil, spared), nil
}
