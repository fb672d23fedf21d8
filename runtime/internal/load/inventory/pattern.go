package inventory

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// Match returns the hosts that a pattern means, within the limit.
func (i *Inventory) Match(pattern string) ([]*Host, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.limited(i.orAll(splitPattern(pattern), pattern), i.mismatch)
}

// Matches reports whether a pattern means any host within the limit. It warns of nothing.
func (i *Inventory) Matches(pattern string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	hosts, _ := i.limited(splitPattern(pattern), nil) // a bad pattern means none
	return len(hosts) > 0
}

func (i *Inventory) limited(terms []string, mismatch func(term string) error) ([]*Host, error) {
	set, err := i.evaluate(terms, i.graph.hostOrder, mismatch)
	if err == nil && i.limit != nil {
		var allowed hostSet
		allowed, err = i.evaluate(i.limit, i.graph.hostOrder, nil)
		set.keep(allowed.list, true)
	}
	if err != nil {
		return nil, err
	}
	return handles(set.list), nil
}

// MatchAll is Match for a list of patterns, without the limit, and with no
// complaint about one that matches nothing. As in Ansible's inventory_hostnames, a
// wildcard finds hosts in the order of the group all, not in that of the sources.
func (i *Inventory) MatchAll(patterns ...string) ([]*Host, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	var terms []string
	for _, pattern := range patterns {
		terms = append(terms, splitPattern(pattern)...)
	}
	set, err := i.evaluate(terms, i.graph.groups[all].allHosts(), nil)
	return handles(set.list), err
}

// Limit narrows every later Match to a pattern, in which @FILE stands for the
// lines of that file. It is read anew each time, so it covers hosts added later.
// The empty pattern is no limit.
func (i *Inventory) Limit(pattern string) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.limit = nil; pattern == "" {
		return nil
	}
	terms := []string{}
	for _, term := range splitPattern(pattern) {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		listed, err := i.options.LimitFiles.read(path)
		if err != nil {
			return err
		}
		terms = append(terms, listed...)
	}
	i.limit = i.orAll(terms, pattern)
	set, err := i.evaluate(i.limit, i.graph.hostOrder, i.mismatch)
	if err == nil && len(set.list) == 0 && len(i.graph.hosts) > 0 {
		return problem.New("--limit %s leaves no hosts to target", pattern).Fix("see the hosts with: drover inventory --graph")
	}
	return err
}

// LimitFiles has the patterns in each file that a limit has named, by its path. A run reads
// such a file once, since it may be a pipe, or a retry file that the run writes itself.
type LimitFiles map[string][]string

func (f LimitFiles) read(path string) ([]string, error) {
	if terms, ok := f[path]; ok {
		return terms, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New("cannot read the limit's file: %w", err).Fix("what follows @ must be a file, with one host or pattern on each line")
	}
	terms := nonBlank(strings.Split(string(source.Clean(data)), "\n"))
	if f != nil {
		f[path] = terms
	}
	return terms, nil
}

// orAll returns the terms of a pattern, or under EmptyIsAll every host for none.
func (i *Inventory) orAll(terms []string, pattern string) []string {
	if len(terms) > 0 || pattern == "" || !i.options.EmptyIsAll {
		return terms
	}
	if !i.warned[pattern] {
		i.warned[pattern] = true
		i.options.Warn(problem.New("the host pattern %q names nothing, so it means every host", pattern).
			Fix("write all, or set allow_empty_pattern = false").Error())
	}
	return []string{all}
}

