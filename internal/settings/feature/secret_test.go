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
		{"DB_PASSWORD", "/hunter3mKp1Lw9xRb"},
		{"AWS_SECRET_ACCESS_KEY", "/Zq8hunter/K7mD3NG/bPxRf1CYv9T2mKp1Lw9xR"},
		{"", "bob:hunter@tcp(db:3306)/a"},
		{"", "https://hunter3mKp1Lw9xRb@git.example/a"},
		{"", "https://hunter3mKp1Lw9xRb:x-oauth-basic@git.example/a"},
		{"--user", "bob:hunter2"},
		{"", "--user=bob:hunter2"},
		{"", "notify --key hunter3mKp1Lw9xRb"},
		{"apiKeyHelper", "echo hunter3mKp1Lw9xRb"},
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
		{"DB_PASSWORD", "/run/secrets/db1"},
		{"--private-key", "/Users/jo/Keys/AuthKey_2X9R4HXF34"},
		{"--private-key", "/AuthKey_2X9R4HXF34.p8"},
		{"--token", "/token"},
		{"-c", "server --token $(gh auth token) --password </run/pw"},
		{"", "ssh://git@host"},
		{"", "https://my-organization-2@dev.example/a"},
		{"", "bob:${DB_PASSWORD}@tcp(db:3306)/a"},
		{"", "root:root@tcp(localhost:3306)/a"},
		{"--user", "1000:1000"},
		{"--auth", "env:API_TOKEN"},
		{"-u", "urn:acme:v1"},
		{"--user", "www-data:www-data"},
		{"--user", "${UID:-1000}:${GID:-1000}"},
		{"-u", "http://localhost:8080/v1"},
		{"", "docker run --user $(id -u):$(id -g) -u app:staff img"},
	} {
		if IsSecret(c[0], c[1]) {
			t.Errorf("%s: got %s", c[0], Hide(c[0], c[1]))
		}
	}
}

func TestAnArgumentIsJudgedByItsCommand(t *testing.T) {
	for server, want := range map[string]bool{
		`{"args": ["-u", "root", "-phunter2"], "command": "mysql-mcp"}`:             true,
		`{"command": ["npx", "@a/mariadb-server", "-p", "hunter3mKp1Lw9xRb"]}`:      true,
		`{"command": "mysql-mcp", "args": ["-p", "3306", "-port=3306", "-p${PW}"]}`: false,
		`{"command": "docker", "args": ["run", "--name", "mysql", "-p13306:3306"]}`: false,
		`{"command": "cargo", "args": ["run", "-pserver2"]}`:                        false,
	} {
		if got := HoldsSecret("", []byte(server)); got != want {
			t.Errorf("%s: got %t", server, got)
		}
	}
}

func TestADiffShowsNoSecretNearTheChange(t *testing.T) {
	for name, text := range map[string]string{
		"mcp.json":    "{\"args\": [\n\"--password\",\n\"hunter\"],\n\"b\": \"old\"}\n",
		"lines.toml":  "API_KEY = \"\"\"\nhunter3mKp1Lw9xRb\"\"\"\nb = \"old\"\n",
		"config.toml": "DB_PASS = 'hunter'\nb = \"old\"\n",
	} {
		file := settingsedit.File{Path: name, Exists: true, Data: []byte(text)}
		diff := Diff(settingsedit.Change{File: file, New: []byte(strings.Replace(text, "old", "new", 1))})
		if strings.Contains(diff, "hunter") || !strings.Contains(diff, `"new"`) {
			t.Errorf("got %s", diff)
		}
	}
}
