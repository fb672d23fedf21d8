package abi

// The operations in this file are pure helpers. They answer at once, need no
// grant, and run many times faster than the same work would in a guest.

// Hash digests Data.
type Hash struct {
	Algorithm string // as Python's hashlib names it, such as sha256, sha3_512 or blake2b
	Data      string
	Outcome
	Hex string
}

// MessageName implements [Named].
func (*Hash) MessageName() string { return "hash" }

// Effect implements [Op].
func (*Hash) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Hash) Fields(f *Fields) {
	f.String("algorithm", &m.Algorithm)
	f.Data("data", &m.Data)
	f.Reply()
	f.String("hex", &m.Hex)
}

// Search looks for a Python regular expression in each of Texts. Flags go in
// the pattern, as in (?m).
type Search struct {
	Pattern  string
	Texts    []string
	Anchored bool   // only at a text's start, as re.match
	All      bool   // every match in a text, not only its first
	Template string // if set, expanded for each match, as re.sub would
	Outcome
	Matches []Match
}

// MessageName implements [Named].
func (*Search) MessageName() string { return "search" }

// Effect implements [Op].
func (*Search) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Search) Fields(f *Fields) {
	f.String("pattern", &m.Pattern)
	f.Strings("texts", &m.Texts)
	f.Bool("anchored", &m.Anchored)
	f.Bool("all", &m.All)
	f.String("template", &m.Template)
	f.Reply()
	Structs(f, "matches", &m.Matches)
}

// A Match is one find of a [Search].
type Match struct {
	Index      int      // of the text
	Start, End int      // in bytes
	Groups     []string // the whole match, then each group; "" for one that took no part
	Named      Dict     // the named groups; nil for one that took no part
	Expanded   string
}

// Fields implements [Message].
func (m *Match) Fields(f *Fields) {
	f.Int("index", &m.Index)
	f.Int("start", &m.Start)
	f.Int("end", &m.End)
	f.Strings("groups", &m.Groups)
	f.Dict("named", &m.Named)
	f.String("expanded", &m.Expanded)
}

// Replace is Python's re.subn.
type Replace struct {
	Pattern, Template string
	Text              string
	Limit             int // 0 for every match
	Outcome
	Replaced string
	Count    int
}

// MessageName implements [Named].
func (*Replace) MessageName() string { return "replace" }

// Effect implements [Op].
func (*Replace) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Replace) Fields(f *Fields) {
	f.String("pattern", &m.Pattern)
	f.String("template", &m.Template)
	f.Data("text", &m.Text)
	f.Int("limit", &m.Limit)
	f.Reply()
	f.Data("replaced", &m.Replaced)
	f.Int("count", &m.Count)
}

// The formats of [Parse] and [Format].
const (
	JSON = "json"
	YAML = "yaml"
	Text = "text" // for Format only: as Python's str prints the value
)

// Parse reads a JSON or YAML document.
type Parse struct {
	Format string
	Text   string
	Outcome
	Value any
}

// MessageName implements [Named].
func (*Parse) MessageName() string { return "parse" }

// Effect implements [Op].
func (*Parse) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Parse) Fields(f *Fields) {
	f.String("format", &m.Format)
	f.Data("text", &m.Text)
	f.Reply()
	f.Value("value", &m.Value)
}

// Format writes a value as JSON or YAML, as Python does.
type Format struct {
	Format   string
	Value    any
	Indent   int
	SortKeys bool
	Outcome
	Text string
}

// MessageName implements [Named].
func (*Format) MessageName() string { return "format" }

// Effect implements [Op].
func (*Format) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Format) Fields(f *Fields) {
	f.String("format", &m.Format)
	f.Value("value", &m.Value)
	f.Int("indent", &m.Indent)
	f.Bool("sort_keys", &m.SortKeys)
	f.Reply()
	f.String("text", &m.Text)
}

// Split cuts a command line into words, as Python's shlex.split.
type Split struct {
	Text string
	Outcome
	Words []string
}

// MessageName implements [Named].
func (*Split) MessageName() string { return "split" }

// Effect implements [Op].
func (*Split) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Split) Fields(f *Fields) {
	f.String("text", &m.Text)
	f.Reply()
	f.Strings("words", &m.Words)
}

// Recode converts text between encodings, which have Python's names. An empty
// name is UTF-8. What cannot be converted is an error.
type Recode struct {
	Data     string
	From, To string
	Outcome
	Recoded string
}

// MessageName implements [Named].
func (*Recode) MessageName() string { return "recode" }

// Effect implements [Op].
func (*Recode) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Recode) Fields(f *Fields) {
	f.Data("data", &m.Data)
	f.String("from", &m.From)
	f.String("to", &m.To)
	f.Reply()
	f.Data("recoded", &m.Recoded)
}
