package gss

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"

	"github.com/drover-run/drover/internal/problem"
)

// Kerberos gets one user's tickets, and keeps them. Goroutines may share it.
type Kerberos struct {
	// User is name@REALM, or a name in the default realm. With the cache it may be empty.
	User string
	// Password is empty to use the tickets that kinit left in its cache.
	Password string

	mu     sync.Mutex
	client *client.Client
}

// Login returns a login to a service, such as HTTP/host.
func (k *Kerberos) Login(ctx context.Context, service string, binding Binding) (Context, error) {
	// gokrb5 takes no context. It gives up on each KDC after some seconds.
	var login *kerberos
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer survive(&err)
		login, err = k.login(service, binding)
	}()
	select {
	case err := <-done:
		return login, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (k *Kerberos) login(service string, binding Binding) (*kerberos, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.client == nil {
		c, err := k.newClient()
		if err != nil {
			return nil, err
		}
		k.client = c
	}
	ticket, key, err := k.client.GetServiceTicket(service)
	if err != nil {
		return nil, problem.New("there is no ticket for %s: %s", service, rootCause(err)).
			Fix("name the host as the domain knows it, in ansible_host or in the connection's hostname_override")
	}
	return newKerberos(k.client.Credentials, ticket, key, binding)
}

// Forget drops the tickets. Those of a later login have the user's groups of then.
func (k *Kerberos) Forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.client != nil {
		k.client.Destroy()
		k.client = nil
	}
}

func (k *Kerberos) newClient() (*client.Client, error) {
	conf, err := loadConfig()
	if err != nil {
		return nil, err
	}
	name, realm, _ := strings.Cut(k.User, "@")
	realm = strings.ToUpper(realm) // as every realm of Active Directory is
	// Active Directory does not answer gokrb5's offer of FAST as it expects.
	noFAST := client.DisablePAFXFAST(true)
	if k.Password != "" {
		c := client.NewWithPassword(name, cmp.Or(realm, conf.LibDefaults.DefaultRealm), k.Password, conf, noFAST)
		if err := c.Login(); err != nil {
			return nil, problem.New("%s got no ticket: %s", k.User, rootCause(err)).
				Fix("check the password, that the user is name@REALM, and that krb5.conf or DNS leads to the realm's KDC")
		}
		return c, nil
	}

	const remedy = "give a password, or run kinit with KRB5CCNAME set to FILE:/some/path"
	path := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	cache, err := loadCache(path)
	if err != nil {
		return nil, problem.New("the ticket cache %s can't be read: %w", path, err).Fix(remedy)
	}
	holder, holderRealm := cache.GetClientPrincipalName().PrincipalNameString(), cache.GetClientRealm()
	if !strings.EqualFold(cmp.Or(name, holder), holder) || !strings.EqualFold(cmp.Or(realm, holderRealm), holderRealm) {
		return nil, problem.New("the tickets in %s are for %s@%s, not %s", path, holder, holderRealm, k.User).Fix(remedy)
	}
	c, err := client.NewFromCCache(cache, conf, noFAST)
	if err == nil {
		err = c.Login() // only checks that they have not expired
	}
	if err != nil {
		return nil, problem.New("the tickets in %s are of no use: %s", path, rootCause(err)).Fix(remedy)
	}
	return c, nil
}

func loadCache(path string) (_ *credentials.CCache, err error) {
	defer survive(&err)
	return credentials.LoadCCache(path)
}

func loadConfig() (*config.Config, error) {
	path := cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	text, err := os.ReadFile(path)
	if err != nil && (os.Getenv("KRB5_CONFIG") != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	conf, err := config.NewFromString(strings.TrimPrefix(string(text), "\ufeff"))
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !strings.Contains(string(text), "dns_lookup_kdc") {
		conf.LibDefaults.DNSLookupKDC = true // MIT's default, which gokrb5 does not share
	}
	return conf, nil
}

// rootCause drops the steps that gokrb5 lists before the last.
func rootCause(err error) string {
	text := err.Error()
	if _, verdict, ok := strings.Cut(text, "KRB Error: "); ok {
		return verdict
	}
	steps := strings.Split(text, " < ")
	return steps[len(steps)-1]
}

// survive turns a panic into an error, as gokrb5 indexes past the end of short input.
func survive(err *error) {
	if recover() != nil {
		*err = errors.New("its Kerberos data is malformed")
	}
}
