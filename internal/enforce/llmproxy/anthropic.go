package llmproxy

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// The provider takes a message back only if its tool_use blocks come last. So
// the reason for a refused call goes before the first call that is released.

// anthropicWhole replaces each refused tool_use block by a text block with the reason.
func anthropicWhole(j *judge, message []byte) []byte {
	// rest starts at the first released call.
	var lead, rest []any
	refused := false
	for _, block := range gjson.GetBytes(message, "content").Array() {
		isCall, reason := block.Get("type").Str == "tool_use", ""
		if isCall {
			reason = j.refusal(&call{id: block.Get("id").Str, name: block.Get("name").Str, input: []byte(block.Get("input").Raw), done: true})
		}
		switch {
		case reason != "":
			lead, refused = append(lead, object{"type": "text", "text": reason}), true
		case isCall || rest != nil:
			rest = append(rest, json.RawMessage(block.Raw))
		default:
			lead = append(lead, json.RawMessage(block.Raw))
		}
	}
	if !refused {
		return message
	}
	message = set(message, "content", append(lead, rest...))
	if rest == nil && gjson.GetBytes(message, "stop_reason").Str == "tool_use" {
		return set(message, "stop_reason", "end_turn")
	}
	return message
}

type anthropicFilter struct {
	queue
	j   *judge
	out *output
	// judged holds the blocks whose input may no longer grow, and passed those that are no calls.
	judged, passed    map[int64]bool
	released, refused bool
	// tail is the stream from the first released call on. It waits for the
	// message's end, when the reasons that go before it are known.
	tail     []event
	tailSize int
	reasons  []reason
}

// reason is the text that stands in for the refused call at an index.
type reason struct {
	index int64
	text  string
}

func newAnthropicFilter(j *judge, out *output) filter {
	return &anthropicFilter{j: j, out: out, judged: map[int64]bool{}, passed: map[int64]bool{}}
}

func (f *anthropicFilter) next(e event) {
	kind, index := e.kind(), e.get("index").Int()
	switch kind {
	case "message_start":
		if message := e.get("message"); len(message.Get("content").Array()) > 0 {
			e = e.with(set(e.data, "message", json.RawMessage(anthropicWhole(f.j, []byte(message.Raw)))))
		}
	case "content_block_start", "content_block_delta", "content_block_stop":
		if block := e.get("content_block"); block.Get("type").Str == "tool_use" && f.calls[index] == nil {
			f.open(index, &call{id: block.Get("id").Str, name: block.Get("name").Str})
		}
		strayInput := !f.passed[index] && e.get("delta.type").Str == "input_json_delta"
		switch c := f.calls[index]; {
		case c != nil:
			f.hold(c, kind, e)
			return
		case f.judged[index], strayInput:
			return // A client would add this input to a call that has been released.
		case kind == "content_block_start":
			f.passed[index] = true
		}
	case "message_delta", "message_stop", "error":
		f.release(true, f.settle)
		f.flush()
		if f.refused && !f.released && e.get("delta.stop_reason").Str == "tool_use" {
			e = e.with(set(e.data, "delta.stop_reason", "end_turn"))
		}
	}
	if len(f.tail) > 0 {
		f.postpone(e)
	} else {
		f.out.write(e.raw)
	}
}

func (f *anthropicFilter) holding() bool { return f.queue.holding() || len(f.tail) > 0 }

func (f *anthropicFilter) hold(c *call, kind string, e event) {
	if c.done || kind == "content_block_start" && c.size > 0 {
		return
	}
	c.add(e.get("delta.partial_json").Str)
	c.keep(e)
	c.done = kind == "content_block_stop"
	if c.done && len(c.input) == 0 && len(c.events) > 0 {
		// With no deltas, the input is the one that the block started with.
		c.input = []byte(c.events[0].get("content_block.input").Raw)
	}
	f.release(false, f.settle)
}

func (f *anthropicFilter) settle(index int64, c *call) {
	f.judged[index] = true
	text := f.j.refusal(c)
	switch {
	case text == "":
		f.released = true
		f.postpone(c.events...)
	case len(f.tail) == 0:
		f.refused = true
		f.writeText(index, text)
	default:
		f.refused, f.reasons = true, append(f.reasons, reason{index, text})
	}
}

func (f *anthropicFilter) postpone(events ...event) {
	for _, e := range events {
		f.tail, f.tailSize = append(f.tail, e), f.tailSize+len(e.raw)
	}
	if f.tailSize > maxMessage {
		f.flush()
	}
}

// flush writes the reasons, and then the tail with its blocks moved up to make room.
func (f *anthropicFilter) flush() {
	for i, r := range f.reasons {
		f.writeText(f.tail[0].get("index").Int()+int64(i), r.text)
	}
	for _, e := range f.tail {
		if index := e.get("index"); index.Exists() {
			moved := index.Int()
			for _, r := range f.reasons {
				if r.index > index.Int() {
					moved++
				}
			}
			if moved != index.Int() {
				e = e.with(set(e.data, "index", moved))
			}
		}
		f.out.write(e.raw)
	}
	f.tail, f.tailSize, f.reasons = nil, 0, nil
}

func (f *anthropicFilter) writeText(index int64, text string) {
	f.out.write(newEvent("content_block_start", object{"index": index, "content_block": object{"type": "text", "text": ""}}).raw)
	f.out.write(newEvent("content_block_delta", object{"index": index, "delta": object{"type": "text_delta", "text": text}}).raw)
	f.out.write(newEvent("content_block_stop", object{"index": index}).raw)
}
