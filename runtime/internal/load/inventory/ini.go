package inventory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// An iniParser reads Ansible's INI format. A group may be named as a child, or be
// given variables, before the section that declares it.
type iniParser struct {
	*loader
	pos     problem.Pos
	current *group
	kind    string     // of the current section
	layer   vars.Layer // of the current vars section

	awaited map[string][]mention // groups named and not yet declared
}

// A mention is a use of a group before its declaration.
type mention struct {
	parent *group // nil for a vars section
	pos    problem.Pos
}

var sectionKinds = []string{"hosts", "vars", "children"}

func (l *loader) ini(text, path string) error {
	p := iniParser{loader: l, pos: problem.Pos{File: path}, current: l.graph.groups[ungrouped], awaited: map[string][]mention{}}
	for line := range strings.Lines(text) {
		p.pos.Line++
		if err := p.line(strings.TrimSpace(line)); err != nil {
			return problem.Locate(p.pos, err)
		}
	}
	if err := p.setGroup(p.current, p.layer); err != nil {
		return err
	}
	var first *problem.Problem
	for name, mentions := range p.awaited {
		if pos := mentions[0].pos; first == nil || pos.Line < first.Pos.Line {
			first = problem.At(pos, "the group %s is not declared", name).Fix("add a section [%s] or [%[1]s:children], even an empty one", name)
		}
	}
	if first != nil {
		return first
	}
	return nil
}

func (p *iniParser) line(line string) error {
	switch {
	case line == "" || line[0] == '#' || line[0] == ';':
		return nil
	case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
		return problem.New("this line is not UTF-8 text").Fix("save the file as UTF-8")
	}
	if name, kind, ok := cutHeader(line); ok {
		return p.section(p.groupName(name), kind)
	}
	switch {
	case line[0] == '[' && line[len(line)-1] == ']':
		return problem.New("invalid section header %s", line).Fix("write [name], [name:vars] or [name:children], without spaces")
	case p.kind == "vars":
		name, text, ok := strings.Cut(line, "=")
		if !ok {
			return problem.New("a line under [%s:vars] must be name=value", p.current.name).Fix("add the =, or start a new section above it")
		}
		p.layer.Put(strings.TrimSpace(name), p.variable(strings.TrimSpace(text)))
		return nil
	case p.kind == "children":
		return p.child(line)
	}
	return p.hostLine(line)
}

func cutHeader(line string) (name, kind string, ok bool) {
	inside, rest, closed := strings.Cut(line[1:], "]")
	name, kind, _ = strings.Cut(inside, ":")
	rest = strings.TrimSpace(rest)
	return name, kind, line[0] == '[' && closed && name != "" && !strings.ContainsFunc(inside, unicode.IsSpace) && (rest == "" || rest[0] == '#')
}

func (p *iniParser) section(name, kind string) error {
	if kind != "" && !slices.Contains(sectionKinds, kind) {
		return problem.New("the section [%s:%s] is of no known kind", name, kind).
			Fix("write [%s], [%[1]s:vars] or [%[1]s:children]", name).Suggest(kind, slices.Values(sectionKinds))
	}
	if err := p.setGroup(p.current, p.layer); err != nil {
		return err
	}
	if kind == "vars" && p.graph.groups[name] == nil {
		p.awaited[name] = append(p.awaited[name], mention{nil, p.pos})
	}
	p.current, p.kind, p.layer = p.graph.group(name), kind, vars.Layer{}
	if kind == "vars" {
		return nil
	}
	for _, m := range p.awaited[name] {
		if m.parent != nil {
			if _, err := p.graph.link(m.parent, p.current, m.pos); err != nil {
				return err
			}
		}
	}
	delete(p.awaited, name)
	return nil
}

func (p *iniParser) child(line string) error {
	name, _, _ := strings.Cut(line, "#")
	if name = strings.TrimSpace(name); strings.ContainsAny(name, ":] \t") {
		return problem.New("a line under [%s:children] must be one group's name", p.current.name).Fix("list hosts under [%s]", p.current.name)
	}
	name = p.groupName(name)
	if child, ok := p.graph.groups[name]; ok {
		_, err := p.graph.link(p.current, child, p.pos)
		return err
	}
	p.awaited[name] = append(p.awaited[name], mention{p.current, p.pos})
	return nil
}

func (p *iniParser) hostLine(line string) error {
	words, err := shellWords(line)
	if err != nil {
		return err
	}
	if strings.HasSuffix(words[0], ":") && !isIPv6(words[0]) || words[0] == "---" {
		return problem.New("this looks like YAML, in an inventory that starts as INI").Fix("use one format in a file; a host's port follows its colon, as in web:2222")
	}
	var layer vars.Layer
	if len(words) > 1 {
		layer = make(vars.Layer, len(words)-1)
	}
	for n, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok || name == "" { // the word is not shown: it may be half of a password
			return problem.New("word %d of this host's line is not name=value", n+2).Fix("put no spaces around =, and quote a value that has spaces")
		}
		layer.Put(name, p.variable(text))
	}
	return p.addHosts(p.current, words[0], layer, p.pos)
}

func (p *iniParser) variable(text string) vars.Var {
	v, ok := PythonLiteral(text)
	if !ok {
		v = text
	}
	return vars.Var{Value: p.reader.Literal(v, p.pos).Variable(), Pos: p.pos}
}

// shellWords splits a line that is not blank as Python's shlex does, in which,
// unlike in a shell, a # in the middle of a word starts a comment too.
func shellWords(line string) ([]string, error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(line) && (quote != 0 || line[i] != '#'); i++ {
		c := line[i]
		if quote == 0 && (c == ' ' || c == '\t') {
			if word != nil {
				words, word = append(words, string(word)), nil
			}
			continue
		}
		if word == nil {
			word = []byte{}
		}
		switch {
		case c == '\\' && i+1 == len(line):
			return nil, problem.New("the line ends in a backslash").Fix("keep a host and its variables on one line")
		case c == '\\' && (quote == 0 || quote == '"' && (line[i+1] == '"' || line[i+1] == '\\')):
			i++
			word = append(word, line[i])
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil, problem.New("a quote on this line is not closed").Fix("close it, or put a backslash before it")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}
