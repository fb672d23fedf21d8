package order

// A Variable is one that a caller may set, with its rules. Callers and workers check a launch by the same.
type Variable struct {
	// Type is "string", "integer", "number", "boolean", "list" or "dict". With none, any value will do.
	Type        string `json:"type,omitempty"`
	Choices     []any  `json:"choices,omitempty"`
	Default     any    `json:"default,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Secret      bool   `json:"secret,omitempty"`
}

// A Catalog is a worker's reply to an Ask for jobs.
type Catalog struct {
	User string `json:"user"`
	Jobs []Job  `json:"jobs"` // those that the user may at least check, by name
	// WorkersKey is the public key to seal secret variables to, as a line of a .pub file.
	WorkersKey string `json:"workers_key,omitempty"`
}

// A Job is what a caller may know of one.
type Job struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Playbook    string          `json:"playbook"`
	Inventory   string          `json:"inventory"`
	Slices      int             `json:"slices"`
	MayRun      bool            `json:"may_run"` // or else only check and plan
	Allow       []string        `json:"allow,omitempty"`
	Approval    string          `json:"approval,omitempty"`  // "launch" or "plan", if it needs one
	Variables   []NamedVariable `json:"variables,omitempty"` // in the order of the workers' file
}

// A NamedVariable is a Variable of a Job.
type NamedVariable struct {
	Name string `json:"name"`
	Variable
}
