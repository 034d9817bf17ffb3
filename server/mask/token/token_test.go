package token_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/server/mask/token"
)

func random(n int) string { return strings.Repeat("aB3dE5gH7jK9mN1pQ2sT4vW6", 5)[:n] }

func TestEveryKindIsFoundAndMasked(t *testing.T) {
	samples := []string{
		"AKIA" + strings.ToUpper(random(16)), "ASIA" + strings.ToUpper(random(16)),
		"ghp_" + random(36), "github_pat_" + random(82), "glpat-" + random(20),
		"xoxb-" + "1234567890-" + random(24), "xapp-1-" + random(24),
		"https://hooks.slack.com/services/" + "T01/B02/" + random(24),
		"sk_live_" + random(24), "whsec_" + random(24), "sk-ant-api03-" + random(80), "sk-proj-" + random(60),
		"sk-" + random(20) + "T3BlbkFJ" + random(20), "AIza" + random(35), "GOCSPX-" + random(28), "ya29." + random(60),
		"SG." + random(22) + "." + random(43), "npm_" + random(36), "pypi-AgE" + random(60), "hf_" + random(34),
		"vzk_" + random(26), "eyJ" + random(20) + ".eyJ" + random(20) + "." + random(30),
	}
	for _, sample := range samples {
		command, end := "server --with "+sample+" --quiet", sample[len(sample)-12:]
		for name, shown := range map[string]string{"Hide": token.Hide(command), "mask.Text": mask.Text(command)} {
			if strings.Contains(shown, end) || !strings.HasSuffix(shown, token.Mark+" --quiet") {
				t.Errorf("%s shows %s", name, shown)
			}
		}
	}
	all := strings.Join(samples, " ")
	for _, kind := range token.Kinds() {
		for _, pattern := range []string{kind.Likely(), kind.Certain()} {
			if !regexp.MustCompile(pattern).MatchString(all) {
				t.Errorf("no sample of %s matches %s", kind.Label, pattern)
			}
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		name, value string
		secret      bool
	}{
		{"API_KEY", random(20), true},
		{"url", "postgres://app:" + random(12) + "@db/app", true},
		{"x", "hf_" + strings.Repeat("aBcDeFgHiJkLmNoPq", 2), true},
		{"API_KEY", "${SERVICE_API_KEY_2}", false},
		{"API_KEY", "SERVICE_API_KEY_2", false},
		{"token", "ghp_" + strings.Repeat("x", 36), false},
		{"secret", "config/v2/secret.json", false},
		{"args", "sk-learn-model-server-for-tests", false},
		{"ghp_" + random(36), "an ordinary sentence", false},
	} {
		if found := token.Find(c.name, c.value); (len(found) > 0) != c.secret {
			t.Errorf("%s=%s: found %q", c.name, c.value, found)
		}
	}
}
