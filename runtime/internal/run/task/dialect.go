package task

import "github.com/drover-run/drover/runtime/internal/load/playbook"

// A Dialect holds the ways in which a playbook in YAML behaves as in Ansible, and one
// in TOML does not. The zero Dialect is TOML's.
type Dialect struct {
	FewForks             bool // the default is Ansible's five, and not what the machine can drive
	ListsAddedHosts      bool // add_host adds to ansible_play_hosts
	ClearsAllFacts       bool // in lockstep, clear_facts runs once for the whole batch
	KeepsOnceToItself    bool // without run_once, only the host that ran pause or add_host registers its result
	RescuesOnlyPerformer bool // a failed run_once task is rescued only on the host that ran it
	NarrowVarsFiles      bool // a name in vars_files sees nothing that is stronger than the file, but -e
	OptionalVarsFiles    bool // a missing one is only a warning

	StagedConnectionVars bool // which connection variables exist depends on the stage: see assumed.go
	EmptyDelegateIsSelf  bool
	BorrowsHostname      bool // in a delegate's connection variables, inventory_hostname is the task's host
	LooseEnvironment     bool // an environment that is not a map is only a warning
	JudgesBadArguments   bool // failed_when and until have a say when a module rejects an argument
	GivesTerminals       bool // over SSH, raw and script print as on a terminal
	ReportsInvocation    bool // each item of a registered loop has the key invocation
}

// DialectOf returns a playbook's.
func DialectOf(book *playbook.Playbook) *Dialect {
	if book.TOML {
		return &Dialect{}
	}
	return YAML
}

// YAML is Ansible's dialect.
var YAML = &Dialect{
	FewForks: true, ListsAddedHosts: true, ClearsAllFacts: true, KeepsOnceToItself: true, RescuesOnlyPerformer: true,
	NarrowVarsFiles: true, OptionalVarsFiles: true, StagedConnectionVars: true, EmptyDelegateIsSelf: true,
	BorrowsHostname: true, LooseEnvironment: true, JudgesBadArguments: true, ReportsInvocation: true, GivesTerminals: true,
}
