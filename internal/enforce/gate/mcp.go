package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/toolscope"
	"github.com/vanzik/vanzik/server/api"
)

const (
	// maxArguments is the size up to which a tool's arguments travel whole.
	maxArguments = 256 << 10
	// keptOfString is how much of each string travels when they are larger.
	keptOfString = 4 << 10
)

// Mapped returns the further checks that the policy's tool_scope_map asks of
// an MCP call: those of the paths, URLs or commands in its arguments. Any other
// check has none.
func Mapped(ctx context.Context, server api.Checker, tool engine.Request) ([]engine.Request, error) {
	scoper, ok := server.(api.ToolScoper)
	if !ok || !toolscope.Applies(tool) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, CheckTimeout)
	defer cancel()
	scope, err := scoper.ToolScope(ctx, tool.Command)
	return toolscope.Checks(scope, tool), err
}

// shareArguments gives the arguments of a call, cut to size, to each of its
// checks: whichever is held, the approval is for these arguments alone. The
// checks' meta must be the caller's to change.
func shareArguments(checks []engine.Request) {
	var whole string
	for _, req := range checks {
		if whole = req.Meta[engine.MetaArguments]; whole != "" {
			break
		}
	}
	if whole == "" {
		return
	}
	sent, cut := compact(whole, len(whole)), false
	if len(sent) > maxArguments {
		sent, cut = compact(whole, keptOfString), true
	}
	// Copies for a long list of files would grow with its square, so those get the hash alone.
	fitsAll := len(sent)*len(checks) <= 4*maxArguments
	var hash string
	if cut || !fitsAll {
		hash = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(whole)))
	}
	for _, req := range checks {
		carries := fitsAll || req.Meta[engine.MetaArguments] != ""
		if carries {
			req.Meta[engine.MetaArguments] = sent
		}
		if cut || !carries {
			req.Meta[engine.MetaArgumentsCut] = hash
		}
	}
}

// compact returns JSON without its blank space, and with no string longer than
// about most bytes. Text that is no JSON comes back as it is.
func compact(text string, most int) string {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(strings.NewReader(text), lenient...), jsontext.NewEncoder(&out, lenient...)
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return strings.TrimSuffix(out.String(), "\n")
		} else if err != nil {
			return text
		}
		if token.Kind() == '"' {
			if value := token.String(); len(value) > most {
				token = jsontext.String(fmt.Sprintf("%s… [%d more bytes]", strings.ToValidUTF8(value[:most], ""), len(value)-most))
			}
		}
		if encoder.WriteToken(token) != nil {
			return text
		}
	}
}
