package apt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type debconf struct {
	name, question, kind string
	value                any
	unseen               bool
}

func (a *debconf) Declare(s *sdk.Spec) {
	s.Doc("Answers a question that a Debian package asks when it is configured, or shows its answers.")
	s.CheckMode()
	s.String(&a.name, "name", "The package.").Aliases("pkg").Required()
	s.String(&a.question, "question", "The question. Without it nothing changes, and current has all answers.").Aliases("selection", "setting")
	s.String(&a.kind, "vtype", "The answer's type. A password is never repeated in the result.").
		Choices("boolean", "error", "multiselect", "note", "password", "seen", "select", "string", "text", "title")
	s.Raw(&a.value, "value", "The answer; for multiselect it may be a list, whose order does not count.").Aliases("answer")
	s.Bool(&a.unseen, "unseen", "Leave the question marked as not yet asked.")
	s.Together("question", "vtype", "value")
	s.Returns("current", "The answer that was set, or else all the package's answers.")
	s.Returns("previous", "The answer that it replaced. For a new question, all the earlier answers.")
}

func (a *debconf) Run(h *sdk.Host, r *sdk.Result) error {
	list, isList := a.value.([]any)
	if a.kind == "multiselect" && slices.ContainsFunc(list, func(item any) bool { _, ok := item.(string); return !ok }) {
		return sdk.Errorf("Invalid value provided for 'multiselect': %v has an item that is not text", list).Fix("put each item in quotes")
	}
	answer := strings.TrimRight(a.answer(), "\r\n")
	if err := tool.OneLine("each of name, question and value", a.name+a.question+answer); err != nil {
		return err
	}
	shown, err := tool.Output(h, "debconf-show failed", tool.Query("debconf-show", "--", a.name))
	if err != nil {
		return err
	}
	if err := a.foresee(h); err != nil {
		return err
	}
	answers, seen := parseAnswers(shown)
	old, known := answers.At(a.question).(string)
	compared := old
	switch {
	case a.kind == "seen":
		compared = sdk.Sprintf("%v", slices.Contains(seen, a.question))
	case a.kind == "password" && known:
		get := tool.Scratch(tool.Command("debconf-communicate"))
		get.Stdin = &abi.Content{Data: "GET " + a.question + "\n"}
		reply, err := tool.Output(h, "debconf-communicate failed", get)
		if err != nil {
			return err
		}
		_, compared, _ = strings.Cut(strings.TrimSuffix(reply, "\n"), " ")
	case a.kind == "boolean":
		compared = strings.ToLower(old)
	case a.kind == "multiselect" && isList && known:
		answer, compared = strings.Join(choices(answer), ", "), strings.Join(choices(old), ", ")
	}
	r.Set("msg", "")
	if a.question == "" || known && compared == answer {
		r.Set("current", answers)
		return nil
	}
	set := tool.Command(append([]string{"debconf-set-selections"}, tool.Flag(a.unseen, "-u")...)...)
	set.Stdin = &abi.Content{Data: strings.Join([]string{a.name, a.question, a.kind, answer}, " ") + "\n"}
	set.Intent = "debconf-set-selections with " + sdk.Quote(a.name, a.question, a.kind) // the answer may be a secret of any type
	if err := tool.Apply(h, r, "debconf-set-selections failed", set); err != nil {
		return err
	}
	if err := foresee.Tell(h, abi.Foresee{Note: abi.DictOf(answerNote+a.question, a.name), Touches: []string{"/var/cache/debconf"}}); err != nil {
		return err
	}
	current := any(answer)
	if a.kind == "password" {
		current = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
	} else if a.kind == "multiselect" && isList && h.Check {
		if current = list; known {
			current = choices(answer)
		}
	}
	if known {
		answers = nil
	}
	answers.Set(a.question, old)
	r.Set("current", abi.DictOf(a.question, current))
	r.Set("previous", answers)
	if h.Diff {
		after := slices.Clone(answers)
		after.Set(a.question, current)
		r.Set("diff", abi.DictOf("before", answers, "after", after))
	}
	return nil
}

// answerNote, with a question, names the note of a plan that answers it.
const answerNote = "the answer to "

// foresee tells a plan what debconf-show does not know of its earlier answers.
func (a *debconf) foresee(h *sdk.Host) error {
	notes, err := foresee.Recall(h, answerNote)
	if err != nil || len(notes) == 0 {
		return err
	}
	return cmp.Or(foresee.Unknown(h, "current", "previous"), foresee.Depends(h, answerNote+a.question))
}

// answer returns the value as debconf stores it.
func (a *debconf) answer() string {
	text := func(v any) string {
		if on, ok := v.(bool); ok {
			return map[bool]string{true: "True", false: "False"}[on]
		}
		return sdk.Sprintf("%v", v)
	}
	switch list, isList := a.value.([]any); {
	case a.kind == "boolean" || a.kind == "seen":
		return strings.ToLower(text(a.value))
	case a.kind == "multiselect" && isList:
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = text(item)
		}
		return strings.Join(items, ", ")
	}
	return text(a.value)
}

// choices returns the items of a multiselect answer, whose order does not count.
func choices(answer string) []string {
	items := strings.Split(answer, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	slices.Sort(items)
	return items
}

// parseAnswers reads debconf-show, which puts a star before a question that was seen.
func parseAnswers(shown string) (answers abi.Dict, seen []string) {
	answers = abi.Dict{}
	for _, line := range tool.Lines(shown) {
		question, answer, _ := strings.Cut(strings.TrimLeft(line, "* "), ":")
		answers = append(answers, abi.Pair{Key: question, Value: strings.TrimSpace(answer)})
		seen = append(seen, tool.Flag(line[0] == '*', question)...)
	}
	return answers, seen
}
