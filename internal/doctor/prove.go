package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/doctor/canary"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Proof is what a test call showed of the firewall in one file. With no field but File set, it is enforcing.
type Proof struct {
	File *install.File
	// Allowed says that the hook ran, and let the call pass.
	Allowed error
	// Switches keep the agent from running the hook.
	Switches []Check
	// Untrusted is true until the user has reviewed the hook in an agent that asks for that.
	Untrusted bool
}

// Prove sends a denied call through the firewall of each file in the session.
// The error joins those of the hooks that did not run.
func Prove(ctx context.Context, s *install.Session) ([]Proof, error) {
	var proofs []Proof
	var failures []error
	for _, f := range s.Files() {
		entry, ok := f.Ours(feature.Firewall)
		if !ok {
			continue
		}
		info := f.Agent.Info()
		err := canary.Try(ctx, f.Agent, s.Host, f.Path, entry.Handler, entry.Command)
		switch {
		case errors.Is(err, canary.ErrAllowed):
			proofs = append(proofs, Proof{File: f, Allowed: err})
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", info.Name, err))
		default:
			untrusted := info.NeedsTrust && firewallIn(s, f.Place).State != stateTrusted
			proofs = append(proofs, Proof{File: f, Switches: Switches(s, f.Place), Untrusted: untrusted})
		}
	}
	return proofs, hint.Wrap(errors.Join(failures...), "run `vanzik doctor`")
}
