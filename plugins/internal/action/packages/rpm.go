package packages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/glob"
	"github.com/drover-run/drover/plugins/internal/tool"
)

// An rpm is one build of a package.
type rpm struct {
	name string
	evr
	arch, repository string
}

// An evr is a version in full. The epoch is "" for 0, and the release if any will do.
type evr struct{ epoch, version, release string }

// rpmFormat makes rpm print what parseRPMs reads.
const rpmFormat = `%{NAME} %|EPOCH?{%{EPOCH}}:{0}|:%{VERSION}-%{RELEASE} %{ARCH}\n`

// parseRPMs reads lines of name, version, architecture and perhaps repository. Keys are no packages.
func parseRPMs(text string) (all []rpm) {
	for _, line := range tool.Lines(text) {
		if f := append(strings.Fields(line), ""); len(f) > 3 && strings.Contains(f[1], ":") && f[0] != "gpg-pubkey" {
			all = append(all, rpm{f[0], parseEVR(f[1]), f[2], f[3]})
		}
	}
	return all
}

func parseEVR(text string) (v evr) {
	if epoch, rest, ok := strings.Cut(text, ":"); ok {
		v.epoch, text = strings.TrimLeft(epoch, "0"), rest
	}
	v.version, v.release, _ = strings.Cut(text, "-")
	return v
}

func (p rpm) String() string {
	return p.name + "-" + strings.TrimPrefix(p.epoch+":", ":") + p.version + "-" + p.release + "." + p.arch
}

// goesBy reports whether spec is one of the ways to write p, or a pattern for one.
func (p rpm) goesBy(spec string) bool {
	if !glob.Is(spec) && !strings.HasPrefix(spec, p.name) {
		return false
	}
	forms := []string{p.name, p.name + "." + p.arch}
	for _, start := range []string{p.name + "-" + p.version, p.name + "-" + cmp.Or(p.epoch, "0") + ":" + p.version} {
		forms = append(forms, start, start+"-"+p.release, start+"-"+p.release+"."+p.arch)
	}
	return slices.ContainsFunc(forms, func(form string) bool { return glob.Match(spec, form) })
}

func named(all []rpm, spec string) []rpm {
	return slices.DeleteFunc(slices.Clone(all), func(p rpm) bool { return !p.goesBy(spec) })
}

func (v evr) compare(w evr) int {
	order := cmp.Or(compareRPM(v.epoch, w.epoch), compareRPM(v.version, w.version))
	if order != 0 || v.release == "" || w.release == "" {
		return order
	}
	return compareRPM(v.release, w.release)
}

// compareRPM orders versions as rpm-version(7) describes.
func compareRPM(a, b string) int {
	for {
		kindA, x, restA := cutSegment(a)
		kindB, y, restB := cutSegment(b)
		order := cmp.Compare(kindA, kindB)
		if order == 0 && kindA == digits {
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
			order = cmp.Compare(len(x), len(y))
		}
		if order = cmp.Or(order, cmp.Compare(x, y)); order != 0 || kindA == end {
			return order
		}
		a, b = restA, restB
	}
}

// The kinds of a version's segments, in their order.
const (
	tilde = iota
	end
	caret
	letters
	digits
)

func cutSegment(text string) (kind int, segment, rest string) {
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	isLetter := func(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !isDigit(r) && !isLetter(r) && r != '~' && r != '^' })
	switch {
	case text == "":
		return end, "", ""
	case text[0] == '~':
		return tilde, "", text[1:]
	case text[0] == '^':
		return caret, "", text[1:]
	case isDigit(rune(text[0])):
		kind, rest = digits, strings.TrimLeftFunc(text, isDigit)
	default:
		kind, rest = letters, strings.TrimLeftFunc(text, isLetter)
	}
	return kind, text[:len(text)-len(rest)], rest
}

// cutRelation splits "name >= 1.0". Without an operator, name is all of it.
func cutRelation(text string) (name, operator, version string) {
	i := strings.IndexAny(text, "<=>")
	if i < 0 {
		return text, "", ""
	}
	version = strings.TrimLeft(text[i:], "<=>")
	return strings.TrimSpace(text[:i]), text[i : len(text)-len(version)], strings.TrimSpace(version)
}

// provides reports whether a line of rpm --provides meets spec. One without a version meets any.
func provides(line, spec string) bool {
	name, operator, bound := cutRelation(spec)
	provided, _, version := cutRelation(line)
	if provided != name || operator == "" || version == "" {
		return provided == name
	}
	return strings.Contains(operator, [...]string{"<", "=", ">"}[parseEVR(version).compare(parseEVR(bound))+1])
}
