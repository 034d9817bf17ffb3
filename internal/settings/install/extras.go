package install

import (
	"bytes"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// Put adds a hook with those that come with it, or updates them in place. It is
// one of Vanzik's kinds when it has Args, and otherwise the user's own. Put
// returns the keys that it added for the hook itself.
func (s *Session) Put(place Place, h agents.Hook) ([]Key, error) {
	// New words on the screen are not worth a second review of the hook.
	if f, err := s.File(place); err == nil && !place.Agent.Info().NeedsTrust {
		f.relabels = true
		defer func() { f.relabels = false }()
	}
	added, err := s.putAlone(place, h)
	if err != nil {
		return added, err
	}
	return added, s.putExtras(place, h, true)
}

// Ensure is [Session.Put] for a hook that is declared. A file whose hook does
// its job is left as it is, though it lacks what a newer Vanzik would add.
func (s *Session) Ensure(place Place, h agents.Hook) error {
	var before []byte
	if f, err := s.File(place); err == nil { // Putting the hook gives the error.
		before = bytes.Clone(f.doc.Bytes())
	}
	if _, err := s.putAlone(place, h); err != nil {
		return err
	}
	f, err := s.File(place)
	if err != nil {
		return err
	}
	return s.putExtras(place, h, !bytes.Equal(before, f.doc.Bytes()))
}

func (s *Session) putAlone(place Place, h agents.Hook) ([]Key, error) {
	entries, err := s.Entries(place, h)
	if err != nil {
		return nil, err
	}
	return s.PutEntries(place, feature.Recognise(place.Agent.Info().ID, h.Args), entries)
}

// putExtras updates the hooks that come with main. With add, it also writes those that are missing.
func (s *Session) putExtras(place Place, main agents.Hook, add bool) error {
	id := place.Agent.Info().ID
	for _, row := range feature.Extras(place.Agent, feature.Recognise(id, main.Args)) {
		if _, present := s.Ours(place, row.Kind); !present && !add {
			continue
		}
		if _, err := s.putAlone(place, row.Own.Hook(id, "")); err != nil {
			return err
		}
	}
	return nil
}
