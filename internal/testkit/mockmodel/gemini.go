package mockmodel

import "github.com/tidwall/gjson"

// gemini is Google's Gemini API.
type gemini struct{}

// results goes by position: the API's call ids are optional, and clients rewrite them.
func (gemini) results(request gjson.Result) map[string]Result {
	found := map[string]Result{}
	for i, response := range request.Get("contents.#.parts|@flatten|#.functionResponse.response").Array() {
		result := Result{Answered: true, Text: response.Raw}
		if failure := response.Get("error"); failure.Exists() {
			result.Text, result.IsError = failure.String(), true
		} else if output := response.Get("output"); output.Exists() {
			result.Text = output.String()
		}
		found[CallID(i)] = result
	}
	return found
}

func (gemini) tools(request gjson.Result) []string {
	return toolNames(request.Get("tools.#.functionDeclarations|@flatten"))
}

func (gemini) reply(id, _ string, calls []numbered) (object, []event) {
	var parts []object
	for _, call := range calls {
		parts = append(parts, object{"functionCall": object{"name": call.Tool, "args": call.Input}})
	}
	if len(calls) == 0 {
		parts = []object{{"text": FinalText}}
	}
	whole := object{
		"responseId":    id,
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
	return whole, []event{{data: whole}}
}
