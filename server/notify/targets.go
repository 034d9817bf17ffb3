package notify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
)

// Targets returns whom a policy wants told of a verdict. On a person's own
// machine, local, a held call also goes to the desktop unless the policy says
// no. A notifier whose variable is not set is left out and named in the error,
// so that nothing meant to be signed goes out unsigned.
func Targets(wanted engine.Notifications, verdict engine.Verdict, local bool, getenv func(string) string) (targets []Target, err error) {
	var notifiers []engine.Notifier
	switch verdict {
	case engine.RequireApproval:
		notifiers = wanted.ApprovalRequired
		if local && !wanted.NoDesktop {
			targets = append(targets, Target{Kind: Desktop})
		}
	case engine.Deny:
		notifiers = wanted.OnDeny
	}
	for _, n := range notifiers {
		var unset error
		variable := func(name string) string {
			if name == "" {
				return ""
			}
			value := strings.TrimSpace(getenv(name))
			if value == "" {
				unset = fmt.Errorf("the %s notifier needs $%s, which the server's environment lacks", n.Type, name)
			}
			return value
		}
		t := Target{Kind: n.Type, URL: cmp.Or(n.URL, variable(n.URLEnv)), Secret: cmp.Or(n.Secret, variable(n.SecretEnv))}
		_ = t.Level.UnmarshalText([]byte(cmp.Or(n.Level, "info"))) // Loading the policy checked it.
		err = errors.Join(err, unset)
		if unset == nil && !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	return targets, err
}
