package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// loadVars asks the play's prompts, and reads the vars_files that need no host.
func (p *play) loadVars(ctx context.Context) error {
	p.common = vars.Stack{}.With(p.written.Vars)
	var answers vars.Layer
	for _, question := range p.written.Prompts {
		if _, given := p.run.project.ExtraVars.Find(question.Name); given {
			continue
		}
		ctx := secret.Watch(ctx)
		answer, err := p.ask(ctx, question)
		if err != nil {
			return problem.Locate(question.Pos, err)
		}
		if secret.Touched(ctx) {
			answer = lang.Secret(answer)
		}
		answers.Put(question.Name, vars.Var{Value: answer, Pos: question.Pos})
	}
	p.given = p.common.With(answers)

	p.hostlyFiles = slices.ContainsFunc(p.written.VarsFiles, func(f playbook.VarsFile) bool { return !lang.Constant(lang.List(f.Names)) })
	var err error
	p.common, err = p.readVarsFiles(ctx, nil, nil)
	return err
}

// readVarsFiles returns the play's variables for a host. A file whose name needs
// a variable that is not defined yet is left out until the host has its facts. In
// YAML, so is one that does not exist.
func (p *play) readVarsFiles(ctx context.Context, b *batch, h *host) (vars.Stack, error) {
	stack := p.given
	for _, file := range p.written.VarsFiles {
		scope, err := p.scope(p.top, b, h, stack)
		if err != nil {
			return nil, err
		}
		if p.dialect.NarrowVarsFiles {
			if scope.PlayRoles = nil; h != nil {
				scope.Host = h.FactsOnly()
			}
		}
		path, err := p.findVarsFile(task.Evaluator{Context: ctx, Lang: p.run.project.Lang, Scope: scope, Pos: file.Pos}, file)
		_, missing := errors.AsType[missingVarsFile](err)
		switch {
		case err == nil:
		case h == nil && !lang.Constant(lang.List(file.Names)):
			continue
		case lang.IsUndefined(err) && !h.Facts().Gathered():
			continue
		case missing && p.dialect.OptionalVarsFiles:
			if _, again := p.missingFiles.LoadOrStore(err.Error(), true); !again {
				p.run.warn(err.Error())
			}
			continue
		default:
			return nil, err
		}
		layer, err := p.run.project.Reader.PlayVars(path)
		if err != nil {
			return nil, err
		}
		stack = stack.With(layer)
	}
	return stack, nil
}

// A missingVarsFile holds the names that were tried.
type missingVarsFile string

func (names missingVarsFile) Error() string { return "vars file " + string(names) + " was not found" }

func (p *play) findVarsFile(e task.Evaluator, file playbook.VarsFile) (string, error) {
	var tried []string
	for _, written := range file.Names {
		for _, name := range e.Texts("vars_files", written) {
			if path, err := lookup.Find([]string{p.written.Dir}, "vars", name); err == nil {
				return path, nil
			}
			tried = append(tried, name)
		}
		if e.Err != nil {
			return "", e.Err
		}
	}
	return "", problem.At(file.Pos, "%w", missingVarsFile(strings.Join(tried, " or "))).
		Fix("a relative name is looked for in %s and its vars folder", p.written.Dir)
}

// ask returns the value of a vars_prompt entry.
func (p *play) ask(ctx context.Context, q playbook.Prompt) (any, error) {
	e := p.evaluator(ctx, p.top)
	question, fallback := e.Text("prompt", q.Text, q.Name), e.Value(q.Default)
	if fallback != nil {
		question += " [" + e.Text("default", fallback, "") + "]"
	}
	if e.Err != nil {
		return nil, e.Err
	}

	answer, err := p.answer(ctx, question, q)
	switch {
	case errors.Is(err, prompt.ErrNoTerminal):
		p.run.warn("Not prompting as we are not in interactive mode")
		if fallback == nil {
			// Only a task that needs the answer has to fail.
			missing := problem.At(q.Pos, "nobody answered the prompt for %s", q.Name).Fix("pass it with -e, or give a default")
			return lang.Deferred(func() (any, error) { return nil, missing }), nil
		}
	case err != nil:
		return nil, err
	}
	answer = cmp.Or(answer, e.Text("default", fallback, ""))
	if q.Encrypt == nil {
		return answer, nil
	}
	e.Scope = vars.Layer{
		"answer": {Value: answer}, "scheme": {Value: e.Value(q.Encrypt)},
		"salt": {Value: e.Value(q.Salt)}, "size": {Value: e.Value(q.SaltSize)},
	}
	return e.Value(p.run.project.Lang.Expression("answer | password_hash(scheme, salt=salt, salt_size=size)", lang.Jinja, q.Pos)), e.Err
}

// answer returns what the operator says to a prompt. A resumed run has the answer
// already, unless it is private and the journal is of version 1.
func (p *play) answer(ctx context.Context, question string, q playbook.Prompt) (string, error) {
	said, err := outside.Input(ctx, "prompt", q.Name, func() (any, error) {
		answer, err := p.askTwice(question, q)
		if errors.Is(err, prompt.ErrNoTerminal) {
			return nil, nil
		}
		if q.Private && answer != "" {
			p.run.project.Reader.Secrets().Add(answer)
			secret.Touch(ctx)
		}
		return answer, err
	})
	if err != nil {
		return "", err
	}
	answer, answered := said.(string)
	before, _ := outside.Input(secret.Watch(ctx), "answered", q.Name, func() (any, error) { return answered, nil })
	switch {
	case answered:
		return answer, nil
	case before == true:
		return "", problem.New("the run had an answer for %s, which is private and was not kept", q.Name).Fix("resume it on a terminal, or pass it with -e")
	}
	return "", prompt.ErrNoTerminal
}

func (p *play) askTwice(question string, q playbook.Prompt) (string, error) {
	ctx, operator := p.run.runner.Stopping, p.run.world
	for {
		answer, err := operator.Ask(ctx, question+": ", !q.Private)
		if err != nil || !q.Confirm {
			return answer, err
		}
		again, err := operator.Ask(ctx, "confirm "+question+": ", !q.Private)
		if err != nil || again == answer {
			return answer, err
		}
		p.run.warn("The answers do not match")
	}
}
