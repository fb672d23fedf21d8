package abi

// The operations in this file are pure helpers. They answer at once, need no
// grant, and run many times faster than the same work would in a guest.

// Hash digests Data.
//
//abi:helper
type Hash struct {
	Algorithm string // as Python's hashlib names it, such as sha256, sha3_512 or blake2b
	Data      string `abi:",bytes"`
	Outcome
	Hex string
}

// Search looks for a Python regular expression in each of Texts. Flags go in
// the pattern, as in (?m).
//
//abi:helper
type Search struct {
	Pattern  string
	Texts    []string
	Anchored bool   // only at a text's start, as re.match
	All      bool   // every match in a text, not only its first
	Template string // if set, expanded for each match, as re.sub would
	Spans    bool   // copy no text: Groups is empty, and Named has each group's start and end
	Outcome
	Matches []Match
}

// A Match is one find of a [Search].
type Match struct {
	Index      int      // of the text
	Start, End int      // in bytes
	Groups     []string // the whole match, then each group; "" for one that took no part
	Named      Dict     // the named groups; nil for one that took no part
	Expanded   string
}

// Replace is Python's re.subn.
//
//abi:helper
type Replace struct {
	Pattern, Template string
	Text              string `abi:",bytes"`
	Limit             int    // 0 for every match
	Outcome
	Replaced string `abi:",bytes"`
	Count    int
}

// The formats of [Parse] and [Format].
const (
	JSON = "json"
	YAML = "yaml"
	Text = "text" // for Format only: as Python's str prints the value
)

// Parse reads a JSON or YAML document.
//
//abi:helper
type Parse struct {
	Format string // [JSON] or [YAML]
	Text   string `abi:",bytes"`
	Outcome
	Value any
}

// Format writes a value as JSON or YAML, as Python does.
//
//abi:helper
type Format struct {
	Format   string // [JSON], [YAML], or [Text], as Python prints it
	Value    any
	Indent   int
	SortKeys bool
	Outcome
	Text string
}

// Split cuts a command line into words, as Python's shlex.split.
//
//abi:helper
type Split struct {
	Text string
	Outcome
	Words []string
}

// Recode converts text between encodings, which have Python's names. An empty
// name is UTF-8. What cannot be converted is an error.
//
//abi:helper
type Recode struct {
	Data     string `abi:",bytes"`
	From, To string
	Outcome
	Recoded string `abi:",bytes"`
}
