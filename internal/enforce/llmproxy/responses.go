package llmproxy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/engine"
)

// responsesCall returns the call in an output item, or nil if the client has nothing to run.
func responsesCall(item gjson.Result) *call {
	c := &call{id: cmp.Or(item.Get("call_id").Str, item.Get("id").Str), name: item.Get("name").Str, done: true}
	if namespace := item.Get("namespace").Str; strings.HasPrefix(namespace, "mcp__") {
		c.name = strings.TrimSuffix(namespace, "__") + "__" + strings.TrimPrefix(c.name, "__")
	}
	switch kind := item.Get("type").Str; kind {
	case "function_call":
		c.input = []byte(item.Get("arguments").String())
	case "custom_tool_call":
		c.input, c.freeForm = []byte(item.Get("input").Str), true
	case "local_shell_call", "shell_call":
		c.name, c.input, c.scope = kind, []byte(item.Get("action").Raw), engine.ScopeShell
	case "apply_patch_call":
		c.name, c.input, c.scope = cmp.Or(item.Get("operation.type").Str, kind), []byte(item.Get("operation").Raw), engine.ScopeFilesystem
	case "computer_call":
		c.name = kind
	default:
		return nil
	}
	return c
}

// reasonItem is the message that stands in for a refused call.
func reasonItem(c *call, status string, content ...object) object {
	sum := sha256.Sum256([]byte(c.id))
	return object{"id": fmt.Sprintf("msg_%x", sum[:24]), "type": "message", "role": "assistant", "status": status, "content": append([]object{}, content...)}
}

func textPart(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []any{}, "logprobs": []any{}}
}

func responsesWhole(j *judge, response []byte) []byte { return replaceItems(response, j.refusal) }

// The provider takes a reasoning item back only together with the item that
// followed it, and that reply's later items only together with the reasoning. So
// when the follower is refused, the reasoning goes too, and the later items get
// ids that the provider does not know.

// detachedID returns such an id for an item. It keeps the prefix that tells the item's type.
func detachedID(id string) string {
	prefix, _, _ := strings.Cut(id, "_")
	sum := sha256.Sum256([]byte("detached " + id))
	return fmt.Sprintf("%s_%x", prefix, sum[:24])
}

func isReasoning(item gjson.Result) bool { return item.Get("type").Str == "reasoning" }

// detach gives the item that data names at a path its detached id.
func detach(data []byte, path string) []byte {
	if id := gjson.GetBytes(data, path).Str; id != "" {
		return set(data, path, detachedID(id))
	}
	return data
}

func replaceItems(response []byte, refusal func(*call) string) []byte {
	var output, thoughts []any
	changed, detached := false, false
	for _, item := range gjson.GetBytes(response, "output").Array() {
		raw := json.RawMessage(item.Raw)
		if isReasoning(item) {
			thoughts, detached = append(thoughts, raw), false
			continue
		}
		c, reason := responsesCall(item), ""
		if c != nil {
			reason = refusal(c)
		}
		switch {
		case reason != "":
			changed, detached = true, detached || len(thoughts) > 0
			output = append(output, reasonItem(c, "completed", textPart(reason)))
		case detached:
			output = append(output, json.RawMessage(detach(raw, "id")))
		default:
			output = append(append(output, thoughts...), raw)
		}
		thoughts = nil
	}
	if !changed {
		return response
	}
	return set(response, "output", append(output, thoughts...))
}

type responsesFilter struct {
	queue
	j   *judge
	out *output
	// verdicts keeps a call that the final response repeats from being judged twice.
	verdicts map[[sha256.Size]byte]string
	// Once an item has been replaced, the events that follow are numbered anew.
	renumber bool
	sequence int64
	// thoughts are the events from the end of a reasoning item on. They wait for the item that follows it.
	thoughts []event
	// detached is true from a dropped reasoning item until the next one.
	detached bool
}

func newResponsesFilter(j *judge, out *output) filter {
	return &responsesFilter{j: j, out: out, verdicts: map[[sha256.Size]byte]string{}}
}

