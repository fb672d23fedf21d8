package lookup

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/drover-run/drover/internal/atomicfile"
	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang/library/crypt"
	"github.com/drover-run/drover/runtime/internal/lang/library/pyrandom"
)

const maxPassword = 1 << 20

func password(c *call) ([]any, error) {
	secret.Touch(c.Context)
	given := c.Args
	return c.each(func(term string) ([]any, error) {
		c.Args = given // a term's options end with it
		path := localpath.ExpandUser(c.inline(term))
		if path == "" {
			return nil, problem.New("expected the file that keeps the password").Fix("give a path, or /dev/null to keep none")
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.playbookDir(), path)
		}
		scheme, hashed := c.scheme()
		complete := func(s stored) stored { return c.complete(s, scheme, hashed) }
		var s stored
		var err error
		if path == os.DevNull || c.Inert {
			s = complete(s)
		} else if s, err = c.keep(path, complete); err != nil {
			return nil, problem.Locate(problem.Pos{File: path}, err)
		}
		c.depend(path, "")
		if hashed && c.err == nil {
			s.password, err = scheme.Hash(s.password, s.salt, 0, s.ident)
		}
		return []any{s.password}, err
	})
}

func (c *call) scheme() (scheme crypt.Scheme, hashed bool) {
	if c.text("encrypt") == "" {
		return scheme, false
	}
	scheme, hashed = map[string]crypt.Scheme{
		"md5_crypt": crypt.MD5, "sha256_crypt": crypt.SHA256, "sha512_crypt": crypt.SHA512, "bcrypt": crypt.Bcrypt,
	}[c.choice("encrypt", "md5_crypt", "sha256_crypt", "sha512_crypt", "bcrypt")]
	return scheme, hashed
}

// stored is a password file's one line: PASSWORD[ salt=SALT[ ident=IDENT]].
type stored struct{ password, salt, ident string }

func parseStored(text string) (s stored) {
	s.password, text, _ = strings.Cut(strings.TrimRightFunc(text, pystr.IsSpace), " salt=")
	s.salt, s.ident, _ = strings.Cut(text, " ident=")
	return s
}

func (s stored) String() string {
	line := s.password
	if s.salt != "" {
		line += " salt=" + s.salt
	}
	if s.ident != "" {
		line += " ident=" + s.ident
	}
	return line + "\n"
}

// complete draws whatever s lacks.
func (c *call) complete(s stored, scheme crypt.Scheme, hashed bool) stored {
	if s.password == "" {
		s.password = c.generate()
	}
	if hashed && s.salt == "" {
		s.salt = draw(crypt.Alphabet, scheme.SaltSize, c.below)
	}
	if ident := c.text("ident"); c.text("encrypt") == "bcrypt" {
		if s.ident != "" && ident != "" && ident != s.ident {
			c.fail(problem.New("the password's file has ident %s, not %s", s.ident, ident).Fix("leave out ident, or change the file"))
		}
		if ident != "" {
			c.choice("ident", "2", "2a", "2b", "2y")
		}
		s.ident = cmp.Or(s.ident, ident, "2b")
	}
	return s
}

// keep reads, completes and saves a password's file, alone among this run's hosts
// and other runs.
func (c *call) keep(path string, complete func(stored) stored) (stored, error) {
	c.passwords.Lock()
	defer c.passwords.Unlock()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && c.option("seed") == nil {
		if err := c.RefusePassword(path); err != nil {
			return stored{}, err
		}
	}
	planning := c.Planning != nil && c.Planning()
	if !planning {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return stored{}, err
		}
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		defer dir.Close()
		syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) //nolint:errcheck // NFS locks no folder; the mutex still serves this run
	}
	data, err := os.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return stored{}, err
	case vault.Encrypted(data):
		return stored{}, problem.New("the password's file is vault-encrypted").Fix("read it with the file lookup")
	}
	old := parseStored(string(data))
	if err == nil && old.password == "" {
		return stored{}, problem.New("the password's file is empty").Fix("delete it to have a new password made")
	}
	s := complete(old)
	switch {
	case s == old || c.err != nil || planning:
		return s, nil
	case err == nil:
		return s, atomicfile.Write(path, []byte(s.String()), 0o600)
	}
	if err := atomicfile.Create(path, []byte(s.String()), 0o600); !errors.Is(err, fs.ErrExist) {
		return s, err
	}
	// Another machine came first, and its password is the one.
	if data, err = os.ReadFile(path); err != nil {
		return stored{}, err
	}
	return complete(parseStored(string(data))), nil
}

func (c *call) generate() string {
	length, alphabet, below := c.integer("length"), c.alphabet(), c.below
	if length < 1 || length > maxPassword || alphabet == "" {
		c.fail(problem.New("a password needs some chars, and a length from 1 to %d", maxPassword))
		return ""
	}
	if c.option("seed") != nil {
		seeded, err := pyrandom.New(c.text("seed"))
		if err != nil {
			c.fail(err)
			return ""
		}
		below = func(n int) int { return int(seeded.Uint64N(uint64(n))) }
	}
	return draw(alphabet, length, below)
}

func draw(alphabet string, length int, below func(int) int) string {
	choices, drawn := []rune(alphabet), make([]rune, length)
	for i := range drawn {
		drawn[i] = choices[below(len(choices))]
	}
	return string(drawn)
}

// alphabet joins the sets in chars: names from Python's string module, or the
// characters themselves. Their order matters to a seeded password.
func (c *call) alphabet() string {
	sets, isList := value.List(c.option("chars"))
	if text := c.text("chars"); !isList {
		if sets = value.Strings(strings.Split(text, ",")); strings.Contains(text, ",,") {
			sets = append([]any{","}, sets...)
		}
	}
	if !value.Truthy(c.option("chars")) {
		sets = []any{"ascii_letters", "digits", ".,:-_"}
	}
	const (
		lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
		punctuation, spaces  = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
	)
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper,
		"digits": digits, "hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8],
		"punctuation": punctuation, "whitespace": spaces, "printable": digits + lower + upper + punctuation + spaces,
	}
	var b strings.Builder
	for _, set := range sets {
		b.WriteString(cmp.Or(named[value.Str(set)], value.Str(set)))
	}
	return strings.NewReplacer(`"`, "", "'", "").Replace(b.String())
}
