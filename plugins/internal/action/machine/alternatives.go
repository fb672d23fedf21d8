package machine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type alternatives struct {
	name, path, link, family, state string
	priority                        sdk.Optional[int]
	subcommands                     sdk.Optional[[]any]
}

func (a *alternatives) Declare(s *sdk.Spec) {
	s.Doc("Adds, selects or removes a program behind a generic name, with update-alternatives. Red Hat's version of it is untried.")
	s.CheckMode()
	s.String(&a.name, "name", "The generic name, such as editor.").Required()
	s.Path(&a.path, "path", "The program.")
	s.Path(&a.link, "link", "The link that stands for the name. Debian needs it only for a new name. It is no cause of a change by itself.")
	s.String(&a.family, "family", "On Red Hat, the family of the program. Without path, it is what is selected.")
	sdk.Opt(s.Int, &a.priority, "priority", "Its rank when the choice is automatic. A new one has 50.")
	s.String(&a.state, "state", "present adds it, selected also chooses it, and auto adds it and leaves the choice to the priorities.").
		Choices("absent", "auto", "present", "selected").Default("selected")
	sdk.Opt(s.List, &a.subcommands, "subcommands", "Links that follow the main one, each with a name, a link and a path.").Aliases("slaves")
	s.OneOf("path", "family")
}

// A linkGroup is what update-alternatives --display shows.
type linkGroup struct {
	manual        bool
	link, current string
	followerLinks map[string]string // by name; Red Hat shows none
	choices       map[string]choice // by path
}

type choice struct {
	priority  int
	family    string
	followers map[string]string // paths, by name
}

type follower struct{ name, link, path string }

func parseGroup(display string) linkGroup {
	g := linkGroup{followerLinks: map[string]string{}, choices: map[string]choice{}}
	var last choice
	for i, line := range tool.Lines(display) {
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, value, _ := strings.Cut(rest, " ")
		switch follows := word == "slave" || word == "follower"; {
		case i == 0:
			g.manual = strings.Contains(rest, "manual")
		case line[0] == '/':
			path, about, _ := strings.Cut(line, " - ")
			last = choice{followers: map[string]string{}}
			for words := strings.Fields(about); len(words) > 1; words = words[2:] {
				if words[0] == "family" {
					last.family = words[1]
				} else {
					last.priority, _ = strconv.Atoi(words[1]) // the program prints a number
				}
			}
			g.choices[path] = last
		case word == "link" && strings.HasPrefix(rest, "currently points to "):
			g.current = strings.TrimPrefix(rest, "currently points to ")
		case word == "link" && strings.HasPrefix(value, "is "):
			g.link = value[len("is "):]
		case follows && strings.HasPrefix(value, "is "):
			g.followerLinks[name] = value[len("is "):]
		case follows && last.followers != nil && value != "(null)":
			last.followers[strings.TrimSuffix(name, ":")] = value
		}
	}
	return g
}

func (a *alternatives) followers(h *sdk.Host) ([]follower, error) {
	var followers []follower
	for _, item := range a.subcommands.Value {
		d, _ := item.(abi.Dict)
		text := func(key string) string { s, _ := d.At(key).(string); return s }
		f := follower{text("name"), text("link"), text("path")}
		if f.name == "" || f.link == "" || f.path == "" || len(d) != 3 {
			return nil, sdk.Errorf("subcommands: %v is not a subcommand", item).Fix("give each exactly a name, a link and a path")
		}
		for _, path := range []*string{&f.link, &f.path} {
			var err error
			if *path, err = files.Expand(h, *path); err != nil {
				return nil, err
			}
		}
		followers = append(followers, f)
	}
	return followers, nil
}

// An update is one run of update-alternatives.
type update struct {
	args    []string
	message string
}

