package hook

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

// decideAlone answers under --policy FILE, without any server.
func (in *invocation) decideAlone(ctx context.Context, file string) agents.Reply {
	block := func(why string, err error) agents.Reply {
		reason := fmt.Sprintf("Vanzik blocked this %s call because %s: %v [rule deny:hook:fail_closed]", in.call.Tool, why, err)
		return in.reply(agents.Outcome{Block: true, Reason: reason})
	}
	if file == "" {
		return block("it has no policy", errors.New("--policy needs a file"))
	}
	postponeCollection()
	policy, err := policyfile.LoadFile(file)
	if err != nil {
		return block("its policy does not load", err)
	}
	local := &offline{policy: policy, layers: in.layers, cannotAsk: "nobody can give that here: the hook decides alone, by " + file + "."}
	result, err := in.decide(ctx, local)
	if err != nil {
		return block("it could not check it", err)
	}
	err = in.endpoint.Dir.Create()
	if err == nil {
		err = spool(in.endpoint.Dir, local.records)
	}
	if err != nil && result.Verdict == engine.Allow {
		return block("it cannot be kept for the audit log (set VANZIK_HOME to a folder that can be written)", err)
	}
	return in.verdict(result)
}

// postponeCollection lets the heap grow further before it is collected. Loading
// the rules takes the hook's small heap just past the usual threshold, and the
// process ends before it would gain from a collection.
func postponeCollection() { debug.SetGCPercent(400) }
