package install

import (
	"slices"

	"github.com/vanzik/vanzik/internal/settings/feature"
)

// keepTogether adds the empty lists that an agent wants beside one that has
// items, and takes them away again once none of the lists has any.
func (g *group) keepTogether() error {
	if len(g.at.Together) == 0 || !g.file.Changed() {
		return nil
	}
	f, parent := g.file, g.at.Keys[:len(g.at.Keys)-1]
	inUse := slices.ContainsFunc(g.at.Together, func(name string) bool { return f.length(feature.PathOf(parent).Child(name)) > 0 })
	kept := g.kept()
	for _, name := range g.at.Together {
		path := feature.PathOf(parent).Child(name)
		_, exists := f.doc.Get(path)
		// On another machine, only a parent that was made for the lists shows that they were.
		wasMade := f.doc.Created(path) || kept <= len(parent)
		var err error
		if inUse && !exists {
			err = f.doc.Set(path, []byte("[]"))
		} else if !inUse && wasMade {
			err = f.doc.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return f.prune(parent, kept)
}