func (a *alternatives) plan(g linkGroup, followers []follower, pathExists bool) ([]update, error) {
	old, listed := g.choices[a.path]
	if a.state == "absent" {
		if !listed {
			return nil, nil
		}
		return []update{{[]string{"--remove", a.name, a.path}, "Remove alternative '" + a.path + "' from '" + a.name + "'."}}, nil
	}
	var updates []update
	if a.path != "" && (!listed || a.differs(g, old, followers)) {
		if !pathExists {
			return nil, sdk.Errorf("Specified path %s does not exist", a.path).Fix("install the program first")
		}
		install, err := a.install(g, followers)
		if err != nil {
			return nil, err
		}
		updates = append(updates, install)
	}
	chosen := g.current == a.path && a.path != "" || a.path == "" && g.choices[g.current].family == a.family
	switch target := cmp.Or(a.path, a.family); {
	case a.state == "selected" && !chosen:
		updates = append(updates, update{[]string{"--set", a.name, target}, "Set alternative '" + target + "' for '" + a.name + "'."})
	case a.state == "auto" && g.manual:
		updates = append(updates, update{[]string{"--auto", a.name}, "Set alternative to auto for '" + a.name + "'."})
	}
	return updates, nil
}

func (a *alternatives) differs(g linkGroup, old choice, followers []follower) bool {
	moved := func(link, was string) bool { return link != "" && was != "" && link != was }
	return a.priority.Set && a.priority.Value != old.priority ||
		a.subcommands.Set && len(followers) != len(old.followers) ||
		slices.ContainsFunc(followers, func(f follower) bool {
			return old.followers[f.name] != f.path || moved(f.link, g.followerLinks[f.name])
		})
}

// install keeps the priority and the followers that the task does not give.
func (a *alternatives) install(g linkGroup, followers []follower) (update, error) {
	link := cmp.Or(a.link, g.link)
	if link == "" {
		return update{}, sdk.Errorf("Needed to install the alternative, but unable to do so as we are missing the link").Fix("give link")
	}
	old, listed := g.choices[a.path]
	priority := 50
	if a.priority.Set {
		priority = a.priority.Value
	} else if listed {
		priority = old.priority
	}
	if !a.subcommands.Set {
		for _, name := range slices.Sorted(maps.Keys(old.followers)) {
			if link := g.followerLinks[name]; link != "" {
				followers = append(followers, follower{name, link, old.followers[name]})
			}
		}
	}
	args := append([]string{"--install", link, a.name, a.path, strconv.Itoa(priority)}, tool.Flag(a.family != "", "--family", a.family)...)
	for _, f := range followers {
		args = append(args, "--slave", f.link, f.name, f.path)
	}
	return update{args, "Install alternative '" + a.path + "' for '" + a.name + "'."}, nil
}

func (a *alternatives) Run(h *sdk.Host, r *sdk.Result) error {
	const program, unknownName = "update-alternatives", 2
	display, stat := tool.Query(program, "--display", a.name), abi.Stat{Path: cmp.Or(a.path, "/"), Follow: true}
	if err := h.Do(display, &stat); err != nil {
		return err
	} else if display.Status != 0 && display.Status != unknownName {
		return tool.Failure(program+" failed", display)
	}
	g := parseGroup(display.Stdout)
	followers, err := a.followers(h)
	if err != nil {
		return err
	}
	updates, err := a.plan(g, followers, stat.Entry.Kind != abi.Absent)
	if err != nil {
		return err
	}
	var messages []string
	var commands [][]string
	for _, u := range updates {
		messages, commands = append(messages, u.message), append(commands, append([]string{program}, u.args...))
	}
	if err := runAll(h, r, commands); err != nil {
		return err
	}
	r.Set("msg", strings.Join(messages, " "))
	if r.Changed = len(updates) > 0; r.Changed && h.Diff {
		r.Diff(a.name, abi.DictOf("selected", g.current), abi.DictOf(a.state, cmp.Or(a.path, a.family)))
	}
	return nil
}
