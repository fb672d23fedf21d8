package edit

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type iniFile struct {
	textFile
	state, section, option      string
	value                       sdk.Optional[string]
	values                      []string
	rawConditions               []any
	conditions                  []condition
	create, follow, exclusive   bool
	bare, tight, loose, revived bool
}

// A condition is an option that a section must have, with one of the values, if any.
type condition struct {
	option string
	values []string
}

func (f *iniFile) Declare(s *sdk.Spec) {
	s.Doc("Sets or removes an option or a section of an INI file, and leaves the rest of it as it is.")
	s.CheckMode()
	s.Path(&f.path, "path", "The file.").Required().Aliases("dest")
	s.String(&f.state, "state", "Whether the option, or without one the section, must be there.").Default("present").Choices("absent", "present")
	s.String(&f.section, "section", "The section. Without it, the part before the first section.")
	s.List(&f.rawConditions, "section_has_values", "Chooses among sections of one name: a list of mappings, each with option, and value or values.")
	s.String(&f.option, "option", "The option's name.")
	sdk.Opt(s.String, &f.value, "value", "The option's value.")
	s.Strings(&f.values, "values", "Its values, each on a line of its own.")
	s.Bool(&f.exclusive, "exclusive", "The option's other values are removed. If false, only the given ones are added or removed.").Default(true)
	s.Bool(&f.bare, "allow_no_value", "An option may stand alone, without =.")
	s.Bool(&f.tight, "no_extra_spaces", "Write no spaces around =.")
	s.Bool(&f.loose, "ignore_spaces", "Leave a line that differs only in the spaces around =.")
	s.Bool(&f.revived, "modify_inactive_option", "A line that has the option commented out counts as the option's.").Default(true)
	s.Bool(&f.create, "create", "Make the file, and its directories, if it is missing.").Default(true)
	s.Bool(&f.follow, "follow", "If path is a link, write what it points to. If false, the file replaces the link.")
	s.Bool(&f.Backup, "backup", "Keep the old file beside the new one, under a name with the time in it.")
	f.Attrs.Declare(s)
	s.Exclusive("value", "values")
	s.Returns("backup_file", "The old file's copy, if one was made.")
}

func (f *iniFile) Run(h *sdk.Host, r *sdk.Result) error {
	if err := f.prepare(); err != nil {
		return err
	}
	var said string
	done, err := f.edit(h, r, func(old files.Text) (text, msg string, err error) {
		text, said, err = f.rewrite(old)
		return text, said, err
	})
	if err != nil {
		return err
	}
	if r.Set("msg", said); said == "" {
		r.Set("msg", "OK")
	}
	if f.was = strings.TrimPrefix(f.was, "\ufeff"); said == "" {
		f.now = f.was
	}
	r.Set("diff", f.textDiff(f.path+" (content)"))
	r.Set("path", f.path)
	files.Describe(r, done.Entry)
	if done.Backup != "" {
		r.Set("backup_file", done.Backup)
	}
	return nil
}

