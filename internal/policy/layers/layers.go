// Package layers finds what lies around the user's policy for one call: the
// project's rules, the user's trust in its exceptions, the pause, and the
// team's policy. Everything that judges a call on this machine gets its policy
// from [Source.InForce].
//
// Nothing is watched. The files are looked at for each call, so a change that
// is saved holds for the next one.
package layers

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
)

// Source finds the layers of one user. It is safe for concurrent use.
type Source struct {
	Dir  state.Dir
	Home string
	// Report, if set, is told once of each file that does not load.
	Report func(error)

	mu        sync.Mutex
	manifests map[string]*manifest // by path
	team      *engine.Policy
	teamStamp fs.FileInfo
}

// New returns the layers of the user with a state folder and a home folder.
func New(dir state.Dir, home string) *Source { return &Source{Dir: dir, Home: home} }

// InForce returns the policy that judges req: base, which is the user's
// policy.yaml or stands in for it, with all other layers around it.
func (s *Source) InForce(base *engine.Policy, req engine.Request) *engine.Policy {
	around := engine.Layers{Now: time.Now()}
	if project := s.Project(req.Meta[engine.MetaCwd]); project != nil {
		around = project.layers(req)
	}
	// A pause that cannot be read is no pause.
	around.PausedUntil = sync.OnceValue(func() time.Time { end, _ := PausedUntil(s.Dir); return end })
	policy := base.With(around)
	if team := s.teamPolicy(); team != nil {
		return policy.Under(team)
	}
	return policy
}

// layers returns what the project lays around a call that runs in it.
func (p *Project) layers(req engine.Request) engine.Layers {
	around := engine.Layers{Now: time.Now(), Project: p.manifest.inForce, Trusted: p.Trusts, Surroundings: p}
	if other := p.source.Project(req.Meta[engine.MetaWorkspace]); other != nil && other.Folder() != p.Folder() {
		around.Workspace = new(other.layers(engine.Request{}))
	}
	return around
}

// teamPolicy returns nil on a machine that has not joined a team.
func (s *Source) teamPolicy() *engine.Policy {
	if s.Dir == "" {
		return nil
	}
	stamp, err := os.Stat(s.Dir.Path(state.TeamPolicyFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && sameStamp(stamp, s.teamStamp) {
		return s.team
	}
	s.teamStamp = stamp
	var kept struct{ Text string }
	var team *engine.Policy
	if err = s.Dir.ReadJSON(state.TeamPolicyFile, &kept); err == nil {
		team, err = engine.Load("team policy", []byte(kept.Text))
	}
	if err == nil {
		s.team = team
		return team
	}
	s.report(err)
	if s.team == nil {
		// What the team denies is not known, so it is taken to deny everything.
		s.team, _ = engine.Load("team policy", []byte(unreadableTeam))
	}
	return s.team
}

const unreadableTeam = `rules:
  - {scope: shell, deny: [{<<: &why {id: team-policy, message: "This machine's copy of the team's policy does not load; run vanzik doctor"}, pattern: "*"}]}
  - {scope: filesystem, deny: [{<<: *why, paths: ["**"]}]}
`

func sameStamp(a, b fs.FileInfo) bool {
	return b != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (s *Source) report(err error) {
	if s.Report != nil {
		s.Report(err)
	}
}

// Trying returns the policy that would judge req if there were no pause, and if
// the project had other rules, unless rules is nil. Exceptions in trusted count
// as well as those that the user trusts.
func (s *Source) Trying(base *engine.Policy, req engine.Request, rules *engine.ProjectRules, trusted ...engine.Exception) *engine.Policy {
	around := engine.Layers{Now: time.Now()}
	if project := s.Project(req.Meta[engine.MetaCwd]); project != nil {
		around = project.layers(req)
		around.Trusted = func(e engine.Exception) bool {
			return project.Trusts(e) || slices.ContainsFunc(trusted, func(other engine.Exception) bool { return other.Hash() == e.Hash() })
		}
	}
	if rules != nil {
		around.Project = []*engine.ProjectRules{rules}
	}
	return base.With(around).Under(s.teamPolicy())
}
