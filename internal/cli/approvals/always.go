package approvals

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

// Always is "always allow this here" for one held call: exceptions that have been shown, and not yet added.
type Always struct {
	server   *client.Client
	call     api.Approval
	proposal api.Proposal
}

// Propose prints the narrow exceptions with which a held call would pass.
func Propose(ctx context.Context, server *client.Client, out io.Writer, call api.Approval) (*Always, error) {
	proposal, err := server.ProposeException(ctx, call.Request)
	if err != nil {
		return nil, err
	}
	for i, e := range proposal.Exceptions {
		if i == 0 { // All are for the call's project.
			fmt.Fprintf(out, "Always allow, for every agent in %s:\n", term.Line(e.Project))
		}
		fmt.Fprintf(out, "  │ %s  %s\n", term.Line(e.Scope), term.Line(e.Allows))
	}
	return &Always{server, call, proposal}, nil
}

// Accept adds the exceptions and approves the call. It returns what to tell the person.
func (a *Always) Accept(ctx context.Context, answer api.Answer) (api.Answered, string, error) {
	if err := a.server.AddException(ctx, a.call.Request, a.proposal); err != nil {
		return api.Answered{}, "", err
	}
	var undo []string
	for _, e := range a.proposal.Exceptions {
		undo = append(undo, "`vanzik rule remove "+term.Line(e.ID)+"`")
	}
	takeBack := strings.Join(undo, " and ") + " takes that back"
	answered, err := a.server.Approve(ctx, a.call.ID, answer)
	if err != nil {
		return answered, "", fmt.Errorf("the exception was added (%s), but this call was not approved: %w", takeBack, err)
	}
	return answered, "Approved, and always allowed here. " + takeBack + ".", nil
}