func (f *iniFile) prepare() error {
	f.encoding, f.NoFollow, f.Parents = defaultEncoding, !f.follow, &files.Attrs{}
	given := f.values
	if f.values = nil; f.value.Set {
		given = []string{f.value.Value}
	}
	for _, v := range given {
		if !slices.Contains(f.values, v) {
			f.values = append(f.values, v)
		}
	}
	if f.state == "present" && !f.bare && len(f.values) == 0 {
		return sdk.Errorf("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	}
	for _, raw := range f.rawConditions {
		d, _ := raw.(abi.Dict)
		c := condition{option: files.Str(d.At("option"))}
		values, _ := d.At("values").([]any)
		if v := d.At("value"); v != nil {
			values = append(values, v)
		}
		for _, v := range values {
			c.values = append(c.values, files.Str(v))
		}
		if d.At("option") == nil || slices.ContainsFunc(d, func(p abi.Pair) bool { return p.Key != "option" && p.Key != "value" && p.Key != "values" }) {
			return sdk.Errorf("section_has_values cannot hold %v", raw).Fix("give each item option, and value or values")
		}
		f.conditions = append(f.conditions, c)
	}
	return nil
}

func (f *iniFile) rewrite(old files.Text) (text, msg string, err error) {
	if !old.Exists && !f.create {
		return "", "", f.missing("Destination", createRemedy)
	}
	text = strings.TrimPrefix(old.Data, "\ufeff")
	all := lines(terminated(text))
	from, to, found := f.locate(all)
	var section []string
	switch {
	case !found && f.state == "present":
		if first := slices.IndexFunc(all, isHeading); f.section == "" && first >= 0 {
			from, to = first, first
		}
		section, msg = f.newSection()
	case !found:
	case f.state == "present":
		section, msg = f.set(slices.Clone(all[from:to]))
	default:
		section, msg = f.unset(slices.Clone(all[from:to]))
	}
	if msg == "" && text != "" && !strings.HasSuffix(text, "\n") {
		msg = "OK" // the missing newline alone is a change
	}
	return strings.Join(slices.Concat(all[:from], section, all[to:]), ""), msg, nil
}

// locate returns the lines of the section, with its heading; or else the end.
func (f *iniFile) locate(lines []string) (from, to int, found bool) {
	named := f.section == ""
	for to = 0; to <= len(lines); to++ {
		if to < len(lines) && !isHeading(lines[to]) {
			continue
		}
		if named && f.satisfied(lines[from:to]) {
			return from, to, true
		}
		if to < len(lines) {
			rest, ok := strings.CutPrefix(strings.TrimSpace(lines[to][1:]), strings.TrimSpace(f.section))
			from, named = to, f.section != "" && ok && strings.HasPrefix(strings.TrimSpace(rest), "]")
		}
	}
	return len(lines), len(lines), false
}

func isHeading(line string) bool { return strings.HasPrefix(line, "[") }

func (f *iniFile) satisfied(section []string) bool {
	for _, c := range f.conditions {
		if !slices.ContainsFunc(section, func(line string) bool {
			s, ok := parseSetting(line, c.option)
			return ok && (len(c.values) == 0 || slices.Contains(c.values, s.value))
		}) {
			return false
		}
	}
	return true
}

// A setting is a line that has an option.
type setting struct {
	value    string
	disabled bool
}

func parseSetting(line, option string) (s setting, ok bool) {
	const blanks = " \t"
	line = strings.TrimLeft(strings.TrimSuffix(line, "\n"), blanks)
	if s.disabled = !strings.HasPrefix(line, option) && line != "" && strings.ContainsAny(line[:1], "#;"); s.disabled {
		line = strings.TrimLeft(line[1:], blanks)
	}
	rest, ok := strings.CutPrefix(line, option)
	value, assigned := strings.CutPrefix(strings.TrimLeft(rest, blanks), "=")
	s.value = strings.TrimLeft(value, blanks)
	return s, ok && (assigned || value == "")
}

func (f *iniFile) format(option, value string) string {
	if f.tight {
		return option + "=" + value + "\n"
	}
	return option + " = " + value + "\n"
}

// assignments returns the lines that give option its values.
func (f *iniFile) assignments(option string, values []string) (lines []string) {
	if len(values) == 0 && f.bare {
		return []string{option + "\n"}
	}
	for _, v := range values {
		lines = append(lines, f.format(option, v))
	}
	return lines
}

func (f *iniFile) newSection() (lines []string, msg string) {
	if f.section != "" {
		lines = []string{"[" + f.section + "]\n"}
	}
	values := slices.Clone(f.values)
	for _, c := range f.conditions {
		if c.option != f.option {
			lines = append(lines, f.assignments(c.option, c.values)...)
			continue
		}
		for _, v := range c.values {
			if !f.exclusive && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	if f.option == "" {
		return lines, "only section added"
	}
	return append(lines, f.assignments(f.option, values)...), "section and option added"
}

// set gives the option its values. Lines that have a wanted value keep their
// places; the option's other lines take the values that are left, or go.
func (f *iniFile) set(section []string) (lines []string, msg string) {
	if f.option == "" {
		return section, ""
	}
	update := func(i int, line string) {
		was, _ := parseSetting(section[i], f.option)
		is, _ := parseSetting(line, f.option)
		if section[i] != line && (!f.loose || was != is || line == "") {
			section[i], msg = line, "option changed"
		}
	}
	missing, alone := slices.Clone(f.values), len(f.values) == 0
	var others []int
	for i, line := range section {
		s, ok := parseSetting(line, f.option)
		switch wanted := slices.Index(missing, s.value); {
		case !ok || s.disabled && !f.revived:
		case alone:
			update(i, f.option+"\n")
			return section, msg
		case wanted < 0:
			others = append(others, i)
		case s.value == "" && f.bare:
			update(i, f.option+"\n")
			missing = slices.Delete(missing, wanted, wanted+1)
		default:
			update(i, f.format(f.option, s.value))
			missing = slices.Delete(missing, wanted, wanted+1)
		}
	}
	for _, i := range others {
		switch {
		case !f.exclusive || f.bare:
		case len(missing) > 0:
			update(i, f.format(f.option, missing[0]))
			missing = missing[1:]
		default:
			update(i, "")
		}
	}
	if len(missing) == 0 && !alone {
		return section, msg
	}
	end := len(section)
	for end > 0 && isRemark(section[end-1]) {
		end--
	}
	return slices.Insert(section, end, f.assignments(f.option, missing)...), "option added"
}

// isRemark reports whether a line is blank or a comment.
func isRemark(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return line == "" || strings.ContainsAny(line[:1], "#;\n")
}

func (f *iniFile) unset(section []string) (lines []string, msg string) {
	if f.option == "" {
		return nil, "section removed"
	}
	lines = slices.DeleteFunc(section, func(line string) bool {
		s, ok := parseSetting(line, f.option)
		return ok && !s.disabled && (f.exclusive || slices.Contains(f.values, s.value))
	})
	if len(lines) < len(section) {
		msg = "option changed"
	}
	return lines, msg
}
