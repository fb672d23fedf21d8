package lang

import (
	"strconv"

	"github.com/drover-run/drover/internal/value"
)

// An output collects what a template, a macro or a block prints. If that is one
// value, it keeps its type. Otherwise it is text, kept at the end of [run.text].
type output struct {
	start int // in run.text
	count int
	first any
	// late are the boxes printed. As in Ansible, each shows as it is at the end.
	late  []lateBox
	muted bool // after extends, a template's own text is dropped
}

type lateBox struct {
	offset int
	box    *box
}

// capture returns what f prints.
func (r *run) capture(f func() error) (any, error) {
	outer := r.out
	r.out = output{start: len(r.text)}
	var v any
	err := f()
	if err == nil {
		v, err = r.printed()
	}
	r.text, r.out = r.text[:r.out.start], outer
	return v, err
}

func (r *run) printed() (any, error) {
	if r.out.count <= 1 {
		return r.out.first, nil
	}
	text := string(r.text[r.out.start:])
	if r.out.late == nil {
		return text, nil
	}
	r.text = r.text[:r.out.start]
	done := 0
	for _, late := range r.out.late {
		r.text, done = append(r.text, text[done:late.offset]...), late.offset
		if err := r.appendText(late.box.v); err != nil {
			return nil, err
		}
	}
	return string(r.text[r.out.start:]) + text[done:], nil
}

// print adds the resolved value v to the output. None does not count.
func (r *run) print(v any) error {
	if v == nil || r.out.muted {
		return nil
	}
	if isMissing(v) {
		return needed(v)
	}
	switch r.out.count++; r.out.count {
	case 1:
		r.out.first = v
		return nil
	case 2:
		if err := r.appendText(r.out.first); err != nil {
			return err
		}
	}
	return r.appendText(v)
}

func (r *run) appendText(v any) error {
	switch v := Plain(v).(type) {
	case omit:
	case string:
		r.text = append(r.text, v...)
	case int:
		r.text = strconv.AppendInt(r.text, int64(v), 10)
	case *box:
		r.out.late = append(r.out.late, lateBox{len(r.text) - r.out.start, v})
	case *module:
		if v.printed != nil {
			return r.appendText(v.printed)
		}
	default:
		plain, err := r.force(v, forText)
		if err != nil {
			return err
		}
		text, err := value.Text(plain)
		if err != nil {
			return err
		}
		r.text = append(r.text, text...)
	}
	if len(r.text) > value.MaxText {
		return value.ErrTooMuchText
	}
	return nil
}
