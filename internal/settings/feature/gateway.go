package feature

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
)

// GatewayID is the gateway's command, and its id in the policy.
const GatewayID = "mcp-gateway"

// throughGateway returns the server that stands in for s. Its tools keep their names.
func throughGateway(s agents.MCPServer, program string) agents.MCPServer {
	gateway := agents.MCPServer{Name: s.Name, Command: program, Args: []string{GatewayID, "--name", s.Name}, Env: s.Env}
	if s.URL == "" {
		gateway.Args = slices.Concat(gateway.Args, []string{"--", s.Command}, s.Args)
		return gateway
	}
	gateway.Args = append(gateway.Args, "--upstream-http", s.Name+":"+s.URL)
	// The gateway reads a header's variables from its own environment, so an agent that expands none can use it too.
	gateway.Env = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		value, _ := agents.MapVariables(s.Headers[name], func(v agents.Variable) (string, error) {
			gateway.Env[v.Name] = v.String()
			if strings.HasSuffix(s.Headers[name], v.String()) && strings.Count(s.Headers[name], v.String()) == 1 {
				return "$" + v.Name, nil
			}
			return "$${" + v.Name + "}", nil
		})
		gateway.Args = append(gateway.Args, "--upstream-header", s.Name+":"+name+":"+value)
	}
	return gateway
}

// behindGateway is the inverse of throughGateway. It returns false for any other server.
func behindGateway(gateway agents.MCPServer) (agents.MCPServer, bool) {
	s := agents.MCPServer{Name: gateway.Name}
	start := []string{GatewayID, "--name", s.Name}
	if len(gateway.Args) < len(start)+2 || !HasPrefix(gateway.Args, start) {
		return s, false
	}
	rest := gateway.Args[len(start):]
	if rest[0] == "--" {
		s.Command, s.Args, s.Env = rest[1], rest[2:], gateway.Env
		return s, true
	}
	for flag := range slices.Chunk(rest, 2) {
		value, ok := strings.CutPrefix(flag[len(flag)-1], s.Name+":")
		switch {
		case ok && flag[0] == "--upstream-http":
			s.URL = value
		case ok && flag[0] == "--upstream-header":
			name, text, _ := strings.Cut(value, ":")
			if s.Headers == nil {
				s.Headers = map[string]string{}
			}
			s.Headers[name] = os.Expand(strings.ReplaceAll(text, "$${", "${"), func(variable string) string { return gateway.Env[variable] })
		default:
			return s, false
		}
	}
	return s, s.URL != ""
}

// releaseServer lets the agent reach a server directly.
func releaseServer(t Target, at agents.Location, entry []byte) ([]byte, bool) {
	client := t.Agent.(agents.MCPClient)
	gateway, _ := client.ReadServer(entry)
	gateway.Name = at.Keys[len(at.Keys)-1]
	server, ok := behindGateway(gateway)
	direct, err := client.ServerEntry(server)
	if !ok || err != nil {
		return nil, ok
	}
	return mergeServer(t, direct, entry), true
}
