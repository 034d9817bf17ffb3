package mcpconfig

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A server at a URL is wrapped by turning its entry into one that starts the
// gateway. That entry holds all that is needed to turn it back.

// WasFlag marks such an entry. Its value is the key that held the URL and,
// after a comma, the entry's type if it had one. The gateway ignores it.
const WasFlag = "was"

// headerVariable starts the names of the variables that carry the headers'
// values. In "env" the client expands them as before, and `ps` does not show them.
const headerVariable = "VANZIK_HEADER_"

// The keys by which Codex takes a header's value from a variable, and passes variables to a program.
//
//nolint:gosec // These are the names of settings.
const (
	bearerKey          = "bearer_token_env_var"
	variableHeadersKey = "env_http_headers"
	passedKey          = "env_vars"
)

// bearerHeader, with a variable's name after it, stands for bearerKey.
const bearerHeader = "Authorization:Bearer $"

// urlKey returns the key that holds the server's URL, or "".
func (s server) urlKey() string {
	for _, key := range []string{"httpUrl", "serverUrl", "url"} {
		if s.json.Get(key).Str != "" {
			return key
		}
	}
	return ""
}

func (s server) headersKey() string {
	if s.path[0] == "mcp_servers" {
		return "http_headers"
	}
	return "headers"
}

// unreachable returns why the gateway cannot stand in for a server at a URL, or "".
func (s server) unreachable() string {
	address, _, _ := strings.Cut(s.json.Get(s.urlKey()).Str, "?")
	kind := s.json.Get("type").Str
	guessedSSE := kind == "" && strings.HasSuffix(strings.TrimSuffix(address, "/"), "/sse")
	if kind == "sse" || kind == "ws" || guessedSSE {
		return "the gateway reaches a URL only by streamable HTTP"
	}
	for _, key := range []string{"oauth", "auth", "authProviderType", "oauth_resource", "scopes", "headersHelper"} {
		if s.json.Get(key).Exists() {
			return fmt.Sprintf("the client signs in to it (%q), which the gateway cannot do", key)
		}
	}
	for _, key := range []string{"args", "env", passedKey, "transport"} {
		if s.json.Get(key).Exists() {
			return fmt.Sprintf("it has both a URL and %q", key)
		}
	}
	for _, value := range s.json.Get(s.headersKey()).Map() {
		if value.Type != gjson.String {
			return "its headers are not all strings"
		}
	}
	return ""
}

// draft is a server's JSON, being rewritten. Its keys keep their order.
type draft struct{ json string }

// set takes keys that lead to the value. Setting one in a valid object cannot fail.
func (e *draft) set(value any, keys ...string) {
	for i, key := range keys {
		keys[i] = ":" + gjson.Escape(key)
	}
	encoded, _ := json.Marshal(value) // Callers pass strings, and lists of those.
	e.json, _ = sjson.SetRaw(e.json, strings.Join(keys, "."), string(encoded))
}

func (e *draft) remove(keys ...string) {
	for _, key := range keys {
		e.json, _ = sjson.Delete(e.json, key)
	}
}

// throughGateway returns the entry that stands in for a server at a URL. The
// gateway's command line starts with argv.
func (s server) throughGateway(argv []string) []byte {
	e, urlKey := draft{s.json.Raw}, s.urlKey()
	was := urlKey
	if kind := s.json.Get("type").Str; kind != "" {
		was += "," + kind
		e.set("stdio", "type")
	}
	args := slices.Concat(argv[1:], []string{"--" + WasFlag, was, "--upstream-http", s.name + ":" + s.json.Get(urlKey).Str})
	// Some clients would expand a $VARIABLE in an argument themselves, to nothing.
	header := func(name, variable string) {
		args = append(args, "--upstream-header-env", s.name+":"+name+":"+variable)
	}
	var values, passed []string
	for name, value := range s.json.Get(s.headersKey()).ForEach {
		values = append(values, value.Str)
		header(name.Str, fmt.Sprint(headerVariable, len(values)))
		e.remove(s.headersKey())
	}
	for name, variable := range s.json.Get(variableHeadersKey).ForEach {
		passed = append(passed, variable.Str)
		header(name.Str, variable.Str)
		e.remove(variableHeadersKey)
	}
	if variable := s.json.Get(bearerKey).Str; variable != "" {
		passed = append(passed, variable)
		args = append(args, "--upstream-header", s.name+":"+bearerHeader+variable)
	}
	e.remove(urlKey, bearerKey)
	e.set(argv[0], "command")
	e.set(args, "args")
	for i, value := range values {
		e.set(value, "env", fmt.Sprint(headerVariable, i+1))
	}
	if len(passed) > 0 {
		e.set(passed, passedKey)
	}
	return []byte(e.json)
}

// direct is the inverse of [server.throughGateway]. It returns false for any other entry.
func (s server) direct() (server, bool) {
	args := s.args()
	start := slices.Index(args, "--"+WasFlag)
	if start < 3 || !isGateway(args) || slices.Contains(args, "--") {
		return s, false
	}
	e, urlKey := draft{s.json.Raw}, ""
	e.remove("command", "args", "env", passedKey)
	for flag := range slices.Chunk(args[start:], 2) {
		value := flag[len(flag)-1]
		ofServer := strings.TrimPrefix(value, args[2]+":")
		switch flag[0] {
		case "--" + WasFlag:
			key, kind, typed := strings.Cut(value, ",")
			urlKey = key
			if typed {
				e.set(kind, "type")
			}
		case "--upstream-http":
			e.set(ofServer, urlKey)
		case "--upstream-header":
			s.restoreHeader(&e, ofServer)
		case "--upstream-header-env":
			s.restoreVariableHeader(&e, ofServer)
		}
	}
	s.json = gjson.Parse(e.json)
	return s, true
}

func (s server) restoreHeader(e *draft, header string) {
	if variable, ok := strings.CutPrefix(header, bearerHeader); ok && s.headersKey() != "headers" {
		e.set(variable, bearerKey)
		return
	}
	name, value, _ := strings.Cut(header, ":") // The user has added it.
	e.set(value, s.headersKey(), name)
}

func (s server) restoreVariableHeader(e *draft, header string) {
	name, variable, _ := strings.Cut(header, ":")
	if strings.HasPrefix(variable, headerVariable) {
		e.set(s.json.Get("env."+variable).Str, s.headersKey(), name)
	} else {
		e.set(variable, variableHeadersKey, name)
	}
}
