package mockmodel

import (
	"maps"

	"github.com/tidwall/gjson"
)

// responses is OpenAI's Responses API.
type responses struct{}

func (responses) results(request gjson.Result) map[string]Result {
	found := map[string]Result{}
	for _, item := range request.Get("input").Array() {
		if output := item.Get("output"); output.Exists() {
			found[item.Get("call_id").Str] = Result{Answered: true, Text: textOf(output)}
		}
	}
	return found
}

// tools also looks among the input items, where Codex lists the tools of some models.
func (responses) tools(request gjson.Result) []string {
	return append(toolNames(request.Get("tools")), toolNames(request.Get("input.#.tools|@flatten"))...)
}

func (responses) reply(id, model string, calls []numbered) (object, []event) {
	opening := object{
		"id": "resp_" + id, "object": "response", "created_at": 0, "model": model,
		"status": "in_progress", "output": []object{},
	}
	var stream []event
	emit := func(name string, data object) {
		data["sequence_number"] = len(stream)
		stream = append(stream, typed("response."+name, data))
	}
	emit("created", object{"response": opening})

	var output []object
	// add streams one item; body sends the events that fill its empty field.
	add := func(item object, field string, empty any, body func(emit func(string, object))) {
		index := len(output)
		item["status"] = "completed"
		output = append(output, item)
		start := maps.Clone(item)
		start[field], start["status"] = empty, "in_progress"
		emit("output_item.added", object{"output_index": index, "item": start})
		body(func(name string, data object) {
			data["output_index"], data["item_id"] = index, item["id"]
			emit(name, data)
		})
		emit("output_item.done", object{"output_index": index, "item": item})
	}

	if len(calls) == 0 {
		part := func(text string) object {
			return object{"type": "output_text", "text": text, "annotations": []object{}}
		}
		item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{part(FinalText)}}
		add(item, "content", []object{}, func(emit func(string, object)) {
			emit("content_part.added", object{"content_index": 0, "part": part("")})
			emit("output_text.delta", object{"content_index": 0, "delta": FinalText})
			emit("output_text.done", object{"content_index": 0, "text": FinalText})
			emit("content_part.done", object{"content_index": 0, "part": part(FinalText)})
		})
	}
	for _, call := range calls {
		kind, field, input := "function_call", "arguments", call.arguments()
		if text, ok := call.Input.(string); ok {
			kind, field, input = "custom_tool_call", "input", text
		}
		item := object{"type": kind, "id": "fc_" + call.id, "call_id": call.id, "name": call.Tool, field: input}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		add(item, field, "", func(emit func(string, object)) {
			for _, part := range halves(input) {
				emit(kind+"_"+field+".delta", object{"delta": part})
			}
			emit(kind+"_"+field+".done", object{field: input})
		})
	}

	whole := maps.Clone(opening)
	whole["status"], whole["output"] = "completed", output
	whole["usage"] = object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	emit("completed", object{"response": whole})
	return whole, stream
}
