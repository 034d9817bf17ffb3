package state

import (
	"os"
	"testing"
)

func TestServes(t *testing.T) {
	team := Config{Remote: true, URL: "https://team.example.com"}
	pinnedTeam := team
	pinnedTeam.Pinned = true
	for name, c := range map[string]struct {
		user, machine Config
		env           map[string]string
		want          bool
	}{
		"the usual call":          {want: true},
		"a team's server":         {user: team},
		"the machine's server":    {machine: pinnedTeam},
		"another address":         {env: map[string]string{"VANZIK_URL": "http://localhost:1"}},
		"the same address":        {env: map[string]string{"VANZIK_URL": DefaultURL}, want: true},
		"another folder":          {env: map[string]string{"VANZIK_HOME": "/elsewhere"}},
		"another key":             {env: map[string]string{"VANZIK_API_KEY": "other"}},
		"a tenant":                {env: map[string]string{"VANZIK_TENANT_ID": "t"}},
		"pinned, with a variable": {user: Config{Pinned: true}, env: map[string]string{"VANZIK_TENANT_ID": "t"}, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			home, managed := t.TempDir(), Dir(t.TempDir())
			dir, getenv := Default(home), func(name string) string { return c.env[name] }
			c.user.AskInAgent = true
			if os.Mkdir(string(dir), 0o700) != nil || dir.SaveConfig(c.user) != nil || managed.SaveConfig(c.machine) != nil {
				t.Fatal("cannot save the configurations")
			}
			if config, got := dir.Serves(home, managed, getenv); got != c.want || got && !config.AskInAgent {
				t.Errorf("got %v with %+v, want %v", got, config, c.want)
			}
			if _, got := Dir(t.TempDir()).Serves(home, managed, getenv); got {
				t.Error("the server of another folder would answer")
			}
		})
	}
}
