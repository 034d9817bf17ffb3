package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/store"
)

const auditKeyFile = "audit.key"

// libpqKeywords are those that a connection string usually starts with.
var libpqKeywords = []string{"host", "hostaddr", "port", "dbname", "user", "password", "service", "sslmode"}

// files is what the server reads from its state folder, or from where flags point.
type files struct {
	policy, database            string
	hookKey, adminKey, auditKey string
}

func prepare(opts Options) (f files, err error) {
	dir := opts.Dir
	f.database, f.auditKey = cmp.Or(opts.Database, dir.Database()), opts.AuditKey
	// Taken for a file's name, these would silently give each replica a database of its own.
	if name, _, found := strings.Cut(f.database, "="); found && slices.Contains(libpqKeywords, strings.TrimSpace(name)) {
		return f, errors.New("the database is in PostgreSQL's keyword=value form: give it as a URL, such as postgres://user@host/name")
	}
	if f.policy, err = filepath.Abs(cmp.Or(opts.Policy, dir.Policy())); err != nil {
		return f, err
	}
	// A policy that has gone is not replaced by the starter: the last good one stays in force.
	if isNew := missing(f.policy) && missing(dir.LastGoodPolicy(f.policy)); isNew && opts.Policy == "" {
		if err := dir.Write(filepath.Base(f.policy), configs.Starter()); err != nil {
			return f, err
		}
		opts.Log.Info("wrote the starter policy", "file", f.policy)
	} else if isNew {
		return f, hint.Wrap(fmt.Errorf("the policy %s does not exist", f.policy), "leave out --policy to begin with the starter, in %s", dir.Policy())
	}
	if f.hookKey, err = key(dir, dir.HookKey()); err != nil {
		return f, err
	}
	if f.adminKey, err = key(dir, dir.AdminKey()); err != nil {
		return f, err
	}
	// Replicas must agree on the audit key, so none makes up its own.
	if f.auditKey == "" && !store.IsPostgres(f.database) {
		f.auditKey, err = key(dir, dir.Path(auditKeyFile))
	}
	return f, err
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// key reads one of the folder's keys, and makes it if there is none.
func key(dir state.Dir, path string) (string, error) {
	secret, err := ReadKey(path)
	if errors.Is(err, fs.ErrNotExist) {
		secret = server.NewKey()
		err = dir.Write(filepath.Base(path), []byte(secret+"\n"))
	}
	return secret, err
}

// ReadKey reads a file that holds one key. PowerShell's ">" saves it as UTF-16.
func ReadKey(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	secret := strings.TrimSpace(string(data))
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty: put the key in it, or delete it", path)
	}
	return secret, err
}
