// Package config gathers drover's settings. Call [Load] once, or [Default] in a
// test, and read the fields of [Settings].
//
// Flags beat ANSIBLE_* variables, which beat drover.toml, which beats
// ansible.cfg. One table gives the fields, "drover config" and the manual. Each
// of Ansible's other settings is passed over if it is harmless, and refused by
// name if it would change results.
package config

import "time"

// Auto is the value of Forks that means as many as the machine can drive.
const Auto = -1

// Settings are what a run is configured with. Paths are absolute. A string is
// empty and a number 0 when unset, unless the table gives a default.
type Settings struct {
	// File is the drover.toml that was read, and AnsibleFile the ansible.cfg.
	File, AnsibleFile string
	// Warnings are about the files, and for the caller to show.
	Warnings []string

	// ProjectDir has drover.lock, and what "drover install" fetched.
	ProjectDir  string
	openProject bool // anyone may write there

	// Galaxy is the only server if GalaxyServers is empty, and otherwise has their defaults.
	Galaxy           GalaxyServer
	GalaxyServers    []GalaxyServer
	GalaxyServerList []string
	GalaxyTokenFile  string

	ValidateActionGroups bool

	Home            string
	Inventory       []string
	RolesPath       []string
	SharedDirs      []string
	CollectionsPath []string
	ScanPython      bool // look for collections among Python's packages too
	PlaybookDir     string
	CacheDir        string
	ReadAhead       bool
	Signers         []string // nil if modules need no signature
	Journal         bool
	JournalDir      string
	JournalKey      string
	MemoryDir       string
	ShowSecrets     bool

	PythonModules                bool
	PythonPlugins                string // true, false or auto
	PythonInterpreter            string
	ModulePath, ModuleUtilsPath  []string
	ActionPlugins, FilterPlugins []string
	TestPlugins, LookupPlugins   []string
	PluginFilters                string
	IgnorePlugins                []string

	Forks                   int // 0 when unset, or [Auto]
	Strategy                string
	FactsModules            []string
	Gathering               string // implicit, explicit or smart
	ForceHandlers           bool
	AnyErrorsFatal          bool
	ErrorOnMissingHandler   bool
	TaskTimeout             time.Duration
	PollInterval            int // seconds
	NoLog                   bool
	Tags, SkipTags          []string
	InjectFactsAsVars       bool
	PrivateRoleVars         bool
	HashBehaviour           string // replace or merge
	DuplicateKey            string // warn, error or ignore
	AllowBrokenConditionals bool
	AllowUnknownOptions     bool // of lookups
	StrictKeywords          bool
	Managed                 string
	ModuleName, ModuleArgs  string

	HostPatternMismatch       string // warning, error or ignore
	AllowEmptyPattern         bool
	InventoryIgnoreExtensions []string
	InventoryIgnorePatterns   []string
	RequireInventory          bool
	RequireEveryInventory     bool
	InventoryExport           bool
	InventoryExtraVars        bool
	GroupNames                string // ignore, never, always, silently, true or false

	Connection                string
	RemoteUser                string
	Port                      int
	PrivateKey                string
	HostKeyChecking           bool
	Timeout                   time.Duration
	SSHArgs                   string
	SSHCommonArgs             string
	SSHExtraArgs              string
	SSHRetries                int
	Pipelining, SSHPipelining bool // only for playbooks to read
	SSHUseTTY                 bool
	AskPass                   bool
	ConnectionPasswordFile    string
	AsyncDir                  string // on the target, so as written

	Become              bool
	BecomeUser          string
	BecomeMethod        string
	BecomeFlags         string
	BecomeExe           string
	BecomeAllowSameUser bool
	BecomeAskPass       bool
	BecomePassword      string
	BecomePasswordFile  string

	AskVaultPass         bool
	VaultPasswordFiles   []string
	VaultIDs             []string // each is SOURCE or LABEL@SOURCE
	VaultIdentity        string   // the label of a password that has none
	VaultEncryptIdentity string
	Editor               string
	VaultSalt            string
	VaultIDMatch         bool

	FactCache        string // memory or jsonfile
	FactCacheDir     string
	FactCachePrefix  string
	FactCacheTimeout time.Duration // 0 is for ever

	Verbosity             int
	Diff                  bool
	DiffContext           int
	MaxDiffSize           int
	ResultFormat          string // json or yaml
	StdoutCallback        string
	AdHocCallbacks        bool
	Callbacks             []string
	CallbackTimeout       time.Duration
	CallbackPlugins       []string
	JSONIndent            int
	VarsPlugins           []string
	VarsEnabled           []string
	DisplayOK             bool
	DisplaySkipped        bool
	DisplayIncluded       bool
	DisplayIncludedVars   bool
	DisplayFailedStderr   bool
	CheckModeMarkers      bool
	ShowCustomStats       bool
	ShowTaskPathOnFailure bool
	NoColor, ForceColor   bool
	LogPath               string
	RetryFiles            bool
	RetryFilesDir         string

	origins    map[string]string
	passedOver []Entry
}

// MergesDicts reports whether hash_behaviour is merge.
func (s *Settings) MergesDicts() bool { return s.HashBehaviour == "merge" }

// An Entry is one setting's value, and where that came from.
type Entry struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Origin string `json:"origin"`
}

// FromDefault is the origin of a setting that nothing set.
const FromDefault = "default"

// Entries lists every setting, without the value of a secret one.
func (s *Settings) Entries() []Entry {
	var entries []Entry
	for _, row := range s.table() {
		entries = append(entries, Entry{row.name, row.field.show(), s.Origin(row.name)})
	}
	return entries
}

// Origin tells where the setting with a drover.toml name was set.
func (s *Settings) Origin(name string) string { return s.origins[name] }

// PassedOver lists the keys of ansible.cfg that have no effect on drover. Their
// values are left out, since some are tokens and passwords.
func (s *Settings) PassedOver() []Entry { return s.passedOver }
