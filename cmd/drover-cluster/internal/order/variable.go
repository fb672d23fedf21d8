package order

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// A Variable is one that a caller may set, with its rules. Callers and workers check a launch by the same.
type Variable struct {
	// Type is one of [Types]. With none, any value will do.
	Type string `json:"type,omitempty"`
	// Choices are the values that it may have, or for a list, that each item may.
	Choices     []Value `json:"choices,omitempty"`
	Default     Value   `json:"default,omitempty"`
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitempty"` // and not empty
	Secret      bool    `json:"secret,omitempty"`   // only a string can be
}

// A NamedVariable is a Variable of a Job.
type NamedVariable struct {
	Name string `json:"name"`
	Variable
}

// forms say how a value of each type is typed.
var forms = map[string]string{
	String:  "text, which in JSON has quotes",
	Integer: "a whole number, such as 3",
	Number:  "a number, such as 1.5",
	Boolean: "yes or no",
	List:    "items with commas between, or a JSON list",
	Dict:    "a JSON object",
}

var booleans = map[string]string{
	"true": "true", "yes": "true", "y": "true", "on": "true", "1": "true",
	"false": "false", "no": "false", "n": "false", "off": "false", "0": "false",
}

// Parse returns a value as the variable's type has it, if the rules permit it. A string may spell a
// value of any type, as it was typed. No error quotes the value, which may be a secret in the wrong place.
func (v NamedVariable) Parse(given Value) (Value, error) {
	if given.Type() == String {
		given = v.spelt(strings.TrimSpace(given.String()), given)
	}
	if !given.Is(v.Type) {
		return nil, problem.New("the variable %s is not of the type %s", v.Name, v.Type).Fix("give %s", forms[v.Type])
	}
	if v.Required && slices.ContainsFunc([]Value{Value(`null`), Value(`""`), Value(`[]`)}, given.equal) {
		return nil, problem.New("the variable %s is required, and is empty", v.Name).Fix("give it with %s", v.Usage())
	}
	switch {
	case len(v.Choices) == 0:
		return given, nil
	case v.Type != List:
		return v.choose(given)
	}
	var items []Value
	err := json.Unmarshal(given, &items)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = v.choose(items[i])
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(items)
}

// spelt reads text as the variable's type. Where that is text itself, it returns whole.
func (v NamedVariable) spelt(text string, whole Value) Value {
	switch {
	case v.Type == "" || v.Type == String:
		return whole
	case v.Type == Boolean:
		return Value(booleans[strings.ToLower(text)])
	case v.Type != List || strings.HasPrefix(text, "["):
		return Value(text)
	}
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	list, _ := json.Marshal(items) // no string fails
	return list
}

func (v NamedVariable) choose(given Value) (Value, error) {
	i := slices.IndexFunc(v.Choices, given.equal)
	if i < 0 && v.Type == List && given.Type() == String { // an item between commas has no type of its own
		i = slices.IndexFunc(v.Choices, func(choice Value) bool { return choice.String() == given.String() })
	}
	if i < 0 {
		return nil, problem.New("the variable %s is not among its choices", v.Name).Fix("choose from %s", v.ChoicesText())
	}
	return v.Choices[i], nil
}

// ChoicesText lists the choices as one would type them.
func (v NamedVariable) ChoicesText() string {
	var texts []string
	for _, choice := range v.Choices {
		texts = append(texts, choice.String())
	}
	return strings.Join(texts, ", ")
}

// Usage returns the flag that sets the variable.
func (v NamedVariable) Usage() string {
	if v.Secret {
		return "--secret " + v.Name
	}
	return "-e " + v.Name + "=VALUE"
}

// NotSecret is the error for a variable that was given as a secret, and is none.
func (v NamedVariable) NotSecret() error {
	return problem.New("the variable %s is not a secret of the job, so the history would show it", v.Name).
		Fix("give it with %s, or have the job declare it with secret = true", v.Usage())
}
