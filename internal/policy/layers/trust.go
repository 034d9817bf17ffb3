package layers

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
)

const (
	// trustFile maps each project's folder to the hashes of its trusted exceptions.
	trustFile = "trust.json"
	trustLock = "trust.lock"
	pauseFile = "pause.json"
)

func (p *Project) readTrust() (map[string][]string, error) {
	var records map[string][]string
	err := p.source.Dir.ReadJSON(trustFile, &records)
	if records == nil || err != nil {
		records = map[string][]string{}
	}
	return records, err
}

// Trusts reports whether the user has trusted this very exception in the project.
func (p *Project) Trusts(e engine.Exception) bool {
	if p.trusted == nil {
		records, _ := p.readTrust() // Records that cannot be read trust nothing.
		p.trusted = append([]string{}, records[p.Folder()]...)
	}
	return slices.Contains(p.trusted, e.Hash())
}

// Untrusted returns the project's exceptions that do not count for want of trust.
func (p *Project) Untrusted() []engine.Exception {
	return slices.DeleteFunc(p.Rules().Exceptions(), p.Trusts)
}

// TrustOnly makes these exceptions the ones that are trusted in the project. With none, it revokes all trust.
func (p *Project) TrustOnly(exceptions []engine.Exception) error {
	return p.changeTrust(func([]string) []string {
		var hashes []string
		for _, e := range exceptions {
			hashes = append(hashes, e.Hash())
		}
		return hashes
	})
}

// SetTrust gives or takes the trust in one exception, and leaves the others alone.
func (p *Project) SetTrust(e engine.Exception, trusted bool) error {
	return p.changeTrust(func(hashes []string) []string {
		hashes = slices.DeleteFunc(hashes, func(hash string) bool { return hash == e.Hash() })
		if trusted {
			hashes = append(hashes, e.Hash())
		}
		return hashes
	})
}

func (p *Project) changeTrust(change func(hashes []string) []string) error {
	// Without the lock, a command in another project could undo a revocation.
	if err := p.source.Dir.Create(); err != nil {
		return err
	}
	lock := flock.New(p.source.Dir.Path(trustLock))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	records, err := p.readTrust()
	if err != nil {
		return err
	}
	p.trusted = nil
	before := records[p.Folder()]
	after := change(slices.Clone(before))
	if slices.Equal(before, after) {
		return nil
	}
	records[p.Folder()] = after
	if len(after) == 0 {
		delete(records, p.Folder())
	}
	return p.source.Dir.WriteJSON(trustFile, records)
}

// MaxPause is the longest pause. For more, switch a pack off.
const MaxPause = 24 * time.Hour

type pause struct {
	Until time.Time `json:"until"`
}

// PausedUntil returns when the user's pause ends, or the zero time if holds are not paused.
func PausedUntil(dir state.Dir) (time.Time, error) {
	var p pause
	err := dir.ReadJSON(pauseFile, &p)
	// A clock that was set back must not stretch a pause.
	if left := time.Until(p.Until); err != nil || left <= 0 || left > MaxPause {
		return time.Time{}, err
	}
	return p.Until, nil
}

// Pause lets held calls pass for a while, and returns when that ends.
func Pause(dir state.Dir, length time.Duration) (time.Time, error) {
	if length <= 0 || length > MaxPause {
		return time.Time{}, errors.New("a pause lasts from a moment to 24 hours")
	}
	end := time.Now().Add(length)
	return end, dir.WriteJSON(pauseFile, pause{end.UTC()})
}

// Resume ends the pause, if there is one.
func Resume(dir state.Dir) error {
	if err := os.Remove(dir.Path(pauseFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
