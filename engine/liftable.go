package engine

import "time"

// Liftable reports whether a pause would let a request pass. It would not if a
// rule that protects Vanzik holds any part of it, or a team's, or a spent budget.
func (p *Policy) Liftable(req Request, env Env) bool {
	layers := p.layers
	layers.PausedUntil = func() time.Time { return layers.Now.Add(time.Hour) }
	return p.With(layers).Decide(req, env).Decision == Allow
}
