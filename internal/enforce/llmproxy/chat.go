package llmproxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// choice gathers the tool calls of one choice of a chat completion.
type choice struct {
	calls    []*call
	position map[int64]int // of each call in calls, by its index in the stream
	// legacy is true when the one call is a function_call.
	legacy   bool
	finished bool
	// pieced is true when a name came in pieces, which clients join in different ways.
	pieced bool
}

func newChoice() *choice { return &choice{position: map[int64]int{}} }

// add takes in the calls of a whole message, or the pieces of calls of a delta.
func (ch *choice) add(message gjson.Result, whole bool) {
	pieces := message.Get("tool_calls").Array()
	if function := message.Get("function_call"); function.IsObject() {
		ch.legacy, pieces = true, append(pieces, gjson.Parse(`{"index":-1,"function":`+function.Raw+"}"))
	}
	for _, piece := range pieces {
		index := piece.Get("index")
		at, known := ch.position[index.Int()]
		id, name := piece.Get("id").Str, cmp.Or(piece.Get("function.name").Str, piece.Get("custom.name").Str)
		// Some providers number nothing, or give every call one number.
		unnumbered := name != "" && !index.Exists()
		otherID := known && id != "" && ch.calls[at].id != "" && id != ch.calls[at].id
		if whole || !known || unnumbered || otherID {
			at = len(ch.calls)
			ch.calls, ch.position[index.Int()] = append(ch.calls, &call{}), at
		}
		c := ch.calls[at]
		c.id, c.freeForm = cmp.Or(c.id, id), c.freeForm || piece.Get("custom").IsObject()
		if name != "" && name != c.name {
			ch.pieced = ch.pieced || c.name != ""
			c.name += name
		}
		c.add(piece.Get("function.arguments").String() + piece.Get("custom.input").Str)
		if len(c.events) == 0 {
			c.events = []event{{data: []byte(piece.Raw)}}
		}
	}
}

// settle judges the calls. It returns those that may run, each whole, and the reasons against the others.
func (ch *choice) settle(j *judge) (released []json.RawMessage, reasons string) {
	for _, c := range ch.calls {
		c.done = true
		if reason := j.refusal(c); reason != "" {
			reasons += "\n\n" + reason
			continue
		}
		whole, kind, input := c.events[0].data, "function", "arguments"
		if c.freeForm {
			kind, input = "custom", "input"
		}
		if gjson.GetBytes(whole, "index").Exists() {
			whole = set(whole, "index", len(released))
		}
		released = append(released, set(set(whole, kind+".name", c.name), kind+"."+input, string(c.input)))
	}
	return released, reasons
}

// rewrite returns a choice whose message or delta has only the released calls, and the reasons as text.
func (ch *choice) rewrite(choice []byte, key string, released []json.RawMessage, reasons string) []byte {
	text := gjson.GetBytes(choice, key+".content").Str + reasons
	if key == "message" {
		text = strings.TrimPrefix(text, "\n\n")
	}
	choice = set(withoutCalls(choice, key), key+".content", text)
	if len(released) > 0 && ch.legacy {
		return set(choice, key+".function_call", json.RawMessage(gjson.GetBytes(released[0], "function").Raw))
	} else if len(released) > 0 {
		return set(choice, key+".tool_calls", released)
	}
	if finish := gjson.GetBytes(choice, "finish_reason").Str; finish == "tool_calls" || finish == "function_call" {
		return set(choice, "finish_reason", "stop")
	}
	return choice
}

func withoutCalls(choice []byte, key string) []byte {
	choice, _ = sjson.DeleteBytes(choice, key+".tool_calls") // The paths are valid.
	choice, _ = sjson.DeleteBytes(choice, key+".function_call")
	return choice
}

func chatWhole(j *judge, completion []byte) []byte {
	for i, raw := range gjson.GetBytes(completion, "choices").Array() {
		ch := newChoice()
		ch.add(raw.Get("message"), true)
		if released, reasons := ch.settle(j); reasons != "" {
			completion = set(completion, fmt.Sprint("choices.", i), json.RawMessage(ch.rewrite([]byte(raw.Raw), "message", released, reasons)))
		}
	}
	return completion
}

// chatFilter holds chunks from the first tool call until its choice finishes:
// nothing else tells that a call is complete.
type chatFilter struct {
	j       *judge
	out     *output
	choices map[int64]*choice
	held    []event
	size    int
}

func newChatFilter(j *judge, out *output) filter {
	return &chatFilter{j: j, out: out, choices: map[int64]*choice{}}
}

func (f *chatFilter) holding() bool { return len(f.choices) > 0 }

func (f *chatFilter) next(e event) {
	if strings.HasPrefix(string(e.data), "[DONE]") {
		f.flush()
		f.out.write(e.raw)
		return
	}
	hold, finishes := false, false
	for _, raw := range e.get("choices").Array() {
		index, delta := raw.Get("index").Int(), raw.Get("delta")
		if len(delta.Get("tool_calls").Array()) > 0 || delta.Get("function_call").IsObject() {
			hold = true
			if f.choices[index] == nil {
				f.choices[index] = newChoice()
			}
			f.choices[index].add(delta, false)
		}
		if ch := f.choices[index]; ch != nil && raw.Get("finish_reason").Str != "" {
			hold, finishes, ch.finished = true, true, true
		}
	}
	if !hold {
		f.out.write(e.raw)
		return
	}
	f.size += len(e.raw)
	if f.size <= maxMessage || finishes {
		f.held = append(f.held, e)
	}
	for _, ch := range f.choices {
		if !ch.finished {
			return
		}
	}
	f.flush()
}

// flush releases the held chunks. In a choice with a refused call, or a pieced name,
// they lose their pieces of calls, and the last one carries the released calls whole.
func (f *chatFilter) flush() {
	for _, index := range slices.Sorted(maps.Keys(f.choices)) {
		ch := f.choices[index]
		for _, c := range ch.calls {
			c.size = f.size
		}
		released, reasons := ch.settle(f.j)
		last := true
		for i := len(f.held) - 1; i >= 0 && (reasons != "" || ch.pieced); i-- {
			for k, raw := range f.held[i].get("choices").Array() {
				if raw.Get("index").Int() != index {
					continue
				}
				choice := withoutCalls([]byte(raw.Raw), "delta")
				if last {
					choice, last = ch.rewrite(choice, "delta", released, reasons), false
				}
				f.held[i] = f.held[i].with(set(f.held[i].data, fmt.Sprint("choices.", k), json.RawMessage(choice)))
			}
		}
	}
	for _, e := range f.held {
		f.out.write(e.raw)
	}
	f.held, f.size = nil, 0
	clear(f.choices)
}
