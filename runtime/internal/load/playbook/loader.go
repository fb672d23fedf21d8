package playbook

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// The limits of one load. Imports multiply, so a few small files can ask for
// more tasks than any machine holds.
const (
	maxTasks    = 500_000 // DebOps, the largest that we know, has over 100,000
	maxImports  = 100     // one inside another
	maxProblems = 200
)

// Options are what a [Loader] works with.
type Options struct {
	Reader    *source.Reader
	Lang      *lang.Engine
	Library   lang.Library // for the lookups of with_*
	Actions   Actions
	Settings  *config.Settings
	ExtraVars vars.Stack
	// Rejected holds the actions that no task may name, and where that is said.
	Rejected map[string]problem.Pos
	// CheckStrategy, if set, says why a play cannot name a strategy.
	CheckStrategy func(name string) error
	Installed     Installed
	// Matches, if set, reports whether a pattern has a host in the run. Partial says
	// that the operator picks the tasks. A fault that no host may meet only warns.
	Matches func(pattern string) bool
	Partial bool
	// Survey, if set, is given every fault, and a load returns what it could read
	// all the same. An included file is then judged as strictly as any other.
	Survey func(error)
	Warn   func(string)
}

// Installed is Ansible's content on this machine. A loader finds collections in it, and
// tells it of the folders that bring more.
type Installed interface {
	// HasCore reports whether ansible-core is there.
	HasCore() bool
	// Collection returns a collection's folder, and RuntimeFile its meta/runtime.yml, or "".
	Collection(name string) string
	RuntimeFile(collection string) string
	// AddCollections takes a playbook's folder.
	AddCollections(dir string)
	// AddPlugins takes a playbook's folder or a role's.
	AddPlugins(dir string)
}

// A Loader reads playbooks, and what they include as they run. Goroutines may
// share it.
type Loader struct {
	Options
	tagFilter func() *TagFilter // made at the first load, since a resume changes the settings before it

	mu       sync.Mutex
	included map[includeKey]*Included
	warned   sync.Map
}

// NewLoader returns a Loader.
func NewLoader(o Options) *Loader {
	tags := sync.OnceValue(func() *TagFilter { return NewTagFilter(o.Settings.Tags, o.Settings.SkipTags) })
	return &Loader{Options: o, tagFilter: tags, included: map[includeKey]*Included{}}
}

// A Context is where in a run an include was met.
type Context struct {
	Play     *Play
	Role     *Role // nil outside one
	Handlers bool
	// Vars are those of the blocks and includes around it, for names of imports.
	Vars     vars.Stack
	RoleVars vars.Stack // of Role, and the roles around it
}

// Included is what an include brings in. Handlers and Roles are those that its
// tasks import, for the play to adopt.
type Included struct {
	Tasks, Handlers []*Task
	Roles           []*Role
}

// A RoleRef names a role, and which of its files to use in place of main.
type RoleRef struct {
	Name                                            string
	TasksFrom, VarsFrom, DefaultsFrom, HandlersFrom string
	AllowDuplicates, Validate                       bool
	Pos                                             problem.Pos
}

// Problems is every fault that one load found, in the order that it met them.
type Problems []error

func (p Problems) Error() string   { return errors.Join(p...).Error() }
func (p Problems) Unwrap() []error { return p }

// Missing reports whether the first fault is a file or a role that does not
// exist, which Ansible tells from a playbook that it cannot parse.
func (p Problems) Missing() bool { return errors.Is(p[0], fs.ErrNotExist) }

// Playbook loads the playbook at path, or one of a collection by its full name.
// If the file exists, the error is [Problems].
func (l *Loader) Playbook(ctx context.Context, path string) (*Playbook, error) {
	b := l.newBuilder(ctx)
	file, collection, err := b.findPlaybook(path, ".")
	if err != nil {
		return nil, err
	}
	b.root = filepath.Dir(file)
	l.Installed.AddCollections(b.root)
	book := &Playbook{Path: path, TOML: source.IsTOML(file)}
	book.Plays = b.playbook(file, problem.Pos{}, imported{collection: collection})
	if err := b.err(); err != nil {
		return nil, err
	}
	return book, nil
}

// FindTasks returns the path of the task file that an include names.
func (l *Loader) FindTasks(name string, include *Task, in Context) (string, error) {
	return findTasks(name, include.Pos, false, place{play: in.Play, role: in.Role, handlers: in.Handlers, via: include.Action.Via})
}

// Tasks loads the file at path, which include_tasks gave as name. While the file is
// unchanged, it returns the same Included for the same place.
func (l *Loader) Tasks(ctx context.Context, name, path string, in Context) (*Included, error) {
	node, err := l.Reader.File(path)
	if err != nil {
		return nil, err
	}
	via := filepath.Dir(name)
	return l.include(ctx, includeKey{file: node, via: via}, in, func(b *builder, at place) []*Task {
		at.via = via
		return b.taskFile(path, problem.Pos{}, at)
	})
}

// Role loads a role for include_role. Its Tasks are the one block of the role.
func (l *Loader) Role(ctx context.Context, ref RoleRef, in Context) (*Included, error) {
	return l.include(ctx, includeKey{ref: ref}, in, func(b *builder, at place) []*Task {
		tasks, handlers := b.useRole(roleUse{RoleRef: ref, included: true}, at)
		b.handlers = append(b.handlers, handlers...)
		return tasks
	})
}

type includeKey struct {
	file     *source.Node
	via      string
	ref      RoleRef
	play     *Play
	role     *Role
	handlers bool
	names    string // what templated names of imports came to
}