func nonBlank(texts []string) []string {
	for n := range texts {
		texts[n] = strings.TrimSpace(texts[n])
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// splitPattern splits at commas, or if there are none, at the colons and spaces
// that are part of no address and no subscript.
func splitPattern(pattern string) []string {
	pattern = strings.TrimSpace(pattern)
	if _, port := SplitPort(pattern); strings.Contains(pattern, ",") || port != 0 || isIPv6(strings.TrimLeft(pattern, "!&")) {
		return nonBlank(strings.Split(pattern, ","))
	}
	var terms []string
	start, inside := 0, false
	for n, r := range pattern {
		switch {
		case r == '[' || r == ']':
			inside = r == '['
		case !inside && strings.ContainsRune(": \t\r\n", r):
			terms, start = append(terms, pattern[start:n]), n+1
		}
	}
	return nonBlank(append(terms, pattern[start:]))
}

// evaluate joins the plain terms, then applies those with &, then those with !.
// Wildcards try the candidates in turn. It tells mismatch, if not nil, of each term
// that names nothing.
func (i *Inventory) evaluate(terms []string, candidates []*host, mismatch func(term string) error) (hostSet, error) {
	var plain, filters []string
	for _, term := range terms {
		if term[0] == '&' || term[0] == '!' {
			filters = append(filters, term)
		} else {
			plain = append(plain, term)
		}
	}
	if len(plain) == 0 && len(filters) > 0 {
		plain = []string{all}
	}
	var set hostSet
	var excluded []*host
	for n, term := range slices.Concat(plain, filters) {
		operator := ""
		if n >= len(plain) {
			operator, term = term[:1], term[1:]
		}
		hosts, known, err := i.graph.match(term, candidates)
		if err == nil && !known && mismatch != nil {
			err = mismatch(term)
		}
		switch {
		case err != nil:
			return hostSet{}, err
		case operator == "&":
			set.keep(hosts, true)
		case operator == "!":
			excluded = append(excluded, hosts...)
		default:
			set.add(hosts...)
		}
	}
	set.keep(excluded, false)
	return set, nil
}

// maxSuggestions bounds the searches for a near name, each of which reads every
// name: a limit's file may list thousands of hosts that are gone.
const maxSuggestions = 10

func (i *Inventory) mismatch(term string) error {
	isError := i.options.Mismatch == "error"
	if i.options.Mismatch == "ignore" || i.warned[term] && !isError {
		return nil
	}
	fault := problem.New("the host pattern %q matches no host or group", term)
	if i.warned[term] = true; len(i.warned) <= maxSuggestions {
		fault = fault.Suggest(term, maps.Keys(i.graph.hosts)).Suggest(term, maps.Keys(i.graph.groups))
	}
	if isError {
		return fault
	}
	i.options.Warn(fault.Error())
	return nil
}

// match returns the hosts of one term, and whether it names any host or group.
func (g *graph) match(term string, candidates []*host) (hosts []*host, known bool, err error) {
	if h, ok := g.hosts[term]; ok {
		return []*host{h}, true, nil
	}
	name, part, subscripted := cutSubscript(term)
	if hosts, known, err = g.enumerate(name, candidates); err != nil || !subscripted || len(hosts) == 0 {
		return hosts, known, err
	}
	if part.first < 0 {
		part.first += len(hosts)
		part.last = part.first
	}
	if part.single && (part.first < 0 || part.first >= len(hosts)) {
		return nil, true, problem.New("the host pattern %q is out of range: %s has %d hosts", term, name, len(hosts)).Fix("count from 0")
	}
	end := min(part.last, len(hosts)-1) + 1
	return hosts[min(part.first, end):end], true, nil
}

// A subscript is [first], or [first:last], which includes last.
type subscript struct {
	first, last int
	single      bool
}

func cutSubscript(term string) (name string, part subscript, ok bool) {
	open := strings.LastIndexByte(term, '[')
	if open < 1 || term[0] == '~' || !strings.HasSuffix(term, "]") {
		return term, part, false
	}
	inside := term[open+1 : len(term)-1]
	if n, err := strconv.Atoi(inside); err == nil {
		return term[:open], subscript{n, n, true}, true
	}
	first, last, ok := strings.Cut(strings.Replace(inside, "-", ":", 1), ":")
	if !ok || strings.Trim(first+last, digits) != "" || first == "" {
		return term, part, false
	}
	part.first, _ = strconv.Atoi(first)
	if part.last, _ = strconv.Atoi(last); last == "" {
		part.last = maxHosts
	}
	return term[:open], part, true
}

// enumerate gives the hosts of the groups that name matches, then the candidates
// that it matches.
func (g *graph) enumerate(name string, candidates []*host) (hosts []*host, known bool, err error) {
	var set hostSet
	if !strings.HasPrefix(name, "~") && !strings.ContainsAny(name, "*?[") {
		if found, ok := g.groups[name]; ok {
			return found.allHosts(), true, nil
		} else if h := g.find(name); h != nil {
			return []*host{h}, true, nil
		}
		return nil, false, nil
	}
	expression, isRegexp := strings.CutPrefix(name, "~")
	if !isRegexp {
		expression = pyregexp.FromGlob(name)
	}
	re, err := pyregexp.Compile(expression, 0)
	if err != nil {
		return nil, false, problem.New("invalid host pattern %q: %w", name, err).Fix("separate patterns with commas, so that a colon can be part of one")
	}
	for _, group := range g.groupOrder {
		if m, err := re.Match(group.name); err != nil {
			return nil, false, err
		} else if m != nil {
			known = true
			set.add(group.allHosts()...)
		}
	}
	for _, h := range candidates {
		if m, err := re.Match(h.Name); err != nil {
			return nil, false, err
		} else if m != nil {
			known = true
			set.add(h)
		}
	}
	return set.list, known, nil
}
