package doctor

import (
	"os"
	"slices"

	"github.com/vanzik/vanzik/internal/settings/install"
)

// Lost returns the firewall's entries that Vanzik wrote, and that are gone or
// lie in a file that their agent ignores. A project that was deleted has none.
func Lost(s *install.Session) []Row {
	return slices.DeleteFunc(Status(s, s.Host.Dir), func(r Row) bool {
		if _, err := os.Stat(r.place.Project); r.place.Project != "" && err != nil {
			return true
		}
		lost := r.State == stateGone || r.State == stateIgnored
		return !lost || !isFirewall(r)
	})
}
