package feature

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// Server is an MCP server.
type Server struct {
	agents.MCPServer
	// Gateway routes it through `vanzik mcp-gateway`.
	Gateway bool
}

func (s Server) String() string { return fmt.Sprintf("the MCP server %q", s.Name) }

// Kind implements [Spec].
func (Server) Kind() Kind { return Servers }

var (
	serverName = pattern(`^\w[\w.-]*$`)
	// bareVariable matches a value that is meant as a variable, and that only some agents would take for one.
	bareVariable = pattern(`^(?:\w+ )?\$([A-Z_][A-Z0-9_]*)$`)
)

// Check implements [Spec].
func (s Server) Check() error {
	if err := s.CheckShape(); err != nil {
		return err
	}
	failures := []error{CheckServerText("command", s.Command), CheckServerText("url", s.URL)}
	for i, arg := range s.Args {
		failures = append(failures, CheckServerText(ArgumentName(s.Command, s.Args, i), arg))
	}
	for _, texts := range []map[string]string{s.Env, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			failures = append(failures, CheckServerText(name, texts[name]))
		}
	}
	return errors.Join(failures...)
}

// CheckShape is the part of [Server.Check] that is about no single text.
func (s Server) CheckShape() error {
	isAddress := strings.HasPrefix(s.URL, "https://") || strings.HasPrefix(s.URL, "http://") || strings.HasPrefix(s.URL, "${")
	switch {
	case !serverName().MatchString(s.Name):
		return fmt.Errorf("%q is no name for a server; use letters, digits, - and _", s.Name)
	case (s.Command == "") == (s.URL == ""):
		return errors.New("a server needs either a `command` or a `url`; give one of the two")
	case s.Command != "" && (len(s.Headers) > 0 || s.SSE):
		return errors.New("`headers` and `transport` go with a `url`; give a command its values in `env`")
	case s.URL != "" && len(s.Args)+len(s.Env) > 0:
		return errors.New("`args` and `env` go with a `command`; give an address its values in `headers`")
	case s.URL != "" && !isAddress:
		return errors.New("the `url` is no address; start it with https://")
	case s.Gateway && s.SSE:
		return errors.New("the gateway does not speak SSE; use the server's HTTP address, or remove `gateway`")
	}
	program, _, hasSpace := strings.Cut(s.Command, " ")
	if hasSpace && !strings.ContainsAny(program, `/\$`) {
		return fmt.Errorf("the `command` is more than a program; write `command: %s`, and put the rest in `args`", program)
	}
	return nil
}

// CheckServerText refuses a secret, and a variable that is not written as one. The name may be empty.
func CheckServerText(name, text string) error {
	if IsSecret(name, text) {
		return errors.New("this value looks like a secret; put it in an environment variable, and write ${NAME} in its place")
	}
	if m := bareVariable().FindStringSubmatch(text); m != nil {
		return fmt.Errorf("only some agents expand $%s; write ${%[1]s}", m[1])
	}
	_, err := agents.Variables(text)
	return err
}

func (s Server) render(t Target) ([]Value, error) {
	client := t.Agent.(agents.MCPClient)
	list, ok := client.ServerList(t.Host, t.Scope)
	if !ok {
		return nil, fmt.Errorf("it takes no servers in the %s scope", t.Scope)
	}
	server := s.MCPServer
	if s.Gateway {
		server = throughGateway(server, t.Vanzik())
	}
	entry, err := client.ServerEntry(server)
	return []Value{{Servers, below(list, s.Name), entry}}, err
}

func servers() *Values {
	return &Values{
		Places: func(t Target) []agents.Location {
			if list, ok := t.Agent.(agents.MCPClient).ServerList(t.Host, t.Scope); ok {
				return []agents.Location{list}
			}
			return nil
		},
		Meaning: func(t Target, _ agents.Location, entry []byte) string {
			server, _ := t.Agent.(agents.MCPClient).ReadServer(entry)
			return fmt.Sprintf("%q %q %q %q %q %t", server.Command, server.Args, server.Env, server.URL, server.Headers, server.SSE)
		},
		Merge:   mergeServer,
		Release: releaseServer,
		Read:    readServers,
	}
}

// mergeServer keeps the keys that no declaration stands for, such as a timeout.
func mergeServer(t Target, want, have []byte) []byte {
	_, others := t.Agent.(agents.MCPClient).ReadServer(have)
	for _, key := range others {
		// Setting an escaped key in a valid object cannot fail.
		want, _ = sjson.SetRawBytes(slices.Clone(want), gjson.Escape(key), []byte(gjson.GetBytes(have, gjson.Escape(key)).Raw))
	}
	return want
}

func readServers(t Target, list agents.Location, files *Files) []Existing {
	var all []Existing
	for _, name := range files.Get(list).Keys() {
		at := below(list, name)
		entry := files.Get(at)
		if entry.Kind() != settingsedit.Object {
			continue
		}
		server, others := t.Agent.(agents.MCPClient).ReadServer(entry.JSON())
		server.Name = name
		specs := []Spec{Server{MCPServer: server}}
		if behind, ok := behindGateway(server); ok {
			specs = slices.Insert(specs, 0, Spec(Server{behind, true}))
		}
		all = append(all, Existing{Value{Servers, at, entry.JSON()}, files.Position(at), specs, others})
	}
	return all
}
