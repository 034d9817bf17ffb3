package install

import (
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// converge makes the hooks that owns picks out equal to want. It updates in
// place where it can, appends what is missing, and removes what is left over.
// A wanted hook that is there but not owned only gains the wanted fields.
func (f *File) converge(want []agents.Entry, owns func(Found) bool) error {
	if err := f.checkShape(want); err != nil {
		return err
	}
	layout := f.Agent.Layout()
	spare := slices.DeleteFunc(f.Hooks(), func(h Found) bool { return !owns(h) })
	if layout.Versioned && !f.other && len(want) > 0 {
		if err := f.addVersion(); err != nil {
			return err
		}
	}
	for _, entry := range want {
		// A handler that stands in the agent's other form is replaced, and not updated.
		fits := func(h Found) bool { return h.Event == entry.Event && h.grouped == layout.Grouped }
		hooks := f.Hooks()
		if i := slices.IndexFunc(hooks, func(h Found) bool { return h.Key == KeyOf(layout, entry) }); i >= 0 && !owns(hooks[i]) {
			if err := f.doc.Set(hooks[i].Path, Overlay(hooks[i].Handler, entry.Handler)); err != nil {
				return err
			}
			continue
		}
		i := slices.IndexFunc(spare, func(h Found) bool { return fits(h) && h.Matcher == KeyOf(layout, entry).Matcher })
		if i < 0 {
			// A group's matcher can change only if the group is all ours. Otherwise
			// the handler moves out, unless that would shift the user's.
			i = slices.IndexFunc(spare, func(h Found) bool {
				return fits(h) && (!h.shared || layout.KeepPositions && !h.last)
			})
		}
		var err error
		if i < 0 {
			err = f.doc.Append(layout.EventsIn(f.Path).Child(entry.Event), listItem(layout, entry))
		} else {
			err = f.update(spare[i], entry)
			spare = slices.Delete(spare, i, i+1)
		}
		if err != nil {
			return err
		}
	}
	return f.remove(spare)
}

func (f *File) addVersion() error {
	version := settingsedit.Path{"version"}
	if _, ok := f.doc.Get(version); ok {
		return nil
	}
	if f.others() > 0 {
		f.note(`added "version": 1; if %s ignored the file for lack of it, the file's other hooks now run too`, f.Agent.Info().Name)
	}
	return f.doc.Set(version, []byte("1"))
}

// Overlay returns a handler with the fields of another set in it.
func Overlay(handler, fields []byte) []byte {
	for key, value := range gjson.ParseBytes(fields).ForEach {
		// Setting an escaped key in a valid object cannot fail.
		handler, _ = sjson.SetRawBytes(handler, gjson.Escape(key.Str), []byte(value.Raw))
	}
	return handler
}

// listItem returns an entry as an element of its event's list.
func listItem(layout agents.Layout, e agents.Entry) []byte {
	if !layout.Grouped {
		return e.Handler
	}
	group := []byte("{}")
	// Setting plain keys in an empty object cannot fail.
	if e.Matcher != "" {
		group, _ = sjson.SetBytes(group, "matcher", e.Matcher)
	}
	group, _ = sjson.SetRawBytes(group, "hooks.0", e.Handler)
	return group
}

func (f *File) update(have Found, want agents.Entry) error {
	layout := f.Agent.Layout()
	handler := Updated(layout, f.Scope, have, want.Handler)
	if f.relabels {
		handler = merged(layout, f.Scope, have, want.Handler)
	}
	if program, _, ok := layout.Command(handler); ok && have.Kind != "" {
		f.noteProgram(have.Program, program)
	}
	if err := f.doc.Set(have.Path, handler); err != nil || !layout.Grouped || have.Matcher == want.Matcher {
		return err
	}
	if have.shared {
		f.note("line %d: the entry shares a group with your own hooks, so it keeps the matcher %q; move it to a group of its own to cover every tool", have.Line, have.Matcher)
		return nil
	}
	if want.Matcher == "" {
		return f.doc.Remove(have.item.Child("matcher"))
	}
	return f.doc.Set(have.item.Child("matcher"), gjson.AppendJSONString(nil, want.Matcher))
}

// remove takes hooks out, and with them whatever was there only for their sake.
func (f *File) remove(hooks []Found) error {
	for _, h := range slices.Backward(hooks) {
		if err := f.removeOne(h); err != nil {
			return err
		}
		f.undo.Added = slices.DeleteFunc(slices.Clone(f.undo.Added), func(k Key) bool {
			return k == h.Key && !slices.ContainsFunc(f.Hooks(), func(left Found) bool { return left.Key == k })
		})
	}
	// Hooks that the user added meanwhile may depend on the version.
	version := settingsedit.Path{"version"}
	if len(hooks) > 0 && f.doc.Created(version) && !f.holdsOurs() && f.others() <= f.undo.Others {
		return f.doc.Remove(version)
	}
	return nil
}

func (f *File) removeOne(h Found) error {
	layout := f.Agent.Layout()
	last := len(h.item) - 1
	list, index := h.item[:last], h.item[last].(int)
	if h.grouped && f.length(h.item.Child("hooks")) > 1 {
		if layout.KeepPositions && !h.last {
			f.note("the hooks after line %d have moved up in their group. %s", h.Line, f.Agent.Info().NextStep)
		}
		return f.doc.Remove(h.Path)
	}
	if layout.KeepPositions && index < f.length(list)-1 {
		if f.undo.Gaps == nil {
			f.undo.Gaps = map[string][]int{}
		}
		f.undo.Gaps[h.Event] = append(f.undo.Gaps[h.Event], index)
		f.note("an empty group stays at line %d, so that the hooks after it keep their trust", f.doc.Position(h.item).Line)
		return f.doc.Set(h.item, []byte(`{"hooks":[]}`))
	}
	for ; ; index-- {
		if err := f.doc.Remove(list.Child(index)); err != nil {
			return err
		}
		// A gap is no longer needed once nothing follows it.
		if !slices.Contains(f.undo.Gaps[h.Event], index-1) || f.length(list.Child(index-1, "hooks")) > 0 {
			break
		}
		f.undo.Gaps[h.Event] = slices.DeleteFunc(f.undo.Gaps[h.Event], func(i int) bool { return i == index-1 })
	}
	if !f.fresh {
		return nil
	}
	// With no ledger to say otherwise, a list or object that is now empty was made for this hook.
	for _, path := range []settingsedit.Path{list, layout.EventsIn(f.Path)} {
		if value, ok := f.doc.Get(path); ok && len(path) > 0 && len(value.Raw()) > 0 && string(value.JSON()) == emptyOf(value) {
			if err := f.doc.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func emptyOf(v settingsedit.Value) string {
	if v.Kind() == settingsedit.Array {
		return "[]"
	}
	return "{}"
}

func (f *File) length(list settingsedit.Path) int {
	value, _ := f.doc.Get(list)
	return len(value.Elements())
}
