package approvals

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

const (
	pollEvery = 250 * time.Millisecond
	// glance is the least time in which a person could take in a new call. A line
	// that comes sooner was typed for the call before, so the question waits that long.
	glance = 500 * time.Millisecond
	// surprise takes its place after a call went unanswered, or a line was dropped.
	surprise = time.Second
)

// Watcher follows the pending approvals until its context ends.
type Watcher struct {
	Server  *client.Client
	Out     io.Writer
	Say     func(format string, args ...any) // prints a message
	Palette term.Palette
	JSON    bool // one object a line, for [Watcher.Print]

	reached, lost bool
	// offer is the exception that the person has been shown for the call in question.
	offer *Always
}

// poll returns the oldest pending approvals, or all with a limit of 0. Only a failure of the first call is an
// error: a server that restarts is waited for, and meanwhile ok is false.
func (w *Watcher) poll(ctx context.Context, limit int) (pending []api.Approval, ok bool, err error) {
	pending, err = w.Server.ApprovalsAfter(ctx, "", limit)
	switch {
	case ctx.Err() != nil:
		return nil, false, nil
	case err != nil && !w.reached:
		return nil, false, err
	case err != nil && !w.lost:
		w.Say("Lost the server (%v). Trying again.", err)
	case err == nil && w.lost:
		w.Say("The server is back.")
	case !w.reached:
		w.Say("Waiting for calls that need approval. Ctrl-C quits.\n")
	}
	w.reached, w.lost = true, err != nil
	return pending, err == nil, nil
}

func holds(pending []api.Approval, id string) bool {
	return slices.ContainsFunc(pending, func(a api.Approval) bool { return a.ID == id })
}

// Print prints each approval once, as it comes.
func (w *Watcher) Print(ctx context.Context) error {
	var printed map[string]bool
	for ctx.Err() == nil {
		pending, ok, err := w.poll(ctx, 0)
		listed := make(map[string]bool, len(pending))
		for _, a := range pending {
			listed[a.ID] = true
			switch {
			case err != nil || printed[a.ID]:
			case w.JSON:
				err = json.NewEncoder(w.Out).Encode(a)
			default:
				err = Show(w.Out, w.Palette, a, time.Now())
			}
		}
		if err != nil {
			return err
		} else if ok {
			printed = listed
		}
		time.Sleep(pollEvery)
	}
	return nil
}

// Ask shows the oldest approval, and reads its answer as a line from in.
func (w *Watcher) Ask(ctx context.Context, in io.Reader) error {
	lines := readLines(ctx, in)
	var shown api.Approval
	var askAt time.Time
	asked := false
	for {
		pending, ok, err := w.poll(ctx, api.DefaultLimit)
		if err != nil {
			return err
		}
		delay := glance
		if ok && shown.ID != "" && !holds(pending, shown.ID) {
			w.Say("\n%s needs no answer any more.\n", shown.ID)
			shown, delay = api.Approval{}, surprise
		}
		// A write's diff arrives a moment after its call.
		hasNewDiff := len(pending) > 0 && pending[0].ID == shown.ID && pending[0].Diff != shown.Diff
		hasNewCall := len(pending) > 0 && shown.ID == ""
		if hasNewCall || hasNewDiff {
			shown, askAt, asked, w.offer = pending[0], time.Now().Add(delay), false, nil
			fmt.Fprint(w.Out, "\a")
			if err := Show(w.Out, w.Palette, shown, time.Now()); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollEvery):
			// The question comes only when no line waits, so none that was typed ahead can answer it.
			if shown.ID != "" && !asked && time.Now().After(askAt) {
				asked = true
				w.prompt(shown)
			}
		case line, more := <-lines:
			switch {
			case !more || line == "q":
				return nil
			case shown.ID == "":
			case !asked:
				w.Say("That came before the question, so it answers nothing.")
				askAt = time.Now().Add(surprise)
			case w.answer(ctx, shown, line):
				shown = api.Approval{}
			default:
				w.prompt(shown)
			}
		}
	}
}

func (w *Watcher) prompt(a api.Approval) {
	bold := w.Palette.Bold
	if w.offer != nil {
		fmt.Fprintf(w.Out, "Add it, and approve? %s yes, %s back: ", bold("y"), bold("n"))
		return
	}
	more := ""
	if a.Request.SessionID != "" {
		more += ", " + bold("s") + " yes for this session"
	}
	if a.Request.Meta[engine.MetaCwd] != "" && a.Result.Layer != engine.LayerTeam {
		more += ", " + bold("a") + " always here"
	}
	fmt.Fprintf(w.Out, "Approve? %s yes%s, %s [note] no, %s quit: ", bold("y"), more, bold("n"), bold("q"))
}

// answerOffer takes the reply to an exception that was shown, and reports whether the call is answered.
func (w *Watcher) answerOffer(ctx context.Context, line string) bool {
	offer := w.offer
	w.offer = nil
	if !strings.EqualFold(line, "y") && !strings.EqualFold(line, "yes") {
		return false
	}
	_, done, err := offer.Accept(ctx, api.Answer{})
	if err != nil {
		w.Say("That did not work: %v", err)
		return false
	}
	fmt.Fprint(w.Out, done, "\n\n")
	return true
}

// answer sends the answer in line, and reports whether that worked.
func (w *Watcher) answer(ctx context.Context, a api.Approval, line string) bool {
	if w.offer != nil {
		return w.answerOffer(ctx, line)
	}
	word, note, _ := strings.Cut(line, " ")
	send, answer, done := w.Server.Approve, api.Answer{Note: note}, w.Palette.Green("Approved.")
	switch strings.ToLower(word) {
	case "y", "yes":
	case "s", "session":
		answer.ForSession, done = true, w.Palette.Green("Approved for the session.")+" `vanzik approvals revoke "+term.Line(a.ID)+"` takes that back."
	case "a", "always":
		var err error
		if w.offer, err = Propose(ctx, w.Server, w.Out, a); err != nil {
			w.Say("No exception to offer: %v", err)
		}
		return false
	case "n", "no":
		send, done = w.Server.Deny, w.Palette.Red("Denied.")
	default:
		return false
	}
	if _, err := send(ctx, a.ID, answer); err != nil {
		w.Say("That did not work: %v", err)
		return false
	}
	fmt.Fprint(w.Out, done, "\n\n")
	return true
}

func readLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			select {
			case lines <- strings.TrimSpace(scanner.Text()):
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}
