package llmproxy

import (
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"
)

// anthropicWhole turns each refused tool_use block into a text block with the reason.
func anthropicWhole(j *judge, message []byte) []byte {
	released, refused := false, false
	for i, block := range gjson.GetBytes(message, "content").Array() {
		if block.Get("type").Str != "tool_use" {
			continue
		}
		reason := j.refusal(&call{id: block.Get("id").Str, name: block.Get("name").Str, input: []byte(block.Get("input").Raw), done: true})
		if reason == "" {
			released = true
			continue
		}
		message, refused = set(message, "content."+strconv.Itoa(i), object{"type": "text", "text": reason}), true
	}
	if refused && !released && gjson.GetBytes(message, "stop_reason").Str == "tool_use" {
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
		if c := f.calls[index]; c != nil {
			f.hold(c, kind, e)
			return
		} else if f.judged[index] || !f.passed[index] && e.get("delta.type").Str == "input_json_delta" {
			// A client would add this input to a call that has been released.
			return
		} else if kind == "content_block_start" {
			f.passed[index] = true
		}
	case "message_delta", "message_stop", "error":
		f.release(true, f.settle)
		if f.refused && !f.released && e.get("delta.stop_reason").Str == "tool_use" {
			e = e.with(set(e.data, "delta.stop_reason", "end_turn"))
		}
	}
	f.out.write(e.raw)
}

func (f *anthropicFilter) hold(c *call, kind string, e event) {
	if c.done || kind == "content_block_start" && c.size > 0 {
		return
	}
	c.add(e.get("delta.partial_json").Str)
	c.keep(e)
	if c.done = kind == "content_block_stop"; c.done && len(c.input) == 0 && len(c.events) > 0 {
		// With no deltas, the input is the one that the block started with.
		c.input = []byte(c.events[0].get("content_block.input").Raw)
	}
	f.release(false, f.settle)
}

func (f *anthropicFilter) settle(index int64, c *call) {
	f.judged[index] = true
	if reason := f.j.refusal(c); reason == "" {
		f.released = true
	} else {
		f.refused, c.events = true, []event{
			newEvent("content_block_start", object{"index": index, "content_block": object{"type": "text", "text": ""}}),
			newEvent("content_block_delta", object{"index": index, "delta": object{"type": "text_delta", "text": reason}}),
			newEvent("content_block_stop", object{"index": index}),
		}
	}
	for _, e := range c.events {
		f.out.write(e.raw)
	}
}
