package daemon

import (
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/policy/layers"
)

// inForce returns what lays this machine's layers around the server's policy.
func inForce(opts Options) func(*engine.Policy, engine.Request) *engine.Policy {
	source := layers.New(opts.Dir, machine.Host(opts.Getenv).Home)
	source.Report = func(err error) { opts.Log.Error("some rules do not load", "error", err) }
	return source.InForce
}
