package mockmodel

import "github.com/tidwall/gjson"

// chat is OpenAI's Chat Completions API.
type chat struct{}

func (chat) results(request gjson.Result) map[string]Result {
	found := map[string]Result{}
	for _, message := range request.Get(`messages.#(role=="tool")#`).Array() {
		found[message.Get("tool_call_id").Str] = Result{Answered: true, Text: textOf(message.Get("content"))}
	}
	return found
}

func (chat) tools(request gjson.Result) []string { return toolNames(request.Get("tools")) }

func (chat) reply(id, model string, calls []numbered) (object, []event) {
	completion := func(kind, field string, message object, finish any) object {
		c := object{
			"id": "chatcmpl-" + id, "object": kind, "created": 0, "model": model,
			"choices": []object{{"index": 0, field: message, "finish_reason": finish}},
		}
		if finish != nil {
			c["usage"] = object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
		}
		return c
	}
	var stream []event
	chunk := func(delta object, finish any) {
		stream = append(stream, event{data: completion("chat.completion.chunk", "delta", delta, finish)})
	}
	chunk(object{"role": "assistant"}, nil)

	message, finish := object{"role": "assistant", "content": FinalText}, "stop"
	var toolCalls []object
	for i, call := range calls {
		kind, field, input := "function", "arguments", call.arguments()
		if text, ok := call.Input.(string); ok {
			kind, field, input = "custom", "input", text
		}
		toolCalls = append(toolCalls, object{"id": call.id, "type": kind, kind: object{"name": call.Tool, field: input}})
		chunk(object{"tool_calls": []object{{"index": i, "id": call.id, "type": kind, kind: object{"name": call.Tool, field: ""}}}}, nil)
		for _, part := range halves(input) {
			chunk(object{"tool_calls": []object{{"index": i, kind: object{field: part}}}}, nil)
		}
	}
	if len(calls) == 0 {
		chunk(object{"content": FinalText}, nil)
	} else {
		message["content"], message["tool_calls"], finish = nil, toolCalls, "tool_calls"
	}
	chunk(object{}, finish)
	return completion("chat.completion", "message", message, finish), append(stream, event{data: "[DONE]"})
}
