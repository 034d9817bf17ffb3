package feature

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/settingsedit"
)

func TestSecretsAreFoundAndHidden(t *testing.T) {
	for _, c := range [][2]string{
		{"", "postgres://app:hunter@db/app"},
		{"OPENAI_KEY", "hunter3f9a8d7c6b5a4f3e2d1"},
		{"SECRET_KEY_BASE", "hunter3f9a8d7c6b5a4f3e2d1"},
		{"DB_PASS", "hunter"},
		{"PASSWORD", "-hunter"},
		{"Cookie", "session=hunter"},
		{"url", "https://example.com/mcp?key=hunter3f9a"},
		{"url", "https://example.com/mcp?a=b&token=hunter"},
		{"--header", "Authorization: Bearer hunter2"},
		{"API_TOKEN", "${API_TOKEN:-hunter}"},
		{"", "${DB_PASSWORD:-hunter}"},
		{"-e", "MYSQL_PWD=hunter"},
		{"CONNECTION", "Server=db;User Id=sa;Password=hunter;"},
		{"--config", `{"apiKey":"hunter2"}`},
		{"", "cd db && PGPASSWORD=hunter psql"},
		{"", "curl -u me:hunter2 https://example.com"},
	} {
		if hidden := Hide(c[0], c[1]); !IsSecret(c[0], c[1]) || strings.Contains(hidden, "hunter") {
			t.Errorf("%s: got %s", c[0], hidden)
		}
	}
}

func TestWhatIsNoSecret(t *testing.T) {
	for _, c := range [][2]string{
		{"MAX_TOKENS", "40000"},
		{"SORT_KEY", "name"},
		{"--token", "--verbose"},
		{"--auth", "oauth"},
		{"Authorization", "Bearer ${DOCS_TOKEN}"},
		{"API_TOKEN", "${API_TOKEN:-}"},
		{"--header", "Authorization:${AUTH_HEADER}"},
		{"--header", "Authorization: Bearer {env:DOCS_TOKEN}"},
		{"", "${input:api_key}"},
		{"", "postgres://app:${DB_PASSWORD}@db/app"},
		{"", "postgres://postgres:postgres@localhost/app"},
		{"", "GOOGLE_APPLICATION_CREDENTIALS=keys/dev.json gcloud"},
		{"", "Bash(gh auth token:*)"},
		{"", `TOKEN=$(gh auth token) run --token "$TOKEN"`},
		{"", "echo 'secret: never commit one'"},
	} {
		if IsSecret(c[0], c[1]) {
			t.Errorf("%s: got %s", c[0], Hide(c[0], c[1]))
		}
	}
}

func TestADiffShowsNoSecretNearTheChange(t *testing.T) {
	for name, text := range map[string]string{
		"mcp.json":    "{\"args\": [\n\"--password\",\n\"hunter\"],\n\"b\": \"old\"}\n",
		"config.toml": "DB_PASS = 'hunter'\nb = \"old\"\n",
	} {
		file := settingsedit.File{Path: name, Exists: true, Data: []byte(text)}
		diff := Diff(settingsedit.Change{File: file, New: []byte(strings.Replace(text, "old", "new", 1))})
		if strings.Contains(diff, "hunter") || !strings.Contains(diff, `"new"`) {
			t.Errorf("got %s", diff)
		}
	}
}