func (f *responsesFilter) refusal(c *call) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", c.id, c.name, c.input))
	reason, known := f.verdicts[key]
	if !known {
		reason = f.j.refusal(c)
		f.verdicts[key] = reason
	}
	return reason
}

func (f *responsesFilter) next(e event) {
	kind, index := e.kind(), e.get("output_index")
	var item *call
	if strings.HasPrefix(kind, "response.output_item.") {
		item = responsesCall(e.get("item"))
	}
	c := f.calls[index.Int()]
	if item != nil && c == nil {
		c = &call{id: item.id, name: item.name}
		f.open(index.Int(), c)
	}
	switch {
	case c != nil && (item != nil || index.Exists()):
		if c.done {
			return
		}
		if item != nil && kind == "response.output_item.done" {
			item.events, item.size = c.events, c.size
			*c = *item
		}
		c.keep(e)
		f.release(false, f.settle)
		return
	case kind == "error" || e.get("response").IsObject():
		if kind != "response.in_progress" {
			f.release(true, f.settle)
			f.endThoughts(true)
		}
		if response := e.get("response"); len(response.Get("output").Array()) > 0 {
			if checked := replaceItems([]byte(response.Raw), f.refusal); string(checked) != response.Raw {
				e = e.with(set(e.data, "response", json.RawMessage(checked)))
			}
		}
	}
	f.pass(e)
}

func (f *responsesFilter) holding() bool { return f.queue.holding() || len(f.thoughts) > 0 }

// pass sends an event that is no part of a call. A client keeps a reasoning item
// when it ends, so only that end has to wait, and its summary streams through.
func (f *responsesFilter) pass(e event) {
	item := e.get("item")
	switch {
	case isReasoning(item):
		f.detached = false
	case item.Exists():
		f.endThoughts(true)
	}
	if endsReasoning(e) || len(f.thoughts) > 0 {
		f.thoughts = append(f.thoughts, e)
	} else {
		f.send(f.detach(e))
	}
}

func endsReasoning(e event) bool {
	return e.kind() == "response.output_item.done" && isReasoning(e.get("item"))
}

// endThoughts sends the waiting events, with or without the reasoning items among them.
func (f *responsesFilter) endThoughts(keep bool) {
	for _, e := range f.thoughts {
		if keep || !endsReasoning(e) {
			f.send(e)
		}
	}
	if !keep && len(f.thoughts) > 0 {
		f.detached = true
	}
	f.thoughts = nil
}

func (f *responsesFilter) settle(index int64, c *call) {
	reason := f.refusal(c)
	f.renumber = f.renumber || reason != ""
	f.endThoughts(reason == "")
	if reason != "" {
		item := reasonItem(c, "completed", textPart(reason))
		part := func(kind, key string, value any) event {
			return newEvent(kind, object{"item_id": item["id"], "output_index": index, "content_index": 0, "logprobs": []any{}, key: value})
		}
		c.events = []event{
			newEvent("response.output_item.added", object{"output_index": index, "item": reasonItem(c, "in_progress")}),
			part("response.content_part.added", "part", textPart("")),
			part("response.output_text.delta", "delta", reason),
			part("response.output_text.done", "text", reason),
			part("response.content_part.done", "part", textPart(reason)),
			newEvent("response.output_item.done", object{"output_index": index, "item": item}),
		}
	}
	for _, e := range c.events {
		if reason == "" {
			e = f.detach(e)
		}
		f.send(e)
	}
}

// detach renames the item of one of the provider's events, if its reasoning was dropped.
func (f *responsesFilter) detach(e event) event {
	if !f.detached {
		return e
	}
	return e.with(detach(detach(e.data, "item.id"), "item_id"))
}

func (f *responsesFilter) send(e event) {
	if !f.renumber {
		f.sequence = max(f.sequence, e.get("sequence_number").Int())
	} else if gjson.ParseBytes(e.data).IsObject() {
		f.sequence++
		e = e.with(set(e.data, "sequence_number", f.sequence))
	}
	f.out.write(e.raw)
}
