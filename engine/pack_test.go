package engine

import (
	"maps"
	"slices"
	"testing"
)

// A scope that an outline leaves out would lose its rules in silence.
func TestPackOutlinesMatchThePacks(t *testing.T) {
	if len(packOutlines) != len(packNames()) {
		t.Errorf("packOutlines has %d packs, and there are %d", len(packOutlines), len(packNames()))
	}
	for _, pk := range packsNamed(packNames()) {
		about := packOutlines[pk.Name]
		scopes := slices.Sorted(maps.Keys(pk.sets()))
		if !slices.Equal(about.scopes, scopes) {
			t.Errorf("pack %s has scopes %v, and packOutlines says %v", pk.Name, scopes, about.scopes)
		}
		for _, scope := range scopes {
			if !slices.Contains(Scopes(), scope) {
				t.Errorf("pack %s has the scope %s, which is not built in", pk.Name, scope)
			}
		}
		if about.isOff != (pk.Default == PackOff) {
			t.Errorf("pack %s is %s by default, and packOutlines says isOff: %t", pk.Name, pk.Default, about.isOff)
		}
	}
}