func (l *Loader) include(ctx context.Context, key includeKey, in Context, load func(*builder, place) []*Task) (*Included, error) {
	key.play, key.role, key.handlers = in.Play, in.Role, in.Handlers
	l.mu.Lock()
	found := l.included[key]
	l.mu.Unlock()
	if found != nil {
		return found, nil
	}

	b := l.newBuilder(ctx)
	b.root = in.Play.Dir
	at := place{play: in.Play, role: in.Role, handlers: in.Handlers, vars: in.Vars, roleVars: in.RoleVars, dynamic: true, collections: in.Play.Collections}
	if in.Role != nil {
		at.roles = []*Role{in.Role}
		at.collections = b.roleCollections(in.Role, b.roleMeta(in.Role.Path))
	}
	tasks := load(b, at)
	if err := b.err(); err != nil {
		return nil, err
	}

	key.names = strings.Join(b.evaluated, "\x00")
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.included[key] == nil {
		l.included[key] = &Included{Tasks: tasks, Handlers: lastUses(b.handlers), Roles: b.roles}
	}
	return l.included[key], nil
}

// A builder does one load. It goes on past a fault, to find the others.
type builder struct {
	*Loader
	ctx  context.Context
	root string // what messages give paths from

	problems Problems
	seen     map[string]bool
	faults   int // with the repeated ones
	tasks    int

	// What the current play's import_role tasks have brought in.
	roles    []*Role
	handlers []*Task

	mayHaveEnded bool    // an earlier task may take hosts out of the current play
	postponed    []error // see [builder.postpone]

	evaluated []string
	// listed and imported are what static names see of the play's roles so far.
	listed, imported exposure

	shared map[dependenciesKey]*dependencies
	// pathBound counts what was loaded that depends on which roles led to it.
	pathBound int
}

func (l *Loader) newBuilder(ctx context.Context) *builder {
	return &builder{Loader: l, ctx: ctx, seen: map[string]bool{}, shared: map[dependenciesKey]*dependencies{}}
}

// A place is what surrounds the tasks being loaded.
type place struct {
	play        *Play
	role        *Role
	roles       []*Role  // role, and those that led to it
	files       []string // being imported, from the outermost
	via         string   // the folder as written in the include or import of this file, if any
	around      []*Task  // blocks, roles and imports, from the outermost
	vars        vars.Stack
	roleVars    vars.Stack // of the roles around the include that led here
	collections []string
	handlers    bool
	notified    bool // each task here is a handler of its own, not a part of one
	dynamic     bool // in something that was included
	handled     bool // a failure here is rescued or ignored
	conditional bool // perhaps no host gets here
}

// inside returns the place of a block's tasks.
func (at place) inside(t *Task) place {
	at.around = extend(at.around, t)
	at.vars = at.vars.With(t.Vars)
	at.collections = slices.Concat(t.Collections, at.collections)
	at.handled = at.handled || mayBeTrue(t.IgnoreErrors)
	at.conditional = at.conditional || len(t.When) > 0 || t.Loop != nil
	return at
}

// amongHandlers returns the place of handlers, which perhaps nothing notifies.
func (at place) amongHandlers() place {
	at.handlers, at.notified, at.conditional = true, true, true
	return at
}

// extend appends without disturbing others who hold list.
func extend[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// report records a fault once, however often its file is imported.
func (b *builder) report(pos problem.Pos, err error) {
	if err == nil || len(b.problems) > maxProblems && b.Survey == nil {
		return
	}
	if many, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range many.Unwrap() {
			b.report(pos, err)
		}
		return
	}
	b.faults++
	err = problem.Locate(pos, err)
	if text := err.Error(); !b.seen[text] {
		b.seen[text] = true
		b.problems = append(b.problems, err)
	}
	if len(b.problems) == maxProblems && b.Survey == nil {
		b.problems = append(b.problems, problem.New("stopped looking after %d problems", maxProblems))
	}
}

func (b *builder) add(p *problem.Problem) { b.report(p.Pos, p) }

// needless reports what Ansible accepts and then ignores. YAML that runs there
// must run here, but TOML has no such past.
func (b *builder) needless(syntax lang.Syntax, p *problem.Problem) {
	if syntax == lang.Expr {
		b.add(p)
	} else {
		b.warn(p.Error())
	}
}

func (b *builder) warn(text string) {
	if _, again := b.warned.LoadOrStore(text, true); !again {
		b.Warn(text)
	}
}

// spend counts one more task, and reports whether the load may go on.
func (b *builder) spend(pos problem.Pos) bool {
	if b.tasks++; b.tasks == maxTasks+1 {
		b.add(problem.At(pos, "imports and roles come to more than %d tasks", maxTasks).
			Fix("use include_tasks or include_role for what is repeated"))
	}
	return b.tasks <= maxTasks && b.ctx.Err() == nil
}

func (b *builder) err() error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	if b.Survey == nil && len(b.problems) > 0 {
		return b.problems
	}
	for _, err := range b.problems {
		b.Survey(err)
	}
	return nil
}

// cycle reports whether entering file would go round in a circle. One that links
// disguise ends at the limit.
func (b *builder) cycle(files []string, file string, pos problem.Pos) bool {
	start := slices.Index(files, file)
	if start < 0 && len(files) < maxImports {
		return false
	} else if start < 0 {
		b.add(problem.At(pos, "imports and dependencies nest more than %d deep here", maxImports).Fix("look for a link that makes a file import itself"))
		return true
	}
	var names []string
	for _, f := range extend(files[start:], file) {
		names = append(names, relative(b.root, f))
	}
	b.add(problem.At(pos, "these files import each other: %s", strings.Join(names, " -> ")).
		Fix("remove one import; to repeat tasks, use include_tasks with a when that ends it"))
	return true
}
