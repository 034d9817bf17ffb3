package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/settingsedit"
)

// checkShape refuses a file in which entries cannot be placed without doubt.
func (f *File) checkShape(want []agents.Entry) error {
	expect := func(path settingsedit.Path, kind settingsedit.Kind) error {
		if err := f.doc.DuplicateKey(path); err != nil {
			return err
		}
		value, ok := f.doc.Get(path)
		if !ok || value.Kind() == kind {
			return nil
		}
		name := path.String()
		if len(path) > 0 {
			name = "`" + name + "`"
		}
		return &settingsedit.Error{
			File: f.Path, Position: value.Position(), Err: settingsedit.ErrType,
			Msg: fmt.Sprintf("%s must be %v, not %v", name, kind, value.Kind()),
		}
	}
	events := f.Agent.Layout().EventsIn(f.Path)
	for _, entry := range want {
		err := cmp.Or(expect(nil, settingsedit.Object), expect(events, settingsedit.Object), expect(events.Child(entry.Event), settingsedit.Array))
		if err != nil {
			return err
		}
	}
	return nil
}

// checkAccepted refuses a result that the agent would ignore, and notes doubtful ones.
func (f *File) checkAccepted() error {
	fatal := func(p agents.Problem) bool { return p.Fatal }
	after := f.Agent.Inspect(f.Scope, f.Path, f.doc.Bytes())
	i := slices.IndexFunc(after, fatal)
	if i < 0 {
		for _, p := range after {
			f.note("line %d: %s", p.Line, p.Message)
		}
		if cautioner, ok := f.Agent.(agents.Cautioner); ok && f.Changed() && cautioner.Caveat(f.Scope) != "" {
			f.note("%s", cautioner.Caveat(f.Scope))
		}
		if f.Changed() && len(f.doc.Comments()) > 0 {
			f.note("your comments were kept")
		}
		return nil
	}
	// The file stays as it is, so the line to name is the one in the original.
	p := after[i]
	for _, original := range f.Agent.Inspect(f.Scope, f.Path, f.read.Data) {
		if original.Fatal && original.Message == p.Message {
			p = original
			break
		}
	}
	err := error(&settingsedit.Error{File: f.Path, Position: settingsedit.Position{Line: p.Line, Column: p.Column}, Msg: p.Message, Err: errIgnored})
	if p.Fix != "" {
		err = hint.Wrap(err, "%s", p.Fix)
	}
	return err
}

var errIgnored = errors.New("the agent would ignore the file")

// RefusedError says that entries cannot go into a file, and what to add by hand instead.
type RefusedError struct {
	Err   error
	Scope agents.Scope
	// ByHand is a settings file that holds only the entries.
	ByHand string
}

func (e *RefusedError) Error() string { return e.Err.Error() }

func (e *RefusedError) Unwrap() error { return e.Err }

func refused(err error, place Place, entries []agents.Entry) error {
	if err == nil {
		return nil
	}
	layout, whole := place.Agent.Layout(), []byte("{}")
	// Setting escaped keys in a valid object cannot fail, nor can indenting the result.
	if layout.Versioned {
		whole, _ = sjson.SetBytes(whole, "version", 1)
	}
	for _, e := range entries {
		list := gjson.Escape(e.Event)
		if layout.EventsIn(place.Path) != nil {
			list = "hooks." + list
		}
		whole, _ = sjson.SetRawBytes(whole, list+".-1", listItem(layout, e))
	}
	var text bytes.Buffer
	_ = json.Indent(&text, whole, "", "  ")
	return &RefusedError{err, place.Scope, text.String()}
}
