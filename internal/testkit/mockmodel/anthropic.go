package mockmodel

import (
	"maps"

	"github.com/tidwall/gjson"
)

// messages is Anthropic's Messages API.
type messages struct{}

func (messages) results(request gjson.Result) map[string]Result {
	found := map[string]Result{}
	for _, block := range request.Get("messages.#.content|@flatten").Array() {
		if block.Get("type").Str == "tool_result" {
			found[block.Get("tool_use_id").Str] = Result{true, textOf(block.Get("content")), block.Get("is_error").Bool()}
		}
	}
	return found
}

func (messages) tools(request gjson.Result) []string { return toolNames(request.Get("tools")) }

func (messages) reply(id, model string, calls []numbered) (object, []event) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	opening := object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": model,
		"content": []object{}, "stop_reason": nil, "stop_sequence": nil, "usage": usage,
	}
	stream := []event{typed("message_start", object{"message": opening})}
	var content []object
	add := func(block object, field string, empty any, deltas ...object) {
		start := maps.Clone(block)
		start[field] = empty
		index := len(content)
		content = append(content, block)
		stream = append(stream, typed("content_block_start", object{"index": index, "content_block": start}))
		for _, delta := range deltas {
			stream = append(stream, typed("content_block_delta", object{"index": index, "delta": delta}))
		}
		stream = append(stream, typed("content_block_stop", object{"index": index}))
	}

	stop := "tool_use"
	if len(calls) == 0 {
		stop = "end_turn"
		add(object{"type": "text", "text": FinalText}, "text", "", object{"type": "text_delta", "text": FinalText})
	}
	for _, call := range calls {
		var deltas []object
		for _, part := range halves(call.arguments()) {
			deltas = append(deltas, object{"type": "input_json_delta", "partial_json": part})
		}
		add(object{"type": "tool_use", "id": call.id, "name": call.Tool, "input": call.Input}, "input", object{}, deltas...)
	}

	whole := maps.Clone(opening)
	whole["content"], whole["stop_reason"] = content, stop
	return whole, append(stream,
		typed("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": usage}),
		typed("message_stop", object{}))
}
