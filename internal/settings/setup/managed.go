package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

// PinManaged plans the machine-wide configuration that makes every user's hook
// ignore the VANZIK_* variables. It names the team that is given, else the user's
// own, else the one that is there.
func PinManaged(s *install.Session, place install.Place, team state.Team) error {
	managed := state.Dir(filepath.Join(s.Host.Root, string(state.Managed())))
	config, err := managed.Config()
	if err != nil {
		return err
	}
	if team.URL == "" {
		own, err := s.Dir().Config()
		if err != nil {
			return err
		}
		team, _ = own.Joined()
	}
	config.Pinned = true
	if team.URL != "" {
		if err := checkServerURL(team.URL); err != nil {
			return err
		}
		config.Remote, config.URL, config.Tenant = true, strings.TrimRight(team.URL, "/"), team.Tenant
	}
	data, err := json.MarshalIndent(config, "", "  ")
	if err != nil {
		return err
	}
	err = s.PutCompanion(place, feature.Firewall, install.Companion{Path: managed.Path(state.ConfigFile), Content: string(data) + "\n"})
	if err != nil || !config.Remote {
		return err
	}
	if strings.HasPrefix(config.URL, "https:") {
		if err := stageAuthority(s, place, managed); err != nil {
			return err
		}
	}
	return requireHooks(s, place)
}

// stageAuthority passes on the private authority that this user trusts, if there is one.
func stageAuthority(s *install.Session, place install.Place, managed state.Dir) error {
	authority, err := os.ReadFile(s.Dir().Path(state.AuthorityFile))
	if s.Dir() == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return s.PutCompanion(place, feature.Firewall, install.Companion{Path: managed.Path(state.AuthorityFile), Content: string(authority)})
}

// requireHooks keeps an agent's users from switching the managed hook off.
func requireHooks(s *install.Session, place install.Place) error {
	agent, ok := place.Agent.(agents.Requirer)
	if !ok {
		return nil
	}
	path, table, key := agent.Requirement(s.Host)
	file, err := settingsedit.Read(path)
	if err != nil {
		return err
	}
	section := settingsedit.Section{Begin: "# BEGIN vanzik", End: "# END vanzik"}
	others, err := section.Remove(path, file.Data)
	if err != nil {
		return err
	}
	doc, err := settingsedit.ParseTOML(path, others)
	if err != nil {
		return err
	}
	if value, _ := doc.Get(settingsedit.Path{table, key}); string(value.JSON()) == "true" {
		return nil
	}
	if _, taken := doc.Get(settingsedit.Path{table}); taken {
		return hint.Wrap(fmt.Errorf("%s has a table [%s] of its own, which lets users switch hooks off", path, table),
			"nothing was written; set `%s = true` in it, then run the command again", key)
	}
	content := fmt.Sprintf("[%s]\n%s = true\n", table, key)
	return s.PutCompanion(place, feature.Firewall, install.Companion{Path: path, Section: section, Content: content})
}
