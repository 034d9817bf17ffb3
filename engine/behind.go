package engine

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// containerPacks guard what lies beyond a container, so a new one makes their commands no safer.
var containerPacks = []string{"packs/publish.yaml", "packs/database.yaml", "packs/infra.yaml"}

// behind judges the script file that c runs, and what it runs in a new container.
// Only some rules see those, and what they find is reported of target.
func (j *judge) behind(c *shell.Command, target string) {
	if script := c.ScriptFile; script != nil {
		s := commandSubject(script)
		s.seenBy = func(r *rule) bool { return r.namesScript(script.Name) }
		j.check(&s, target, false)
	}
	j.contained(c, target)
}

func (j *judge) contained(c *shell.Command, target string) {
	for i := range c.Contained {
		s := commandSubject(&c.Contained[i])
		s.seenBy = func(r *rule) bool { return slices.Contains(containerPacks, r.file) }
		j.check(&s, target, false)
		j.contained(s.command, target)
	}
}

// namesScript reports whether r is about a file of that name. A rule for pip* is not about pipeline.py.
func (r *rule) namesScript(name string) bool {
	return slices.ContainsFunc(r.command, func(pattern string) bool {
		return !strings.HasSuffix(pattern, "*") && wildcard(pattern, name, false)
	})
}

func commandSubject(c *shell.Command) subject {
	s := subject{scope: ScopeShell, command: c, text: c.Text()}
	s.plain = s.text
	if c.Plain != nil {
		s.plain = strings.Join(c.Plain, " ")
	}
	return s
}
