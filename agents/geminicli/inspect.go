package geminicli

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

const events = `BeforeTool AfterTool BeforeAgent AfterAgent Notification SessionStart SessionEnd PreCompress
	BeforeModel AfterModel BeforeToolSelection`

// oldSettings are keys that older versions kept among the events.
const oldSettings = " enabled disabled notifications"

func (p plugin) Inspect(_ agents.Scope, file string, data []byte) []agents.Problem {
	return kit.Inspect(p, file, data, rules)
}

func rules(in *kit.Inspection) {
	const r = kit.SkipsEntry
	in.Syntax(kit.Syntax{TrailingComma: kit.Exits, BOM: kit.Exits, Empty: kit.Exits})
	found := in.Events(r, strings.Fields(events+oldSettings)...)
	in.Commands(r, slices.DeleteFunc(found, func(key string) bool { return slices.Contains(strings.Fields(oldSettings), key) }))
}
