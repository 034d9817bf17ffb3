package gate

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// sideBySide is how many checks are under way at once where each is a request of its own.
const sideBySide = 32

var errNoVerdict = errors.New("the server's answer holds no verdict")

// Decide has a server decide all the checks of one call, in one request if it
// can. There is a decision for each check even with an error: those that were
// not decided hold no verdict, and the others stand.
func Decide(ctx context.Context, server api.Checker, checks []engine.Request) ([]engine.Decision, error) {
	ctx, cancel := context.WithTimeout(ctx, CheckTimeout)
	defer cancel()
	decisions, err := []engine.Decision(nil), errors.ErrUnsupported
	if whole, ok := server.(api.CallChecker); ok && len(checks) > 0 {
		decisions, err = whole.CheckCall(ctx, checks)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		decisions, err = oneByOne(ctx, server, checks)
	}
	if len(decisions) != len(checks) {
		decisions = make([]engine.Decision, len(checks))
	}
	if err == nil && slices.ContainsFunc(decisions, undecided) {
		err = errNoVerdict
	}
	return decisions, err
}

func undecided(d engine.Decision) bool { return d.Decision.Severity() == 0 }

// oneByOne goes on after a failure, since a server that cannot write its log
// fails the harmless checks and still denies the others.
func oneByOne(ctx context.Context, server api.Checker, checks []engine.Request) ([]engine.Decision, error) {
	decisions, failures := make([]engine.Decision, len(checks)), make([]error, len(checks))
	decide := func(i int) {
		decisions[i], failures[i] = server.Check(ctx, checks[i])
		if failures[i] != nil {
			decisions[i] = engine.Decision{}
		}
	}
	if len(checks) == 1 {
		decide(0)
		return decisions, failures[0]
	}
	var running sync.WaitGroup
	slots := make(chan struct{}, sideBySide)
	for i := range checks {
		slots <- struct{}{}
		running.Go(func() {
			decide(i)
			<-slots
		})
	}
	running.Wait()
	for _, err := range failures {
		if err != nil {
			return decisions, err
		}
	}
	return decisions, nil
}
