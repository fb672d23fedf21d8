package config

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// rules returns what a caller may know of a job.
func (f *File) rules(name string) *order.Job {
	job := f.Jobs[name]
	rules := &order.Job{Name: name, Description: job.Description, Playbook: job.Playbook, Inventory: job.Inventory, Slices: job.Slices, Allow: job.Allow}
	if job.Approval != nil {
		rules.Approval = job.Approval.Of
	}
	for _, name := range job.Vars {
		rules.Variables = append(rules.Variables, order.NamedVariable{Name: name})
	}
	for _, name := range job.declared {
		rules.Variables = append(rules.Variables, order.NamedVariable{Name: name, Variable: *job.Variables[name]})
	}
	return rules
}

// noteOrder keeps the order of each job's variables, which a map forgets.
func (f *File) noteOrder(keys []toml.Key) {
	for _, key := range keys {
		if len(key) >= 4 && strings.EqualFold(key[0], "jobs") && strings.EqualFold(key[2], "variables") {
			if job := f.Jobs[key[1]]; job != nil && job.Variables[key[3]] != nil && !slices.Contains(job.declared, key[3]) {
				job.declared = append(job.declared, key[3])
			}
		}
	}
}

// Inputs are a launch's variables, as its run gets them.
type Inputs struct {
	Vars    map[string]json.RawMessage
	Secrets map[string]string
}

// Inputs checks the options and variables of a launch that [File.Permit] has passed, and opens its
// secrets. Signer is the fingerprint of the key that signed it.
func (f *File) Inputs(cluster order.Cluster, signer string, l *order.Launch) (in Inputs, err error) {
	rules := f.rules(l.Job)
	if in.Vars, err = rules.Check(l); err != nil {
		return Inputs{}, err
	}
	in.Secrets = map[string]string{}
	for _, v := range rules.Variables {
		sealed, given := l.Secrets[v.Name]
		if !given {
			continue
		}
		seal := order.Seal{Cluster: cluster, Job: l.Job, Variable: v.Name, Signer: signer, WorkersKey: f.key.Public}
		secret, err := seal.Open(sealed, f.key.Identity)
		if err != nil {
			return Inputs{}, err
		}
		if secret, err = v.Parse(secret); err != nil {
			return Inputs{}, err
		}
		in.Secrets[v.Name] = secret.String()
	}
	return in, nil
}

func (c *checker) options(key string, job *Job) {
	for i, given := range job.Allow {
		if job.Allow[i] = strings.ReplaceAll(strings.ToLower(given), "-", "_"); !slices.Contains(order.Options, job.Allow[i]) {
			c.fault(key+".allow", "%q is no option that a job can allow", given).Fix("choose from %q", order.Options)
		}
	}
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (c *checker) variable(key, name string, v *order.Variable) {
	if !variableName.MatchString(name) {
		c.fault(key, "this cannot be a variable's name").Fix("use letters, digits and _, and do not begin with a digit")
	}
	if v.Type = strings.ToLower(v.Type); v.Type != "" && !slices.Contains(order.Types, v.Type) {
		c.fault(key+".type", "%q is no type", v.Type).Fix("choose from %q", order.Types)
		return
	}
	if v.Secret {
		c.secret(key, v)
		return
	}
	if v.Choices != nil && len(v.Choices) == 0 {
		c.fault(key+".choices", "there is nothing to choose").Fix("list the values, or remove it")
	}
	// Without this, "-e debug=false" would be text, which is true, beside a default of false.
	v.Type = cmp.Or(v.Type, typeOf(v))
	for _, choice := range v.Choices {
		if v.Type != order.List && !choice.Is(v.Type) {
			c.fault(key+".choices", "%s is not of the type %s", []byte(choice), v.Type).Fix("write text in quotes, and numbers and booleans without")
			return
		}
	}
	if v.Default == nil {
		return
	}
	if !v.Default.Is(v.Type) {
		c.fault(key+".default", "it is not of the type %s", v.Type).Fix("write text in quotes, and numbers and booleans without")
	} else if parsed, err := (order.NamedVariable{Name: name, Variable: *v}).Parse(v.Default); err != nil {
		c.report(key+".default", err)
	} else {
		v.Default = parsed
	}
}

// typeOf returns the type that a variable's default and choices imply, or "".
func typeOf(v *order.Variable) string {
	kind := v.Default.Type()
	for _, choice := range v.Choices {
		if kind == "" || kind == order.Integer && choice.Type() == order.Number {
			kind = choice.Type()
		}
	}
	return kind
}

func (c *checker) secret(key string, v *order.Variable) {
	if v.Default != nil || v.Choices != nil {
		c.fault(key, "a secret can have no default and no choices, which every caller would see").Fix("remove them; a credential's vars hold a secret that is always the same")
	}
	if v.Type = cmp.Or(v.Type, order.String); v.Type != order.String {
		c.fault(key+".type", "a secret is always a string").Fix("remove the type, and convert the value in the playbook")
	}
	c.needKey(key, "a secret variable")
}
