package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A scenario is a random starting state and a random playbook. Its paths are below the
// variable root, and its accounts and units have names that no other seed's have.
type scenario struct {
	dice    *rand.Rand
	prefix  string
	machine bool // it has accounts and services, and not only files
	backups bool // it makes some, whose names no plan can know

	start    []string // shell commands, run in root
	tasks    []object
	handlers []object
	results  []string // the variables that tasks register
	facts    []string // expressions whose values the last task writes down
}

type object = map[string]any

var (
	folderNames = []string{"a", "b", "a/c"}
	fileNames   = []string{"f", "g", "a/f", "b/g", "a/c/f"}
	linkNames   = []string{"l", "m", "a/l"}
	fileLines   = []string{"alpha=1", "alpha=2", "beta=1", "gamma"}
	publicKeys  = []string{"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOne one", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAITwo two"}

	// scenarioFiles lie beside the playbook.
	scenarioFiles = map[string]string{"conf.j2": "alpha={{ 1 + 1 }}\n", "tree/f": "beta=1\n", "tree/c/f": "gamma\n"}
)

func oneOf[T any](s *scenario, choices ...T) T { return choices[s.dice.IntN(len(choices))] }

func (s *scenario) chance(percent int) bool { return s.dice.IntN(100) < percent }

// maybe adds each of the optional arguments, or does not.
func (s *scenario) maybe(percent int, args, optional object) object {
	for _, name := range slices.Sorted(maps.Keys(optional)) {
		if s.chance(percent) {
			args[name] = optional[name]
		}
	}
	return args
}

func inRoot(name string) string { return "{{ root }}/" + name }

func (s *scenario) folder() string { return inRoot(oneOf(s, folderNames...)) }
func (s *scenario) link() string   { return inRoot(oneOf(s, linkNames...)) }
func (s *scenario) any() string    { return oneOf(s, s.file, s.folder, s.link)() }
func (s *scenario) user() string   { return s.prefix + oneOf(s, "ann", "bob", "cy") }
func (s *scenario) group() string  { return s.prefix + oneOf(s, "dev", "ops") }
func (s *scenario) unit() string   { return s.prefix + oneOf(s, "web", "db", "job") }
func (s *scenario) text() string {
	return oneOf(s, fileLines...) + "\n" + oneOf(s, fileLines...) + "\n"
}

// file is mostly a file's own path, and sometimes one through a link.
func (s *scenario) file() string {
	if s.chance(20) {
		return s.link() + oneOf(s, "", "", "/f")
	}
	return inRoot(oneOf(s, fileNames...))
}

func newScenario(seed uint64, machine bool) *scenario {
	s := &scenario{dice: rand.New(rand.NewPCG(seed, 23)), prefix: fmt.Sprintf("s%d", seed), machine: machine}
	kinds := []func(){s.fileTask}
	if machine {
		s.startMachine()
		kinds = append(kinds, s.accountTask, s.accountTask, s.serviceTask)
	}
	s.backups = s.chance(25)
	s.startFiles()
	s.handlers = []object{{"name": "note", "lineinfile": object{"path": inRoot("handled"), "line": "yes", "create": true}}}
	if machine {
		s.handlers = append(s.handlers, object{"name": "restart", "ignore_errors": true, "service": object{"name": s.unit(), "state": "restarted"}})
	}
	for range 24 {
		oneOf(s, kinds...)()
	}
	s.witness()
	return s
}

func (s *scenario) playbook() string {
	text, err := json.MarshalIndent([]object{{"hosts": "all", "gather_facts": false, "tasks": s.tasks, "handlers": s.handlers}}, "", " ")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// add adds a task, and returns the variable that it registers. Many tasks fail, which
// a plan must foresee too.
func (s *scenario) add(action string, args object) string {
	name := fmt.Sprintf("t%d", len(s.tasks))
	task := object{"name": name, action: args, "register": name, "ignore_errors": true}
	if len(s.results) > 0 && s.chance(15) {
		task["when"] = oneOf(s, s.results...) + oneOf(s, " is changed", " is not changed", " is failed", " is succeeded")
	}
	if s.chance(15) {
		task["notify"] = oneOf(s, s.handlers...)["name"]
	}
	s.tasks, s.results = append(s.tasks, task), append(s.results, name)
	s.facts = append(s.facts, name+" is changed", name+" is failed")
	return name
}

// loop is add for a task whose argument key takes two values in turn.
func (s *scenario) loop(action string, args object, key string, value func() string) string {
	if args[key] = value(); s.chance(80) {
		return s.add(action, args)
	}
	items := []any{args[key], value()}
	args[key] = "{{ item }}"
	name := s.add(action, args)
	s.tasks[len(s.tasks)-1]["loop"] = items
	return name
}

// record has the last task write down keys of a result.
func (s *scenario) record(result string, keys ...string) {
	for _, key := range keys {
		s.facts = append(s.facts, result+"."+key+" | default('none')")
	}
}

// witness adds tasks that write down what the play has seen, so that whatever a plan
// gets wrong shows in a file's content.
func (s *scenario) witness() {
	paths := slices.Concat(folderNames, fileNames, linkNames)
	for i := range paths {
		paths[i] = inRoot(paths[i])
	}
	if s.machine {
		for _, name := range []string{"ann", "bob", "cy"} {
			paths = append(paths, "/home/"+s.prefix+name, "/home/"+s.prefix+name+"/.bashrc")
		}
	}
	for i := range paths {
		s.record(fmt.Sprintf("seen.results[%d].stat", i), "exists", "isdir", "mode", "uid", "gid", "pw_name", "gr_name", "checksum")
	}
	if !s.backups {
		s.facts = append(s.facts, "found.files | map(attribute='path') | map('replace', root, '') | sort | list")
	}
	s.tasks = append(s.tasks,
		object{"name": "stat", "stat": object{"path": "{{ item }}", "get_mime": false}, "loop": paths, "register": "seen", "ignore_errors": true},
		object{"name": "find", "find": object{"paths": inRoot(""), "recurse": true, "file_type": "any"}, "register": "found"})
	var text strings.Builder
	for _, fact := range s.facts {
		label, _, _ := strings.Cut(fact, " |")
		fmt.Fprintf(&text, "%s: {{ %s }}\n", label, fact)
	}
	s.tasks = append(s.tasks, object{"name": "witness", "copy": object{"dest": inRoot("witness"), "content": text.String()}})
}

func (s *scenario) startFiles() {
	for _, name := range folderNames {
		if s.chance(65) {
			s.start = append(s.start, "mkdir -p -m "+oneOf(s, "755", "750", "2775")+" "+name)
		}
	}
	for _, name := range fileNames {
		if s.chance(60) {
			s.start = append(s.start, fmt.Sprintf("printf '%s' >%s && chmod %s %[2]s", s.text(), name, oneOf(s, "644", "600", "755")))
		}
	}
	for _, name := range linkNames {
		if s.chance(50) {
			s.start = append(s.start, "ln -s "+oneOf(s, "f", "g", "a", "c", "nowhere")+" "+name)
		}
	}
	if s.machine {
		s.start = append(s.start, "chown -h "+s.user()+": "+oneOf(s, fileNames...), "chgrp -h "+s.group()+" "+oneOf(s, folderNames...))
	}
}

// attributes adds some to args. No mode shuts out the owner, who need not be root.
func (s *scenario) attributes(args object) object {
	if s.machine {
		s.maybe(20, args, object{"owner": oneOf(s, s.user(), s.user(), "daemon"), "group": oneOf(s, s.group(), s.user(), "adm")})
	}
	return s.maybe(40, args, object{"mode": oneOf(s, "0700", "0755", "0750", "u=rwX,g=rX,o=", "g+w", "o-rwx")})
}

// owned makes sure of the owners of a task that makes folders. If one is missing, a run fails
// after it has made the folder, and apply before.
func (s *scenario) owned(args object) object {
	for _, kind := range [][2]string{{"owner", "user"}, {"group", "group"}} {
		if name, ok := args[kind[0]]; ok {
			s.add(kind[1], object{"name": name})
			delete(s.tasks[len(s.tasks)-1], "when")
		}
	}
	return args
}

func (s *scenario) fileTask() {
	switch s.dice.IntN(16) {
	case 0, 1:
		s.loop("file", s.maybe(30, s.owned(s.attributes(object{"state": "directory"})), object{"recurse": true}), "path", s.folder)
	case 2:
		s.loop("file", object{"state": "absent"}, "path", s.any)
	case 3:
		s.loop("file", s.maybe(50, s.attributes(object{"state": "touch"}), object{"modification_time": "preserve", "access_time": "preserve"}), "path", s.file)
	case 4:
		s.record(s.add("file", s.maybe(30, s.attributes(object{"path": s.any()}), object{"follow": false})), "state", "mode", "owner")
	case 5:
		src := oneOf(s, "f", "g", "c", inRoot("b"), inRoot("b/g"))
		path := oneOf(s, s.link(), s.link(), s.link(), inRoot("a/c"), inRoot("a/f"))
		if path == inRoot("a/f") && src == "f" {
			src = "g" // whether a file can be replaced by a link to itself depends on the target's mv
		}
		s.add("file", s.maybe(60, object{"state": "link", "src": src, "path": path}, object{"force": true}))
	case 6:
		s.add("file", s.maybe(60, object{"state": "hard", "src": inRoot(oneOf(s, fileNames...)), "path": inRoot(oneOf(s, fileNames...))}, object{"force": true}))
	case 7:
		s.loop("copy", s.maybe(25, s.attributes(object{"content": s.text()}), object{"force": false, "follow": true, "backup": s.backups}), "dest", s.file)
	case 8:
		copies := []object{
			{"src": "tree/", "dest": s.folder()},
			{"src": "tree/f", "dest": s.folder() + "/"},
			{"src": s.file(), "dest": s.file(), "remote_src": true},
			{"src": inRoot("a/"), "dest": inRoot("b"), "remote_src": true},
		}
		s.add("copy", s.owned(s.attributes(oneOf(s, copies...))))
	case 9:
		s.record(s.add("template", s.attributes(object{"src": "conf.j2", "dest": s.file()})), "mode", "size")
	case 10, 11:
		args := s.maybe(40, s.attributes(object{"path": s.file()}), object{"create": true, "regexp": "^alpha", "backup": s.backups})
		s.loop("lineinfile", s.maybe(20, args, object{"state": "absent"}), "line", func() string { return oneOf(s, fileLines...) })
	case 12:
		s.add("blockinfile", s.maybe(50, object{"path": s.file(), "block": s.text()}, object{"create": true}))
	case 13:
		args := oneOf(s, object{"replace": object{"path": s.file(), "regexp": "=1", "replace": "=3"}},
			object{"community.general.ini_file": object{"path": s.file(), "section": "main", "option": "delta", "value": oneOf(s, "1", "2")}},
			object{"known_hosts": object{"path": s.file(), "name": "db", "key": "db " + oneOf(s, publicKeys...)}},
			object{"known_hosts": object{"path": s.file(), "name": "db", "state": "absent"}})
		for action, args := range args {
			s.add(action, args.(object))
		}
	case 14:
		s.add("assemble", s.attributes(object{"src": s.folder(), "dest": inRoot(oneOf(s, "f", "g", "l")), "regexp": "^[fg]$"}))
	case 15:
		s.record(s.add("slurp", object{"src": s.file()}), "content")
	}
}

func (s *scenario) unitFile(name string) string {
	text := "[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sleep " + oneOf(s, "1d", "2d") + "\n"
	if strings.HasSuffix(name, "job") {
		text = "[Unit]\nStartLimitIntervalSec=0\n[Service]\nType=oneshot\nExecStart=/bin/true\n"
	}
	return text + "[Install]\nWantedBy=multi-user.target\n"
}

func (s *scenario) startMachine() {
	for range 2 {
		s.start = append(s.start, "groupadd "+s.group(), "useradd "+oneOf(s, "-m", "-M", "-r", "-m -G "+s.group())+" "+s.user())
		name := s.unit()
		s.start = append(s.start, fmt.Sprintf("printf '%s' >/lib/systemd/system/%s.service", s.unitFile(name), name),
			"systemctl "+oneOf(s, "enable", "enable --now", "start", "cat")+" "+name)
	}
}

func (s *scenario) accountTask() {
	id := func() int { return 20_000 + s.dice.IntN(30_000) }
	switch s.dice.IntN(12) {
	case 0, 1:
		s.record(s.loop("group", s.maybe(20, object{}, object{"system": true}), "name", s.group), "gid")
	case 2:
		s.record(s.add("group", object{"name": s.group(), "gid": id()}), "gid")
	case 3:
		s.add("user", s.maybe(60, object{"name": s.user(), "state": "absent"}, object{"remove": true}))
	case 4, 5:
		s.loop("authorized_key", s.maybe(20, object{"key": oneOf(s, publicKeys...)}, object{"exclusive": true, "state": "absent"}), "user", s.user)
	case 6:
		s.add("cron", s.maybe(25, object{"name": oneOf(s, "one", "two"), "job": oneOf(s, "true", "false"), "special_time": "yearly", "user": "daemon"}, object{"state": "absent"}))
	default:
		name := s.user()
		args := s.maybe(25, object{"name": name}, object{
			"shell": oneOf(s, "/bin/sh", "/bin/bash"), "comment": oneOf(s, "One", "It's two"), "group": oneOf(s, s.group(), "users"),
			"groups": oneOf(s, s.group(), "adm", "users,adm,"+s.group(), ""), "append": true, "password_lock": s.chance(50),
			"password": oneOf(s, "*", "$1$salt$"+strings.Repeat(oneOf(s, "a", "b"), 22)),
		})
		s.maybe(10, args, object{
			"system": true, "create_home": false, "uid": id(), "home": "/home/" + name + "-2", "expires": oneOf(s, -1, 4e9),
			"password_expire_max": oneOf(s, 30, 99999), "update_password": "on_create", "umask": "077",
		})
		if s.chance(4) {
			args["generate_ssh_key"], args["ssh_key_type"] = true, "ed25519"
		}
		s.record(s.add("user", args), "uid", "group", "home", "shell", "comment")
	}
}

func (s *scenario) serviceTask() {
	state := oneOf(s, "started", "started", "stopped", "restarted")
	switch s.dice.IntN(8) {
	case 0, 1:
		name := s.unit()
		s.add("copy", object{"dest": "/lib/systemd/system/" + name + ".service", "content": s.unitFile(name)})
	case 2:
		s.add("systemd_service", s.maybe(30, object{"name": s.unit(), "masked": s.chance(30)}, object{"daemon_reload": true}))
	case 3, 4:
		s.add("systemd_service", s.maybe(50, object{"name": s.unit() + ".service", "enabled": s.chance(60)}, object{"state": state}))
	default:
		s.loop("service", s.maybe(40, object{"state": state}, object{"enabled": s.chance(60)}), "name", s.unit)
	}
}

// listing returns the tasks, one on each line.
func (s *scenario) listing() string {
	var text strings.Builder
	for _, task := range slices.Concat(s.tasks[:len(s.results)], s.handlers) {
		task = maps.Clone(task)
		name := task["name"]
		maps.DeleteFunc(task, func(key string, _ any) bool { return key == "name" || key == "register" || key == "ignore_errors" })
		line, _ := json.Marshal(task)
		fmt.Fprintf(&text, "%s %s\n", name, line)
	}
	return text.String()
}
